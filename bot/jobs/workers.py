"""The threads that work through the queues, and the sweep that refills them."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from bot.jobs.queues import JobQueue, log_failure

SWEEP_SECONDS = 2
STOP_SECONDS = 20

Loop = Callable[[threading.Event], None]


def sweeping(queues: Sequence[JobQueue], *chores: Callable[[], object]) -> Loop:
    def loop(stopping: threading.Event) -> None:
        while not stopping.is_set():
            failures = {}
            for chore in (*(queue.sweep for queue in queues), *chores):
                try:
                    chore()
                except Exception as error:
                    failures[type(error)] = error  # An outage fails them all alike.
            for failure in failures.values():
                log_failure("The sweep", failure)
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
        deadline = time.monotonic() + STOP_SECONDS
        for thread in threads:
            thread.join(deadline - time.monotonic())
