"""The locked encoder's output, computed once and kept on disk, so that epochs and restarts are cheap."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from rich.progress import track
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from bot.models.runtime import open_graph
from bot.models.specs import READER_ENCODER
from bot.reader.features import Encoded, Window

STEPS_PER_UNIT = 16  # States lie within 8 of zero, so they fit a byte.


class FeatureStore:
    def __init__(self, folder: Path, models: Path) -> None:
        self._folder, self._models = folder, models
        folder.mkdir(parents=True, exist_ok=True)

    def fill(self, windows: Sequence[Window]) -> None:
        missing = {path: window for window in windows if not (path := self._path(window)).exists()}
        # The very graph that serves, so that the head learns its rounding too.
        graph = open_graph(self._models / READER_ENCODER.tag, threads=1)

        def encode(path: Path) -> None:
            encoded = Encoded(*graph.run(None, {"ids": missing[path].ids[None]}))
            packed = {
                "states": np.round(encoded.states * STEPS_PER_UNIT).astype(np.int8),
                "pointers": encoded.pointers.astype(np.float16),
                "summary": encoded.summary,
            }
            save_file({name: torch.tensor(array) for name, array in packed.items()}, path.with_suffix(".partial"))
            path.with_suffix(".partial").rename(path)

        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            list(track(pool.map(encode, missing), "Encoding", total=len(missing)))

    def batch(self, windows: Sequence[Window]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The head's inputs, padded."""
        stored = [load_file(self._path(window)) for window in windows]
        return (
            pad_sequence([each["states"] for each in stored], True).float().div_(STEPS_PER_UNIT),
            pad_sequence([each["pointers"] for each in stored], True).float(),
            torch.stack([each["summary"] for each in stored]),
            pad_sequence([torch.from_numpy(window.flags) for window in windows], True),
        )

    def _path(self, window: Window) -> Path:
        return self._folder / f"{hashlib.sha1(window.ids.tobytes()).hexdigest()}.safetensors"
