"""Writers, gold pairs, reasons and backgrounds, a study's history, and a model judge's answers."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_NEW_TEXTS = {
    "study_stories": ["writer"],
    "judgments": ["reason"],
    "imported_votes": ["strength", "writer_a", "writer_b"],
}
_NEW_DOCUMENTS = {
    "study_stories": "details",
    "pairs": "answer_key",
    "raters": "background",
    "imported_votes": "details",
}


def upgrade() -> None:
    for table, names in _NEW_TEXTS.items():
        for name in names:
            op.add_column(table, sa.Column(name, sa.Text, nullable=False, server_default=""))
    for table, name in _NEW_DOCUMENTS.items():
        op.add_column(table, sa.Column(name, sa.JSON(none_as_null=True)))
    for column in (
        sa.Column("story_1", sa.Integer),
        sa.Column("story_2", sa.Integer),
        sa.Column("withdrawn", sa.Boolean, nullable=False, server_default=sa.false()),
    ):
        op.add_column("pairs", column)
    _add_table(
        "model_answers",
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("digest", sa.String(32), nullable=False),
        sa.Column("leaning", sa.Double, nullable=False),
        sa.UniqueConstraint("study_id", "model", "digest", name="uq_model_answers_once"),
    )
    _add_history()


def _add_history() -> None:
    """It begins with what earlier releases knew of each study."""
    _add_table(
        "study_events",
        sa.Column("at", sa.Double),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("kind", "rater", "detail")),
        sa.Column("counted", sa.Integer),
    )
    op.create_index("ix_study_events_study", "study_events", ["study_id"])
    for known in (
        "id, launched_at, 'launched', '', '', 0 FROM studies WHERE launched_at IS NOT NULL",
        "study_id, NULL, 'reopened', '', '', counted FROM reopenings ORDER BY id",
        "id, closed_at, 'closed', '', '', NULL FROM studies WHERE closed_at IS NOT NULL",
    ):
        op.execute(
            f"INSERT INTO study_events (study_id, at, kind, rater, detail, counted) SELECT {known}"
        )
    op.drop_table("reopenings")


def _add_table(name: str, *columns: sa.schema.SchemaItem) -> None:
    study = sa.ForeignKey("studies.id", ondelete="CASCADE", name=f"fk_{name}_study_id")
    study_id = sa.Column("study_id", sa.String(32), study, nullable=False)
    op.create_table(name, sa.Column("id", sa.Integer, primary_key=True), study_id, *columns)
