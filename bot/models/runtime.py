"""Runs the prepared networks with ONNX Runtime."""

import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from bot.models import specs
from bot.reader.reader import Reader

# Past this a text is not a passage or a question any more, and cost grows with length.
LONGEST_TEXT = 256
BATCH_TOKENS = 512


def open_graph(folder: Path, threads: int = 0) -> onnxruntime.InferenceSession:
    """`threads` of 0 means one for each core."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # An idle thread that spins takes the core from the next model, or from the web server.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(folder / specs.GRAPH_FILE, options, ["CPUExecutionProvider"])


def open_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / specs.TOKENIZER_FILE))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    # A customer who types "</s>" or "[SEP]" has typed text, not a control token.
    tokenizer.encode_special_tokens = True
    return tokenizer


class Embedder:
    """Texts to unit vectors."""

    def __init__(self, cache: Path, in_bulk: bool = False) -> None:
        """In bulk each core takes its own batches. Otherwise they share one, which finishes it sooner."""
        self.tag, self.dimensions = specs.vector_space(cache)
        self._graph = open_graph(cache / specs.EMBEDDER.tag, threads=int(in_bulk))
        self._map = ThreadPoolExecutor(os.cpu_count()).map if in_bulk else map
        self._tokenizer = open_tokenizer(cache / specs.EMBEDDER.tag)
        self._tokenizer.enable_truncation(LONGEST_TEXT)

    def knows(self, word: str) -> bool:
        """Whether a lower-case word is among the 20,000 or so commonest in English."""
        return self._tokenizer.token_to_id(word) is not None

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        ids = [self._tokenizer.encode(text).ids for text in texts]
        by_length = defaultdict(list)  # Texts of one length share a batch, so nothing is padded.
        for position, each in enumerate(ids):
            by_length[len(each)].append(position)
        batches = [
            positions[at : at + BATCH_TOKENS // length]
            for length, positions in sorted(by_length.items(), reverse=True)
            for at in range(0, len(positions), BATCH_TOKENS // length)
        ]
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        results = self._map(self._run, ([ids[at] for at in batch] for batch in batches))
        for batch, result in zip(batches, results, strict=True):
            vectors[batch] = result
        return vectors

    def _run(self, ids: list[list[int]]) -> np.ndarray:
        return self._graph.run(None, {"ids": np.array(ids)})[0]


class Reranker:
    """Scores a passage against a question by reading both together."""

    def __init__(self, cache: Path) -> None:
        # The model is too small to share one pair between cores well, so each core takes its own pairs.
        self._graph, self._cores = open_graph(cache / specs.RERANKER.tag, threads=1), ThreadPoolExecutor(os.cpu_count())
        self._tokenizer = open_tokenizer(cache / specs.RERANKER.tag)
        self._tokenizer.enable_truncation(LONGEST_TEXT)

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Each pair is a question and a passage."""
        return list(self._cores.map(self._score, pairs))

    def _score(self, texts: tuple[str, str]) -> float:
        pair = self._tokenizer.encode(*texts)
        inputs = {"ids": np.array([pair.ids]), "segments": np.array([pair.type_ids])}
        return float(self._graph.run(None, inputs)[0][0])


@dataclass(frozen=True)
class Models:
    embedder: Embedder
    reranker: Reranker
    reader: Reader

    @classmethod
    def load(cls, cache: Path) -> "Models":
        encoder = cache / specs.READER_ENCODER.tag
        heads = (open_graph(cache / spec.tag) for spec in (specs.READER_HEAD, specs.SHORTLIST_HEAD))
        reader = Reader(open_tokenizer(encoder), open_graph(encoder), *heads)
        return cls(Embedder(cache), Reranker(cache), reader)
