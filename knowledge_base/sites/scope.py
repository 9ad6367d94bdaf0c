"""Which addresses belong to a site."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import unquote, urlsplit

from w3lib.url import canonicalize_url

from knowledge_base.errors import KnowledgeError
from knowledge_base.fetching import LONGEST_ADDRESS, RefusedAddress, web_address

MOST_PATTERNS, LONGEST_PATTERN = 100, 500
TRACKING = re.compile(r"utm_\w+=|(?:[fg]b?clid|msclkid|_ga|_gl|phpsessid|jsessionid)=", re.IGNORECASE)
NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|mp[34]|mov|webm|wav|ogg|zip|gz|tar|7z|exe|dmg|msi|apk|iso|bin|css|woff2?)$",
    re.IGNORECASE,
)
FRONT_PAGE = re.compile(r"home|index|.*\.[a-z]{3,5}", re.IGNORECASE)


def checked_patterns(typed: Sequence[str]) -> list[str]:
    patterns = list(dict.fromkeys(filter(None, map(str.strip, typed))))
    if len(patterns) > MOST_PATTERNS or any(len(each) > LONGEST_PATTERN or not each.isprintable() for each in patterns):
        raise KnowledgeError(f"Give at most {MOST_PATTERNS} patterns, each a line of up to {LONGEST_PATTERN} letters.")
    return patterns


def host_of(url: str) -> str:
    """With its port. A site is the same with and without www."""
    return urlsplit(url).netloc.lower().removeprefix("www.")


def is_pdf(url: str) -> bool:
    return urlsplit(url).path.lower().endswith(".pdf")


def folder_of(url: str) -> str:
    """Both /help and /help/index.html stand for /help/."""
    parts = urlsplit(url)
    parent, _, last = parts.path.rpartition("/")
    path = parent if not last or FRONT_PAGE.fullmatch(last) else parts.path
    return f"{parts.scheme}://{parts.netloc}{path}/"


def is_under(url: str, folder: str) -> bool:
    inner, outer = (unquote(urlsplit(each).path).lower() for each in (url, folder))
    return host_of(url) == host_of(folder) and f"{inner}/".startswith(outer)


@dataclass(frozen=True)
class Scope:
    root: str
    include: Sequence[str]
    exclude: Sequence[str]

    def spelled(self, url: str) -> str | None:
        """The one spelling of an address on this host, or None for any other."""
        try:
            address = web_address(url)
            if host_of(str(address)) != host_of(self.root):
                return None
            path, _, query = address.raw_path.decode().partition("?")
            query = "&".join(each for each in query.split("&") if each and not TRACKING.match(each))
            root = urlsplit(self.root)
            # Only the path is normalised: some servers tell ?a from ?a=.
            url = canonicalize_url(f"{root.scheme}://{root.netloc}{path.split(';jsessionid=')[0]}")
        except (RefusedAddress, ValueError):
            return None
        url += f"?{query}" if query else ""
        return url if len(url) <= LONGEST_ADDRESS else None

    def visits(self, url: str) -> bool:
        """Pages in the folder are read for their links even if no include pattern keeps them."""
        if NOT_A_PAGE.search(urlsplit(url).path) or _matches(url, self.exclude):
            return False
        if is_pdf(url):  # Attachments are seldom kept beside the articles.
            return self.keeps(url)
        return is_under(url, self.root) or _matches(url, self.include)

    def keeps(self, url: str) -> bool:
        if _matches(url, self.exclude):
            return False
        return _matches(url, self.include) if self.include else is_pdf(url) or is_under(url, self.root)

    def to_visit(self, links: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(url for url in map(self.spelled, links) if url and self.visits(url)))


def _matches(url: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(_after_host(url), _glob(pattern)) for pattern in patterns)


def _glob(pattern: str) -> str:
    glob = re.sub(r"[\[?]", r"[\g<0>]", _after_host(pattern))
    return ("" if glob.startswith("/") else "*") + (glob[:-1] if glob.endswith("$") else f"{glob}*")


def _after_host(url: str) -> str:
    return unquote(re.sub(r"^https?://[^/]*/?", "/", url)).lower()
