"""Masks payment card numbers as people type them, and spares the other long numbers that a shop needs."""

import re
from collections.abc import Sequence

MASK = "[card]"
# By length, how the schemes' numbers begin. An IMEI has 15 digits and the same checksum, but not these beginnings.
ISSUED = {
    14: re.compile(r"30[0-59]|3[689]"),
    15: re.compile(r"3[47]"),
    16: re.compile(r"2[2-7]|3[05689]|[456]|8[126]|9792"),
    19: re.compile(r"220|35|[46]|5[06-8]"),
}
# What is called a card is taken for one, even mistyped or run together with its expiry and CVC.
CALLED_LENGTHS = range(13, 24)
CONTEXT = 60

# A comma with a space after it makes a list.
_GAP = r"(?:[\s._/*|>\-\u00ad\u00b7\u200b-\u200f\u2010-\u2015\u202a-\u202e\u2060\u2212\u30fc\ufeff\uff0d]{1,8}|[,+])"
_LINK = r"(?:numbers?|num|n[or]\.?|id|code|details|is|was|are)"
RUN = re.compile(rf"\d+(?:{_GAP}\d+)*")
GROUP = re.compile(r"\d+")
CARD_WORD = re.compile(
    r"(?<!gift.)(?<!loyalty.)(?<!sim.)(?<!membership.)(?<!rewards.)(?<!store.)(?<!library.)"
    r"\b(?:card|cc|mc|visa|master ?card|amex|american express|maestro)(?![a-z])",
    re.IGNORECASE,
)
CALLED_A_CARD = re.compile(rf"{CARD_WORD.pattern}(?:\W{{0,4}}{_LINK})*\W{{0,5}}\Z", re.IGNORECASE)
_OTHER = (
    r"\b(?:orders?|track(?:ing)?|parcel|shipment|consignment|imei(?:sv)?|serial|s/n|invoice|ref(?:erence)?\.?|booking"
    r"|ticket|voucher|(?:gift|loyalty) ?card|barcode|ean|sku|phone)"
)
# Not across a comma or a full stop: "Cancel my order. 4111…" names no order.
CALLED_OTHERWISE = re.compile(rf"{_OTHER}(?:[ _?-]?{_LINK})*(?::\s*)?[ #=/\"'(-]{{0,4}}\Z", re.IGNORECASE)
_WANTED = rf"(?:{_OTHER}[ -]?(?:(?:number|no|id|code|reference)\b|\\?#)|\b(?:imei|barcode|which order)\b)"
ASKS_FOR_ANOTHER = re.compile(
    rf"{_WANTED}[^.?!]{{0,200}}(?:\?|\bplease\b)|\b(?:please|enter|type|give|send|tell|need)\b[^.?!]{{0,200}}{_WANTED}",
    re.IGNORECASE,
)
_FILLER = r"(?:\W|\b(?:hi|ok|okay|sure|yes|its?|s|is|the|my|number|here|that|i|think|please|thanks?|you)\b)*"
ONLY_A_NUMBER = re.compile(rf"{_FILLER}(?:[a-z]{{1,4}}-?)?\d+{_FILLER}", re.IGNORECASE)
IBAN_START = re.compile(r"\b[A-Z]{2}(?:\d\d ?[A-Z]{4} ?)?\Z")
# Or a code with letters in it, or a phone number's plus.
PART_OF_ANOTHER = re.compile(rf"{IBAN_START.pattern}|(?:\d[A-Za-z]{{1,6}}|(?<!\w)\+)\Z")
# Postal tracking numbers are printed in fours too, so a stretch of one can look like a card.
TRACKING = re.compile(r"[079]\d{3}(?: \d{4}){4,}")

