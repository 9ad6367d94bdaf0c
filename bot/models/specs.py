"""Which networks Deskhand runs, and where their prepared forms live."""

from dataclasses import dataclass
from pathlib import Path

GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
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


EMBEDDER = ModelSpec("embedder", "sentence-transformers/all-mpnet-base-v2", 1)
RERANKER = ModelSpec("reranker", "cross-encoder/ms-marco-MiniLM-L6-v2", 1)
READER_ENCODER = ModelSpec("reader-encoder", "google/flan-t5-base", 2)
READER_HEAD = ModelSpec("reader-head", None, 3)
SHORTLIST_HEAD = ModelSpec("shortlist-head", None, 1)
SPECS = (EMBEDDER, RERANKER, READER_ENCODER, READER_HEAD, SHORTLIST_HEAD)
