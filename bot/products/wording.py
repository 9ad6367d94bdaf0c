"""A product as the customer means it, and the sentences that are said of it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from textwrap import shorten

from bot import phrases
from bot.markup import escaped
from bot.reply import Button, Card, Reply, ReplyKind, Source
from knowledge_base.catalogue import cells
from knowledge_base.catalogue.products import Price, Product, Variant
from knowledge_base.catalogue.units import attribute_key, split_heading, with_unit
from knowledge_base.catalogue.words import alike, stem, terms

WHICH_ONE, NOT_FOUND = phrases.WHICH_PRODUCT, phrases.NOT_IN_CATALOGUE
MOST_VALUES, MOST_PRICES, MOST_OFFERS = 12, 4, 3
CONFIDENCE = 0.95
LONGEST_SUMMARY = 140
STOCK = {"in": "in stock", "out": "out of stock", "backorder": "on back order", "discontinued": "discontinued"}
_PHRASES = {"weight": "weighs", "colour": "comes in", "color": "comes in", "brand": "is by", "material": "is made of"}


@dataclass(frozen=True)
class Item:
    product: Product
    variants: list[Variant]
    """Those that the customer may mean."""
    currency: str
    chosen_by: frozenset[str] = frozenset()
    """The words of the message that chose them."""

    def choosing(self, tokens: Sequence[str], ignoring: Iterable[str] = ()) -> "Item":
        """Narrows the variants to those whose options the message names."""
        left = list(tokens)
        for term in terms(self.product.name):
            left = _without_one(left, term)
        variants, used = self.variants, set()
        for option in (each for each in self.product.options if each not in ignoring):
            values = {each.attributes.get(option, "") for each in self.product.variants} - {""}
            hits = {value: _naming(left, with_unit(option, value)) for value in values}
            best = max((score for score, _ in hits.values()), default=0)
            wanted = {value for value, (score, _) in hits.items() if score and score == best}
            if wanted:
                variants = [each for each in variants if each.attributes.get(option) in wanted]
                used |= {word for value in wanted for word in hits[value][1]}
        return replace(self, variants=variants, chosen_by=frozenset(used))

    @property
    def name(self) -> str:
        return f"**{escaped(self.product.name)}**"

    @property
    def title(self) -> str:
        """With the options that all its variants share, if the customer has narrowed them."""
        is_narrowed = len(self.variants) < len(self.product.variants)
        shared = [values[0] for option in self.product.options if len(values := self.values(option)) == 1]
        return f"{self.name} ({escaped(', '.join(shared))})" if shared and is_narrowed else self.name

    @property
    def the(self) -> str:
        has_article = re.match(r"(the|an?|product|item) |\w$", self.product.name, re.IGNORECASE)
        return self.title if has_article else f"the {self.title}"

    def does(self, verb: str) -> str:
        """The subject with a verb that agrees: "The earrings cost"."""
        last = re.findall(r"[^\W\d]{3,}", re.split(r" (?:with|for|in|of) |[,(]", self.product.name)[0])[-1:]
        if re.search(r"[^sui']s$", "".join(last)) and "".join(last).lower() not in ("mens", "womens", "kids", "lens"):
            first, _, more = verb.partition(" ")
            verb = f"{({'is': 'are', 'has': 'have', 'was': 'were'}).get(first, first.removesuffix('s'))} {more}".strip()
        return f"{self.the[0].upper()}{self.the[1:]} {verb}"

    def values(self, heading: str) -> list[str]:
        found = [(name, value) for each in self.variants for name, value in each.attributes.items()]
        same = [(name, value) for name, value in found if attribute_key(name) == attribute_key(heading)]
        column = heading if heading in dict(same) else "".join(name for name, _ in same[:1])
        return list(dict.fromkeys(with_unit(name, value) for name, value in same if name == column))

    def money(self, price: Price) -> str:
        return escaped(price.written(self.currency))

    @property
    def prices(self) -> list[Price]:
        found = {price.amount: price for each in self.variants if (price := each.current_price)}
        return [found[amount] for amount in sorted(found)]

    @property
    def price_tag(self) -> str:
        """For a list."""
        prices = self.prices
        tag = f"{'from ' if len(prices) > 1 else ''}{self.money(prices[0])}" if prices else ""
        return ", ".join(filter(None, [tag, STOCK[self.stock] if self.stock not in ("", "in") else ""]))

    @property
    def stock(self) -> str:
        """The state that all its variants share, if they do."""
        states = {each.stock for each in self.variants}
        return states.pop() if len(states) == 1 else ""

    def source(self, quote: str) -> Source:
        product = self.product
        return Source(
            document=product.source,
            title=product.name,
            page=None,
            url=product.url or None,
            product=product.name,
            quote=quote or product.name,
            card=self.card,
        )

    @property
    def card(self) -> Card:
        prices, is_one_variant = self.prices, len(self.variants) == 1 < len(self.product.variants)
        opening = shorten(self.product.description.split("\n")[0], LONGEST_SUMMARY, placeholder="…")
        return Card(
            price=f"{'from ' if len(prices) > 1 else ''}{prices[0].written(self.currency)}" if prices else "",
            stock=STOCK.get(self.stock, ""),
            summary=self.product.label(self.variants[0]) if is_one_variant else opening,
        )

    def price_source(self) -> Source:
        return self.source(", ".join(price.text for price in self.prices[:MOST_PRICES]))


def _without_one(tokens: list[str], term: str) -> list[str]:
    at = next((at for at, token in enumerate(tokens) if stem(token) == term), len(tokens))
    return tokens[:at] + tokens[at + 1 :]


def _naming(tokens: list[str], value: str) -> tuple[float, set[str]]:
    """How fully the tokens name an option's value, and which of them do."""
    wanted = terms(value)
    spellings = [alike(term) | set(re.findall(r"^[\d.]+(?=[a-z]{4})", term)) for term in wanted]
    used = [
        {token for token in tokens if stem(token) in each and (token != "a" or len(wanted) == 1)} for each in spellings
    ]
    count = sum(map(bool, used))
    return (count + (count == len(wanted)) if count else 0), set().union(*used)


