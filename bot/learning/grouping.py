"""Puts each question with the group that it is nearest to in meaning, one at a time."""

from collections.abc import Sequence

import numpy as np

# See docs/learning.md for what this trades.
LEAST_COSINE = 0.7
# A sum this long hardly moves any more, and still fits half precision.
LONGEST_SUM = 30


class Grouping:
    """Each group is the sum of its questions' vectors."""

    def __init__(self, sums: np.ndarray) -> None:
        self.sums = sums.astype(np.float32)
        self._lengths = np.linalg.norm(self.sums, axis=1)

    def place(self, vectors: Sequence[np.ndarray]) -> list[int]:
        """For each vector, its group's row in `sums`. New groups are added at the end."""
        used, places = len(self.sums), []
        self.sums = np.pad(self.sums, ((0, len(vectors)), (0, 0)))
        self._lengths = np.pad(self._lengths, (0, len(vectors)))
        for vector in vectors:
            # einsum, not @: BLAS's threads would spin on, and slow a customer's turn.
            cosines = np.einsum("gd,d->g", self.sums[:used], vector) / self._lengths[:used]
            at = int(cosines.argmax()) if cosines.max(initial=0) >= LEAST_COSINE else used
            self.sums[at] += vector
            self.sums[at] *= min(1, LONGEST_SUM / float(np.linalg.norm(self.sums[at])))
            self._lengths[at], used = np.linalg.norm(self.sums[at]), max(used, at + 1)
            places.append(at)
        self.sums, self._lengths = self.sums[:used], self._lengths[:used]
        return places
