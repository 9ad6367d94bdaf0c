"""Which networks Deskhand runs, and where their prepared forms live."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bot.errors import ModelsUnavailable

GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
SPACE_FILE = "space.json"
CHECKPOINT_FILES = ("config.json", TOKENIZER_FILE, "model.safetensors")
WEIGHTS = Path(__file__).parent / "weights"
READER_HEADS = ("reader-general.safetensors", "reader-support.safetensors")
SHORTLIST_WEIGHTS = WEIGHTS / "reader-shortlist.safetensors"
RANKING_WEIGHTS = WEIGHTS / "ranking.json"


@dataclass(frozen=True)
class ModelSpec:
    role: str
    checkpoint: str | None
    """Its name on the Hugging Face hub; None when the weights ship in the package."""
    version: int
    """Raised whenever the graph or its shipped weights change, so that caches are prepared again."""

    @property
    def tag(self) -> str:
        return f"{self.role}-{self.version}"


EMBEDDER = ModelSpec("embedder", "sentence-transformers/all-mpnet-base-v2", 2)
RERANKER = ModelSpec("reranker", "cross-encoder/ms-marco-MiniLM-L6-v2", 1)
READER_ENCODER = ModelSpec("reader-encoder", "google/flan-t5-base", 2)
READER_HEAD = ModelSpec("reader-head", None, 3)
SHORTLIST_HEAD = ModelSpec("shortlist-head", None, 1)
SPECS = (EMBEDDER, RERANKER, READER_ENCODER, READER_HEAD, SHORTLIST_HEAD)


class VectorSpace(NamedTuple):
    tag: str
    """Stored with each vector. It follows the checkpoint's contents, whatever its name and wherever it came from."""
    dimensions: int


def vector_space(cache: Path) -> VectorSpace:
    return VectorSpace(**json.loads((cache / EMBEDDER.tag / SPACE_FILE).read_bytes()))


def record_vector_space(checkpoint: Path, prepared: Path) -> None:
    dimensions = json.loads((checkpoint / "config.json").read_bytes()).get("hidden_size")
    if not dimensions or dimensions % 64:
        raise ModelsUnavailable(f"{checkpoint} cannot be the embedder: its hidden_size must be a multiple of 64.")
    digest = hashlib.sha256()
    for name in CHECKPOINT_FILES:
        with (checkpoint / name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    space = VectorSpace(f"{EMBEDDER.tag}-{digest.hexdigest()[:16]}", dimensions)
    (prepared / SPACE_FILE).write_text(json.dumps(space._asdict()))


def cache_for(models: Path, checkpoints: Path | None) -> Path:
    """Each state of a checkpoints folder is prepared apart, so swapped files never reach a process that is running."""
    if checkpoints is None:
        return models
    files = [checkpoints / spec.checkpoint / name for spec in SPECS if spec.checkpoint for name in CHECKPOINT_FILES]
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
    return models / f"local-{hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]}"
