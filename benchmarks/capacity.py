"""What one server carries: document questions, small talk, and idle widgets. Linux only."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import AsyncExitStack
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from benchmarks.load import SMALL_TALK, allow_many_files, connected, opening_questions, unrepeated_small_talk
from benchmarks.server import Server, running
from bot.web.streams import RECHECK_SECONDS

CUSTOMERS = 16
TURNS_OF_A_CHAT = 10
WARMING_QUESTIONS, ROUNDS = 8, 4


async def converse(server: Server, chats: Sequence[Sequence[str]], customers: int) -> dict[str, Any]:
    """Each customer takes the next chat, and sends each of its messages as soon as the last is answered."""
    async with connected(server) as line:
        waiting = iter([(await line.start(), texts) for texts in chats])
    times: list[float] = []
    kinds: Counter[str] = Counter()

    async def customer() -> None:
        async with connected(server) as line:
            for chat, texts in waiting:
                for text in texts:
                    sent = time.perf_counter()
                    reply = await line.say(chat, text)
                    times.append(1000 * (time.perf_counter() - sent))
                    kinds[reply["kind"] if reply else "none"] += 1

    began, cpu = time.perf_counter(), server.cpu_seconds()
    await asyncio.gather(*(customer() for _ in range(customers)))
    return {
        "turns_per_s": round(len(times) / (time.perf_counter() - began), 1),
        "median_ms": round(np.median(times)),
        "p95_ms": round(np.percentile(times, 95)),
        "server_cpu_ms_per_turn": round(1000 * (server.cpu_seconds() - cpu) / len(times), 1),
        "replies": dict(kinds),
    }


async def idle_widgets(server: Server, count: int, questions: Sequence[str]) -> dict[str, Any]:
    """One customer asks the same questions before the widgets connect, and while they are connected."""
    chats = [[question] for question in questions]
    before, megabytes = await converse(server, chats, 1), server.megabytes()
    async with AsyncExitStack() as widgets:
        arrivals = iter(range(count))

        async def connect() -> None:
            for _ in arrivals:
                line = await widgets.enter_async_context(connected(server))
                await line.follow(await line.start())

        await asyncio.gather(*(connect() for _ in range(CUSTOMERS)))
        await asyncio.sleep(RECHECK_SECONDS + 5)
        cpu = server.cpu_seconds()
        await asyncio.sleep(RECHECK_SECONDS)  # A whole round of pings and rechecks.
        idle_share = (server.cpu_seconds() - cpu) / RECHECK_SECONDS
        during = await converse(server, chats, 1)
        return {
            "widgets": count,
            "more_mb": round(server.megabytes() - megabytes),
            "idle_percent_of_a_core": round(100 * idle_share, 1),
            "answer_ms_before": before["median_ms"],
            "answer_ms_during": during["median_ms"],
        }


def main(
    folder: Annotated[Path, typer.Argument(help="A helpdesk set, with docs/ and cases.jsonl.")],
    questions: Annotated[int, typer.Option(help="At most; none is asked twice.")] = 300,
    turns: Annotated[int, typer.Option(help="Of small talk.")] = 2000,
    widgets: int = 2000,
) -> None:
    """A size of 0 skips that measure."""
    asked = opening_questions(folder)
    warming, asked = asked[:WARMING_QUESTIONS], asked[WARMING_QUESTIONS:]
    with running() as server:
        allow_many_files()  # Only now, as the server must raise its own limit.
        server.add(folder / "docs")
        asyncio.run(converse(server, [[each] for each in warming], 1))
        # The widgets come first, or they would fit into memory that the other measures have freed.
        if widgets:
            _report("idle widgets", asyncio.run(idle_widgets(server, widgets, warming * ROUNDS)))
        if questions:
            # Each has a conversation to itself, or two declines in a row would hand off and silence the bot.
            _report("documents", asyncio.run(converse(server, [[each] for each in asked[:questions]], CUSTOMERS)))
        for kind, talk in {"recurring": cycle(SMALL_TALK), "unrepeated": unrepeated_small_talk()}.items():
            said = list(islice(talk, turns))
            if chats := [said[at : at + TURNS_OF_A_CHAT] for at in range(0, len(said), TURNS_OF_A_CHAT)]:
                _report(f"{kind} small talk", asyncio.run(converse(server, chats, CUSTOMERS)))


def _report(measure: str, figures: dict[str, Any]) -> None:
    print(json.dumps({"measure": measure, **figures}), flush=True)


if __name__ == "__main__":
    typer.run(main)
