"""Every name here resolves to a server that the test started, so even a broken guard would reach nothing else."""

import gzip
import time

import pytest

from knowledge_base import fetching
from knowledge_base.fetching import AnswerTooLarge, Fetcher, FetchFailed, RefusedAddress, is_public, web_address
from tests.support.website import serving_website


@pytest.fixture
def site():
    with serving_website() as website:
        yield website


def loopback(_host):
    return ["127.0.0.1"]


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "0.0.0.0",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.1.1",
        "100.64.0.1",
        "224.0.0.1",
        "::",
        "::1",
        "fe80::1",
        "fd00::1",
        "fec0::1",
        "ff0e::1",
        "::ffff:10.0.0.1",
        "::10.0.0.1",
        "64:ff9b::10.0.0.1",
        "2002:a00:1::",
    ],
)
def test_what_counts_as_private(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800::1", "64:ff9b::93.184.216.34"])
def test_what_counts_as_public(address):
    assert is_public(address)


@pytest.mark.parametrize("url", ["", "help.test", "file:///notes.txt", "http://", "http://a.test:99999", "http://[x"])
def test_only_web_addresses_are_taken(url):
    with pytest.raises(RefusedAddress, match="whole address"):
        web_address(url)


def test_an_address_is_measured_as_it_will_be_stored():
    with pytest.raises(RefusedAddress, match="longer than"):
        web_address("https://help.test/" + "é" * 400)


def test_loopback_is_refused_unless_allowed(site):
    site.pages["/"] = (200, {"Content-Type": "Text/HTML; charset=Latin-1"}, "Hello")
    for url in (site.url, f"http://help.test:{site.server_port}"):
        with pytest.raises(RefusedAddress, match="DESKHAND_ALLOW_PRIVATE_ADDRESSES"):
            Fetcher(False, loopback).get(url, 100)
    assert site.requests == []
    got = Fetcher(True, loopback).get(site.url, 100)
    assert (got.status, got.content_type, got.content) == (200, "text/html", b"Hello")


def test_a_redirect_is_checked_too(site, monkeypatch):
    verdicts = iter([True, False])
    monkeypatch.setattr(fetching, "is_public", lambda _address: next(verdicts))
    with serving_website() as inner:
        site.pages["/"] = (302, {"Location": f"http://inner.test:{inner.server_port}/"}, "")
        with pytest.raises(RefusedAddress, match=r"inner\.test"):
            Fetcher(False, loopback).get(site.url, 100)
        assert (site.requests, inner.requests) == (["/"], [])


def test_the_checked_address_is_the_one_connected_to(site, monkeypatch):
    monkeypatch.setattr(fetching, "is_public", lambda _address: True)
    asked, connected = [], []
    connect = fetching.httpcore.SyncBackend.connect_tcp

    def only_to_the_site(backend, host, *rest):
        connected.append(host)
        return connect(backend, "127.0.0.1", *rest)

    monkeypatch.setattr(fetching.httpcore.SyncBackend, "connect_tcp", only_to_the_site)
    site.pages["/"] = lambda request: request.headers["Host"]
    host = f"help.test:{site.server_port}"
    got = Fetcher(False, lambda name: asked.append(name) or loopback(name)).get(f"http://{host}", 100)
    assert (got.content, asked, connected) == (host.encode(), ["help.test"], ["127.0.0.1"])


def test_a_password_stays_with_its_host(site):
    with serving_website() as other:
        site.pages["/"] = (301, {"Location": "/feed"}, "")
        site.pages["/away"] = (301, {"Location": f"{other.url}/feed"}, "")
        site.pages["/feed"] = other.pages["/feed"] = lambda request: request.headers.get("Authorization", "none")
        signed = site.url.replace("//", "//ann:secret@")
        got = Fetcher(True, loopback).get(signed, 100)
        assert (got.url, got.content) == (f"{site.url}/feed", b"Basic YW5uOnNlY3JldA==")
        assert Fetcher(True, loopback).get(f"{signed}/away", 100).content == b"none"


def test_size_is_limited_after_unpacking(site):
    site.pages["/plain"] = "x" * 2000
    site.pages["/packed"] = (200, {"Content-Encoding": "gzip"}, gzip.compress(b"x" * 2000))
    for path in site.pages:
        assert Fetcher(True, loopback).get(site.url + path, 2000).content == b"x" * 2000
        with pytest.raises(AnswerTooLarge):
            Fetcher(True, loopback).get(site.url + path, 1999)


def drip(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\nSlow: ")
    for _ in range(500):
        request.wfile.write(b"x")
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (drip, "too long"),
        ((302, {"Location": "/"}, ""), "redirects more than"),
        ((302, {"Location": "mailto:ann@help.test"}, ""), "not a web address"),
        ((200, {"Content-Length": 50}, "Cut short"), "Cannot fetch"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b"Cut short")[:-9]), "cut short"),
    ],
)
def test_a_failure_names_its_cause(site, page, cause):
    site.pages["/"] = page
    with pytest.raises(FetchFailed, match=cause):
        Fetcher(True, loopback, seconds=0.3 if page is drip else 30).get(site.url, 100)
