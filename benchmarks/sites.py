"""Crawls made-up help centres of two sizes on this machine, then refreshes them: python -m benchmarks.sites"""

import random
import resource
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.database import open_database
from bot.demo import DOCUMENTS
from bot.settings import Settings
from knowledge_base.library import Library
from knowledge_base.sites import Sites

WORDS = [word for word in (DOCUMENTS / "returns.md").read_text().split() if word.isalpha()]


@contextmanager
def serving(size: int, seed: int = 0) -> Iterator[str]:
    """Yields the site's address."""

    class Articles(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            name = self.path[1:] or "0"
            self.send_response(200 if name.isdecimal() else 404)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            if name.isdecimal():
                self.wfile.write(article(int(name), size, seed).encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Articles) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def article(number: int, size: int, seed: int) -> str:
    """600 words, under a menu and over a footer that differs on every request."""
    pick = random.Random(f"{seed} {number}")
    menu = "".join(f'<li><a href="/{each}">Topic {each}</a></li>' for each in range(1, min(60, size)))
    text = "".join(f"<p>{' '.join(pick.choices(WORDS, k=50))}.</p>" for _ in range(12))
    related = "".join(f'<a href="/{each}">More</a>' for each in range(5 * number + 1, min(5 * number + 6, size)))
    main = f"<main><h1>Article {number}</h1>{text}</main>"
    return f"<nav><ul>{menu}</ul></nav>{main}<footer>{related} {time.time()}</footer>"


def cpu_seconds() -> float:
    """Of this process, which is the site's server too, and of the parser's."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def measure(size: int) -> None:
    with serving(size) as url, TemporaryDirectory() as data:
        engine = open_database(Settings(data=Path(data), database_url=None))
        queued: list[int] = []
        sites = Sites(engine, Library(engine), queued.append, allow_private=True)
        for step in ("first crawl", "refresh"):
            queued.clear()
            began, cpu = time.perf_counter(), cpu_seconds()
            site = sites.add(url)
            sites.refresh(site.id)
            seconds, cpu = time.perf_counter() - began, cpu_seconds() - cpu
            cost = f"{seconds:.1f} s, {1000 * cpu / size:.1f} ms of CPU a page"
            print(f"{sites.get(site.id).pages} pages, {step}: {cost}, {len(queued)} to embed")


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or ["300", "3000"]):
        measure(size)
