"""Asks a service for its messages, from one process at a time."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from sqlalchemy.exc import SQLAlchemyError

from bot.channels.base import Channel, Event
from bot.channels.state import ChannelState
from dialogues.outbox import NotSent

LEASE_SECONDS, RENEWAL_SECONDS = 30, 5
LONGEST_PAUSE = 60
# One dropped connection is nothing for staff to look into.
FAILURES_FOR_ALERT = 2
log = logging.getLogger(__name__)


class Poller:
    def __init__(self, channel: Channel[Any], state: ChannelState, accept: Callable[[Iterable[Event]], None]) -> None:
        self._channel, self._state, self._accept = channel, state, accept
        self._holder, self._held_until = uuid.uuid4().hex, 0.0

    def run(self, stopping: threading.Event) -> None:
        # The polling has a thread of its own, so that a long poll delays neither a renewal nor a shutdown.
        threading.Thread(target=self._keep_polling, args=(stopping,), daemon=True).start()
        while not stopping.is_set():
            asked_at = time.monotonic()
            with suppress(SQLAlchemyError):
                self._held_until = asked_at + LEASE_SECONDS if self._state.hold(self._holder, LEASE_SECONDS) else 0
            stopping.wait(RENEWAL_SECONDS)
        with suppress(SQLAlchemyError):
            self._state.hold(self._holder, 0)

    def _keep_polling(self, stopping: threading.Event) -> None:
        pause, failures = 0.0, 0
        while not stopping.wait(pause):
            if time.monotonic() > self._held_until:
                pause = 0.2
                continue
            try:
                pause, failures = self._poll(stopping), 0
                self._state.alerts.clear("polling", self._channel.name)
            except Exception as error:
                failure = error if isinstance(error, NotSent) else NotSent(f"Polling failed: {type(error).__name__}.")
                pause, failures = max(failure.wait, min(2**failures, LONGEST_PAUSE)), failures + 1
                log.warning("Could not poll %s: %s", self._channel.name, failure)
                with suppress(SQLAlchemyError):
                    self._state.note_error(str(failure))
                    if failures >= FAILURES_FOR_ALERT:
                        self._state.alerts.fail("polling", self._channel.name, self._channel.title)

    def _poll(self, stopping: threading.Event) -> float:
        """Returns how long to wait before the next."""
        cursor = self._state.cursor()
        events, following = self._channel.poll(cursor)
        if stopping.is_set():
            return 0
        self._accept(events)
        if following == cursor:
            return self._channel.poll_seconds or 0
        self._state.move_cursor(self._holder, following)
        return 0
