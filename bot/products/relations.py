"""What fits with what, and what replaced it."""

import re

import numpy as np

from bot.markup import escaped
from bot.products import cues
from bot.products.context import Reading
from bot.products.stockroom import Stockroom
from bot.products.wording import MOST_OFFERS, MOST_VALUES, Item, answer, listed, which_one
from bot.reply import Reply
from knowledge_base.catalogue.index import RELATED, Index
from knowledge_base.catalogue.products import Product
from knowledge_base.catalogue.words import code, stem, terms

_FITTING = ("accessory_of", "compatible_with")
_CUE_WORDS = frozenset(
    [
        "use",
        "used",
        "put",
        "mount",
        "attach",
        "suitable",
        "accessory",
        "accessories",
        "spares",
        "models",
        "devices",
        "model",
    ]
)
_FOR = re.compile(r"_ for (the |an? |my )?_|_ .*\bfor (it|this|that)\b")


def fitting(room: Stockroom, reading: Reading) -> Reply | None:
    request = reading.request
    if not reading.products or not (request.says(cues.FITS, _FOR)):
        return None
    asked = [word for word in request.rest if word not in _CUE_WORDS]
    sides = [reading.products, *reading.others[:1]]
    anchor = next((side for side in sides if len(side) == 1), None)
    items = room.items(anchor or [])
    if not items or anchor is None:
        candidates = room.items(reading.products[:MOST_OFFERS])
        is_related = any(_related(room.index, each.product).any() for each in candidates)
        return which_one(candidates, len(reading.products) > MOST_OFFERS) if is_related and not asked else None
    item, related = items[0], _related(room.index, items[0].product)
    outsiders = _outsiders(room.index, item.product)
    if len(sides) == 2:
        other = sides[sides[0] is anchor]
        if asked:
            return None
        found = room.items(room.index.products(related & room.index.places(other), MOST_VALUES))
        if found:
            return (
                _fits(found, [item.the], "Yes. " if request.is_yes_or_no else "")
                if other is sides[0] or len(other) > 1
                else _fits([item], [each.the for each in found], "Yes. " if request.is_yes_or_no else "")
            )
        return _unlisted(room, room.items(sides[0][:1])[0]) if len(other) == 1 else None
    if asked:
        if named := [each for each in outsiders if set(terms(each)) == set(map(stem, asked))]:
            return _fits([item], [escaped(named[0])], "Yes. " if request.is_yes_or_no else "")
        related = np.logical_and.reduce([related, *(room.index.strengths(word) > 0.5 for word in asked)])
        outsiders = []
    found = room.items(room.index.products(related, MOST_VALUES + 1))
    if not found and not outsiders:
        return None
    if item.product.accessory_of or item.product.compatible_with:
        return _fits([item], [*(each.the for each in found), *map(escaped, outsiders)])
    return _fits(found[:MOST_VALUES], [item.the])


def replacement(room: Stockroom, item: Item) -> Reply | None:
    successors = room.items(key for target in item.product.replaced_by for key in room.index.called(target))
    if not successors:
        return None
    text = f"{item.does('has')} been replaced by {listed([each.the for each in successors])}."
    return answer(text, [item.source(", ".join(each.product.name for each in successors))], successors[0].product.name)


def _related(index: Index, product: Product) -> np.ndarray:
    """In either direction."""
    found = index.places(
        key for target in product.accessory_of + product.compatible_with for key in index.called(target)
    )
    for name in {product.name, *(variant.sku for variant in product.variants if variant.sku)}:
        for relation in _FITTING:
            found |= index.having(RELATED, f"{relation} {code(name)}")
    return found


def _outsiders(index: Index, product: Product) -> list[str]:
    """What it fits that the shop does not sell, such as another maker's phone."""
    targets = product.accessory_of + product.compatible_with
    return [each for each in targets if not index.called(each) and code(each) not in index.unlisted_codes]


def _fits(items: list[Item], names: list[str], opening: str = "") -> Reply:
    subjects = listed([each.the for each in items])
    start = items[0].does("is compatible") if len(items) == 1 else f"{subjects[0].upper()}{subjects[1:]} are compatible"
    return answer(f"{opening}{start} with {listed(names)}.", [each.source("") for each in items])


def _unlisted(room: Stockroom, item: Item) -> Reply | None:
    """A list may be incomplete, so this says what is on it rather than "no"."""
    targets = item.product.accessory_of + item.product.compatible_with
    names = [each.the for each in room.items(key for target in targets for key in room.index.called(target))]
    names += map(escaped, _outsiders(room.index, item.product))
    return answer(f"{item.does('is')} listed only for {listed(names)}.", [item.source("")]) if names else None
