import pytest
from sqlalchemy import select

from knowledge_base.contents import contents_of
from knowledge_base.library import Library
from knowledge_base.tables import revision
from tests.support.ingesting import ingested
from tests.support.samples import warranty


@pytest.fixture
def library(engine):
    return Library(engine)


def revision_of(engine):
    with engine.connect() as connection:
        return connection.scalar(select(revision.c.number))


def test_the_same_file_again_adds_nothing_but_its_settings(engine, library):
    first = library.add("warranty.txt", warranty(37))
    assert library.add("warranty.txt", warranty(37)) == first
    ingested(engine, first.version)
    before = revision_of(engine)
    assert (library.add("warranty.txt", warranty(37)).version, revision_of(engine)) == (first.version, before)
    assert library.is_live(first.version)

    assert library.add("warranty.txt", warranty(37), audience="draft").version == first.version
    assert (library.is_live(first.version), revision_of(engine)) == (False, before + 1)

    failed = library.add("blank.txt", b" ")
    ingested(engine, failed.version)
    assert library.add("blank.txt", b" ").version > failed.version


def test_a_public_replacement_never_publishes_the_staff_text_before_it(engine, library):
    ingested(engine, library.add("warranty.txt", warranty(37), audience="staff").version)
    waiting = library.add("warranty.txt", warranty(24))
    public = library.add("warranty.txt", warranty(12), audience="public")
    ingested(engine, waiting.version)
    assert (library.get(public.id).live_version, contents_of(engine, public.id, 9)) == (None, [])
    ingested(engine, public.version)
    assert "12 months" in contents_of(engine, public.id, 9)[0].passages[0].text


def test_search_by_name(library):
    for name in ("Bikes/Owner Manual.txt", "100%.txt", "a_b.txt"):
        library.add(name, b"Text")
    found = {words: [each.name for each in library.page(9, named=words)] for words in ("manual bikes", "%", "_")}
    assert found == {"manual bikes": ["Bikes/Owner Manual.txt"], "%": ["100%.txt"], "_": ["a_b.txt"]}


def test_sending_a_waiting_replacement_again_as_public_does_not_publish_the_staff_text(engine, library):
    staff = library.add("warranty.txt", warranty(37), audience="staff")
    ingested(engine, staff.version)
    library.add("warranty.txt", warranty(12))
    public = library.add("warranty.txt", warranty(12), audience="public")
    assert not library.is_live(staff.version)
    ingested(engine, public.version)
    assert library.is_live(public.version)
