"""A web site on this machine, whose pages a test can change."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Website(ThreadingHTTPServer):
    """`pages` maps a path to HTML, to (status, headers, body), or to a function of the request that gives either."""

    def __init__(self, host):
        super().__init__((host, 0), _Handler)
        self.pages, self.requests, self.otherwise = {}, [], (404, {}, "")
        self.url = f"http://{host}:{self.server_port}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        page = self.server.pages.get(self.path, self.server.otherwise)
        with suppress(ConnectionError):
            page = page(self) if callable(page) else page
            if page is None:  # The function wrote its own answer.
                return
            status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
            body = body.encode() if isinstance(body, str) else body
            self.send_response(status)
            for name, value in {"Content-Type": "text/html", "Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving_website(host="127.0.0.1"):
    with Website(host) as website:
        threading.Thread(target=website.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield website
        finally:
            website.shutdown()