_EXPIRES = r"\b(?:exp(?:ir[a-z]*)?|valid|good)(?:\W{1,3}(?:date|thru|through|until|till|to|on|is))*\W{0,4}"
_CODE = r"\b(?:cv[vc]2?|ccv|csc)(?:\W{1,3}(?:code|number|is))*\W{0,4}"
_DATE = r"(?:\d|[^\D2-9]\d) ?[/.-] ?(?:\d{4}|\d\d)(?![/.-]?\d)"
SECURITY_CODE = re.compile(rf"({_CODE})\d{{3,4}}(?!\d)", re.IGNORECASE)
_THEN_CODE = r"[\s,;|/-]{1,4}\d{3,4}\b"
LABELLED_DETAIL = re.compile(
    rf"({_EXPIRES}|\b(?:security|card) code(?: is)?\W{{0,4}})(?:{_DATE}|\d\d \d\d\b|\d{{3,4}}\b)(?:{_THEN_CODE})?",
    re.IGNORECASE,
)
# The holder's name often stands between the number and these.
LATER_DETAILS = re.compile(
    rf"({re.escape(MASK)}[^\d\[]{{1,{CONTEXT}}}?)(?:{_DATE}|\b20\d\d)[\s,;|]{{1,4}}\d{{3,4}}\b(?![/.-]\d)"
)
BARE_DETAILS = re.compile(
    rf"[\s,;|/-]{{1,4}}(?:(?:{_DATE}|\d\d \d\d\b|\d{{4}}(?=\W\d{{3}}\b))(?:{_THEN_CODE})?"
    rf"|\d{{3}}(?:[\s,;|]{{1,4}}{_DATE}|(?=[ .]*(?:\n|\Z))))"
)


def without_cards(text: str) -> str:
    """The expiry date and the security code go with the number."""
    pieces, done = [], 0
    for run in RUN.finditer(text):
        groups = list(GROUP.finditer(text, *run.span())) if len(run[0]) >= CALLED_LENGTHS[0] else []
        for first, group in enumerate(groups):
            if group.start() >= done and (end := _card_end(text, groups, first)):
                details = BARE_DETAILS.match(text, end)
                pieces += [text[done : group.start()], MASK]
                done = details.end() if details else end
    if pieces:
        text = LABELLED_DETAIL.sub(rf"\1{MASK}", "".join([*pieces, text[done:]]))
        text = LATER_DETAILS.sub(rf"\1{MASK}", text)
    return SECURITY_CODE.sub(rf"\1{MASK}", text)


def is_number_asked_for(text: str, question: str) -> bool:
    """Whether the text is one unbroken number, in answer to a question such as "What is your order number?"."""
    is_answer = ONLY_A_NUMBER.fullmatch(text) and ASKS_FOR_ANOTHER.search(question)
    return bool(is_answer and not CARD_WORD.search(f"{question} {text}"))


def _card_end(text: str, groups: Sequence[re.Match[str]], first: int) -> int | None:
    """Where the card number ends, if one begins at that group of a run of digits."""
    before = text[max(0, groups[0].start() - CONTEXT) : groups[0].start()]
    is_called = first == 0 and bool(CALLED_A_CARD.search(before))
    digits, in_blocks, mistyped_end = "", True, None
    for count, group in enumerate(groups[first : first + CALLED_LENGTHS[-1]], 1):
        if len(digits) + len(group[0]) > CALLED_LENGTHS[-1] or not (in_blocks or first == 0):
            break
        digits += "".join(str(int(digit)) for digit in group[0])
        # In short groups it could be phone numbers or dates, unless it is all there is.
        is_shaped = in_blocks or first + count == len(groups) or BARE_DETAILS.match(text, group.end())
        if (is_shaped or is_called) and _is_issued(digits):
            if is_called or not _is_another_number(before, groups, first, count, group.end()):
                return group.end()
        elif is_called and digits[0] in "23456" and len(digits) in CALLED_LENGTHS:
            mistyped_end = group.end()
        in_blocks = in_blocks and len(group[0]) >= 4
    return mistyped_end


def _is_issued(digits: str) -> bool:
    if len(digits) not in ISSUED or not ISSUED[len(digits)].match(digits):
        return False
    luhn = sum(sum(divmod(int(digit) * (1 + at % 2), 10)) for at, digit in enumerate(reversed(digits)))
    return luhn % 10 == 0


def _is_another_number(before: str, groups: Sequence[re.Match[str]], first: int, count: int, end: int) -> bool:
    text, start = groups[0].string, groups[0].start()
    after = text[end : end + CONTEXT]
    if LABELLED_DETAIL.search(after) or SECURITY_CODE.search(after) or re.match(rf"\W{{1,4}}{_DATE}", after):
        return False
    as_embossed = count > 2 and len(groups[first][0]) == 4
    if first == 0:
        is_labelled = CALLED_OTHERWISE.search(before) and not (as_embossed or CARD_WORD.search(f"{before} {after}"))
        return bool(is_labelled or PART_OF_ANOTHER.search(before))
    if not as_embossed:
        return count > 1
    goes_on = len(groups[first - 1][0]) in (2, 4) and text[groups[first].start() - 1] == " "
    return goes_on and bool(TRACKING.match(text, start) or IBAN_START.search(before))
