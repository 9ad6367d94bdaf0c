"""Compares texts by their words, whatever their case and punctuation."""

import re


def padded_words(text: str) -> str:
    """With a space on each side of every word, so that `in` finds whole words in order."""
    words = re.findall(r"\w+", text.casefold())
    return f" {' '.join(words)} "
