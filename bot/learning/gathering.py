"""The background job that finds open questions in changed conversations, and groups them."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sqlalchemy import Connection, Engine, delete, exists, insert, select, update

from bot.answering.questions import QUESTION_WORDS
from bot.learning.archive import Archive
from bot.learning.grouping import Grouping
from bot.learning.tables import gaps, groups, revision
from bot.learning.transcripts import REASONS
from dialogues.errors import UnknownConversation
from dialogues.states import REVIEW
from dialogues.tables import conversations, transitions
from knowledge_base.faq.entries import LONGEST_QUESTION

CONVERSATIONS_AT_ONCE = 100
# A new question is compared with this many groups, those joined most recently.
COMPARED_GROUPS = 10_000
TIDY_SECONDS = 60
# These handoffs say nothing of what the bot knows.
HANDOFFS = select(transitions.c.created_at).where(
    transitions.c.event == "hand_off",
    transitions.c.kind.not_in([REVIEW, "people_only", "attachment", "trouble"]),
)


@dataclass
class _Changes:
    added: list[dict[str, Any]] = field(default_factory=list)
    altered: list[tuple[str, int, dict[str, bool]]] = field(default_factory=list)
    """With the reasons that now hold. None does when a thumb has been taken back."""


class Gatherer:
    def __init__(self, engine: Engine, archive: Archive, stopping: threading.Event) -> None:
        self._engine, self._archive, self._stopping = engine, archive, stopping
        self._tidied_at = 0.0

    def due(self) -> list[str]:
        """One job does all there is to do."""
        is_untidy = time.time() - self._tidied_at > TIDY_SECONDS
        return ["all"] if is_untidy or self._changed(1) else []

    def run(self, _job: str = "") -> None:
        while not self._stopping.is_set() and (changed := self._changed(CONVERSATIONS_AT_ONCE)):
            self._gather(changed)
            if len(changed) < CONVERSATIONS_AT_ONCE:
                break
        if time.time() - self._tidied_at > TIDY_SECONDS:
            self._tidied_at = time.time()
            self.forget_empty_groups()
            with self._engine.connect() as connection:
                has_groups = connection.scalar(select(groups.c.id).limit(1))
            if has_groups:
                self._archive.masker.warm()

    def _changed(self, limit: int) -> dict[str, float]:
        query = select(*conversations.c["id", "to_learn_at"]).where(conversations.c.to_learn_at > 0)
        with self._engine.connect() as connection:
            return dict(connection.execute(query.order_by(conversations.c.to_learn_at).limit(limit)).all())

    def _gather(self, changed: dict[str, float]) -> None:
        """All or nothing. If another process or an admin changes the groups first, the next round does it."""
        with self._engine.connect() as connection:
            seen = connection.execute(select(revision.c.number)).scalar_one()
        changes = _Changes()
        for conversation_id in changed:
            with suppress(UnknownConversation):
                self._read(conversation_id, changes)
        ids, grouping, places = self._grouped([row["question"] for row in changes.added])
        with self._engine.begin() as connection:
            if not connection.execute(update(revision).filter_by(number=seen).values(number=seen + 1)).rowcount:
                return
            for conversation_id, moment in sorted(changed.items()):
                unchanged = update(conversations).filter_by(id=conversation_id, to_learn_at=moment)
                connection.execute(unchanged.values(to_learn_at=None, changed_at=conversations.c.changed_at))
            for conversation_id, seq, reasons in changes.altered:
                change = update(gaps).values(reasons) if any(reasons.values()) else delete(gaps)
                connection.execute(change.filter_by(conversation_id=conversation_id, seq=seq))
            model = self._archive.embedder.tag
            id_at = {at: _saved(connection, ids.get(at), grouping.sums[at], model) for at in sorted(set(places))}
            alive = set(connection.scalars(select(conversations.c.id).where(conversations.c.id.in_(changed))))
            rows = [row | {"group_id": id_at[at]} for row, at in zip(changes.added, places, strict=True)]
            if rows := [row for row in rows if row["conversation_id"] in alive]:
                connection.execute(insert(gaps), rows)

    def _read(self, conversation_id: str, changes: _Changes) -> None:
        with self._engine.connect() as connection:
            times = connection.scalars(HANDOFFS.where(transitions.c.conversation_id == conversation_id)).all()
            rows = connection.execute(select(*gaps.c["seq", *REASONS]).filter_by(conversation_id=conversation_id))
            stored = {seq: dict(zip(REASONS, flags, strict=True)) for seq, *flags in rows}
        transcript, names = self._archive.transcript(conversation_id), None
        found = transcript.open_questions(times)
        for seq in sorted(stored.keys() | found.keys()):
            reasons = {str(reason): seq in found and reason in found[seq].reasons for reason in REASONS}
            if seq not in stored:
                names = self._archive.names_in(conversation_id, transcript) if names is None else names
                question = self._archive.masker.masked(found[seq].text, names, QUESTION_WORDS)[:LONGEST_QUESTION]
                key = {"conversation_id": conversation_id, "seq": seq}
                changes.added.append({**key, **reasons, "question": question, "asked_at": found[seq].asked_at})
            elif reasons != stored[seq]:
                changes.altered.append((conversation_id, seq, reasons))

    def _grouped(self, questions: Sequence[str]) -> tuple[dict[int, int], Grouping, list[int]]:
        """The stored groups' ids by row, all the groups, and each question's row."""
        embedder = self._archive.embedder
        recent = select(*groups.c["id", "vector"]).filter_by(model=embedder.tag).order_by(groups.c.joined_at.desc())
        with self._engine.connect() as connection:
            rows = connection.execute(recent.limit(COMPARED_GROUPS)).all() if questions else []
        packed = b"".join(row.vector for row in rows)
        grouping = Grouping(np.frombuffer(packed, "<f2").reshape(-1, embedder.dimensions))
        places = grouping.place([self._archive.vector_of(question) for question in questions])
        return {at: row.id for at, row in enumerate(rows)}, grouping, places

    def forget_empty_groups(self) -> None:
        """A group's vector is all that is left of deleted conversations."""
        with self._engine.connect() as connection:
            seen = connection.execute(select(revision.c.number)).scalar_one()
            empty = connection.scalars(select(groups.c.id).where(~exists().where(gaps.c.group_id == groups.c.id))).all()
        if empty:
            with self._engine.begin() as connection:
                if connection.execute(update(revision).filter_by(number=seen).values(number=seen + 1)).rowcount:
                    connection.execute(delete(groups).where(groups.c.id.in_(empty[:COMPARED_GROUPS])))


def _saved(connection: Connection, id: int | None, vector: np.ndarray, model: str) -> int:
    values = {"vector": vector.astype("<f2").tobytes(), "model": model, "joined_at": time.time()}
    change = update(groups).filter_by(id=id) if id else insert(groups)
    return int(connection.execute(change.values(values).returning(groups.c.id)).scalar_one())
