"""Tells listeners that a conversation has changed. They read what changed from SQL."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from redis import Redis

from dialogues.history import redis_optional

REDIS_CHANNEL = "deskhand:events"


class Events:
    """With Redis, listeners in other processes are told too."""

    def __init__(self, redis: Redis | None) -> None:
        self._redis = redis
        self._listeners: defaultdict[str, set[Callable[[], object]]] = defaultdict(set)
        self._guard = threading.Lock()

    @contextmanager
    def listening(self, conversation_id: str, listener: Callable[[], object]) -> Iterator[None]:
        """The listener is called from any thread, perhaps twice for one change, and must return at once."""
        with self._guard:
            self._listeners[conversation_id].add(listener)
        try:
            yield
        finally:
            with self._guard:
                self._listeners[conversation_id].discard(listener)
                if not self._listeners[conversation_id]:
                    del self._listeners[conversation_id]

    def publish(self, conversation_id: str) -> None:
        self._tell(conversation_id)
        if self._redis:
            with redis_optional():
                self._redis.publish(REDIS_CHANNEL, conversation_id)

    def wake_all(self) -> None:
        for conversation_id in list(self._listeners):
            self._tell(conversation_id)

    def relay(self, stopping: threading.Event) -> None:
        """Passes other processes' events on to the listeners here, until `stopping` is set."""
        while self._redis and not stopping.is_set():
            with redis_optional(), self._redis.pubsub() as subscription:
                subscription.subscribe(REDIS_CHANNEL)
                while not stopping.is_set():
                    match subscription.get_message(timeout=0.25):
                        case {"type": "message", "data": conversation_id}:
                            self._tell(conversation_id.decode())
                        case {"type": "subscribe"}:  # Events may have been missed while disconnected.
                            self.wake_all()
            stopping.wait(1)

    def _tell(self, conversation_id: str) -> None:
        with self._guard:
            listeners = list(self._listeners.get(conversation_id, ()))
        for listener in listeners:
            listener()
