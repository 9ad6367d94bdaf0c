"""Everything that is stored about a customer, as a ZIP file."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from sqlalchemy import ColumnElement, Connection, Engine, Table, select

from bot.channels.tables import contacts, events, sends
from bot.learning.tables import cases, gaps
from bot.rasa.senders import rasa_senders
from dialogues.flows.tables import flow_calls
from dialogues.tables import attachments, conversations, deliveries, drafts, errands, messages, notes, transitions

# Every table with a `conversation_id`, which a test holds to.
TABLES = (
    *(messages, attachments, notes, drafts, transitions, deliveries, errands),
    *(flow_calls, contacts, sends, rasa_senders, gaps, cases),
)
LEFT_OUT = {"conversation_id", "token_hash", "lease_until", "to_learn_at", "content"}


def export(engine: Engine, conversation_ids: Sequence[str], into: IO[bytes]) -> None:
    """`conversations.json`, and a folder of the files that the customer sent."""
    exported = []
    with ZipFile(into, "w", ZIP_DEFLATED) as archive, engine.connect() as connection:
        for id in conversation_ids:
            for conversation in _rows(connection, conversations, conversations.c.id == id):
                parts = {table.name: _rows(connection, table, table.c.conversation_id == id) for table in TABLES}
                lines = [contact["line"] for contact in parts[contacts.name]]
                parts[events.name] = _rows(connection, events, events.c.pending, events.c.line.in_(lines))
                for file in parts[attachments.name]:
                    # A name that a customer chose must unpack on any system, and inside the folder.
                    file["path"] = f"files/{file['id']}-" + re.sub(r"[^\w.-]", "_", file["name"])[-50:]
                    content = connection.scalar(select(attachments.c.content).filter_by(id=file["id"]))
                    archive.writestr(file["path"], content or b"")
                exported.append(conversation | parts)
        text = json.dumps(exported, ensure_ascii=False, indent=2)
        archive.writestr("conversations.json", text.encode(errors="replace"))


def _rows(connection: Connection, table: Table, *conditions: ColumnElement[bool]) -> list[dict[str, Any]]:
    query = select(*(column for column in table.c if column.name not in LEFT_OUT))
    rows = connection.execute(query.where(*conditions).order_by(*table.primary_key)).mappings()
    return [{name: _readable(name, value) for name, value in row.items()} for row in rows]


def _readable(name: str, value: Any) -> Any:
    is_time = name.endswith(("_at", "_since")) and value is not None
    return datetime.fromtimestamp(value, UTC).isoformat(timespec="seconds") if is_time else value
