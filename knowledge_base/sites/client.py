"""Fetches as a well-mannered robot: one request at a time, and only what robots.txt allows."""

from collections.abc import Callable
from urllib.parse import urljoin

from protego import Protego

from knowledge_base.errors import KnowledgeError
from knowledge_base.fetching import AGENT, Fetched, Fetcher, FetchFailed
from knowledge_base.leasing import Lease

LARGEST_ROBOTS = 2**20
LONGEST_WAIT = 60
TRIES = 3


class Disallowed(KnowledgeError):
    """robots.txt forbids the address."""


class Client:
    def __init__(self, fetcher: Fetcher, lease: Lease) -> None:
        self._fetcher, self._lease = fetcher, lease
        self._robots: dict[str, Protego] = {}

    def get(self, url: str, largest: int, follow: Callable[[str], bool] = lambda _target: False) -> Fetched:
        robots = self.robots(url)
        if not robots.can_fetch(url, AGENT):
            raise Disallowed(f"The site's robots.txt does not allow it. Allow the agent {AGENT} there.")
        self._lease.sleep(min(robots.crawl_delay(AGENT) or 0, LONGEST_WAIT))
        return self._get(url, largest, lambda target: follow(target) and robots.can_fetch(target, AGENT))

    def robots(self, url: str) -> Protego:
        address = urljoin(url, "/robots.txt")
        if address not in self._robots:
            fetched = self._get(address, LARGEST_ROBOTS, lambda _target: True)
            # A missing file allows everything, and one that cannot be had allows nothing (RFC 9309).
            if fetched.status >= 500 or fetched.status == 429:
                raise FetchFailed(f"The site answers with status {fetched.status} for robots.txt. It may be down.")
            rules = fetched.content.decode("utf-8-sig", "replace") if fetched.status == 200 else ""
            self._robots[address] = Protego.parse(rules)
        return self._robots[address]

    def _get(self, url: str, largest: int, follow: Callable[[str], bool]) -> Fetched:
        for tries_left in reversed(range(TRIES)):
            fetched = self._lease.wait_for(lambda: self._fetcher.get(url, largest, follow=follow))
            if fetched.status != 429 or not tries_left:
                break
            asked = fetched.headers.get("retry-after", "")
            self._lease.sleep(min(float(asked) if asked.isdecimal() else 10, LONGEST_WAIT))
        return fetched
