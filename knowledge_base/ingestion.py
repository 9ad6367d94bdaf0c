"""The first step of ingestion: claim a version, stage its passages, then switch it on at once."""

from collections.abc import Callable, Generator
from contextlib import closing, suppress

from sqlalchemy import ColumnElement, Connection, Engine, delete, insert, select, update

from knowledge_base.digest import Batch
from knowledge_base.errors import KnowledgeError, LeaseLost
from knowledge_base.leasing import MOST_ATTEMPTS, Lease, is_free
from knowledge_base.library import UNFINISHED, raise_revision
from knowledge_base.tables import documents, files, passages, sections, versions

Digester = Callable[[str, bytes], Generator[Batch | None, None, None]]
"""Takes a name and content. While it has no batch ready, it yields None every few seconds."""


def waiting(engine: Engine, parsed: bool) -> list[int]:
    """Versions that wait for a worker, or whose worker has died."""
    with engine.connect() as connection:
        return list(connection.scalars(select(versions.c.id).where(_claimable(parsed)).order_by(versions.c.id)))


def lease_version(engine: Engine, version_id: int, parsed: bool) -> Lease:
    idle: dict[str, object] = {} if parsed else {"status": "queued"}
    return Lease(engine, versions, version_id, _claimable(parsed), idle=idle, status="processing")


def ingest(engine: Engine, version_id: int, digester: Digester) -> None:
    """Afterwards the version answers, and waits to be embedded. Does nothing if that is so already."""
    with suppress(LeaseLost), lease_version(engine, version_id, parsed=False) as lease:
        job = _Job(lease)
        try:
            if lease.row.attempts > MOST_ATTEMPTS:
                raise KnowledgeError("Reading the file crashed three times. Export it again, or split it.")
            with closing(digester(*job.file())) as batches:
                for batch in batches:
                    job.stage(batch)
            job.switch_on()
        except KnowledgeError as error:
            job.end(status="failed", error=str(error))
        except ChildProcessError:  # The file may be at fault, or the machine; the attempts will tell.
            job.end(status="queued")


class _Job:
    def __init__(self, lease: Lease) -> None:
        self._lease, self._engine, self._id = lease, lease.engine, lease.row.id
        with lease.writing() as connection:
            _drop_sections(connection, self._id)  # What an earlier attempt left.

    def file(self) -> tuple[str, bytes]:
        query = select(documents.c.name, files.c.content).select_from(documents.join(versions).join(files))
        with self._engine.connect() as connection:
            row = connection.execute(query.where(versions.c.id == self._id)).first()
        if row is None:
            raise LeaseLost
        return row.name, row.content

    def stage(self, batch: Batch | None) -> None:
        with self._lease.writing(**({"warning": batch.warning} if batch else {})) as connection:
            if batch:
                self._store(connection, batch)

    def switch_on(self) -> None:
        this_document = documents.c.id == self._lease.row.document_id
        with self._engine.begin() as connection:
            raise_revision(connection)
            self._lease.release(connection, parsed=True, attempts=0)
            live = connection.scalar(select(documents.c.live_version_id).where(this_document)) or 0
            # Two uploads may finish out of order; the later upload wins.
            connection.execute(update(documents).where(this_document).values(live_version_id=max(live, self._id)))
            _drop_sections(connection, min(live, self._id))

    def end(self, **outcome: object) -> None:
        with self._engine.begin() as connection:
            self._lease.release(connection, **outcome)
            _drop_sections(connection, self._id)

    def _store(self, connection: Connection, batch: Batch) -> None:
        rows = []
        for passage in batch.passages:
            if passage.first == 0:
                section = {"version_id": self._id, **vars(passage.section)}
                section_id = connection.scalar(insert(sections).returning(sections.c.id), section)
            place = {"version_id": self._id, "first_unit": passage.first, "stop_unit": passage.stop}
            rows.append({"section_id": section_id, **place, "titled_text": passage.titled_text})
        connection.execute(insert(passages), rows)


def _claimable(parsed: bool) -> ColumnElement[bool]:
    return versions.c.status.in_(UNFINISHED) & (versions.c.parsed == parsed) & is_free(versions)


def _drop_sections(connection: Connection, version_id: int) -> None:
    connection.execute(delete(sections).where(sections.c.version_id == version_id))
