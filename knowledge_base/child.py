"""Runs heavy work in a low-priority subprocess, so that a bad file or a big one cannot hurt the chat."""

import logging
import multiprocessing
import os
import signal
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple

from knowledge_base.errors import KnowledgeError, UnreadableDocument

# The longest wait for the next result, which for a file's first includes parsing all of it.
PATIENCE_SECONDS = 600
HEARTBEAT_SECONDS = 2
IDLE_SECONDS = 10
log = logging.getLogger(__name__)

Work = Callable[..., Iterable[object]]


class _Crash(NamedTuple):
    """Without the error's message, which may quote the file."""

    kind: str
    place: str


class Child:
    """Takes one call at a time. The subprocess stays for the next, and ends when none comes."""

    def __init__(
        self, prepare: Callable[[], Work], stopping: threading.Event, patience: float = PATIENCE_SECONDS
    ) -> None:
        """`prepare` is pickled, and runs once in the subprocess."""
        self._prepare, self._stopping, self._patience = prepare, stopping, patience
        self._child: tuple[BaseProcess, Connection] | None = None
        self._busy = threading.Lock()
        self._last_used = 0.0

    def __call__(self, *arguments: object) -> Generator[Any, None, None]:
        """Yields the work's results, and None every few seconds while there is none."""
        with self._busy:
            try:
                pipe = yield from self._ready_pipe()
                pipe.send(arguments)
                while not isinstance(result := (yield from self._next_result(pipe)), KnowledgeError | None):
                    yield result
            except (EOFError, ConnectionError):
                self.close()
                raise ChildProcessError("The subprocess stopped unexpectedly.") from None
            except BaseException:  # Abandoned half-way, so the subprocess is still at work.
                self.close()
                raise
            self._last_used = time.monotonic()
        if result:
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

    def _next_result(self, pipe: Connection) -> Generator[None, None, object]:
        began = beat = time.monotonic()
        while not self._stopping.is_set():
            if pipe.poll(0.1):
                if isinstance(result := pipe.recv(), _Crash):
                    log.error("A subprocess failed with %s, at %s", *result)
                    raise EOFError
                return result
            if time.monotonic() - began > self._patience:
                raise UnreadableDocument("Reading the file took too long. Split it, or export it again.")
            if time.monotonic() - beat > HEARTBEAT_SECONDS:
                beat = time.monotonic()
                yield None
        raise InterruptedError

    def _ready_pipe(self) -> Generator[None, None, Connection]:
        if not (self._child and self._child[0].is_alive()):
            ours, theirs = multiprocessing.Pipe()
            process = multiprocessing.get_context("spawn").Process(
                target=_serve, args=(theirs, self._prepare), daemon=True
            )
            process.start()
            theirs.close()
            self._child = process, ours
            # Sending a file blocks until it is read, so wait for the subprocess to start, with a heartbeat.
            yield from self._next_result(ours)
        return self._child[1]


def _serve(pipe: Connection, prepare: Callable[[], Work]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    os.nice(19)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # Parsers quote the file when they complain.
    logging.disable()
    warnings.simplefilter("ignore")
    try:
        _answer(pipe, prepare())
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[-3:]
        place = " > ".join(f"{Path(frame.filename).name}:{frame.lineno} in {frame.name}" for frame in frames)
        with suppress(ConnectionError):  # The parent has gone.
            pipe.send(_Crash(type(error).__name__, place))


def _answer(pipe: Connection, work: Work) -> None:
    pipe.send(None)
    while True:
        arguments = pipe.recv()
        try:
            for result in work(*arguments):
                pipe.send(result)
        except KnowledgeError as error:
            pipe.send(error)
        except (RecursionError, MemoryError):
            pipe.send(UnreadableDocument("The file is too large or too deeply nested to read. Simplify it."))
        else:
            pipe.send(None)


def _end_with_parent() -> None:
    """Nobody else would stop a parser that hangs after its parent was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
