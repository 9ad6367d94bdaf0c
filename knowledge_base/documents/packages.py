"""Opens ZIP files, which is also what Word, PowerPoint and Excel save."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import BadZipFile, ZipFile

from knowledge_base.errors import DocumentTooLarge, KnowledgeError, UnreadableDocument

MOST_MEMBERS = 20_000
LARGEST_UNPACKED = 500_000_000
ZIP_SIGNATURE = b"PK\x03\x04"
# Office 97-2003 files start so, and so does any Office file that has a password.
COMPOUND_SIGNATURE = b"\xd0\xcf\x11\xe0"


def open_zip(content: bytes) -> ZipFile:
    """The sizes that it declares can be trusted, as `ZipFile` unpacks no more than those."""
    archive = ZipFile(io.BytesIO(content))
    members = archive.infolist()
    if len(members) > MOST_MEMBERS:
        raise DocumentTooLarge(f"The file holds {len(members):,} files, and the limit is {MOST_MEMBERS:,}. Split it.")
    if (size := sum(member.file_size for member in members)) > LARGEST_UNPACKED:
        limit = f"{LARGEST_UNPACKED // 10**6} MB"
        raise DocumentTooLarge(f"The file unpacks to {size / 10**6:,.0f} MB, and the limit is {limit}. Split it.")
    return archive


@contextmanager
def office_file(content: bytes, program: str, suffix: str) -> Iterator[io.BytesIO]:
    """Hands a parser the file once it is within limits, and explains the parser's failure."""
    advice = f"Open it in {program} and save it as {suffix}"
    if content.startswith(COMPOUND_SIGNATURE):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise UnreadableDocument(f"The file is protected by a password. {advice} without one.")
        raise UnreadableDocument(f"The file is in the old format of {program} 97-2003. {advice}.")
    try:
        open_zip(content)
        yield io.BytesIO(content)
    except (KnowledgeError, MemoryError):
        raise
    except BadZipFile as error:
        raise UnreadableDocument(f"The file is damaged, or is not a {suffix} file. {advice}.") from error
    except Exception as error:  # The parsers have no error class for a missing or malformed part.
        raise UnreadableDocument(f"The file's contents are not those of a {suffix} file. {advice}.") from error
