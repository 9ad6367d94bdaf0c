"""Questions about a kind of product: what there is, what is within a limit, and which is the cheapest or lightest."""

import re
from dataclasses import replace

import numpy as np

from bot.markup import escaped
from bot.products import cues, facts
from bot.products.attributes import NEAR, Attributes, columns_in_unit, covered
from bot.products.questions import Degree, Request
from bot.products.readings import Reading
from bot.products.stockroom import Stockroom
from bot.products.wording import MOST_PRICES, Item, answer, label_of, listed, not_found
from bot.reply import Reply
from knowledge_base.catalogue.index import HEAD, Index, kinds_of
from knowledge_base.catalogue.units import attribute_key

PRICE = "price"
_ALL_OF_A_KIND = re.compile(r"\b(are|do|prices (of|for|on)) (your )?_")
_RUNNER_UP = re.compile(r"\b(second|third|fourth|2nd|3rd|4th) (\w+est|most|least)\b")
_LISTING = re.compile(r"^(and )?(what|which) _|^_( \?)?$")


def browse(room: Stockroom, attributes: Attributes, reading: Reading) -> Reply | None:
    index, request, degree = room.index, reading.request, _degree(reading)
    if reading.others or request.says(cues.EXCLUDING, _RUNNER_UP) or (pool := _pool(room, reading, degree)) is None:
        return None
    column = column_for(index, attributes, degree, request, request.rest) if degree else (PRICE, request.rest)
    if column is None or (fitting := _narrowed(index, pool, request, column[1])) is None:
        return None
    heading, sizes = column[0], sizes_of(index, column[0], pool) if degree else index.items["price"]
    if sizes is None:
        return None
    if degree:
        sizes = -sizes if degree.is_more else sizes
        limit = np.inf if degree.is_superlative else sizes[index.places(reading.products)].min()
        fitting = fitting & (sizes < limit)
    places = np.flatnonzero(fitting)
    if not len(places):
        return not_found([]) if reading.products else None
    order = places[np.argsort(sizes[places], kind="stable")]
    if degree and degree.is_superlative:
        reply = _best(room, order[sizes[order] == sizes[order[0]]], degree, heading)
    else:
        reply = _list(room, order[np.argsort(index.items["gone"][order], kind="stable")], heading)
    if reply and request.exclusions:
        unwanted = listed([f"“{escaped(' '.join(each.words))}”" for each in request.exclusions], "or")
        reply.text += f"\n\nI left out those whose details mention {unwanted}."
    return reply


def _narrowed(index: Index, pool: np.ndarray, request: Request, asked: list[str]) -> np.ndarray | None:
    """To the request's limits and other words. None if the catalogue cannot judge one of them."""
    fitting = pool.copy()
    for bound in request.bounds:
        heading = PRICE if bound.base is None else _column_in(index, pool, bound.base, asked)
        if heading is None or (sizes := sizes_of(index, heading, pool)) is None:
            return None
        asked = [word for word in asked if word not in covered(asked, heading)]
        fitting &= (sizes >= bound.low) & (sizes <= bound.high)
    for word in set(asked) - {"made"}:
        described = index.strengths(word) > 0
        if not (described & pool).any():
            return None
        fitting &= described
    for exclusion in request.exclusions:
        fitting &= ~exclusion.ruled_out(index)
    if request.says(cues.OUT_OF_STOCK):
        fitting &= index.items["gone"]
        if not fitting.any():
            return None
    elif request.says(cues.IN_STOCK):
        fitting &= ~index.items["gone"]
    return fitting & index.items["reduced"] if request.says(cues.ON_SALE) else fitting


def _degree(reading: Reading) -> Degree | None:
    """With nothing to compare against, "which bike is lighter?" asks for the lightest."""
    degree = reading.request.degree
    is_open = reading.mention and len(reading.products) > 1 and reading.request.says(_LISTING)
    return replace(degree, is_superlative=True) if degree and is_open else degree


def _pool(room: Stockroom, reading: Reading, degree: Degree | None) -> np.ndarray | None:
    """The variants to choose among, or None if this is no question about a kind of product."""
    request = reading.request
    if degree and not degree.is_superlative:
        is_open = request.says("anything|something|any|what", cues.SELLING, f"{degree.word} (_|ones?)")
        if not is_open or degree.of == "size" or len(reading.products) != 1:
            return None
        is_of_named_kind = reading.mention and request.says(f"{degree.word} _")
        return reading.mention.pool if reading.mention and is_of_named_kind else _of_same_kind(room, reading.products)
    is_limited = bool(
        degree or request.is_limited or (request.says(cues.ON_SALE) and request.says("whats?|any|anything|which"))
    )
    if reading.mention:
        is_about_one = len(reading.products) == 1 and request.says("(the|this|that) _") and not degree
        return reading.mention.pool if (is_limited and not is_about_one) or _wants_list(reading) else None
    if request.says(cues.PRONOUN) and not request.says(cues.ANYTHING):
        return None
    is_described = request.says("anything|something") and request.rest and not reading.is_sure
    is_shopping = request.says(cues.ANYTHING) or (
        not request.rest and (degree or request.says(cues.SELLING, "^whats?"))
    )
    return room.index.alive if (is_limited and is_shopping) or is_described else None


