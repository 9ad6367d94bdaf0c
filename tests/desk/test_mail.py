"""Follow-ups and alerts, against a real SMTP server."""

import base64
import hmac
import json
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from sqlalchemy import select, update

from bot.desk import mail
from bot.desk.mail import MailFailed, MailServer
from bot.desk.outlook import BACK_TO_BOT
from bot.phrases import PERSON_BUTTON
from dialogues.tables import errands
from tests.support.backends import free_port
from tests.support.waiting import wait_for


@pytest.fixture
def customer(shop, mailbox):
    shop.admin.put("/desk/mail", json=mailbox.settings).raise_for_status()
    return shop.customer()


def run_errands(shop):
    """Brings them all forward, and has several workers race for each."""
    engine, unclaimed = shop.services.engine, (errands.c.attempts == 0) | errands.c.error.is_not(None)
    with engine.begin() as connection:
        connection.execute(update(errands).where(unclaimed, errands.c.lease_until > 0).values(lease_until=1))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(shop.services.courier.run, sorted(shop.services.desk.errands.due() * 3)))

    def settled():
        with engine.connect() as connection:
            return not connection.scalar(select(errands.c.id).where(~unclaimed))

    wait_for(settled)


def reply(shop, customer, text):
    return shop.admin.post(f"/conversations/{customer.id}/replies", json={"text": text}).json()["seq"]


def test_later_replies_go_once_and_hold_nothing_that_the_customer_wrote(shop, customer, mailbox):
    customer.say(PERSON_BUTTON)
    customer.say("Cheap watches at watches.example")
    assert "kim@example.org" in customer.say("My email is kim@example.org, thanks")["text"]
    run_errands(shop)
    assert mailbox.letters == []
    for text in ("It ships on Friday.", "Grüße, Sam"):
        reply(shop, customer, text)
    for _ in range(2):
        run_errands(shop)
    [letter] = mailbox.letters
    assert letter.to == ["kim@example.org"]
    assert letter.text.splitlines()[:3] == ["It ships on Friday.", "", "Grüße, Sam"]
    assert "watches" not in letter.headers.as_string()


def test_a_reply_that_was_seen_is_not_mailed(shop, customer, mailbox):
    shop.services.desk.customers.leave_email(customer.id, "kim@example.org")
    shop.services.desk.customers.mark_seen(customer.id, reply(shop, customer, "Hello"))
    run_errands(shop)
    assert mailbox.letters == []


def test_an_address_is_still_taken_with_the_bot_meanwhile_or_once_claimed(shop, customer):
    customer.say(PERSON_BUTTON)
    customer.say(BACK_TO_BOT)
    assert "we'll send our reply" in customer.say("kim@example.org")["text"]
    shop.admin.post(f"/conversations/{customer.id}/transitions", json={"event": "take_over"}).raise_for_status()
    assert customer.say("lee@example.org") is None
    reply(shop, customer, "Which address is on the order?")
    customer.say("orders@example.org")
    assert customer.transcript()["email"] == "lee@example.org"


def test_someone_elses_address_in_a_sentence_is_not_taken(shop, customer):
    customer.say(PERSON_BUTTON)
    assert customer.say("You sent my invoice to lee@example.org") is None
    assert shop.services.conversations.get(customer.id).email is None


def test_a_refused_mail_is_tried_again_or_shown_as_failed(shop, customer, mailbox):
    shop.services.desk.customers.leave_email(customer.id, "kim@example.org")
    run_errands(shop)
    mailbox.refusals = ["550 Not from you", "451 Busy"]
    reply(shop, customer, "Hello")
    for _ in range(3):
        run_errands(shop)
    [failed] = shop.services.desk.errands.failing(customer.id)
    assert (failed.error, failed.attempts, mailbox.letters) == ("127.0.0.1 said: 550 Not from you", 2, [])
    shop.admin.put("/desk/mail", json=mailbox.settings)
    run_errands(shop)
    assert len(mailbox.letters) == 1


