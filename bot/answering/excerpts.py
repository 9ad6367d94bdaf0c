"""Chooses which sentences of a section make the reply."""

from collections.abc import Sequence

from knowledge_base.documents.passages import Passage
from knowledge_base.documents.sections import Section, Unit

REPLY_WORDS = 100
# Half of a procedure is worse than a long reply, up to this length.
LONGEST_STEPS = 400


def excerpt(passage: Passage, focus: int) -> Passage:
    """The unit at `focus` with what it needs to be understood, and as much around it as a reply holds."""
    section, units = passage.section, passage.section.units
    first, stop = _needed(section, focus, focus + 1)
    before = list(reversed(range(first)))
    after = list(range(stop, len(units)))
    inside = range(passage.first, passage.stop)
    # The rest of the passage comes first, as it was ranked as a whole; then what follows, then what leads up.
    order = [at for at in after if at in inside] + [at for at in before if at in inside]
    order += [at for at in after if at not in inside] + [at for at in before if at not in inside]
    for at in order:
        if at in (first - 1, stop) and (at in inside or units[at].kind != "row"):
            wider = _needed(section, min(first, at), max(stop, at + 1))
            if _words(units[slice(*wider)]) <= REPLY_WORDS:
                first, stop = wider
    return Passage(section, first, stop)


def _needed(section: Section, first: int, stop: int) -> tuple[int, int]:
    """Widens a range so that it splits no steps, and parts no list from its lead-in."""
    units = section.units
    if stop < len(units) and _leads_in(section, stop - 1):
        stop += 1
    for edge in (first, stop - 1):
        if units[edge].kind != "item":
            continue
        low, high = _list_around(units, edge)
        low -= low > 0 and _leads_in(section, low - 1)
        numbered = any(unit.marker[:1].isdigit() for unit in units[low:high])
        if _words(units[low:high]) <= (LONGEST_STEPS if numbered else REPLY_WORDS):
            first, stop = min(first, low), max(stop, high)
    return first, stop


def lead_in(passage: Passage) -> int | None:
    """For an excerpt from the middle of a long list, the unit that says what the list is."""
    units = passage.section.units
    if units[passage.first].kind != "item":
        return None
    low, _ = _list_around(units, passage.first)
    return low - 1 if low > 0 and _leads_in(passage.section, low - 1) else None


def _list_around(units: Sequence[Unit], at: int) -> tuple[int, int]:
    def restarts(unit: Unit) -> bool:
        return unit.marker == "1." and unit.level == 1

    low, high = at, at + 1
    while low > 0 and units[low - 1].kind == "item" and not restarts(units[low]):
        low -= 1
    while high < len(units) and units[high].kind == "item" and not restarts(units[high]):
        high += 1
    return low, high


def _leads_in(section: Section, at: int) -> bool:
    return section.text[section.units[at].end - 1] == ":"


def _words(units: Sequence[Unit]) -> int:
    return sum(unit.words for unit in units)
