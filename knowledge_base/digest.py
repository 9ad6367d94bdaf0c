"""From a file to passages. It touches no database, so it can run where it can be killed."""

from collections.abc import Generator
from dataclasses import dataclass

from knowledge_base.child import Work
from knowledge_base.documents.formats import reader_for
from knowledge_base.documents.passages import Passage, split_passages
from knowledge_base.documents.sections import build_sections
from knowledge_base.errors import DocumentTooLarge, UnreadableDocument

MOST_WORDS = 2_000_000
BATCH_PASSAGES = 200


@dataclass(frozen=True)
class Batch:
    passages: list[Passage]
    """Of whole sections, in order."""
    warning: str | None
    """What was left out of the document."""


def digesting() -> Work:
    """For a `Child`, which then imports this module alone."""
    return digest


def digest(name: str, content: bytes) -> Generator[Batch, None, None]:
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
            yield Batch(waiting, warning)
            waiting = []
