"""The start of a crawl: is the site up, where does it begin, and what do its sitemaps list?"""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

from knowledge_base.errors import KnowledgeError
from knowledge_base.fetching import MOST_REDIRECTS, Fetched, web_address
from knowledge_base.sites import walls
from knowledge_base.sites.client import Client
from knowledge_base.sites.parser import Parser
from knowledge_base.sites.reading import LARGEST_SITEMAP, Sitemap, read_sitemap
from knowledge_base.sites.scope import Scope, folder_of, host_of, is_under
from knowledge_base.sites.visiting import examine, redirect_of

MOST_ADDRESSES = 50_000
MOST_SITEMAPS = 500


@dataclass(frozen=True)
class Survey:
    scope: Scope
    is_sitemap: bool
    addresses: list[str]
    whole: bool = False
    """The addresses are all that the site has, so any other page is gone."""
    warning: str | None = None


def survey(client: Client, parser: Parser, site: Any) -> Survey:
    """Raises a KnowledgeError if the site is down, which ends the crawl with nothing changed."""
    front = _front(client, site.url)
    if front.status == 200 and (sitemap := parser.run(read_sitemap, front.content)):
        return _from_sitemap(client, parser, Scope(urljoin(front.url, "/"), site.include, site.exclude), sitemap)
    seen = examine(parser, front)
    if seen.outcome in ("failed", "gone") or seen.reading is None:
        raise KnowledgeError(seen.note)
    if site.is_sitemap:
        raise KnowledgeError("The address no longer gives a sitemap.")
    scope = Scope(_root(site, front.url), site.include, site.exclude)
    # A sitemap only adds the pages that no link leads to, so a broken one does no harm.
    named = list(client.robots(front.url).sitemaps) or [urljoin(front.url, "/sitemap.xml")]
    listed, _ = _listed(client, parser, scope, Sitemap([], named))
    return Survey(scope, False, [scope.spelled(front.url) or front.url, *listed])


def _front(client: Client, url: str) -> Fetched:
    for _ in range(MOST_REDIRECTS):
        fetched = client.get(url, LARGEST_SITEMAP)
        if not (target := redirect_of(fetched)):
            return fetched
        url = str(web_address(target).copy_with(userinfo=b""))
        if walls.is_sign_in_address(url):
            raise KnowledgeError("It asks for a sign-in. Only pages that anyone can open are read.")
    raise KnowledgeError(f"It redirects more than {MOST_REDIRECTS} times. Does it ask for a sign-in?")


def _root(site: Any, reached: str) -> str:
    folder = urljoin(reached, web_address(folder_of(site.url)).raw_path.decode())
    if host_of(reached) != host_of(site.url) or not is_under(reached, folder):
        folder = folder_of(reached)
    if site.root and not is_under(reached, site.root):
        raise KnowledgeError(f"It now redirects to {reached}. If the site has moved, add that and delete this one.")
    return urljoin(reached, web_address(site.root).raw_path.decode()) if site.root else folder


def _from_sitemap(client: Client, parser: Parser, scope: Scope, sitemap: Sitemap) -> Survey:
    addresses, problem = _listed(client, parser, scope, sitemap)
    if not addresses:
        raise KnowledgeError(problem or "The sitemap lists no page on its own host that the patterns allow.")
    return Survey(scope, True, addresses, whole=problem is None, warning=problem)


def _listed(client: Client, parser: Parser, scope: Scope, first: Sitemap) -> tuple[list[str], str | None]:
    """The pages to keep of this sitemap and those under it, and why some may be missing."""
    addresses: dict[str, None] = {}
    waiting: list[str] = []
    problem = None

    def take(sitemap: Sitemap) -> None:
        addresses.update(dict.fromkeys(parser.run(_kept, scope, sitemap.pages)))
        if len(addresses) > MOST_ADDRESSES:
            raise KnowledgeError(
                f"The sitemap lists more than {MOST_ADDRESSES:,} pages. Narrow the site with patterns."
            )
        named = dict.fromkeys(filter(None, map(scope.spelled, sitemap.sitemaps[: MOST_SITEMAPS + 1])))
        waiting.extend([url for url in named if url not in waiting])

    take(first)
    for count, url in enumerate(waiting):  # It grows as indexes are read.
        if count == MOST_SITEMAPS:
            return list(addresses), f"Only the first {MOST_SITEMAPS} sitemaps were read."
        if sitemap := _fetched_sitemap(client, parser, url):
            take(sitemap)
        else:
            problem = f"The sitemap {url} could not be read."
    return list(addresses), problem


def _kept(scope: Scope, listed: list[str]) -> list[str]:
    return [url for url in scope.to_visit(listed) if scope.keeps(url)]


def _fetched_sitemap(client: Client, parser: Parser, url: str) -> Sitemap | None:
    try:
        fetched = client.get(url, LARGEST_SITEMAP, follow=lambda target: host_of(target) == host_of(url))
        return parser.run(read_sitemap, fetched.content) if fetched.status == 200 else None
    except KnowledgeError:
        return None
