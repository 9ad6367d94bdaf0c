"""What every channel must do. Each case runs on all of them at once, as most of its time is spent waiting."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.channels.harness import LABELS, LONG, Person, connected_shop, thinking, turns
from tests.channels.services import SECRET, TOKEN
from tests.support.waiting import wait_for

PNG = b"\x89PNG\r\n\x1a\n a picture"


@pytest.fixture(scope="module")
def shop(models, tmp_path_factory):
    with connected_shop(models, tmp_path_factory.mktemp("data")) as shop:
        shop.services.desk.set_mode("email", "live")
        yield shop


def on_channels(having="says"):
    """Runs the case with a new customer on each service that has the method `having`."""

    def decorate(case):
        def test(shop, caplog):
            def run(service):
                try:
                    case(Person(shop, service), service)
                    assert service.violations == []
                except Exception as error:
                    error.add_note(f"On {service.name}.")
                    raise

            caplog.set_level(logging.DEBUG, "httpx")
            caplog.set_level(logging.DEBUG, "httpcore")
            caplog.set_level(logging.DEBUG, "imapclient")
            with ThreadPoolExecutor(10) as pool:
                assert list(pool.map(run, [each for each in shop.stand_ins.values() if hasattr(each, having)]))
            shown = caplog.text + shop.admin.get("/channels").text
            assert TOKEN not in shown and SECRET not in shown

        return test

    return decorate


@on_channels()
def test_a_repeated_event_gets_one_reply(person, service):
    event = service.text(person.id, "héllo & 🚲")
    for _ in range(3):
        service.post(event)
    person.says("again")
    assert person.texts(2) == ["Re héllo & 🚲", "Re again"]


@on_channels()
def test_three_messages_at_once_from_a_new_sender_make_one_conversation(person, service):
    events = [service.text(person.id, text) for text in ("hi", "my order", "is late")]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(service.post, events))
    replies = person.texts(3)
    heard = person.shop.services.conversations.get(person.conversation).memory["heard"]
    assert sorted(heard) == ["hi", "is late", "my order"]
    assert replies == [f"Re {text}" for text in heard]


@on_channels("signature")
def test_a_missing_or_wrong_signature_is_refused(person, service):
    for secret in (None, "another"):
        assert service.post(service.text(person.id, "forged"), secret).status_code == 403
    assert "signature" in person.shop.admin.get(f"/channels/{service.name}").json()["last_error"]
    assert person.asks("real").text == "Re real"


@on_channels()
def test_edits_echoes_receipts_and_stickers_get_no_reply(person, service):
    odd = [] if service.name == "email" else [{}, [], None, {"type": "new", "entry": 1, "message": "x", "event": 2}]
    for event in [*service.noise(person.id), *odd]:
        answer = service.post(event)
        assert answer is None or answer.status_code == 200
    assert person.asks("next\0 \ud83d").text == "Re next ?"
    assert len(person.messages(2)) == 2


@on_channels()
def test_markup_becomes_plain_text_with_its_links_and_source(person, service):
    assert person.asks("markup").text == (
        "Yes. See the portal (https://example.com/a_b) if 2 * 3 < 7 & <!channel>.\n\n1. One\n2. Two\n\n"
        "Source: Battery, warranty.pdf, page 3"
    )


@on_channels()
def test_long_text_is_split_and_no_part_is_sent_twice(person, service):
    person.is_refused(None, "outage")
    person.says("long")
    wait_for(lambda: person.sent and person.sent[-1].text.endswith(LONG[-30:]), 30)
    assert " ".join(person.texts(1)) == LONG


@on_channels("press")
def test_a_press_comes_back_as_its_label(person, service):
    asked = person.asks("short choices")
    if service.name == "instagram":
        assert asked.text == "Which?\n\n1. Red\n2. Blue\nReply with a number."
        return
    assert (asked.text, list(asked.buttons.values())) == ("Which?", ["Red", "Blue"])
    service.post(service.press(person.id, *asked.buttons.popitem()))
    assert person.texts(2)[1] == "Re Blue"


@on_channels()
def test_a_number_picks_from_the_last_list_until_something_else_is_asked(person, service):
    assert f"2. {LABELS[1]}\n" in person.asks("long choices").text
    assert [person.asks(text).text for text in ("2", "how many", "3")] == [f"Re {LABELS[1]}", "How many?", "Re 3"]


@on_channels()
def test_a_throttled_reply_waits_and_is_not_overtaken(person, service):
    service.retry_after, began = 2, time.monotonic()
    person.is_refused("throttled")
    person.says("one")
    person.says("two")
    assert person.texts(2) == ["Re one", "Re two"]
    assert service.name == "email" or person.sent[0].at - began >= 2


@on_channels()
def test_a_refused_reply_shows_why_and_can_be_retried(person, service):
    for seq, refusal in ((2, "blocked"), (4, "expired")):
        person.is_refused(refusal)
        person.says(refusal)
        wait_for(lambda: len(person.undelivered()) == seq // 2, 30)  # noqa: B023
    blocked, expired = person.undelivered()
    assert blocked["gave_up"] and blocked["reason"] and TOKEN not in blocked["reason"]
    assert service.name == "email" or "token" in expired["reason"].lower()
    person.retry(2)
    person.retry(2)
    assert person.asks("next") and person.texts(2) == ["Re blocked", "Re next"]
    assert [each["seq"] for each in person.undelivered()] == [4]


@on_channels()
def test_a_customer_who_blocks_the_shop_is_no_alert(person, service):
    alerts = person.shop.services.watch.alerts
    alerts.clear("sending", service.name)
    person.is_refused("blocked")
    person.says("hi")
    person.failure()
    assert service.name not in alerts.subjects("sending")


@on_channels("bounce")
def test_a_reply_that_fails_after_it_was_accepted_shows_too(person, service):
    service.post(service.bounce(person.asks("hi").id))
    failure = person.failure()
    assert {"whatsapp": "24 hours", "twilio": "phone", "email": "Mailbox full"}[service.name] in failure["reason"]
    person.retry(failure["seq"])
    assert person.texts(2) == ["Re hi", "Re hi"]


@on_channels()
def test_a_file_reaches_the_agent_and_the_reply_goes_back(person, service):
    service.post(service.file(person.id, service.hosted(PNG)))
    assert [each.content for each in person.attachments()] == [PNG]
    person.receives(1)
    assert person.shop.services.conversations.get(person.conversation).state == "waiting"
    person.agent_says("A *new* one is on its way <@everyone>")
    assert person.texts(2)[1] == "A *new* one is on its way <@everyone>"


@on_channels()
def test_the_connection_test_signs_in(person, service):
    assert "shop" in person.shop.admin.post(f"/channels/{service.name}/test").raise_for_status().json()["detail"]


def test_a_slow_answer_delays_no_acknowledgement_and_no_other_customer(shop):
    slack = shop.stand_ins["slack"]
    slow, other = Person(shop, slack), Person(shop, slack)
    event = slack.text(slow.id, "think")
    assert [slack.post(event).status_code for _ in range(3)] == [200] * 3
    for number in range(12):
        slack.post(event if number % 2 else slack.event(slow.id, type="reaction_added"))
    assert other.asks("hi").text == "Re hi" and not slow.sent
    thinking.set()
    assert slow.asks("more") and slow.texts(2) == ["Re think", "Re more"]
    assert turns[slow.conversation] == 2
