"""The stored flows. Every process follows them, with no restart."""

import hashlib
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sqlalchemy import Connection, Engine, delete, insert, select, update

from dialogues.errors import DialogueError
from dialogues.flows.domain import Domain
from dialogues.flows.format import Flow
from dialogues.flows.reading import read_flow
from dialogues.flows.tables import flow_revision, flow_versions, flows

# Learning what starts them takes memory by the square of this, and time by the cube.
MOST_EXAMPLES = 4_000
Embed = Callable[[Sequence[str]], np.ndarray]
_REVISION = select(flow_revision.c.number)


@dataclass(frozen=True)
class Version:
    id: str
    source: str
    flow: Flow
    vectors: np.ndarray

    @cached_property
    def vector_of(self) -> dict[str, np.ndarray]:
        return dict(zip(self.flow.phrases, self.vectors, strict=True))


@dataclass(frozen=True)
class Live:
    revision: int
    flows: dict[str, Version]
    domain: Domain


class FlowStore:
    def __init__(self, engine: Engine, embed: Embed, model: str, built_in: Mapping[str, str]) -> None:
        self._engine, self._embed, self._model, self._built_in = engine, embed, model, built_in
        self._versions: dict[str, Version] = {}
        self._live, self._lock = Live(-1, {}, Domain()), threading.Lock()

    def live(self) -> Live:
        with self._engine.connect() as connection:
            revision = connection.execute(_REVISION).scalar_one()
        with self._lock:
            if revision > self._live.revision:
                self._live = self._load(revision)
            return self._live

    def version(self, version_id: str) -> Version | None:
        if version_id not in self._versions:
            with self._engine.connect() as connection:
                row = connection.execute(select(flow_versions).where(flow_versions.c.id == version_id)).first()
            if row is None:
                return None
            flow = read_flow(row.source)
            stored = np.frombuffer(row.vectors, "<f4").reshape(len(flow.phrases) or 1, -1)[: len(flow.phrases)]
            vectors = stored if row.model == self._model else self._embed(flow.phrases)
            self._versions[version_id] = Version(version_id, row.source, flow, vectors)
        return self._versions[version_id]

    def save(self, sources: Mapping[str, str], domain: Domain | None = None) -> None:
        """All or nothing: a broken flow leaves the earlier ones live."""
        versions = {name: self._prepared(source) for name, source in sources.items()}
        after = (self.live().flows | versions).values()
        if sum(len(each.flow.examples) + len(each.flow.not_examples) for each in after) > MOST_EXAMPLES:
            raise DialogueError(f"The flows may have {MOST_EXAMPLES:,} examples in all. Ten to twenty each are enough.")
        with self._engine.begin() as connection:
            _raise_revision(connection, **({"domain": domain.model_dump()} if domain else {}))
            for name, version in versions.items():
                self._keep(connection, version)
                _point(connection, name, version.id)

    def delete(self, name: str) -> None:
        with self._engine.begin() as connection:
            _raise_revision(connection)
            _point(connection, name, None)

    def _load(self, revision: int) -> Live:
        with self._engine.connect() as connection:
            rows = {row.name: row.version for row in connection.execute(select(flows))}
            domain = Domain.model_validate(connection.scalar(select(flow_revision.c.domain)) or {})
        versions = {name: self.version(version_id) for name, version_id in rows.items() if version_id}
        for name in self._built_in.keys() - rows.keys():
            version_id = _id_of(self._built_in[name])
            versions[name] = self.version(version_id) or self._stored_built_in(name)
        return Live(revision, {name: each for name, each in sorted(versions.items()) if each}, domain)

    def _stored_built_in(self, name: str) -> Version:
        """Stored like any other, so that it is embedded once and outlasts an edit or an upgrade."""
        version = self._prepared(self._built_in[name])
        with self._engine.begin() as connection:
            connection.execute(update(flow_revision).values(number=flow_revision.c.number))  # Orders the writers.
            self._keep(connection, version)
        return version

    def _prepared(self, source: str) -> Version:
        version_id = _id_of(source)
        if version_id not in self._versions:
            flow = read_flow(source)
            self._versions[version_id] = Version(version_id, source, flow, self._embed(flow.phrases))
        return self._versions[version_id]

    def _keep(self, connection: Connection, version: Version) -> None:
        if connection.scalar(select(flow_versions.c.id).where(flow_versions.c.id == version.id)) is None:
            row = {"id": version.id, "source": version.source, "model": self._model}
            connection.execute(insert(flow_versions), {**row, "vectors": version.vectors.astype("<f4").tobytes()})


def _id_of(source: str) -> str:
    return hashlib.sha256(source.encode(errors="replace")).hexdigest()[:32]


def _raise_revision(connection: Connection, **values: object) -> None:
    connection.execute(update(flow_revision).values(number=flow_revision.c.number + 1, **values))


def _point(connection: Connection, name: str, version_id: str | None) -> None:
    connection.execute(delete(flows).where(flows.c.name == name))
    connection.execute(insert(flows), {"name": name, "version": version_id})
