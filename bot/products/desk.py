"""Answers one reading of a message, or leaves it to the documents."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.models.runtime import Models
from bot.products import cues, facts
from bot.products.attributes import SURE, Attributes, columns_in_unit, covered
from bot.products.browsing import browse
from bot.products.comparing import compare
from bot.products.description import from_description
from bot.products.questions import Request
from bot.products.readings import Reading
from bot.products.relations import fitting, replacement
from bot.products.stockroom import Stockroom
from bot.products.wording import MOST_OFFERS, Item, not_found, which_one
from bot.reply import Reply
from knowledge_base.catalogue import cells
from knowledge_base.catalogue.index import OPTION
from knowledge_base.catalogue.units import attribute_key
from knowledge_base.catalogue.words import alike, stem, terms

# They leave a question about price or stock what it is: "how much is a pair of the _ in size 9?".
_HARMLESS = re.compile("units?|pieces|pairs?|size|colou?r|version|model|new|pack|set|bottle|back|finish")
_HAVING = frozenset(["contain", "contains", "support", "include", "use"])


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
        request, mention, room = reading.request, reading.mention, self.room
        if request.says(cues.INTERNAL, cues.PROCEDURE, cues.UNWANTED):
            return None
        if mention and mention.strays:
            if request.rest or not request.is_shopping:
                return None
            # The documents might answer with the price of the code next door.
            has_code = any(map(str.isdigit, "".join(mention.strays)))
            return Outcome(not_found(room.items(reading.products[:MOST_OFFERS])), has_code)
        if not request.says(cues.POLICY) and (
            reply := fitting(room, reading)
            or compare(room, self.attributes, reading)
            or browse(room, self.attributes, reading)
        ):
            return Outcome(reply, reply.kind != "decline" and (reading.is_sure or not mention or mention.is_kind))
        if reading.others or (request.is_limited and len(reading.products) > 1) or request.exclusions:
            return None
        items = room.items(reading.products[:MOST_OFFERS], reading)
        outcome = next(filter(None, (self._about(item, request, reading.is_sure) for item in items)), None)
        if outcome and len(reading.products) > 1:
            return replace(outcome, reply=which_one(items, len(reading.products) > len(items)))
        return outcome

    def _about(self, item: Item, request: Request, is_sure: bool) -> Outcome | None:
        asked = [word for word in request.rest if word not in item.chosen_by]
        if reply := self._commercial(item, request, asked) if item.variants else facts.options(item):
            return Outcome(reply, True)
        if not asked and not request.says("^who is (the )?(_|it) for"):
            return Outcome(facts.overview(item), is_sure) if _wants_overview(request) else None
        listed = self._attribute(item, request, asked, is_sure) if asked else None
        if (listed and (listed.is_sure or not is_sure)) or request.says(cues.POLICY):
            return listed
        if request.says(r"\b(price|costs?|how much (is|are|for))\b"):
            return None
        described = from_description(item, request, asked, self.models)
        # "Can I ...?" is more often the manual's to answer.
        return Outcome(described, is_sure and not request.says(r"\b(can|should) (i|we)\b")) if described else listed

    def _commercial(self, item: Item, request: Request, asked: list[str]) -> Reply | None:
        """Price, stock, variants and what replaced it."""
        wants_stock = request.says(cues.STOCK, cues.SELLING)
        if extra := _unexplained(item, request, asked):
            is_asked = (wants_stock or request.says(cues.OPTIONS)) and not request.says(cues.POLICY)
            return self._instead(item, request, extra) if is_asked else None
        is_about_attribute = any(covered(asked, each) for each in self.room.index.headings) and not item.chosen_by
        if is_about_attribute and not request.says(cues.PRICE, "in stock"):
            return None
        if request.says(cues.REPLACED):
            return replacement(self.room, item)
        if request.says(cues.EARLIER_PRICE):
            return facts.earlier_price(item)
        if _wants_price(item, request):
            return facts.price(item, with_stock=request.says(cues.STOCK))
        if item.chosen_by and request.says(cues.OTHERS):
            return facts.options(item)
        if request.says(cues.OPTIONS):
            is_one_asked = item.chosen_by and request.is_yes_or_no and item.stock
            return facts.stock(item, False) if is_one_asked else facts.options(item)
        is_about_it = request.says(cues.STOCK, cues.PRONOUN, cues.ORDINAL, r"_|any( \?)?$") or item.chosen_by
        return self._stock(item, request) if wants_stock and is_about_it and not request.degree else None

    def _instead(self, item: Item, request: Request, wanted: list[str]) -> Reply | None:
        """Answers "does it come in red?" with what it does come in."""
        for word in wanted:
            is_value = cues.OPTION_VALUE.fullmatch(word) or self.room.index.has(stem(word), OPTION)
            if not (is_value and request.says(rf"(in|size) (\w+ )?{re.escape(word)}")):
                return None
        return facts.options(item) or facts.attributes(item, ["colour", "color", "size"])

    def _stock(self, item: Item, request: Request) -> Reply | None:
        if not request.says(cues.STOCK, cues.HOW_MANY) and item.stock != "discontinued" and item.prices:
            return facts.price(item, with_stock=True)
        reply = facts.stock(item, request.says(cues.HOW_MANY))
        if reply and item.stock == "discontinued" and (successor := replacement(self.room, item)):
            reply.text += f" {successor.text}"
        return reply

    def _attribute(self, item: Item, request: Request, asked: list[str], is_sure: bool) -> Outcome | None:
        own = list(dict.fromkeys(name for variant in item.variants for name in variant.attributes))
        name = terms(item.product.name)
        asked = [
            word for word in asked if stem(word) not in name or any(covered([word], each) for each in own)
        ] or asked
        # "What sizes?" means the option called "Frame size".
        options = [each for each in item.product.options if covered(asked, each) == set(asked)]
        spelt_out = self.attributes.by_words(asked, own) or options
        if not spelt_out:
            in_unit = [each for each in own if attribute_key(each) in columns_in_unit(self.room.index, asked)]
            spelt_out = in_unit if len(in_unit) == 1 else []
        if not spelt_out and request.says("how long"):
            lasting = [each for each in own if re.search(r"\d.*(hour|day|week|month|year)", "".join(item.values(each)))]
            spelt_out = self.attributes.by_words([word for word in asked if word not in ("long", "last")], lasting)
        headings = spelt_out or (_holding(item, own, asked) if request.is_yes_or_no else [])
        if not headings and not request.says(cues.POLICY, cues.EARLIER_PRICE):
            nearest, likeness = self.attributes.by_meaning(request.sentence, asked, self.room.index.headings, item)
            headings = [each for each in own if likeness and attribute_key(each) == attribute_key(nearest)]
            is_sure = is_sure and likeness >= SURE
        if set(headings) & set(item.product.options):
            item = replace(item, variants=item.product.variants).choosing(request.tokens, ignoring=headings)
        reply = facts.attributes(item, headings)
        if reply is None:
            return None
        verdict = (reply.short_answer or "").casefold()
        if spelt_out and request.is_yes_or_no and verdict in cells.YES_OR_NO:
            reply.text = f"{'Yes' if verdict in cells.YES else 'No'}. {reply.text}"
        return Outcome(reply, is_sure or bool(spelt_out))


def _wants_price(item: Item, request: Request) -> bool:
    if degree := request.degree:
        # "Is the gold dearer than the silver?", or "how much is the bigger one?".
        is_between_variants = degree.of == "price" and len(item.chosen_by) > 1 and len(item.variants) > 1
        return is_between_variants or (degree.of == "size" and bool(item.chosen_by) and request.says(cues.PRICE))
    return request.says(cues.PRICE) or any(each.base is None for each in request.bounds)


def _wants_overview(request: Request) -> bool:
    is_name_alone = request.is_bare and not request.says(r"\b(how|when|where|who|can|should|will|which)\b(?! about)")
    is_introduced = (is_name_alone or request.says(cues.SELLING)) and request.says("_", cues.ORDINAL)
    return is_introduced or request.says(cues.DESCRIBE)


def _unexplained(item: Item, request: Request, asked: list[str]) -> list[str]:
    """In "how much is it in black?", black is explained even if it is all that the product comes in."""
    name = terms(item.product.name)
    values = {term for variant in item.variants for value in variant.attributes.values() for term in terms(value)}
    return [
        word
        for word in asked
        if not (
            _HARMLESS.fullmatch(word) or stem(word) in name or (stem(word) in values and f"in {word}" in request.text)
        )
    ]


def _holding(item: Item, headings: Sequence[str], asked: Sequence[str]) -> list[str]:
    """The column whose value has the words, as "Wi-Fi, Bluetooth" has for "does it have Bluetooth?"."""
    for heading in headings:
        said = set(terms(" , ".join(item.values(heading))))
        hits = {word for word in asked if alike(stem(word)) & said}
        if hits and hits | covered(asked, heading) | _HAVING >= set(asked):
            return [heading]
    return []
