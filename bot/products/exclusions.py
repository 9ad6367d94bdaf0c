"""What a customer rules out: "a jacket that isn't leather", "any amp but not the Brickhouse 10"."""

import re
from dataclasses import dataclass

import numpy as np

from knowledge_base.catalogue.index import STRONG, Index
from knowledge_base.catalogue.words import SMALL_WORDS

_RULING_OUT = re.compile(
    r"\b(?:(?:but|and|that|which|thats|is|are|i|she|he) )*"
    r"(?:(?:dont|doesnt|do not|does not) (?:want|like|wear)|hates?|not|no|non|nothing|without|except(?: for)?"
    r"|excluding|isnt|arent|other than|apart from|besides|anything but)"
    r"(?: (?:in|with|made|of|from|the|an?|any|anything))* "
)
# That a product's details do not mention one of these is no proof that it is safe.
_ALLERGEN = re.compile(
    r"\w*nuts?|almonds?|gluten|wheat|dairy|milk|lactose|eggs?|soya?|sesame|\w*fish|celery|mustard|sul(ph|f)ites?"
    r"|sugar|caffeine|alcohol|meat|pork|gelatine?|nickel|latex|perfume|fragrance"
)


@dataclass(frozen=True)
class Exclusion:
    start: int
    stop: int
    words: list[str]
    """They describe one thing, as in "white cotton"."""

    def ruled_out(self, index: Index, least: float = 0.01) -> np.ndarray:
        return np.logical_and.reduce([index.strengths(word) >= least for word in self.words])

    def can_be_judged(self, index: Index, pool: np.ndarray) -> bool:
        """Only if the shop itself sorts these products by it: in names, tags, options, colours or materials."""
        return not any(map(_ALLERGEN.fullmatch, self.words)) and bool((self.ruled_out(index, STRONG) & pool).any())


def exclusions_in(tokens: list[str]) -> list[Exclusion]:
    text, found = " ".join(tokens), []
    for cue in _RULING_OUT.finditer(text):
        start, first = text.count(" ", 0, cue.start()), text.count(" ", 0, cue.end())
        # In "a non leather jacket", the jacket is what is wanted.
        last = first + 1 if cue[0].endswith("non ") else len(tokens)
        while stop := _end_of_words(tokens, first, last):
            found.append(Exclusion(start, stop, tokens[first:stop]))
            if tokens[stop : stop + 1] not in (["or"], ["nor"], ["and"]):
                break
            start, first = stop, stop + 1
    return found


def _end_of_words(tokens: list[str], first: int, last: int) -> int | None:
    stop = first
    while stop < last and tokens[stop][0].isalnum() and tokens[stop] not in SMALL_WORDS:
        stop += 1
    return stop if stop > first else None
