"""The threads that work through the queues, and the sweep that refills them."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from bot.jobs.queues import JobQueue

SWEEP_SECONDS = 2
log = logging.getLogger(__name__)

Loop = Callable[[threading.Event], None]


def sweeping(queues: Sequence[JobQueue], *chores: Callable[[], object]) -> Loop:
    def loop(stopping: threading.Event) -> None:
        while not stopping.is_set():
            for chore in (*(queue.sweep for queue in queues), *chores):
                try:
                    chore()
                except Exception:
                    log.exception("The sweep failed, and will be tried again")
            stopping.wait(SWEEP_SECONDS)

    return loop


@contextmanager
def running(loops: Sequence[Loop], stopping: threading.Event) -> Iterator[None]:
    threads = [threading.Thread(target=loop, args=(stopping,), daemon=True) for loop in loops]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join(10)
