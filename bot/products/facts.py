"""Replies about one product: its price, stock, variants and attributes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from bot.markup import escaped
from bot.products.description import opening
from bot.products.wording import MOST_PRICES, STOCK, Item, answer, attribute_sentence, label_of, listed
from bot.reply import Reply
from knowledge_base.catalogue.products import Variant


def price(item: Item, with_stock: bool = False) -> Reply | None:
    prices = item.prices
    if not prices:
        return None
    if any(each.current_price is None for each in item.variants):
        item = replace(item, variants=[each for each in item.variants if each.current_price])
    if len(prices) == 1:
        short = prices[0].written(item.currency)
        text = f"{item.does('costs')} {item.money(prices[0])}."
    else:
        short = f"{prices[0].written(item.currency)} to {prices[-1].written(item.currency)}"
        groups = [
            [each for each in item.variants if (now := each.current_price) and now.amount == one.amount]
            for one in prices
        ]
        labels = [_label(item, group) for group in groups]
        if len(prices) < MOST_PRICES and all(labels):
            parts = [f"{item.money(one)} ({label})" for one, label in zip(prices, labels, strict=True)]
            text = f"{item.does('costs')} {listed(parts, 'or')}."
        else:
            options = listed([label_of(each) for each in item.product.options]) or "version"
            text = f"{item.does('costs')} from {escaped(short)}, depending on the {options}."
    if item.stock and (with_stock or item.stock != "in"):
        text += f" {_it_is(item)} {STOCK[item.stock]}."
    elif with_stock and (levels := _stock_by_variant(item)):
        text += f" {_it_is(item)} {levels}."
    return answer(text, [item.price_source()], short)


def earlier_price(item: Item) -> Reply | None:
    pairs = {(each.earlier_price, each.current_price) for each in item.variants}
    was, now = next(iter(pairs))
    if len(pairs) == 1 and was and now:
        text = f"{item.does('was')} {item.money(was)}, and the price is now {item.money(now)}."
        return answer(text, [item.source(was.text)], was.written(item.currency))
    reduced = [
        (each, was, now) for each in item.variants if (was := each.earlier_price) and (now := each.current_price)
    ]
    if reduced:
        parts = [f"from {item.money(was)} to {item.money(now)} ({_label(item, [each])})" for each, was, now in reduced]
        return answer(f"{item.does('is')} reduced {listed(parts)}.".replace(" ()", ""), [item.price_source()])
    if reply := price(item):
        reply.text += " I have no earlier price for it."
    return reply


def stock(item: Item, wants_count: bool) -> Reply | None:
    counts = [each.quantity for each in item.variants if each.stock == "in"]
    if wants_count and counts and all(counts):
        total = str(sum(filter(None, counts)))
        return answer(f"We have {total} of {item.the} in stock.", [item.source(total)], total)
    said = STOCK[item.stock] if item.stock else _stock_by_variant(item)
    if not said:
        return None
    return answer(f"{item.does('is')} {said}.", [item.source("")], STOCK.get(item.stock))


def options(item: Item) -> Reply | None:
    whole = replace(item, variants=item.product.variants)
    return attributes(whole, item.product.options)


def attributes(item: Item, headings: Sequence[str]) -> Reply | None:
    headings = [each for each in headings if item.values(each)]
    if not headings:
        return None
    text = " ".join(attribute_sentence(item, each) for each in headings)
    for option in (each for each in headings if each in item.product.options):
        stocked = {each.attributes.get(option) for each in item.variants if each.stock not in ("out", "discontinued")}
        gone = dict.fromkeys(
            value for each in item.variants if (value := each.attributes.get(option)) and value not in stocked
        )
        if gone:
            text += f" {listed([escaped(each) for each in gone])} {'are' if len(gone) > 1 else 'is'} out of stock."
    values = ", ".join(value for each in headings for value in item.values(each))
    return answer(text, [item.source(values)], values)


def overview(item: Item) -> Reply:
    priced, about = price(item), opening(item.product.description)
    parts = [priced.text if priced else f"We list {item.the}.", escaped(about)]
    if not about:
        shared = [each for each in item.variants[0].attributes if len(item.values(each)) == 1][:MOST_PRICES]
        parts += [f"{escaped(label_of(each).capitalize())}: {escaped(item.values(each)[0])}." for each in shared]
    return answer(" ".join(filter(None, parts)), [item.source(item.product.description.split("\n")[0])])


def _it_is(item: Item) -> str:
    return "They are" if item.does("is").endswith("are") else "It is"


def _label(item: Item, group: list[Variant]) -> str:
    """The shortest way to name these variants among the item's."""
    for option in item.product.options:
        values = dict.fromkeys(each.attributes.get(option, "") for each in group)
        if all(each in group for each in item.variants if each.attributes.get(option, "") in values):
            return listed([escaped(each) for each in replace(item, variants=group).values(option)], "or")
    return (
        "; ".join(filter(None, (escaped(item.product.label(each)) for each in group)))
        if len(group) <= MOST_PRICES
        else ""
    )


def _stock_by_variant(item: Item) -> str:
    groups: dict[str, list[Variant]] = defaultdict(list)
    for variant in item.variants:
        groups[variant.stock].append(variant)
    labels = {state: _label(item, groups[state]) for state in STOCK if state in groups}
    if "in" in labels and not labels["in"]:
        labels["in"] = "most versions" if 2 * len(groups["in"]) > len(item.variants) else "some versions"
    return listed([f"{STOCK[state]} in {label}" for state, label in labels.items() if label])
