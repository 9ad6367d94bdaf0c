"""Decides whether a rewording says what its evidence says, no more and no less."""

import re
from collections import Counter
from itertools import pairwise

from bot.freestyle.words import BINDING, IGNORED, LINK, LIST_MARKER, RIVALS, conditions_last, facts, names, terms
from bot.reader.reader import Reader

ENTAILMENT = "Premise: {premise}\n\nHypothesis: {claim}\n\nDoes the premise entail the hypothesis? Answer yes or no."
# Nearly all faithful rewordings score above this. So do many subtle faults, which is why the words are checked first.
SURE_ENOUGH = 0.85
CLAUSE_END = r"[.!]\s|\b(?:and|but|so|then)\b"
SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


def objection(rewording: str, evidence: str, reader: Reader) -> str | None:
    """Why the rewording must be dropped, in words that quote neither text."""
    if rewording == evidence:
        return None
    if reason := _in_form(rewording, evidence) or _in_words(rewording, evidence):
        return reason
    return "a claim does not follow from the evidence" if _support(rewording, evidence, reader) < SURE_ENOUGH else None


def _in_form(rewording: str, evidence: str) -> str | None:
    if not rewording or rewording.rstrip("*")[-1:] not in (".", "!", evidence.rstrip("*")[-1:]):
        return "it is unfinished"
    if len(rewording) > 1.5 * len(evidence) + 40:
        return "it is too long"
    if rewording.count("**") % 2 or LIST_MARKER.findall(rewording) not in ([], LIST_MARKER.findall(evidence)):
        return "its lists or bold differ"
    return None


def _in_words(rewording: str, evidence: str) -> str | None:
    new, old = facts(rewording), facts(evidence)
    if set(new) - set(old) or names(rewording) - set(re.findall(r"\w+", evidence)):
        return "it has a word, number, name or link that the evidence lacks"
    if set(old) - set(new) or names(evidence) - set(re.findall(r"\w+", rewording)):
        return "it leaves something out"
    if _bonds(new) != _bonds(old) or _negated(rewording) != _negated(evidence):
        return "a number, negation or condition applies to something else"
    # The reader misses many swaps ("an adult must sign for a bike", "sign for an adult bike"), so order is kept.
    remaining = iter(old)
    if not all(term in remaining for term in new):
        return "its steps or facts are in another order"
    if _regrouped(evidence, rewording) or _regrouped(rewording, evidence):
        return "its sentences are divided differently"
    if any(_replaced(rivals, rewording, evidence) for rivals in RIVALS):
        return "it changes who, where or when"
    return None


def _bonds(said: list[str]) -> Counter[tuple[str, str, str]]:
    """Ties a number, or a word such as "not", "if" or "within", to its neighbours: its unit, currency or subject."""
    triples = zip(["", *said], said, [*said[1:], ""], strict=False)
    return Counter(triple for triple in triples if triple[1] in BINDING or re.search(r"\d", triple[1]))


def _regrouped(one: str, other: str) -> bool:
    """Whether `other` runs on where a statement of `one` ends, so that a word may join the wrong statement."""

    def last_words(text: str, end: str) -> set[str]:
        return {term for part in re.split(end, conditions_last(text)) for term in facts(part)[-1:]}

    pauses = last_words(other, r"[.!,;:]\s|\n")
    sentences, clauses = last_words(one, r"[.!]\s(?!It |They )|\n"), last_words(one, CLAUSE_END)
    return not (sentences <= pauses and clauses <= pauses | last_words(other, CLAUSE_END))


def _negated(text: str) -> set[str]:
    clauses = map(facts, re.split(r"[.!;]\s|\n|\bbut\b|, (?:and|so)\b", conditions_last(text)))
    return {term for clause in clauses if "not" in clause for term in clause}


def _replaced(rivals: set[str], rewording: str, evidence: str) -> bool:
    def led(text: str) -> set[tuple[str, str]]:
        said = (term for term in terms(text) if term in rivals or term not in IGNORED)
        return {(leader, term) for leader, term in pairwise(said) if leader in rivals}

    new, old = led(rewording), led(evidence)
    return bool({term for _, term in new - old} & {term for _, term in old - new})


def _support(rewording: str, evidence: str, reader: Reader) -> float:
    """The reader's belief in the sentence that it doubts most."""
    premise, claims = (
        " ".join(LINK.sub(r"\1", LIST_MARKER.sub("", text)).replace("**", "").split()) for text in (evidence, rewording)
    )
    prompts = (ENTAILMENT.format(premise=premise, claim=claim) for claim in SENTENCE_END.split(claims))
    return min(map(reader.chance_of_yes, prompts))
