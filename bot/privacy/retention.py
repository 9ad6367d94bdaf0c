"""Erases conversations that have been idle for longer than the shop keeps them."""

import threading
import time

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Engine, select

from bot.audit import AuditLog
from bot.preferences import Preferences
from bot.privacy.erasing import Eraser
from dialogues.tables import conversations

BATCH = 50
# Between batches, so that turns get their share of the database.
PAUSE_SECONDS = 0.2


class Retention(BaseModel):
    days: int | None = Field(None, ge=1, le=36_500, strict=True)
    """After a conversation's last change. Null keeps everything."""


def erase_expired(eraser: Eraser, engine: Engine, stopping: threading.Event) -> int:
    """Returns how many. The setting is read for each batch, so an admin can stop a round by changing it."""
    count = 0
    while not stopping.is_set() and (days := Preferences(engine).get("retention", Retention).days):
        is_expired = expired(days)
        with engine.connect() as connection:
            batch = connection.scalars(select(conversations.c.id).where(is_expired).limit(BATCH)).all()
        count += sum(eraser.delete(each, is_expired) for each in batch)
        if len(batch) < BATCH:
            break
        stopping.wait(PAUSE_SECONDS)
    if count:
        AuditLog(engine).record("Deskhand", "apply retention", f"{count} erased")
        eraser.finish(time.time())
    return count


def expired(days: int) -> ColumnElement[bool]:
    """A customer who is still owed a person's reply is never dropped."""
    row, limit = conversations.c, time.time() - days * 24 * 3600
    return (
        (row.created_at < limit) & (row.changed_at < limit) & row.queued_at.is_(None) & row.unanswered_since.is_(None)
    )
