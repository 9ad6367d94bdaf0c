"""Evidence as a list of articles, for a search box."""

from pydantic import BaseModel

from bot import generator
from bot.answering.excerpts import Excerpt, alternatives
from bot.answering.finder import Evidence
from bot.reply import Source


class Mark(BaseModel):
    start: int
    end: int


class Article(BaseModel):
    document: str
    title: str
    page: int | None
    url: str | None
    quote: str
    answer: Mark | None = None
    """Where the answer stands in `quote`, in code points. Only set when the bot would have said it."""

    @classmethod
    def of(cls, source: Source, answer: Mark | None = None) -> "Article":
        return cls(**source.model_dump(), answer=answer)

    @classmethod
    def answering(cls, source: Source) -> "Article":
        return cls.of(source, Mark(start=0, end=len(source.quote)))


def articles_in(evidence: Evidence | None, is_sure: bool) -> list[Article]:
    """A section each, the likeliest first."""
    if evidence is None or not generator.is_near(evidence):
        return []
    by_section: dict[int, Excerpt] = {}
    for excerpt in [evidence.reply[0], *alternatives(evidence.ranked)]:
        by_section.setdefault(excerpt.best.hit.section_id, excerpt)
    return [
        Article.of(generator.source_of(excerpt), _mark(excerpt) if is_sure and not at else None)
        for at, excerpt in enumerate(by_section.values())
    ]


def _mark(excerpt: Excerpt) -> Mark:
    shift, unit = excerpt.best.section.units[excerpt.first].start, excerpt.best.unit
    return Mark(start=unit.start - shift, end=unit.end - shift)
