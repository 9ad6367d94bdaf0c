"""Answers one reading of a message, or leaves it to the documents."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bot.models.runtime import Models
from bot.products import facts
from bot.products import questions as asks
from bot.products.attributes import SURE, Attributes, covered
from bot.products.browsing import browse
from bot.products.comparing import compare
from bot.products.context import Reading
from bot.products.description import from_description
from bot.products.questions import Request
from bot.products.relations import fitting, replacement
from bot.products.stockroom import Stockroom
from bot.products.wording import MOST_OFFERS, Item, not_found, which_one
from bot.reply import Reply
from knowledge_base.catalogue import cells
from knowledge_base.catalogue.products import column_key
from knowledge_base.catalogue.words import alike, stem, terms

_WANTS_COUNT = re.compile(r"\bhow many\b(?! \w+ (?:does|can|will)\b)")
_STOCK_WORDS = frozenset(
    [
        "units",
        "pieces",
        "pairs",
        "size",
        "colour",
        "color",
        "version",
        "model",
        "new",
        "pair",
        "pack",
        "bag",
        "bottle",
        "back",
    ]
)


@dataclass(frozen=True)
class Outcome:
    reply: Reply
    is_sure: bool
    """Otherwise it is said only if the FAQ and the documents have no answer."""


@dataclass(frozen=True)
class Desk:
    room: Stockroom
    attributes: Attributes
    models: Models

    def answer(self, reading: Reading) -> Outcome | None:
        request = reading.request
        if request.says(asks.INTERNAL) or request.says(asks.PROCEDURE):
            return None
        is_shopping = any(map(request.says, (asks.PRICE, asks.STOCK, asks.SELLING))) or bool(request.bounds)
        if reading.mention and reading.mention.strays:
            return self._near_miss(reading) if is_shopping and not request.rest else None
        steps: list[Callable[[], Reply | None]] = [
            lambda: fitting(self.room, reading),
            lambda: compare(self.room, self.attributes, reading),
            lambda: browse(self.room, self.attributes, reading),
        ]
        for step in steps:
            if reply := step():
                return Outcome(reply, reading.is_sure or reading.mention is None or reading.mention.is_kind)
        items = [] if reading.others else self.room.items(reading.products[:MOST_OFFERS], reading)
        if not items:
            return None
        outcomes = (self._about(item, request, reading.is_sure or is_shopping) for item in items)
        outcome = next(filter(None, outcomes), None)
        if outcome and len(reading.products) > 1:
            return replace(outcome, reply=which_one(items, len(reading.products) > len(items)))
        return outcome

    def _near_miss(self, reading: Reading) -> Outcome:
        assert reading.mention
        # The documents might answer with the price of the code next door.
        has_code = any(map(str.isdigit, "".join(reading.mention.strays)))
        return Outcome(not_found(self.room.items(reading.products[:MOST_OFFERS])), has_code)

    def _about(self, item: Item, request: Request, is_sure: bool) -> Outcome | None:
        asked = [word for word in request.rest if word not in item.chosen_by]
        if not item.variants:
            reply = facts.options(item)
            return reply and Outcome(reply, is_sure)
        if reply := self._commercial(item, request, asked):
            return Outcome(reply, True)
        if not asked:
            is_name_alone = not re.search(r"\b(how|when|where|who|can|should|will|which)\b(?! about)", request.text)
            is_wanted = request.says(asks.DESCRIBE) or (
                request.is_bare and is_name_alone and ("_" in request.text or request.says(asks.ORDINAL))
            )
            return (
                Outcome(facts.overview(item), is_sure)
                if is_wanted or (request.says(asks.SELLING) and "_" in request.text)
                else None
            )
        listed = self._attribute(item, request, asked, is_sure)
        if listed and (listed.is_sure or not is_sure):
            return listed
        return self._described(item, request, asked, is_sure) or listed

    def _commercial(self, item: Item, request: Request, asked: list[str]) -> Reply | None:
        """Price, stock, variants and what replaced it."""
        name = set(terms(item.product.name))
        extra = [word for word in asked if word not in _STOCK_WORDS and stem(word) not in name]
        if re.search(r"\bin\b", request.text):
            # In "how much is it in black", black may be all that it comes in.
            values = {
                term for variant in item.variants for value in variant.attributes.values() for term in terms(value)
            }
            extra = [word for word in extra if not (stem(word) in values and f"in {word}" in request.text)]
        if request.says(asks.REPLACED) and not extra:
            return replacement(self.room, item)
        wants_stock = (
            request.says(asks.STOCK)
            or request.says(asks.SELLING)
            or bool(_WANTS_COUNT.search(request.text) and " you " in request.text)
        )
        is_about_option = any(covered(asked, option) for option in item.product.options) and not item.chosen_by
        wants_others = re.search(r"\b(other|besides|apart|else|than)\b", request.text)
        if extra or (is_about_option and not request.says(asks.PRICE)):
            # "Does it come in red?" is answered by what it does come in.
            is_unknown_option = len(extra) <= 2 and all(
                re.search(rf"\b(in|size) (an? |size |\w+ )?{word}\b", request.text) for word in extra
            )
            is_asked = request.says(asks.OPTIONS) or wants_stock
            return (
                facts.options(item)
                if extra and is_unknown_option and is_asked and not request.says(asks.POLICY)
                else None
            )
        if request.says(asks.EARLIER_PRICE):
            return facts.earlier_price(item)
        if request.says(asks.PRICE) and not request.degree:
            return facts.price(item, with_stock=request.says(asks.STOCK))
        if request.says(asks.OPTIONS) or (item.chosen_by and wants_others):
            is_one_asked = item.chosen_by and not wants_others and request.is_yes_or_no
            return (facts.stock(item, False) if is_one_asked else None) or facts.options(item)
        if (
            wants_stock
            and not request.degree
            and not request.bounds
            and (request.says(asks.STOCK) or "_" in request.text or request.says(asks.PRONOUN) or item.chosen_by)
        ):
            wants_count = request.says(_WANTS_COUNT)
            if not (request.says(asks.STOCK) or wants_count or item.stock == "discontinued"):
                return facts.price(item, with_stock=True) or facts.stock(item, False)
            reply = facts.stock(item, wants_count)
            if reply and item.stock == "discontinued" and (successor := replacement(self.room, item)):
                reply.text += f" {successor.text}"
            return reply
        return None

    def _attribute(self, item: Item, request: Request, asked: list[str], is_sure: bool) -> Outcome | None:
        own = list(dict.fromkeys(name for variant in item.variants for name in variant.attributes))
        asked = [
            word
            for word in asked
            if stem(word) not in terms(item.product.name) or any(covered([word], each) for each in own)
        ] or asked
        headings, is_exact = self.attributes.by_words(asked, own), True
        if not headings:
            # "What sizes?" means the option called "Frame size".
            headings = [each for each in item.product.options if covered(asked, each) == set(asked)]
        if not headings:
            headings, is_exact = _holding(item, own, asked) if request.is_yes_or_no else [], False
        if not headings and not request.says(asks.POLICY) and not request.says(asks.EARLIER_PRICE):
            nearest = self.attributes.nearest(request.sentence, self.room.index.headings)[0]
            value = "".join(item.values(nearest)[:1])
            likeness = self.attributes.likeness(request.sentence, asked, nearest, value) if value else 0
            headings = [each for each in own if likeness and column_key(each) == column_key(nearest)]
            is_sure = is_sure and likeness >= SURE
        if set(headings) & set(item.product.options):
            item = replace(item, variants=item.product.variants).choosing(request.tokens, ignoring=headings)
        reply = facts.attributes(item, headings)
        if reply is None:
            return None
        verdict = (reply.short_answer or "").casefold()
        if is_exact and request.is_yes_or_no and verdict in (cells.YES | cells.NO) - {"0", "1"}:
            reply.text = f"{'Yes' if verdict in cells.YES else 'No'}. {reply.text}"
        return Outcome(reply, is_sure or is_exact)

    def _described(self, item: Item, request: Request, asked: list[str], is_sure: bool) -> Outcome | None:
        if request.says(asks.POLICY) or re.search(r"\b(price|costs?|how much (is|are|for))\b", request.text):
            return None
        reply = from_description(item, request, asked, self.models)
        return reply and Outcome(reply, is_sure and not re.search(r"\b(i|we)\b", request.text))


def _holding(item: Item, headings: Sequence[str], asked: Sequence[str]) -> list[str]:
    """The column whose value has the words, as "Wi-Fi, Bluetooth" has for "does it have Bluetooth?"."""
    for heading in headings:
        said = set(terms(" , ".join(item.values(heading))))
        hits = {word for word in asked if alike(stem(word)) & said}
        if hits and hits | covered(asked, heading) | {"contain", "contains", "support", "include", "use"} >= set(asked):
            return [heading]
    return []
