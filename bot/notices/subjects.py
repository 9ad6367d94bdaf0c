"""Whether a message is about a notice's product or topic, or carries on from one that was."""

import re
from collections.abc import Iterable

from bot.faq.follow_ups import CARRYING_ON, PRONOUN, TERSE
from knowledge_base.faq.entries import wording_key
from knowledge_base.faq.index import names_in
from knowledge_base.search.keywords import terms

# The stemmer keeps "deliver" from "delivery", so a stem this long may go on a little.
LEAST_STEM, MOST_ENDING = 5, 3
CLAUSE_END = re.compile(r"[,.;:!?]|\b(?:and|but|so|because)\b", re.IGNORECASE)
ADDS_A_DETAIL = re.compile(
    r"(?:and|but|or|what about|how about),? (?:to|for|in|on|at|from|with|if|by)\b|what if\b", re.I
)
ABOUT_US = re.compile(r"\b(?:you|your|my|our)\b", re.IGNORECASE)
ASKS_AMOUNT = re.compile(
    r"(?:(?:and|but|so|for) )*(?:how (?:much|long|soon|come)|until when|any (?:news|updates?))\W*$", re.I
)


class Mention:
    """A text, ready to be searched for many phrases."""

    def __init__(self, text: str) -> None:
        self._terms, self._key = set(terms(text)), f" {wording_key(text)} "

    def has_topic(self, phrase: str) -> bool:
        """All its words, in any form and order."""
        key = wording_key(phrase)
        if self.has_name(phrase):
            return True
        # Without its last word, "check in" would be any "check".
        return bool(key and terms(key.split()[-1])) and all(map(self._has_term, terms(phrase)))

    def has_name(self, name: str) -> bool:
        """Its words in order, however they are spaced: "K200" is "k-200", but not "K2000"."""
        letters = " ?".join(map(re.escape, wording_key(name).replace(" ", "")))
        is_near = wording_key(name).replace(" ", "") in self._key.replace(" ", "")
        return is_near and bool(re.search(rf" {letters}s? ", self._key))

    def _has_term(self, term: str) -> bool:
        def is_akin(short: str, long: str) -> bool:
            fits = len(short) >= LEAST_STEM and len(long) - len(short) <= MOST_ENDING
            return fits and long.isalpha() and long.startswith(short)

        return term in self._terms or any(is_akin(term, own) or is_akin(own, term) for own in self._terms)


def carries_on(question: str, is_on_product: bool, said_before: Iterable[str]) -> bool:
    """Whether the question has no subject of its own. "What's the price?" has none after a product."""
    if not terms(question) or ASKS_AMOUNT.match(question) or ADDS_A_DETAIL.match(question):
        return not (is_on_product and _has_new_name(question, said_before))
    if pronoun := PRONOUN.search(question):
        # In "my kettle broke, can I return it?" the pronoun has its meaning within the message.
        *earlier, _ = CLAUSE_END.split(question[: pronoun.start()])
        return not any(re.search(r"\b(?:my|our|an?|the) \w", clause, re.IGNORECASE) for clause in earlier)
    is_terse = len(terms(question)) <= TERSE + 1 and not ABOUT_US.search(CARRYING_ON.sub("", question))
    return is_on_product and is_terse and not _has_new_name(question, said_before)


def _has_new_name(question: str, said_before: Iterable[str]) -> bool:
    """As in "and the Pipit?". A name after "to" or "in" is a place."""
    rest = re.sub(r"\b(?:to|in|from|on|at) (?:the )?[A-Z]\w+(?: [A-Z]\w+)*", "", question)
    names = {*names_in(f"what about {rest[:1].lower()}{rest[1:]}"), *re.findall(r"\b[a-z]+\d+\w*", rest.lower())}
    return bool(names - set(wording_key(" ".join(said_before)).split()))
