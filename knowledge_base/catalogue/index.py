"""What one process knows of the published products: their terms, prices and measurements, a place for each variant."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from knowledge_base.catalogue import cells
from knowledge_base.catalogue.products import Product, Variant
from knowledge_base.catalogue.units import attribute_key, measure, split_heading, with_unit
from knowledge_base.catalogue.words import ASKING_WORDS, SMALL_WORDS, alike, code, stem, terms, words

# A posting's key is one of these letters and a term. A head says what the product is: the sleeve in "Laptop Sleeve".
NAME, CODE, OPTION, KIND, DETAIL, HEAD, RELATED = "ncokdhr"
STRENGTHS = {DETAIL: 0.3, KIND: 0.65, OPTION: 0.8, NAME: 1.0, CODE: 3.0}
STRONG = 0.55
# Who a product is for must be in its name, kind or options. A bike that takes "a child seat" is no child's bike.
WEARERS = {term for word in ("men", "women", "kids", "baby", "boy", "girl") for term in alike(stem(word))}
RELATIONS = ("accessory_of", "compatible_with", "replaced_by")
ITEM = np.dtype(
    [
        ("id", "i8"),
        ("variant", "i4"),
        ("name_size", "i4"),
        ("price", "f8"),
        ("currency", "U4"),
        ("reduced", "?"),
        ("gone", "?"),
    ]
)
_DENIED = re.compile(r"\b(?:not|no|non|without|never|isn.t|free (?:of|from))\b[^.,;\n]*", re.IGNORECASE)
_AFTER_HEAD = re.compile(
    r"[,.;:(\n]| [-–—] | (?:with|for|in|on|that|which|to|from|by|of|is|has|made) | \w+ed (?:with|in|from|by|to) ",
    re.IGNORECASE,
)
_PARTS = re.compile("accessor|parts|spares", re.IGNORECASE)
_MEASURED = re.compile(r"([\d.]+)[a-z]{3,}")
_OFTEN_ASKED = ("much", "many", "what", "which", "does", "colour", "colours", "sizes", "weigh", "delivery")
LONGEST_LEAD = 8


@dataclass(frozen=True)
class Index:
    """It never changes, so that questions need no lock. `updated` shares what it can with the index before."""

    revision: int = -1
    currency: str = ""
    public: frozenset[str] = frozenset()
    headings: tuple[str, ...] = ()
    """Of every attribute, public or not."""
    items: np.ndarray = field(default_factory=lambda: np.empty(0, ITEM))
    alive: np.ndarray = field(default_factory=lambda: np.empty(0, bool))
    known: frozenset[int] = frozenset()
    names: dict[int, str] = field(default_factory=dict)
    postings: dict[str, np.ndarray] = field(default_factory=dict)
    measures: dict[tuple[str, str], np.ndarray] = field(default_factory=dict)
    """For an attribute's key and a base unit, rows of place and size."""
    spellings: frozenset[str] = frozenset()
    joints: frozenset[tuple[str, str]] = frozenset()
    """Neighbouring words of a name, of which one is a small word, as in "watering can"."""
    unlisted: dict[int, tuple[str, ...]] = field(default_factory=dict)
    """The name and codes of each unpublished product."""

    def updated(self, live: list[int], added: Iterable[tuple[int, Product]]) -> "Index":
        batch, known = _Batch(self), frozenset(live)
        for key, product in added:
            batch.add(key, product)
        items = np.concatenate([self.items, np.array(batch.items, ITEM)])
        return replace(
            self,
            items=items,
            alive=np.isin(items["id"], live),
            known=known,
            names={key: name for key, name in (self.names | batch.names).items() if key in known},
            postings=self.postings
            | {key: _joined(self.postings.get(key), new, "i4") for key, new in batch.postings.items()},
            measures=self.measures
            | {key: _joined(self.measures.get(key), new, "f8") for key, new in batch.measures.items()},
            spellings=self.spellings | batch.spellings,
            joints=self.joints | batch.joints,
            unlisted={key: each for key, each in (self.unlisted | batch.unlisted).items() if key in known},
        )

    @cached_property
    def unlisted_codes(self) -> set[str]:
        return {code(text) for texts in self.unlisted.values() for text in texts}

    @cached_property
    def unlisted_pairs(self) -> set[tuple[str, str]]:
        return {pair for texts in self.unlisted.values() for pair in pairwise(terms(texts[0]))}

    @cached_property
    def by_initial(self) -> dict[str, list[str]]:
        """The words that a misspelt one may stand for."""
        grouped = defaultdict(list)
        for word in sorted(self.spellings.union(ASKING_WORDS, _OFTEN_ASKED, *map(words, self.headings))):
            grouped[word[0]].append(word)
        return dict(grouped)

    def has(self, term: str, fields: Iterable[str] = STRENGTHS) -> bool:
        return any(
            self.alive[self.postings[key]].any() for key in (each + term for each in fields) if key in self.postings
        )

    def having(self, field: str, term: str) -> np.ndarray:
        found = np.zeros(len(self.alive), bool)
        for each in alike(term):
            found[self.postings.get(field + each, [])] = True
        return found & self.alive

    def strengths(self, word: str) -> np.ndarray:
        """How well the word names each variant."""
        found, term = np.zeros(len(self.alive), np.float32), stem(word)
        for each_field, strength in STRENGTHS.items():
            if each_field == DETAIL and term in WEARERS:
                continue
            for synonym in () if each_field in (DETAIL, CODE) and len(term) < 2 else alike(term) - {term}:
                if len(synonym) > 1 or each_field == OPTION:
                    found[self.postings.get(each_field + synonym, [])] = strength * 0.92
            found[self.postings.get(each_field + (code(word) if each_field == CODE else term), [])] = strength
        return found * self.alive

    def products(self, chosen: np.ndarray, most: int | None = None) -> list[int]:
        """The ids behind a mask, or behind places in their order."""
        ids = self.items["id"][chosen]
        return [int(each) for each in ids[np.sort(np.unique(ids, return_index=True)[1])][:most]]

    def places(self, ids: Iterable[int]) -> np.ndarray:
        return np.isin(self.items["id"], list(ids))

    def called(self, text: str) -> list[int]:
        """The products with exactly this code or name."""
        return self.products(self.having(CODE, code(text))) or self.with_name(terms(text))

    def with_name(self, name: tuple[str, ...]) -> list[int]:
        places = self.postings.get(f"={' '.join(name)}")
        return [] if places is None else self.products(places[self.alive[places]])


