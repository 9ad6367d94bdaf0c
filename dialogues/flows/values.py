"""Finds a slot's value in a message, and shows it back. The slower libraries load when first needed."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

import regex
from price_parser import Price
from text_to_num import alpha2digit

from dialogues.flows import cues
from dialogues.flows.choices import chosen, mentioned
from dialogues.flows.dates import find_date
from dialogues.flows.format import Slot
from dialogues.flows.message import Message

LONGEST_TEXT = 2_000
EMAIL = re.compile(r"(?<![\w.+'%-])\w[\w.+'%-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
NUMBER = re.compile(r"(?<![\w.,/])-?\d{1,15}(?:[.,]\d{1,3}){0,4}(?![\w/]|[.,]\d)")
MONEY = re.compile(
    rf"-?[$£€¥₹] ?{NUMBER.pattern}|{NUMBER.pattern} ?(?:[$£€]|(?:dollar|pound|euro|buck)s?\b|quid|usd|gbp|eur)", re.I
)
NAME_GOES_ON = re.compile(r"[ -](?!(?:please|and|for|on|at|in|to|from|last|this|next|today|tomorrow|now)\b)[^\W\d]")
GREETING = re.compile(r"(?:hi|hello|hey)(?: there)?\W*", re.I)
# The digits alone would be the wrong number.
SCALED = re.compile(
    r"\b(?:half|quarter|dozen|grand|cents?|pence|k)\b|[$£€][\d.,]+ \d|\d\.\d+ \d|(?:pound|dollar|euro)s? (?:and )?\d",
    re.I,
)
PRONOUN = re.compile(r"\b(?:(?<!just )the|that|this|which|no)(?: \w+)? one\b", re.I)
# What stands around a year, a price, a product's name or a phone number, any of which a pattern may fit.
NOT_A_CODE_BEFORE = re.compile(
    r"\b(?:my|the|an?|ordered|bought|paid|in|since|from|error|model|me on|phone(?: number)?(?: is)?"
    r"|jan\w*|feb\w*|mar(?:ch)?|apr\w*|may|june?|july?|aug\w*|sep\w*|oct\w*|nov\w*|dec\w*)(?: \d\d?\w*)?,? $",
    re.I,
)
NOT_A_CODE_AFTER = re.compile(r" ?(?:[$£€%]|(?:pound|dollar|euro|rupee|day|hour|mile|piece|unit)s?\b|quid)", re.I)
SOMEONE_ELSES = re.compile(r"\b(?:(?:e-?)?mailed|contacted|(?:wrote|written|writing) to|you at) $", re.I)
HINTS = {
    "number": "Please give me one number.",
    "amount": "Please give me an amount, such as 25.50.",
    "email": "That doesn't look like an e-mail address.",
    "phone": "That doesn't look like a phone number. Please include the country code.",
    "product": "I couldn't tell which product that is.",
}


@dataclass(frozen=True)
class Found:
    value: Any
    words: str
    """Those that it was read from, so that no other slot takes them."""


def find(slot: Slot, text: str, message: Message, is_expected: bool) -> Found | None:
    """A value that is not expected must be unmistakable: a bare number could be anything."""
    entity = next((each for each in message.entities if each["entity"] == slot.entity), None)
    named = Found(entity["value"], message.text[entity["start"] : entity["end"]]) if entity else None
    if entity and (entity.get("extractor") == "button" or (slot.type == "text" and _is_whole(entity, message))):
        return named
    found = PARSERS[slot.type](slot, text, message, is_expected)
    if found is None and slot.type == "amount" and is_expected:
        return named  # Such as "minimum balance", which a validator turns into a number.
    if found and slot.type in ("number", "amount"):
        is_low, is_high = (
            slot.min is not None and found.value < slot.min,
            slot.max is not None and found.value > slot.max,
        )
        return None if is_low or is_high else found
    return found


def shown(slot: Slot | None, value: Any) -> Any:
    with suppress(TypeError, ValueError):  # An action may have put anything there.
        if slot and slot.type == "date":
            day = date.fromisoformat(value)
            return f"{day:%A} {day.day} {day:%B %Y}"
        if slot and slot.type == "amount":
            return f"{value:,.2f}"
    return value


def hint(slot: Slot) -> str:
    if slot.hint:
        return slot.hint
    if slot.type == "date":
        day = "one day" if slot.when == "any" else f"one day in the {slot.when}"
        return f"I need {day}. Please give a weekday, or the month in words, as in 5 March."
    limits = [f"at {side} {limit:g}" for side, limit in (("least", slot.min), ("most", slot.max)) if limit is not None]
    if limits:
        return f"Please give me a number that is {' and '.join(limits)}."
    return HINTS.get(slot.type, "Sorry, I didn't catch that.")


def load_parsers(types: Iterable[str]) -> None:
    """Uses each once, since the first use of some takes a tenth of a second or more."""
    sample = Message("tomorrow, a@example.com, +442079460000", date.min.replace(year=2000))
    for kind in {"date", "email", "phone"}.intersection(types):
        PARSERS[kind](Slot(), sample.text, sample, True)


def _is_whole(entity: dict[str, Any], message: Message) -> bool:
    """Knowing the name "Bob" must not turn "Bob Smith" into "Bob"."""
    return not NAME_GOES_ON.match(message.text, entity["end"])


def _only(found: list[Found]) -> Found | None:
    return found[0] if len({each.value for each in found}) == 1 else None


def _before(match: Any) -> str:
    return str(match.string[max(0, match.start() - 50) : match.start()])


def _undenied(pattern: Any, text: str, **options: Any) -> list[Any]:
    """In "1002, not 1001", only the first counts."""
    return [each for each in pattern.finditer(text, **options) if not cues.DENIED.search(_before(each))]


def _numbers(pattern: re.Pattern[str], text: str) -> list[Found]:
    digits = alpha2digit(PRONOUN.sub(" ", text), "en", threshold=0)
    return [] if SCALED.search(digits) else [_numeric(match[0]) for match in _undenied(pattern, digits)]


def _text(_slot: Slot, text: str, message: Message, is_expected: bool) -> Found | None:
    return Found(message.text[:LONGEST_TEXT], text) if is_expected and not GREETING.fullmatch(text) else None


def _number(_slot: Slot, text: str, _message: Message, is_expected: bool) -> Found | None:
    return _only(_numbers(NUMBER, text)) if is_expected else None


def _amount(slot: Slot, text: str, message: Message, is_expected: bool) -> Found | None:
    priced = _numbers(MONEY, text)
    found = _only(priced) if priced else _number(slot, text, message, is_expected)
    return found if found and found.value >= 0 and "%" not in text else None


def _numeric(words: str) -> Found:
    # price-parser reads 1.234 as thousands, but customers write English.
    point = "." if re.fullmatch(r"\D*\d+\.\d+\D*", words) else None
    number = (Price.fromstring(words, decimal_separator=point).amount_float or 0) * (-1 if "-" in words else 1)
    return Found(int(number) if number == int(number) else number, words)


def _date(slot: Slot, text: str, message: Message, is_expected: bool) -> Found | None:
    # "The bike that I got on Monday" names no day to come.
    if not is_expected and slot.when == "future" and cues.PAST.search(text):
        return None
    day, words = find_date(alpha2digit(text, "en", threshold=0), slot.when, message.today) or (None, "")
    if day is None or {"future": day < message.today, "past": day > message.today}.get(slot.when):
        return None
    return Found(day.isoformat(), words)


def _email(_slot: Slot, text: str, _message: Message, _is_expected: bool) -> Found | None:
    from email_validator import EmailNotValidError, validate_email

    found = []
    for match in [each for each in _undenied(EMAIL, text) if not SOMEONE_ELSES.search(_before(each))]:
        with suppress(EmailNotValidError):
            found.append(Found(validate_email(match[0], check_deliverability=False).normalized, match[0]))
    return _only(found)


def _phone(slot: Slot, text: str, _message: Message, is_expected: bool) -> Found | None:
    from phonenumbers import Leniency, PhoneNumberFormat, PhoneNumberMatcher, format_number

    matches = PhoneNumberMatcher(text, slot.region, Leniency.POSSIBLE if is_expected else Leniency.VALID)
    return _only([Found(format_number(each.number, PhoneNumberFormat.E164), each.raw_string) for each in matches])


def _pattern(slot: Slot, text: str, _message: Message, is_expected: bool) -> Found | None:
    # A whole word, and not a piece of a price, a date or an e-mail address.
    whole = regex.compile(rf"(?<![\w$£€/-]|\d[.,])(?:{slot.pattern})(?![\w/]|[.,-]\d)", regex.IGNORECASE)
    try:
        matches = _undenied(whole, EMAIL.sub(" ", text), timeout=0.1)
    except TimeoutError:
        return None
    if not is_expected or cues.UNSURE.search(text):
        matches = [
            each
            for each in matches
            if not (NOT_A_CODE_BEFORE.search(_before(each)) or NOT_A_CODE_AFTER.match(each.string, each.end()))
        ]
    return _only([Found((match[1] if whole.groups else None) or match[0], match[0]) for match in matches])


def _choice(slot: Slot, text: str, message: Message, is_expected: bool) -> Found | None:
    choice = chosen(slot.choices, message) if is_expected else mentioned(slot.choices, text)
    return Found(choice.value, "") if choice else None


def _product(_slot: Slot, text: str, message: Message, _is_expected: bool) -> Found | None:
    names = message.products(text)
    names = [name for name in names if name.casefold() == text.casefold()] or names
    return Found(names[0], "") if len(names) == 1 else None


PARSERS: dict[str, Callable[[Slot, str, Message, bool], Found | None]] = {
    "email": _email,
    "date": _date,
    "phone": _phone,
    "amount": _amount,
    "pattern": _pattern,
    "number": _number,
    "product": _product,
    "choice": _choice,
    "yes_no": _choice,
    "text": _text,
}
"""Most distinctive first, which is the order in which they take words from a message."""
