"""One server, one mail server and one stand-in for the shop's systems, emptied between tests."""

from email import message_from_bytes, policy
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from sqlalchemy import delete

from bot.desk.tables import presence
from bot.tables import preferences
from dialogues.tables import conversations
from tests.flows.harness import stand_in
from tests.support.backends import free_port
from tests.support.product import serving
from tests.support.samples import POLICIES


class Mailbox:
    def __init__(self):
        self.letters, self.refusals, self.port = [], [], free_port()

    async def handle_DATA(self, _server, _session, envelope):
        if self.refusals:
            return self.refusals.pop()
        message = message_from_bytes(envelope.content, policy=policy.default)
        self.letters.append(SimpleNamespace(to=envelope.rcpt_tos, headers=message, text=message.get_content()))
        return "250 OK"

    @property
    def settings(self):
        return {"host": "127.0.0.1", "port": self.port, "security": "none", "sender": "help@example.com"}


@pytest.fixture
def mailbox():
    mailbox = Mailbox()
    server = Controller(mailbox, "127.0.0.1", mailbox.port, server_hostname="mail.test", ready_timeout=60)
    server.start()
    yield mailbox
    server.stop()


@pytest.fixture(scope="package")
def _shared(models, tmp_path_factory):
    with stand_in() as remote:
        settings = {"allow_private_addresses": True, "action_url": f"{remote.url}/actions"}
        with serving(models, data=tmp_path_factory.mktemp("desk"), **settings) as shop:
            shop.upload("help.md", POLICIES)
            accounts = shop.services.accounts
            shop.remote, shop.sign_ins = remote, {}
            for name, role in (("ada", "admin"), ("sam", "agent")):
                token = accounts.invite(f"{name}@example.com", role, "test")[1]
                shop.sign_ins[name] = accounts.join(token, "a long password")
            yield shop


@pytest.fixture
def shop(_shared):
    with _shared.services.engine.begin() as connection:
        for table in (conversations, preferences, presence):
            connection.execute(delete(table))
    _shared.remote.requests.clear()
    _shared.remote.answer = lambda _: (200, {})
    return _shared
