"""The tables of drafts, as the newest migration leaves them.

In every table, times are seconds since 1970, UTC.
"""

import sqlalchemy as sa

metadata = sa.MetaData()


def _of_draft(name: str, *columns: sa.schema.SchemaItem) -> sa.Table:
    key = sa.ForeignKey("drafts.id", ondelete="CASCADE", name=f"fk_{name}_draft_id")
    draft_id = sa.Column("draft_id", sa.String(32), key, nullable=False, index=True)
    return sa.Table(name, metadata, draft_id, *columns)


drafts = sa.Table(
    "drafts",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("head", sa.Integer, nullable=False, doc="The revision that is shown"),
    sa.Column("version", sa.Integer, nullable=False, doc="Rises with each change to show"),
    sa.Column("search_text", sa.Text, nullable=False),
    sa.Column("updated_at", sa.Double, nullable=False, index=True),
    sa.Column("deleted_at", sa.Double),
    sa.Column("study_id", sa.String(32), index=True, doc="Written for a study, not the library"),
)

revisions = _of_draft(
    "revisions",
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("parent", sa.Integer),
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("burst", sa.Text, nullable=False, doc="Saves of one burst are one undo step"),
    sa.Column("document", sa.JSON, nullable=False),
    sa.Column("saved_at", sa.Double, nullable=False),
)

offers = _of_draft(
    "offers",
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("target", sa.String(32), nullable=False),
    sa.Column("document", sa.JSON, nullable=False),
    sa.Column("fresh", sa.Boolean, nullable=False, doc="The writer has yet to answer it"),
)

receipts = _of_draft("receipts", sa.Column("id", sa.String(64), primary_key=True))

jobs = _of_draft(
    "jobs",
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("steps", sa.JSON, nullable=False),
    sa.Column("steps_left", sa.Integer, nullable=False),
    sa.Column("partial", sa.Text, nullable=False),
    sa.Column("error", sa.Text),
    sa.Column("lease", sa.String(32)),
    sa.Column("lease_until", sa.Double, nullable=False),
    sa.Column("attempts", sa.Integer, nullable=False, doc="Claims of the current step"),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("background", sa.Boolean, nullable=False, server_default=sa.false()),
)
