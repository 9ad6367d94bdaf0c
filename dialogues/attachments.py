"""Files that customers send for an agent to see."""

import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, insert, select

from dialogues.cards import without_cards
from dialogues.errors import NotAccepted
from dialogues.tables import attachments

MEGABYTE = 1024 * 1024
LARGEST_ATTACHMENT, MOST_BYTES, MOST_FILES = 10 * MEGABYTE, 50 * MEGABYTE, 50
# Formats that every browser shows and that cannot hold a script. Anything else is only ever a download.
PICTURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
}


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes

    @property
    def content_type(self) -> str:
        """From the content, never from the sender's word."""
        known = (kind for kind, start in PICTURES.items() if re.match(start, self.content))
        return next(known, "application/octet-stream")

    @property
    def is_picture(self) -> bool:
        return self.content_type in PICTURES


def store_uploads(connection: Connection, conversation_id: str, uploads: Sequence[Upload]) -> list[dict[str, Any]]:
    """Returns what the message keeps of each."""
    if not uploads:
        return []
    sizes = [len(upload.content) for upload in uploads]
    if max(sizes) > LARGEST_ATTACHMENT:
        raise NotAccepted(f"The file is larger than {LARGEST_ATTACHMENT // MEGABYTE} MB. Send a smaller one.")
    held = select(func.count(), func.coalesce(func.sum(attachments.c.size), 0))
    count, size = connection.execute(held.where(attachments.c.conversation_id == conversation_id)).one()
    if count + len(sizes) > MOST_FILES or size + sum(sizes) > MOST_BYTES:
        raise NotAccepted(f"A conversation holds at most {MOST_FILES} files and {MOST_BYTES // MEGABYTE} MB.")
    kept = []
    for upload in uploads:
        name = without_cards("".join(filter(str.isprintable, re.split(r"[/\\]", upload.name)[-1])))[-120:] or "file"
        row = {"id": uuid.uuid4().hex, "name": name, "size": len(upload.content)}
        connection.execute(insert(attachments), {**row, "conversation_id": conversation_id, "content": upload.content})
        kept.append(row | {"content_type": upload.content_type})
    return kept
