"""The durable side of ingestion and search, on both databases. A stand-in does the embedding."""

import subprocess
import sys
from contextlib import suppress

import pytest
from sqlalchemy import func, select, update

from knowledge_base import embedding, ingestion
from knowledge_base.digest import digest
from knowledge_base.errors import UnknownDocument, UnreadableDocument
from knowledge_base.ingestion import ingest, waiting
from knowledge_base.library import Library, raise_revision
from knowledge_base.search.hybrid import Query, Scope, Search
from knowledge_base.tables import documents, files, passages, sketches, versions
from tests.support.ingesting import FlatEncoder, embedded, flat_vectors, ingested
from tests.support.samples import long_text, warranty


class Killed(BaseException):
    """Stands for kill -9: nothing gets to tidy up."""


def dies_half_way(name, content):
    yield next(digest(name, content))
    raise Killed


@pytest.fixture
def library(engine):
    return Library(engine)


@pytest.fixture
def found(engine):
    search, (vector,) = Search(engine, FlatEncoder()), FlatEncoder().embed([""])

    def find(text="warranty", **scope):
        return [hit.passage.text for hit in search.find([Query(text, vector)], 1000, Scope(**scope))]

    return find


def rows(engine, table):
    with engine.connect() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def expire_leases(engine):
    with engine.begin() as connection:
        connection.execute(update(versions).values(lease_until=0))


def test_the_index_follows_adding_replacing_restoring_and_deleting(engine, library, found):
    first = library.add("w.txt", warranty(37))
    assert found() == []
    ingested(engine, first.version)
    assert found() == ["The warranty lasts 37 months."]

    second = library.add("w.txt", warranty(12))
    assert (second.id, found()) == (first.id, ["The warranty lasts 37 months."])
    ingested(engine, second.version)
    assert found() == ["The warranty lasts 12 months."]

    ingested(engine, library.restore(first.id, first.version).version)
    assert found() == ["The warranty lasts 37 months."]

    library.delete(first.id)
    assert (found(), rows(engine, passages), rows(engine, files)) == ([], 0, 0)


def test_a_version_is_restored_only_into_its_own_document(library):
    one, other = library.add("one.txt", warranty(1)), library.add("other.txt", warranty(2))
    with pytest.raises(UnknownDocument):
        library.restore(one.id, other.version)


def test_the_later_upload_wins_whichever_finishes_first(engine, library, found):
    earlier, later = library.add("w.txt", warranty(37)), library.add("w.txt", warranty(12))
    ingested(engine, later.version)
    ingested(engine, earlier.version)
    assert (found(), rows(engine, passages)) == (["The warranty lasts 12 months."], 1)


def test_deleting_during_ingestion_leaves_nothing(engine, library, found):
    document = library.add("guide.txt", long_text(300))

    def deleted_half_way(name, content):
        batches = digest(name, content)
        yield next(batches)
        library.delete(document.id)
        yield from batches

    ingest(engine, document.version, deleted_half_way)
    assert (found("guide"), rows(engine, passages), waiting(engine, parsed=False)) == ([], 0, [])


def test_a_killed_job_says_nothing_and_is_taken_up_again(engine, library, found):
    document = library.add("guide.txt", long_text(300))
    with pytest.raises(Killed):
        ingest(engine, document.version, dies_half_way)
    assert (found("guide"), waiting(engine, parsed=False)) == ([], [])

    expire_leases(engine)
    assert waiting(engine, parsed=False) == [document.version]
    ingested(engine, document.version)
    assert library.get(document.id).status == "ready"
    with engine.connect() as connection:
        assert " ".join(connection.scalars(select(passages.c.titled_text))).count("Part ") == 300 * 6


def test_a_file_that_keeps_killing_its_worker_fails(engine, library):
    document = library.add("guide.txt", long_text(300))
    for _ in range(3):
        with pytest.raises(Killed):
            ingest(engine, document.version, dies_half_way)
        expire_leases(engine)
    ingest(engine, document.version, dies_half_way)
    assert "crashed three times" in library.get(document.id).error
    assert (rows(engine, passages), waiting(engine, parsed=False)) == (0, [])


def test_a_shutdown_puts_the_job_back_at_once(engine, library):
    def interrupted(name, content):
        yield None
        raise InterruptedError

    document = library.add("w.txt", warranty(37))
    for _ in range(5):
        with pytest.raises(InterruptedError):
            ingest(engine, document.version, interrupted)
    ingested(engine, document.version)
    assert library.get(document.id).status == "ready"


def test_query_syntax_in_a_question_is_only_text(engine, library, found):
    ingested(engine, library.add("w.txt", warranty(37)).version)
    assert found('text:"warranty AND (*') == ["The warranty lasts 37 months."]


