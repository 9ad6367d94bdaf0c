"""Finds a day in a message. dateparser reads it; this decides which words are meant as one."""

import re
from datetime import date, datetime, timedelta

_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thur?s?|fri)(?:day)?|saturday|sunday)"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)"
)
_DAY, _SPAN = r"\d{1,2}(?:st|nd|rd|th)?", r"(?:\d{1,3}|an?) (?:day|week|month|year)s?"
DATE = re.compile(
    rf"\b(?:(?:{_WEEKDAY},? )?(?:the )?(?:"
    rf"(?P<named>(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} (?:the )?{_DAY})(?:,? \d{{4}})?)"
    r"|(?P<numeric>\d{4}-\d\d-\d\d|\d\d?[/.-]\d\d?[/.-](?:\d{4}|\d\d)|\d\d?/\d\d?)"
    r"|(?P<ordinal>\d\d?)(?:st|nd|rd|th)(?! (?:one|time|order)))"
    rf"|(?P<before>next week,? (?:on )?)?(?P<weekday>(?:(?:next|last|this) )?{_WEEKDAY})(?P<after> next week)?"
    rf"|(?:in {_SPAN}|{_SPAN} ago|(?:day after )?tomorrow|(?:day before )?yesterday|today"
    r"|(?P<period>(?:next|last|this) (?:week|month|year))))\b",
    re.IGNORECASE,
)


def find_date(text: str, when: str, today: date) -> tuple[date, str] | None:
    """The day and its words. None for two days, or for 01/02, which reads differently in different countries."""
    matches = [match for match in DATE.finditer(text) if not text[: match.start()].lower().endswith("not ")]
    if len(matches) != 1 or (matches[0]["period"] and when != "any"):
        return None
    match = matches[0]
    if match["ordinal"]:
        days = (today + timedelta(-ahead if when == "past" else ahead) for ahead in range(62))
        day = next((day for day in days if day.day == int(match["ordinal"])), None)
    elif numeric := match["numeric"]:
        orders = ["YMD"] if numeric[:4].isdigit() else ["DMY", "MDY"]
        readings = {_parsed(numeric, when, today, order) for order in orders} - {None}
        day = readings.pop() if len(readings) == 1 else None
    else:
        day = _parsed(match["named"] or match["weekday"] or match[0], when, today, "DMY")
        if day and (match["before"] or match["after"]):
            day = today + timedelta(7 - today.weekday() + day.weekday())
    return (day, match[0]) if day else None


def _parsed(words: str, when: str, today: date, order: str) -> date | None:
    import dateparser

    midnight = datetime.combine(today, datetime.min.time())
    settings = {
        "PREFER_DATES_FROM": "past" if when == "past" else "future",
        "RELATIVE_BASE": midnight,
        "DATE_ORDER": order,
    }
    moment = dateparser.parse(words, languages=["en"], settings=settings)
    return moment.date() if moment else None
