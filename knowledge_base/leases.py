"""A worker's hold on a document version."""

import time
import uuid

from sqlalchemy import ColumnElement, Connection, Engine, select, update

from knowledge_base.errors import LeaseLost
from knowledge_base.library import UNFINISHED
from knowledge_base.tables import versions

LEASE_SECONDS = 15
MOST_ATTEMPTS = 3


def waiting(engine: Engine, parsed: bool) -> list[int]:
    """Versions that wait for a worker, or whose worker has died."""
    with engine.connect() as connection:
        return list(connection.scalars(select(versions.c.id).where(_claimable(parsed)).order_by(versions.c.id)))


class Lease:
    """Raises LeaseLost when the version is past this step, deleted or in another worker's hands."""

    def __init__(self, connection: Connection, version_id: int, parsed: bool) -> None:
        self._id, self._holder = version_id, uuid.uuid4().hex
        claim = update(versions).where(versions.c.id == version_id, _claimable(parsed))
        claim = claim.values(status="processing", attempts=versions.c.attempts + 1, **self._renewed())
        row = connection.execute(claim.returning(versions.c.attempts, versions.c.document_id)).first()
        if row is None:
            raise LeaseLost
        self.attempts, self.document_id = row

    def renew(self, connection: Connection, **changes: object) -> None:
        held = update(versions).where(versions.c.id == self._id, versions.c.lease_holder == self._holder)
        if not connection.execute(held.values(self._renewed() | changes)).rowcount:
            raise LeaseLost

    def release(self, connection: Connection, **changes: object) -> None:
        self.renew(connection, lease_until=0, lease_holder=None, **changes)

    def give_back(self, connection: Connection, **changes: object) -> None:
        """A shutdown is no fault of the file, so it does not count as an attempt."""
        self.release(connection, attempts=versions.c.attempts - 1, **changes)

    def _renewed(self) -> dict[str, object]:
        return {"lease_holder": self._holder, "lease_until": time.time() + LEASE_SECONDS}


def _claimable(parsed: bool) -> ColumnElement[bool]:
    unfinished = versions.c.status.in_(UNFINISHED) & (versions.c.parsed == parsed)
    return unfinished & (versions.c.lease_until < time.time())