def test_staff_are_alerted_by_mail_and_by_a_signed_webhook(shop, customer, mailbox):
    alerts = {"emails": ["ada@example.com"], "webhook": f"{shop.remote.url}/alerts"}
    shop.admin.put("/desk/alerts", json=alerts).raise_for_status()
    customer.say(PERSON_BUTTON)
    run_errands(shop)
    [letter], [call] = mailbox.letters, shop.remote.requests
    assert f"{shop.url}/console/conversations/{customer.id}" in letter.text
    assert (call.json["data"]["id"], call.json["data"]["reason"]) == (customer.id, "person")
    key = base64.b64decode(shop.admin.get("/desk").json()["alerts"]["secret"].removeprefix("whsec_"))
    signed = f"{call.headers['webhook-id']}.{call.headers['webhook-timestamp']}.{json.dumps(call.json)}"
    expected = base64.b64encode(hmac.digest(key, signed.encode(), "sha256")).decode()
    assert call.headers["webhook-signature"] == f"v1,{expected}"


def test_the_password_is_never_shown_nor_sent_to_another_server(shop, mailbox):
    account = mailbox.settings | {"username": "shop"}
    shop.admin.put("/desk/mail", json=account | {"password": "hunter2"}).raise_for_status()
    assert "hunter2" not in shop.admin.get("/desk").text + shop.admin.get(f"{shop.url}/console/desk").text
    shop.admin.put("/desk/mail", json=account | {"sender_name": "Shop"}).raise_for_status()
    assert shop.services.desk.mail_server.password == "hunter2"
    assert shop.admin.put("/desk/mail", json=account | {"host": "other.test"}).status_code == 422


@pytest.mark.parametrize("text", ["x\r\nBcc: eve@example.org", "=?utf-8?q?x=0D=0ABcc:_eve@example.org?=", "x\u2028y"])
def test_no_text_adds_a_header(mailbox, text):
    server = MailServer(**mailbox.settings, sender_name=text)
    mail.send(server, mail.compose(server, ["kim@example.org"], text, text, {"X-Note": text}), allow_private=True)
    [letter] = mailbox.letters
    assert (letter.to, letter.headers["Bcc"]) == (["kim@example.org"], None)
    with pytest.raises(MailFailed):
        mail.compose(server, [f"kim@example.org{text}"], "", "")


def test_nothing_is_sent_in_the_clear_or_to_a_private_address_unless_chosen(mailbox):
    for changes, allow_private, problem in (({}, False, "private"), ({"security": "starttls"}, True, "STARTTLS")):
        server = MailServer(**mailbox.settings | changes)
        with pytest.raises(MailFailed, match=problem):
            mail.send(server, mail.compose(server, ["kim@example.org"], "", ""), allow_private)
    assert mailbox.letters == []


@pytest.fixture
def secured(mailbox, tmp_path):
    """A second door to the mailbox, which insists on STARTTLS and a login. Gives its settings and certificate."""
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=mail.test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)

    def check(_server, _session, _envelope, _mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"shop", b"hunter2"), handled=False)

    port, rules = free_port(), {"require_starttls": True, "auth_required": True, "authenticator": check}
    server = Controller(
        mailbox, "127.0.0.1", port, server_hostname="mail.test", ready_timeout=60, tls_context=context, **rules
    )
    server.start()
    yield mailbox.settings | {"port": port, "security": "starttls", "username": "shop"}, certificate
    server.stop()


def test_starttls_sends_with_a_trusted_certificate_and_the_right_password(mailbox, secured, monkeypatch):
    settings, certificate = secured

    def send(password):
        server = MailServer(**settings, password=password)
        mail.send(server, mail.compose(server, ["kim@example.org"], "Hello", "It ships."), allow_private=True)

    with pytest.raises(MailFailed, match="certificate verify failed"):
        send("hunter2")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with pytest.raises(MailFailed, match="535"):
        send("wrong")
    send("hunter2")
    assert [(letter.to, letter.text.strip()) for letter in mailbox.letters] == [(["kim@example.org"], "It ships.")]
