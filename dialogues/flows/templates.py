"""Placeholders and conditions. A value is put in once and escaped for its place, so it always stays text."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any
from urllib.parse import quote

from dialogues.flows.errors import StepFailed

CUSTOMER = "customer"
PATH = r"[^\W\d][\w-]*(?:\.[\w-]+)*"
PLACEHOLDER = re.compile(rf"\{{({PATH})\}}")
CONDITION = re.compile(rf"(not )?({PATH})(?: (is not|is|>=|<=|>|<) (.+))?")
COMPARISONS = {">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le}
Values = Mapping[str, Any]


def roots_in(template: str) -> set[str]:
    return {path.split(".")[0] for path in PLACEHOLDER.findall(template)}


def tested_by(conditions: Iterable[str]) -> set[str]:
    matches = [match for match in map(CONDITION.fullmatch, conditions) if match]
    return {name for match in matches for name in roots_in(f"{{{match[2]}}} {match[4]}")}


def value_at(path: str, values: Values) -> Any:
    value: Any = values
    for part in path.split("."):
        value = value.get(part) if isinstance(value, Mapping) else None
    return value


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    return "" if value is None else " ".join(str(value).split())


def plain(template: str, values: Values) -> str:
    return PLACEHOLDER.sub(lambda match: as_text(value_at(match[1], values)), template)


def markdown(template: str, values: Values, escape: Callable[[str], str]) -> str:
    def filled(match: re.Match[str]) -> str:
        text, before = as_text(value_at(match[1], values)), template[: match.start()]
        if before.endswith("]("):
            return quote(text, safe="%/:?#@!$&+,;=~")
        if re.search(r"\]\([^)\s]*$", before):
            return quote(text, safe="")
        # At the start of a line, "1. " or "- " would open a list.
        return re.sub(r"^(\d*)([#>+=-]|[.)](?= ))", r"\1\\\2", escape(text)) if before[-1:] in "\n" else escape(text)

    return PLACEHOLDER.sub(filled, template)


def address(template: str, values: Values) -> str:
    def filled(match: re.Match[str]) -> str:
        text = as_text(value_at(match[1], values))
        # Either would name the resource above the one that is meant.
        if not text.strip("."):
            raise StepFailed(f"'{match[1]}' is empty or only dots, so it cannot go in an address")
        return quote(text, safe="")

    return PLACEHOLDER.sub(filled, template)


def data(template: Any, values: Values) -> Any:
    """A placeholder that stands alone keeps its value's type."""
    if isinstance(template, dict):
        return {key: data(each, values) for key, each in template.items()}
    if isinstance(template, list):
        return [data(each, values) for each in template]
    if not isinstance(template, str):
        return template
    return value_at(whole[1], values) if (whole := PLACEHOLDER.fullmatch(template)) else plain(template, values)


def holds(condition: str, values: Values) -> bool:
    match = CONDITION.fullmatch(condition)
    assert match
    negated, path, comparison, wanted = match.groups()
    value = value_at(path, values)
    if comparison in COMPARISONS:
        try:
            result = COMPARISONS[comparison](float(value), float(plain(wanted, values)))
        except (TypeError, ValueError):
            raise StepFailed(f"the condition '{condition}' needs two numbers") from None
    elif comparison:
        # What is missing equals nothing, or an order without an e-mail would match an empty one.
        text = as_text(value).lower()
        spellings = {text, str(value).lower()} if text else set()
        is_equal = any(plain(each, values).lower() in spellings for each in wanted.split(" or "))
        result = is_equal == (comparison == "is")
    else:
        result = bool(value)
    return result != bool(negated)
