"""The real product, with the real models, served over HTTP on a loopback port."""

import os
import threading
import uuid
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from bot.jobs.background import ALL_DUTIES
from bot.models.cache import ensure_prepared
from bot.models.runtime import Models
from bot.services import Services
from bot.settings import Settings
from bot.web.app import create_app
from bot.web.server import Server, listen
from tests.support.waiting import wait_for

ADMIN_TOKEN = "the-admin-token-for-tests"


def pytest_configure():
    # A developer's own shop must never be what the tests write to.
    for name in list(os.environ):
        if name.startswith("DESKHAND_") and name not in ("DESKHAND_MODELS", "DESKHAND_CHECKPOINTS"):
            del os.environ[name]


class Customer:
    def __init__(self, url):
        started = httpx.post(f"{url}/api/v1/conversations", json={}).json()
        self.id, self.token = started["id"], started["token"]
        self.url = f"{url}/api/v1/conversations/{self.id}"
        self.headers = {"Authorization": f"Bearer {self.token}"}

    def post(self, text, client_id=None):
        body = {"text": text, "client_id": client_id or uuid.uuid4().hex}
        return httpx.post(f"{self.url}/messages", json=body, headers=self.headers, timeout=90)

    def say(self, text):
        """The bot's one reply, or None if it stays silent."""
        replies = self.post(text).raise_for_status().json()["replies"]
        assert len(replies) <= 1
        return replies[0] if replies else None

    def transcript(self):
        return httpx.get(f"{self.url}/messages", headers=self.headers).raise_for_status().json()


class Shop:
    """A client of a running server."""

    def __init__(self, url, app=None):
        self.url, self.app, self.services = url, app, app and app.state.services
        headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
        self.admin = httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=90)

    def post_file(self, name, content):
        return self.admin.post("/documents", files={"file": (name, content)})

    def finished(self, document_id):
        def current():
            document = self.admin.get(f"/documents/{document_id}").json()
            return document["status"] in ("ready", "failed") and document

        return wait_for(current)

    def upload(self, name, content):
        return self.finished(self.post_file(name, content).raise_for_status().json()["id"])

    def ask(self, question, *earlier):
        """`earlier` alternates between the customer and the bot."""
        history = [{"role": "bot" if at % 2 else "customer", "text": text} for at, text in enumerate(earlier)]
        return self.admin.post("/ask", json={"question": question, "history": history}).raise_for_status().json()

    def customer(self):
        return Customer(self.url)


@contextmanager
def serving(models, duties=ALL_DUTIES, **settings):
    services = Services(Settings(admin_token=ADMIN_TOKEN, **settings), models, duties)
    app = create_app(services)
    server = Server(app)
    with listen("127.0.0.1", 0) as listener, services.working():
        shop = Shop(f"http://127.0.0.1:{listener.getsockname()[1]}", app)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield shop
        finally:
            shop.admin.close()
            server.should_exit = True
            thread.join()
    services.engine.dispose()


@pytest.fixture(scope="session")
def models():
    settings = Settings()
    ensure_prepared(settings.models, settings.checkpoints)
    return Models.load(settings.models)


@pytest.fixture
def start_shop(models, tmp_path):
    """Each call starts a server. They share a data folder, like replicas or a restart."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(serving(models, **{"data": tmp_path / "data", **settings}))


@pytest.fixture
def shop(start_shop):
    """An empty shop on the default settings."""
    return start_shop()


@pytest.fixture
def any_shop(start_shop, backend):
    """An empty shop, once on each backend."""
    return start_shop(**backend)
