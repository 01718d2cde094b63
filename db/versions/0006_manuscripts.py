"""Paragraphs in drafts, history as patches, summaries of scenes, and the log of suggestions."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_REVISIONS = sa.table("revisions", sa.column("id"), sa.column("document", sa.JSON))


def upgrade() -> None:
    _give_scenes_paragraphs()
    op.add_column("drafts", sa.Column("document", sa.JSON))
    op.execute("UPDATE drafts SET document = (SELECT document FROM revisions WHERE id = head)")
    _add_table(
        "suggestions",
        sa.Column("id", sa.String(32), primary_key=True),
        *_texts("kind", "text", "instruction", "model"),
        sa.Column("shown_at", sa.Double, nullable=False),
        sa.Column("outcome", sa.Text),
        sa.Column("answered_at", sa.Double),
    )
    row_id = sa.Column("id", sa.Integer, primary_key=True)
    _add_table("summaries", row_id, *_texts("scene", "digest", "text"))


def _give_scenes_paragraphs() -> None:
    """Each part of an outline was shown as a paragraph. Any other story was one paragraph."""
    connection = op.get_bind()
    for own in connection.scalars(sa.select(_REVISIONS.c.id)).all():
        document = connection.execute(sa.select(_REVISIONS).filter_by(id=own)).one().document
        if document.get("schema") == "outline":
            for beat in document["beats"]:
                for number, sentence in enumerate(beat["sentences"]):
                    is_written = bool(sentence["version"]["text"])
                    sentence["lead"] = " " * is_written if number else "\n"
            connection.execute(_REVISIONS.update().filter_by(id=own).values(document=document))


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def _add_table(name: str, *columns: sa.schema.SchemaItem) -> None:
    key = sa.ForeignKey("drafts.id", ondelete="CASCADE", name=f"fk_{name}_draft_id")
    draft_id = sa.Column("draft_id", sa.String(32), key, nullable=False, index=True)
    op.create_table(name, draft_id, *columns)
