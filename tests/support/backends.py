"""Real PostgreSQL and Redis servers on free loopback ports."""

import uuid
from contextlib import closing, contextmanager

import psycopg
import pytest
from redis import Redis

from benchmarks.chaos.servers import PostgresServer, RedisServer, free_port
from bot.database import open_database
from bot.settings import Settings
from tests.support.missing import missing

__all__ = ["free_port"]


def started(kind):
    """A server of the test's own, which it may stop and start. Use it in a `with` block."""
    try:
        return closing(kind())
    except FileNotFoundError:
        return missing(kind.__name__.removesuffix("Server"))


@contextmanager
def redis_server():
    with started(RedisServer) as server:
        yield server.url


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
    with started(PostgresServer) as server:
        yield server.url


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
