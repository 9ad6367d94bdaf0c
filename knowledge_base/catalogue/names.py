"""Finds the products that a text names: in part, misspelt, or by a code."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, JaroWinkler

from knowledge_base.catalogue.index import CODE, HEAD, KIND, NAME, OPTION, STRONG, Index
from knowledge_base.catalogue.words import SMALL_WORDS, SYNONYMS, code, stem, terms, tokens

MOST_WORDS, LONGEST_PHRASE, LONGEST_NAME, MOST_CANDIDATES = 120, 12, 24, 50
LONGEST_WORD = 40
HEAD_STRENGTH, HEAD_BONUS, WHOLE_NAME_BONUS = 0.87, 0.15, 0.4
# Scores this close are a tie. It is less than the step between any two fields.
TIE = 0.1
_LINK = re.compile(r"(with|in|for|of|on)( (an?|the))?")
_LINKS = frozenset(["with", "in", "for", "of", "and", "the", "a", "on", "to"])
_MODEL_SUFFIXES = frozenset(["pro", "max", "plus", "mini", "ultra", "lite", "air", "se", "ii", "iii", "deluxe"])


@dataclass(frozen=True, eq=False)
class Mention:
    start: int
    stop: int
    products: list[int]
    """Those that fit best. Several mean that the name is ambiguous."""
    pool: np.ndarray
    """Every variant that the words describe, for questions about a kind of product."""
    score: float
    strays: list[str]
    """Words of the name that these products lack. With any, the customer means something else."""
    is_specific: bool
    """A whole name, a code, or more than one everyday word."""
    is_kind: bool
    """It ends in what the products are, such as "sofa"."""
    coded: np.ndarray
    """The numbers of the variants whose code was given."""


class Names:
    def __init__(self, index: Index, is_english: Callable[[str], bool]) -> None:
        self.index, self._is_english = index, is_english

    def read(self, text: str) -> tuple[list[str], list[Mention]]:
        """The text's tokens with their spelling mended, and the mentions among them in order."""
        found = tokens(text)
        found = found if len(found) <= MOST_WORDS else [*found[: MOST_WORDS // 2], ",", *found[-MOST_WORDS // 2 :]]
        found = [part for token in self._rejoined(found) for part in self._mended(token)]
        mentions: list[Mention] = []
        for start, stop in self._phrases(found):
            mention = self._mention(found, start, stop)
            if mentions and (linked := self._linked(found, mentions[-1], start, stop)):
                mentions[-1] = linked
            elif mention:
                mentions.append(mention)
        return found, mentions

    def written_out(self, text: str) -> list[int]:
        """The products whose whole names stand in the text, in order."""
        found, at, ids = terms(text)[: 4 * MOST_WORDS], 0, []
        while at < len(found):
            sizes = range(min(LONGEST_NAME, len(found) - at), 0, -1) if NAME + found[at] in self.index.postings else ()
            matches = ((size, self.index.with_name(found[at : at + size])) for size in sizes)
            size, named = next((each for each in matches if each[1]), (1, []))
            ids += named[:1] if size > 1 or found[at] not in SMALL_WORDS else []
            at += size
        return list(dict.fromkeys(ids))

    def _rejoined(self, found: list[str]) -> Iterator[str]:
        """Makes "beanbag" of "bean bag", and a code of "ab 100"."""
        at = 0
        while at < len(found):
            size = next((size for size in range(6, 1, -1) if self._is_one_word(found[at : at + size], size)), 1)
            yield "".join(filter(lambda token: token != ".", found[at : at + size])) if size > 1 else found[at]
            at += size

    def _is_one_word(self, parts: list[str], size: int) -> bool:
        if len(parts) < size or not (parts[0][0].isalnum() and parts[-1][0].isalnum()) or "," in parts:
            return False
        joined = "".join(parts)
        if self.index.has(code(joined), CODE):
            return True
        is_apart = all(self.index.has(stem(part), NAME) for part in parts)
        return size <= 3 and SMALL_WORDS.isdisjoint(parts) and not is_apart and self.index.has(stem(joined), NAME)

    def _mended(self, word: str) -> list[str]:
        index = self.index
        if (
            not 3 <= len(word) <= LONGEST_WORD
            or word in SMALL_WORDS
            or stem(word) in SYNONYMS
            or index.has(code(word), CODE)
        ):
            return [word]
        if (
            index.has(stem(word), NAME + KIND + OPTION)
            or self._is_english(word)
            or self._is_english(word.removesuffix("s"))
        ):
            return [word]
        for at in range(1, len(word)):
            is_joint = word[at - 1].isdigit() != word[at].isdigit() or (word.isalpha() and 3 <= at <= len(word) - 3)
            if is_joint and (index.having(NAME, stem(word[:at])) & index.having(NAME, stem(word[at:]))).any():
                return [word[:at], word[at:]]
        if not word.isalpha() or (index.has(stem(word)) and len(word) - len(stem(word)) < 4):
            return [word]  # A code matches exactly or not at all.
        choices = index.by_initial.get(word[0], [])
        near = process.extractOne(word, choices, scorer=OSA.distance, score_cutoff=min(len(word) // 4, 2))
        if near:
            return [near[0]]
        # It may be cut short, as in "cardi".
        longer = {stem(each): each for each in choices if each.startswith(word) and index.has(stem(each), HEAD)}
        if len(longer) == 1 or len(word) < 7:
            return [*longer.values()] if len(longer) == 1 else [word]
        # A long word may be spelt by ear, as in "neckless".
        choices = [each for each in choices if abs(len(each) - len(word)) <= 1]
        similar = process.extractOne(word, choices, scorer=JaroWinkler.similarity, score_cutoff=0.89)
        return [similar[0] if similar else word]

    def _phrases(self, found: list[str]) -> Iterator[tuple[int, int]]:
        """Runs of words that could be a name."""
        start = None
        for at, word in enumerate([*found, "."]):
            before, after = found[at - 1] if at else "", found[at + 1] if at + 1 < len(found) else "."
            if word in SMALL_WORDS:
                is_letter = word == "a" and not after[0].isalnum()
                belongs = is_letter or not self.index.joints.isdisjoint([(before, word), (word, after)])
                belongs = belongs and (is_letter or (word, after) in self.index.joints or word not in _LINKS)
            else:
                is_adjective = before == "how" or (before == "most" and after.isalpha() and after not in SMALL_WORDS)
                belongs = word[0].isalnum() and not is_adjective
            if start is not None and (not belongs or at - start == LONGEST_PHRASE):
                yield start, at
                start = None
            if belongs and start is None and not (word in _LINKS and after[0].isalnum()):
                start = at

    def _linked(self, found: list[str], earlier: Mention, start: int, stop: int) -> Mention | None:
        """Takes "a battery for the Pipit" as one name, if some battery fits all of it."""
        if not _LINK.fullmatch(" ".join(found[earlier.stop : start])) or earlier.strays:
            return None
        fitting = earlier.pool & self.index.having(HEAD, stem(found[earlier.stop - 1]))
        for word in found[start:stop]:
            fitting &= self.index.strengths(word) > 0
        return self._mention(found, earlier.start, stop, fitting) if fitting.any() else None

    def _mention(self, found: list[str], start: int, stop: int, within: np.ndarray | None = None) -> Mention | None:
        index = self.index
        spots = [at for at in range(start, stop) if found[at] not in _LINKS] or list(range(start, stop))
        strengths = np.array([index.strengths(found[at]) for at in spots])
        if within is not None:
            strengths *= within
        places = np.flatnonzero(strengths.max(axis=0) >= STRONG)
        if not len(places):
            return None
        strengths = strengths[:, places]
        heads = np.array([index.having(HEAD, stem(found[at]))[places] for at in spots])
        distinct = list(
            {stem(found[at]): row for row, at in enumerate(spots) if found[at] not in SMALL_WORDS}.values()
        ) or [0]
        is_whole = (strengths[distinct] >= 0.9).sum(axis=0) >= index.items["name_size"][places]
        scores = (
            np.maximum(strengths, HEAD_STRENGTH * heads).sum(axis=0)
            + HEAD_BONUS * heads.any(axis=0)
            + WHOLE_NAME_BONUS * is_whole
        )
        # Between equals, the earlier words name the product and the later ones ask about it.
        top = int((scores - 0.001 * (np.arange(len(spots)) @ (strengths > 0))).argmax())
        size = len(spots) if within is not None else int(np.flatnonzero(strengths[:, top] >= STRONG)[-1]) + 1
        # In "is the bookcase solid oak?", the name ends with what the product is.
        size = next((row for row in range(1, size) if heads[row - 1, top] and not strengths[row, top]), size)
        matched = np.flatnonzero(strengths[:size, top])
        described = (strengths[matched] > 0).all(axis=0)
        if within is None:
            described &= (
                heads[size - 1]
                if (described & heads[size - 1]).any() and heads[size - 1, top]
                else strengths[size - 1] >= STRONG
            )
        is_coded, is_kind = strengths[:, top].max() > 1, within is not None or bool(heads[size - 1, top])
        is_bare_kind = len(matched) == 1 and is_kind and not is_whole[top] and not is_coded
        best = described if is_bare_kind else described & (scores >= scores[top] - TIE)

        end = stop if size == len(spots) else spots[size - 1] + 1
        strays = [found[spots[row]] for row in range(size) if not strengths[row, top]]
        strays = [word for word in strays if word not in SMALL_WORDS and not (is_coded and word.isalpha())]
        if size < len(spots) and self._continues_name(found[end - 1], found[end]) and not strengths[size, top]:
            strays, end = [*strays, found[end]], end + 1
        pool = np.zeros(len(index.alive), bool)
        pool[places[described]] = True
        is_rare = any(
            not self._is_english(found[spots[row]].removesuffix("s")) and strengths[row, top] >= 1 for row in matched
        )
        return Mention(
            start=start,
            stop=end,
            products=index.products(places[best][np.argsort(-scores[best], kind="stable")[:5000]], MOST_CANDIDATES),
            pool=pool,
            score=float(scores[top]),
            strays=strays,
            is_specific=bool(is_whole[top] or is_coded or is_rare or len(matched) > 1),
            is_kind=is_kind,
            coded=index.items["variant"][places[best] if is_coded else []],
        )

    def _continues_name(self, last: str, word: str) -> bool:
        is_number = any(map(str.isdigit, word)) and not re.fullmatch(r"[\d.]+[a-z]{4,}", word)
        return is_number or word in _MODEL_SUFFIXES or (stem(last), stem(word)) in self.index.unlisted_pairs
