"""Mixed traffic for a long time: any error, and whether memory stays flat. Linux only."""

import asyncio
import json
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import httpx
import numpy as np
import typer

from benchmarks.load import SMALL_TALK, Failed, connected, opening_questions
from benchmarks.server import Server, running
from bot.phrases import PERSON_BUTTON

# Between the median of the second quarter and that of the last. The first quarter fills caches.
FLAT_MEGABYTES = 20


class Traffic:
    def __init__(self, server: Server, questions: list[str]) -> None:
        self._server, self._questions, self._chance = server, questions, random.Random(1)
        self.done: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()

    async def repeat(self, activity: Callable[[], Awaitable[None]], pause: float, until: float) -> None:
        while time.monotonic() < until:
            try:
                await activity()
                self.done[activity.__name__] += 1
            except (Failed, OSError, EOFError, httpx.HTTPError) as error:
                self.errors[f"{activity.__name__}: {error!r}"] += 1
            await asyncio.sleep(min(pause, until - time.monotonic()))

    async def visit(self) -> None:
        """A customer with a stream open greets, asks, and rates. One in five goes on to a person."""
        async with connected(self._server) as line, connected(self._server) as stream:
            chat, chance = await line.start(), self._chance
            path = f"/conversations/{chat.id}"
            await stream.follow(chat)
            for text in (chance.choice(SMALL_TALK), chance.choice(self._questions), chance.choice(SMALL_TALK[:3])):
                if (
                    not await line.say(chat, text)
                    and (await line.call(f"{path}/messages", chat.token))["state"] == "bot"
                ):
                    raise Failed("no reply")
                self.done["turn"] += 1
                await asyncio.sleep(chance.uniform(0, 2))
            await line.call(f"{path}/messages/2/thumb", chat.token, {"thumb": chance.choice(["up", "down"])})
            if chance.random() < 0.2:
                await line.say(chat, PERSON_BUTTON)
                await line.call(f"{path}/replies", line.admin_token, {"text": "Sam here. How can I help?"})
                await asyncio.wait_for(stream.reader.readuntil(b"Sam here."), 30)
            await line.call(f"{path}/end", chat.token, {"solved": True})
            await line.call(f"{path}/rating", chat.token, {"rating": chance.randint(1, 5)})

    async def search(self) -> None:
        async with connected(self._server) as line:
            await line.call(f"/search?q={quote(self._chance.choice(self._questions))}", line.admin_token)

    async def staff(self) -> None:
        async with connected(self._server) as line:
            for path in ("/conversations", "/documents", "/analytics"):
                await line.call(path, line.admin_token)

    async def upload(self) -> None:
        content = f"# Gift cards\n\nA gift card is valid for {self._chance.randint(2, 99)} months.\n"
        await asyncio.to_thread(self._server.post, "/documents", files={"file": ("gift-cards.md", content)})


async def soak(server: Server, traffic: Traffic, seconds: float, customers: int) -> list[float]:
    """Returns the server's megabytes, second by second."""
    until, megabytes = time.monotonic() + seconds, []

    async def sample() -> None:
        megabytes.append(server.megabytes())

    paces = [
        *[(traffic.visit, 0)] * customers,
        (traffic.search, 5),
        (traffic.staff, 3),
        (traffic.upload, 60),
        (sample, 1),
    ]
    await asyncio.gather(*(traffic.repeat(activity, pause, until) for activity, pause in paces))
    return megabytes


def main(
    folder: Annotated[Path, typer.Argument(help="A helpdesk set, with docs/ and cases.jsonl.")],
    minutes: float = 20,
    customers: int = 8,
) -> None:
    """Exits with 1 after any error, any warning in the server's log, or if memory grew."""
    with running() as server:
        server.add(folder / "docs")
        traffic = Traffic(server, opening_questions(folder))
        megabytes = asyncio.run(soak(server, traffic, 60 * minutes, customers))
    quarters = [round(np.median(each)) for each in np.array_split(megabytes, 4)]
    del traffic.done["sample"]
    figures = {"done": traffic.done, "errors": traffic.errors, "logged": len(server.complaints)}
    print(json.dumps({**figures, "mb_by_quarter": quarters}))
    if traffic.errors or server.complaints or quarters[3] - quarters[1] > FLAT_MEGABYTES:
        raise typer.Exit(1)


if __name__ == "__main__":
    typer.run(main)
