"""Runs a rasa-sdk action server in a process of its own, on this machine only."""

import logging
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bot import logs
from bot.errors import BotError

START_SECONDS = 60


@contextmanager
def action_server(module: str = "bot.demo.actions") -> Iterator["ActionProcess"]:
    """It starts in the background; `wait` returns once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", __name__, module, str(port)]
    # It ends when its input closes, so it cannot outlive this process however that dies.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        yield ActionProcess(process, port)


class ActionProcess:
    def __init__(self, process: subprocess.Popen[bytes], port: int) -> None:
        self._process, self._port, self.url = process, port, f"http://127.0.0.1:{port}/webhook"

    def wait(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self._port), 1):
                return
            time.sleep(0.05)
        raise BotError("The sample shop's action server did not start. Its error is above.")


def _serve(module: str, port: int) -> None:
    import threading

    from rasa_sdk.endpoint import create_app
    from rasa_sdk.executor import ActionExecutor

    def end_with_parent() -> None:
        sys.stdin.read()
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    executor = ActionExecutor()
    executor.register_package(module)
    app = create_app(executor)
    # rasa-sdk's and Sanic's own handlers would write exceptions' messages, which can quote slots.
    logs.configure()
    for logger in map(logging.getLogger, list(logging.root.manager.loggerDict)):
        logger.handlers, logger.propagate = [], True
    app.run("127.0.0.1", port, single_process=True, motd=False, access_log=False)


if __name__ == "__main__":
    _serve(sys.argv[1], int(sys.argv[2]))
