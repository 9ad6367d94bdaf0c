"""Finds a day in a message. dateparser reads it; this decides which words are meant as one."""

import re
from datetime import date, datetime, timedelta

from dialogues.flows import cues

_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thur?s?|fri)(?:day)?|saturday|sunday)"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)"
)
_DAY, _SPAN = r"\d{1,2}(?:st|nd|rd|th)?", r"(?:\d{1,3}|an?) (?:day|week|month|year)s?"
# "My first bike" and "the 2nd floor" are not days.
_AFTER_A_DAY = r"(?:please|thanks|at|in|of|if|is|or|and|but|not|would|works|then|instead|morning|afternoon|evening)"
DATE = re.compile(
    rf"\b(?:(?:(?P<said>{_WEEKDAY}),? )?(?:the )?(?:"
    rf"(?P<named>(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} (?:the )?{_DAY})(?:,? \d{{4}})?)"
    r"|(?P<numeric>\d{4}-\d\d-\d\d|\d\d?[/.-]\d\d?[/.-](?:\d{4}|\d\d)|\d\d?/\d\d?)"
    rf"|(?<!\ba )(?P<ordinal>\d\d?)(?:st|nd|rd|th)(?=$|[^\w ]| {_AFTER_A_DAY}\b))"
    rf"|(?P<before>next week,? (?:on )?)?(?P<weekday>(?:(?:next|last|this) )?{_WEEKDAY})(?P<after> next week)?"
    rf"|(?:in {_SPAN}|{_SPAN} ago|(?:day after )?tomorrow|(?:day before )?yesterday|today"
    r"|(?P<period>(?:next|last|this) (?:week|month|year))))\b",
    re.IGNORECASE,
)
# Words before or after a day which show that some other day is meant.
OTHER_BEFORE = re.compile(r"\b(?:after|before|until|till|weeks? (?:on|from)|week|any ?(?:day|time) but) $", re.I)
OTHER_AFTER = re.compile(r" (?:after next|week|(?:is|does|wo)(?:n['’]?t| not| no good)|I['’]?m (?:away|out))\b", re.I)
CLAUSE_END = re.compile(r"[,.;!?] |\b(?:but|so)\b|^no\b", re.I)


def find_date(text: str, when: str, today: date) -> tuple[date, str] | None:
    """The day and its words. None for two days, or for 01/02, which reads differently in different countries."""
    matches = [match for match in DATE.finditer(text) if _is_meant(match, when)]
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
    is_consistent = day and f"{day:%a}".lower() == (match["said"] or f"{day:%a}")[:3].lower()
    return (day, match[0]) if day and is_consistent else None


def _is_meant(match: re.Match[str], when: str) -> bool:
    before, after = match.string[: match.start()], match.string[match.end() :]
    if cues.DENIED.search(before) or OTHER_BEFORE.search(before):
        return False
    # "It hasn't worked since Monday" does mean Monday, but "I can't do Monday" does not.
    is_refused = when != "past" and cues.NEGATION.search(CLAUSE_END.split(before)[-1])
    return not (is_refused or OTHER_AFTER.match(after))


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
