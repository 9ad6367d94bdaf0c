"""One visit to one address, and what it showed."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import urljoin

from knowledge_base.errors import KnowledgeError
from knowledge_base.fetching import REDIRECT_STATUSES, Fetched
from knowledge_base.library import LARGEST_FILE
from knowledge_base.sites import walls
from knowledge_base.sites.client import Client, Disallowed
from knowledge_base.sites.parser import Parser
from knowledge_base.sites.reading import Reading, read_page, read_pdf
from knowledge_base.sites.scope import is_pdf

LARGEST_PAGE = 10 * 2**20
WALLED = "It shows a sign-in or maintenance page."

Outcome = Literal["waiting", "read", "moved", "gone", "skipped", "failed"]
"""A page that is gone or skipped loses its document. One that failed keeps it."""


@dataclass(frozen=True)
class Visit:
    outcome: Outcome
    note: str | None = None
    reading: Reading | None = None
    target: str | None = None
    permanent: bool = False
    unreachable: bool = False
    """The server, rather than the page, seems to be at fault."""


def visit(client: Client, parser: Parser, url: str, title: str | None, words: int | None) -> Visit:
    """`title` and `words` describe the text that its document holds now."""
    try:
        fetched = client.get(url, LARGEST_FILE if is_pdf(url) else LARGEST_PAGE)
    except Disallowed as error:
        return Visit("skipped", str(error))
    except KnowledgeError as error:
        return Visit("failed", str(error), unreachable=True)
    return examine(parser, fetched, title, words)


def examine(parser: Parser, fetched: Fetched, title: str | None = None, words: int | None = None) -> Visit:
    status = fetched.status
    if target := redirect_of(fetched):
        if walls.is_sign_in_address(target) and not walls.is_sign_in_address(fetched.url):
            return Visit("failed", "It asks for a sign-in.")
        return Visit("moved", f"It redirects to {target[:200]}.", target=target, permanent=status in (301, 308))
    if status in (404, 410):
        return Visit("gone", f"There is no such page (status {status}).")
    if status != 200:
        cause = "It asks for a sign-in, or turns robots away" if status in (401, 403) else "The server has a problem"
        return Visit("failed", f"{cause} (status {status}).", unreachable=status >= 500 or status == 429)
    if fetched.content.startswith(b"%PDF-"):
        return Visit("read", reading=read_pdf(fetched.content))
    if is_pdf(fetched.url) or fetched.content_type not in ("text/html", "application/xhtml+xml", ""):
        return Visit("skipped" if words is None else "failed", "It is neither a web page nor a PDF file.")
    headers = (fetched.headers.get(name, "") for name in ("content-type", "x-robots-tag"))
    try:
        return _judged(parser.run(read_page, fetched.url, fetched.content, *headers), title, words)
    except KnowledgeError as error:
        return Visit("failed", str(error))


def redirect_of(fetched: Fetched) -> str | None:
    is_redirect = fetched.status in REDIRECT_STATUSES and "location" in fetched.headers
    return urljoin(fetched.url, fetched.headers["location"]) if is_redirect else None


def _judged(reading: Reading, title: str | None, words: int | None) -> Visit:
    if walls.is_wall(reading, title, words):
        return Visit("failed", WALLED, reading)
    if walls.says_not_found(reading):
        return Visit("gone", "The page says that it was not found.")
    if reading.left_out:
        return Visit("skipped", reading.left_out, reading)
    if not reading.words:
        return Visit(
            "skipped" if words is None else "failed", "It has no text, or needs JavaScript to show it.", reading
        )
    return Visit("read", reading=reading)
