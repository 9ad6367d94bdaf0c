"""The figures for a period, as the page, the API and the export show them."""

import math
from collections import Counter
from dataclasses import dataclass
from datetime import date

from bot.analytics.counting import OUTCOMES, SOURCE_SEPARATOR, Tallies
from bot.analytics.days import Day, added_up

STARS = range(1, 6)


@dataclass(frozen=True)
class Figures:
    conversations: int
    customer_messages: int
    outcomes: dict[str, int]
    handoffs: dict[str, int]
    """By reason, commonest first."""
    unanswered_handoffs: int
    median_first_response_seconds: int | None
    p90_first_response_seconds: int | None
    ratings: dict[int, int]
    mean_rating: float | None


@dataclass(frozen=True)
class SourceUse:
    document: str
    title: str
    answers: int
    thumbs_up: int
    thumbs_down: int


@dataclass(frozen=True)
class Report:
    total: Figures
    days: dict[date, Figures]
    most_used: list[SourceUse]
    worst_rated: list[SourceUse]


def report(days: list[Day], most_sources: int | None = 10) -> Report:
    total = added_up(days)
    used, up, down = total["used"], total["up"], total["down"]

    def use(source: str) -> SourceUse:
        document, _, title = source.partition(SOURCE_SEPARATOR)
        return SourceUse(document, title, used[source], up[source], down[source])

    # The two imagined thumbs up keep one bad vote from outranking nine out of ten.
    worst = sorted(down, key=lambda source: (-down[source] / (down[source] + up[source] + 2), source))
    return Report(
        _figures(total),
        {day.date: _figures(day.tallies) for day in days},
        [use(source) for source, _ in used.most_common(most_sources)],
        [use(source) for source in worst[:most_sources]],
    )


def _figures(tallies: Tallies | dict[str, dict[str, int]]) -> Figures:
    outcomes, messages, handoffs, waits, ratings = (
        Counter(tallies.get(subject, {})) for subject in ("outcomes", "messages", "handoffs", "waits", "ratings")
    )
    seconds, stars = sorted(map(int, waits.elements())), list(map(int, ratings.elements()))
    return Figures(
        conversations=outcomes.total(),
        customer_messages=messages["customer"],
        outcomes={outcome: outcomes[outcome] for outcome in OUTCOMES},
        handoffs=dict(handoffs.most_common()),
        unanswered_handoffs=handoffs.total() - len(seconds),
        median_first_response_seconds=_percentile(seconds, 0.5),
        p90_first_response_seconds=_percentile(seconds, 0.9),
        ratings={each: ratings[str(each)] for each in STARS},
        mean_rating=round(sum(stars) / len(stars), 2) if stars else None,
    )


def _percentile(ordered: list[int], share: float) -> int | None:
    return ordered[math.ceil(share * len(ordered)) - 1] if ordered else None
