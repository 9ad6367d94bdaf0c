"""The flows' tables. Times are seconds since the epoch."""

from sqlalchemy import JSON, Column, Double, ForeignKey, Integer, LargeBinary, String, Table, Text

from dialogues.tables import metadata

# Never changed, since conversations in progress go on with them. The id is a hash of the source.
flow_versions = Table(
    "flow_versions",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("source", Text, nullable=False),
    Column("model", String(64), nullable=False),
    Column("vectors", LargeBinary, nullable=False),
)

# A row without a version is a deleted flow, which keeps a built-in one of that name off.
flows = Table(
    "flows",
    metadata,
    Column("name", String(100), primary_key=True),
    Column("version", ForeignKey("flow_versions.id")),
)

# One row. The number is raised by every change to the flows or to the imported Rasa domain.
flow_revision = Table(
    "flow_revision",
    metadata,
    Column("number", Integer, nullable=False),
    Column("domain", JSON(none_as_null=True)),
)

flow_connections = Table(
    "flow_connections",
    metadata,
    Column("name", String(100), primary_key=True),
    Column("address", Text, nullable=False),
    Column("key", Text, nullable=False),
)

# Written before a call is made. Without a result, its outcome is unknown.
flow_calls = Table(
    "flow_calls",
    metadata,
    Column("key", String(32), primary_key=True),
    # Not a foreign key, as a rehearsal makes calls without a stored conversation.
    Column("conversation_id", String(64), index=True),
    Column("result", JSON(none_as_null=True)),
    Column("created_at", Double, nullable=False, index=True),
)
