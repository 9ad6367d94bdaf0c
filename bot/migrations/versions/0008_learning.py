"""Open questions and their groups, test cases, and blocked passages."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "question_groups",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.Column("model", sa.String(length=64), nullable=False),
        sa.Column("dismissed", sa.Boolean(), nullable=False, index=True),
        sa.Column("joined_at", sa.Double(), nullable=False, index=True),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "open_questions",
        sa.Column("conversation_id", sa.String(length=32), _conversation(), primary_key=True),
        sa.Column("seq", sa.Integer(), primary_key=True),
        sa.Column("group_id", sa.Integer(), sa.ForeignKey("question_groups.id", ondelete="SET NULL")),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("declined", sa.Boolean(), nullable=False),
        sa.Column("thumbed_down", sa.Boolean(), nullable=False),
        sa.Column("handed_off", sa.Boolean(), nullable=False),
        sa.Column("asked_at", sa.Double(), nullable=False),
    )
    counted = ["group_id", "conversation_id", "declined", "thumbed_down", "handed_off"]
    op.create_index("ix_open_questions_group", "open_questions", counted)
    op.create_index("ix_open_questions_latest", "open_questions", ["group_id", "asked_at"])
    op.create_table("learning_revision", sa.Column("number", sa.Integer(), nullable=False))
    op.execute("INSERT INTO learning_revision VALUES (0)")
    op.create_table(
        "test_cases",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("history", sa.JSON(), nullable=False),
        sa.Column("expect", sa.String(length=16), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("conversation_id", sa.String(length=32), _conversation()),
        sa.Column("seq", sa.Integer()),
        sa.Column("passed", sa.Boolean()),
        sa.Column("got", sa.Text()),
        sa.Column("ran_at", sa.Double()),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_test_cases_reply", "test_cases", ["conversation_id", "seq"], unique=True)
    op.create_table(
        "blocked_passages",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("document", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("quote", sa.Text(), nullable=False),
        sa.Column("blocked_by", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sqlite_autoincrement=True,
    )


def _conversation() -> sa.ForeignKey:
    return sa.ForeignKey("conversations.id", ondelete="CASCADE")
