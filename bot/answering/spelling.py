"""Mends typos toward the words of the shop's own documents."""

import re
from collections.abc import Callable, Iterator
from string import ascii_lowercase

VOWELS = "aeiou"
# Shorter words have too many neighbours to guess among.
WORD = re.compile(r"\b[A-Za-z]{5,20}\b")


def respelled(text: str, is_english: Callable[[str], bool], uses: Callable[[str], int]) -> str:
    """`uses` says how often the documents have a word."""

    def mended(match: re.Match[str]) -> str:
        word = match[0].lower()
        if is_english(word) or is_english(word.removesuffix("s")) or uses(word):
            return match[0]
        best = max(sorted(set(_slips(word))), key=uses)
        return best if uses(best) else match[0]

    return WORD.sub(mended, text)


def _slips(word: str) -> Iterator[str]:
    """What a hurried typist may have meant. Changing a consonant would turn "binned" into "pinned"."""
    for at in range(1, len(word)):
        before, letter, after = word[:at], word[at], word[at + 1 :]
        yield before + after[:1] + letter + after[1:]
        yield from (before + missed + letter + after for missed in ascii_lowercase)
        if letter == before[-1] or letter in VOWELS:
            yield before + after
        if letter in VOWELS:
            yield from (before + other + after for other in VOWELS)
