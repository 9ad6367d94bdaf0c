import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from knowledge_base.catalogue.feeds import Feeds
from knowledge_base.catalogue.store import Catalogue
from knowledge_base.fetching import Fetcher


@pytest.fixture
def source():
    """A shop's feed, on a loopback port."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.meanwhile()
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(server.body.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.body, server.meanwhile = 200, "Name,Price\nMug,5\nJug,8\n", lambda: None
        server.url = f"http://127.0.0.1:{server.server_port}/feed?key=hush"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def catalogue(engine):
    return Catalogue(engine, embed=None)


def names(catalogue):
    return sorted(product.name for _, product in catalogue.read())


def test_a_feed_retires_only_its_own_products_and_only_when_it_is_whole(engine, catalogue, source):
    feeds = Feeds(engine, catalogue, Fetcher(allow_private=True))
    catalogue.import_file("own.csv", b"Name,Price\nBowl,3\n")
    feed = feeds.add(source.url, 24, retire=True)
    assert (feeds.due(), "hush" in feed.url) == ([feed.id], False)

    def read(status, body):
        source.status, source.body = status, body
        feeds.hurry(feed.id)
        feeds.refresh(feed.id)
        assert feeds.due() == []
        return feeds.all()[0].status, names(catalogue)

    assert read(200, source.body) == ("ready", ["Bowl", "Jug", "Mug"])
    failures = [(503, "Name\nMug\n"), (200, ""), (200, "Name,Price\n"), (200, "[]"), (200, "<html>Name</html>")]
    for status, body in [*failures, (200, "Name,Price\nMug,soon\n")]:
        assert read(status, body) == ("failed", ["Bowl", "Jug", "Mug"])
    assert read(200, '[{"name": "Mug", "price": 6}]') == ("ready", ["Bowl", "Mug"])


def test_a_feed_has_one_reader_and_is_dropped_if_removed_meanwhile(engine, catalogue, source):
    feeds = Feeds(engine, catalogue, Fetcher(allow_private=True))
    feed, seen = feeds.add(source.url, 24, retire=False), []
    source.meanwhile = lambda: (seen.append(feeds.due()), feeds.refresh(feed.id), feeds.remove(feed.id))
    feeds.refresh(feed.id)
    assert (seen, names(catalogue)) == ([[]], [])


def test_a_loopback_feed_needs_the_operators_leave(engine, catalogue, source):
    feeds = Feeds(engine, catalogue, Fetcher(allow_private=False))
    feeds.refresh(feeds.add(source.url, 24, retire=False).id)
    assert "private or loopback" in feeds.all()[0].error
    assert names(catalogue) == []
