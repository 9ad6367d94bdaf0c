"""The data that each release left as a fixture, and a way to compare whole databases."""

import shutil
from pathlib import Path

import pytest
from sqlalchemy import select

from bot import schema
from bot.settings import Settings

RELEASES = sorted(path.parent for path in (Path(__file__).parents[1] / "releases").glob("*/known.json"))
sqlite_only = pytest.mark.parametrize("backend", [{}], ids=["sqlite"])


def small_shop(folder):
    """The settings of a SQLite shop that has some of everything."""
    return Settings(data=shutil.copytree(RELEASES[-1] / "data", folder))


def contents(engine):
    """Each table's rows, in an order that is the same on either database. It closes the engine's connections."""
    with engine.connect() as connection:
        rows = {
            table.name: sorted(map(dict, connection.execute(select(table)).mappings()), key=repr)
            for table in schema.own_tables(connection)
        }
    engine.dispose()
    return rows
