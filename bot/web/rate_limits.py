"""How often a stranger may do the things that cost us. Replicas count together in Redis."""

import ipaddress
import math
import threading
import time
from collections import OrderedDict
from typing import NamedTuple

from fastapi import Request
from redis import Redis

from bot.errors import TooManyRequests
from dialogues.history import redis_optional

WINDOW_SECONDS = 60
# So that a Redis that hangs costs one request its timeout, not each of them.
REDIS_REST_SECONDS = 5


class Limit(NamedTuple):
    name: str
    uses: int
    """In a window, which opens with the first of them."""


MESSAGES = Limit("messages", 60)
NEW_CONVERSATIONS = Limit("conversations", 120)
ACTIONS = Limit("actions", 120)
PICTURES = Limit("pictures", 30)
SEARCHES = Limit("searches", 60)
SIGN_INS = Limit("sign-ins", 10)


class Limiter:
    """Each process also counts for itself, so limits hold while Redis is away and after it is flushed."""

    def __init__(self, redis: Redis | None) -> None:
        self._redis, self._rests_until = redis, 0.0
        self._guard = threading.Lock()
        self._windows: OrderedDict[str, tuple[int, float]] = OrderedDict()

    def count(self, limit: Limit, key: str) -> None:
        key = f"deskhand:limit:{limit.name}:{key}"
        for counter in (self._count_here, self._count_in_redis):
            uses, seconds_left = counter(key)
            if uses > limit.uses:
                raise TooManyRequests(max(1, math.ceil(seconds_left)))

    def _count_here(self, key: str) -> tuple[int, float]:
        with self._guard:
            now, windows = time.monotonic(), self._windows
            while windows and next(iter(windows.values()))[1] <= now:
                windows.popitem(last=False)
            uses, end = windows.get(key, (0, now + WINDOW_SECONDS))
            windows[key] = uses + 1, end
        return uses + 1, end - now

    def _count_in_redis(self, key: str) -> tuple[int, float]:
        if self._redis and time.monotonic() >= self._rests_until:
            with redis_optional():
                together = self._redis.pipeline()
                together.set(key, 0, ex=WINDOW_SECONDS, nx=True)
                together.incr(key)
                together.ttl(key)
                _, uses, seconds_left = together.execute()
                return uses, seconds_left
            self._rests_until = time.monotonic() + REDIS_REST_SECONDS
        return 0, 0


def count(request: Request, limit: Limit, key: str | None = None) -> None:
    """Counts one use under `key`, or else under the caller's address."""
    request.app.state.limiter.count(limit, key or address_of(request))


def address_of(request: Request) -> str:
    """Behind a trusted proxy, the address that it forwarded. One IPv6 subscriber has a whole /64 to choose from."""
    try:
        address = ipaddress.ip_address(request.client.host if request.client else "")
    except ValueError:
        return "unknown"
    if isinstance(address, ipaddress.IPv4Address):
        return str(address)
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
