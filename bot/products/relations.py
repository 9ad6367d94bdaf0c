"""What fits with what, and what replaced it."""

import numpy as np

from bot.markup import escaped
from bot.products import cues, facts
from bot.products.questions import Request
from bot.products.readings import Reading
from bot.products.stockroom import Stockroom
from bot.products.wording import MOST_OFFERS, MOST_VALUES, Item, answer, listed, together, which_one
from bot.reply import Reply
from knowledge_base.catalogue.index import RELATED, STRONG, Index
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


def fitting(room: Stockroom, reading: Reading) -> Reply | None:
    request = reading.request
    if not reading.products or not request.says(cues.FITS, cues.FOR):
        return None
    asked = [word for word in request.rest if word not in _CUE_WORDS]
    anchor = next((side for side in (reading.products, *reading.others[:1]) if len(side) == 1), None)
    if anchor is None:
        candidates = room.items(reading.products[:MOST_OFFERS])
        is_related = any(_related(room.index, each.product).any() for each in candidates)
        return which_one(candidates, len(reading.products) > MOST_OFFERS) if is_related and not asked else None
    for item in room.items(anchor):
        if not reading.others:
            return _what_fits(room, item, request, asked)
        if not asked:
            return _whether_it_fits(room, item, reading, is_first=anchor is reading.products)
    return None


def replacement(room: Stockroom, item: Item) -> Reply | None:
    successors = room.items(key for target in item.product.replaced_by for key in room.index.called(target))
    if not successors:
        return None
    text = f"{item.does('has')} been replaced by {listed([each.the for each in successors])}."
    return answer(text, [item.source(", ".join(each.product.name for each in successors))], successors[0].product.name)


def _what_fits(room: Stockroom, item: Item, request: Request, asked: list[str]) -> Reply | None:
    related, outsiders = _related(room.index, item.product), _outsiders(room.index, item.product)
    if request.says(cues.PRICE):
        return None
    if asked:
        if named := [each for each in outsiders if set(terms(each)) == set(map(stem, asked))]:
            return _fits([item], [escaped(named[0])], request.is_yes_or_no)
        related = np.logical_and.reduce([related, *(room.index.strengths(word) >= STRONG for word in asked)])
        outsiders = []
    found = room.items(room.index.products(related, MOST_VALUES))
    if not found and not outsiders:
        return None
    if item.product.accessory_of or item.product.compatible_with:
        return _fits([item], [*(each.the for each in found), *map(escaped, outsiders)])
    return _fits(found, [item.the])


def _whether_it_fits(room: Stockroom, item: Item, reading: Reading, is_first: bool) -> Reply | None:
    """`item` is one of the two things named. The other may be a kind of product, such as "a charger"."""
    request, other = reading.request, reading.others[0] if is_first else reading.products
    found = room.items(room.index.products(_related(room.index, item.product) & room.index.places(other), MOST_VALUES))
    if not found:
        firsts = room.items(reading.products) if len(other) == 1 else []
        return _unlisted(room, firsts[0]) if firsts else None
    subjects, hosts = ([item], found) if is_first else (found, [item])
    if request.says(cues.PRICE):
        return together([facts.price(each) for each in subjects[:MOST_OFFERS]])
    return _fits(subjects, [each.the for each in hosts], request.is_yes_or_no)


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


def _fits(items: list[Item], names: list[str], says_yes: bool = False) -> Reply:
    subjects = listed([each.the for each in items])
    start = items[0].does("is") if len(items) == 1 else f"{subjects[0].upper()}{subjects[1:]} are"
    text = f"{'Yes. ' if says_yes else ''}{start} compatible with {listed(names)}."
    return answer(text, [each.source("") for each in items])


def _unlisted(room: Stockroom, item: Item) -> Reply | None:
    """A list may be incomplete, so this says what is on it rather than "no"."""
    targets = item.product.accessory_of + item.product.compatible_with
    names = [each.the for each in room.items(key for target in targets for key in room.index.called(target))]
    names += map(escaped, _outsiders(room.index, item.product))
    return answer(f"{item.does('is')} listed only for {listed(names)}.", [item.source("")]) if names else None
