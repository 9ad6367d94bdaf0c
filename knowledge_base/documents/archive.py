"""A ZIP file as one document, whose parts are the files in it."""

import re
import time
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from knowledge_base.documents.blocks import Block
from knowledge_base.documents.formats import READERS, reader_for
from knowledge_base.documents.packages import LARGEST_UNPACKED, ZIP_SIGNATURE, open_zip
from knowledge_base.errors import DocumentTooLarge, KnowledgeError, UnreadableDocument

LARGEST_MEMBER = 100_000_000
# Hidden files, what systems and Office leave behind, and the styles and scripts of saved pages.
LITTER = re.compile(
    r"(?i)(^|/)(\.(?!\.?/)|__MACOSX/|~\$|(thumbs\.db|desktop\.ini|icon\r)$)|\.(css|js|map|woff2?|ttf|eot|ico)$"
)
NAMED_AT_MOST = 10


def read_archive(content: bytes) -> list[Block]:
    try:
        archive = open_zip(content)
    except (BadZipFile, NotImplementedError, UnicodeDecodeError):
        raise UnreadableDocument("The file is damaged or is not a ZIP file. Compress it again.") from None
    members = {member.filename.replace("\\", "/").removeprefix("./"): member for member in archive.infolist()}
    paths = sorted(path for path in members if path and not path.endswith("/") and not LITTER.search(path))
    reader = _Members(archive)
    blocks: list[Block] = []
    faults: dict[str, list[str]] = {}
    for path in paths:
        try:
            own = reader.read(path, members[path])
        except KnowledgeError as error:
            own = [Block("unread", str(error))]
        blocks += [replace(block, part=path) for block in own if block.kind != "unread"]
        for block in (block for block in own if block.kind == "unread"):
            faults.setdefault(block.text, []).append(path)
    return blocks + list(_notes(faults))


class _Members:
    """The limits on unpacked size and on time for OCR hold for all the files together."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive, self._started = archive, time.monotonic()
        self._room = LARGEST_UNPACKED

    def read(self, path: str, member: ZipInfo) -> list[Block]:
        read = reader_for(path)
        if read is READERS[".zip"]:
            raise UnreadableDocument("A ZIP file within another is not opened. Upload it by itself.")
        content = self._unpacked(member)
        try:
            if content.startswith(ZIP_SIGNATURE):
                self._spend(content)
            if PurePosixPath(path).suffix.lower() == ".pdf":
                from knowledge_base.documents.pdf import read_pdf

                blocks = read_pdf(content, self._started)
            else:
                blocks = read(content)
        except (KnowledgeError, MemoryError):
            raise
        except Exception as error:
            raise UnreadableDocument("The file is damaged. Save it again from the original.") from error
        return blocks if any(block.text for block in blocks) else [Block("unread", "The file has no text in it.")]

    def _unpacked(self, member: ZipInfo) -> bytes:
        if member.flag_bits & 1:
            raise UnreadableDocument("The file is protected by the ZIP file's password. Compress it without one.")
        if member.file_size > LARGEST_MEMBER:
            raise DocumentTooLarge(f"The file is larger than {LARGEST_MEMBER // 10**6} MB. Split it.")
        try:
            with self._archive.open(member) as file:
                return file.read(member.file_size + 1)
        except (BadZipFile, zlib.error, NotImplementedError, EOFError, OSError, ValueError) as error:
            raise UnreadableDocument("The file cannot be unpacked. Compress it again as a plain ZIP file.") from error

    def _spend(self, office_file: bytes) -> None:
        self._room -= sum(member.file_size for member in open_zip(office_file).infolist())
        if self._room < 0:
            raise DocumentTooLarge(
                f"The Office files unpack to over {LARGEST_UNPACKED // 10**6} MB in all. Split them up."
            )


def _notes(faults: dict[str, list[str]]) -> Iterator[Block]:
    """A hundred pictures make one note rather than a hundred."""
    for cause, paths in list(faults.items())[:NAMED_AT_MOST]:
        more = f" and {len(paths) - NAMED_AT_MOST:,} more" if len(paths) > NAMED_AT_MOST else ""
        yield Block("unread", f"{', '.join(paths[:NAMED_AT_MOST])}{more}: {cause}", part=paths[0])
    if rest := {path for paths in list(faults.values())[NAMED_AT_MOST:] for path in paths}:
        yield Block("unread", f"Another {len(rest):,} files were not read in full.")
