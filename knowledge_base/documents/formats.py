"""Chooses the reader for a file."""

from collections.abc import Callable
from pathlib import PurePosixPath

from knowledge_base.documents.blocks import Block
from knowledge_base.documents.markdown import read_markdown
from knowledge_base.documents.pdf import read_pdf
from knowledge_base.documents.text import read_text
from knowledge_base.errors import UnsupportedDocument

Reader = Callable[[bytes], list[Block]]
READERS: dict[str, Reader] = {
    ".pdf": read_pdf,
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".txt": read_text,
}


def reader_for(name: str) -> Reader:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix not in READERS:
        kind = f"{suffix} files" if suffix else "Files without an extension"
        raise UnsupportedDocument(f"{kind} are not supported. Save it as PDF, Markdown (.md) or text (.txt).")
    return READERS[suffix]
