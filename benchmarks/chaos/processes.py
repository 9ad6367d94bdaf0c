"""A `deskhand` process that is started again whenever it ends, as Compose or systemd would."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

KEPT_VARIABLES = ("DESKHAND_MODELS", "DESKHAND_CHECKPOINTS")
START_SECONDS = 600


class Process:
    def __init__(self, name: str, arguments: Sequence[str], variables: Mapping[str, str], folder: Path) -> None:
        self.name, self.log = name, folder / f"{name}.log"
        self.killed_at: list[float] = []
        self.crashes = 0
        """How often it ended by itself after it was ready."""
        self._command = [str(Path(sys.executable).with_name("deskhand")), *arguments]
        inherited = {k: v for k, v in os.environ.items() if k in KEPT_VARIABLES or not k.startswith("DESKHAND_")}
        self._environment = {**inherited, **variables, "DESKHAND_DATA": str(folder / name)}
        self._ready, self._guard, self._is_closed = threading.Event(), threading.Lock(), False
        self._process = self._start()
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)
        self._supervisor.start()

    def wait_until_ready(self) -> None:
        if not self._ready.wait(START_SECONDS):
            raise TimeoutError(f"{self.name} did not start:\n{self.log.read_text()[-2000:]}")

    def kill(self) -> None:
        with self._guard:
            self._ready.clear()
            self.killed_at.append(time.time())
            self._process.kill()

    def close(self) -> None:
        self._is_closed = True
        self.kill()
        self._supervisor.join()

    def _start(self) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            return subprocess.Popen(self._command, env=self._environment, stdout=subprocess.PIPE, stderr=log)

    def _supervise(self) -> None:
        while True:
            with self._process as process:
                if process.stdout and process.stdout.readline():
                    self._ready.set()
                process.wait()
            with self._guard:
                self.crashes += self._ready.is_set() and not self._is_closed
                self._ready.clear()
                if self._is_closed:
                    return
                self._process = self._start()
