from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from pydantic import ValidationError

from bot.desk.hours import DAYS, OpeningHours
from bot.desk.outlook import when_closed, when_staffed


def nightly(zone, **more):
    return OpeningHours(time_zone=zone, week=dict.fromkeys(DAYS, "21:00-02:00"), **more)


def at(moment, zone, fold=0):
    return datetime.fromisoformat(moment).replace(tzinfo=ZoneInfo(zone), fold=fold).timestamp()


@pytest.mark.parametrize("fold", [0, 1])
@pytest.mark.parametrize(
    ("zone", "day"),
    [
        ("Asia/Tokyo", "2027-06-09"),
        ("Europe/Berlin", "2027-03-28"),
        ("Europe/Berlin", "2027-10-31"),
        ("America/New_York", "2027-03-14"),
        ("America/New_York", "2027-11-07"),
    ],
)
def test_hours_past_midnight_also_when_the_clocks_change(zone, day, fold):
    found = [nightly(zone).is_open(at(f"{day} {time}", zone, fold)) for time in ("01:00", "03:00", "20:59", "21:00")]
    assert found == [True, False, False, True]


def test_a_holiday_drops_the_evening_that_starts_on_it():
    zone = "Europe/London"
    hours = nightly(zone, holidays=["2027-12-25"])
    moments = ("2027-12-25 01:00", "2027-12-25 22:00", "2027-12-26 01:00", "2027-12-26 22:00")
    assert [hours.is_open(at(moment, zone)) for moment in moments] == [True, False, False, True]
    assert "on Sunday 26 December at 21:00 (GMT)" in when_closed(hours.next_opening(at(moments[1], zone)))


def test_the_next_opening_is_after_lunch_or_after_the_weekend():
    hours = OpeningHours(week={"friday": "14:00 – 17:00, 9.00-12.30", "monday": "00:00-24:00"})
    assert f"{hours.next_opening(at('2027-01-08 13:00', 'UTC')):%a %H:%M}" == "Fri 14:00"
    assert f"{hours.next_opening(at('2027-01-08 17:00', 'UTC')):%a %H:%M}" == "Mon 00:00"
    assert hours.is_open(at("2027-01-11 23:59", "UTC"))


def test_without_hours_only_holidays_are_closed():
    hours = OpeningHours(holidays=["2027-01-01"])
    assert [hours.is_open(at(f"2027-01-0{day} 03:00", "UTC")) for day in (1, 2)] == [False, True]


@pytest.mark.parametrize(
    "bad",
    [{"time_zone": "../etc"}, *({"week": {"monday": text}} for text in ("9-5", "09:00", "24:30-25:00", "9:00-5:30"))],
)
def test_unclear_hours_are_refused(bad):
    with pytest.raises(ValidationError):
        OpeningHours(**bad)


def test_a_time_is_named_only_when_enough_waits_bear_it_out():
    assert when_staffed(0, [30, 40]) == "Our team is online, and you're next."
    assert when_staffed(2, [30, 40, 50, 200, 4000]).endswith("most replies have come within 4 minutes.")
