"""What a fetched page says and links to. A hostile page can stall a parser, so this runs in a subprocess."""

import hashlib
import html
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urljoin, urlsplit
from xml.etree import ElementTree

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from knowledge_base.documents.formats import reader_for
from knowledge_base.errors import UnreadableDocument
from knowledge_base.fetching import gunzip

LARGEST_SITEMAP = 50 * 2**20
OPENING_LETTERS = 1000
PASSWORD_BOX = "input[type=password i]:not(:is(nav, header, footer, aside, dialog, [hidden]) *)"
LINKS = "a[href]:not([rel~=nofollow i]), area[href], link[rel=next i][href]"


@dataclass(frozen=True)
class Reading:
    content: bytes
    """The file that its document gets."""
    suffix: str
    fingerprint: str
    """Of the text that ingestion will keep, so a nonce or a date in a footer is no change."""
    title: str = ""
    opening: str = ""
    words: int = 0
    asks_for_password: bool = False
    left_out: str | None = None
    """Why the page, by its own account, should not be a document."""
    links: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Sitemap:
    pages: list[str]
    sitemaps: list[str]


def read_pdf(content: bytes) -> Reading:
    return Reading(content, ".pdf", hashlib.sha256(content).hexdigest())


def read_page(url: str, content: bytes, content_type: str, robots_tag: str) -> Reading:
    markup = html_to_unicode(content_type, content)[1]
    tree = LexborHTMLParser(markup)
    base = next(iter(_addresses(url, tree, "base[href]")), url)
    # The first charset and the first base win, so the page's own can stay.
    stored = f'<!doctype html><meta charset="utf-8"><base href="{html.escape(base)}">{markup}'.encode()
    blocks = []
    with suppress(UnreadableDocument):
        blocks = reader_for("page.html")(stored)
    text = " ".join(block.text for block in blocks)
    robots = " ".join(
        [robots_tag, *(tag.attrs.get("content") or "" for tag in tree.css("meta[name=robots i]"))]
    ).lower()
    forward, translation = _forward(base, tree), _is_translation(tree)
    followed = "link[hreflang|=en i][href]" if translation else LINKS
    canonical = _addresses(base, tree, "link[rel=canonical i][href]")
    return Reading(
        stored,
        ".html",
        # Links within the page would otherwise tell /help/ from /help/index.html.
        hashlib.sha256(repr(blocks).replace(f"{base}#", "#").encode()).hexdigest(),
        title=next((block.text[:200] for block in blocks if block.kind == "heading" and block.text), ""),
        opening=text[:OPENING_LETTERS],
        words=len(text.split()),
        asks_for_password=tree.css_first(PASSWORD_BOX) is not None,
        left_out=_why_left_out(url, canonical, robots, translation, forward),
        links=forward + ([] if "nofollow" in robots else _addresses(base, tree, followed)),
    )


def read_sitemap(content: bytes) -> Sitemap | None:
    """None if it is something else, or is cut short."""
    try:
        if content.startswith(b"\x1f\x8b"):
            too_large = UnreadableDocument(f"The sitemap is larger than {LARGEST_SITEMAP >> 20} MB. Split it.")
            content = gunzip(content, LARGEST_SITEMAP, too_large)
        content = content.removeprefix(b"\xef\xbb\xbf").strip()
        if content.startswith((b"http://", b"https://")):
            return Sitemap(content.decode().split(), [])
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError, zlib.error):
        return None
    if root.tag.rpartition("}")[2] not in ("urlset", "sitemapindex"):
        return None
    pages, sitemaps = (root.findall(f"{{*}}{entry}/{{*}}loc") for entry in ("url", "sitemap"))
    return Sitemap([(each.text or "").strip() for each in pages], [(each.text or "").strip() for each in sitemaps])


def _why_left_out(url: str, canonical: list[str], robots: str, translation: bool, forward: list[str]) -> str | None:
    if "noindex" in robots:
        return "The page asks not to be indexed."
    if translation:
        return "It is a translation of an English page."
    if forward:
        return f"It forwards to {forward[0][:200]}."
    # Only the query is trusted to the canonical link, as some sites name their front page in every page's.
    own = urlsplit(url)
    if own.query and any(each.path == own.path and not each.query for each in map(urlsplit, canonical)):
        return "It is another view of the same page."
    return None


def _is_translation(tree: LexborHTMLParser) -> bool:
    return bool(tree.css_first("html[lang]:not([lang^=en i])") and tree.css_first("link[hreflang|=en i]"))


def _forward(base: str, tree: LexborHTMLParser) -> list[str]:
    """Where a static site's stand-in for a redirect leads."""
    for tag in tree.css("head > meta[http-equiv=refresh i]"):
        seconds, _, target = (tag.attrs.get("content") or "").partition(";")
        if seconds.strip() == "0" and "=" in target:
            return _joined(base, [target.partition("=")[2].strip("'\" ")])
    return []


def _addresses(base: str, tree: LexborHTMLParser, selector: str) -> list[str]:
    return _joined(base, [tag.attrs.get("href") or "" for tag in tree.css(selector)])


def _joined(base: str, links: list[str]) -> list[str]:
    joined = []
    for link in dict.fromkeys(link.strip().partition("#")[0] for link in links):
        with suppress(ValueError):
            joined.append(urljoin(base, link))
    return joined