def listed(parts: Sequence[str], last: str = "and") -> str:
    if len(parts) > MOST_VALUES:
        return f"{', '.join(parts[:MOST_VALUES])} and {len(parts) - MOST_VALUES} more"
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def label_of(heading: str) -> str:
    """As it would stand within a sentence."""
    name = split_heading(heading)[0].removesuffix(" option")
    return escaped(" ".join(word.lower() if word.istitle() or len(word) > 4 else word for word in name.split()))


def attribute_sentence(item: Item, heading: str) -> str:
    label, values = label_of(heading), [escaped(each) for each in item.values(heading)]
    value = listed(values, "or").rstrip(".")
    if heading in item.product.options and len(values) > 1:
        return (
            f"{item.does('comes in')} {value}."
            if label in ("size", "colour", "color")
            else f"{item.does('comes')} with a choice of {label}: {value}."
        )
    if len(values) > 1:
        by_variant = {item.product.label(each): each.attributes.get(heading) for each in item.variants}
        parts = [
            f"{escaped(with_unit(heading, text))} ({escaped(name)})"
            for name, text in by_variant.items()
            if text and name
        ]
        value = listed(parts, "or") if 1 < len(parts) <= MOST_PRICES else f"{value}, depending on the version"
    if value.casefold() in cells.YES_OR_NO:
        return f"{item.does('is')} listed as “{label}: {value}”."
    if label in _PHRASES:
        return f"{item.does(_PHRASES[label])} {value}."
    if re.search(r" (in|for|by|of|with|from)$", label):
        return f"{item.does('is')} {label} {value}."
    return f"The {label} of {item.the} {'are' if re.search('[^sui]s$', label.split(' of ')[0]) else 'is'} {value}."


def answer(
    text: str, sources: Sequence[Source], short_answer: str | None = None, confidence: float = CONFIDENCE
) -> Reply:
    return Reply(
        kind="answer",
        text=text,
        short_answer=short_answer,
        confidence=confidence,
        route="catalogue",
        sources=list(sources),
    )


def together(replies: Sequence[Reply | None]) -> Reply | None:
    """One answer from several, unless any is lacking."""
    found = [each for each in replies if each]
    if len(found) < len(replies):
        return None
    return answer(" ".join(each.text for each in found), [source for each in found for source in each.sources])


def which_one(items: Sequence[Item], has_more: bool) -> Reply:
    names = listed([each.the for each in items], "or")
    return _offering(
        "clarify", f"{WHICH_ONE}: {names}?{' If it is another, tell me its name.' if has_more else ''}", items
    )


def not_found(near: Sequence[Item]) -> Reply:
    offer = f"Did you mean {listed([each.the for each in near], 'or')}? Or I can" if near else "I can"
    return _offering("decline", f"{NOT_FOUND}. {offer} pass you to a person.", near)


def _offering(kind: ReplyKind, text: str, items: Sequence[Item]) -> Reply:
    labels = dict.fromkeys([*(each.product.name for each in items), phrases.PERSON_BUTTON])
    buttons, sources = [Button(label=label) for label in labels], [each.price_source() for each in items]
    return Reply(kind=kind, text=text, confidence=0, route="catalogue", buttons=buttons, sources=sources)
