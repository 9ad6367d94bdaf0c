"""Opening hours. All sums are on the shop's wall clock, so the night the clocks change needs no special case."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Annotated, Literal, get_args
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BaseModel, Field

Day = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
DAYS: tuple[Day, ...] = get_args(Day)
_TIME = r"([01]?\d|2[0-3]|24(?=.00))[:.]([0-5]\d)"
_PERIOD = re.compile(rf"{_TIME}\s*(?:-|\u2013|to)\s*{_TIME}", re.ASCII)


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def _zone(name: str) -> str:
    if name not in time_zones():
        raise ValueError("Choose a time zone by its name, such as Europe/London")
    return name


def _periods(text: str) -> Iterator[tuple[timedelta, timedelta]]:
    """Each start and end, counted from the day's midnight."""
    for part in filter(None, map(str.strip, text.split(","))):
        if not (match := _PERIOD.fullmatch(part)):
            raise ValueError("Write hours on the 24-hour clock, as in 09:00-12:30, 14:00-17:00")
        start, end = (timedelta(hours=int(match[at]), minutes=int(match[at + 1])) for at in (1, 3))
        if len(match[3]) == 1 and timedelta() < end <= start < timedelta(hours=13):
            raise ValueError(f"Use the 24-hour clock: {part} could end in the afternoon, or at 0{match[3]}:{match[4]}")
        yield start, end if end > start else end + timedelta(days=1)


def _readable(text: str) -> str:
    list(_periods(text))
    return text.strip()


class OpeningHours(BaseModel):
    time_zone: Annotated[str, AfterValidator(_zone)] = "UTC"
    week: dict[Day, Annotated[str, Field(max_length=100), AfterValidator(_readable)]] = {}
    """As in "09:00-12:30, 14:00-17:00". An end before its start is on the next day."""
    holidays: list[date] = Field([], max_length=1000)
    """The periods that start on these days are dropped."""

    @property
    def is_set(self) -> bool:
        return any(self.week.values())

    def is_open(self, moment: float) -> bool:
        now = self._wall_clock(moment)
        return any(start <= now < end for start, end in self._from(now.date(), days=1))

    def next_opening(self, moment: float) -> datetime | None:
        now = self._wall_clock(moment)
        starts = (start for start, _ in self._from(now.date(), days=366) if start > now)
        return next((start.replace(tzinfo=ZoneInfo(self.time_zone)) for start in starts), None)

    def _wall_clock(self, moment: float) -> datetime:
        return datetime.fromtimestamp(moment, ZoneInfo(self.time_zone)).replace(tzinfo=None)

    def _from(self, today: date, days: int) -> Iterator[tuple[datetime, datetime]]:
        """From yesterday's periods on, since one may run past midnight."""
        for day in (today + timedelta(days=ahead) for ahead in range(-1, days)):
            if day not in self.holidays:
                midnight = datetime.combine(day, time())
                hours = self.week.get(DAYS[day.weekday()], "") if self.is_set else "00:00-24:00"
                yield from ((midnight + start, midnight + end) for start, end in sorted(_periods(hours)))
