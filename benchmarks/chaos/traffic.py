"""Customers, a channel, an agent and an admin, each of whom notes what the shop acknowledged."""

import itertools
import random
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx

from benchmarks.chaos.telegram import SECRET

ADMIN_TOKEN = "the-admin-token-of-the-fault-benchmark"
POLICIES = """# Help

## Warranty

The warranty lasts 37 months.

## Returns

You can return an unused bike within 45 days of delivery.

## Delivery

Delivery costs 12 pounds.
"""
MESSAGES = (
    "hello",
    "thank you",
    "How long does the warranty last?",
    "Within how many days can I return a bike?",
    "How much does delivery cost?",
    "Do you sell breakfast?",
    "I want to talk to a person",
)
PATIENCE_SECONDS = 600


@dataclass
class Said:
    role: str
    text: str
    client_id: str | None = None
    is_acknowledged: bool = False
    replies: list[str] | None = None
    """Those that the acknowledgement held, over HTTP."""


class Traffic:
    def __init__(self, urls: Sequence[str], seed: int) -> None:
        self.urls, self._random, self._numbers = urls, random.Random(seed), itertools.count(1)
        self.said: defaultdict[str, list[Said]] = defaultdict(list)
        """By customer, in the order of sending. A customer on the web goes by their conversation's id."""
        self.problems: list[str] = []
        self.retries = 0
        self._on_the_web: list[str] = []
        self._client = httpx.Client(timeout=PATIENCE_SECONDS, trust_env=False)

    @contextmanager
    def flowing(self) -> Iterator[None]:
        stopping = threading.Event()

        def repeat(act: Callable[[], None]) -> None:
            while not stopping.wait(self._random.random()):
                act()

        people = (
            self._patient_customer,
            self._impatient_customer,
            self._impatient_customer,
            self._telegram,
            self._agent,
        )
        with ThreadPoolExecutor(len(people)) as pool:
            futures = [pool.submit(repeat, act) for act in people]
            try:
                yield
            finally:
                stopping.set()
        for future in futures:
            future.result()

    def admin(self, method: str, path: str, **arguments: Any) -> Any:
        return self._insisting(method, f"/api/v1{path}", headers=_bearer(ADMIN_TOKEN), **arguments).json()

    def upload(self, name: str, text: str) -> str:
        return str(self.admin("POST", "/documents", files={"file": (name, text.encode())})["id"])

    def found(self, url: str, words: str) -> list[str]:
        """The documents that one replica finds."""
        answer = self._client.get(f"{url}/api/v1/search", params={"q": words}, headers=_bearer(ADMIN_TOKEN))
        return [article["document"] for article in answer.raise_for_status().json()["articles"]]

    def close(self) -> None:
        self._client.close()

    def _patient_customer(self) -> None:
        self._chat(self._insisting)

    def _impatient_customer(self) -> None:
        """Leaves at the first failure, so only the shop can finish that turn."""
        self._chat(self._once)

    def _chat(self, send: Callable[..., httpx.Response | None]) -> None:
        started = self._insisting("POST", "/api/v1/conversations", json={}).json()
        self._on_the_web.append(started["id"])
        for text in self._script():
            self.said[started["id"]].append(said := Said("customer", text, uuid.uuid4().hex))
            path, body = f"/api/v1/conversations/{started['id']}/messages", {"text": text, "client_id": said.client_id}
            if (response := send("POST", path, json=body, headers=_bearer(started["token"]))) is None:
                return
            said.is_acknowledged, said.replies = True, [reply["text"] for reply in response.json()["replies"]]

    def _telegram(self) -> None:
        """As the real one, it repeats an update until that is acknowledged, and now and then afterwards."""
        chat, headers = next(self._numbers), {"X-Telegram-Bot-Api-Secret-Token": SECRET}
        for text in self._script():
            message = {"chat": {"id": chat, "type": "private"}, "text": text}
            update = {"update_id": next(self._numbers), "message": message}
            for _ in range(self._random.choice((1, 1, 2))):
                self._insisting("POST", "/channels/telegram", json=update, headers=headers)
            self.said[f"telegram:{chat}"].append(Said("customer", text, is_acknowledged=True))

    def _agent(self) -> None:
        """Takes over a conversation that is probably still going, then hands it back."""
        for conversation in self._on_the_web[-1:]:
            said = Said("agent", f"Sam here, on case {next(self._numbers)}.", uuid.uuid4().hex, is_acknowledged=True)
            path = f"/conversations/{conversation}"
            self.admin("POST", f"{path}/replies", json={"text": said.text, "client_id": said.client_id})
            self.said[conversation].append(said)
            time.sleep(self._random.random())
            # 409: the first try got through, but its answer did not.
            self.admin("POST", f"{path}/transitions", json={"event": "hand_back"}, also_fine=409)
            time.sleep(2)

    def _script(self) -> Iterator[str]:
        for text in self._random.sample(MESSAGES, 4):
            yield text
            time.sleep(self._random.random() / 2)

    def _insisting(self, method: str, path: str, **arguments: Any) -> httpx.Response:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (response := self._once(method, path, **arguments)) is None:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{method} {path} never got through. {self.problems[-3:]}")
            self.retries += 1
            time.sleep(0.2)
        return response

    def _once(self, method: str, path: str, also_fine: int = 0, **arguments: Any) -> httpx.Response | None:
        """To any replica. None if it failed. Only a broken connection or an invitation to retry is in order."""
        try:
            response = self._client.request(method, self._random.choice(self.urls) + path, **arguments)
        except (httpx.NetworkError, httpx.RemoteProtocolError):
            return None
        if response.is_success or response.status_code == also_fine:
            return response
        if not (response.status_code in (429, 503) and "Retry-After" in response.headers):
            self.problems.append(f"{method} {path} answered {response.status_code}: {response.text[:200]}")
        return None


def _bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}
