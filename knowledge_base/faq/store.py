"""Keeps the FAQ in SQL, and each process's index in step with it."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Protocol

import numpy as np
from sqlalchemy import Connection, Engine, bindparam, delete, insert, select, update

from knowledge_base.errors import NotFound
from knowledge_base.faq.entries import MOST_WORDINGS, BadEntry, Entry, wording_key
from knowledge_base.faq.files import read_faq, write_faq
from knowledge_base.faq.index import Embedded, FaqIndex
from knowledge_base.faq.merging import Changes, merged
from knowledge_base.faq.tables import entries, revision

LISTED_CHANGES = 100
_REVISION = select(revision.c.number)


class Encoder(Protocol):
    tag: str

    def embed(self, texts: Sequence[str]) -> np.ndarray: ...


@dataclass(frozen=True)
class Change:
    before: Entry | None
    after: Entry | None


@dataclass(frozen=True)
class FaqImport:
    added: int
    updated: int
    removed: int
    unchanged: int
    unused_columns: list[str]
    changes: list[Change]
    """The first hundred: removals, then updates, then additions."""


class Faq:
    def __init__(self, engine: Engine, encoder: Encoder) -> None:
        self._engine, self._encoder = engine, encoder
        self._index, self._lock = FaqIndex({}), threading.Lock()

    def current(self) -> FaqIndex:
        """Applies whatever changed since the revision that this process last saw."""
        with self._lock, self._engine.connect() as connection:
            number = connection.execute(_REVISION).scalar_one()
            if number != self._index.revision:
                self._index = self._caught_up(connection, number)
            return self._index

    def get(self, id: int) -> Entry:
        return _entry_in(self.current(), id)

    def find(self, words: str = "") -> list[tuple[int, Entry]]:
        """The entries that have all the words, newest first."""
        wanted = words.casefold().split()

        def has_all(entry: Entry) -> bool:
            text = " ".join([*entry.questions, entry.answer]).casefold()
            return all(word in text for word in wanted)

        return [(id, entry) for id, entry in reversed(self.current().entries.items()) if not wanted or has_all(entry)]

    def add(self, entry: Entry) -> int:
        entry = entry.checked()
        return self._apply(lambda index: Changes(added=[_unrivalled(index, entry, None)]))[2][0]

    def update(self, id: int, entry: Entry) -> None:
        entry = entry.checked()

        def plan(index: FaqIndex) -> Changes:
            _entry_in(index, id)
            return Changes(updated={id: _unrivalled(index, entry, id)})

        self._apply(plan)

    def remove(self, id: int) -> None:
        self._apply(lambda index: Changes(removed={id: _entry_in(index, id)}))

    def import_file(self, name: str, content: bytes, preview: bool = False, remove_others: bool = False) -> FaqImport:
        sheet = read_faq(name, content)

        def plan(index: FaqIndex) -> Changes:
            return merged(index.entries, sheet.entries, remove_others)

        if preview:
            index = self.current()
            changes = _within_limit(index, plan(index))
        else:
            index, changes, _ = self._apply(plan)
        listed = [
            *(Change(entry, None) for entry in changes.removed.values()),
            *(Change(index.entries[id], entry) for id, entry in changes.updated.items()),
            *(Change(None, entry) for entry in changes.added),
        ]
        updated, removed = len(changes.updated), len(changes.removed)
        unchanged = len(index.entries) - updated - removed
        return FaqImport(len(changes.added), updated, removed, unchanged, sheet.unused_columns, listed[:LISTED_CHANGES])

    def export(self, suffix: str) -> bytes:
        return write_faq(suffix, self.current().entries.values())

    def _apply(self, plan: Callable[[FaqIndex], Changes]) -> tuple[FaqIndex, Changes, list[int]]:
        """Returns the FAQ as it was, the changes and the new ids. If another change comes first, it plans again."""
        vectors: dict[str, np.ndarray] = {}
        while True:
            index = self.current()
            changes = _within_limit(index, plan(index))
            if changes == Changes():
                return index, changes, []
            for each in index.embedded.values():
                vectors.update(zip(each.entry.questions, each.vectors, strict=True))
            if new := list({question for entry in changes.written for question in entry.questions} - vectors.keys()):
                vectors.update(zip(new, self._encoder.embed(new), strict=True))
            if (ids := self._commit(changes, vectors, index.revision)) is not None:
                return index, changes, ids

    def _commit(self, changes: Changes, vectors: dict[str, np.ndarray], seen: int) -> list[int] | None:
        def row(entry: Entry) -> dict[str, Any]:
            packed = np.array([vectors[question] for question in entry.questions], "<f2").tobytes()
            return asdict(entry) | {"vectors": packed, "model": self._encoder.tag, "revision": seen + 1}

        added = [row(entry) for entry in changes.added]
        updated = [row(entry) | {"which": id} for id, entry in changes.updated.items()]
        that_one = entries.c.id == bindparam("which")
        with self._engine.begin() as connection:
            unchanged = update(revision).where(revision.c.number == seen)
            if not connection.execute(unchanged.values(number=seen + 1)).rowcount:
                return None
            if changes.removed:
                connection.execute(delete(entries).where(that_one), [{"which": id} for id in changes.removed])
            if updated:
                connection.execute(update(entries).where(that_one), updated)
            return list(connection.scalars(insert(entries).returning(entries.c.id), added)) if added else []

    def _caught_up(self, connection: Connection, number: int) -> FaqIndex:
        known = dict(self._index.embedded)
        for row in connection.execute(select(entries).where(entries.c.revision > self._index.revision)).all():
            details = row.audience, row.url, tuple(row.follow_ups), row.button_only
            if row.model == self._encoder.tag:
                vectors = np.frombuffer(row.vectors, "<f2").reshape(len(row.questions), -1)
            else:
                vectors = self._encoder.embed(row.questions)
            known[row.id] = Embedded(Entry(tuple(row.questions), row.answer, *details), vectors)
        live = connection.scalars(select(entries.c.id).order_by(entries.c.id))
        return FaqIndex({id: known[id] for id in live if id in known}, number)


def _entry_in(index: FaqIndex, id: int) -> Entry:
    if id not in index.entries:
        raise NotFound("There is no such FAQ entry. It may have been deleted.")
    return index.entries[id]


def _unrivalled(index: FaqIndex, entry: Entry, id: int | None) -> Entry:
    for question in entry.questions:
        if (other := index.worded(question)) and other.id != id:
            name = other.entry.questions[0]
            where = "" if wording_key(name) == wording_key(question) else f", under '{name}'"
            raise BadEntry(f"The FAQ already answers '{question}'{where}. Edit that entry instead.")
    return entry


def _within_limit(index: FaqIndex, changes: Changes) -> Changes:
    replaced = sum(len(index.entries[id].questions) for id in (*changes.updated, *changes.removed))
    if len(index) - replaced + sum(len(entry.questions) for entry in changes.written) > MOST_WORDINGS:
        raise BadEntry(f"The FAQ would have more than the limit of {MOST_WORDINGS:,} wordings. Remove some.")
    return changes
