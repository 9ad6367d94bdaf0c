"""Exact vector search, in memory."""

from collections.abc import Collection

import numpy as np


class VectorIndex:
    """Never changed in place, so a search can go on while its successor is built."""

    def __init__(self, passages: np.ndarray, versions: np.ndarray, vectors: np.ndarray) -> None:
        self.passages, self.versions, self._vectors = passages, versions, vectors

    @classmethod
    def empty(cls, dimensions: int) -> "VectorIndex":
        return cls(np.empty(0, int), np.empty(0, int), np.empty((0, dimensions), np.float32))

    def changed(self, removed_versions: Collection[int], added: list[tuple[int, int, bytes]]) -> "VectorIndex":
        """Each addition is (passage id, version id, vector in half precision)."""
        kept = ~np.isin(self.versions, list(removed_versions)) if removed_versions else slice(None)
        vectors = np.frombuffer(b"".join(row[2] for row in added), "<f2").reshape(-1, self._vectors.shape[1])
        return VectorIndex(
            np.concatenate([self.passages[kept], np.array([row[0] for row in added], int)]),
            np.concatenate([self.versions[kept], np.array([row[1] for row in added], int)]),
            np.concatenate([self._vectors[kept], vectors]),
        )

    def cosines(self, queries: np.ndarray) -> np.ndarray:
        """Query by passage."""
        # Not the @ operator: BLAS's threads would spin on, and slow the model that runs next.
        return np.einsum("pd,qd->qp", self._vectors, queries)