def test_a_document_answers_before_it_is_embedded(engine, library, found):
    document = library.add("w.txt", warranty(37))
    ingest(engine, document.version, digest)
    assert (library.get(document.id).status, found()) == ("processing", ["The warranty lasts 37 months."])
    assert (found("guarantee"), waiting(engine, parsed=True)) == ([], [document.version])
    embedded(engine, document.version)
    assert (library.get(document.id).status, found("guarantee")) == ("ready", ["The warranty lasts 37 months."])


def test_embedding_carries_on_where_it_was_killed(engine, library):
    version, seen = library.add("guide.txt", long_text(100)).version, []
    ingest(engine, version, digest)

    def dies_on_the_second_batch(some):
        seen.append(len(some))
        if len(seen) == 2:
            raise Killed
        return flat_vectors(some)

    with pytest.raises(Killed):
        embedded(engine, version, dies_on_the_second_batch)
    expire_leases(engine)
    embedded(engine, version, dies_on_the_second_batch)
    assert sum(seen) - seen[1] == rows(engine, sketches) == rows(engine, passages)


def test_a_replacement_during_embedding_leaves_nothing_of_the_old(engine, library, found):
    old = library.add("w.txt", warranty(37))
    ingest(engine, old.version, digest)

    def replaced_meanwhile(some):
        ingested(engine, library.add("w.txt", warranty(12)).version)
        return flat_vectors(some)

    embedded(engine, old.version, replaced_meanwhile)
    assert (found(), rows(engine, sketches)) == (["The warranty lasts 12 months."], 1)
    assert waiting(engine, parsed=True) == []


def test_a_scope_keeps_out_private_documents_and_other_products(engine, library, found):
    for months, labels in enumerate([{"audience": "staff"}, {"audience": "draft"}, {"product": "Gale"}], 1):
        document = library.add(f"{months}.txt", warranty(months))
        ingested(engine, document.version)
        assert warranty(months).decode().strip() in found()
        with engine.begin() as connection:
            raise_revision(connection)
            connection.execute(update(documents).filter_by(id=document.id).values(labels))
    assert found() == ["The warranty lasts 3 months."]
    assert (len(found(with_private=True)), found(without_products=["Gale"])) == (3, [])


@pytest.mark.parametrize("crash", [ChildProcessError, UnreadableDocument, Killed])
def test_an_embedder_that_keeps_crashing_ends_in_a_failure(engine, library, found, crash):
    def crashes(some):
        raise crash

    document = library.add("w.txt", warranty(37))
    ingest(engine, document.version, digest)
    for _ in range(4):
        with suppress(Killed):
            embedded(engine, document.version, crashes)
        expire_leases(engine)
    assert (library.get(document.id).status, waiting(engine, parsed=True)) == ("failed", [])
    assert found() == ["The warranty lasts 37 months."]
    ingested(engine, library.add("w.txt", warranty(37)).version)
    assert library.get(document.id).status == "ready"


@pytest.mark.parametrize("outcomes", [[InterruptedError] * 5, [None, ChildProcessError] * 5])
def test_shutdowns_and_scattered_crashes_do_not_fail_the_embedding(engine, library, monkeypatch, outcomes):
    monkeypatch.setattr(embedding, "BATCH_PASSAGES", 1)
    document, left = library.add("guide.txt", long_text(20)), list(outcomes)

    def unsteady(some):
        if left and (error := left.pop(0)):
            raise error
        return flat_vectors(some)

    ingest(engine, document.version, digest)
    for _ in range(6):
        with suppress(InterruptedError):
            embedded(engine, document.version, unsteady)
    assert (library.get(document.id).status, left) == ("ready", [])


def test_ctrl_c_just_as_a_version_goes_live_loses_nothing(engine, library, found, monkeypatch):
    switch_on = ingestion._Job.switch_on

    def interrupted(job):
        switch_on(job)
        raise KeyboardInterrupt

    monkeypatch.setattr(ingestion._Job, "switch_on", interrupted)
    version = library.add("w.txt", warranty(37)).version
    with pytest.raises(KeyboardInterrupt):
        ingest(engine, version, digest)
    embedded(engine, version)
    assert found() == ["The warranty lasts 37 months."]


def test_a_parser_that_hangs_ends_with_its_parent(tmp_path):
    (script := tmp_path / "parent.py").write_text(
        "import os, threading, time\n"
        "from knowledge_base.child import Child\n"
        "def hang():\n    yield 'at work'\n    time.sleep(60)\n"
        "def prepare():\n    return hang\n"
        "if __name__ == '__main__':\n"
        "    for result in filter(None, Child(prepare, threading.Event())()):\n        os._exit(7)\n"
    )
    # The output ends only when the child, which shares it, has ended too.
    assert subprocess.run([sys.executable, script], capture_output=True, timeout=40).returncode == 7
