"""The groups of open questions, as staff see them. Counts are taken from the questions, so none can go stale."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import Connection, Engine, Integer, cast, delete, func, select, update

from bot.learning.masking import MASK
from bot.learning.tables import gaps, groups, revision
from bot.learning.transcripts import REASONS
from knowledge_base.errors import NotFound
from knowledge_base.faq.entries import wording_key

# A group is described from its latest questions.
SAMPLED = 30


@dataclass(frozen=True)
class Asked:
    conversation_id: str
    seq: int
    question: str
    asked_at: float


@dataclass(frozen=True)
class Group:
    id: int
    count: int
    """Of conversations, so that one customer who insists counts once."""
    declined: int
    thumbed_down: int
    handed_off: int
    dismissed: bool
    wordings: list[str]
    """The most usual first, and those with a mask last."""
    latest: list[Asked]


class Groups:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def page(self, limit: int, offset: int = 0, dismissed: bool = False) -> list[Group]:
        """The most asked first."""
        count = func.count(gaps.c.conversation_id.distinct())
        hidden = gaps.c.group_id.in_(select(groups.c.id).filter_by(dismissed=True))
        ranked = select(gaps.c.group_id).where(gaps.c.group_id.is_not(None), hidden if dismissed else ~hidden)
        ranked = ranked.group_by(gaps.c.group_id).order_by(count.desc(), gaps.c.group_id.desc())
        with self._engine.connect() as connection:
            ids = connection.scalars(ranked.limit(limit).offset(offset)).all()
            return [group for id in ids if (group := _described(connection, id, dismissed))]

    def get(self, id: int) -> Group:
        with self._engine.connect() as connection:
            dismissed = connection.scalar(select(groups.c.dismissed).filter_by(id=id))
            if group := _described(connection, id, bool(dismissed)):
                return group
        raise NotFound("There is no such group of questions. Someone may have answered it already.")

    def handed_off(self, id: int) -> list[Asked]:
        """The latest that a person may have answered."""
        query = ASKED.filter_by(group_id=id).order_by(gaps.c.handed_off.desc(), gaps.c.asked_at.desc())
        with self._engine.connect() as connection:
            return [Asked(*row) for row in connection.execute(query.limit(SAMPLED))]

    def dismiss(self, id: int, dismissed: bool) -> None:
        """A dismissed group goes on collecting its questions, out of sight."""
        self.get(id)
        with self._engine.begin() as connection:
            connection.execute(update(groups).filter_by(id=id).values(dismissed=dismissed))

    def settle(self, id: int) -> None:
        """If the bot fails on the question again, that starts a new group."""
        with self._engine.begin() as connection:
            connection.execute(update(revision).values(number=revision.c.number + 1))
            connection.execute(delete(groups).filter_by(id=id))


ASKED = select(*gaps.c["conversation_id", "seq", "question", "asked_at"])
_COUNTS = select(
    func.count(gaps.c.conversation_id.distinct()), *(func.sum(cast(gaps.c[reason], Integer)) for reason in REASONS)
).select_from(gaps)


def _described(connection: Connection, id: int, dismissed: bool) -> Group | None:
    query = ASKED.filter_by(group_id=id).order_by(gaps.c.asked_at.desc()).limit(SAMPLED)
    if not (latest := [Asked(*row) for row in connection.execute(query)]):
        return None
    keys = [wording_key(each.question) for each in latest]
    times, texts = Counter(keys), {key: each.question for key, each in zip(keys, latest, strict=True)}
    order = sorted(texts, key=lambda key: (bool(MASK.search(texts[key])), -times[key], len(key.split()) < 3, len(key)))
    count, declined, thumbed_down, handed_off = map(int, connection.execute(_COUNTS.filter_by(group_id=id)).one())
    return Group(id, count, declined, thumbed_down, handed_off, dismissed, [texts[key] for key in order], latest)
