"""Ingestion in this process, with a stand-in for the embedder."""

import numpy as np

from knowledge_base.digest import digest
from knowledge_base.embedding import embed, vectors_of
from knowledge_base.ingestion import ingest


class FlatEncoder:
    tag, dimensions = "flat", 64

    def embed(self, texts):
        return np.full((len(texts), 64), 1 / 8, np.float32)


def flat_vectors(passages):
    yield vectors_of(passages, FlatEncoder())


def embedded(engine, version_id, embedder=flat_vectors):
    embed(engine, version_id, FlatEncoder.tag, embedder, lambda _: None)


def ingested(engine, version_id):
    ingest(engine, version_id, digest)
    embedded(engine, version_id)