def _joined(old: np.ndarray | None, new: list[int] | list[tuple[int, float]], dtype: str) -> np.ndarray:
    return np.array(new, dtype) if old is None else np.concatenate([old, np.array(new, dtype)])


class _Batch:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.items: list[tuple[object, ...]] = []
        self.names: dict[int, str] = {}
        self.postings: dict[str, list[int]] = defaultdict(list)
        self.measures: dict[tuple[str, str], list[tuple[int, float]]] = defaultdict(list)
        self.spellings: set[str] = set()
        self.joints: set[tuple[str, str]] = set()
        self.unlisted: dict[int, tuple[str, ...]] = {}

    def add(self, key: int, product: Product) -> None:
        if not product.published:
            self.unlisted[key] = (product.name, *(variant.sku for variant in product.variants))
            return
        product.keep_public(self._index.public)
        self.names[key], name = product.name, words(product.name)
        self.joints.update(pair for pair in pairwise(name) if not SMALL_WORDS.isdisjoint(pair))
        self.spellings.update(filter(str.isalpha, [*name, *words(" ".join(product.categories))]))
        shared = _product_keys(product, name)
        name_size = len({stem(word) for word in name if word not in SMALL_WORDS}) or 1
        for number, variant in enumerate(product.variants):
            place, price = len(self._index.items) + len(self.items), variant.current_price
            for each in shared | self._variant_keys(product, variant, place):
                self.postings[each].append(place)
            amount, sign = (price.amount, price.sign(self._index.currency)) if price else (np.nan, "")
            amount = np.nan if variant.stock == "discontinued" else amount  # It is never "the cheapest".
            is_gone = variant.stock in ("out", "discontinued")
            self.items.append((key, number, name_size, amount, sign, bool(variant.earlier_price), is_gone))

    def _variant_keys(self, product: Product, variant: Variant, place: int) -> set[str]:
        keys = {CODE + each for each in (code(variant.sku), code(variant.barcode)) if _is_distinctive(each)}
        for heading, value in variant.attributes.items():
            keys |= _attribute_keys(heading, value, heading in product.options)
            if size := measure(with_unit(heading, value)):
                self.measures[attribute_key(heading), size.base].append((place, size.size))
        return keys


