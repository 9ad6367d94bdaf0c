import threading
import zlib
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from sqlalchemy import select

from bot import reindexing, schema
from bot.database import open_database
from bot.intents.lessons import StoredLessons
from bot.models.cache import ensure_prepared
from bot.models.runtime import Embedder
from bot.models.specs import CHECKPOINT_FILES, EMBEDDER, record_vector_space
from bot.settings import Settings
from knowledge_base import embedding
from knowledge_base.faq.entries import Entry
from knowledge_base.faq.store import Faq
from knowledge_base.search.hybrid import Query, Scope, Search
from knowledge_base.tables import passages
from tests.support.product import serving
from tests.support.releases import contents, small_shop, sqlite_only
from tests.support.waiting import wait_for


class Scrambler:
    """Each tag gives each text a vector of its own."""

    def __init__(self, tag, dimensions=128):
        self.tag, self.dimensions, self.embedded, self.meanwhile = tag, dimensions, [], lambda: None

    def embed(self, texts):
        self.meanwhile()
        self.embedded += texts
        seeds = (zlib.crc32((self.tag + text).encode()) for text in texts)
        vectors = np.array([np.random.default_rng(seed).normal(size=self.dimensions) for seed in seeds], np.float32)
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(reindexing, "PAUSE_SECONDS", 0.02)


@pytest.fixture
def stocked(settings):
    yield (engine := open_database(settings))
    engine.dispose()


@contextmanager
def replica(engine, encoder):
    """Yields a list that grows each time that it finds nothing left to do."""
    stopping, rests = threading.Event(), []
    thread = threading.Thread(
        target=reindexing.hold_and_reindex, args=(engine, encoder, stopping, lambda: rests.append(1))
    )
    thread.start()
    try:
        yield rests
    finally:
        stopping.set()
        thread.join()


def tags(engine):
    with engine.connect() as connection:
        tagged = [table for table in schema.own_tables(connection) if "model" in table.c]
        return {table.name: set(connection.scalars(select(table.c.model))) for table in tagged}


def all_tags(engine):
    return set().union(*tags(engine).values())


def found(search, encoder, text):
    return search.find([Query(text, encoder.embed([text])[0])], 5, Scope())


def test_every_stored_vector_is_made_again_and_keywords_answer_meanwhile(stocked):
    # The same size as the real model's, so that only the tag tells them apart.
    before, new = contents(stocked), Scrambler("new", 768)
    search = Search(stocked, new)
    (meanwhile,) = found(search, new, "vinegar")
    assert "Descale" in meanwhile.passage.titled_text
    assert found(search, new, "zzz") == []
    assert not search.indexes.refreshed().embedded
    lessons = StoredLessons(stocked, new).all()

    with replica(stocked, new) as rests:
        wait_for(lambda: rests)
    assert all(each == {"new"} for each in tags(stocked).values())
    after = contents(stocked)
    for table, rows in before.items():
        for column in (name for name in (rows or [{}])[0] if "vector" in name):
            assert {row[column] for row in rows}.isdisjoint(row[column] for row in after[table]), (table, column)
    assert search.indexes.refreshed().embedded == search.indexes.refreshed().live
    assert found(search, new, "zzz")
    (stored,) = (hit for hit in found(search, new, "vinegar") if hit.passage == meanwhile.passage)
    assert np.array_equal(stored.unit_vectors, meanwhile.unit_vectors)
    assert np.array_equal(StoredLessons(stocked, new).all()["press"].vectors, lessons["press"].vectors)


@sqlite_only
def test_it_carries_on_where_it_stopped(stocked, monkeypatch):
    monkeypatch.setattr(embedding, "BATCH_PASSAGES", 1)
    first, second = Scrambler("new"), Scrambler("new")

    def stop_after_one_passage():
        if "new" in tags(stocked)["passage_sketches"]:
            stopped.set()
            raise InterruptedError

    first.meanwhile, stopped = stop_after_one_passage, threading.Event()
    with replica(stocked, first):
        wait_for(stopped.is_set)
    with replica(stocked, second) as rests:
        wait_for(lambda: rests)
    with stocked.connect() as connection:
        texts = set(connection.scalars(select(passages.c.titled_text)))
    assert (len(texts & set(first.embedded)), len(texts & set(second.embedded))) == (1, len(texts) - 1)
    assert all_tags(stocked) == {"new"}


@sqlite_only
def test_replicas_on_two_models_do_not_undo_each_other(stocked):
    old, new = Scrambler("old"), Scrambler("new", 64)
    leaving = replica(stocked, old)
    rests = leaving.__enter__()
    wait_for(lambda: rests)
    with replica(stocked, new) as new_rests:
        rounds = len(rests) + 10
        wait_for(lambda: len(rests) > rounds)
        kept, untouched = all_tags(stocked), list(new.embedded)
        leaving.__exit__(None, None, None)
        assert (kept, untouched) == ({"old"}, [])
        wait_for(lambda: new_rests)
    assert all_tags(stocked) == {"new"}


@sqlite_only
def test_an_edit_during_reindexing_keeps_its_own_vectors(stocked):
    new, editor = Scrambler("new"), Faq(stocked, Scrambler("new"))
    (id,) = editor.current().entries

    def edit_once_its_row_is_read():
        if tags(stocked)["flow_versions"] == {"new"}:
            new.meanwhile = lambda: None
            editor.update(id, Entry(("Open on Sundays?", "And Mondays?"), "Yes."))

    new.meanwhile = edit_once_its_row_is_read
    with replica(stocked, new) as rests:
        wait_for(lambda: rests)
    stored = Faq(stocked, new).current().embedded[id].vectors
    assert np.allclose(stored, new.embed(["Open on Sundays?", "And Mondays?"]), atol=1e-3)


def test_the_tag_and_the_prepared_folder_follow_the_weights_and_not_the_name(tmp_path):
    (folder := tmp_path / EMBEDDER.checkpoint).mkdir(parents=True)

    def after_writing(weights):
        for name, content in zip(CHECKPOINT_FILES, ('{"hidden_size": 64}', "{}", weights), strict=True):
            (folder / name).write_text(content)
        record_vector_space(folder, tmp_path)
        return (tmp_path / "space.json").read_text(), Settings(checkpoints=tmp_path).models

    first, swapped, back = map(after_writing, ("one", "another", "one"))
    assert first[0] == back[0] != swapped[0]
    assert first[1] != swapped[1]


def test_a_real_model_swapped_in_under_the_same_name_takes_over(models, tmp_path):
    (folder := tmp_path / "checkpoints" / EMBEDDER.checkpoint).mkdir(parents=True)
    for name in CHECKPOINT_FILES:
        (folder / name).symlink_to(Path(hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", name)))
    chosen = {"checkpoints": tmp_path / "checkpoints", "data": small_shop(tmp_path / "data").data}
    settings = Settings(**chosen)
    ensure_prepared(settings.models, settings.checkpoints, [EMBEDDER])
    embedder = Embedder(settings.models)
    assert (embedder.dimensions, embedder.tag == models.embedder.tag) == (384, False)

    with serving(replace(models, embedder=embedder), **chosen) as shop:
        assert "37 months" in shop.ask("How long does the warranty last?")["text"]
        wait_for(lambda: all_tags(shop.services.engine) == {embedder.tag})
        # It shares no word with the passage.
        assert "vinegar" in found(shop.services.search, embedder, "removing limescale")[0].passage.titled_text
        assert "café counter" in shop.ask("Do you sell gift cards?")["text"]
        assert "kettle or a toaster" in shop.customer().say("I want to book a repair")["text"]
