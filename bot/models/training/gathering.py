"""Puts a set's questions through the real search, to see what the bot would have before it."""

from collections.abc import Generator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bot.answering.finder import Finder, Inquiry
from bot.answering.questions import clipped, without_pleasantries
from bot.answering.weights import Weights
from bot.database import open_database
from bot.evaluation import TestQuestion, holds
from bot.models.runtime import Models
from bot.models.training.sets import Shop
from bot.settings import Settings
from knowledge_base.digest import digest
from knowledge_base.documents.passages import Passage
from knowledge_base.embedding import embed, vectors_of
from knowledge_base.ingestion import ingest
from knowledge_base.library import Library
from knowledge_base.search.hybrid import Scope, Search

Gathered = list[tuple[TestQuestion, Inquiry]]


def gathered(shop: Shop, models: Models) -> Gathered:
    def vectors(passages: list[Passage]) -> Generator[list[np.ndarray], None, None]:
        yield vectors_of(passages, models.embedder)

    with TemporaryDirectory() as scratch:
        engine = open_database(Settings(data=Path(scratch), database_url=None))
        for document in shop.documents.items():
            version = Library(engine).add(*document).version
            ingest(engine, version, digest)
            embed(engine, version, models.embedder.tag, vectors, lambda _: None)
        search = Search(engine, models.embedder)
        search.indexes.refreshed()
        finder = Finder(search, models, Weights({}, {}, {}, {}))
        found = []
        for case in shop.questions:
            question = without_pleasantries(case.question)
            if inquiry := finder.gather(question, models.embedder.embed([clipped(question)])[0], case.earlier, Scope()):
                found.append((case, inquiry))
        return found


def has_answer(sentence: str, case: TestQuestion) -> bool:
    """Whether it holds an answer, or is mostly part of a long one."""
    return any(holds(sentence, answer) or (len(sentence) > 25 and holds(answer, sentence)) for answer in case.answers)
