"""A shop without a server, a customer who talks to its router, and a stand-in for other people's servers."""

import json
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from bot.decision import Caller
from dialogues.utterance import Utterance


class Chat:
    def __init__(self, services, **identity):
        self.router, self.id, self.identity = services.router, uuid.uuid4().hex, identity
        self.history, self.memory, self.last = [], {}, None

    def rehearse(self, text):
        """A turn that is never committed."""
        caller = Caller(self.id, len(self.history) + 1, "web", self.identity)
        return self.router.decide(text, self.history, self.memory, caller)

    def say(self, *texts):
        """What the bot says to the last of them."""
        for text in texts:
            self.last = self.rehearse(text)
            self.memory = json.loads(json.dumps(self.last.memory))
            self.history += [
                Utterance("customer", text),
                *(Utterance("bot", r.text, r.kind) for r in self.last.replies),
            ]
        return "\n".join(reply.text for reply in self.last.replies)

    @property
    def buttons(self):
        return [button.label for button in self.last.replies[-1].buttons]

    @property
    def reason(self):
        return self.last.handoff_reason


@contextmanager
def stand_in():
    """Set `answer` to a function from a request to a status and a body."""
    state = SimpleNamespace(requests=[], answer=lambda _: (200, {}))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            sent = json.loads(body) if self.headers["Content-Type"] == "application/json" else None
            request = SimpleNamespace(path=self.path, headers=self.headers, body=body, json=sent)
            state.requests.append(request)
            status, answer = state.answer(request)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # The bot hangs up on a slow answer.
        state.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield state
        server.shutdown()
