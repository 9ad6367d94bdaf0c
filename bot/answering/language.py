"""Notices a message that is not in English, which the models would answer only by chance."""

import re
from collections.abc import Callable

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from knowledge_base.search.keywords import FILLER

LANGUAGES = [
    "danish",
    "dutch",
    "finnish",
    "french",
    "german",
    "hungarian",
    "italian",
    "portuguese",
    "spanish",
    "swedish",
]
# Each drops one language's commonest words, and so can count them.
SIEVES = [TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.stopword(name)).build() for name in LANGUAGES]
ENGLISH = frozenset(FILLER.split())


def is_foreign(text: str, is_english: Callable[[str], bool], in_documents: Callable[[str], object]) -> bool:
    """Typos and product names look foreign one by one, so most of the message has to."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    strange = [word for word in words if word not in ENGLISH and not in_documents(word)]
    if any(not word.isascii() for word in strange) and 2 * len(strange) > len(words) + 0.5 * (len(words) > 1):
        return True
    if len(words) < 3:
        return False
    english = sum(word in ENGLISH for word in words)
    foreign = max(len(strange) - len(sieve.analyze(" ".join(strange))) for sieve in SIEVES)
    unknown = sum(not is_english(word) for word in strange)
    return (foreign > english and foreign + unknown > 1) or (not english and unknown >= 3 and 2 * unknown > len(words))
