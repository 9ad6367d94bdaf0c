"""A stand-in for Telegram's API that keeps what it is sent, and by which process."""

import json
import time
from collections import defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

SECRET = "the-webhook-secret"


class Received(NamedTuple):
    text: str
    process: str
    at: float


class Telegram(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.received: defaultdict[str, list[Received]] = defaultdict(list)
        """By customer."""

    def variables(self, process: str) -> dict[str, str]:
        return {
            "DESKHAND_TELEGRAM_TOKEN": "1:the-api-token",
            "DESKHAND_TELEGRAM_SECRET": SECRET,
            "DESKHAND_TELEGRAM_API_URL": f"http://127.0.0.1:{self.server_port}/{process}",
        }


class _Handler(BaseHTTPRequestHandler):
    server: Telegram

    def do_POST(self) -> None:
        with suppress(ConnectionError, json.JSONDecodeError):  # Its sender was killed.
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)))
            received = Received(sent["text"], self.path.split("/")[1], time.time())
            self.server.received[f"telegram:{sent['chat_id']}"].append(received)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"ok": true}')

    def log_message(self, *_: object) -> None:
        pass
