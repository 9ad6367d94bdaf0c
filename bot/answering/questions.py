"""Tidies a customer's message into a question."""

import re

_PLEASANTRY = (
    r"h(?:i|iya|ello|ey)(?: there| team| all| guys| again)?|good (?:morning|afternoon|evening)|morning(?=,)"
    r"|thanks(?: a lot| so much)?(?=[,.!])|thank you(?: so much| very much)?(?=[,.!])|ok(?:ay)?|great(?=[,.!])|cheers"
    r"|(?:a )?quick question|excuse me|sorry(?: to bother you)?(?=[,.!])"
)
OPENING = re.compile(rf"(?:(?:{_PLEASANTRY})(?:[,.!:]+\s*|\s+(?:[-–] )?))+", re.IGNORECASE)
CLOSING = re.compile(r"(?<=[,.!?]) (?:many )?(?:thanks|thank you|cheers)(?: in advance)?[.!]*$", re.IGNORECASE)


def without_pleasantries(text: str) -> str:
    """A greeting in front of a question must not hide the question. A bare greeting is left as it is."""
    text = " ".join(text.split())
    opening = OPENING.match(text)
    rest = CLOSING.sub("", text[opening.end() if opening else 0 :])
    return rest if re.search(r"\w", rest) else text


def is_foreign(text: str) -> bool:
    return False
