"""Recent turns and the conversation lock, in Redis or in this process.

Both only save work. SQL holds the transcript and decides which turn commits, so when Redis is
flushed or down, conversations go on.
"""

import json
import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import astuple
from typing import Protocol
from weakref import WeakValueDictionary

from redis import Redis, RedisError

from dialogues.utterance import Utterance

KEPT_UTTERANCES = 12
KEPT_CONVERSATIONS = 5_000
KEPT_SECONDS = 24 * 3600
# Far longer than a turn takes, and short enough that a dead holder delays a customer only once.
LOCK_SECONDS = 15
WARNING_SECONDS = 60
log = logging.getLogger(__name__)
_next_warning = 0.0


class History(Protocol):
    def lock(self, conversation_id: str) -> AbstractContextManager[object]: ...

    def get(self, conversation_id: str, version: int) -> list[Utterance] | None:
        """None unless what is kept belongs to exactly that version of the conversation."""

    def put(self, conversation_id: str, version: int, utterances: Sequence[Utterance]) -> None: ...

    def forget(self, conversation_id: str) -> None:
        """Unlike the others, this raises RedisError, as the caller must know that the text is still there."""


class LocalHistory:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._kept: OrderedDict[str, tuple[int, Sequence[Utterance]]] = OrderedDict()

    def lock(self, conversation_id: str) -> AbstractContextManager[object]:
        with self._guard:
            return self._locks.setdefault(conversation_id, threading.Lock())

    def get(self, conversation_id: str, version: int) -> list[Utterance] | None:
        kept_version, utterances = self._kept.get(conversation_id, (None, ()))
        return list(utterances) if kept_version == version else None

    def put(self, conversation_id: str, version: int, utterances: Sequence[Utterance]) -> None:
        with self._guard:
            self._kept[conversation_id] = version, utterances[-KEPT_UTTERANCES:]
            self._kept.move_to_end(conversation_id)
            if len(self._kept) > KEPT_CONVERSATIONS:
                self._kept.popitem(last=False)

    def forget(self, conversation_id: str) -> None:
        with self._guard:
            self._kept.pop(conversation_id, None)


class RedisHistory:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    @contextmanager
    def lock(self, conversation_id: str) -> Iterator[None]:
        lock = self._redis.lock(f"deskhand:lock:{conversation_id}", LOCK_SECONDS, sleep=0.01)
        held = False
        with redis_optional():
            held = lock.acquire()
        try:
            yield
        finally:
            if held:
                with redis_optional():
                    lock.release()

    def get(self, conversation_id: str, version: int) -> list[Utterance] | None:
        with redis_optional():
            kept = json.loads(self._redis.get(f"deskhand:history:{conversation_id}") or "{}")
            if kept.get("version") == version:
                return [Utterance(*fields) for fields in kept["utterances"]]
        return None

    def put(self, conversation_id: str, version: int, utterances: Sequence[Utterance]) -> None:
        kept = {"version": version, "utterances": [astuple(said) for said in utterances[-KEPT_UTTERANCES:]]}
        with redis_optional():
            self._redis.set(f"deskhand:history:{conversation_id}", json.dumps(kept), ex=KEPT_SECONDS)

    def forget(self, conversation_id: str) -> None:
        self._redis.delete(f"deskhand:history:{conversation_id}")


@contextmanager
def redis_optional() -> Iterator[None]:
    global _next_warning
    try:
        yield
    except RedisError as error:
        if time.monotonic() > _next_warning:
            _next_warning = time.monotonic() + WARNING_SECONDS
            log.warning("Carrying on without Redis: %s", error)
