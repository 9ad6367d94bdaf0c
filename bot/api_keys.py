"""Keys that let a program act as an admin or an agent."""

import time
from dataclasses import dataclass
from typing import Literal
from uuid import uuid4

from sqlalchemy import Engine, delete, insert, select
from sqlalchemy.exc import IntegrityError

from bot.errors import Refused
from bot.tables import api_keys
from dialogues.tokens import hashed, new_token
from knowledge_base.errors import NotFound

StaffRole = Literal["admin", "agent"]
# Lets a secret scanner spot a key, and spares a customer's token the look-up.
PREFIX = "deskhand_"
COLUMNS = (api_keys.c.id, api_keys.c.name, api_keys.c.role, api_keys.c.made_by, api_keys.c.created_at)


@dataclass(frozen=True)
class ApiKey:
    id: str
    name: str
    role: StaffRole
    made_by: str
    created_at: float


class ApiKeys:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def all(self) -> list[ApiKey]:
        with self._engine.connect() as connection:
            return [ApiKey(*row) for row in connection.execute(select(*COLUMNS).order_by(api_keys.c.created_at))]

    def add(self, name: str, role: StaffRole, made_by: str) -> tuple[ApiKey, str]:
        """Also returns the secret, which cannot be read again."""
        key, token = ApiKey(uuid4().hex, name, role, made_by, time.time()), PREFIX + new_token()
        try:
            with self._engine.begin() as connection:
                connection.execute(insert(api_keys).values(**vars(key), token_hash=hashed(token)))
        except IntegrityError:
            raise Refused("A key has that name already. Choose another, or revoke that key first.") from None
        return key, token

    def find(self, token: str) -> ApiKey | None:
        if not token.startswith(PREFIX):
            return None
        with self._engine.connect() as connection:
            row = connection.execute(select(*COLUMNS).filter_by(token_hash=hashed(token))).first()
        return ApiKey(*row) if row else None

    def revoke(self, key_id: str) -> ApiKey:
        with self._engine.begin() as connection:
            row = connection.execute(delete(api_keys).filter_by(id=key_id).returning(*COLUMNS)).first()
        if row is None:
            raise NotFound("There is no such key. It may have been revoked already.")
        return ApiKey(*row)
