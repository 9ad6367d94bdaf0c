"""Delivery under repeats and refusals: python -m benchmarks.channels [CONVERSATIONS]

A real server with the real models talks to a stand-in for Telegram on a loopback port.
"""

import json
import random
import sys
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np

from benchmarks.server import running

SECRET = "benchmark"
EVENTS_PER_SECOND, CONNECTIONS = 50, 10
REPEATED, REFUSED = 1 / 3, 0.1
PATIENCE_SECONDS = 120
PARTS = ["battery", "frame", "motor", "charger", "saddle", "display", "fork", "chain", "basket", "lock"]
# Each answer differs, so that a reply shows which message it belongs to.
ANSWERS = {part: f"The warranty on the {part} lasts {11 + at} months." for at, part in enumerate(PARTS)}


class Telegram(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies: defaultdict[int, list[str]] = defaultdict(list)
        self.refusals, self.last_call, self.chance = 0, time.monotonic(), random.Random(1)


class _Handler(BaseHTTPRequestHandler):
    protocol_version, wbufsize = "HTTP/1.1", -1
    server: Telegram

    def do_POST(self) -> None:
        body, telegram = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.server
        telegram.last_call = time.monotonic()
        status = telegram.chance.choice([429, 502]) if telegram.chance.random() < REFUSED else 200
        if status == 200:
            telegram.replies[body["chat_id"]].append(body["text"])
        else:
            telegram.refusals += 1
        answer = json.dumps({"ok": status == 200, "description": "Not now", "parameters": {"retry_after": 1}}).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_: object, **__: object) -> None:
        pass


def post_events(url: httpx.URL, asked: dict[int, list[str]], connection: int) -> list[float]:
    """Returns each acknowledgement's milliseconds. As on Telegram, a chat's events go one after another."""
    chance, chats = random.Random(connection), list(asked)[connection::CONNECTIONS]
    events = [(chat, at) for at in range(len(PARTS)) for chat in chats]
    for event in chance.sample(events, round(REPEATED * len(events))):
        events.insert(events.index(event) + chance.randint(1, 20), event)
    times, start = [], time.monotonic() + connection / EVENTS_PER_SECOND
    with httpx.Client(headers={"X-Telegram-Bot-Api-Secret-Token": SECRET}, timeout=60) as client:
        for number, (chat, at) in enumerate(events):
            time.sleep(max(0, start + number * CONNECTIONS / EVENTS_PER_SECOND - time.monotonic()))
            text = f"How long is the warranty on the {asked[chat][at]}?"
            update = {"update_id": 100 * chat + at, "message": {"chat": {"id": chat, "type": "private"}, "text": text}}
            began = time.perf_counter()
            client.post(url, json=update).raise_for_status()
            times.append(1000 * (time.perf_counter() - began))
    return times


def main(conversations: int = 100) -> None:
    asked = {chat: random.Random(chat).sample(PARTS, len(PARTS)) for chat in range(1, conversations + 1)}
    telegram = Telegram()
    threading.Thread(target=telegram.serve_forever, daemon=True).start()
    settings = {"TOKEN": "1:benchmark", "SECRET": SECRET, "API_URL": f"http://127.0.0.1:{telegram.server_port}"}
    with running(variables={f"DESKHAND_TELEGRAM_{name}": value for name, value in settings.items()}) as server:
        with TemporaryDirectory() as folder:
            sections = (f"# The {part}\n\n{answer}\n\n" for part, answer in ANSWERS.items())
            Path(folder, "warranty.md").write_text("".join(sections))
            server.add(Path(folder))
        url, began = server.client.base_url.join("/channels/telegram"), time.monotonic()
        telegram.last_call = began
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            times = np.concatenate(list(pool.map(lambda each: post_events(url, asked, each), range(CONNECTIONS))))
        wanted = conversations * len(PARTS)
        while True:  # With all replies in, it waits a little longer for any that come twice.
            received = sum(map(len, list(telegram.replies.values())))
            if time.monotonic() - telegram.last_call > (PATIENCE_SECONDS if received < wanted else 5):
                break
            time.sleep(0.5)
    exact = sum(
        [reply.partition("\n")[0] for reply in telegram.replies[chat]] == [ANSWERS[part] for part in parts]
        for chat, parts in asked.items()
    )
    print(f"{wanted} events in {len(times)} calls; {received} replies, after {telegram.refusals} refused sends")
    print(f"Conversations with exactly one reply to each message, in order: {exact} of {conversations}")
    median, p99 = np.percentile(times, [50, 99])
    print(f"Acknowledged: median {median:.0f} ms, 99th percentile {p99:.0f} ms, {(times <= 100).mean():.1%} in 100 ms")
    print(f"All answered after {telegram.last_call - began:.0f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
