"""What only one service does, and the console."""

import threading

import httpx
import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from bot.channels.base import Headers, Webhook
from bot.channels.letters import read_letter
from bot.channels.twilio import Twilio, TwilioSettings
from knowledge_base.tables import versions
from tests.channels.harness import SCRIPT, SOURCE, Person, connected_shop
from tests.channels.mailbox import ADDRESS, Mailbox
from tests.channels.services import PUBLIC_URL, SECRET, TOKEN, Slack, standing_in
from tests.support.axe import assert_accessible
from tests.support.missing import missing
from tests.support.waiting import wait_for


@pytest.fixture(scope="module")
def shop(models, tmp_path_factory):
    with connected_shop(models, tmp_path_factory.mktemp("data")) as shop:
        yield shop


@pytest.fixture
def on(shop):
    def new_customer(name):
        service = shop.stand_ins.get(name) or missing("Dovecot")
        return Person(shop, service), service

    return new_customer


def test_a_hanging_service_holds_up_no_other_channel_nor_the_widget(shop, on):
    hung, released, woken = [], threading.Event(), threading.Event()
    messenger = shop.stand_ins["messenger"]
    messenger.refuse = lambda customer: hung.append(customer) or (released.wait(60) and None)
    try:
        first = on("messenger")[0]
        for number in range(10):
            first.says(str(number))
        second = on("messenger")[0]
        second.says("hi")
        wait_for(lambda: second.id in hung, 15)
        for _ in range(8):
            on("messenger")[0].says("hi")
        assert on("whatsapp")[0].asks("hi").text == "Re hi"
        visitor = shop.customer()
        with shop.services.events.listening(visitor.id, woken.set):
            shop.services.agent_says(visitor.id, "Hello", "sam")
            assert woken.wait(15)
    finally:
        messenger.refuse = lambda customer: None
        released.set()
    assert first.texts(10) == [f"Re {number}" for number in range(10)]


def test_a_send_whose_outcome_is_unknown_is_repeated(on):
    person, _ = on("messenger")
    person.is_refused("silence")
    person.says("hi")
    assert person.texts(2) == ["Re hi", "Re hi"]


def test_a_reply_is_not_retried_once_its_passage_is_blocked(shop, on, monkeypatch):
    shop.upload("warranty.md", b"# Battery\n\nYes.")
    with shop.services.engine.connect() as connection:
        source = SOURCE.model_copy(update={"version": connection.scalar(select(versions.c.id))})
    monkeypatch.setitem(SCRIPT, "covered?", {"kind": "answer", "text": "Yes.", "sources": [source]})
    person, _ = on("messenger")
    person.is_refused("expired")
    person.says("covered?")
    seq = person.failure()["seq"]
    shop.services.search.blocks.add(source.document, source.title, source.quote, "ada")
    person.retry(seq)
    assert "passage that has since been blocked" in person.failure()["reason"] and person.sent == []


def test_after_24_hours_only_a_person_may_write_on_messenger(on):
    person, _ = on("messenger")
    person.is_refused("late", "late", "late")
    person.says("hi")
    assert "24 hours" in person.failure()["reason"]
    person.agent_says("Sorry for the wait")
    assert person.receives(1)[0].body["tag"] == "HUMAN_AGENT"


def test_a_batch_is_answered_in_order_and_a_user_id_is_a_recipient(on):
    person, whatsapp = on("whatsapp")
    address = f"US.{person.id}"
    messages = [{"id": text, "from_user_id": address, "type": "text", "text": {"body": text}} for text in "ab"]
    whatsapp.post(whatsapp.change(messages=messages))
    wait_for(lambda: len(whatsapp.sent[address]) == 2, 30)
    assert [(each.text, each.body["recipient"]) for each in whatsapp.sent[address]] == [
        ("Re a", address),
        ("Re b", address),
    ]


def test_handshakes(shop):
    def meta(token):
        query = {"hub.mode": "subscribe", "hub.verify_token": token, "hub.challenge": "42"}
        return httpx.get(f"{shop.url}/channels/whatsapp", params=query)

    assert (meta("the-verify-token").text, meta("wröng").status_code) == ("42", 403)
    assert shop.stand_ins["slack"].post({"type": "url_verification", "challenge": "c"}).text == "c"


def test_slack_refuses_an_old_signature_and_answers_a_mention_in_its_thread(on, monkeypatch):
    person, slack = on("slack")
    text = "<@UBOT> write to <mailto:a@example.com|a@example.com> on <https://a.example/1|this>"
    mention = slack.event(person.id, type="app_mention", channel=f"C{person.id}", channel_type=None, text=text)
    with monkeypatch.context() as patch:
        patch.setattr(slack, "clock", lambda: 1_700_000_000)
        assert slack.post(mention).status_code == 403
    slack.post(mention)
    (reply,) = person.receives(1)
    assert reply.text == "Re write to a@example.com on this (https://a.example/1)"
    assert reply.body["thread_ts"] == mention["event"]["ts"]


