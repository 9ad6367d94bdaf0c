"""Turns a sheet's records into products. Only the fields that the file has are set, so an update keeps the rest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from knowledge_base.catalogue import cells
from knowledge_base.catalogue.columns import roles_of
from knowledge_base.catalogue.products import Product, Variant
from knowledge_base.catalogue.sheets import NO_NAME, Record, Sheet
from knowledge_base.catalogue.units import UNITS
from knowledge_base.errors import BadImport

LONGEST_NAME = 300
LONGEST_CELL = 100_000
_OPTION = re.compile(r"colou?r|size|flavou?r|variant|option|style|finish|capacity|storage|scent|pack", re.IGNORECASE)
_LISTS = ("categories", "tags", "accessory_of", "compatible_with", "replaced_by")
_PRICES = ("price", "sale", "was")


@dataclass(slots=True)
class Incoming:
    product: Product
    places: list[str]
    """One for each variant."""


class Importer:
    def __init__(self, sheet: Sheet, source: str) -> None:
        self._sheet, self._source = sheet, source
        self.headings = sheet.headings
        self.roles = {each: role for each, role in roles_of(self.headings).items() if self._suits(each, role)}
        self._column = {role: heading for heading, role in self.roles.items()}
        if "name" not in self._column:
            raise BadImport(NO_NAME)
        self.attributes = [each for each in self.headings if each not in self.roles]
        priced = [self._column[role] for role in _PRICES if role in self._column]
        self._mark = cells.decimal_mark({record.get(each, "") for _, record in sheet.records for each in priced})
        self._currency = next(filter(None, map(cells.currency_in, priced)), "")

    def _suits(self, heading: str, role: str) -> bool:
        if role == "sku" and heading.casefold().endswith("id"):
            # Row numbers start again in the next file, where they would be taken for the same products.
            return not all(map(str.isdigit, self.samples(heading)))
        # A "Quantity" of 500 g is no stock level.
        return role != "quantity" or not any(
            re.sub(r"^[\d.,]+ ?", "", each).lower() in UNITS for each in self.samples(heading)
        )

    def samples(self, heading: str, most: int = 200) -> list[str]:
        found: dict[str, None] = {}
        for _, record in self._sheet.records:
            if value := record.get(heading):
                found[value] = None
                if len(found) == most:
                    break
        return list(found)

    def products(self) -> Iterator[Incoming]:
        groups: dict[tuple[str, str], list[tuple[str, Record]]] = {}
        for place, record in self._sheet.records:
            name, handle = self._cell(record, "name"), self._cell(record, "handle")
            if not name and ("handle", handle) not in groups:
                raise BadImport(f'{place} has no "{self._column["name"]}". Fill it in, or remove the row.')
            if len(name) > LONGEST_NAME or max(map(len, record.values())) > LONGEST_CELL:
                limits = f"A name may have {LONGEST_NAME} characters, and any other cell {LONGEST_CELL:,}"
                raise BadImport(f"{place} has a cell that is too long. {limits}.")
            if "\0" in "".join(record.values()):
                raise BadImport(f"{place} has a NUL character. Remove it.")
            key = ("handle", handle) if handle else ("name", " ".join(name.casefold().split()))
            groups.setdefault(key, []).append((place, record))
        return map(self._product, groups.values())

    def _cell(self, record: Record, role: str) -> str:
        return record.get(self._column.get(role, ""), "")

    def _product(self, rows: list[tuple[str, Record]]) -> Incoming:
        if len(rows) > 1:
            rows = list({tuple(record.items()): (place, record) for place, record in rows}.values())
        given: dict[str, str] = {}
        for _, record in rows:
            for role, heading in self._column.items():
                if heading in record and not given.get(role):
                    given[role] = record[heading]
        fields: dict[str, Any] = {role: cells.items(given[role]) for role in _LISTS if role in given}
        if given.get("subcategories"):
            fields["categories"] = [" > ".join([*fields.get("categories", [])[:1], given["subcategories"]])]
        if "description" in given or "summary" in given:
            texts = (cells.plain_text(given.get(role, "")) for role in ("summary", "description"))
            fields["description"] = "\n".join(dict.fromkeys(filter(None, texts)))
        if "url" in given:
            fields["url"] = given["url"] if re.fullmatch(r"https?://\S+", given["url"], re.IGNORECASE) else ""
        if given.get("handle"):
            fields["handle"] = given["handle"]
        variants = [self._variant(place, record, rows[0][1]) for place, record in rows]
        name = " ".join(given["name"].split())
        product = Product(name=name, source=self._source, variants=variants, **fields)
        product.options = options_of(variants, self._sheet.options)
        return Incoming(product, [place for place, _ in rows])

    def _variant(self, place: str, record: Record, first: Record) -> Variant:
        fields: dict[str, Any] = {}
        for heading, role in self.roles.items():
            if heading in record:
                try:
                    self._read(
                        fields,
                        role,
                        record[heading] or (first.get(heading, "") if role in ("shown", "status", "unshown") else ""),
                        record,
                    )
                except cells.BadCell as problem:
                    raise BadImport(f'{place}: "{record[heading][:60]}" under "{heading}" {problem}.') from None
        fields["attributes"] = {
            heading: "" if text.casefold() in cells.BLANK else text
            for heading, text in record.items()
            if heading not in self.roles
        }
        return Variant(**fields)

    def _read(self, fields: dict[str, Any], role: str, text: str, record: Record) -> None:
        if role in ("sku", "barcode"):
            fields[role] = text.lstrip("'")  # Shopify puts an apostrophe before digits.
        elif role in _PRICES:
            fields[role] = cells.price(text, self._mark, self._cell(record, "currency") or self._currency)
            if role == "sale" and fields[role] and not fields[role].amount:
                fields[role] = None
        elif role in ("sale_starts", "sale_ends"):
            fields[role] = cells.moment(text, end_of_day=role == "sale_ends")
        elif role in ("quantity", "availability"):
            state, quantity = cells.stock(text)
            if role == "quantity" or (quantity or 0) > 1:
                fields["quantity"] = quantity
            fields["stock"] = state or fields.get("stock", "")
        elif role in ("shown", "status", "unshown", "discontinued"):
            self._read_flag(fields, role, text.casefold())

    def _read_flag(self, fields: dict[str, Any], role: str, text: str) -> None:
        if text == "discontinued" or (role == "discontinued" and text in cells.YES):
            fields["stock"] = "discontinued"
        elif role == "status" and text in ("in stock", "out of stock", "sold out", "backorder"):
            fields["stock"] = cells.stock(text)[0]
        if role == "unshown":
            fields["published"] = fields.get("published", True) and (not text or text in cells.NO)
        elif role != "discontinued":
            # Under "Published", an empty cell is a box left unticked.
            is_shown = cells.is_shown(text) if text else role == "status"
            fields["published"] = fields.get("published", True) and is_shown


def options_of(variants: list[Variant], declared: set[str]) -> list[str]:
    """The attributes that tell the variants apart: those named like options, and as many others as it takes."""
    if len(variants) == 1:
        return []
    names = dict.fromkeys(name for variant in variants for name in variant.attributes)
    varying = [name for name in names if len({variant.attributes.get(name, "") for variant in variants}) > 1]
    options = [name for name in varying if (name in declared if declared else _OPTION.search(name))]

    def kinds(names: list[str]) -> int:
        return len({tuple(map(variant.attributes.get, names)) for variant in variants})

    for name in varying:
        if kinds([*options, name]) > kinds(options):
            options.append(name)
    return options
