"""Decides whether a rewording says what its evidence says, no more and no less."""

import re
from collections import Counter
from itertools import pairwise

from bot.freestyle.words import BINDING, LINK, LIST_MARKER, PARTIES, SEQUENCE, facts, names, terms
from bot.reader.reader import Reader

ENTAILMENT = "Premise: {premise}\n\nHypothesis: {claim}\n\nDoes the premise entail the hypothesis? Answer yes or no."
SURE_ENOUGH = 0.8
CURRENCY_SIGNS = set("£$€¥₹")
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
    if set(new) - set(old) or any(name.lower() not in evidence.lower() for name in names(rewording)):
        return "it has a word, number, name or link that the evidence lacks"
    if set(old) - set(new):
        return "it leaves something out"
    if _bonds(new) != _bonds(old) or _negated(rewording) != _negated(evidence):
        return "a number, negation or condition applies to something else"
    if _order_matters(evidence) and list(dict.fromkeys(new)) != list(dict.fromkeys(old)):
        return "steps, figures or names are in another order"
    before = set(pairwise(terms(evidence)))
    if any((PARTIES.get(who), does) in before for who, does in set(pairwise(terms(rewording))) - before):
        return "the shop and the customer change places"
    return None


def _is_figure(term: str) -> bool:
    return any(map(str.isdigit, term))


def _bonds(said: list[str]) -> Counter[tuple[str, str]]:
    """Ties "not", "if" or "within" to what follows it, and a number to its unit or currency."""
    return Counter(
        (term, before if _is_figure(term) and before in CURRENCY_SIGNS else after)
        for before, term, after in zip(["", *said], said, [*said[1:], ""], strict=False)
        if term in BINDING or _is_figure(term)
    )


def _negated(text: str) -> set[str]:
    clauses = map(facts, re.split(r"[.!;]\s|\n|\bbut\b|, (?:and|so)\b", text))
    return {term for clause in clauses if "not" in clause for term in clause}


def _order_matters(evidence: str) -> bool:
    """With several steps, figures or names, moving a word can hand it to the wrong one."""
    said = facts(evidence)
    several = max(sum(map(_is_figure, said)), len(set(names(evidence))), len(LIST_MARKER.findall(evidence))) > 1
    return several or not SEQUENCE.isdisjoint(terms(evidence))


def _support(rewording: str, evidence: str, reader: Reader) -> float:
    """The reader's belief in the sentence that it doubts most."""
    premise, claims = (
        " ".join(LINK.sub(r"\1", LIST_MARKER.sub("", text)).replace("**", "").split()) for text in (evidence, rewording)
    )
    prompts = (ENTAILMENT.format(premise=premise, claim=claim) for claim in SENTENCE_END.split(claims))
    return min(map(reader.chance_of_yes, prompts))
