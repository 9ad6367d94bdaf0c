"""What is failing now. An alert never quotes the error, which can hold a token or a customer's number."""

import time
import uuid
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Engine, delete, select, update

from bot.database import upsert_into
from bot.tables import alerts

Kind = Literal["site", "feed", "sending", "polling"]
WORDING = {
    "site": ("The site {name} could not be refreshed", "/console/sites/{subject}"),
    "feed": ("The product feed from {name} could not be read", "/console/products/feeds"),
    "sending": ("{name} could not send a reply", "/console/channels/{subject}"),
    "polling": ("{name} cannot fetch new messages", "/console/channels/{subject}"),
}
# A failure that passes this soon is not worth an e-mail.
GRACE_SECONDS = 60
MAIL_AGAIN_SECONDS = 600


@dataclass(frozen=True)
class Alert:
    id: str
    kind: Kind
    subject: str
    title: str
    page: str
    """The console's page that shows the cause."""
    since: float


class Alerts:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def fail(self, kind: Kind, subject: str, name: str) -> None:
        """Until it is cleared, more failures of the same thing are the same alert."""
        if subject not in self.subjects(kind):
            row = {"kind": kind, "subject": subject, "id": uuid.uuid4().hex, "name": name, "since": time.time()}
            insert = upsert_into(self._engine, alerts).values(**row, mail_at=time.time() + GRACE_SECONDS)
            self._write(insert.on_conflict_do_nothing())

    def clear(self, kind: Kind, subject: str) -> None:
        if subject in self.subjects(kind):  # Every success comes here, and should not cost a write.
            self._write(delete(alerts).filter_by(kind=kind, subject=subject))

    def subjects(self, kind: Kind) -> set[str]:
        with self._engine.connect() as connection:
            return set(connection.scalars(select(alerts.c.subject).filter_by(kind=kind)))

    def current(self, channels: Collection[str]) -> list[Alert]:
        """The oldest first. A channel that has been turned off can never recover, so only those named count."""
        return self._where(alerts.c.kind.in_(["site", "feed"]) | alerts.c.subject.in_(list(channels)))

    def to_mail(self) -> list[Alert]:
        return self._where(alerts.c.mail_at < time.time())

    def claim(self, alert: Alert) -> bool:
        """Of several processes, one gets to send its e-mail."""
        due = update(alerts).where(alerts.c.id == alert.id, alerts.c.mail_at < time.time())
        return self._write(due.values(mail_at=time.time() + MAIL_AGAIN_SECONDS))

    def mark_mailed(self, alert: Alert) -> None:
        self._write(update(alerts).filter_by(id=alert.id).values(mail_at=None))

    def _where(self, condition: ColumnElement[bool]) -> list[Alert]:
        with self._engine.connect() as connection:
            return [_alert(row) for row in connection.execute(select(alerts).where(condition).order_by(alerts.c.since))]

    def _write(self, statement: Any) -> bool:
        with self._engine.begin() as connection:
            return bool(connection.execute(statement).rowcount)


def _alert(row: Any) -> Alert:
    title, page = (each.format(name=row.name, subject=row.subject) for each in WORDING[row.kind])
    return Alert(row.id, row.kind, row.subject, title, page, row.since)
