"""The application's own tables. Times are seconds since the epoch."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    true,
)

metadata = MetaData()

staff = Table(
    "staff",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("email", String(254), nullable=False, unique=True),
    Column("password_hash", Text, nullable=False),
    Column("role", String(16), nullable=False),
    Column("created_at", Double, nullable=False),
    Column("active", Boolean, nullable=False, server_default=true()),
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("token_hash", String(64), primary_key=True),
    Column("staff_id", ForeignKey("staff.id", ondelete="CASCADE"), nullable=False),
    Column("expires_at", Double, nullable=False),
)

setup_links = Table(
    "setup_links",
    metadata,
    Column("token_hash", String(64), primary_key=True),
    Column("expires_at", Double, nullable=False),
)

invitations = Table(
    "invitations",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("token_hash", String(64), nullable=False, unique=True),
    Column("email", String(254), nullable=False),
    Column("role", String(16), nullable=False),
    Column("made_by", String(254), nullable=False),
    Column("expires_at", Double, nullable=False),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("token_hash", String(64), nullable=False, unique=True),
    Column("name", String(100), nullable=False, unique=True),
    Column("role", String(16), nullable=False),
    Column("made_by", String(254), nullable=False),
    Column("created_at", Double, nullable=False),
)

audit_log = Table(
    "audit_log",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Double, nullable=False),
    Column("actor", String(254), nullable=False),
    Column("action", String(100), nullable=False),
    Column("target", Text, nullable=False),
    Index("audit_log_by_actor", "actor", "id"),
)

# What the shop has taught. A row named "builtin/..." stands in for that built-in intent's own lesson.
intents = Table(
    "intents",
    metadata,
    Column("name", String(100), primary_key=True),
    Column("examples", JSON, nullable=False),
    Column("keywords", JSON, nullable=False),
    Column("model", String(64), nullable=False),
    Column("vectors", LargeBinary, nullable=False),
)

# One row, raised by every change to the intents.
intent_revision = Table("intent_revision", metadata, Column("number", Integer, nullable=False))

preferences = Table(
    "preferences",
    metadata,
    Column("name", String(100), primary_key=True),
    Column("value", JSON, nullable=False),
)

# What analytics has counted. It can be emptied, and is then counted again.
counted_days = Table(
    "counted_days",
    metadata,
    Column("starts_at", BigInteger, primary_key=True, autoincrement=False),
    Column("ends_at", BigInteger, nullable=False),
    Column("counted_at", Double, nullable=False),
    Column("tallies", JSON, nullable=False),
)

# What is failing now. The subject is a site's or a feed's id, or a channel's name.
alerts = Table(
    "alerts",
    metadata,
    Column("kind", String(16), primary_key=True),
    Column("subject", String(32), primary_key=True),
    Column("id", String(32), nullable=False),
    Column("name", Text, nullable=False),
    Column("since", Double, nullable=False),
    # Null once the e-mail has gone.
    Column("mail_at", Double),
)
