"""Real PostgreSQL and Redis servers on free loopback ports. A missing program raises FileNotFoundError."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from redis import Redis, RedisError


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def happens(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return bool(result)


class RedisServer:
    def __init__(self) -> None:
        self._port = free_port()
        self.url = f"redis://127.0.0.1:{self._port}/0"
        self.start()

    def start(self) -> None:
        command = ["redis-server", "--port", str(self._port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        if not happens(self._answers, 60):
            raise TimeoutError("Redis did not start.")

    def flush(self) -> None:
        with Redis.from_url(self.url) as client:
            client.flushall()

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    close = stop

    def _answers(self) -> bool:
        with suppress(RedisError), Redis.from_url(self.url) as client:
            return bool(client.ping())
        return False


class PostgresServer:
    def __init__(self) -> None:
        # Debian keeps the server's programs off the PATH.
        initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
        if not initdb:
            raise FileNotFoundError("PostgreSQL's initdb is not installed.")
        self._programs, self._port, self._folder = Path(initdb).parent, free_port(), TemporaryDirectory()
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(self._folder.name, self._user)
        self.url = f"postgresql://test@127.0.0.1:{self._port}"
        self._run("initdb", "--auth=trust", "--username=test", "--encoding=UTF8", "--no-locale", "--no-sync")
        self.start()

    def start(self) -> None:
        # -F skips fsync, which only a failure of the machine would miss.
        self._run("pg_ctl", "-l", "log", "-o", f"-p {self._port} -h 127.0.0.1 -k {self._folder.name} -F", "start")

    def stop(self, mode: str = "immediate") -> None:
        """`immediate` is a crash: the next start replays the log."""
        self._run("pg_ctl", "-m", mode, "stop")

    def close(self) -> None:
        with self._folder, suppress(subprocess.CalledProcessError):
            self.stop()

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(self._programs / program), "-D", f"{self._folder.name}/data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder.name, check=True, stdout=subprocess.DEVNULL)
