"""Runs `deskhand serve` with default settings on a scratch data folder, to be measured from outside."""

import os
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx


@dataclass(frozen=True)
class Server:
    client: httpx.Client
    pid: int
    start_seconds: float
    complaints: list[str]
    """What it has logged above the level of information."""

    def post(self, path: str, **arguments: Any) -> tuple[Any, float]:
        """The JSON answer, and the milliseconds it took."""
        began = time.perf_counter()
        answer = self.client.post(path, **arguments).raise_for_status().json()
        return answer, 1000 * (time.perf_counter() - began)

    def add(self, folder: Path) -> None:
        self.wait_for(self.upload(sorted(folder.iterdir())))

    def upload(self, files: Iterable[Path]) -> list[dict[str, Any]]:
        return [self.post("/documents", files={"file": (path.name, path.read_bytes())})[0] for path in files]

    def wait_for(self, documents: Iterable[dict[str, Any]], only_to_answer: bool = False) -> None:
        for document in documents:
            while document["status"] in ("queued", "processing") and not (only_to_answer and document["live_version"]):
                time.sleep(0.05)
                document = self.client.get(f"/documents/{document['id']}").json()
            if document["error"]:
                print(f"{document['name']}: {document['error']}", file=sys.stderr)

    def peak_megabytes(self) -> int:
        """The server's peak resident memory, without its ingestion subprocess. Linux only."""
        return int(self._megabytes("VmHWM"))

    def megabytes(self) -> float:
        return self._megabytes("VmRSS")

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def _megabytes(self, field: str) -> float:
        return int(Path(f"/proc/{self.pid}/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


@contextmanager
def running(data: Path | None = None, variables: Mapping[str, str] | None = None) -> Iterator[Server]:
    token = secrets.token_hex(16)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DESKHAND_")}
    command = [str(Path(sys.executable).with_name("deskhand")), "serve", "--port", "0"]
    with TemporaryDirectory() as scratch:
        environment = {
            **inherited,
            **(variables or {}),
            "DESKHAND_DATA": str(data or scratch),
            "DESKHAND_ADMIN_TOKEN": token,
        }
        began = time.perf_counter()
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as process:
            complaints: list[str] = []
            threading.Thread(target=_pass_on, args=(process.stderr, complaints), daemon=True).start()
            try:
                assert process.stdout
                url = process.stdout.readline().split()[-1]
                headers = {"Authorization": f"Bearer {token}"}
                with httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=300) as client:
                    client.get(f"{url}/healthz").raise_for_status()
                    yield Server(client, process.pid, time.perf_counter() - began, complaints)
            finally:
                process.terminate()
                process.wait()


def _pass_on(log: Iterable[str], complaints: list[str]) -> None:
    for line in log:
        if '"level": "info"' not in line:
            complaints.append(line)
            sys.stderr.write(line)
