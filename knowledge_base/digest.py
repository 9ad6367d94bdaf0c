"""The heavy half of ingestion: from a file to embedded passages. It touches no database."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol

import numpy as np

from knowledge_base.documents.formats import reader_for
from knowledge_base.documents.passages import Passage, split_passages
from knowledge_base.documents.sections import build_sections
from knowledge_base.errors import DocumentTooLarge, UnreadableDocument

MOST_WORDS = 2_000_000
BATCH_PASSAGES = 32


class Encoder(Protocol):
    @property
    def tag(self) -> str:
        """Names the model; vectors with different tags cannot be compared."""

    def embed(self, texts: Sequence[str]) -> np.ndarray: ...


@dataclass(frozen=True)
class Batch:
    passages: list[Passage]
    """Of whole sections, in order."""
    vectors: list[np.ndarray]
    """For each passage: its own vector, then one for each of its units."""
    model: str
    done: float
    """The share of the document that is done with this batch."""
    warning: str | None = None


def digest(name: str, content: bytes, encoder: Encoder) -> Iterator[Batch]:
    blocks = reader_for(name)(content)
    if sum(block.text.count(" ") + 1 for block in blocks) > MOST_WORDS:
        raise DocumentTooLarge(f"The file has more than {MOST_WORDS:,} words. Split it into several.")
    sections = build_sections(block for block in blocks if block.kind != "unread")
    warning = " ".join(block.text for block in blocks if block.kind == "unread") or None
    if not sections:
        raise UnreadableDocument(warning or "The file has no text in it. Check that it is the right one.")
    waiting: list[Passage] = []
    for count, section in enumerate(sections, 1):
        waiting += split_passages(section)
        if len(waiting) >= BATCH_PASSAGES or count == len(sections):
            texts = [[passage.titled_text, *passage.unit_texts] for passage in waiting]
            vectors = encoder.embed(list(chain.from_iterable(texts))).astype("<f2")
            ends = np.cumsum([len(own) for own in texts])
            yield Batch(waiting, np.split(vectors, ends[:-1]), encoder.tag, count / len(sections), warning)
            waiting = []
