"""Fetches an address that an admin or a web page gave, without letting it reach the operator's own network."""

import base64
import ipaddress
import re
import socket
import ssl
import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from functools import cache

import httpcore
import httpx

from knowledge_base.errors import KnowledgeError
from knowledge_base.network import Network, Resolver

AGENT = "Deskhand"
MOST_REDIRECTS = 10
LONGEST_ADDRESS = 2000
REDIRECT_STATUSES = (301, 302, 303, 307, 308)
# IPv6 ranges whose last four bytes are an IPv4 address: mapped, compatible and NAT64.
_WRAPPING_IPV4 = [ipaddress.ip_network(each) for each in ("::ffff:0:0/96", "::/96", "64:ff9b::/96")]


class FetchFailed(KnowledgeError):
    """No whole answer came from the address."""


class RefusedAddress(FetchFailed):
    """The address is malformed, or is one that may not be fetched."""


class AnswerTooLarge(FetchFailed):
    """The answer is past the caller's limit."""


@dataclass(frozen=True)
class Fetched:
    url: str
    """After redirects."""
    status: int
    content_type: str
    """In lower case and without parameters, as in text/html. Empty if the server named none."""
    content: bytes
    headers: httpx.Headers = field(default_factory=httpx.Headers)


def web_address(url: str) -> httpx.URL:
    """Refuses what is not an http or https address, without looking its host up."""
    too_long = RefusedAddress(f"The address is longer than {LONGEST_ADDRESS} characters.")
    if len(url) > LONGEST_ADDRESS:
        raise too_long
    with suppress(httpx.InvalidURL, ValueError):
        parsed = httpx.URL(url.strip())
        if len(str(parsed)) > LONGEST_ADDRESS:  # As it is stored and sent, "é" is six characters.
            raise too_long
        has_host = parsed.host and re.fullmatch(rb"[\w.:-]+", parsed.raw_host)
        if parsed.scheme in ("http", "https") and has_host and 0 <= (parsed.port or 0) < 65536:
            return parsed
    raise RefusedAddress("Give a whole address that starts with https:// or http://, as in https://help.example.com.")


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if any(ip in network for network in _WRAPPING_IPV4):
            ip = ipaddress.IPv4Address(ip.packed[-4:])
        elif ip.is_site_local or ip.sixtofour or ip.is_reserved:
            return False
    return ip.is_global and not ip.is_multicast


def look_up(host: str) -> list[str]:
    return list(dict.fromkeys(str(each[4][0]) for each in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)))


class Fetcher:
    """Holds no connection between calls, so threads may share it."""

    def __init__(self, allow_private: bool, resolve: Resolver = look_up, seconds: float = 120) -> None:
        self._allow_private, self._resolve, self._seconds = allow_private, resolve, seconds

    def get(
        self,
        url: str,
        largest: int,
        headers: Mapping[str, str] | None = None,
        follow: Callable[[str], bool] = lambda _target: True,
    ) -> Fetched:
        """Returns whatever status the server gave, so check it. A redirect that `follow` declines is returned too."""
        target = web_address(url)
        with self._pool() as pool:
            for _ in range(MOST_REDIRECTS + 1):
                fetched = _request(pool, target, largest, headers or {})
                if fetched.status not in REDIRECT_STATUSES or "location" not in fetched.headers:
                    return fetched
                target = _redirected(target, fetched.headers["location"])
                if not follow(str(target)):
                    return fetched
        raise FetchFailed(f"{target.host} redirects more than {MOST_REDIRECTS} times. Does it ask for a sign-in?")

    def send(self, method: str, url: str, largest: int, headers: Mapping[str, str], content: bytes = b"") -> Fetched:
        """One request, which is never repeated or redirected."""
        with self._pool() as pool:
            return _request(pool, web_address(url), largest, headers, method, content)

    def addresses_of(self, host: str) -> list[str]:
        try:
            addresses = self._resolve(host)
        except (OSError, UnicodeError):
            raise FetchFailed(f"No host is named {host}. Check the spelling.") from None
        if not self._allow_private and not all(map(is_public, addresses)):
            raise RefusedAddress(
                f"{host} is a private or loopback address. To allow those, set DESKHAND_ALLOW_PRIVATE_ADDRESSES=true."
            )
        return addresses

    def _pool(self) -> httpcore.ConnectionPool:
        network = Network(self.addresses_of, time.monotonic() + self._seconds)
        return httpcore.ConnectionPool(_trust(), network_backend=network)


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _redirected(source: httpx.URL, location: str) -> httpx.URL:
    try:
        return web_address(str(source.join(location)))
    except (httpx.InvalidURL, ValueError, RefusedAddress):
        raise RefusedAddress(f"{source.host} redirects to something that is not a web address.") from None


def _request(
    pool: httpcore.ConnectionPool,
    url: httpx.URL,
    largest: int,
    extra: Mapping[str, str],
    method: str = "GET",
    body: bytes = b"",
) -> Fetched:
    sent = httpx.Headers({"Host": url.netloc.decode(), "User-Agent": AGENT, "Accept": "*/*", "Accept-Encoding": "gzip"})
    sent.update(extra)
    if url.userinfo:
        sent["Authorization"] = "Basic " + base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
    target = httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
    try:
        with pool.stream(method, target, headers=sent.raw, content=body or None) as response:
            headers = httpx.Headers(response.headers)
            content = b"" if response.status in REDIRECT_STATUSES else _body(response.iter_stream(), headers, largest)
    except httpcore.TimeoutException:
        raise FetchFailed(f"{url.host} took too long to answer. Try again later.") from None
    except (httpcore.NetworkError, httpcore.ProtocolError, zlib.error) as error:
        raise FetchFailed(f"Cannot fetch from {url.host}: {error}") from None
    kind = Message()
    kind["Content-Type"] = headers.get("content-type", "")
    content_type = kind.get_content_type() if "content-type" in headers else ""
    address = str(url.copy_with(userinfo=b""))
    return Fetched(address, response.status, content_type, content, headers)


def _body(chunks: Iterable[bytes], headers: httpx.Headers, largest: int) -> bytes:
    too_large = AnswerTooLarge(f"The address gives more than {largest / 2**20:.3g} MB, which is the limit.")
    length = headers.get("content-length", "")
    if length.isdecimal() and int(length) > largest:
        raise too_large
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) > largest:
            raise too_large
    if body and "gzip" in headers.get("content-encoding", "").lower():
        return gunzip(bytes(body), largest, too_large)
    return bytes(body)


def gunzip(packed: bytes, largest: int, too_large: Exception) -> bytes:
    """Stops at the limit, however far the rest would swell."""
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16)
    content = unpacker.decompress(packed, largest + 1)
    if len(content) > largest:
        raise too_large
    if not unpacker.eof:
        raise zlib.error("the answer was cut short")
    return content
