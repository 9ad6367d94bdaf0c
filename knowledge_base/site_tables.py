"""The sites' tables. They stand outside `sites`, as the library reads them too and `sites` imports the library."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, String, Table, Text

from knowledge_base.tables import metadata

# A site is also the row of work that crawls it.
sites = Table(
    "sites",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("url", Text, nullable=False, unique=True),
    Column("include", JSON, nullable=False, default=list),
    Column("exclude", JSON, nullable=False, default=list),
    Column("audience", String(16), nullable=False, default="public"),
    Column("product", Text),
    Column("refresh_hours", Integer, nullable=False, default=24),
    # The folder that the address led to, after redirects.
    Column("root", Text),
    Column("is_sitemap", Boolean, nullable=False, default=False),
    Column("status", String(16), nullable=False),
    Column("error", Text),
    Column("warning", Text),
    Column("read_at", Double),
    Column("due_at", Double),
    Column("attempts", Integer, nullable=False, default=0),
    Column("lease_holder", String(32)),
    Column("lease_until", Double, nullable=False, default=0),
)

# Every address of the latest crawl. Those still waiting are where a crawl that was cut short goes on.
pages = Table(
    "site_pages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site_id", ForeignKey("sites.id", ondelete="CASCADE"), nullable=False),
    Column("url", Text, nullable=False),
    Column("depth", Integer, nullable=False, default=0),
    Column("document_id", ForeignKey("documents.id", ondelete="SET NULL"), index=True),
    # Of the text that its document holds. A fingerprint without a document marks a page that an admin deleted.
    Column("fingerprint", String(64)),
    Column("title", Text),
    Column("words", Integer),
    # An audience that an admin gave this page alone. It outlasts the document, for when the page comes back.
    Column("own_audience", String(16)),
    # What the latest visit found.
    Column("outcome", String(16), nullable=False, default="waiting"),
    Column("note", Text),
    Column("found", JSON(none_as_null=True)),
    Column("missing_since", Double),
    # New text waits here until the whole crawl shows that it is no outage page.
    Column("content", LargeBinary),
    Index("ix_site_pages_url", "site_id", "url", unique=True),
    Index("ix_site_pages_outcome", "site_id", "outcome", "id"),
    Index("ix_site_pages_fingerprint", "site_id", "fingerprint"),
)
