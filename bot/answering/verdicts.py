"""Whether a reply may open with "Yes." or "No.". A wrong one misleads even when the sentences after it are right."""

import re

from bot.reader.polar import is_polar, polar_prompt
from bot.reader.reader import Reader

NEGATION = re.compile(r"\b(?:no|not|never|cannot)\b|n['’]t\b", re.IGNORECASE)
CONDITION = re.compile(r"\b(?:if|unless|only|except|provided|but|however)\b", re.IGNORECASE)
# The model says no to whatever the sentence leaves open, so a no needs the sentence's own negation too.
CERTAIN_NO, CERTAIN_YES = 0.08, 0.93


def verdict(question: str, sentence: str, reader: Reader) -> str:
    """Empty unless it is certain."""
    if not is_polar(question) or CONDITION.search(sentence):
        return ""
    yes = reader.chance_of_yes(polar_prompt(sentence, question, []))
    if NEGATION.search(sentence):
        return "No" if yes < CERTAIN_NO else ""
    return "Yes" if yes > CERTAIN_YES else ""
