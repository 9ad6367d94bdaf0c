"""Questions about a kind of product: what there is, what is within a limit, and which is the cheapest or lightest."""

import re
from dataclasses import replace

import numpy as np

from bot.markup import escaped
from bot.products import facts
from bot.products import questions as asks
from bot.products.attributes import NEAR, Attributes, covered
from bot.products.context import Reading
from bot.products.questions import Degree, Request
from bot.products.stockroom import Stockroom
from bot.products.wording import MOST_PRICES, Item, answer, label_of, listed, not_found
from bot.reply import Reply
from knowledge_base.catalogue.index import HEAD, Index, kinds_of
from knowledge_base.catalogue.products import column_key

PRICE = "price"
_EXCLUDING = re.compile(r"\b(not|no|non|without|except|isnt|arent|doesnt|dont|other than|apart from|besides)\b")
_ALL_OF_A_KIND = re.compile(r"\b(are|do|prices (of|for|on)) (your )?_")
_LISTING = re.compile(r"^(and )?(what|which) _|^_ \??$")


def browse(room: Stockroom, attributes: Attributes, reading: Reading) -> Reply | None:
    request, degree = reading.request, _degree(reading)
    pool = _pool(room, reading)
    if pool is None or reading.others or request.says(asks.POLICY):
        return None
    asked, ranked_by = request.rest, PRICE
    values = room.index.items["price"]
    for bound in request.bounds:
        heading = PRICE if bound.base is None else _column_in(room.index, pool, bound.base, asked)
        if heading is None:
            return None
        sizes = sizes_of(room.index, heading, pool)
        if sizes is None:
            return None
        asked = [word for word in asked if word not in covered(asked, heading)]
        pool = pool & (sizes >= bound.low) & (sizes <= bound.high)
    if degree:
        column = column_for(room.index, attributes, degree, request, asked)
        sizes = sizes_of(room.index, column[0], pool) if column else None
        if column is None or sizes is None:
            return None
        (ranked_by, asked), values = column, sizes
        pool = pool & ~np.isnan(values)
    for word in asked:
        described = room.index.strengths(word) > 0
        if not (described & pool).any():
            return None
        pool = pool & described
    if re.search(r"\b(in stock|available)\b", request.text):
        pool = pool & ~room.index.items["gone"]
    if re.search(r"\b(sale|offer|reduced|discounted)\b", request.text) and request.says(asks.EARLIER_PRICE):
        pool = pool & room.index.items["reduced"]
    if degree and not degree.is_superlative:
        own = values[room.index.places(reading.products)]
        pool = pool & (values > own.max() if degree.is_more else values < own.min())
    places = np.flatnonzero(pool)
    if not len(places):
        return not_found([]) if reading.products else None
    order = places[np.argsort(-values[places] if degree and degree.is_more else values[places], kind="stable")]
    if degree and degree.is_superlative:
        return _best(room, order[values[order] == values[order[0]]], degree, ranked_by)
    return _list(room, order[np.argsort(room.index.items["gone"][order], kind="stable")], ranked_by)


def _degree(reading: Reading) -> Degree | None:
    """With nothing to compare against, "which bike is lighter?" asks for the lightest."""
    degree = reading.request.degree
    is_open = reading.mention and len(reading.products) > 1 and reading.request.says(_LISTING)
    return replace(degree, is_superlative=True) if degree and is_open else degree


def _pool(room: Stockroom, reading: Reading) -> np.ndarray | None:
    """The variants to choose among, or None if this is no question about a kind of product."""
    index, request, mention, degree = room.index, reading.request, reading.mention, _degree(reading)
    if any(
        _EXCLUDING.search(clause)
        and ("_" in clause or "¤" in clause or (len(request.rest) > 0 and request.rest[-1] in clause))
        for clause in re.split(" [,.] ", request.text)
    ):
        return None
    if degree and not degree.is_superlative:
        if (
            len(reading.products) != 1
            or degree.of == "size"
            or not (request.says(asks.ANYTHING) or request.says(asks.SELLING) or "_" in request.text)
        ):
            return None
        heads = [index.having(HEAD, term) for item in room.items(reading.products) for term in kinds_of(item.product)]
        own = index.places(reading.products)
        return next((each for each in heads if (each & own).any() and (each & ~own).any()), None)
    is_limited = bool(degree or request.bounds)
    if mention:
        is_several = len(index.products(np.flatnonzero(mention.pool)[:5000], 2)) > 1
        is_definite = re.search(r"\b(the|this|that) _", request.text) or (
            mention.is_specific and len(reading.products) == 1 and not re.search(r"\b(any|what|which) _", request.text)
        )
        is_listing = (
            request.says(asks.SELLING) or request.says(_LISTING) or request.says(asks.STOCK)
        ) and not request.says(asks.PRICE)
        is_listing = is_listing or (request.says(asks.PRICE) and request.says(_ALL_OF_A_KIND))
        is_plain_list = (
            is_listing and not is_definite and (is_several or bool(request.rest)) and not request.says(asks.OPTIONS)
        )
        is_checking = bool(request.bounds) and not degree and len(reading.products) == 1 and "the _" in request.text
        return mention.pool if (is_limited and not is_checking) or is_plain_list else None
    if request.says(asks.PRONOUN) and not request.says(asks.ANYTHING):
        return None
    is_open = re.search(r"\b(anything|something)\b", request.text) and request.rest and not reading.is_sure
    is_shopping = request.says(asks.ANYTHING) or (not request.rest and (request.says(asks.SELLING) or degree))
    return index.alive if (is_limited and is_shopping) or is_open else None


def column_for(
    index: Index, attributes: Attributes, degree: Degree, request: Request, asked: list[str]
) -> tuple[str, list[str]] | None:
    """What is to be compared, and the words that are left over."""
    if degree.of == PRICE:
        return PRICE, asked
    measured = [each for each in index.headings if any(key == column_key(each) for key, _ in index.measures)]
    named = sorted(measured, key=lambda each: -len(covered([*asked, degree.of], each)))[:2]
    counts = [len(covered([*asked, degree.of], each)) for each in named]
    for heading in (
        attributes.by_words(asked, measured)
        or attributes.by_words([degree.of], measured)[: not covered(asked, "".join(named[:1]))]
    ):
        return heading, [word for word in asked if word not in covered(asked, heading)]
    if named and counts[0] and covered(asked, named[0]) and counts[1:] != counts[:1]:
        return named[0], [
            word for word in asked if word not in covered(asked, named[0]) and word not in ("lasts", "last")
        ]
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
        if key == column_key(heading) and pool[rows[:, 0].astype(int)].any()
    ]
    if len(found) != 1:
        return None
    sizes = np.full(len(pool), np.nan)
    sizes[found[0][:, 0].astype(int)] = found[0][:, 1]
    return sizes


def _column_in(index: Index, pool: np.ndarray, base: str, asked: list[str]) -> str | None:
    """The one column that a limit in such a unit can mean."""
    keys = {key for (key, unit), rows in index.measures.items() if unit == base and pool[rows[:, 0].astype(int)].any()}
    headings = [each for each in index.headings if column_key(each) in keys]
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
    lines = [
        f"- {': '.join(filter(None, [each.title, each.price_tag if heading == PRICE else escaped(listed(each.values(heading)))]))}"
        for each in items
    ]
    ending = f"\n\nThere are {more:,} more. Tell me what matters to you, and I can narrow it down." if more else ""
    return (
        answer("We have these:\n\n" + "\n".join(lines) + ending, [each.price_source() for each in items])
        if items
        else None
    )
