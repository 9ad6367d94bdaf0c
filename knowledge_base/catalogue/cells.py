"""Reads the cells that mean something: prices, stock, yes and no, dates and descriptions."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import lru_cache

import price_parser
from selectolax.lexbor import LexborHTMLParser

from knowledge_base.catalogue.products import Price, Stock

YES = frozenset(["yes", "y", "true", "1", "x", "on", "✓", "✔"])
NO = frozenset(["no", "n", "false", "0", "off"])
YES_OR_NO = (YES | NO) - {"0", "1"}  # An attribute's 1 may be a count.
BLANK = frozenset(["", "-", "–", "—", "n/a", "na", "null", "#n/a", "tbc", "tbd"])
_UNPRICED = re.compile(r"poa|p\.o\.a\.?|.*\b(call|request|application|ask|quote|contact)\b.*", re.IGNORECASE)
_PRICE = re.compile(r"([^\d-]*?) ?(\d(?:[\d.,'’ ]*\d)?|[.,]\d+)(?:[.,][-–])? ?(\D*)")
_STOCK: dict[Stock, str] = {
    "discontinued": "discontinued|end of life|eol|no longer .*",
    "backorder": "(on |available on )?(back|pre) ?order(ed)?",
    "out": "no|n|false|none|out|oos|out ?of ?stock|sold ?out|unavailable|not (available|in stock)",
    "in": "yes|y|true|in ?stock.*|available|low( stock)?|limited( stock| availability)?|few left",
}
_COUNTED = "in stock|left|units?|pcs|pieces|items?|available"
# These say when it comes, not whether it is on the shelf.
_DELAYED = re.compile(r"^(?!in stock).*\b(ships|dispatch\w*|to order|special order|soon|due|days?|weeks?)\b")
_SHOWN = YES | {"active", "publish", "published", "live", "visible", "enabled", "public", "online", "catalog", "search"}
_UNSHOWN = NO | {"-1", "draft", "archived", "hidden", "private", "inactive", "disabled", "unpublished", "pending"}
_UNSHOWN |= {
    "unlisted",
    "deleted",
    "retired",
    "trash",
    "offline",
    "unreleased",
    "embargoed",
    "not visible individually",
}
_BLOCKS = re.compile(r"<(?:/?(?:p|div|li|tr|h\d|ul|ol)|br)\b", re.IGNORECASE)


class BadCell(ValueError):
    """The importer adds the row and the column."""


def currency_in(text: str) -> str:
    words = re.findall(r"[^\W\d_]*[$£€¥₹]|\b[^\W\d_]{2,4}\b|[^\w\s().,/-]", text.replace("_", " "))
    spellings = (each for word in words for each in (word, word.upper()))
    return next((each for each in spellings if each not in ("ALL", "TOP", "NET", "VAT") and _is_currency(each)), "")


@lru_cache(1024)
def _is_currency(word: str) -> bool:
    return price_parser.Price.fromstring(f"1 {word}").currency == word


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The one that these prices use, if any of them shows it."""
    marks = {found[1] for cell in cells if (found := re.search(r"\d([.,])(?:\d\d?|\d{4,})(?![\d.,])", cell))}
    return marks.pop() if len(marks) == 1 else None


@lru_cache(65_536)
def price(text: str, mark: str | None, currency: str) -> Price | None:
    if text.casefold() in BLANK or _UNPRICED.fullmatch(text):
        return None
    if text.casefold() == "free":
        return Price(text="0", amount=0, currency=currency)
    found = _PRICE.fullmatch(" ".join(text.split()))
    if not found or (found[1].strip() and not currency_in(found[1])):
        raise BadCell("is not a price. Write one amount, such as 12.50 or £12.50, or leave the cell empty")
    digits = re.sub(r"['’ ]", "", found[2])
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits) and mark is None:
        raise BadCell(f"could be thousands or decimals. Write {digits.replace('.', '')}, or give two decimals")
    own_mark = decimal_mark([f"0{digits}"]) or mark
    amount = price_parser.parse_price(f"0{digits}" if digits[0] in ".," else digits, decimal_separator=own_mark).amount
    if amount is None or not re.fullmatch(r"(\d*|\d{1,3}([.,]\d{2,3})*[.,]\d{3})([.,]\d+)?", digits):
        raise BadCell("is not a price. Write one amount, such as 12.50")
    typed = currency_in(f"{found[1]} {found[3]}")
    typed = next((each for each in (typed, typed.lower()) if each in text), typed)
    return Price(text=text, amount=float(amount), currency=typed or currency)


@lru_cache(4096)
def stock(text: str) -> tuple[Stock, int | None]:
    """The state, and the quantity if one is given."""
    words = re.sub(r"[_-](?=[a-z])", " ", text.casefold().rsplit("schema.org/")[-1])
    if found := re.fullmatch(
        rf"(-?\d{{1,3}}(?:[., ]\d{{3}})+|-?\d{{1,12}})(?:[.,]0+)?(\+)?(?: ?(?:{_COUNTED}))?", words
    ):
        quantity = int(re.sub(r"[., ]", "", found[1]))
        return "in" if quantity > 0 else "out", quantity if quantity > 0 and not found[2] else None
    if words in BLANK or _DELAYED.search(words):
        return "", None
    for state, pattern in _STOCK.items():
        if re.fullmatch(pattern, words):
            return state, None
    raise BadCell('is not a stock level. Write a whole number, "in stock", "out of stock" or "backorder"')


def is_shown(text: str) -> bool:
    word = text.casefold()
    if word in _SHOWN | _UNSHOWN:
        return word in _SHOWN
    if word == "catalog, search" or any(re.fullmatch(pattern, word) for pattern in _STOCK.values()):
        return True
    raise BadCell('does not say whether customers may hear of it. Write "active" or "draft", or rename the column')


def moment(text: str, end_of_day: bool) -> float | None:
    if not text:
        return None
    try:
        when = datetime.fromisoformat(re.sub(r" (\d):", r" 0\1:", text))
    except ValueError:
        raise BadCell("is not a date. Write the year first, as in 2027-03-31") from None
    when += timedelta(days=end_of_day and ":" not in text)
    return when.replace(tzinfo=when.tzinfo or UTC).timestamp()


def plain_text(text: str) -> str:
    """A line for each paragraph or list item."""
    text = text.replace("\\n", "\n")  # WooCommerce writes line breaks so.
    if re.search(r"</?[a-zA-Z][^<>]*>|&#?\w+;", text):
        tree = LexborHTMLParser(_BLOCKS.sub("\n\\g<0>", text).replace("</td>", " </td>").replace("</th>", " </th>"))
        tree.strip_tags(["script", "style", "del", "s", "strike"])
        text = tree.text()
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())


def items(text: str) -> list[str]:
    return [each.strip().replace("\\,", ",") for each in re.split(r"(?<!\\),|[;|\n]", text) if each.strip()]
