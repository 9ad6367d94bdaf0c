"""What each column of a file is for, and whether customers may hear it."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from knowledge_base.catalogue import cells
from knowledge_base.catalogue.units import NUMBER, UNITS, split_heading

Embed = Callable[[Sequence[str]], np.ndarray]

# When several columns could have one role, the earliest spelling here wins.
_ROLES = {
    "name": "product name|product title|item name|name|title|product|item|article name|item title|model name",
    "handle": "handle|url handle|item group id|parent sku",
    "sku": "sku|variant sku|product sku|product code|item code|stock code|code|part number|part no|item number|item no"
    "|article number|article no|art no|product number|model code|mpn|ref|reference|product id|item id|id",
    "barcode": "barcode|variant barcode|ean|upc|gtin|isbn|gtin upc ean or isbn",
    "description": "description|body html|product description|long description|body|desc|item description|details",
    "summary": "short description|summary",
    "url": "url|link|product url|product link|permalink|product page|web address",
    "categories": "category|categories|product type|type|product category|department|collection",
    "subcategories": "subcategory|sub category",
    "tags": "tags|keywords",
    "price": "price inc vat|price incl vat|price including vat|gross price|selling price|sell price|retail price|price"
    "|variant price|regular price|sales price|web price|online price|our price|current price|product price|item price"
    "|price each|retail|unit price|list price|sale price|rrp|msrp",
    "sale": "sale price|special price|offer price|discounted price|discount price|promo price",
    "sale_starts": "date sale price starts|special price from date|sale starts",
    "sale_ends": "date sale price ends|special price to date|sale ends",
    "was": "variant compare at price|compare at price|was price|was|old price|original price|previous price",
    "currency": "currency|currency code|price currency",
    "quantity": "variant inventory qty|inventory quantity|stock quantity|stock qty|stock level|stock count"
    "|quantity in stock|qty in stock|units in stock|qty available|quantity available|stock on hand|qty on hand"
    "|on hand|stock|inventory|qty|quantity",
    "availability": "in stock|is in stock|availability|stock status|available",
    "accessory_of": "accessory of|accessory for|accessory to|spare for|part of",
    "compatible_with": "compatible with|compatibility|compatible|compatible models|fits|works with",
    "replaced_by": "replaced by|successor|superseded by",
}
# Any number of columns may have these.
_FLAGS = {
    "shown": "(is )?(published|publish|active|visible|enabled|live|public|online)( on .*)?|show (on|in) .*",
    "status": "(product |publish |post |listing )?status|visibility( in catalog)?",
    "unshown": "(is )?(hidden|draft|archived|unpublished|private|disabled|deleted|inactive|internal only)",
    "discontinued": "(is )?discontinued",
}
_INTERNAL = re.compile(
    r"\b(costs?|cogs|margins?|mark ?up|profit\w*|gp|gm|suppl\w+|vend\w+|wholesale\w*|trade|dealer|distribut\w+"
    r"|purchas\w+|buy\w*|bought|paid|landed|fob|exw|moq|factory|commission"
    r"|lead ?time|terms|days of|re ?order|procure\w*|sourc(ed|ing)|^source"
    r"|internal|private|confidential|secret|hidden|staff|admin|employee|owner|manager|rep|comments?|remarks?|memo|todo"
    r"|(?<!tasting )(?<!flavour )(?<!flavor )(?<!scent )(?<!top )(?<!base )(?<!heart )notes?|warehouse|bin|location"
    r"|aisle|sold|sales|revenue|forecast|returns? rate|defects?|discount|rebate|prices?|pricing|value|tax\w*|vat|duty"
    r"|tariff|hs|account\w*|ledger|invoice|po|e ?mail|contact|password|token|id|seo|meta|images?|created|updated"
    r"|orders?|customers?|stock|turnover|spend|net$|fees?|agent|claims?|faults?|issues?|complaints?|returns|views|to be"
    r"|modified|ek|einkauf\w*|lieferant\w*|marge|fournisseur|achat|coste?o?|proveedor|inkoop\w*|leverancier)\b"
)
_PUBLIC = re.compile(
    r"\b(colou?rs?|sizes?|weight|height|width|depth|length|diameter|dimensions?|materials?|fabric|brand|manufacturer"
    r"|capacity|volume|warranty|guarantee|ingredients|allergens?|flavou?r|origin|made in|battery|power|voltage|screen"
    r"|display|storage|memory|ram|cpu|gpu|processor|resolution|ports?|connectivity|speed|finish|style|pattern|fit|care"
    r"|model|author|publisher|pages|language|format|vegan|vegetarian|organic|gluten|abv|waterproof|os|ip rating"
    r"|variant|option|features?|includes?|included|tasting|scent|gender|age|range|load|type|spf|carat|sole|heel)"
    # It must say what the column is: "Storage bay" and "Brand rating" are no specifications.
    r"( (life|time|name|notes?|instructions|info|information|period|output|level|label|version|slots|\d))?$"
)
_LIKE_PUBLIC = (
    "product specification, technical feature, colour, material, size, weight, capacity, battery life, power output, "
    "connector, noise level, energy rating, water resistance, ingredients, nutrition, dietary, roast, grape variety, "
    "shelf life, washing instructions, dishwasher safe, assembly required, number of seats, brakes, gears, motor, "
    "sleeve, season, genre, sunlight, watering, pet friendly, suitable for, difficulty, number of players, shape, "
    "number of parts, number of buttons, flowering season, life stage, "
    "temperature, wireless, camera, refresh rate, firmness, thread count, country, strength, skin type"
)
_LIKE_INTERNAL = (
    "cost price, profit margin, supplier, bought from, provider, partner, purchase order, internal notes, "
    "staff comments, other information, warehouse location, sales figures, stock control, accounting, payment terms, "
    "lead time, contract, customer, person responsible, approved by, review status, priority, marketing campaign, "
    "competitor, complaints, known issues, failure rate, launch date, minimum order, amount, net, rank, custom field, "
    "storage place, supplier rating, range planning, to be delisted"
)
# How much more like a specification than like a business record an unfamiliar heading must be.
LEAST_LEAD = 0.05


@lru_cache(4096)
def _plain(heading: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def is_header(row: list[str]) -> bool:
    names = _ROLES["name"].split("|")
    return any(_plain(cell) in names or cell in (name.replace(" ", "") for name in names) for cell in row)


def roles_of(headings: Sequence[str]) -> dict[str, str]:
    """For each heading that is more than an attribute."""
    by_spelling: dict[str, str] = {}
    for heading in headings:
        currency = cells.currency_in(heading).casefold()
        words = [word for word in _plain(heading).split() if word != currency or _plain(heading) == word]
        by_spelling.setdefault(_plain(heading).replace(" ", ""), heading)
        if re.search("price|retail|rrp", heading, re.IGNORECASE):
            by_spelling.setdefault("".join(word for word in words if word != "in"), heading)
    roles: dict[str, str] = {}
    for role, spellings in _ROLES.items():
        found = (by_spelling.get(spelling.replace(" ", "")) for spelling in spellings.split("|"))
        if first := next((each for each in found if each and each not in roles), None):
            roles[first] = role
    flags = {each: role for each in headings for role, form in _FLAGS.items() if re.fullmatch(form, _plain(each))}
    return roles | flags


def is_safe(heading: str, values: Sequence[str], embed: Embed) -> bool:
    """Whether a new column may start out public. In doubt it may not: the admin can open it with one click."""
    name, unit = split_heading(heading)
    words = _plain(name)
    if (
        heading.startswith("_")
        or _INTERNAL.search(_plain(heading))
        or re.search(r"[$£€¥]|\b(usd|eur|gbp)\b", heading.lower())
    ):
        return False
    if any(re.search(r"[$£€¥]\s?\d|\d\s?([$£€¥]|USD|EUR|GBP)|\w@\w+\.\w|\b(Ltd|GmbH|LLC)\b", each) for each in values):
        return words in ("brand", "manufacturer", "publisher")
    if _PUBLIC.search(words) or unit.lower() in UNITS:
        return True
    if values and all(re.fullmatch(r"[\d.,]+ ?%|-?[\d.,]*[.,]\d\d?|\d+", each) for each in values):
        # Bare amounts under an unfamiliar heading may be money or a margin.
        if len(words) <= 4 or any(re.search(r"%|[.,]\d\d$", each) for each in values):
            return False
    elif values and all(
        re.fullmatch(rf"{NUMBER} ?(\w+)", each) and re.sub(r"^[\d., ]+", "", each).lower() in UNITS for each in values
    ):
        return True
    elif len(words) <= 3:
        return False
    public, internal = _LIKE_PUBLIC.split(", "), _LIKE_INTERNAL.split(", ")
    likeness = embed(public + internal) @ embed([words])[0]
    return bool(likeness[: len(public)].max() > likeness[len(public) :].max() + LEAST_LEAD)
