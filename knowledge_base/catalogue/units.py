"""Measurements: "1,5 kg", or "1500" under the heading "Weight (g)"."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pint import UnitRegistry

# Pint reads almost any word as a unit, and minds letter case. These are the spellings that shops and customers use.
_SPELLINGS = {
    "milligram": "mg",
    "gram": "g gr gram grams",
    "kilogram": "kg kgs kilo kilos kilogram kilograms",
    "pound": "lb lbs",
    "ounce": "oz ounce ounces",
    "millimeter": "mm",
    "centimeter": "cm centimetres centimeters",
    "meter": "m metre metres meter meters",
    "kilometer": "km kilometres kilometers",
    "inch": 'in inch inches " ″ ”',
    "foot": "ft foot feet",
    "mile": "mi mile miles",
    "milliliter": "ml",
    "centiliter": "cl",
    "liter": "l litre litres liter liters",
    "minute": "min mins minutes",
    "hour": "h hr hrs hour hours",
    "day": "day days",
    "week": "week weeks",
    "month": "month months",
    "year": "yr yrs year years",
    "watt": "w watt watts",
    "kilowatt": "kw",
    "watt_hour": "wh",
    "kilowatt_hour": "kwh",
    "kilocalorie": "kcal",
    "volt": "v volt volts",
    "milliampere_hour": "mah",
    "ampere_hour": "ah",
    "hertz": "hz",
    "gigahertz": "ghz",
    "megabyte": "mb",
    "gigabyte": "gb gig gigs",
    "terabyte": "tb",
    "lumen": "lm lumen lumens",
    "bar": "bar",
    "psi": "psi",
    "mph": "mph",
    "kph": "kph",
}
UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
NUMBER = r"\d{1,12}(?:[.,]\d{1,12}){0,4}"
_MEASURE = re.compile(rf"(?:up to |about |approx\.? )?({NUMBER}) ?([a-z]+|[\"″”])?(?: [a-z ]+)?", re.IGNORECASE)
_HEADING = re.compile(r"(.+?) ?[(\[](?:in )?([^()\[\]]{1,12})[)\]]|(.+?)(?: in)? (\S+)")


class Measure(NamedTuple):
    size: float
    """In the base unit."""
    base: str


@cache
def _registry() -> "UnitRegistry[Any]":
    from pint import UnitRegistry  # It takes half a second, which a shop without measurements need not pay.

    return UnitRegistry()


@cache
def _in_base_units(unit: str) -> Measure:
    quantity = _registry().Quantity(1, unit).to_base_units()
    return Measure(quantity.magnitude, str(quantity.units))


def number(text: str) -> float:
    """A comma before exactly three digits groups thousands; any other is a decimal comma."""
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        return float(text.replace(",", ""))
    whole, _, fraction = text.replace(",", ".").rpartition(".")
    return float(f"{whole.replace('.', '')}.{fraction}" if whole else fraction)


@lru_cache(65_536)
def measure(text: str) -> Measure | None:
    if not (found := _MEASURE.fullmatch(text)):
        return None
    if not found[2]:
        return Measure(number(found[1]), "")
    if unit := UNITS.get(found[2].lower()):
        factor, base = _in_base_units(unit)
        return Measure(round(number(found[1]) * factor, 9), base)
    return Measure(number(found[1]), found[2].lower())


@lru_cache(4096)
def split_heading(heading: str) -> tuple[str, str]:
    """The attribute's name, and the unit that its heading gives."""
    heading = " ".join(re.sub(r"_|(?<=[a-z]{3})(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", heading)).split())
    found = _HEADING.fullmatch(heading)
    if found and found[2] and (found[2].lower() in UNITS or len(found[2]) <= 4):
        return found[1], found[2]
    if (
        found
        and found[4]
        and found[4].lower() in UNITS
        and not re.search(r"(made|built|plug|per|\d+)$", found[3], re.I)
    ):
        return found[3], found[4]
    return heading, ""


def attribute_key(heading: str) -> str:
    """One file's "Weight (kg)" is another's "weight"."""
    return split_heading(heading)[0].casefold()


def with_unit(heading: str, value: str) -> str:
    unit = split_heading(heading)[1]
    return f"{value} {unit}".replace(" %", "%") if unit and re.fullmatch(r"[\d.,x× -]+", value) else value
