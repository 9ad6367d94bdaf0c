"""Follows "it", "the second one" and "and in blue?" back into the conversation."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from bot.products import cues
from bot.products.questions import Request
from bot.products.readings import Context, Reading
from knowledge_base.catalogue.index import OPTION, Index
from knowledge_base.catalogue.words import stem, tokens, words

_IT = re.compile(r"\b(is it|are they|price)\b")


@dataclass(frozen=True)
class Recall:
    index: Index

    def reading(self, request: Request, context: Context) -> Reading | None:
        picks = [self._picked(found[1], context) for found in cues.ORDINAL.finditer(request.text)]
        if picks and all(picks):
            return Reading(request, picks[0], others=picks[1:])
        if by_price := self._picked_by_price(request, context):
            return by_price
        is_plural = request.says(r"\b(which|them|these|those|both|they|two)\b")
        is_choosing = request.degree or request.says(cues.COMPARE) or request.says(r"\b(both|each)\b")
        if len(context.shown) > 1 and is_choosing and (is_plural or request.says(cues.COMPARE)):
            return Reading(request, context.shown[:1], others=[[each] for each in context.shown[1:]])
        if picks:
            return self._picked_variant(request, context)
        is_ranking = request.bounds or (request.degree and request.degree.is_superlative)
        if (
            is_ranking
            and context.kind
            and not request.rest
            and not request.says(cues.PRONOUN, "things?|items?|overall|shop")
        ):
            return Reading(_within(request, context.request), context.kind.products, context.kind)
        if context.kind and len(context.focus) > 1 and request.says(cues.REFINING):
            refined = replace(request, text=cues.REFINING.sub("any _", request.text))
            return Reading(_within(refined, context.request), context.kind.products, context.kind)
        return self._in_focus(request, context) if context.focus else None

    def _in_focus(self, request: Request, context: Context) -> Reading | None:
        if context.request and context.request.says(cues.POLICY) and request.says(cues.PRICE) and not request.says(_IT):
            return None  # After "can you deliver it?", "how much is that?" is about the delivery.
        if request.says(cues.PRONOUN) or not request.rest:
            is_same_variant = (
                context.request and request.says(cues.PRICE, cues.STOCK) and not context.request.says(cues.OTHERS)
            )
            return Reading(
                request,
                context.focus,
                earlier_tokens=context.request.tokens if context.request and is_same_variant else [],
            )
        is_about_shop = request.says(cues.POLICY) or (
            request.says(r"\b(you|your|u)\b") and not request.says(cues.SELLING)
        )
        is_short = len(request.rest) <= 2 and not request.says(r"\b(i|we|my)\b")
        if not is_about_shop and (is_short or " the " in request.text):
            return Reading(request, context.focus, is_sure=False)
        return None

    def _picked_by_price(self, request: Request, context: Context) -> Reading | None:
        """For "is the cheaper one in stock?"."""
        degree, shown = request.degree, self.index.places(context.shown)
        if not (degree and degree.of == "price" and request.says(f"the {degree.word} one") and shown.any()):
            return None
        asking, prices = request.without(set(degree.word.split())), self.index.items["price"]
        wanted = (np.fmax if degree.is_more else np.fmin).reduce(prices[shown])
        return (
            Reading(asking, self.index.products(shown & (prices == wanted)))
            if asking.rest or not asking.is_bare
            else None
        )

    def _picked_variant(self, request: Request, context: Context) -> Reading | None:
        """After "it comes in Regular or Large", the second one is the large."""
        found, own = cues.ORDINAL.search(request.text), self.index.places(context.focus)
        if len(context.focus) != 1 or not found or found[1] not in cues.ORDINALS:
            return None
        runs = groupby(tokens(context.reply)[:200], lambda word: (self.index.having(OPTION, stem(word)) & own).any())
        values, position = (
            list(dict.fromkeys(tuple(run) for is_value, run in runs if is_value)),
            cues.ORDINALS[found[1]],
        )
        if len(values) <= max(position, 1):
            return None
        return Reading(replace(request, tokens=[*request.tokens, *values[position]]), context.focus)

    def _picked(self, word: str, context: Context) -> list[int]:
        if word == "other":
            return [each for each in context.shown if each not in context.focus]
        if word == "middle":
            return context.shown[1:2] if len(context.shown) == 3 else []
        position = cues.ORDINALS[word]
        return [context.shown[position]] if len(context.shown) > max(position, 0) else []

    def carried_on(self, reading: Reading, context: Context) -> Reading:
        """Gives "and the blue one?", or the answer to "which one?", the question before it."""
        request, earlier = reading.request, context.request
        if not (earlier and reading.products and request.is_bare) or request.is_yes_or_no:
            return reading
        is_short = len([word for word in words(request.text) if word not in ("the", "one", "please")]) <= 2
        if not (context.asked_which or request.says(cues.CARRYING_ON) or (is_short and reading.mention is None)):
            return reading
        own = self.index.places(reading.products)
        if not all((self.index.having(OPTION, stem(word)) & own).any() for word in request.rest):
            return reading
        if not request.rest and reading.mention is None and not request.says(cues.ORDINAL):
            return reading
        tokens = [*request.tokens, *(earlier.tokens if context.asked_which else ())]
        kept = (
            earlier
            if context.asked_which
            else earlier.without({word for word in earlier.rest if self.index.having(OPTION, stem(word)).any()})
        )
        return replace(reading, request=replace(kept, tokens=tokens), is_sure=True)


def _within(request: Request, earlier: Request | None) -> Request:
    """A choice among what was just listed keeps that list's conditions. A new limit replaces one of its kind."""
    if earlier is None or not (earlier.is_limited or earlier.says(cues.SELLING, "cheapest")):
        return request
    kept = [each for each in earlier.bounds if all(each.base != new.base for new in request.bounds)]
    text = " ".join([*earlier.rest, request.text])
    return replace(request, text=text, bounds=[*kept, *request.bounds], exclusions=earlier.exclusions)
