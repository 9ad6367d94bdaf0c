"""Keeps lists in one piece, and with the sentence that leads into them."""

import re
from collections.abc import Sequence

from knowledge_base.documents.sections import Section, Unit

# Half of a procedure is worse than a long reply, up to this length.
LONGEST_STEPS = 400
STATEMENT = re.compile(
    r"(?:(?:if|when|for|in|on|to|by|after|once|unless|where)\b[^,.\n]*, )?"
    r"(?:we|you|your|our|the|an?|all|any|each|no|this|these|there|it|they"
    r"|[\w-]+(?: [\w-]+)? (?:is|are|must|may|will|shall))\b",
    re.IGNORECASE,
)


def kept_whole(section: Section, first: int, stop: int, longest_bullets: int) -> tuple[int, int]:
    """Widens a range of units so that it splits no list, unless the list is too long to say."""
    units = section.units
    if stop < len(units) and section.text[units[stop - 1].end - 1] in ":?":
        stop += 1
    for edge in (first, stop - 1):
        if units[edge].kind == "item":
            low, high = _list_around(units, edge)
            low -= _is_led_into(section, low)
            longest = LONGEST_STEPS if _are_steps(section, units[low:high]) else longest_bullets
            if sum(unit.words for unit in units[low:high]) <= longest:
                first, stop = min(first, low), max(stop, high)
    return first, stop


def lead_in(section: Section, first: int) -> list[int]:
    """For an excerpt from within a long list, the unit that says what it is a list of, if there is one."""
    if section.units[first].kind != "item":
        return []
    low, _ = _list_around(section.units, first)
    return [low - 1] if _is_led_into(section, low) else []


def _are_steps(section: Section, units: Sequence[Unit]) -> bool:
    """Steps tell the reader what to do. The numbered clauses of a policy state things, and each stands alone."""
    openings = [unit.start + len(unit.marker) + 1 for unit in units if unit.marker[:1].isdigit()]
    return 2 * sum(bool(STATEMENT.match(section.text, at)) for at in openings) < len(openings)


def _list_around(units: Sequence[Unit], at: int) -> tuple[int, int]:
    def restarts(unit: Unit) -> bool:
        return unit.marker == "1." and unit.level == 1

    low, high = at, at + 1
    while low > 0 and units[low - 1].kind == "item" and not restarts(units[low]):
        low -= 1
    while high < len(units) and units[high].kind == "item" and not restarts(units[high]):
        high += 1
    return low, high


def _is_led_into(section: Section, at: int) -> bool:
    return at > 0 and section.text[section.units[at - 1].end - 1] == ":"