def _wants_list(reading: Reading) -> bool:
    request = reading.request
    assert reading.mention
    if request.says("(have|got|sell|anything|something) for( the| an?| my)? _") and not reading.mention.is_kind:
        return not reading.mention.is_specific
    if request.says("(the|this|that) _", cues.OPTIONS):
        return False
    is_one = len(reading.products) == 1
    if is_one and not request.says("(any|what|which) _") and (reading.mention.is_specific or not request.rest):
        return False
    return (
        request.says(_ALL_OF_A_KIND) if request.says(cues.PRICE) else request.says(cues.SELLING, cues.STOCK, _LISTING)
    )


def _of_same_kind(room: Stockroom, products: list[int]) -> np.ndarray | None:
    own = room.index.places(products)
    kinds = (room.index.having(HEAD, term) for item in room.items(products) for term in kinds_of(item.product))
    return next((each for each in kinds if (each & own).any() and (each & ~own).any()), None)


def column_for(
    index: Index, attributes: Attributes, degree: Degree, request: Request, asked: list[str]
) -> tuple[str, list[str]] | None:
    """What is to be compared, and the words that are left over."""
    if degree.of == PRICE:
        return PRICE, asked
    measured = list(dict.fromkeys(key for key, _ in index.measures))
    sharing = sorted((each for each in measured if covered(asked, each)), key=lambda each: -len(covered(asked, each)))
    found = attributes.by_words([*asked, degree.of], measured) or attributes.by_words(asked, measured)
    if not found and len(in_unit := columns_in_unit(index, asked)) == 1:
        return in_unit[0], []
    found = found or (sharing if sharing else attributes.by_words([degree.of], measured))
    if len(found) == 1:
        return found[0], [word for word in asked if word not in {*covered(asked, found[0]), "last", "lasts"}]
    heading, likeness = attributes.nearest(request.sentence, measured)
    return (heading, []) if likeness >= NEAR and len(asked) <= 2 else None


def sizes_of(index: Index, heading: str, pool: np.ndarray) -> np.ndarray | None:
    """A number for each variant, or None if those of the pool are in different currencies or kinds of unit."""
    if heading == PRICE:
        prices = index.items["price"]
        currencies = index.items["currency"][pool & ~np.isnan(prices)]
        return prices if len(currencies) and (currencies == currencies[0]).all() else None
    found = [
        rows
        for (key, _), rows in index.measures.items()
        if key == attribute_key(heading) and pool[rows[:, 0].astype(int)].any()
    ]
    if len(found) != 1:
        return None
    sizes = np.full(len(pool), np.nan)
    sizes[found[0][:, 0].astype(int)] = found[0][:, 1]
    return sizes


def _column_in(index: Index, pool: np.ndarray, base: str, asked: list[str]) -> str | None:
    """The one column that a limit in such a unit can mean."""
    keys = {key for (key, unit), rows in index.measures.items() if unit == base and pool[rows[:, 0].astype(int)].any()}
    headings = sorted(keys)
    if len(headings) > 1:
        headings = [each for each in headings if covered(asked or ["weight"], each)]
    return headings[0] if len(headings) == 1 else None


def _items(room: Stockroom, places: np.ndarray, most: int) -> tuple[list[Item], int]:
    """The first few, each with only the variants at those places, and how many products are left out."""
    ids, rows, items = room.index.products(places), room.index.items[places], []
    for key in ids[: most if len(ids) <= most else most - 1]:
        numbers = sorted(rows["variant"][rows["id"] == key])
        items += [replace(each, variants=[each.variants[at] for at in numbers]) for each in room.items([key])]
    return items, len(ids) - len(items)


def _best(room: Stockroom, places: np.ndarray, degree: Degree, heading: str) -> Reply | None:
    items, more = _items(room, places, MOST_PRICES)
    if not items:
        return None
    first = items[0]
    value = first.prices[0].written(first.currency) if heading == PRICE else first.values(heading)[0]
    names = [f"{each.the}{' (out of stock)' if each.stock in ('out', 'discontinued') else ''}" for each in items]
    names += [f"{more} more"] if more else []
    verb = "are" if len(names) > 1 else "is"
    if heading == PRICE:
        text = f"The {'most expensive' if degree.is_more else 'cheapest'} {verb} {listed(names)}, at {escaped(value)}."
    else:
        text = f"That would be {listed(names)} ({label_of(heading)}: {escaped(value)})."
    return answer(
        text, [each.price_source() if heading == PRICE else each.source(value) for each in items], first.product.name
    )


def _list(room: Stockroom, places: np.ndarray, heading: str) -> Reply | None:
    items, more = _items(room, places, MOST_PRICES)
    if len(items) == 1 and heading == PRICE:
        return facts.price(items[0], with_stock=True) or facts.overview(items[0])
    tags = [each.price_tag if heading == PRICE else escaped(listed(each.values(heading))) for each in items]
    lines = [f"- {each.title}: {tag}".removesuffix(": ") for each, tag in zip(items, tags, strict=True)]
    ending = f"\n\nThere are {more:,} more. Tell me what matters to you, and I can narrow it down." if more else ""
    return (
        answer("We have these:\n\n" + "\n".join(lines) + ending, [each.price_source() for each in items])
        if items
        else None
    )
