"""Kills and restarts every part of a running shop, under traffic, then checks that nothing was lost or doubled.

    python -m benchmarks.faults --rounds 50 [--one-process]

A round is each fault once, in a random order. Needs redis-server and PostgreSQL, except with --one-process.
"""

import argparse
import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.chaos.audit import Audit, is_settled
from benchmarks.chaos.processes import Process
from benchmarks.chaos.servers import PostgresServer, RedisServer, free_port, happens
from benchmarks.chaos.telegram import Telegram
from benchmarks.chaos.traffic import ADMIN_TOKEN, PATIENCE_SECONDS, POLICIES, Traffic
from bot.database import open_database
from bot.settings import Settings


class Trial:
    """Two replicas and a worker on PostgreSQL and Redis, or else one process on SQLite. No two share a data folder."""

    def __init__(self, stack: ExitStack, folder: Path, one_process: bool, seed: int) -> None:
        self._folder, self._random = folder, random.Random(seed)
        self._telegram = stack.enter_context(Telegram())
        threading.Thread(target=self._telegram.serve_forever, daemon=True).start()
        stack.callback(self._telegram.shutdown)
        self._documents: list[str] = []
        self._faults: list[Callable[[], None]] = []
        self._database_url = None
        variables = {"DESKHAND_ADMIN_TOKEN": ADMIN_TOKEN}
        ports = [free_port() for _ in range(1 if one_process else 2)]
        commands = {f"server-{at}": ["serve", "--port", str(port)] for at, port in enumerate(ports, 1)}
        if not one_process:
            postgres, redis = (
                stack.enter_context(closing(PostgresServer())),
                stack.enter_context(closing(RedisServer())),
            )
            self._database_url = f"{postgres.url}/postgres"
            variables |= {"DESKHAND_DATABASE_URL": self._database_url, "DESKHAND_REDIS_URL": redis.url}
            commands = {name: [*each, "--no-worker"] for name, each in commands.items()} | {"worker": ["worker"]}
            self._faults += [redis.flush, partial(self._restart, redis.stop, redis.start)]
            self._faults += [partial(self._restart, partial(self._stop, postgres), postgres.start)]
        # They start together on an empty database, so they race to migrate it.
        self._processes = [
            stack.enter_context(closing(Process(name, each, variables | self._telegram.variables(name), folder)))
            for name, each in commands.items()
        ]
        self._faults += [partial(self._kill, process) for process in self._processes]
        self._traffic = stack.enter_context(closing(Traffic([f"http://127.0.0.1:{port}" for port in ports], seed)))

    def run(self, rounds: int, on_round: Callable[[int], object]) -> tuple[Counter[str], list[str]]:
        self._wait_for_processes()
        policies = self._traffic.upload("help.md", POLICIES)
        happens(lambda: self._document(policies)["live_version"], PATIENCE_SECONDS)
        with self._traffic.flowing():
            for number in range(1, rounds + 1):
                # A file whose reader dies three times is given up on, by design.
                self._wait_for_documents([policies, *self._documents][:-1])
                for fault in self._random.sample(self._faults, len(self._faults)):
                    time.sleep(self._random.uniform(0.5, 2))
                    fault()
                on_round(number)
            self._wait_for_processes()
        self._wait_for_documents(self._documents)
        counts, problems = self._audit()
        counts.update(faults=rounds * len(self._faults), uploads=len(self._documents), retries=self._traffic.retries)
        return counts, [*self._traffic.problems, *problems, *self._unanswered_documents(), *self._crashes()]

    def _kill(self, process: Process) -> None:
        process.wait_until_ready()
        if process is self._processes[-1]:  # It reads the documents, so it is given one to be killed over.
            number = 101 + len(self._documents)
            self._documents.append(self._traffic.upload(f"{number}.txt", f"Lock {number} weighs {3 * number} grams."))
        time.sleep(self._random.uniform(0.5, 2))
        process.kill()

    def _restart(self, stop: Callable[[], None], start: Callable[[], None]) -> None:
        stop()
        time.sleep(self._random.uniform(0, 3))
        start()

    def _stop(self, postgres: PostgresServer) -> None:
        postgres.stop(self._random.choice(("fast", "immediate")))

    def _wait_for_processes(self) -> None:
        for process in self._processes:
            process.wait_until_ready()

    def _document(self, document_id: str) -> dict[str, object]:
        return dict(self._traffic.admin("GET", f"/documents/{document_id}"))

    def _wait_for_documents(self, ids: list[str]) -> None:
        happens(
            lambda: all(self._document(each)["status"] in ("ready", "failed") for each in ids[-2:]), PATIENCE_SECONDS
        )

    def _audit(self) -> tuple[Counter[str], list[str]]:
        engine = open_database(Settings(data=self._folder / "server-1", database_url=self._database_url))
        problems = [] if happens(partial(is_settled, engine), PATIENCE_SECONDS) else ["Work is still unfinished."]
        audit = Audit(engine, {process.name: process.killed_at for process in self._processes})
        for customer, said in self._traffic.said.items():
            problems += (
                f"{customer}: {each}" for each in audit.problems(customer, said, self._telegram.received[customer])
            )
        engine.dispose()
        return audit.counts, problems

    def _unanswered_documents(self) -> Iterator[str]:
        for number, document_id in enumerate(self._documents, 101):
            if (document := self._document(document_id))["status"] != "ready":
                yield f"{document['name']} is {document['status']}: {document['error']}"
            for url in self._traffic.urls:
                if self._traffic.found(url, f"How much does lock {number} weigh?").count(f"{number}.txt") != 1:
                    yield f"{url} does not find {document['name']} exactly once"

    def _crashes(self) -> Iterator[str]:
        for process in self._processes:
            if process.crashes:
                yield f"{process.name} ended by itself {process.crashes} times"
            yield from (
                f"{process.name} logged {line}" for line in process.log.read_text().splitlines() if '"trace"' in line
            )


def run(
    rounds: int, one_process: bool = False, seed: int = 0, on_round: Callable[[int], object] = lambda _: None
) -> tuple[Counter[str], list[str]]:
    """What happened how often, and every problem found."""
    with TemporaryDirectory() as folder, ExitStack() as stack:
        return Trial(stack, Path(folder), one_process, seed).run(rounds, on_round)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=50)
    parser.add_argument("--one-process", action="store_true", help="the default set-up, on SQLite")
    parser.add_argument("--seed", type=int, default=0)
    counts, problems = run(**vars(parser.parse_args()), on_round=lambda number: print(f"Round {number}", flush=True))
    for name, count in sorted(counts.items()):
        print(f"{count:7} {name}")
    print(*problems, f"{len(problems):7} problems", sep="\n")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
