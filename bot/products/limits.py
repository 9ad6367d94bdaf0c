"""Limits on a price or a measurement: "under 40", "between 1 and 2 kg", "£15 or less"."""

import re
from dataclasses import dataclass

from knowledge_base.catalogue.units import NUMBER, UNITS, measure, number

MARK = "¤"
_UNIT = "|".join(re.escape(each) for each in sorted(UNITS.keys() - {"in"}, key=len, reverse=True))
_MONEY = r"pounds?|quid|bucks|dollars?|euros?|gbp|usd|eur|[£$€]"
_AMOUNT = rf"[£$€]? ?({NUMBER})(k\b)? ?(?:({_UNIT})(?!\w)|(?:{_MONEY})(?!\w)|(?![\w-]))"
_UNDER, _OVER = "under|below|(?:less|cheaper|lighter|narrower) than", "over|above|(?:more|heavier|wider|taller) than"
_AT_MOST = r"up to|not? more than|at most|within|budget (?:is|of)|only (?:have|got)|max(?= [£$€])"
_SIDES = {"narrower": "width", "wider": "width", "taller": "height"}
_RANGE = re.compile(rf"\b(?:between|from) {_AMOUNT} ?(?:and|to|-) ?{_AMOUNT}", re.IGNORECASE)
_BOUND = re.compile(
    rf"\b(?:({_UNDER}|{_AT_MOST})|{_OVER}|at least|minimum(?: of)?) {_AMOUNT}"
    rf"|(?<![\w.,]){_AMOUNT} ?(?:(or less|or under|or below|to spend)|or more|or over)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Bound:
    low: float
    high: float
    base: str | None
    """The base unit, or None for a price."""


def without_limits(text: str) -> tuple[str, list[Bound]]:
    """The text with a mark in place of each limit, and the limits."""
    bounds = []

    def between(found: re.Match[str]) -> str:
        unit = found[6] or found[3]
        (low, base), (high, _) = _size(found[1], found[2], found[3] or unit), _size(found[4], found[5], unit)
        bounds.append(Bound(min(low, high), max(low, high), base))
        return f" {MARK} "

    def beyond(found: re.Match[str]) -> str:
        size, base = _size(*(found.group(2, 3, 4) if found[2] else found.group(5, 6, 7)))
        # "Under 20" leaves out 20 itself.
        step = 1e-9 * size if re.match(f"{_UNDER}|{_OVER}", found[0], re.IGNORECASE) else 0
        bounds.append(Bound(0, size - step, base) if found[1] or found[8] else Bound(size + step, float("inf"), base))
        return f" {MARK} {_SIDES.get(found[0].split()[0].lower(), '')} "

    return _BOUND.sub(beyond, _RANGE.sub(between, text.replace(MARK, " "))), bounds


def _size(digits: str, thousands: str | None, unit: str | None) -> tuple[float, str | None]:
    if unit and (found := measure(f"{digits} {unit}")):
        return found
    return number(digits) * (1000 if thousands else 1), None
