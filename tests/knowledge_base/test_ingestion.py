"""The durable side of ingestion and search, on both databases. A stand-in does the embedding."""

import numpy as np
import pytest
from sqlalchemy import func, select, update

from knowledge_base.digest import digest
from knowledge_base.errors import UnknownDocument
from knowledge_base.ingestion import ingest, unfinished
from knowledge_base.library import Library
from knowledge_base.search import Query, Search
from knowledge_base.tables import files, passages, versions
from tests.support.samples import long_text, warranty


class FlatEncoder:
    tag = "flat"

    def embed(self, texts):
        return np.full((len(texts), 4), 0.5, np.float32)


def digester(name, content):
    return digest(name, content, FlatEncoder())


class Killed(BaseException):
    """Stands for kill -9: nothing gets to tidy up."""


def dies_half_way(name, content):
    yield next(digester(name, content))
    raise Killed


@pytest.fixture
def library(engine):
    return Library(engine)


@pytest.fixture
def found(engine):
    search = Search(engine, "flat", 4)
    return lambda text="warranty": [hit.passage.text for hit in search.find([Query(text, np.full(4, 0.5))], 1000)]


def rows(engine, table):
    with engine.connect() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def expire_leases(engine):
    with engine.begin() as connection:
        connection.execute(update(versions).values(lease_until=0))


def test_the_index_follows_adding_replacing_restoring_and_deleting(engine, library, found):
    first = library.add("w.txt", warranty(37))
    assert found() == []
    ingest(engine, first.version, digester)
    assert found() == ["The warranty lasts 37 months."]

    second = library.add("w.txt", warranty(12))
    assert (second.id, found()) == (first.id, ["The warranty lasts 37 months."])
    ingest(engine, second.version, digester)
    assert found() == ["The warranty lasts 12 months."]

    ingest(engine, library.restore(first.id, first.version).version, digester)
    assert found() == ["The warranty lasts 37 months."]

    library.delete(first.id)
    assert (found(), rows(engine, passages), rows(engine, files)) == ([], 0, 0)


def test_a_version_is_restored_only_into_its_own_document(library):
    one, other = library.add("one.txt", warranty(1)), library.add("other.txt", warranty(2))
    with pytest.raises(UnknownDocument):
        library.restore(one.id, other.version)


def test_the_later_upload_wins_whichever_finishes_first(engine, library, found):
    earlier, later = library.add("w.txt", warranty(37)), library.add("w.txt", warranty(12))
    ingest(engine, later.version, digester)
    ingest(engine, earlier.version, digester)
    assert (found(), rows(engine, passages)) == (["The warranty lasts 12 months."], 1)


def test_deleting_during_ingestion_leaves_nothing(engine, library, found):
    document = library.add("guide.txt", long_text(300))

    def deleted_half_way(name, content):
        batches = digester(name, content)
        yield next(batches)
        library.delete(document.id)
        yield from batches

    ingest(engine, document.version, deleted_half_way)
    assert (found("guide"), rows(engine, passages), unfinished(engine)) == ([], 0, [])


def test_a_killed_job_says_nothing_and_is_taken_up_again(engine, library, found):
    document = library.add("guide.txt", long_text(300))
    with pytest.raises(Killed):
        ingest(engine, document.version, dies_half_way)
    assert (found("guide"), unfinished(engine)) == ([], [])

    expire_leases(engine)
    assert unfinished(engine) == [document.version]
    ingest(engine, document.version, digester)
    assert library.get(document.id).status == "ready"
    assert " ".join(found("guide")).count("Part ") == 300 * 6


def test_a_file_that_keeps_killing_its_worker_fails(engine, library):
    document = library.add("guide.txt", long_text(300))
    for _ in range(3):
        with pytest.raises(Killed):
            ingest(engine, document.version, dies_half_way)
        expire_leases(engine)
    ingest(engine, document.version, dies_half_way)
    assert "crashed three times" in library.get(document.id).error
    assert (rows(engine, passages), unfinished(engine)) == (0, [])


def test_a_shutdown_puts_the_job_back_at_once(engine, library):
    def interrupted(name, content):
        yield None
        raise InterruptedError

    document = library.add("w.txt", warranty(37))
    for _ in range(5):
        with pytest.raises(InterruptedError):
            ingest(engine, document.version, interrupted)
    ingest(engine, document.version, digester)
    assert library.get(document.id).status == "ready"


def test_query_syntax_in_a_question_is_only_text(engine, library, found):
    ingest(engine, library.add("w.txt", warranty(37)).version, digester)
    assert found('text:"warranty AND (*') == ["The warranty lasts 37 months."]
