"""Turns cases into training examples: a window, and which of its spans or verdicts are right."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from bot.models.training.cases import Case, polarity
from bot.reader.decoding import VERDICTS
from bot.reader.features import LONGEST_SPAN, WINDOW_TOKENS, Window, Windowing, crop
from bot.reader.scoring import word_f1

# These sources have long pages, but the bot reads short passages; and cost follows tokens.
SHORT_WINDOWS = {"doc2dial-va": 200, "quac": 224}
# A window beside the answer, marked unknown, is the near miss that search most often hands the reader.
NEAR_MISS_SHARE = {"doc2dial-va": 0.6}
UNKNOWN = VERDICTS.index("unknown")


@dataclass(frozen=True)
class Example:
    source: str
    window: Window
    spans: list[tuple[int, int]]
    """First and last token of each right span."""
    verdict: int | None
    is_loose: bool = False
    """Only the sentences are known: any span within `spans` is right, and so is a yes or a no."""


def examples_of(case: Case, windowing: Windowing) -> Iterator[Example]:
    chance = random.Random(case.passage + case.question)  # The same windows in every run.
    whole = windowing.whole(case.passage, case.question, case.history)
    length, size = len(whole.offsets), SHORT_WINDOWS.get(case.source, WINDOW_TOKENS)
    word = (polarity(case.answers[0]) or case.yes_no) if case.answers else "unknown"
    verdict = VERDICTS.index(word) if word else None
    spans = [tokens_of(whole, *place) for place in _places(case)]
    if not spans:
        if verdict is not None:
            yield Example(case.source, crop(whole, 0, size), [], verdict)
        return
    first, last = spans[0]
    start = chance.randint(max(0, last + 1 - size), max(0, last + 1 - size, min(first, length - size)))
    inside = [(a - start, b - start) for a, b in spans if start <= a and b < start + size]
    yield Example(case.source, crop(whole, start, start + size), inside, verdict)

    beside = [at for at in range(0, length - size // 2, size) if at + size < first - 30 or at > last + 30]
    if beside and chance.random() < NEAR_MISS_SHARE.get(case.source, 0):
        start = chance.choice(beside)
        yield Example(case.source, crop(whole, start, start + size), [], UNKNOWN)


def earlier_turns(cases: list[Case]) -> list[Case]:
    """The questions in the histories of free-form cases, as cases of their own."""
    found = {}
    for case in cases:
        for at in range(0, len(case.history) - 1, 2) if case.evidence is not None else ():
            asked, answered = case.history[at].text, case.history[at + 1].text
            earlier = replace(case, history=case.history[:at], question=asked, answers=(answered,), evidence="")
            found[case.passage, asked] = earlier
    taken = {(case.passage, case.question) for case in cases}
    return [case for key, case in found.items() if key not in taken]


def _places(case: Case) -> list[tuple[int, int]]:
    """Where the answers stand in the passage."""
    if not case.answers:
        return []
    if polarity(case.answers[0]):
        return _occurrences(case.passage, case.evidence or "")
    if case.evidence is None:
        return [place for answer in case.answers for place in _occurrences(case.passage, answer)]
    low, high = (_occurrences(case.passage, case.evidence) or [(0, len(case.passage))])[0]
    exact = _occurrences(case.passage, case.answers[0].rstrip("."))
    near = [(start, end) for start, end in exact if start < high and end > low]
    return near or exact or _closest_span(case.passage, low, high, case.answers[0])


def _occurrences(passage: str, text: str) -> list[tuple[int, int]]:
    words = r"\s+".join(map(re.escape, text.split()))
    found = re.finditer(rf"(?<!\w){words}(?!\w)", passage, re.IGNORECASE) if words else ()
    return [match.span() for match in found]


def _closest_span(passage: str, low: int, high: int, answer: str) -> list[tuple[int, int]]:
    words = [word.span() for word in re.compile(r"\w+").finditer(passage, low, high)]
    useful = [word for word in words if word_f1(passage[slice(*word)], answer)]
    spans = [(start, end) for start, _ in useful for _, end in useful if 0 < end - start < 2 * len(answer) + 20]
    best = max(spans, key=lambda span: word_f1(passage[slice(*span)], answer), default=None)
    return [best] if best and word_f1(passage[slice(*best)], answer) >= 0.5 else []


def tokens_of(window: Window, start: int, end: int) -> tuple[int, int]:
    first = int(np.searchsorted(window.offsets[:, 1], start, "right"))
    last = int(np.searchsorted(window.offsets[:, 0], end)) - 1
    return first, min(max(first, last), first + LONGEST_SPAN - 1)
