"""Each day is counted once and stored, and counted again only when one of its conversations changes."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from itertools import pairwise

from pydantic_core import from_json
from sqlalchemy import Engine, Text, cast, exists, func, select

from bot.analytics.counting import IDLE_SECONDS, Tallies, count
from bot.database import upsert_into
from bot.tables import counted_days
from dialogues.tables import conversations

PERIODS = (7, 30, 90)


@dataclass
class Day:
    date: date
    starts_at: int
    ends_at: int
    tallies: dict[str, dict[str, int]]
    is_current: bool = True


class Analytics:
    def __init__(self, engine: Engine, zone: Callable[[], tzinfo]) -> None:
        self._engine, self.zone = engine, zone

    def days(self, how_many: int, most_to_count: float = math.inf) -> list[Day]:
        """Up to today. Days that would take more than `most_to_count` conversations to update stay as they were."""
        days = self._stored(how_many)
        for day in reversed(days):
            if not day.is_current:
                most_to_count -= self._size(day)
                if most_to_count < 0:
                    break
                self._count(day)
        return days

    def _stored(self, how_many: int) -> list[Day]:
        zone = self.zone()
        today = datetime.now(zone).replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
        midnights = [today + timedelta(days=offset) for offset in range(1 - how_many, 2)]
        began, spans = conversations.c.created_at, counted_days.c
        # The margin lets a conversation that was open when it was counted become one that was left.
        changed = exists().where(
            began >= spans.starts_at,
            began < spans.ends_at,
            conversations.c.changed_at > spans.counted_at - IDLE_SECONDS,
        )
        # As text, for a quicker parser: each day names thousands of sources.
        query = select(spans.starts_at, spans.ends_at, cast(spans.tallies, Text), ~changed)
        with self._engine.connect() as connection:
            first = connection.scalar(select(func.min(began))) or math.inf
            rows = connection.execute(query.where(spans.starts_at.in_([int(each.timestamp()) for each in midnights])))
            stored = {(start, end): (from_json(tallies), is_current) for start, end, tallies, is_current in rows}
        days = []
        for start, end in pairwise(midnights):
            span = int(start.timestamp()), int(end.timestamp())
            days.append(Day(start.date(), *span, *stored.get(span, ({}, span[1] <= first))))
        return days

    def _size(self, day: Day) -> int:
        """At least ten, which is about what a count costs to start and store."""
        query = select(func.count()).where(conversations.c.created_at.between(day.starts_at, day.ends_at))
        with self._engine.connect() as connection:
            return max(10, connection.execute(query).scalar_one())

    def _count(self, day: Day) -> None:
        counted_at = time.time()
        with self._engine.connect() as connection:
            day.tallies, day.is_current = dict(count(connection, day.starts_at, day.ends_at)), True
        row = {"starts_at": day.starts_at, "ends_at": day.ends_at, "counted_at": counted_at, "tallies": day.tallies}
        insert = upsert_into(self._engine, counted_days)
        with self._engine.begin() as connection:
            connection.execute(insert.values(row).on_conflict_do_update(index_elements=["starts_at"], set_=row))


def added_up(days: list[Day]) -> Tallies:
    total: Tallies = defaultdict(Counter)
    for day in days:
        for subject, tally in day.tallies.items():
            total[subject].update(tally)
    return total
