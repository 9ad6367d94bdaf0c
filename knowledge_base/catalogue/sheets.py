"""Brings spreadsheets, JSON, and Shopify's and WooCommerce's exports to one shape: a record for each variant."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from knowledge_base.catalogue import cells
from knowledge_base.catalogue.columns import is_header, roles_of
from knowledge_base.catalogue.products import column_key
from knowledge_base.catalogue.units import UNITS
from knowledge_base.errors import BadImport
from knowledge_base.spreadsheets import read_table

SUFFIXES = (".csv", ".tsv", ".xlsx", ".json")
MOST_ROWS = 500_000
MOST_COLUMNS = 1_000
NO_NAME = 'The file has no column for the product\'s name. Call it "Name" or "Title".'
Record = dict[str, str]


@dataclass
class Sheet:
    records: list[tuple[str, Record]]
    """Each with its place in the file, such as "Row 7"."""
    is_export: bool = False
    """A shop system's export lists all of a product's variants, and may use a SKU twice."""
    internal: set[str] = field(default_factory=set)
    """The columns that such a system keeps for itself."""
    options: set[str] = field(default_factory=set)

    @property
    def headings(self) -> list[str]:
        return list(
            dict.fromkeys(heading for keys in dict.fromkeys(tuple(r) for _, r in self.records) for heading in keys)
        )


def read_sheet(name: str, content: bytes) -> Sheet:
    suffix = PurePath(name).suffix.lower()
    if suffix not in (*SUFFIXES, ".txt"):
        raise BadImport("A catalogue must be a CSV, TSV, XLSX or JSON file. Save it as one of those.")
    sheet = Sheet(_from_json(content) if suffix == ".json" else _from_table(name, content))
    if not sheet.records:
        raise BadImport("The file has no products in it, so nothing was changed.")
    headings = {column_key(heading): heading for heading in sheet.headings}
    if len(sheet.records) > MOST_ROWS or len(headings) > MOST_COLUMNS:
        raise BadImport(f"A file may have {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns. Split it.")
    if not is_header(list(headings)):
        raise BadImport(NO_NAME)
    if {"handle", "url handle"} & headings.keys() and {"option1 value", "variant price"} & headings.keys():
        return _from_shopify(sheet, headings)
    if {"type", "regular price"} <= headings.keys() and {"parent", "in stock?"} & headings.keys():
        return _from_woocommerce(sheet, headings)
    return sheet


def _from_table(name: str, content: bytes) -> list[tuple[str, Record]]:
    table = read_table(name, content, is_header)
    if table is None:
        raise BadImport(NO_NAME)
    headings = [each.strip() for each in table.columns]
    for key, count in Counter(map(column_key, filter(None, headings))).items():
        if count > 1:
            raise BadImport(f'Two columns are called "{key}". Rename or remove one.')
    rows = [(row.place, [cell.strip().replace("\xa0", " ") for cell in row.cells]) for row in table.rows]
    if rows and re.fullmatch(r"((grand |sub)?totals?|sum):?", next(filter(None, rows[-1][1]), ""), re.IGNORECASE):
        rows.pop()
    if rows and all(cell in cells.BLANK or _is_unit(cell.strip("()[]")) for cell in rows[0][1]):
        units = (cell.strip("()[]") for cell in rows.pop(0)[1])
        headings = [
            f"{each} ({unit})" if each and unit not in cells.BLANK and not each.endswith(")") else each
            for each, unit in zip(headings, units, strict=True)
        ]
    return [(place, {each: cell for each, cell in zip(headings, row, strict=True) if each}) for place, row in rows]


def _is_unit(text: str) -> bool:
    return text.lower() in UNITS or text == "%" or text == cells.currency_in(text)


def _from_json(content: bytes) -> list[tuple[str, Record]]:
    try:
        # Numbers stay text, so that 12.50 keeps its zero.
        found = json.loads(content, parse_float=str, parse_int=str, parse_constant=str)
        if isinstance(found, dict):
            lists = [each for each in found.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
            found = found.get("products", lists[0] if len(lists) == 1 else None)
        if not isinstance(found, list) or not all(isinstance(each, dict) for each in found):
            raise BadImport('The JSON must be a list of products, such as [{"name": "Mug", "price": 9.50}].')
        return [
            (f"Product {number}", record) for number, each in enumerate(found, 1) for record in _json_variants(each)
        ]
    except (ValueError, RecursionError) as error:
        raise BadImport(f"The file is not valid JSON: {error}.") from None


def _json_variants(product: dict[str, Any]) -> list[Record]:
    variants = product.get("variants")
    if not (variants and isinstance(variants, list) and all(isinstance(each, dict) for each in variants)):
        return [_flattened(product)]
    shared = _flattened({key: value for key, value in product.items() if key not in ("variants", "id", "sku")})
    return [
        shared | {"Variant" if is_header([key]) else key: value for key, value in _flattened(each).items()}
        for each in variants
    ]


def _flattened(fields: dict[str, Any], prefix: str = "") -> Record:
    record: Record = {}
    for key, value in fields.items():
        heading = prefix if key in ("amount", "value") and prefix else f"{prefix} {key}".strip()
        if isinstance(value, dict):
            # The outer name stays in the heading, so that {"supplier": {"name": ...}} is seen to be internal.
            is_group = key.casefold() in ("attributes", "specs", "specifications", "options", "properties")
            record |= _flattened(value, prefix if is_group else heading)
        elif isinstance(value, list):
            record[heading] = ", ".join(each for each in value if isinstance(each, str))
        else:
            record[heading] = {True: "Yes", False: "No", None: ""}.get(value, value).strip()
    if prefix and f"{prefix} unit" in record and prefix in record:
        record[prefix] += f" {record.pop(f'{prefix} unit')}"
    return {
        key.encode(errors="replace").decode(): text.encode(errors="replace").decode() for key, text in record.items()
    }


def _from_shopify(sheet: Sheet, headings: dict[str, str]) -> Sheet:
    """Only a product's first row has its title, and the names of its options. Some rows only add a picture."""

    def cell(record: Record, *keys: str) -> str:
        return next((record.get(headings[key], "") for key in keys if key in headings), "")

    roles = roles_of(list(headings.values()))
    column = {role: heading for heading, role in roles.items()}
    shared = [each for each, role in roles.items() if role in ("name", "shown", "status")]
    metafields = {each: each.split(" (")[0] for each in headings.values() if "(product.metafields." in each}
    used = re.compile(r"option\d .*|vendor|variant grams|weight value \(grams\)")
    internal = {
        each for key, each in headings.items() if not (each in roles or each in metafields or used.fullmatch(key))
    }
    untracked = [each for _, each in sheet.records if not cell(each, "variant inventory tracker", "inventory tracker")]
    # Shopify writes 0 for stock that it does not track. Other figures there show that the shop does keep count.
    is_counted = any(re.match("[1-9]", each.get(column.get("quantity", ""), "")) for each in untracked)
    for record in () if is_counted else untracked:
        record[column.get("quantity", "Stock")] = ""

    result, firsts = Sheet([], is_export=True, internal=internal), dict[str, Record]()
    for place, row in sheet.records:
        first = firsts.setdefault(row.get(column["handle"], ""), row)
        if row is not first and not (cell(row, "option1 value") or cell(row, "variant price", "price")):
            continue
        record = {each: text for each, text in row.items() if each in roles or each in internal}
        record |= {each: first.get(each, "") for each in shared}
        record |= {name: first.get(each, "") for each, name in metafields.items() if name not in record}
        grams = cell(row, "variant grams", "weight value (grams)")
        record |= {"Brand": cell(first, "vendor"), "Weight (g)": grams if grams.strip("0.,") else ""}
        for slot in "123":
            name, value = cell(first, f"option{slot} name"), cell(row, f"option{slot} value")
            if name and value and value.casefold() != "default title":
                name = _as_attribute(name)
                record[name] = value
                result.options.add(name)
        policy = cell(row, "variant inventory policy", "continue selling when out of stock").casefold()
        if policy in ("continue", "true") and re.match("0|-", record.get(column.get("quantity", ""), "")):
            record[column["quantity"]] = "backorder"
        result.records.append((place, record))
    return result


