"""Help-centre sites and their pages."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "sites",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("url", sa.Text(), nullable=False, unique=True),
        sa.Column("include", sa.JSON(), nullable=False),
        sa.Column("exclude", sa.JSON(), nullable=False),
        sa.Column("audience", sa.String(16), nullable=False),
        sa.Column("product", sa.Text()),
        sa.Column("refresh_hours", sa.Integer(), nullable=False),
        sa.Column("root", sa.Text()),
        sa.Column("is_sitemap", sa.Boolean(), nullable=False),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("warning", sa.Text()),
        sa.Column("read_at", sa.Double()),
        sa.Column("due_at", sa.Double()),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("lease_holder", sa.String(32)),
        sa.Column("lease_until", sa.Double(), nullable=False),
    )
    op.create_table(
        "site_pages",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("site_id", sa.String(32), sa.ForeignKey("sites.id", ondelete="CASCADE"), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("document_id", sa.String(32), sa.ForeignKey("documents.id", ondelete="SET NULL"), index=True),
        sa.Column("fingerprint", sa.String(64)),
        sa.Column("title", sa.Text()),
        sa.Column("words", sa.Integer()),
        sa.Column("own_audience", sa.String(16)),
        sa.Column("outcome", sa.String(16), nullable=False),
        sa.Column("note", sa.Text()),
        sa.Column("found", sa.JSON()),
        sa.Column("missing_since", sa.Double()),
        sa.Column("content", sa.LargeBinary()),
    )
    op.create_index("ix_site_pages_url", "site_pages", ["site_id", "url"], unique=True)
    op.create_index("ix_site_pages_outcome", "site_pages", ["site_id", "outcome", "id"])
    op.create_index("ix_site_pages_fingerprint", "site_pages", ["site_id", "fingerprint"])
