"""Finds the passages whose vectors are worth comparing exactly, from one bit for each dimension."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


def signs(vector: np.ndarray) -> bytes:
    return np.packbits(vector > 0).tobytes()


@dataclass(frozen=True)
class VectorIndex:
    """Never changed in place, so a search can go on while its successor is built."""

    passages: np.ndarray
    versions: np.ndarray
    words: np.ndarray
    """The signs, as 64-bit word by passage."""

    @classmethod
    def empty(cls, dimensions: int) -> "VectorIndex":
        return cls(np.empty(0, int), np.empty(0, int), np.empty((dimensions // 64, 0), np.uint64))

    def changed(self, removed_versions: Collection[int], added: Sequence[Sequence[Any]]) -> "VectorIndex":
        """Each addition is (passage id, version id, signs)."""
        kept = ~np.isin(self.versions, list(removed_versions)) if removed_versions else slice(None)
        passages, versions, packed = zip(*added, strict=True) if added else ((), (), ())
        words = np.frombuffer(b"".join(packed), np.uint64).reshape(-1, len(self.words)).T
        return VectorIndex(
            np.concatenate([self.passages[kept], np.array(passages, int)]),
            np.concatenate([self.versions[kept], np.array(versions, int)]),
            np.ascontiguousarray(np.concatenate([self.words[:, kept], words], axis=1)),
        )

    def nearest(self, vector: np.ndarray, hidden_versions: Collection[int]) -> list[int]:
        """Passage ids, in no order. The more passages there are, the more come near by chance."""
        distances = np.zeros(len(self.passages), np.uint16)
        for word, theirs in zip(np.frombuffer(signs(vector), np.uint64), self.words, strict=True):
            distances += np.bitwise_count(theirs ^ word)
        shown = np.flatnonzero(~np.isin(self.versions, list(hidden_versions)))
        if len(shown) > (limit := 100 + len(shown) // 500):
            shown = shown[np.argpartition(distances[shown], limit)[:limit]]
        return list(self.passages[shown].tolist())
