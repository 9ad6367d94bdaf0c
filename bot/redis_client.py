"""Opens Redis, which everything can do without, so nothing waits long for it."""

import logging
import time
from typing import Any

from redis import AuthenticationError, ConnectionPool, Redis, RedisError
from redis import ConnectionError as Unreachable
from redis import TimeoutError as TooSlow
from redis.backoff import NoBackoff
from redis.retry import Retry

from bot.errors import BadSetting
from bot.settings import Settings

PAUSE_SECONDS = 2
log = logging.getLogger(__name__)


class _Pool(ConnectionPool):
    """After a failure to connect, calls fail at once for a while. A turn makes several, and each would time out."""

    _paused_until = 0.0

    def get_connection(self, *arguments: Any, **options: Any) -> Any:
        if time.monotonic() < self._paused_until:
            raise Unreachable("It did not answer a moment ago.")
        try:
            return super().get_connection(*arguments, **options)
        except (Unreachable, TooSlow):
            self._paused_until = time.monotonic() + PAUSE_SECONDS
            raise


def open_redis(settings: Settings) -> Redis | None:
    """A server that is away may come back, but a malformed address or a wrong password is refused."""
    if settings.redis_url is None:
        return None
    try:
        url, once_more = settings.redis_url.get_secret_value(), Retry(NoBackoff(), 1)
        # Each thread holds one connection at most, so the threads are the limit.
        pool = _Pool.from_url(url, socket_timeout=1, socket_connect_timeout=1, retry=once_more, max_connections=10_000)
        redis = Redis.from_pool(pool)
        redis.ping()
    except (RedisError, ValueError) as error:
        if isinstance(error, AuthenticationError) or not isinstance(error, Unreachable | TooSlow):
            raise BadSetting(f"Cannot use Redis. Check DESKHAND_REDIS_URL. ({error})") from None
        log.warning("Starting without Redis. If it is up, check DESKHAND_REDIS_URL. (%s)", error)
    return redis
