"""Chooses the reader for a file."""

from collections.abc import Callable
from pathlib import PurePosixPath
from pkgutil import resolve_name

from knowledge_base.documents.blocks import Block
from knowledge_base.errors import UnsupportedDocument

Reader = Callable[[bytes], list[Block]]


def _imported_on_use(name: str) -> Reader:
    """The server needs only the list of formats, and should not pay for their parsers."""
    return lambda content: resolve_name(f"knowledge_base.documents.{name}")(content)


READERS: dict[str, Reader] = {
    ".pdf": _imported_on_use("pdf:read_pdf"),
    ".docx": _imported_on_use("office.word:read_word"),
    ".pptx": _imported_on_use("office.slides:read_slides"),
    ".xlsx": _imported_on_use("sheets:read_workbook"),
    ".csv": _imported_on_use("sheets:read_delimited"),
    ".tsv": _imported_on_use("sheets:read_delimited"),
    ".html": _imported_on_use("web.page:read_page"),
    ".htm": _imported_on_use("web.page:read_page"),
    ".md": _imported_on_use("markdown:read_markdown"),
    ".markdown": _imported_on_use("markdown:read_markdown"),
    ".txt": _imported_on_use("text:read_text"),
    ".zip": _imported_on_use("archive:read_archive"),
}
CONVERSIONS = {
    ".docx": (".doc", ".docm", ".odt", ".rtf", ".pages"),
    ".pptx": (".ppt", ".pps", ".ppsx", ".pptm", ".odp", ".key"),
    ".xlsx": (".xls", ".xlsb", ".xlsm", ".ods", ".numbers"),
    ".zip": (".7z", ".rar", ".tar", ".gz", ".tgz"),
}


def reader_for(name: str) -> Reader:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix not in READERS:
        kind = f"{suffix} files" if suffix else "Files without an extension"
        nearest = next((target for target, others in CONVERSIONS.items() if suffix in others), None)
        advice = f"Save it as {nearest}." if nearest else "Save it as PDF, .docx, HTML or text."
        raise UnsupportedDocument(f"{kind} are not supported. {advice}")
    return READERS[suffix]
