"""What this process counts and times, for Prometheus. Labels are fixed words, never what somebody wrote."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from prometheus_client import Counter, Histogram, disable_created_metrics

from bot import logs

if TYPE_CHECKING:
    from bot.reply import Reply

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)

disable_created_metrics()
STEP_SECONDS = Histogram("deskhand_step_seconds", "Time in each step of a turn.", ["step"], buckets=SECONDS)
TURN_SECONDS = Histogram("deskhand_turn_seconds", "Time for a whole turn.", ["route"], buckets=SECONDS)
TURNS = Counter("deskhand_turns", "Finished turns, by their first reply.", ["channel", "route", "kind"])
REQUESTS = Counter("deskhand_http_requests", "HTTP requests.", ["method", "route", "status"])
REQUEST_SECONDS = Histogram("deskhand_http_seconds", "Time until a response starts.", ["route"], buckets=SECONDS)
REFUSALS = Counter("deskhand_refusals", "Requests turned away.", ["reason"])
JOBS = Counter("deskhand_jobs", "Background jobs.", ["queue", "outcome"])
JOB_SECONDS = Histogram("deskhand_job_seconds", "Time for a job.", ["queue"], buckets=(0.01, 0.1, 1, 10, 60, 600))
log = logging.getLogger(__name__)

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


@contextmanager
def turn(conversation_id: str, seq: int, channel: str) -> Iterator[list["Reply"]]:
    """Counts and logs a turn that finishes. The block adds its replies to the list."""
    replies: list[Reply] = []
    timings: dict[str, float] = {}
    started, token = time.perf_counter(), _timings.set(timings)
    with logs.about(conversation=conversation_id):
        try:
            yield replies
        finally:
            _timings.reset(token)
        seconds = time.perf_counter() - started
        route, kind = (replies[0].route, replies[0].kind) if replies else ("none", "silent")
        TURNS.labels(channel, route, kind).inc()
        TURN_SECONDS.labels(route).observe(seconds)
        times = {f"{name}_ms": round(each * 1000, 1) for name, each in {"total": seconds, **timings}.items()}
        log.info("Turn", extra={"fields": {"seq": seq, "channel": channel, "route": route, "kind": kind, **times}})


@contextmanager
def job(queue: str) -> Iterator[None]:
    outcome = "failed"
    try:
        with logs.about(queue=queue), JOB_SECONDS.labels(queue).time():
            yield
        outcome = "done"
    finally:
        JOBS.labels(queue, outcome).inc()
