"""Real PostgreSQL and Redis servers on free loopback ports."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psycopg
import pytest
from redis import Redis, RedisError

from bot.database import open_database
from bot.settings import Settings
from tests.support.missing import missing
from tests.support.waiting import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def redis_server():
    program, port = shutil.which("redis-server") or missing("redis-server"), free_port()
    command = [program, "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    url = f"redis://127.0.0.1:{port}/0"

    def answers():
        with suppress(RedisError), Redis.from_url(url) as client:
            return client.ping()

    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            wait_for(answers)
            yield url
        finally:
            process.kill()


@pytest.fixture(scope="session")
def _redis():
    with redis_server() as url:
        yield url


@pytest.fixture
def redis_url(_redis):
    with Redis.from_url(_redis) as client:
        client.flushall()
    return _redis


@pytest.fixture(scope="session")
def _postgres():
    # Debian keeps the server's programs off the PATH.
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    programs, port = Path(initdb or missing("PostgreSQL")).parent, free_port()
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--auth=trust", "--username=test", "--encoding=UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "-l", "log", "-o", f"-p {port} -h 127.0.0.1 -k {folder} -F", "start")
        yield f"postgresql://test@127.0.0.1:{port}"
        run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture
def postgres_url(_postgres):
    name = f"test_{uuid.uuid4().hex}"
    with closing(psycopg.connect(f"{_postgres}/postgres", autocommit=True)) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{_postgres}/{name}"


@pytest.fixture(params=["sqlite", "postgresql+redis"])
def backend(request):
    """Ask for it, and the test runs on the one-process default and on the production services."""
    if request.param == "sqlite":
        return {}
    return {
        "database_url": request.getfixturevalue("postgres_url"),
        "redis_url": request.getfixturevalue("redis_url"),
    }


@pytest.fixture
def engine(backend, tmp_path):
    engine = open_database(Settings(data=tmp_path, database_url=backend.get("database_url")))
    yield engine
    engine.dispose()
