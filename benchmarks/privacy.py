"""Times masking, export, erasure and retention. Usage: python -m benchmarks.privacy [CONVERSATIONS]

It uses a temporary data folder. DESKHAND_DATABASE_URL, if set, must name an empty database.
"""

import random
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from sqlalchemy import Engine, insert

from bot.database import open_database
from bot.preferences import Preferences
from bot.privacy.erasing import Eraser
from bot.privacy.exporting import export
from bot.privacy.finding import conversations_of
from bot.privacy.retention import Retention, erase_expired
from bot.settings import load_settings
from dialogues.cards import without_cards
from dialogues.events import Events
from dialogues.history import LocalHistory
from dialogues.tables import conversations, messages

MESSAGES_EACH, EXPIRED, DAY = 10, 500, 24 * 3600
WORDS = [f"word{number}" for number in range(5_000)]


@contextmanager
def timed(name: str) -> Iterator[None]:
    began, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{name}: {(time.perf_counter() - began) * 1000:.1f} ms, {(time.process_time() - cpu) * 1000:.1f} of CPU")


def time_masking() -> None:
    with timed("mask 1,000 short messages"):
        for _ in range(1_000):
            without_cards("Where is order 10042? I paid with 4111 1111 1111 1111 on 3 March.")
    for name, piece in [("words", "my parcel "), ("single digits", "4 "), ("blocks of four", "4000 ")]:
        with timed(f"mask 8,000 characters of {name}"):
            without_cards(piece * (8_000 // len(piece)))
    numbers = [f"{random.randrange(10**16):016}" for _ in range(20_000)]
    share = sum(without_cards(number) != number for number in numbers) / len(numbers)
    print(f"random 16-digit numbers that are masked when sent alone: {share:.1%}")


def fill(engine: Engine, count: int) -> None:
    for number in range(0, count, EXPIRED):
        at = time.time() - (100 * DAY if number == 0 else 0)
        same = {"token_hash": "", "channel": "web", "state": "bot", "state_since": at, "created_at": at}
        rows = [{"id": uuid.uuid4().hex, "email": f"{number + each}@example.com"} for each in range(EXPIRED)]
        said = [
            {"conversation_id": row["id"], "seq": seq, "text": " ".join(random.choices(WORDS, k=20))}
            for row in rows
            for seq in range(MESSAGES_EACH)
        ]
        with engine.begin() as connection:
            connection.execute(insert(conversations).values(changed_at=at, **same), rows)
            connection.execute(insert(messages).values(role="customer", created_at=at), said)


def main(count: int) -> None:
    random.seed(0)
    time_masking()
    with tempfile.TemporaryDirectory() as folder:
        engine = open_database(load_settings(data=folder))
        fill(engine, count)
        size = sum(file.stat().st_size for file in Path(folder).glob("*.db")) / 2**20
        print(f"{count:,} conversations of {MESSAGES_EACH} messages; {size:.0f} MB of SQLite")
        eraser = Eraser(engine, LocalHistory(), Events(None), lambda: None)
        with timed("find by e-mail address"):
            theirs = conversations_of(engine, f"{count - 1}@example.com")
        with timed("export"):
            export(engine, theirs, BytesIO())
        with timed("erase"):
            eraser.erase(theirs)
        Preferences(engine).set("retention", Retention(days=30))
        with timed(f"retention of {EXPIRED} conversations"):
            erase_expired(eraser, engine, threading.Event())


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2_000)
