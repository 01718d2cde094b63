"""Guests, and comparisons of several systems on one title."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for name in ("guest_id", "comparison_id"):
        op.add_column("drafts", sa.Column(name, sa.String(32)))
        op.create_index(f"ix_drafts_{name}", "drafts", [name])
    op.create_table(
        "guests",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("token", sa.String(64)),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("served_at", sa.Double, nullable=False),
        sa.UniqueConstraint("token", name="uq_guests_token"),
    )
    op.create_table(
        "comparisons",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("guest_id", sa.String(32), index=True),
        sa.Column("document", sa.JSON, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
