"""A running shop, and a stopwatch for each of its interfaces. Times are in seconds."""

import os
import random
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks import console
from benchmarks.chaos.telegram import SECRET, Telegram
from benchmarks.server import running
from bot.database import open_database
from bot.settings import Settings

CONVERSATIONS, REPEATS, PATIENCE_SECONDS = 1_000, 5, 600
COMMAND = Path(sys.executable).with_name("deskhand")
# From Enter in the message box, to the frame that shows the reply.
TIME_A_REPLY = """(bubbles) => {
    const chat = document.querySelector("deskhand-chat").shadowRoot, log = chat.querySelector("[role=log]");
    let began = performance.now();
    chat.addEventListener("keydown", () => (began = performance.now()), { once: true, capture: true });
    const wanted = log.querySelectorAll(".bubble").length + bubbles;
    window.took = new Promise((resolve) => new MutationObserver((_, observer) => {
        if (log.querySelectorAll(".bubble").length < wanted) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - began) / 1000)));
    }).observe(log, { childList: true, subtree: true }));
}"""


class Step(NamedTuple):
    name: str
    interface: Literal["HTTP", "widget", "console", "command", "channel"]
    is_bulk: bool = False
    """It works on the whole input, so it may take ten times as long."""


class Question(NamedTuple):
    text: str
    wanted: str
    """Part of the right reply."""


Timings = Iterator[tuple[Step, float]]


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def until(is_done: Callable[[], object], pause: float = 0.02) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_done():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(pause)


def check(questions: Sequence[Question], replies: Sequence[str]) -> None:
    """The bot may miss some, but the time of a feature that never answered would mean nothing."""
    if not any(each.wanted in reply for each, reply in zip(questions, replies, strict=True)):
        sys.exit(f"None of {questions} was answered: {replies}")


class Shop:
    def __init__(self, scale: int, seed: int, folder: Path, browser: Browser, telegram: Telegram) -> None:
        self.scale, self.seed, self.folder, self.data = scale, seed, folder, folder / "data"
        self._browser, self._telegram, self._chats = browser, telegram, count(1)
        self._variables = telegram.variables("server") | {"DESKHAND_ALLOW_PRIVATE_ADDRESSES": "true"}
        self._serving, self._console = ExitStack(), browser.new_page()
        console.dice.seed(seed)
        engine = open_database(Settings(data=self.data, database_url=None))
        console.fill(engine, CONVERSATIONS * scale)
        engine.dispose()
        self.start()

    def start(self) -> None:
        self.server = self._serving.enter_context(running(self.data, self._variables))
        self.url = str(self.server.client.base_url.join("/")).rstrip("/")
        self._console.set_extra_http_headers({"Authorization": self.server.client.headers["Authorization"]})

    def stop(self) -> None:
        self._console.goto("about:blank")
        self._serving.close()

    def dice(self, purpose: str) -> random.Random:
        """An input is the same whichever other features run."""
        return random.Random(f"{self.seed} {purpose}")

    def call(self, method: str, path: str, **arguments: Any) -> Any:
        response = self.server.client.request(method, path, **arguments).raise_for_status()
        return response.json() if "json" in response.headers.get("Content-Type", "") and response.content else None

    def once(self, method: str, path: str, **arguments: Any) -> float:
        return timed(lambda: self.call(method, path, **arguments))

    def http(self, method: str, path: str, **arguments: Any) -> float:
        return median(self.once(method, path, **arguments) for _ in range(REPEATS))

    def page(self, path: str) -> float:
        """Until Chromium has loaded it."""

        def load() -> None:
            response = self._console.goto(f"{self.url}/console{path}")
            if not (response and response.ok) or "sign-in" in response.url or "setup" in response.url:
                sys.exit(f"The console did not show {path}.")

        return median(timed(load) for _ in range(REPEATS))

    def command(self, *arguments: str | Path, typed: str = "", data: Path | None = None) -> float:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("DESKHAND_")}
        variables = inherited | {"DESKHAND_DATA": str(data or self.data), "DESKHAND_ALLOW_PRIVATE_ADDRESSES": "true"}
        began = time.perf_counter()
        done = subprocess.run([COMMAND, *arguments], input=typed, env=variables, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"deskhand {arguments[0]} failed: {done.stdout}{done.stderr}")
        return time.perf_counter() - began

    def conversation(self) -> str:
        return str(self.call("POST", "/conversations", json={})["id"])

    def answers(self, name: str, dialogues: Sequence[Sequence[Question]]) -> Timings:
        """Shares the dialogues between the ways to chat, so that none meets a question that was cached."""
        ways = {Step(name, "HTTP"): self._by_http, Step(name, "widget"): self._by_widget}
        ways[Step(name, "channel")] = self._by_channel
        for at, (step, talk) in enumerate(ways.items()):
            own = dialogues[at :: len(ways)]
            replies, times = zip(*(turn for each in own for turn in talk([text for text, _ in each])), strict=True)
            check([question for each in own for question in each], replies)
            yield step, median(times)

    def terminal_chat(self, dialogue: Sequence[Question]) -> tuple[Step, float]:
        typed = "\n".join(each.text for each in dialogue)
        return Step("start `chat`, and talk", "command"), self.command("chat", typed=typed)

    @contextmanager
    def widget(self) -> Iterator[Page]:
        with self._browser.new_page() as page:
            # Any page of another origin will do as the host.
            page.goto(f"{self.url}/healthz".replace("127.0.0.1", "localhost"))
            page.set_content(f'<!doctype html><body><script src="{self.url}/widget.js"></script>')
            page.get_by_role("button", name="Open chat").click()
            yield page

    def _by_http(self, texts: Sequence[str]) -> Iterator[tuple[str, float]]:
        path = f"/conversations/{self.conversation()}/messages"
        for text in texts:
            answer, milliseconds = self.server.post(path, json={"text": text})
            yield answer["replies"][0]["text"], milliseconds / 1000

    def _by_widget(self, texts: Sequence[str]) -> Iterator[tuple[str, float]]:
        with self.widget() as page:
            box = page.get_by_role("textbox", name="Message")
            for text in texts:
                box.fill(text)
                page.evaluate(TIME_A_REPLY, 2)
                box.press("Enter")
                seconds = page.evaluate("took")
                yield page.get_by_role("log").locator(".bubble").last.inner_text(), seconds

    def _by_channel(self, texts: Sequence[str]) -> Iterator[tuple[str, float]]:
        chat = next(self._chats)
        received = self._telegram.received[f"telegram:{chat}"]
        for at, text in enumerate(texts):
            update = {"update_id": 100 * chat + at, "message": {"chat": {"id": chat, "type": "private"}, "text": text}}
            time.sleep(1 if at else 0)  # Telegram takes one message a second for each chat.
            began, headers = time.time(), {"X-Telegram-Bot-Api-Secret-Token": SECRET}
            received.clear()
            self.call("POST", f"{self.url}/channels/telegram", json=update, headers=headers)
            until(lambda: received)
            yield received[0].text, received[0].at - began


@contextmanager
def opened(scale: int, seed: int) -> Iterator[Shop]:
    with TemporaryDirectory() as folder, sync_playwright() as playwright, Telegram() as telegram:
        threading.Thread(target=telegram.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        shop = Shop(scale, seed, Path(folder), browser, telegram)
        try:
            yield shop
        finally:
            shop.stop()
            telegram.shutdown()
