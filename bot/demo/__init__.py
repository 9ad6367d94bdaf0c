"""The sample shop: Tarnwell Cycles, an invented maker of electric bikes."""

from pathlib import Path

DOCUMENTS = Path(__file__).parent / "documents"
