"""Joins words into running text: mends words broken at a line's end, and places the links."""

import re
from itertools import pairwise

from knowledge_base.documents.blocks import Link
from knowledge_base.documents.pdf.layout import Word

_PUNCTUATION = ".,;:!?()[]\"'“”‘’"
_COMPOUND = re.compile(
    r"(self|non|well|all|anti|half|high|low|long|one|two|three|four|five|third|built|e)-.*"
    r"|.*-(in|on|up|off|free|based|friendly|resistant|only|party|day|week|month|year)"
)


class Joiner:
    """Tells a real hyphen from a typesetter's by how the document spells its words elsewhere."""

    def __init__(self, words: list[Word]) -> None:
        breaks = [(a, b) for a, b in pairwise(words) if _is_broken(a, b)]
        tails = {id(tail) for _, tail in breaks}
        self._known = {_bare(text) for text in {word.text for word in words if id(word) not in tails}}
        mended = sum(_bare(a.text[:-1] + b.text) in self._known for a, b in breaks)
        # Word processors and browsers break a word only at a hyphen that it already has.
        self._hyphenates = mended >= sum(_bare(a.text + b.text) in self._known for a, b in breaks)

    def join(self, words: list[Word]) -> tuple[str, tuple[Link, ...]]:
        text = ""
        links: list[Link] = []
        for before, word in zip([None, *words], words, strict=False):
            if before and _is_broken(before, word):
                suspended = word.text in ("and", "or")  # As in "pre- and post-sale".
                text = text + " " * suspended if suspended or self._keeps_hyphen(before, word) else text[:-1]
            elif before and not _is_attached(before, word):
                text += " "
            if word.url:
                start = links.pop().start if before and before.url == word.url else len(text)
                linked = (text + word.text)[start:].rstrip(".,;:")
                linked = linked if "(" in linked else linked.rstrip(")")
                links.append(Link(start, start + len(linked), word.url))
            text += word.text
        return text, tuple(link for link in links if link.start < link.end)

    def _keeps_hyphen(self, before: Word, word: Word) -> bool:
        head, tail = _bare(before.text[:-1]), _bare(word.text)
        if f"{head}-{tail}" in self._known or head + tail in self._known:
            return head + tail not in self._known
        return (
            not self._hyphenates
            or not (head.isalpha() and word.text[0].islower())
            or bool(_COMPOUND.fullmatch(f"{head}-{tail}"))
            or all(len(part) > 3 and part in self._known for part in (head, tail))
        )


def _bare(text: str) -> str:
    return text.strip(_PUNCTUATION).lower()


def _is_broken(before: Word, word: Word) -> bool:
    return before.text[-1] == "-" and len(before.text) > 1 and abs(word.baseline - before.baseline) > word.size / 2


def _is_attached(before: Word, word: Word) -> bool:
    # Punctuation stands alone where an inline icon was left out.
    if word.attached or not word.text.strip(".,;)"):
        return True
    if abs(word.baseline - before.baseline) < word.size / 2:
        return False
    wrapped_address = "/" in before.text and word.url and _bare(before.text + word.text) in word.url.lower()
    return bool(wrapped_address or (re.search(r"\w[—/]$", before.text) and "://" not in before.text))
