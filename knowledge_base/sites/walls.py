"""Tells an article from what a site shows in its place, with a status that says all is well."""

import re
from urllib.parse import urlsplit

from knowledge_base.sites.reading import Reading

SIGN_IN_ADDRESS = re.compile(r"[/._](?:log|sign)[-_]?(?:in|on)(?:[/.]|$)|/(?:sso|saml|o?auth2?|authorize)(?:/|$)", re.I)
WALL = re.compile(
    r"(?:down|closed|offline) for (?:\w+ )?maintenance|(?:under(?:going)?|performing) (?:\w+ )?maintenance"
    r"|maintenance mode|be (?:right back|back (?:soon|shortly|online))"
    r"|(?:site|page|help cent\w+|service) (?:is )?(?:(?:temporarily|currently) )?(?:unavailable|offline)"
    r"|(?:log|sign)(?:ged|ed)? ?in to (?:continue|(?:view|see|read|access) this)|(?:log|sign)[ -]?in (?:is )?required"
    r"|access denied|checking your browser|verify (?:that )?you are (?:a )?human|enable javascript",
    re.IGNORECASE,
)
WALL_TITLE = re.compile(r"(?:(?:log|sign)[ -]?in|(?:scheduled |site )?maintenance|just a moment)\W*(?:[|–-].*)?", re.I)
MISSING_TITLE = re.compile(
    r"(?:\W*(?:error|404|oops|sorry|page|article|not found|(?:does not|doesn.t) exist))+\W*", re.I
)
# A stand-in is short. With no earlier text to compare it with, a page has to be shorter still to be doubted.
SHORT_WORDS, SHORT_WORDS_WHEN_NEW = 120, 40


def is_sign_in_address(url: str) -> bool:
    parts = urlsplit(url)
    return bool(SIGN_IN_ADDRESS.search(f"/{parts.netloc}{parts.path}"))


def is_wall(reading: Reading, title: str | None = None, words: int | None = None) -> bool:
    """A sign-in, maintenance or robot check. `title` and `words` are those of the text that it would replace."""
    if words is None:
        suspect = reading.words < SHORT_WORDS_WHEN_NEW
    else:
        suspect = reading.words < SHORT_WORDS and (reading.title != title or 2 * reading.words < words)
    # Many sites have a password box in every page's menu, so it counts only on a page that says next to nothing.
    only_a_form = reading.asks_for_password and reading.words < 20 and len(reading.links) < 20
    return suspect and bool(only_a_form or WALL.search(reading.opening) or WALL_TITLE.fullmatch(reading.title))


def says_not_found(reading: Reading) -> bool:
    title = re.split(r" [|–-] (?!page|not)", reading.title, flags=re.IGNORECASE)[0]
    is_named_so = MISSING_TITLE.fullmatch(title) and re.search("404|found|exist", title, re.IGNORECASE)
    return reading.words < SHORT_WORDS and bool(is_named_so)
