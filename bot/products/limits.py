"""Limits on a price or a measurement: "under 40", "between 1 and 2 kg", "£15 or less"."""

import re
from dataclasses import dataclass

from knowledge_base.catalogue.units import NUMBER, UNITS, measure, number

MARK = "¤"
_UNIT = "|".join(re.escape(each) for each in sorted(UNITS.keys() - {"in"}, key=len, reverse=True))
_MONEY = r"pounds?|quid|bucks|dollars?|euros?|gbp|usd|eur|[£$€]"
_AMOUNT = rf"[£$€]? ?({NUMBER})(k\b)? ?(?:({_UNIT})(?!\w)|(?:{_MONEY})(?!\w)|(?![\w-]))"
_UNDER, _OVER = "under|below|(?:less|cheaper|lighter|narrower) than", "over|above|(?:more|heavier|wider|taller) than"
_AT_MOST = (
    r"up to|not? more than|at most|within|budget (?:is|of)|only (?:have|got)"
    r"|(?:have|got)(?= [£$€])|max(?:imum)?(?: of)?(?= [£$€]| \d+ (?:for|on)\b)"
)
_SIDES = {"narrower": "width", "wider": "width", "taller": "height"}
_RANGE = re.compile(rf"\b(?:between|from) {_AMOUNT} ?(?:and|to|-) ?{_AMOUNT}", re.IGNORECASE)
# Without a currency, "about 7" or "for 2" is a price only where nothing but the end can follow.
_SUM = rf"(?:[£$€] ?({NUMBER})|({NUMBER}) ?(?:{_MONEY})(?!\w)|(\d{{2,9}})(?= ?(?:[?!]|[.,](?!\d)|$)))"
_ROUGHLY = re.compile(rf"\b(?:around|roughly|(?<=for )about)(?: about)? {_SUM}(?! ?to spend)", re.IGNORECASE)
_DASHED = re.compile(rf"(?<![\w-])([£$€]{NUMBER}) ?(?:-|to) ?([£$€]?{NUMBER})(?![\w-])")
ROUGHLY = 0.2
_ONES = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TENS = ("ten", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_IN_WORDS = {
    "fifteen": 15,
    "a hundred": 100,
    **{word: at for at, word in enumerate(_ONES, 1)},
    **{f"{word} hundred": 100 * at for at, word in enumerate(_ONES, 1)},
    **{word: 10 * at for at, word in enumerate(_TENS, 1)},
    **{f"{ten} {one}": 10 * at + more for at, ten in enumerate(_TENS, 1) for more, one in enumerate(_ONES, 1)},
}
_SPELT = re.compile(rf"\b({_UNDER}|{_OVER}|up to) ([a-z]+(?:[ -][a-z]+)??)(?= (?:{_MONEY}|{_UNIT})\b|[?.!]*$)")
_BOUND = re.compile(
    rf"\b(?:({_UNDER}|{_AT_MOST})|{_OVER}|at least|minimum(?: of)?) {_AMOUNT}"
    rf"|(?<![\w.,]){_AMOUNT} ?(?:((?:or|and) (?:less|under|below)|to spend|max|budget)"
    r"|(?:or|and) (?:more|over|above))\b",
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

    def roughly(found: re.Match[str]) -> str:
        size = number(found[1] or found[2] or found[3])
        bounds.append(Bound(size * (1 - ROUGHLY), size * (1 + ROUGHLY), None))
        return f" {MARK} "

    text = _SPELT.sub(lambda found: f"{found[1]} {_IN_WORDS.get(found[2].replace('-', ' '), found[2])}", text)
    text = _RANGE.sub(between, _DASHED.sub(r"between \1 and \2", text.replace(MARK, " ")))
    return _ROUGHLY.sub(roughly, _BOUND.sub(beyond, text)), bounds


def _size(digits: str, thousands: str | None, unit: str | None) -> tuple[float, str | None]:
    if unit and (found := measure(f"{digits} {unit}")):
        return found
    return number(digits) * (1000 if thousands else 1), None
