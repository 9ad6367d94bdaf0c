"""Runs the parsing of fetched pages in a subprocess, which is killed if it hangs."""

import multiprocessing
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from knowledge_base.errors import KnowledgeError, UnreadableDocument
from knowledge_base.sites.lease import Lease, Result

PATIENCE_SECONDS = 60


class Parser:
    def __init__(self, lease: Lease) -> None:
        self._lease = lease
        self._child: tuple[BaseProcess, Connection] | None = None

    def run(self, function: Callable[..., Result], *arguments: object) -> Result:
        pipe = self._pipe()

        def exchange() -> Any:
            pipe.send((function, arguments))
            return pipe.recv()

        try:
            result: Result | KnowledgeError = self._lease.wait_for(exchange, PATIENCE_SECONDS)
        except (TimeoutError, EOFError, ConnectionError):
            self.close()
            raise UnreadableDocument("The page is too large or too tangled to read.") from None
        if isinstance(result, KnowledgeError):
            raise result
        return result

    def close(self) -> None:
        if self._child:
            (process, _), self._child = self._child, None
            process.kill()  # The pipe closes once the thread that may be waiting on it lets go.
            process.join()

    def _pipe(self) -> Connection:
        if self._child is None:
            ours, theirs = multiprocessing.Pipe()
            process = multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs,), daemon=True)
            process.start()
            theirs.close()
            self._child = process, ours
        return self._child[1]


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    os.nice(5)
    with suppress(EOFError, ConnectionError):  # The parent has gone.
        while True:
            function, arguments = pipe.recv()
            try:
                pipe.send(function(*arguments))
            except KnowledgeError as error:
                pipe.send(error)
