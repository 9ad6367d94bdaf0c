"""Settings, restarts and replicas, and one conversation with the real models."""

import httpx
import pytest

from bot.channels.base import Incoming
from bot.errors import BadSetting
from bot.services import Services
from bot.settings import Settings
from tests.channels.harness import Person, configured
from tests.channels.services import Slack, Telegram, WhatsApp, standing_in
from tests.support.waiting import wait_for


def test_a_channel_without_its_secret_stays_off_and_a_bad_setting_is_named(start_shop):
    with standing_in(Slack) as slack, configured(slack) as patch:
        patch.delenv("DESKHAND_SLACK_SECRET")
        shop = start_shop()
        slack.shop_url = shop.url
        assert slack.post(slack.text("1", "hi"), secret=None).status_code == 404
        status = shop.admin.get("/channels/slack").json()
        assert not status["on"]
        assert {"name": "DESKHAND_SLACK_SECRET", "required": True, "is_set": False} in status["variables"]
        assert httpx.get(f"{shop.url}/api/v1/channels").status_code == 401
        patch.setenv("DESKHAND_SLACK_TOKEN", "two words")
        with pytest.raises(BadSetting, match="DESKHAND_SLACK_TOKEN") as refusal:
            start_shop()
        assert "two words" not in str(refusal.value)


def test_an_event_that_was_acknowledged_before_a_crash_is_answered(start_shop, backend, models, tmp_path):
    with standing_in(WhatsApp) as whatsapp, configured(whatsapp):
        crashed = Services(Settings(data=tmp_path / "data", **backend), models)
        crashed.channels.link("whatsapp").intake.store([Incoming(id="1", address="555", text="hi")])
        crashed.engine.dispose()
        whatsapp.shop_url = start_shop(**backend).url
        (reply,) = wait_for(lambda: whatsapp.sent["555"], 30)
        assert reply.text == "Re hi"
        whatsapp.post(whatsapp.bounce(reply.id))
        wait_for(lambda: crashed.channels.link("whatsapp").state.last_error(), 30)
        crashed.engine.dispose()


def test_of_two_processes_one_polls_and_each_message_is_answered_once(start_shop, backend):
    with standing_in(Telegram) as telegram, configured(telegram) as patch:
        patch.delenv("DESKHAND_TELEGRAM_SECRET")
        shop, _ = start_shop(**backend), start_shop(**backend)
        telegram.shop_url, people = shop.url, [Person(shop, telegram) for _ in range(5)]
        assert telegram.post(telegram.text("1", "hi"), secret=None).status_code == 403
        telegram.updates += [telegram.text(person.id, text) for text in ("one", "two") for person in people]
        assert [person.texts(2) for person in people] == [["Re one", "Re two"]] * 5
        assert all(len(person.conversations()) == 1 for person in people)
        assert telegram.updates == telegram.violations == []


def test_a_telegram_customer_is_answered_from_a_document_and_then_by_a_person(start_shop):
    with standing_in(Telegram) as telegram, configured(telegram, echoing=False):
        shop = start_shop()
        telegram.shop_url, person = shop.url, Person(shop, telegram)
        shop.upload("warranty.md", "# Warranty\n\nThe battery's warranty lasts 37 months.")
        answer = person.asks("How long is the warranty on the battery?").text
        assert "37 months" in answer and "Source: Warranty, warranty.md" in answer
        person.asks("I want to talk to a person")
        person.agent_says("Sam here.")
        assert person.texts(3)[2] == "Sam here."
