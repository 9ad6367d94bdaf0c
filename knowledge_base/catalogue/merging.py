"""Works out what a file changes, without changing anything."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from knowledge_base.catalogue.importing import Incoming, options_of
from knowledge_base.catalogue.products import Product, Variant, column_key
from knowledge_base.errors import BadImport


@dataclass
class Plan:
    added: list[Product] = field(default_factory=list)
    updated: dict[int, tuple[Product, Product]] = field(default_factory=dict)
    """By the id of the row that is replaced: before, and after."""
    retired: dict[int, Product] = field(default_factory=dict)
    unchanged: int = 0


def plan(incoming: list[Incoming], existing: dict[int, Product], *, is_export: bool, retire: bool, feed: str) -> Plan:
    """A feed retires only what it brought."""
    result, matches = Plan(), _matches(incoming, existing)
    matched = set(matches.values())
    if retire:
        gone = ((key, old) for key, old in existing.items() if key not in matched)
        result.retired = {key: old for key, old in gone if not feed or old.feed == feed}
    if not is_export:
        _check_codes(
            incoming, (old for key, old in existing.items() if key not in matched and key not in result.retired)
        )
    for position, each in enumerate(incoming):
        key = matches.get(position)
        old = None if key is None else existing[key]
        new = _merged(each, old, keep_others=not (is_export or (retire and (not feed or not old or old.feed == feed))))
        new.feed = feed or new.feed
        if key is None or old is None:
            result.added.append(new)
        elif _is_same(new, old):
            result.unchanged += 1
        else:
            result.updated[key] = old, new
    return result


def _is_same(new: Product, old: Product) -> bool:
    return new.model_dump(exclude={"source"}) == old.model_dump(exclude={"source"})


def _matches(incoming: list[Incoming], existing: dict[int, Product]) -> dict[int, int]:
    """For a position in the file, the product that it updates: by handle, else by name, else by its codes."""
    by_handle = {old.handle: key for key, old in existing.items() if old.handle}
    by_name = {old.name.casefold(): key for key, old in existing.items()}
    by_codes = {codes: key for key, old in existing.items() if (codes := _codes(old))}
    matches: dict[int, int] = {}
    taken: set[int] = set()

    def named(new: Product) -> int | None:
        key = by_name.get(new.name.casefold())
        return None if key is None or (new.handle and existing[key].handle) else key

    for find in (lambda new: by_handle.get(new.handle), named, lambda new: by_codes.get(_codes(new))):
        for position, each in enumerate(incoming if existing else ()):
            if position not in matches and (key := find(each.product)) is not None and key not in taken:
                matches[position] = key
                taken.add(key)
    return matches


def _codes(product: Product) -> frozenset[str]:
    return frozenset(variant.sku.casefold() for variant in product.variants if variant.sku)


def _check_codes(incoming: list[Incoming], others: Iterable[Product]) -> None:
    owners = {code: f'"{old.name}" in the catalogue' for old in others for code in _codes(old)}
    for each in incoming:
        seen: dict[tuple[str, str], str] = {}
        for place, variant in zip(each.places, each.product.variants, strict=True):
            code, identity = variant.sku.casefold(), (variant.sku, each.product.label(variant))
            if code in owners:
                raise BadImport(f'{place} has the code "{variant.sku}", and so has {owners[code]}. Give each its own.')
            if identity in seen:
                raise BadImport(
                    f'{place} and {seen[identity]} are both "{each.product.name}", and disagree. '
                    "Remove one, or add a column such as Size or SKU that tells them apart."
                )
            seen[identity] = place[0].lower() + place[1:]
            if code:
                owners[code] = seen[identity]


def _merged(incoming: Incoming, old: Product | None, keep_others: bool) -> Product:
    new = incoming.product
    if old is None:
        return new.model_copy(update={"variants": [_updated(None, each) for each in new.variants]})
    variants: dict[int, Variant] = dict(enumerate(old.variants)) if keep_others else {}
    for offset, (place, variant) in enumerate(zip(incoming.places, new.variants, strict=True)):
        at = _counterpart(variant, new, old)
        if (
            at is None
            and keep_others
            and not variant.sku
            and not any(map(_by_key(variant).get, map(column_key, old.options + new.options)))
        ):
            raise BadImport(f'{place}: "{old.name}" has several variants. Add the SKU or option that says which.')
        if at is None and len(old.variants) == 1 and not old.variants[0].sku and new.options:
            variants.pop(0, None)  # A plain product has been split into variants.
        earlier = None if at is None else old.variants[at]
        if earlier is None and not old.published and "published" not in variant.model_fields_set:
            variant = variant.model_copy(update={"published": False})
        variants[len(old.variants) + offset if at is None else at] = _updated(earlier, variant)
    merged = old.model_copy(update={name: getattr(new, name) for name in new.model_fields_set})
    merged.variants = list(variants.values())
    merged.options = options_of(merged.variants, {*old.options, *new.options})
    return merged


def _by_key(variant: Variant) -> dict[str, str]:
    return {column_key(name): value.casefold() for name, value in variant.attributes.items()}


def _counterpart(variant: Variant, new: Product, old: Product) -> int | None:
    options, values = [column_key(name) for name in old.options + new.options], _by_key(variant)
    for at, earlier in enumerate(old.variants):
        if variant.sku and variant.sku.casefold() == earlier.sku.casefold():
            return at
    for at, earlier in enumerate(old.variants):
        theirs = _by_key(earlier)
        if variant.sku and earlier.sku and any(theirs.get(key, value) != value for key, value in values.items()):
            continue
        is_told_apart = options or len(old.variants) == len(new.variants) == 1
        if is_told_apart and all(theirs.get(key, "") == values.get(key, "") for key in options):
            return at
    return None


def _updated(old: Variant | None, new: Variant) -> Variant:
    """An empty cell clears its value. A column that the file lacks keeps it."""
    given = {name: value for name, value in new.attributes.items() if value}
    if old is None:
        return new if len(given) == len(new.attributes) else new.model_copy(update={"attributes": given})
    replaced = _by_key(new)
    kept = {name: value for name, value in old.attributes.items() if column_key(name) not in replaced}
    changes = {name: getattr(new, name) for name in new.model_fields_set}
    if "stock" in changes:
        changes.setdefault("quantity", None)
    if new.price and old.price and new.price.amount != old.price.amount:
        # An offer on the old price must not outlive it.
        changes = {"sale": None, "was": None} | changes
    if new.price and old.price and not new.price.currency:
        changes["price"] = new.price.model_copy(update={"currency": old.price.currency})
    return old.model_copy(update=changes | {"attributes": kept | given})
