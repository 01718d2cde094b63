"""Drafts, their history, offered texts and generation jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _draft_id(table: str) -> sa.Column[str]:
    key = sa.ForeignKey("drafts.id", ondelete="CASCADE", name=f"fk_{table}_draft_id")
    return sa.Column("draft_id", sa.String(32), key, nullable=False, index=True)


def upgrade() -> None:
    op.create_table(
        "drafts",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("head", sa.Integer, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("search_text", sa.Text, nullable=False),
        sa.Column("updated_at", sa.Double, nullable=False, index=True),
        sa.Column("deleted_at", sa.Double),
    )
    op.create_table(
        "revisions",
        sa.Column("id", sa.Integer, primary_key=True),
        _draft_id("revisions"),
        sa.Column("parent", sa.Integer),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("burst", sa.Text, nullable=False),
        sa.Column("document", sa.JSON, nullable=False),
        sa.Column("saved_at", sa.Double, nullable=False),
    )
    op.create_table(
        "offers",
        sa.Column("id", sa.Integer, primary_key=True),
        _draft_id("offers"),
        sa.Column("target", sa.String(32), nullable=False),
        sa.Column("document", sa.JSON, nullable=False),
        sa.Column("fresh", sa.Boolean, nullable=False),
    )
    op.create_table(
        "receipts",
        sa.Column("id", sa.String(64), primary_key=True),
        _draft_id("receipts"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.String(32), primary_key=True),
        _draft_id("jobs"),
        sa.Column("steps", sa.JSON, nullable=False),
        sa.Column("steps_left", sa.Integer, nullable=False),
        sa.Column("partial", sa.Text, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("lease", sa.String(32)),
        sa.Column("lease_until", sa.Double, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
