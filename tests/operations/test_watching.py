"""Metrics, probes and alerts, on a running shop."""

import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import create_engine, update

from bot import logs
from bot.channels.polling import Poller
from bot.jobs.workers import running
from bot.operations.scraping import serving_metrics
from bot.tables import alerts
from bot.web.access import SIGN_IN_COOKIE
from dialogues.outbox import NotSent
from tests.channels.harness import Person, configured
from tests.channels.services import Telegram, standing_in
from tests.desk.conftest import mailbox  # noqa: F401
from tests.support.backends import free_port
from tests.support.product import serving
from tests.support.waiting import wait_for
from tests.support.website import serving_website


@pytest.fixture(scope="module")
def shop(models, tmp_path_factory):
    settings = {"allow_private_addresses": True, "metrics_port": free_port(), "public_url": "https://help.example.com"}
    with (
        standing_in(Telegram) as telegram,
        configured(telegram, echoing=False),
        serving(models, data=tmp_path_factory.mktemp("watched"), **settings) as shop,
    ):
        accounts, telegram.shop_url, shop.telegram = shop.services.accounts, shop.url, telegram
        shop.sign_in = accounts.create_admin(accounts.new_setup_token(), "ada@example.com", "a long password")
        yield shop


def sample(text, name, **labels):
    samples = (each for family in text_string_to_metric_families(text) for each in family.samples)
    return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())


def failing(shop):
    return [each["title"] for each in shop.admin.get("/alerts").raise_for_status().json()]


def test_a_turn_is_counted_timed_and_logged_without_its_words(shop, caplog):
    caplog.set_level(logging.DEBUG, "bot")
    caplog.handler.setFormatter(logs.Lines(as_json=True))
    before, customer = shop.admin.get(f"{shop.url}/metrics").text, shop.customer()
    answered = customer.post("Do you repair zeppelins?")
    customer.say("Talk to a person")
    httpx.request("PROPFIND", f"{shop.url}/zeppelins")
    with serving_metrics(shop.services):
        after = httpx.get(f"http://127.0.0.1:{shop.services.settings.metrics_port}/metrics").text

    def more(name, **labels):
        return sample(after, f"deskhand_{name}", **labels) - sample(before, f"deskhand_{name}", **labels)

    assert more("turns_total", kind="decline") == more("turns_total", route="handoff", channel="web") == 1
    assert more("step_seconds_count", step="saving") == 2
    assert more("step_seconds_count", step="routing") >= 1
    assert more("http_requests_total", route="/api/v1/conversations/{conversation_id}/messages", status="200") == 2
    assert more("http_requests_total", route="other", method="other") == 1
    assert more("people_waiting") == sample(after, "deskhand_database_up") == 1
    assert sample(after, "process_resident_memory_bytes") > 0
    turn = next(line for line in map(json.loads, caplog.text.splitlines()) if line["message"] == "Turn")
    assert (turn["conversation"], turn["request"]) == (customer.id, answered.headers["X-Request-Id"])
    assert turn["total_ms"] > turn["saving_ms"] > 0
    assert "zeppelin" not in after + caplog.text
    assert customer.id not in after


def test_a_crash_names_its_request(shop, monkeypatch):
    monkeypatch.setattr(shop.services.accounts, "all", lambda: 1 / 0)
    response = shop.admin.get("/staff")
    assert response.status_code == 500
    assert response.headers["X-Request-Id"] in response.json()["detail"]


def test_readiness_goes_off_without_the_database_and_in_a_shutdown_but_liveness_stays(shop, monkeypatch, tmp_path):
    def probes():
        return [shop.admin.get(f"{shop.url}/{name}").status_code for name in ("livez", "readyz", "healthz")]

    assert probes() == [200, 200, 200]
    with monkeypatch.context() as patch:
        patch.setattr(shop.services, "engine", create_engine(f"sqlite:///{tmp_path}/no/such.db"))
        assert probes() == [200, 503, 503]
        assert "\ndeskhand_database_up 0" in shop.admin.get(f"{shop.url}/metrics").text
    monkeypatch.setattr(shop.app.state.admission, "is_leaving", True)
    assert probes() == [200, 503, 503]


def test_a_failing_site_and_feed_are_mailed_once_and_cleared_on_recovery(shop, mailbox):  # noqa: F811
    watch = shop.services.watch

    def mail_now():
        with shop.services.engine.begin() as connection:
            connection.execute(update(alerts).where(alerts.c.mail_at > 0).values(mail_at=1))
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(watch.run, watch.due() * 4))

    shop.admin.put("/desk/mail", json=mailbox.settings).raise_for_status()
    with serving_website() as website:
        site = shop.admin.post("/sites", json={"url": f"{website.url}/help/"}).json()["id"]
        feed = shop.admin.post("/products/feeds", json={"url": f"{website.url}/feed?key=hush"}).json()["id"]
        wait_for(lambda: not watch.due() and len(failing(shop)) == 2)
        assert mailbox.letters == []
        mail_now()
        wait_for(lambda: "".join(each.text for each in mailbox.letters).count("https://help.example.com/console/") == 2)
        letters = list(mailbox.letters)
        assert {(*each.to, "hush" in each.text) for each in letters} == {("ada@example.com", False)}
        strip = httpx.get(f"{shop.url}/console/alerts", cookies={SIGN_IN_COOKIE: shop.sign_in}).text
        assert "The site 127.0.0.1 could not be refreshed" in strip

        website.pages["/feed?key=hush"] = "name,price\nTrail bike,500\n"
        shop.admin.post(f"/products/feeds/{feed}/refresh").raise_for_status()
        shop.admin.post(f"/sites/{site}/refresh").raise_for_status()
        wait_for(lambda: shop.admin.get(f"/sites/{site}").json()["status"] == "failed")
        wait_for(lambda: not watch.due() and len(failing(shop)) == 1)
        wait_for(lambda: not watch.alerts.to_mail())
        mail_now()
        assert mailbox.letters == letters
        shop.admin.delete(f"/sites/{site}").raise_for_status()
        wait_for(lambda: not watch.due() and not failing(shop))


def test_a_channel_that_cannot_send_is_an_alert_until_it_can(shop):
    person = Person(shop, shop.telegram)
    person.is_refused("expired")
    person.says("Hello")
    seq = person.failure()["seq"]
    assert failing(shop) == ["Telegram could not send a reply"]
    assert shop.services.watch.alerts.current(channels=[]) == []
    person.retry(seq)
    wait_for(lambda: not failing(shop))


def test_polling_that_keeps_failing_is_an_alert_until_it_works(shop):
    is_down = True

    def poll(cursor):
        if is_down:
            raise NotSent("The mailbox refused the password.")
        return [], cursor

    channel = SimpleNamespace(name="telegram", title="Telegram", poll=poll, poll_seconds=1)
    poller = Poller(channel, shop.services.channels.link("telegram").state, list)
    with running([poller.run], threading.Event()):
        assert wait_for(lambda: failing(shop)) == ["Telegram cannot fetch new messages"]
        is_down = False
        wait_for(lambda: not failing(shop))
