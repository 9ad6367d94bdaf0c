"""What this process counts and times, for Prometheus. Labels are fixed words, never what somebody wrote."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from prometheus_client import Counter, Histogram

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)

STEP_SECONDS = Histogram("deskhand_step_seconds", "Time in each step of a turn.", ["step"], buckets=SECONDS)
REFUSALS = Counter("deskhand_refusals", "Requests turned away, by the status that they got.", ["status"])

_timings: ContextVar[dict[str, float] | None] = ContextVar("timings", default=None)


@contextmanager
def step(name: str) -> Iterator[None]:
    """Times a block, or as a decorator a function. Steps may nest: each then counts its whole time."""
    started = time.perf_counter()
    try:
        yield
    finally:
        seconds = time.perf_counter() - started
        STEP_SECONDS.labels(name).observe(seconds)
        if (timings := _timings.get()) is not None:
            timings[name] = timings.get(name, 0) + seconds
