"""Who changed what, and when. It holds names and ids, never what was sent."""

import logging
import time
from dataclasses import dataclass

from sqlalchemy import Engine, insert, select

from bot.tables import audit_log
from dialogues.outages import OUTAGES, record

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Change:
    id: int
    at: float
    actor: str
    action: str
    target: str


class AuditLog:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def record(self, actor: str, action: str, target: str = "") -> None:
        """The change has been made, so an outage must not report it as failed."""
        try:
            record(self._engine, insert(audit_log).values(at=time.time(), actor=actor, action=action, target=target))
        except OUTAGES:
            log.error("The audit log could not be written. It lacks: %s, %s, %s", actor, action, target)

    def page(self, limit: int, offset: int = 0, actor: str = "") -> list[Change]:
        """Newest first."""
        query = select(audit_log).order_by(audit_log.c.id.desc()).limit(limit).offset(offset)
        with self._engine.connect() as connection:
            return [Change(*row) for row in connection.execute(query.filter_by(actor=actor) if actor else query)]