def _is_distinctive(code: str) -> bool:
    """A row number, or a code that is a plain word, would turn up in questions by chance."""
    return len(code) >= (4 if code.isdigit() else 6 if code.isalpha() else 2)


def _keys(field: str, found: Sequence[str]) -> set[str]:
    keys = {field + term for term in found}
    if field != DETAIL:  # "The 27" may be all that is said of a 27 inch screen.
        sizes = (_MEASURED.fullmatch(term) for term in found if term[0].isdigit())
        keys.update((KIND if field == NAME else field) + size[1] for size in sizes if size)
    return keys


def _heads(text: str) -> set[str]:
    parts = re.split(r" (?:and|&) |/", _AFTER_HEAD.split(text, 1)[0], flags=re.IGNORECASE)
    return {HEAD + term for part in parts for term in [each for each in terms(part) if each.isalpha()][-1:]}


def kinds_of(product: Product) -> list[str]:
    """What it is, the most particular term first."""
    levels = [level.strip() for category in product.categories for level in reversed(category.split(">"))]
    names = [product.name] if product.name[-1].isalpha() else []  # "Aria 16" does not say what it is.
    return [key.removeprefix(HEAD) for text in (*names, *levels) for key in sorted(_heads(text))]


def _product_keys(product: Product, name: list[str]) -> set[str]:
    named = [stem(word) for word in name]
    keys = _keys(NAME, named) | _heads(product.name) | {f"={' '.join(named)}"}
    for category in product.categories:
        keys |= _category_keys(category)
    keys |= _keys(KIND, terms(" , ".join(product.tags)))
    description = _DENIED.sub("", product.description)
    keys |= _keys(DETAIL, terms(description))
    # A description's opening words tend to say what the thing is.
    if len(lead := terms(_AFTER_HEAD.split(description, 1)[0])) <= LONGEST_LEAD:
        keys |= _keys(KIND, lead)
    for relation in RELATIONS:
        for target in getattr(product, relation):
            keys.add(f"{RELATED}{relation} {code(target)}")
    return keys


@lru_cache(10_000)
def _category_keys(category: str) -> frozenset[str]:
    levels = category.split(">")
    # What stands under "Laptops > Accessories" is no laptop.
    start = max((at for at, level in enumerate(levels) if _PARTS.search(level)), default=0)
    return frozenset(_keys(KIND, terms(category)).union(*(_heads(level.strip()) for level in levels[start:])))


@lru_cache(50_000)
def _attribute_keys(heading: str, value: str, is_option: bool) -> frozenset[str]:
    name = split_heading(heading)[0]
    if value.casefold() in cells.YES - {"1"} and not is_option:
        return frozenset(_keys(DETAIL, terms(name)))
    is_kind = name.casefold() in ("brand", "manufacturer", "colour", "color", "model", "size", "material", "author")
    said = terms(_DENIED.sub("", with_unit(heading, value)))
    return frozenset(_keys(OPTION if is_option else KIND if is_kind else DETAIL, said))
