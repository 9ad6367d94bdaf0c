"""Time and memory of `deskhand backup` and `restore`.

python -m benchmarks.backups [CONVERSATIONS [URL_OF_AN_EMPTY_POSTGRESQL_DATABASE]]

With 0 conversations, the shop holds three uploads of the largest size instead.
"""

import multiprocessing
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

COMMAND = Path(sys.executable).with_name("deskhand")
UPLOADS = 3


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def fill(data: Path, conversations: int) -> None:
    """In a process of its own, since a command's peak memory starts from its parent's."""
    from benchmarks import console
    from bot.database import open_database
    from bot.settings import Settings
    from knowledge_base.library import LARGEST_FILE, Library

    engine = open_database(Settings(data=data, database_url=None))
    if conversations:
        console.fill(engine, conversations)
    for number in range(0 if conversations else UPLOADS):
        Library(engine).add(f"{number}.pdf", os.urandom(LARGEST_FILE))
    engine.dispose()


def cost(*arguments: str | Path, data: Path = Path(), url: str = "") -> Cost:
    environment = os.environ | {"DESKHAND_DATA": str(data), "DESKHAND_DATABASE_URL": url, "DESKHAND_REDIS_URL": ""}
    began = time.perf_counter()
    with subprocess.Popen([COMMAND, *arguments], env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"deskhand {arguments[0]} failed.")
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def time_backups(folder: Path, conversations: int, url: str) -> None:
    filling = multiprocessing.get_context("spawn").Process(target=fill, args=(folder / "first", conversations))
    filling.start()
    filling.join()
    file = folder / "backup"
    costs = {"backup of SQLite": cost("backup", file, data=folder / "first")}
    costs["restore to SQLite"] = cost("restore", file, data=folder / "second")
    if url:
        costs["restore to PostgreSQL"] = cost("restore", file, data=folder, url=url)
        costs["backup of PostgreSQL"] = cost("backup", data=folder, url=url)
    what = f"{conversations:,} conversations of 10 messages" if conversations else f"{UPLOADS} uploads of 100 MB"
    stored, packed = (path.stat().st_size >> 20 for path in (folder / "first" / "deskhand.db", file))
    print(f"{what}: {stored} MB in SQLite, {packed} MB backed up")
    for name, each in costs.items():
        print(f"{each.seconds:6.1f} s {each.cpu_seconds:6.1f} s of CPU {each.megabytes:5.0f} MB  {name}", flush=True)


def main(conversations: str = "100000", url: str = "") -> None:
    with TemporaryDirectory() as folder:
        time_backups(Path(folder), int(conversations), url)


if __name__ == "__main__":
    main(*sys.argv[1:])