def test_telegram_registers_its_webhook_and_stops_a_buttons_spinner(shop, on):
    person, telegram = on("telegram")
    shop.admin.post("/channels/telegram/test").raise_for_status()
    assert telegram.calls[-1][2].items() >= {"url": f"{PUBLIC_URL}/channels/telegram", "secret_token": SECRET}.items()
    assert person.asks("/start").text == "Re Hello"
    telegram.post(telegram.press(person.id, "no such button", ""))
    wait_for(lambda: telegram.calls[-1][0].endswith("/answerCallbackQuery"), 30)
    assert len(person.messages(2)) == 2
    headers = telegram.signature(b"", SECRET)
    assert httpx.post(f"{shop.url}/channels/telegram", content=b"{", headers=headers).status_code == 422


def test_twilios_published_signature():
    twilio = Twilio(TwilioSettings(account="AC1", token="12345", number="+1", api_url="http://127.0.0.1:9"))
    body = b"CallSid=CA1234567890ABCDE&Caller=%2B14158675309&Digits=1234&From=%2B14158675309&To=%2B18005551212"
    headers = Headers({"X-Twilio-Signature": "RSOYDt4T1cUTdK1PDd93/VVr8B8="})
    assert twilio.verify(Webhook("https://mycompany.com/myapp.php?foo=1&bar=2", headers, body))


@pytest.mark.parametrize(("number", "more"), [("15550100", b""), ("+15550100", b"&OptOutType=START")])
def test_twilio_takes_a_yes_that_is_an_opt_in_word_and_a_number_set_without_its_plus(number, more):
    twilio = Twilio(TwilioSettings(account="AC1", token="12345", number=number))
    body = b"MessageSid=SM1&From=%2B15550101&To=%2B15550100&Body=Yes" + more
    assert [each.text for each in twilio.parse(Webhook("", Headers(), body))] == ["Yes"]


@pytest.mark.parametrize("case", ["elsewhere", "redirected", "too large"])
def test_a_file_is_fetched_only_from_the_service_and_within_the_limit(on, case):
    person, slack = on("slack")
    with standing_in(Slack) as other:
        event = slack.file(person.id, slack.hosted(b"x" * (10 * 2**20 + 1)))
        if case == "elsewhere":
            event = other.file(person.id, other.hosted(b"x"))
        elif case == "redirected":
            event = slack.file(person.id, slack.hosted((302, {"Location": f"{other.url}/files/1"}, b"")))
        slack.post(event)
        (note,) = person.attachments()
        assert (b"larger than 10 MB" if case == "too large" else b"not one of the service's hosts") in note.content
        assert other.calls == []


def test_a_very_long_message_is_kept_whole(on):
    person, _ = on("slack")
    person.says("word " * 3000 + "end")
    assert person.attachments()[0].content.endswith(b"word end")


def test_email_starts_as_suggest_only_and_replies_stay_in_the_thread(shop, on):
    person, mailbox = on("email")
    first = mailbox.text(person.id, "Is it covered?", Subject="Battery")
    mailbox.post(first)
    assert person.messages(1)[0].text == "Battery\n\nIs it covered?"
    wait_for(lambda: shop.services.conversations.get(person.conversation).state == "waiting", 30)
    person.agent_says("Yes.")
    (reply,) = person.receives(1)
    assert (reply.text, reply.body["Subject"], reply.body["Auto-Submitted"]) == ("Yes.", "Re: Battery", None)
    assert reply.body["In-Reply-To"] == reply.body["References"] == first["Message-ID"]
    mailbox.post(mailbox.text(person.id, "Thanks", References="", In_Reply_To=reply.id, Subject="Re: Battery"))
    assert person.messages(3)[-1].text == "Thanks"
    with mailbox.imap() as imap:
        imap.select(readonly=True)
        assert imap.search(None, "SEEN") == ("OK", [b""])


def test_the_bot_stops_answering_a_responder_that_does_not_say_what_it_is(shop, on):
    person, _ = on("email")
    shop.services.desk.set_mode("email", "live")
    try:
        for number in range(11):
            person.says(f"I am away {number}")
        assert "machine" in person.failure()["reason"]
    finally:
        shop.services.desk.set_mode("email", "suggest")
    assert [each.body["Auto-Submitted"] for each in person.sent] == ["auto-replied"] * 10


OLD = "On Mon, 4 Jan 2027 at 10:00, Shop <help@shop.example.com> wrote:"


