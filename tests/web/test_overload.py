"""More work than the server takes, limits behind a proxy, and a shutdown."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from playwright.sync_api import expect
from redis import Redis

from bot.answering.finder import Finder
from bot.errors import BadSetting, Overloaded, TooManyRequests
from bot.services import Services
from bot.settings import Settings
from bot.web import admission, rate_limits
from bot.web.app import create_app
from bot.web.rate_limits import Limit, Limiter
from bot.web.server import Server, listen
from tests.channels import harness
from tests.channels.services import Telegram, standing_in
from tests.support import widget
from tests.support.backends import redis_server
from tests.support.product import ADMIN_TOKEN, Shop
from tests.support.waiting import wait_for

shared_shop, shop, site, visit, chat = widget.shared_shop, widget.shop, widget.site, widget.visit, widget.chat
QUESTION = "How long is the battery covered?"
ADMIN = {"email": "ada@example.com", "password": "a long enough password"}


@pytest.fixture
def reading(monkeypatch):
    """Document questions wait until this is set."""
    done = threading.Event()
    monkeypatch.setattr(Finder, "find", lambda *_: done.wait(120) and None)
    yield done
    done.set()


def forwarded(address):
    return {"X-Forwarded-For": address}


def test_a_pile_of_questions_is_bounded_and_holds_up_nothing_else(shop, reading):
    turns, late = shop.app.state.admission, shop.customer()
    with httpx.Client(timeout=120) as client, ThreadPoolExecutor(admission.MOST_TURNS) as pool, ExitStack() as stack:
        stack.callback(reading.set)

        def ask(address):
            chat, token = shop.services.conversations.start("web")
            headers = {"Authorization": f"Bearer {token}", **forwarded(address)}
            url = f"{shop.url}/api/v1/conversations/{chat}/messages"
            return client.post(url, json={"text": QUESTION}, headers=headers).status_code

        pile = [pool.submit(ask, "203.0.113.1") for _ in range(admission.MOST_TURNS_OF_AN_ADDRESS)]
        wait_for(lambda: turns.turns == len(pile))
        assert ask("203.0.113.1") == 503
        pile += [pool.submit(ask, "203.0.113.2") for _ in range(admission.MOST_TURNS - len(pile))]
        wait_for(lambda: turns.turns == len(pile))

        wait_for(lambda: shop.services.engine.pool.checkedout() == 0)
        refused = late.post(QUESTION, "mine")
        assert (refused.status_code, 2 <= int(refused.headers["Retry-After"]) <= 5) == (503, True)
        assert late.transcript()["messages"] == []
        assert shop.admin.get("/search", params={"q": QUESTION}).status_code == 503
        assert shop.admin.post("/ask", json={"question": QUESTION}).status_code == 503

        assert client.get(f"{shop.url}/healthz").status_code == 200
        assert shop.admin.get("/conversations").status_code == 200
        assert late.say("hello")["kind"] == "chat"
        other = shop.customer()
        assert other.say("Can I talk to a human?")["kind"] == "handoff"
        assert other.say(f"This is for the person who has my case. {QUESTION}") is None

        reading.set()
        assert {each.result() for each in pile} == {200}
    assert late.post(QUESTION, "mine").json()["replies"][0]["kind"] == "decline"
    assert turns.turns == 0


def test_the_widget_keeps_resending_to_a_busy_server(shop, chat, monkeypatch):
    monkeypatch.setattr(admission, "overloaded", lambda: Overloaded(1))
    monkeypatch.setattr(shop.app.state.admission.places, "most", 0)
    chat.say(QUESTION)
    for _ in range(5):  # More often than it tries a server that does not answer.
        chat.page.wait_for_event("response", lambda response: response.status == 503)
    expect(chat.panel).to_contain_text("The chat is very busy. Retrying")
    shop.app.state.admission.places.most = 1
    expect(chat.messages).to_have_count(2)
    expect(chat.panel).not_to_contain_text("busy")
    assert [each.role for each in shop.services.conversations.messages(chat.id)] == ["customer", "bot"]


@contextmanager
def following(customer):
    with httpx.stream("GET", f"{customer.url}/events", headers=customer.headers, timeout=60) as stream:
        yield stream


def test_streams_are_bounded_and_give_their_places_back(shop, monkeypatch):
    streams, one, other = shop.app.state.streams, shop.customer(), shop.customer()
    wait_for(lambda: streams.open == 0)
    monkeypatch.setattr("bot.web.streams.MOST_OF_A_CONVERSATION", 1)
    monkeypatch.setattr(streams.places, "most", 2)
    with following(one) as first, following(one) as second, following(other) as third:
        with following(shop.customer()) as fourth:
            assert [each.status_code for each in (first, second, third, fourth)] == [200, 503, 200, 503]
        assert "Retry-After" in fourth.headers
    wait_for(lambda: streams.open == 0)


def test_a_stream_finds_an_unannounced_reply_which_then_leaves_the_outbox(start_shop, backend, monkeypatch):
    monkeypatch.setattr("bot.web.streams.RECHECK_SECONDS", 0.05)
    shop = start_shop(**backend)
    customer, (elsewhere, _) = shop.customer(), shop.services.conversations.start("telegram")
    shop.services.conversations.reply_as_agent(elsewhere, "This one is for another replica to send.", "sam")
    with following(customer) as stream:
        news = (line for line in stream.iter_lines() if line.startswith("data:"))
        next(news)
        for text in ("Sam here.", "Still there?"):
            shop.services.conversations.reply_as_agent(customer.id, text, "sam")
            assert text in next(news)
    wait_for(lambda: shop.services.channels.outbox.due() == [elsewhere])


def is_allowed(limiter, limit):
    try:
        limiter.count(limit, "someone")
    except TooManyRequests:
        return False
    return True


def test_replicas_count_together_and_go_on_alone_without_redis():
    limit = Limit("test", 3)
    with redis_server() as url:
        one, other = Limiter(Redis.from_url(url, retry=None)), Limiter(Redis.from_url(url, retry=None))
        assert [is_allowed(each, limit) for each in (one, other, one, other)] == [True, True, True, False]
    assert [is_allowed(one, limit) for _ in range(2)] == [True, False]


def test_a_limit_ends_with_its_window(monkeypatch):
    monkeypatch.setattr(rate_limits, "WINDOW_SECONDS", 0)
    limiter = Limiter(None)
    assert all(is_allowed(limiter, Limit("test", 1)) for _ in range(3))


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("198.51.100.1", "198.51.100.2", False),
        ("192.0.2.7, 198.51.100.3", "192.0.2.8, 198.51.100.3", True),
        ("198.51.100.4:1111", "::ffff:198.51.100.4", True),
        ("2001:db8:0:1::1", "[2001:db8:0:1:ffff::2]:443", True),
        ("2001:db8:0:2::1", "2001:db8:0:3::1", False),
        ("made up", "also made up", True),
    ],
)
def test_behind_a_proxy_the_address_that_it_saw_counts(shop, monkeypatch, first, second, is_same):
    monkeypatch.setattr(rate_limits, "NEW_CONVERSATIONS", Limit("test", 1))
    with httpx.Client(base_url=shop.url) as proxy:
        statuses = [
            proxy.post("/api/v1/conversations", headers=forwarded(each)).status_code for each in (first, second)
        ]
    assert statuses == [201, 429 if is_same else 201]


def test_only_a_trusted_proxy_is_believed(start_shop, monkeypatch):
    monkeypatch.setattr(rate_limits, "NEW_CONVERSATIONS", Limit("test", 1))
    monkeypatch.setenv("FORWARDED_ALLOW_IPS", "192.0.2.0/24")
    shop = start_shop()
    url = f"{shop.url}/api/v1/conversations"
    assert [httpx.post(url, headers=forwarded(f"198.51.100.{at}")).status_code for at in (1, 2)] == [201, 429]
    for everyone in ("*", "0.0.0.0/0", "proxy.example"):
        monkeypatch.setenv("FORWARDED_ALLOW_IPS", everyone)
        with pytest.raises(BadSetting, match="FORWARDED_ALLOW_IPS"):
            Server(shop.app)


def test_a_stranger_cannot_lock_the_admin_out(shop, monkeypatch):
    monkeypatch.setattr(rate_limits, "SIGN_INS", Limit("sign-ins", 2))
    url, office = f"{shop.url}/console/sign-in", forwarded("198.51.100.20")
    with httpx.Client(headers=office) as admin, httpx.Client(headers=office) as stranger:
        admin.post(f"{shop.url}/console/setup", data={"token": shop.services.accounts.new_setup_token(), **ADMIN})
        admin.post(f"{shop.url}/console/sign-out")
        stranger.cookies["deskhand_browser"] = "made-up"
        assert [stranger.post(url, data={**ADMIN, "password": "a guess"}).status_code for _ in range(2)] == [401, 429]
        refused = admin.post(url, data={**ADMIN, "email": "other@example.com"})
        assert (refused.status_code, "Retry-After" in refused.headers) == (429, True)
        assert admin.post(url, data=ADMIN).status_code == 303
    assert httpx.post(url, data=ADMIN, headers=forwarded("198.51.100.21")).status_code == 303


def test_a_shutdown_turns_readiness_off_and_finishes_its_turns(models, tmp_path):
    harness.thinking.clear()
    with standing_in(Telegram) as telegram, harness.configured(telegram), listen("127.0.0.1", 0) as listener:
        services = Services(Settings(data=tmp_path, admin_token=ADMIN_TOKEN), models)
        server = Server(create_app(services))
        telegram.shop_url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        shop = Shop(telegram.shop_url)
        with services.working(), ThreadPoolExecutor() as pool, ExitStack() as stack:
            stack.callback(harness.thinking.set)
            pool.submit(server.run, [listener])
            stack.callback(setattr, server, "should_exit", True)
            customer, late, person = shop.customer(), shop.customer(), harness.Person(shop, telegram)
            begun = harness.turns.total()
            turn = pool.submit(customer.say, "think")
            person.says("think")
            wait_for(lambda: harness.turns.total() == begun + 2)

            server.handle_exit(signal.SIGTERM, None)
            wait_for(lambda: httpx.get(f"{shop.url}/readyz").status_code == 503)
            assert (late.post("hello").status_code, late.transcript()["messages"]) == (503, [])
        assert turn.result()["text"] == "Re think"
        assert [each.text for each in person.sent] == ["Re think"]
    harness.thinking.clear()
    services.engine.dispose()
