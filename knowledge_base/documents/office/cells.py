"""An Excel cell's value as its number format shows it.

What Excel takes from the reader's region is written so that no one can misread it: numbers have a decimal point and
no thousands separator, and dates in figures are year first.
"""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

TOKEN = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*].|General|[#0?][#0?,.]*(?:E[+-]0+| ?[#0?]*/[#?\d]+)?|\.[#0?]+|.', re.I)
ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


class _Layout(NamedTuple):
    before: str
    digits: str
    after: str
    percent: bool


def shown(value: object, number_format: str) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, number_format)
        case datetime():
            return _moment(value, re.sub(r'"[^"]*"|\[[^]]*]|;.*', "", number_format).lower())
        case time():
            return value.isoformat("seconds" if value.second else "minutes")
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
        case date():
            return value.isoformat()
    return str(value)


def _moment(value: datetime, pattern: str) -> str:
    day = value.date().isoformat()
    if "mmm" in pattern:
        parts = [str(value.day) * ("d" in pattern), f"{value:%B}", str(value.year) * ("y" in pattern)]
        day = " ".join(filter(None, parts))
    return f"{day} {shown(value.time(), '')}" if "h" in pattern and value.time() != time() else day


def _number(value: float, number_format: str) -> str:
    # Excel keeps 15 digits, which hides binary noise such as 0.30000000000000004.
    exact = Decimal(value if isinstance(value, int) else f"{value:.15g}")
    if number_format == "General":
        return f"{exact:f}"
    before, digits, after, percent = _layout(number_format)
    size = abs(exact).scaleb(2).normalize() if percent else abs(exact)
    text = f"{size:f}"
    if pattern := re.fullmatch(r"([#0?,]*?)(?:\.([#0?]*))?(,*)", digits) if digits else None:
        whole, decimals, thousands = pattern[1], pattern[2] or "", pattern[3]
        rounded = size.scaleb(-3 * len(thousands)).quantize(Decimal(1).scaleb(-len(decimals)), context=ROUNDING)
        units, _, fraction = f"{rounded:f}".partition(".")
        fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
        text = units.zfill(whole.count("0")) + (f".{fraction}" if fraction else "")
    elif re.fullmatch(r"[#0][^.?/E]*[#0]", digits) and size == int(size):  # A code or phone number: 000-0000.
        figures = list(str(int(size)).zfill(digits.count("0")))
        filled = [mark if mark not in "#0" else figures.pop() if figures else "" for mark in reversed(digits)]
        text = "".join([*figures, *reversed(filled)])
    return f"{'-' if value < 0 else ''}{before}{text}{after}".strip()


@lru_cache(maxsize=1024)
def _layout(number_format: str) -> _Layout:
    """The format's first section, that of positive numbers; a negative one gets a minus rather than a colour."""
    tokens = TOKEN.findall(number_format)
    tokens = tokens[: tokens.index(";")] if ";" in tokens else tokens
    places = [at for at, token in enumerate(tokens) if re.match(r"[#0?]|\.[#0?]|General", token, re.I)]
    if not places:
        return _Layout("", "", "", percent=False)
    spans = tokens[: places[0]], tokens[places[0] : places[-1] + 1], tokens[places[-1] + 1 :]
    before, digits, after = ("".join(map(_literal, span)) for span in spans)
    return _Layout(before, digits, after, "%" in tokens)


def _literal(token: str) -> str:
    match token[0]:
        case '"' | "\\":
            return token[1:].removesuffix('"') if token[0] == '"' else token[1:]
        case "[":  # [$€-407] is a currency; the rest are colours and conditions.
            return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
        case "_" | "*":  # Padding.
            return ""
    return token
