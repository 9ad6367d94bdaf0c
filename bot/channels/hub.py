"""The channels that are on, and the queues that carry their messages in and every reply out."""

import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from pydantic import ValidationError
from redis import Redis
from sqlalchemy import Engine, delete, select

from bot.channels.base import Channel, Event, Webhook
from bot.channels.courier import Courier
from bot.channels.email import Email
from bot.channels.intake import Intake
from bot.channels.messenger import Instagram, Messenger
from bot.channels.polling import Poller
from bot.channels.slack import Slack
from bot.channels.state import ChannelState
from bot.channels.telegram import Telegram
from bot.channels.turnstile import Turnstile
from bot.channels.twilio import Twilio
from bot.channels.whatsapp import WhatsApp
from bot.errors import BadSetting, Forbidden
from bot.jobs.queues import JobQueue
from bot.jobs.workers import Loop, sweeping
from dialogues.conversations import Conversations
from dialogues.errors import UnknownConversation
from dialogues.events import Events
from dialogues.outbox import QUEUED, NotSent, Outbox
from dialogues.tables import conversations, deliveries
from knowledge_base.errors import NotFound

_ALL: list[type[Channel[Any]]] = [Telegram, Slack, WhatsApp, Messenger, Instagram, Twilio, Email]
CHANNELS = {kind.name: kind for kind in _ALL}
# For each queue. They mostly wait for the network, and one conversation never occupies two.
WORKERS = 8
# Turns mostly compute, but some wait for an action.
TURN_WORKERS = 4
LAST_SENDS_SECONDS = 5


class Link:
    """A channel that is on. It has its own queues, so a slow service delays no other."""

    def __init__(self, intake: Intake, redis: Redis | None, outbox: Outbox) -> None:
        self.channel, self.state, self.intake, self._outbox = intake.channel, intake.state, intake, outbox
        self.courier, name = Courier(intake.engine, self.channel, self.state), self.channel.name
        self.inbound = JobQueue(f"{name}_in", redis, intake.handle, intake.unfinished)
        self.outbound = JobQueue(f"{name}_out", redis, self._deliver, partial(outbox.due, name))

    def receive(self, webhook: Webhook) -> tuple[str, str]:
        """Returns the acknowledgement, once the events are stored."""
        if not self.channel.verify(webhook):
            self.state.note_error("A call to the webhook was refused, as its signature was missing or wrong.")
            raise Forbidden("The signature is missing or wrong.")
        self._accept(self.channel.parse(webhook))
        return self.channel.acknowledgement(webhook)

    def connect(self, webhook_url: str) -> str:
        try:
            report = self.channel.connect(webhook_url)
        except NotSent as error:
            self.state.note_error(str(error))
            raise
        self.state.alerts.clear("sending", self.channel.name)
        return report

    def loops(self) -> list[Loop]:
        sweep = sweeping([self.inbound, self.outbound], self.intake.forget_old)
        polling = [Poller(self.channel, self.state, self._accept).run] if self.channel.poll_seconds else []
        return [*[self.inbound.work, self.outbound.work] * WORKERS, sweep, *polling]

    def _accept(self, arrived: Iterable[Event]) -> None:
        for line in self.intake.store(arrived):
            self.inbound.put(line)

    def _deliver(self, conversation_id: str) -> None:
        if wait := self._outbox.deliver(conversation_id):
            self.outbound.put_later(conversation_id, wait)