def _from_woocommerce(sheet: Sheet, headings: dict[str, str]) -> Sheet:
    """A variable product is a row of its own. Its variations point at it, and leave empty what they share with it."""

    def cell(record: Record, key: str) -> str:
        return record.get(headings.get(key, ""), "")

    roles = roles_of([each for key, each in headings.items() if key not in ("type", "id")])
    kept = {each for key, each in headings.items() if not re.fullmatch(r"attribute \d+ .*|type|id|parent", key)}
    public = re.compile(r"(weight|length|width|height) \(.*|brands?")
    internal = {each for each in kept if each not in roles and not public.fullmatch(column_key(each))}
    slots = [key.removesuffix(" name") for key in headings if re.fullmatch(r"attribute \d+ name", key)]
    parents = {key: row for _, row in sheet.records for key in (f"id:{cell(row, 'id')}", cell(row, "sku")) if key}
    varied = {id(parents.get(cell(row, "parent"))) for _, row in sheet.records}
    own = {each for each, role in roles.items() if role in ("sku", "barcode", "price", "sale", "availability")}
    inherited = {each for each, role in roles.items() if role in ("name", "description", "summary")}

    result = Sheet([], is_export=True, internal=internal)
    for place, row in sheet.records:
        if id(row) in varied:
            continue
        parent = parents.get(cell(row, "parent")) if "variation" in cell(row, "type").casefold() else row
        if parent is None:
            raise BadImport(f"{place} is a variation, but its parent is not in the file. Export both.")
        record = {each: row[each] or ("" if each in own else parent[each]) for each in row if each in kept}
        record |= {each: parent[each] for each in inherited}
        record |= {
            each: parent[each]
            for each, role in roles.items()
            if role == "status" or (role == "shown" and parent[each].casefold() not in cells.YES)
        }
        record["Handle"] = cell(parent, "sku") or cell(parent, "name")
        for source, slot in ((source, slot) for source in (parent, row) for slot in slots):
            name, value = _as_attribute(cell(source, f"{slot} name")), cell(source, f"{slot} value(s)")
            if not (name and value):
                continue
            if source is not parent:
                result.options.add(name)
            elif cell(source, f"{slot} visible") == "0":
                name = f"{name} (hidden)"
            record[name] = value.replace("\\,", ",")
        result.records.append((place, record))
    return result


@lru_cache(1024)
def _as_attribute(name: str) -> str:
    """An option called "Title" or "Type" must not be taken for the product's own."""
    return f"{name} option" if roles_of([name]) else name
