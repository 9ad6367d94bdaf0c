"""Keeps answers about one code or product from being given for another."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np

from bot.answering.candidates import Candidate
from dialogues.utterance import Utterance
from knowledge_base.search.keywords import terms

CODE = re.compile(r"\b([a-z]{1,4})-?(\d+[a-z]?)\b", re.IGNORECASE)
FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
# Two sentences this alike are the same statement, made about different things.
PARALLEL_COSINE = 0.75


def about_another_code(candidates: Sequence[Candidate], question: str) -> np.ndarray:
    """Asked about E07, marks whatever speaks of E04 instead, itself or through its headings."""
    asked = _codes(question)
    families = {letters for letters, _ in asked}

    def is_other(candidate: Candidate) -> bool:
        for text in (candidate.text, *reversed(candidate.section.headings)):
            if named := {code for code in _codes(text) if code[0] in families}:
                return not named & asked
        return False

    return np.array([bool(asked) and is_other(candidate) for candidate in candidates])


def subject(candidate: Candidate) -> str:
    """What its document is about: its product, its title, or else the file's name."""
    title = next(iter(candidate.section.headings), "")
    return candidate.hit.product or title or PurePosixPath(candidate.hit.document).stem


def not_meant(products: set[str], named: Sequence[str], question: str, history: Sequence[Utterance]) -> set[str]:
    """Of the products that have documents, those that the customer is not talking about."""
    words = {product: set(terms(product)) for product in products}

    def spelt_out(text: str) -> set[str]:
        said = set(terms(text))
        found = [product for product in products if words[product] and words[product] <= said]
        # "The Ridge Pro" does not name the Ridge, unless the Pro has no documents of its own.
        return {product for product in found if not any(words[product] < words[other] for other in found)}

    if named:
        return products.difference(spelt_out(question), *map(spelt_out, named))
    texts = [question, *(said.text for said in reversed(history) if said.role == "customer")]
    return products - next(filter(None, map(spelt_out, texts)), products)


def disagree(one: Candidate, other: Candidate) -> bool:
    """Whether two documents make the same statement with different figures, or about different products."""
    if one.hit.document == other.hit.document or one.vector @ other.vector < PARALLEL_COSINE:
        return False
    if one.hit.product and other.hit.product:
        return one.hit.product != other.hit.product and one.text != other.text
    figures = [set(FIGURE.findall(each.text)) - set(FIGURE.findall(subject(each))) for each in (one, other)]
    return bool(figures[0] - figures[1]) and bool(figures[1] - figures[0])


def named_last(rivals: Sequence[Candidate], said: Sequence[str]) -> Candidate | None:
    """The rival whose product the customer named most recently."""
    names = [set(terms(f"{subject(each)} {PurePosixPath(each.hit.document).stem}")) for each in rivals]
    common = set.intersection(*names)
    for text in reversed(said):
        matches = [len((name - common).intersection(terms(text))) for name in names]
        if max(matches) and matches.count(max(matches)) == 1:
            return rivals[matches.index(max(matches))]
    return None


def _codes(text: str) -> set[tuple[str, str]]:
    return {(letters.lower(), number.lower().lstrip("0")) for letters, number in CODE.findall(text)}