class Channels:
    def __init__(
        self,
        engine: Engine,
        redis: Redis | None,
        public_url: str | None,
        conversations: Conversations,
        events: Events,
        answer: Callable[[str], None],
    ) -> None:
        self._engine, self._conversations, self._events = engine, conversations, events
        self.outbox = Outbox(engine, self._send)
        # This queue never waits for a service: it only wakes listeners, and passes the id on.
        self.delivery = JobQueue("delivery", redis, self._dispatch, list)
        # An id that is lost here leaves a pending message, which the turns' own sweep finds.
        self._turns = JobQueue("channel_turns", redis, answer, list)
        self.links: dict[str, Link] = {}
        turnstile = Turnstile(engine)
        for name, kind in CHANNELS.items():
            if settings := settings_of(kind):
                channel = kind(settings, public_url and webhook_url(public_url, name))
                intake = Intake(engine, channel, ChannelState(engine, name), conversations, self._changed, turnstile)
                self.links[name] = Link(intake, redis, self.outbox)

    @property
    def titles(self) -> dict[str, str]:
        """Of the channels that are on, by name."""
        return {name: link.channel.title for name, link in self.links.items()}

    def link(self, name: str) -> Link:
        if name not in self.links:
            raise NotFound("That channel is off, or there is none of that name.")
        return self.links[name]

    def retry(self, conversation_id: str, seq: int) -> None:
        self.outbox.retry(conversation_id, seq)
        self.delivery.put(conversation_id)

    def loops(self) -> list[Loop]:
        turns = [self._take_turns] * (TURN_WORKERS if self.links else 0)
        own = [loop for link in self.links.values() for loop in link.loops()]
        return [self.delivery.work, sweeping([], self._forget_shown), *turns, *own]

    def _take_turns(self, stopping: threading.Event) -> None:
        """The senders stop when this does, so it sends the replies of the last turns itself."""
        self._turns.work(stopping)
        deadline = time.monotonic() + LAST_SENDS_SECONDS
        for name in self.links:
            for conversation_id in self.outbox.due(name):
                if time.monotonic() < deadline:
                    self.outbox.deliver(conversation_id)

    def _changed(self, conversation_id: str) -> None:
        self._events.publish(conversation_id)
        self._turns.put(conversation_id)

    def _dispatch(self, conversation_id: str) -> None:
        # The widget reads its messages from SQL, so to deliver one is to wake its stream.
        self._events.publish(conversation_id)
        with suppress(UnknownConversation):  # Erased meanwhile.
            channel = self._conversations.get(conversation_id).channel
            if channel in self.links:
                self.links[channel].outbound.put(conversation_id)
            elif channel in CHANNELS:
                self.outbox.deliver(conversation_id)

    def _forget_shown(self) -> None:
        """Replies that no service carries leave the outbox together, which saves each turn two commits."""
        its = select(conversations.c.channel).where(conversations.c.id == deliveries.c.conversation_id)
        if self.outbox.due(other_than=list(CHANNELS)):
            with self._engine.begin() as connection:
                connection.execute(delete(deliveries).where(QUEUED, its.scalar_subquery().not_in(list(CHANNELS))))

    def _send(self, channel: str, conversation_id: str, seq: int) -> float | None:
        if channel not in self.links:
            raise NotSent(f"The {CHANNELS[channel].title} channel is off. Set it up again, then retry.", attempts=1)
        return self.links[channel].courier.send(conversation_id, seq)


def webhook_url(public_url: str, name: str) -> str:
    return f"{public_url.rstrip('/')}/channels/{name}"


def variables_of(kind: type[Channel[Any]]) -> list[tuple[str, bool, bool]]:
    """Each variable's name, whether it is needed, and whether it is set."""
    prefix, fields = kind.settings_class.model_config["env_prefix"], kind.settings_class.model_fields
    named = {f"{prefix}{name}".upper(): field for name, field in fields.items()}
    return [(name, field.is_required(), bool(os.environ.get(name))) for name, field in named.items()]


def settings_of(kind: type[Channel[Any]]) -> Any:
    try:
        return kind.settings_class()
    except ValidationError as error:
        prefix = kind.settings_class.model_config["env_prefix"]
        wrong = [each for each in error.errors() if each["type"] != "missing"]
        problems = "\n".join(f"{prefix}{str(each['loc'][0]).upper()}: {each['msg']}." for each in wrong)
        if problems:
            raise BadSetting(problems.replace("Value error, ", "")) from None
        return None
