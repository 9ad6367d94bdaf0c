"""Writes a document's text as Markdown, in which it stays text."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from knowledge_base.documents.sections import Section

SPECIAL = re.compile(r"[\\`*\[\]<~]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)|!$")
BLOCK_OPENING = re.compile(r"^(\d*)([#>+=-]|(?<=\d)[.)](?= |$))")


def escaped(text: str) -> str:
    return SPECIAL.sub(r"\\\g<0>", text)


def as_markdown(section: Section, chosen: Iterable[int]) -> str:
    """The units at those positions, as paragraphs and lists."""
    units = [section.units[at] for at in chosen]
    outermost = min((unit.level for unit in units if unit.marker), default=1)
    text, depth, previous = "", -1, None
    for unit in units:
        words = _linked(section, unit.start + (len(unit.marker) + 1 if unit.marker else 0), unit.end)
        if unit.marker:
            gap = "\n" if depth >= 0 else "\n\n"
            depth = min(depth + 1, unit.level - outermost)
            text += f"{gap}{'    ' * depth}{unit.marker} {_not_a_block(words)}"
        elif (
            previous
            and unit.start - previous.end <= 1
            and (not unit.opens_block or (unit.kind == "item" and depth >= 0))
        ):
            text += f" {words}"
        else:
            text, depth = f"{text}\n\n{_not_a_block(words)}", -1
        previous = unit
    return text.strip()


def _linked(section: Section, start: int, end: int) -> str:
    text = ""
    for link in section.links:
        low, high = max(start, link.start), min(end, link.end)
        if low < high:
            address = quote(link.url, safe="%/:?#@!$&+,;=~")
            text += f"{escaped(section.text[start:low])}[{escaped(section.text[low:high])}]({address})"
            start = high
    text += escaped(section.text[start:end]).replace("\\!", "!")
    return "\n".join(_not_a_block(line.strip()) for line in text.split("\n") if line.strip())


def _not_a_block(line: str) -> str:
    return BLOCK_OPENING.sub(r"\1\\\2", line)
