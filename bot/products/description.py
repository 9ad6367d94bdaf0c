"""Answers from a product's own description, with the sentence that says so."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

from bot.markup import escaped
from bot.models.runtime import Models
from bot.products.questions import Request
from bot.products.wording import CONFIDENCE, Item, answer
from bot.reply import Reply
from knowledge_base.catalogue.words import alike, stem, terms

MOST_SENTENCES, MOST_RANKED, OPENING_WORDS = 6, 40, 45
WORTH_A_SECOND_LOOK, LEAST_CHANCE, SURE_CHANCE = 0.1, 0.5, 0.75


def sentences(description: str) -> list[str]:
    return [each for each in re.split(r"\n|(?<=[.!?]) (?=[A-Z0-9])", description) if each]


def opening(description: str) -> str:
    kept: list[str] = []
    for sentence in sentences(description):
        if kept and len(" ".join([*kept, sentence]).split()) > OPENING_WORDS:
            break
        kept.append(sentence)
    return " ".join(map(_closed, kept))


def from_description(item: Item, request: Request, asked: Sequence[str], models: Models) -> Reply | None:
    found, question = sentences(item.product.description)[:MOST_RANKED], request.sentence
    # "How long is the chain?" is not answered by every sentence that has a chain in it.
    wants_figure = re.search(r"\b(how|when|who|made)\b", question)
    if not wants_figure and (request.is_yes_or_no or set(terms(item.product.name)).isdisjoint(map(stem, asked))):
        for sentence in found:
            if all(alike(stem(word)) & set(terms(sentence)) for word in asked):
                return _saying(item, sentence, None, CONFIDENCE)
    if len(found) > MOST_SENTENCES:
        scores = models.reranker.score([(question, each) for each in found])
        least = sorted(scores)[-MOST_SENTENCES]
        found = [each for each, score in zip(found, scores, strict=True) if score >= least]
    passage = " ".join(map(_closed, found))
    reading = models.reader.read(passage, question, [])
    chance = 1 - reading.chances["unknown"]
    prompt = f'{passage}\n\nDoes the text above answer the question "{question}" Answer yes or no.'
    if request.says("^(is|are|does|do|can|will|has)"):
        # The reader takes silence for a no, or a near thing for a yes. So both models must be sure.
        chance = models.reader.chance_of_yes(prompt) if chance >= SURE_CHANCE else 0
        chance = chance if chance >= SURE_CHANCE else 0
    elif WORTH_A_SECOND_LOOK <= chance < LEAST_CHANCE:
        chance = models.reader.chance_of_yes(prompt)
    if chance < LEAST_CHANCE:
        return None
    ends = list(accumulate(len(_closed(each)) + 1 for each in found))
    sentence = found[bisect(ends, (reading.start + reading.end) // 2)]
    if (counted := re.search(r"\bhow many (\w+)", question)) and _is_uncounted(counted[1], sentence):
        return None
    return _saying(item, sentence, passage[reading.start : reading.end] if reading.kind == "span" else None, chance)


def _is_uncounted(thing: str, sentence: str) -> bool:
    """The reader takes any number that is near, as in "weighted keys and 400 voices"."""
    said = terms(sentence)
    before = [term for at, each in enumerate(said) if each == stem(thing) for term in said[max(at - 4, 0) : at]]
    is_counted = any(term[0].isdigit() or term in ("a", "an", "one", "singl", "twin", "dual") for term in before)
    return stem(thing) in said and not is_counted and not re.search(rf"{thing}\W+\d", sentence, re.IGNORECASE)


def _closed(sentence: str) -> str:
    return sentence if sentence[-1] in ".!?:" else f"{sentence}."


def _saying(item: Item, sentence: str, span: str | None, confidence: float) -> Reply:
    return answer(f"{item.name}: {escaped(_closed(sentence))}", [item.source(sentence)], span, confidence)
