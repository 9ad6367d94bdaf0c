"""Questions about two or more products at once."""

import re
from dataclasses import replace

import numpy as np

from bot.markup import escaped
from bot.products import cues, facts
from bot.products.attributes import Attributes
from bot.products.browsing import PRICE, column_for, sizes_of
from bot.products.description import sentences
from bot.products.questions import Degree
from bot.products.readings import Reading
from bot.products.stockroom import Stockroom
from bot.products.wording import MOST_OFFERS, MOST_PRICES, Item, answer, label_of, listed, together, which_one
from bot.reply import Reply
from knowledge_base.catalogue.units import attribute_key

MOST_DIFFERENCES = 5


def compare(room: Stockroom, attributes: Attributes, reading: Reading) -> Reply | None:
    request, sides = reading.request, [reading.products, *reading.others][:MOST_PRICES]
    if len(sides) < 2 or request.says(cues.FITS, cues.FOR):
        return None
    ids = list(dict.fromkeys(side[0] for side in sides))
    items = room.items(ids, reading)
    if len(items) < len(ids) or not all(each.variants for each in items):
        return None
    reply = _compared(room, attributes, reading, ids, items)
    if reply and (unclear := next((side for side in sides if len(side) > 1), None)):
        return which_one(room.items(unclear[:MOST_OFFERS]), len(unclear) > MOST_OFFERS)
    return reply


def _compared(
    room: Stockroom, attributes: Attributes, reading: Reading, ids: list[int], items: list[Item]
) -> Reply | None:
    request = reading.request
    asked = [
        word
        for word in request.rest
        if word not in ("two", "three") and not any(word in each.chosen_by for each in items)
    ]
    if degree := request.degree:
        column = column_for(room.index, attributes, degree, request, asked)
        return _ranked(room, ids, items, degree, column[0]) if column and not column[1] else None
    if asked:
        headings = attributes.by_words(asked, list(dict.fromkeys(map(attribute_key, room.index.headings))))
        if not headings:
            nearest, likeness = attributes.by_meaning(request.sentence, asked, room.index.headings, items[0])
            headings = [nearest] if likeness else []
        return together([facts.attributes(each, headings) for each in items])
    if request.says(cues.PRICE):
        return together([facts.price(each) for each in items])
    if request.says(cues.STOCK, cues.SELLING):
        return together([facts.stock(each, False) for each in items])
    return (
        _differences(items)
        if request.says(cues.COMPARE) or re.fullmatch(r"(the )?_ or (the )?_( \?)?", request.text)
        else None
    )


def _ranked(room: Stockroom, ids: list[int], items: list[Item], degree: Degree, heading: str) -> Reply | None:
    sizes = sizes_of(room.index, heading, room.index.places(ids))
    if sizes is None:
        return None
    spans = []
    for key, item in zip(ids, items, strict=True):
        own = sizes[room.index.places([key])][[each in item.variants for each in item.product.variants]]
        if np.isnan(own).all():
            return None
        spans.append(sorted(np.array([np.nanmin(own), np.nanmax(own)]) * (-1 if degree.is_more else 1)))
    order = sorted(range(len(items)), key=lambda at: spans[at])
    ranked = [items[at] for at in order]
    details = together(
        [facts.price(each) if heading == PRICE else facts.attributes(each, [heading]) for each in ranked]
    )
    if details is None or spans[order[0]][1] >= spans[order[1]][0]:
        return details  # They are equal, or it depends on the variant.
    if heading == PRICE:
        word = [["cheaper", "the cheapest"], ["more expensive", "the most expensive"]][degree.is_more][len(items) > 2]
        plain = [
            replace(each, variants=[one.model_copy(update={"stock": ""}) for one in each.variants]) for each in ranked
        ]
        rest = listed([f"{each.price_tag} for {each.the}" for each in plain[1:]])
        details.text = f"{ranked[0].does('is')} {word}: {plain[0].price_tag}, against {rest}."
    details.short_answer = ranked[0].product.name
    return details


def _differences(items: list[Item]) -> Reply:
    headings = dict.fromkeys(name for item in items for variant in item.variants for name in variant.attributes)
    values = {name: [listed(each.values(name), "or") for each in items] for name in headings}
    differing = [name for name, found in values.items() if all(found) and len(set(found)) > 1][:MOST_DIFFERENCES]
    lines = []
    for at, item in enumerate(items):
        parts = [item.price_tag, *(f"{label_of(name)} {escaped(values[name][at])}" for name in differing)]
        if len(differing) < 2:
            parts += map(escaped, sentences(item.product.description)[:1])
        lines.append(f"- {item.title}: {'; '.join(filter(None, parts))}")
    return answer("\n".join(lines), [each.price_source() for each in items])
