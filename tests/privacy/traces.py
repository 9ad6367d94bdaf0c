"""Looks for planted words in all that a shop has stored."""

from pathlib import Path

from redis import Redis
from sqlalchemy import MetaData, select

FLOW = """
title: Engrave
examples: [engrave my bike, I want an engraving]
slots:
  words: {type: text, ask: Which words?}
  proof:
steps:
  - ask: words
  - http: GET /proofs/{words}
    connection: workshop
    keep: {proof: proof}
  - say: "The proof reads {proof}."
"""


def stored(services):
    """By place: each table, each of SQLite's files as it lies on the disk, and each key in Redis."""
    engine, metadata = services.engine, MetaData()
    with engine.connect() as connection:
        metadata.reflect(connection)
        places = {name: repr(connection.execute(select(table)).all()) for name, table in metadata.tables.items()}
    if engine.dialect.name == "sqlite":
        database = Path(engine.url.database)
        # Not the -shm file, which holds no rows: closing it would drop this process's locks on it.
        files = [database, database.with_name(f"{database.name}-wal")]
        places |= {file.name: file.read_bytes().decode("latin-1") for file in files if file.exists()}
    if url := services.settings.redis_url:
        with Redis.from_url(url.get_secret_value()) as redis:
            for key in redis.scan_iter():
                places[f"redis {key}"] = repr([key, redis.get(key) if redis.type(key) == b"string" else ""])
    return places


def traces(services, *words):
    return {place for place, content in stored(services).items() if any(word in content.lower() for word in words)}