@pytest.mark.parametrize(
    ("subtype", "charset", "body"),
    [
        ("plain", "utf-8", f"Où is it?\n\n{OLD}\n> Old\n> text\n"),
        ("plain", "utf-16", f"{OLD}\n> Old\n> text\n\nOù is it?\n"),
        ("plain", "cp1252", "Où is it?\r\n\r\n-- \r\nAda, 555 0100\r\n"),
        (
            "plain",
            "utf-8",
            "Où is it?\n\n-----Original Message-----\nFrom: Shop\nSent: Monday\nTo: Ada\nSubject: Re: Bike\n\nOld text",
        ),
        ("html", "latin-1", f"<p>Où is it?</p><div>{OLD.replace('<', '&lt;')}</div><blockquote>Old</blockquote>"),
        ("html", "utf-8", "<div>Où is it?</div><hr><div><b>From:</b> Shop<br><b>To:</b> Ada</div><div>Old</div>"),
    ],
)
def test_only_what_is_new_in_an_email_is_read(subtype, charset, body):
    letter = Mailbox().text("ada", "", In_Reply_To="<1@example.com>")
    letter.set_content(body.encode(charset), "text", subtype, params={"charset": charset})
    assert read_letter(bytes(letter), ADDRESS).text == "Où is it?"


def test_a_contact_forms_email_is_from_its_reply_to_and_a_forward_is_kept():
    body = "See below\n\n---------- Forwarded message ----------\nFrom: Courier\nSubject: Lost\n\nParcel 7 is lost"
    sent = Mailbox().text("x", body, From=ADDRESS, Reply_To="Ada@example.com", Subject="Fwd: Lost", References="<1@x>")
    sent.add_attachment(Mailbox().text("courier", "Sorry", Subject="Parcel 8"))
    letter = read_letter(bytes(sent), ADDRESS)
    assert letter.email == "ada@example.com" and "Parcel 7" in letter.text and b"Parcel 8" in letter.files[0].content


@pytest.mark.parametrize("headers", [{}, {"In_Reply_To": "<1@example.com>"}])
def test_a_forward_is_kept_after_a_signature_and_in_a_reply(headers):
    body = "See below\n\n-- \nAda, 555 0100\n\nBegin forwarded message:\n\nFrom: Courier\nSubject: Lost\n\nParcel 7"
    text = read_letter(bytes(Mailbox().text("ada", body, **headers)), ADDRESS).text
    assert "See below" in text and "Parcel 7" in text and "555" not in text


def test_text_after_a_picture_in_an_email_is_read():
    sent = Mailbox().text("ada", "It came like this:", In_Reply_To="<1@example.com>")
    sent.add_attachment(b"picture", "image", "png", filename="dent.png", disposition="inline")
    sent.add_attachment(f"Can I return it?\n\n{OLD}\n> Old\n", disposition="inline")
    sent.add_attachment("Not the message", filename="log.txt", disposition="inline")
    letter = read_letter(bytes(sent), ADDRESS)
    assert letter.text == "It came like this:\n\nCan I return it?"
    assert [file.name for file in letter.files] == ["dent.png", "log.txt"]


def test_an_unreadable_email_reaches_the_inbox_as_a_note(on):
    person, mailbox = on("email")
    letter = mailbox.text(person.id, "", Subject="Broken")
    letter.set_content(b"+2AA-", "text", "plain", params={"charset": "utf-7"})
    mailbox.post(letter)
    assert b"Read it in the mailbox" in person.attachments()[0].content


def test_old_mail_is_left_alone_and_a_renumbered_mailbox_is_read_again(shop, on):
    person, _ = on("email")
    channel = shop.services.channels.link("email").channel
    person.says("Before")
    letters, cursor = channel.poll({})
    assert letters == [] and channel.poll(cursor)[0] == []
    assert channel.poll(cursor | {"validity": 0})[1]["next"] == 1


def test_the_console_shows_the_webhook_the_test_and_the_last_error(shop, on, new_page):
    person, _ = on("slack")
    person.is_refused("expired")
    person.says("hi")
    person.failure()
    page = new_page(extra_http_headers={"Authorization": shop.admin.headers["Authorization"]})
    page.goto(f"{shop.url}/console/channels")
    assert_accessible(page)
    page.get_by_role("link", name="Slack").click()
    page.get_by_role("button", name="Connect and test").click()
    for text in (f"{PUBLIC_URL}/channels/slack", "Slack refused the token", "Connected to Shop as shop."):
        expect(page.get_by_text(text)).to_be_visible()
    assert TOKEN not in page.content() and SECRET not in page.content()
    assert_accessible(page)
    page.goto(f"{shop.url}/console/conversations/{person.conversation}")
    expect(page.get_by_text("Slack refused the token")).to_be_visible()
    page.get_by_role("button", name="Retry").click()
    assert person.texts(1) == ["Re hi"]
