"""Parses and embeds in a low-priority subprocess, so that a bad file or a big one cannot hurt the chat."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Generator
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path

from bot.models.runtime import Embedder
from knowledge_base.digest import Batch, digest
from knowledge_base.errors import KnowledgeError, UnreadableDocument

# The longest wait for the next batch, which for the first includes parsing the whole file.
PATIENCE_SECONDS = 600
HEARTBEAT_SECONDS = 2
IDLE_SECONDS = 10


class SubprocessDigester:
    """Takes one document at a time. The subprocess stays for the next, and ends when none comes."""

    def __init__(self, models: Path, stopping: threading.Event) -> None:
        self._models, self._stopping = models, stopping
        self._child: tuple[BaseProcess, Connection] | None = None
        self._busy = threading.Lock()
        self._last_used = 0.0

    def __call__(self, name: str, content: bytes) -> Generator[Batch | None, None, None]:
        with self._busy:
            try:
                pipe = yield from self._ready_pipe()
                pipe.send((name, content))
                while (result := (yield from self._next_result(pipe))) and isinstance(result, Batch):
                    yield result
            except (EOFError, ConnectionError):
                self.close()
                raise ChildProcessError("The reader stopped unexpectedly.") from None
            except BaseException:  # Abandoned half-way, so the subprocess is still at work.
                self.close()
                raise
            self._last_used = time.monotonic()
        if isinstance(result, KnowledgeError):
            raise result

    def close_if_idle(self) -> None:
        if time.monotonic() - self._last_used > IDLE_SECONDS and self._busy.acquire(blocking=False):
            self.close()
            self._busy.release()

    def close(self) -> None:
        if self._child:
            (process, pipe), self._child = self._child, None
            process.kill()
            process.join()
            pipe.close()

    def _next_result(self, pipe: Connection) -> Generator[None, None, Batch | KnowledgeError | None]:
        began = beat = time.monotonic()
        while not self._stopping.is_set():
            if pipe.poll(0.1):
                return pipe.recv()
            if time.monotonic() - began > PATIENCE_SECONDS:
                raise UnreadableDocument("Reading the file took too long. Split it, or export it again.")
            if time.monotonic() - beat > HEARTBEAT_SECONDS:
                beat = time.monotonic()
                yield None
        raise InterruptedError

    def _ready_pipe(self) -> Generator[None, None, Connection]:
        if not (self._child and self._child[0].is_alive()):
            ours, theirs = multiprocessing.Pipe()
            process = multiprocessing.get_context("spawn").Process(
                target=_serve, args=(theirs, self._models), daemon=True
            )
            process.start()
            theirs.close()
            self._child = process, ours
            # Sending a file blocks until it is read, so wait for the model to load, with a heartbeat.
            yield from self._next_result(ours)
        return self._child[1]


def _serve(pipe: Connection, models: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    os.nice(19)
    embedder = Embedder(models)
    with suppress(EOFError, ConnectionError):  # The parent has gone.
        pipe.send(None)
        while True:
            name, content = pipe.recv()
            try:
                for batch in digest(name, content, embedder):
                    pipe.send(batch)
            except KnowledgeError as error:
                pipe.send(error)
            except (RecursionError, MemoryError):
                pipe.send(UnreadableDocument("The file is too large or too deeply nested to read. Simplify it."))
            else:
                pipe.send(None)
