"""How often a stranger may do the things that cost us. Each process counts for itself."""

import math
import time

from fastapi import Request
from limits import RateLimitItem, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from bot.errors import TooManyRequests

MESSAGES = RateLimitItemPerMinute(60, namespace="messages")
NEW_CONVERSATIONS = RateLimitItemPerMinute(120, namespace="conversations")
ACTIONS = RateLimitItemPerMinute(120, namespace="actions")
PICTURES = RateLimitItemPerMinute(30, namespace="pictures")
SEARCHES = RateLimitItemPerMinute(60, namespace="searches")
SIGN_INS = RateLimitItemPerMinute(10, namespace="sign-ins")


def new_limiter() -> FixedWindowRateLimiter:
    return FixedWindowRateLimiter(MemoryStorage())


def count(request: Request, limit: RateLimitItem, key: str | None = None) -> None:
    """Counts one use under `key`, or else under the caller's address."""
    limiter = request.app.state.limiter
    key = key or (request.client.host if request.client else "")
    if not limiter.hit(limit, key):
        raise TooManyRequests(max(1, math.ceil(limiter.get_window_stats(limit, key).reset_time - time.time())))
