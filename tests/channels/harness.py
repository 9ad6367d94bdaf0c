"""A shop whose router only echoes, connected to a stand-in for every service."""

import threading
from collections import Counter
from contextlib import ExitStack, contextmanager

import pytest
from sqlalchemy import select

from bot.channels.hub import CHANNELS
from bot.decision import Decision, handed_off
from bot.reply import Button, Reply, Source
from bot.routing import Router
from dialogues.tables import conversations
from tests.channels.mailbox import dovecot, mail_servers
from tests.channels.services import KINDS, PUBLIC_URL, numbers, standing_in
from tests.support.product import serving
from tests.support.waiting import wait_for

LABELS = ["Red", "The warranty of the battery and the charger, in the owner's manual for the Cargo 2", "Blue"]
LONG = " ".join(f"Step {number} is très important 🚲." for number in range(150))
MARKUP = r"**Yes.** See [the portal](https://example.com/a_b) if 2 \* 3 \< 7 & \<!channel>." + "\n\n1. One\n2. Two"
SOURCE = Source(document="warranty.pdf", title="Battery", page=3, quote="Yes.")
SCRIPT = {
    "short choices": {"kind": "clarify", "text": "Which?", "buttons": [Button(label="Red"), Button(label="Blue")]},
    "long choices": {"kind": "clarify", "text": "Which?", "buttons": [Button(label=label) for label in LABELS]},
    "how many": {"kind": "prompt", "text": "How many?"},
    "long": {"kind": "answer", "text": LONG},
    "markup": {"kind": "answer", "text": MARKUP, "sources": [SOURCE]},
}
turns, thinking = Counter(), threading.Event()


def decide(_router, text, history, memory, caller):
    turns[caller.conversation_id] += 1
    if text == "think":
        thinking.wait(60)
    if text == "person":
        return handed_off("person", "the customer asked for a person")
    reply = SCRIPT.get(text, {"kind": "chat", "text": f"Re {text}"})
    return Decision(Reply(**reply, confidence=1, route="echo"), {"heard": [*memory.get("heard", []), text]})


@contextmanager
def configured(*services, echoing=True):
    with pytest.MonkeyPatch.context() as patch:
        for service in services:
            for name, value in service.environment().items():
                patch.setenv(name, value)
        if echoing:
            patch.setattr(Router, "decide", decide)
        yield patch


@contextmanager
def connected_shop(models, data):
    with ExitStack() as stack:
        services = [stack.enter_context(standing_in(kind)) for kind in KINDS]
        if dovecot():  # Without it the e-mail tests skip, and say why.
            services.append(stack.enter_context(mail_servers()))
        patch = stack.enter_context(configured(*services))
        for paced in (*KINDS, *CHANNELS.values()):  # The real pace would only slow these tests; others keep it.
            patch.setattr(paced, "seconds_between", 0)
        shop = stack.enter_context(serving(models, data=data, public_url=PUBLIC_URL))
        shop.stand_ins = {service.name: service for service in services}
        for service in services:
            service.shop_url = shop.url
        if "email" in shop.stand_ins:
            wait_for(shop.services.channels.link("email").state.cursor)
        yield shop


class Person:
    """A new customer of one service."""

    def __init__(self, shop, service):
        self.shop, self.service, self.id = shop, service, str(next(numbers))
        self.sent = service.sent[self.id]

    def says(self, text):
        self.service.says(self.id, text)

    def asks(self, text):
        count = len(self.sent)
        self.says(text)
        return self.receives(count + 1)[count]

    def receives(self, count):
        wait_for(lambda: len(self.sent) >= count, 30)
        return self.sent

    def texts(self, count):
        return [each.text for each in self.receives(count)]

    def conversations(self):
        theirs = conversations.c.customer.contains(self.id), conversations.c.channel == self.service.name
        with self.shop.services.engine.connect() as connection:
            return connection.scalars(select(conversations.c.id).where(*theirs)).all()

    @property
    def conversation(self):
        (only,) = wait_for(self.conversations, 30)
        return only

    def messages(self, count):
        wait_for(lambda: self.shop.services.conversations.get(self.conversation).last_seq >= count, 30)
        return self.shop.services.conversations.messages(self.conversation)

    def attachments(self):
        fetch = self.shop.services.desk.customers.attachment
        return [fetch(self.conversation, each["id"]) for each in self.messages(1)[0].attachments]

    def agent_says(self, text):
        self.shop.admin.post(f"/conversations/{self.conversation}/replies", json={"text": text}).raise_for_status()

    def undelivered(self):
        return self.shop.admin.get(f"/conversations/{self.conversation}/undelivered").raise_for_status().json()

    def failure(self):
        return wait_for(lambda: next((each for each in self.undelivered() if each["gave_up"]), None), 30)

    def retry(self, seq):
        self.shop.admin.post(f"/conversations/{self.conversation}/messages/{seq}/retry").raise_for_status()

    def is_refused(self, *refusals):
        """The next sends fail in these ways."""
        left, others = list(refusals), self.service.refuse
        self.service.refuse = lambda customer: left.pop(0) if customer == self.id and left else others(customer)
