"""Passages that an admin has forbidden. A block holds words, not ids, so it outlasts a new upload."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from sqlalchemy import Column, Double, Engine, Integer, Table, Text, delete, insert, select

from knowledge_base.documents.passages import Passage
from knowledge_base.documents.sections import SENTENCE_END
from knowledge_base.errors import NotFound
from knowledge_base.tables import metadata
from knowledge_base.wording import padded_words

# A shorter quote, such as "Yes, free of charge.", means something else under another heading.
DISTINCTIVE_WORDS = 6
LIST_MARKER = re.compile(r"^\s*\d+\. ", re.MULTILINE)

blocked_passages = Table(
    "blocked_passages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("document", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("quote", Text, nullable=False),
    Column("blocked_by", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    sqlite_autoincrement=True,
)


@dataclass(frozen=True)
class Block:
    id: int
    document: str
    title: str
    quote: str
    blocked_by: str
    created_at: float


class Blocks:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def all(self) -> list[Block]:
        """Newest first."""
        with self._engine.connect() as connection:
            rows = connection.execute(select(blocked_passages).order_by(blocked_passages.c.id.desc()))
            return [Block(*row) for row in rows]

    def of(self, title: str, quote: str) -> Block | None:
        return next((block for block in self.all() if (block.title, block.quote) == (title, quote)), None)

    def add(self, document: str, title: str, quote: str, by: str) -> int:
        if known := self.of(title, quote):
            return known.id
        row = {"document": document, "title": title, "quote": quote, "blocked_by": by, "created_at": time.time()}
        with self._engine.begin() as connection:
            return int(connection.execute(insert(blocked_passages).returning(blocked_passages.c.id), row).scalar_one())

    def remove(self, id: int) -> None:
        with self._engine.begin() as connection:
            if not connection.execute(delete(blocked_passages).filter_by(id=id)).rowcount:
                raise NotFound("There is no such block. It may have been lifted already.")

    def forbid(self, title: str, quote: str) -> bool:
        """Whether an excerpt that was set aside earlier has a blocked sentence in it."""
        sentences = [sentence for line in quote.splitlines() for sentence in SENTENCE_END.split(line)]
        return any(_blocked(self.all(), title, quote, sentences))


def allowed_parts(passage: Passage, blocks: Sequence[Block]) -> list[tuple[int, Passage]]:
    """The passage without its blocked sentences, each part with where its own section starts in the whole one.

    The section is cut at every block, so that no reply can reach into one for context, or quote across it.
    """
    section = passage.section
    sentences = [section.text[unit.start : unit.end] for unit in section.units] if blocks else []
    blocked = _blocked(blocks, "".join(section.headings[-1:]), section.text, sentences)
    if not any(blocked):
        return [(0, passage)]
    parts = []
    for is_blocked, run in groupby(range(len(blocked)), blocked.__getitem__):
        places = list(run)
        low, high = places[0], places[-1] + 1
        first, stop = max(low, passage.first), min(high, passage.stop)
        if not is_blocked and first < stop:
            units = section.units[low:high]
            # Padded, so that the units' and links' offsets still hold.
            text = section.text[units[0].start : units[-1].end].rjust(units[-1].end)
            parts.append((low, Passage(replace(section, text=text, units=units), first - low, stop - low)))
    return parts


def _blocked(blocks: Sequence[Block], title: str, text: str, sentences: Sequence[str]) -> list[bool]:
    """Under its own heading a quote is blocked sentence by sentence. Elsewhere it must stand whole."""

    def applies(block: Block) -> bool:
        quote = _words(block.quote)
        return _words(block.title) == _words(title) or (quote.count(" ") > DISTINCTIVE_WORDS and quote in _words(text))

    quotes = [_words(block.quote) for block in blocks if applies(block)]
    return [any(_words(sentence) in quote for quote in quotes) for sentence in sentences]


@lru_cache(4096)
def _words(text: str) -> str:
    return padded_words(LIST_MARKER.sub("", text))
