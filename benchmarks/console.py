"""How long each console page takes with 100,000 conversations and a million messages stored.

python -m benchmarks.console [CONVERSATIONS]
"""

import random
import re
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import httpx
from sqlalchemy import Engine, Table, insert

from benchmarks.server import running
from bot.database import open_database
from bot.learning.tables import gaps, groups
from bot.models.runtime import Embedder
from bot.reply import Reply, Source
from bot.settings import Settings
from bot.tables import audit_log
from dialogues.states import HANDOFF_KINDS
from dialogues.tables import conversations, messages, transitions

DAYS, TURNS, SOURCES, GROUPS, BATCH, LOADS = 90, 5, 2000, 500, 2000, 5
AGENT = "ada@example.com"
STATES = {"bot": 78, "resolved": 21, "waiting": 0.7, "agent": 0.3}
SENTENCES = [
    line for path in sorted(Path("benchmarks/shops").glob("*/docs/*.md")) for line in path.read_text().split(". ")
]
# Links that the menu does not lead to.
SEARCHES = ["/console/inbox?q=warranty", "/console/inbox?q=the", "/console/inbox?q=nowhere"]
Rows = defaultdict[Table, list[dict[str, Any]]]
dice = random.Random(0)


def add_conversation(rows: Rows, began: float) -> None:
    id, state = uuid4().hex, dice.choices(list(STATES), list(STATES.values()))[0]
    kind, ended = dice.choice(list(HANDOFF_KINDS)), began + 600
    rows[conversations].append({
        "id": id, "token_hash": id, "channel": "web", "state": state, "state_since": ended, "last_seq": 2 * TURNS,
        "created_at": began, "changed_at": ended, "rating": dice.choice([None] * 30 + [1, 2, 3, 4, 4, 5, 5, 5]),
        "confirmed": dice.choice([None] * 6 + [True, True, False]), "queued_at": ended if state == "waiting" else None,
        "assignee": AGENT if state == "agent" else None, "reason_kind": None if state == "bot" else kind,
    })  # fmt: skip
    for turn in range(TURNS):
        question, quote = dice.choice(SENTENCES)[:80], dice.choice(SENTENCES)[:400]
        number = int(SOURCES * dice.random() ** 3)
        source = Source(document=f"manual-{number % 50}.pdf", title=f"Section {number}", page=1, quote=quote)
        reply = Reply(kind="answer", text=quote, confidence=0.9, route="documents", sources=[source]).model_dump()
        shared = {"conversation_id": id, "created_at": began + 60 * turn, "reply": None, "thumb": None, "author": None}
        asked = shared | {"seq": 2 * turn + 1, "role": "customer", "text": question, "reply_to": None}
        answer = shared | {"seq": 2 * turn + 2, "text": quote, "reply_to": asked["seq"]}
        if turn == TURNS - 1 and state in ("agent", "resolved"):
            answer |= {"role": "agent", "author": AGENT}
        else:
            answer |= {"role": "bot", "reply": reply, "thumb": dice.choice([None] * 30 + [1, 1, 1, -1])}
        rows[messages] += [asked, answer]
    if state != "bot":
        answered_at = None if state == "waiting" else ended + dice.expovariate(1 / 300)
        rows[transitions].append({
            "conversation_id": id, "state": "waiting", "actor": "bot", "reason": kind, "created_at": ended,
            "event": "hand_off", "kind": kind, "answered_at": answered_at,
        })  # fmt: skip
        rows[gaps].append({
            "conversation_id": id, "seq": 2 * TURNS - 1, "group_id": dice.randint(1, GROUPS), "question": question,
            "declined": True, "thumbed_down": False, "handed_off": True, "asked_at": began,
        })  # fmt: skip
    rows[audit_log].append({"at": ended, "actor": AGENT, "action": "reply", "target": f"/conversations/{id}/replies"})


def fill(engine: Engine, total: int) -> None:
    embedder, now = Embedder(Settings().models), time.time()
    group = {"vector": embedder.embed(["delivery"])[0].astype("float16").tobytes(), "model": embedder.tag}
    with engine.begin() as connection:
        connection.execute(insert(groups), [group | {"joined_at": now}] * GROUPS)
    for first in range(0, total, BATCH):
        rows: Rows = defaultdict(list)
        for number in range(first, min(total, first + BATCH)):
            add_conversation(rows, now - 600 - DAYS * 86400 * (1 - number / total))
        with engine.begin() as connection:
            for table, values in rows.items():
                connection.execute(insert(table), values)


def shape(address: str) -> str:
    """Pages that differ only in an id are timed once."""
    return re.sub(
        r"(?<=/)([0-9a-f]{32}|\d+)\b|((?<=page=)|(?<=name=)|(?<=selected=)|(?<=question=))[^&]*", "*", address
    )


def time_every_page(client: httpx.Client) -> None:
    """Follows the links from page to page, as a person would."""
    waiting, seen = ["/console/inbox", *SEARCHES], set()
    print(f"{'first':>6} {'median':>6}  ms")
    for address in waiting:
        if shape(address) in seen:
            continue
        seen.add(shape(address))
        loads = [client.get(address, follow_redirects=True).raise_for_status() for _ in range(LOADS)]
        times = [1000 * load.elapsed.total_seconds() for load in loads]
        print(f"{times[0]:6.0f} {statistics.median(times):6.0f}  {shape(address)}", flush=True)
        for link in re.findall(r'(?:<a [^>]*href|hx-get)="((?:/console/|\?)[^"]*)"', loads[0].text):
            waiting.append(loads[0].url.join(link.replace("&amp;", "&")).raw_path.decode())


def main(total: int) -> None:
    with TemporaryDirectory() as data:
        fill(open_database(Settings(data=Path(data), database_url=None)), total)
        with running(Path(data)) as server:
            began = time.perf_counter()
            server.client.get("/analytics", params={"days": DAYS}).raise_for_status()
            print(f"Counting all {DAYS} days from nothing: {time.perf_counter() - began:.0f} s")
            server.client.base_url = server.client.base_url.join("/")
            time_every_page(server.client)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
