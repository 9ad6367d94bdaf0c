"""Bounds the turns in progress. One too many is refused before anything is stored."""

import random
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

from fastapi import Depends, Request

from bot.errors import Overloaded
from bot.web.rate_limits import address_of

# The last of these waits for about ten seconds on two cores.
MOST_TURNS, MOST_TURNS_OF_AN_ADDRESS = 64, 48
# Kept for turns that need no document, when the others are taken.
SPARE_TURNS = 8
# A turn holds a thread while it waits for the models. These are for health checks, the console and webhooks.
OTHER_THREADS = 40
THREADS = MOST_TURNS + SPARE_TURNS + OTHER_THREADS


def overloaded() -> Overloaded:
    # The waits differ, so that those who were refused together do not come back together.
    return Overloaded(random.randint(2, 5))


class Places:
    """So many in all, and fewer for any one holder. Only the event loop uses it."""

    def __init__(self, most: int, most_each: int) -> None:
        self.most, self.most_each, self.taken = most, most_each, 0
        self._held: Counter[str] = Counter()

    def has_room(self, holder: str) -> bool:
        return self.taken < self.most and self._held[holder] < self.most_each

    @contextmanager
    def one_for(self, holder: str) -> Iterator[None]:
        if not self.has_room(holder):
            raise overloaded()
        self.taken += 1
        self._held[holder] += 1
        try:
            yield
        finally:
            self.taken -= 1
            self._held[holder] -= 1
            if not self._held[holder]:
                del self._held[holder]


class Admission:
    def __init__(self) -> None:
        self.places, self._spare = Places(MOST_TURNS, MOST_TURNS_OF_AN_ADDRESS), Places(SPARE_TURNS, SPARE_TURNS // 2)
        self.is_leaving = False
        """The process has been told to stop, and asks the balancer to send nothing more."""
        self.is_closed = False

    @property
    def turns(self) -> int:
        return self.places.taken + self._spare.taken

    @asynccontextmanager
    async def turn(self, address: str, is_light: Callable[[], Awaitable[bool]] | None = None) -> AsyncIterator[None]:
        """`is_light` says whether the turn needs no document. It is asked only when that decides."""
        if self.is_closed:
            raise overloaded()
        if is_light is None or self.places.has_room(address):
            with self.places.one_for(address):
                yield
        else:
            with self._spare.one_for(address):
                if not await is_light():
                    raise overloaded()
                yield


async def _admitted(request: Request) -> AsyncIterator[None]:
    async with request.app.state.admission.turn(address_of(request)):
        yield


ADMITTED = Depends(_admitted, scope="function")
"""For a route that waits for the models."""
