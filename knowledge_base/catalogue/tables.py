"""The catalogue's tables. Times are seconds since the epoch."""

from sqlalchemy import Boolean, Column, Double, Integer, String, Table, Text

from knowledge_base.tables import metadata

# A row never changes: a changed product is a new row. Ids are never reused, as indexes remember them.
products = Table(
    "products",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("batch", String(32), nullable=False, index=True),
    Column("created_at", Double, nullable=False),
    Column("name", Text, nullable=False),
    # A `Product`, as JSON.
    Column("details", Text, nullable=False),
    sqlite_autoincrement=True,
)

# Which rows count. It is narrow, so that a large import is switched on in one short transaction.
live = Table("live_products", metadata, Column("id", Integer, primary_key=True, autoincrement=False))

columns = Table(
    "catalogue_columns",
    metadata,
    Column("key", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("is_public", Boolean, nullable=False),
)

# One row.
state = Table(
    "catalogue_state",
    metadata,
    Column("revision", Integer, nullable=False),
    Column("currency", String(8), nullable=False),
)

feeds = Table(
    "catalogue_feeds",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("url", Text, nullable=False, unique=True),
    Column("hours", Double, nullable=False),
    Column("retire", Boolean, nullable=False),
    Column("due_at", Double, nullable=False),
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("lease_holder", String(32)),
    Column("lease_until", Double, nullable=False),
    Column("read_at", Double),
    Column("products", Integer),
    Column("error", Text),
)
