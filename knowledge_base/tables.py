"""The knowledge base's tables. Times are seconds since the epoch."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Integer, LargeBinary, MetaData, String, Table, Text

metadata = MetaData()

documents = Table(
    "documents",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    # "public", "draft" or "staff". Customers are answered from public documents only.
    Column("audience", String(16), nullable=False, default="public"),
    # The name of the product that it is about.
    Column("product", Text),
    # Where customers can read it. Citations link there.
    Column("url", Text),
    # Neither is a foreign key, which would make a cycle.
    Column("latest_version_id", Integer),
    Column("live_version_id", Integer, index=True),
)

# A version is also the row of work that ingests it. Ids are never reused, as indexes remember them.
versions = Table(
    "document_versions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("document_id", ForeignKey("documents.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("size", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("status", String(16), nullable=False, index=True),
    Column("error", Text),
    # What was left out of a version that is otherwise fine.
    Column("warning", Text),
    # From then on it can answer. It is "ready" once it is embedded too.
    Column("parsed", Boolean, nullable=False, default=False),
    Column("attempts", Integer, nullable=False, default=0),
    Column("lease_holder", String(32)),
    Column("lease_until", Double, nullable=False, default=0),
    sqlite_autoincrement=True,
)

# Apart from its version, as SQLite rewrites a whole row to renew a lease.
files = Table(
    "document_files",
    metadata,
    Column("version_id", ForeignKey("document_versions.id", ondelete="CASCADE"), primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

sections = Table(
    "sections",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("version_id", ForeignKey("document_versions.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("headings", JSON, nullable=False),
    Column("text", Text, nullable=False),
    Column("units", JSON, nullable=False),
    Column("links", JSON, nullable=False),
    Column("anchor", Text, nullable=False),
    Column("part", Text, nullable=False),
    sqlite_autoincrement=True,
)

passages = Table(
    "passages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("section_id", ForeignKey("sections.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("first_unit", Integer, nullable=False),
    Column("stop_unit", Integer, nullable=False),
    # These two repeat what the section says, so that a start can fill the keyword index from this table alone.
    Column("version_id", Integer, nullable=False, index=True),
    Column("titled_text", Text, nullable=False),
    sqlite_autoincrement=True,
)

# In half precision: the passage's own vector, and one for each of its units.
passage_vectors = Table(
    "passage_vectors",
    metadata,
    Column("passage_id", ForeignKey("passages.id", ondelete="CASCADE"), primary_key=True),
    Column("vector", LargeBinary, nullable=False),
    Column("unit_vectors", LargeBinary, nullable=False),
)

# One bit for each dimension of a passage's vector. Apart from the vectors, so that a start reads little.
sketches = Table(
    "passage_sketches",
    metadata,
    Column("passage_id", ForeignKey("passages.id", ondelete="CASCADE"), primary_key=True),
    Column("version_id", Integer, nullable=False, index=True),
    Column("model", String(64), nullable=False),
    Column("signs", LargeBinary, nullable=False),
)

# One row, raised by every change to what can be said.
revision = Table("knowledge_revision", metadata, Column("number", Integer, nullable=False))
