"""What admins set in the console. Each subject is one pydantic model, stored as JSON."""

from typing import TypeVar

from pydantic import BaseModel
from sqlalchemy import Engine, bindparam, select

from bot.database import upsert_into
from bot.tables import preferences

Subject = TypeVar("Subject", bound=BaseModel)
_VALUE = select(preferences.c.value).filter_by(name=bindparam("name"))


class Preferences:
    """Read from SQL each time, so that a change holds in every process at once."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def get(self, name: str, model: type[Subject]) -> Subject:
        """With nothing stored, the model's defaults."""
        with self._engine.connect() as connection:
            return model.model_validate(connection.scalar(_VALUE, {"name": name}) or {})

    def set(self, name: str, subject: BaseModel) -> None:
        value = subject.model_dump(mode="json")
        insert = upsert_into(self._engine, preferences)
        with self._engine.begin() as connection:
            connection.execute(
                insert.values(name=name, value=value).on_conflict_do_update(
                    index_elements=["name"], set_={"value": value}
                )
            )
