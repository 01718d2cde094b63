"""The tables, as the newest migration leaves them.

In every table, times are seconds since 1970, UTC.
"""

import sqlalchemy as sa

from planwrite.votes import BASIC_FIELDS, OPTIONAL_FIELDS

metadata = sa.MetaData()


def _of_draft(name: str, *columns: sa.schema.SchemaItem) -> sa.Table:
    key = sa.ForeignKey("drafts.id", ondelete="CASCADE", name=f"fk_{name}_draft_id")
    draft_id = sa.Column("draft_id", sa.String(32), key, nullable=False, index=True)
    return sa.Table(name, metadata, draft_id, *columns)


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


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
    sa.Column("guest_id", sa.String(32), index=True, doc="Null for the owner's"),
    sa.Column("comparison_id", sa.String(32), index=True, doc="Hidden, like a study's"),
    sa.Column("copy_number", sa.Integer, doc="Of a duplicate, to tell it from its original"),
    sa.Column("document", sa.JSON, doc="As the head revision leaves it"),
)

ledger = sa.Table(
    "ledger",
    metadata,
    sa.Column("kind", sa.String(32), primary_key=True),
    sa.Column("subject", sa.Text, primary_key=True),
    sa.Column("number", sa.Integer, nullable=False),
)

guests = sa.Table(
    "guests",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("token", sa.String(64), doc="The secret in their link. Null once revoked"),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("served_at", sa.Double, nullable=False, doc="When the worker last took their job"),
    sa.UniqueConstraint("token", name="uq_guests_token"),
)

comparisons = sa.Table(
    "comparisons",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("guest_id", sa.String(32), index=True),
    sa.Column("document", sa.JSON, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
)

revisions = _of_draft(
    "revisions",
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("parent", sa.Integer),
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("burst", sa.Text, nullable=False, doc="Saves of one burst are one undo step"),
    sa.Column("document", sa.JSON, nullable=False, doc="Whole, or a patch to its parent's"),
    sa.Column("saved_at", sa.Double, nullable=False),
)

offers = _of_draft(
    "offers",
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("target", sa.String(32), nullable=False),
    sa.Column("document", sa.JSON, nullable=False),
    sa.Column("fresh", sa.Boolean, nullable=False, doc="The writer has yet to answer it"),
)

suggestions = _of_draft(
    "suggestions",
    sa.Column("id", sa.String(32), primary_key=True),
    *_texts("kind", "text", "instruction", "model"),
    sa.Column("shown_at", sa.Double, nullable=False),
    sa.Column("outcome", sa.Text),
    sa.Column("answered_at", sa.Double),
)

summaries = _of_draft(
    "summaries", sa.Column("id", sa.Integer, primary_key=True), *_texts("scene", "digest", "text")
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


def _of_study(name: str, *columns: sa.schema.SchemaItem) -> sa.Table:
    key = sa.ForeignKey("studies.id", ondelete="CASCADE", name=f"fk_{name}_study_id")
    study_id = sa.Column("study_id", sa.String(32), key, nullable=False)
    return sa.Table(
        name, metadata, sa.Column("id", sa.Integer, primary_key=True), study_id, *columns
    )


studies = sa.Table(
    "studies",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    *_texts("name", "status"),
    sa.Column("link", sa.String(64), nullable=False, doc="The secret in the open link"),
    sa.Column("design", sa.JSON, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("launched_at", sa.Double),
    sa.Column("pairs", sa.Integer, nullable=False),
    sa.Column("closed_at", sa.Double),
    sa.UniqueConstraint("name", name="uq_studies_name"),
    sa.UniqueConstraint("link", name="uq_studies_link"),
)

study_stories = _of_study(
    "study_stories",
    *_texts("system", "title", "text", "origin"),
    sa.Column("draft_id", sa.String(32), doc="Set while the model is still writing the story"),
    sa.Column("plan", sa.JSON(none_as_null=True), doc="Of a story that was written here"),
    *_texts("writer"),
    sa.Column("details", sa.JSON(none_as_null=True), doc="Its file's other columns"),
    sa.Index("ix_study_stories_study", "study_id"),
)

pairs = _of_study(
    "pairs",
    sa.Column("number", sa.Integer, nullable=False, doc="Given at random; the exported item"),
    *_texts("title", "system_1", "system_2", "text_1", "text_2", "check_kind"),
    sa.Column("filled", sa.Integer, nullable=False, doc="Usable judgments and live leases"),
    sa.Column("story_1", sa.Integer, doc="Its place among the study's stories, from 1"),
    sa.Column("story_2", sa.Integer),
    sa.Column("answer_key", sa.JSON(none_as_null=True), doc="Of a gold or practice pair"),
    sa.Column("withdrawn", sa.Boolean, nullable=False, doc="One of its stories was erased"),
    sa.Index("ix_pairs_emptiest", "study_id", "check_kind", "filled", "number"),
)

raters = _of_study(
    "raters",
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("token", sa.String(64), nullable=False),
    *_texts("label", "prolific_study", "prolific_session", "exclusion"),
    sa.Column("prolific_pid", sa.String(64)),
    sa.Column("consented_at", sa.Double),
    sa.Column("finished_at", sa.Double),
    sa.Column("background", sa.JSON(none_as_null=True), doc="Their answers about themselves"),
    sa.UniqueConstraint("token", name="uq_raters_token"),
    sa.UniqueConstraint("study_id", "number", name="uq_raters_number"),
    sa.UniqueConstraint("study_id", "prolific_pid", name="uq_raters_prolific_pid"),
)

judgments = _of_study(
    "judgments",
    sa.Column(
        "pair_id", sa.Integer, sa.ForeignKey("pairs.id", name="fk_judgments_pair"), nullable=False
    ),
    sa.Column(
        "rater_id",
        sa.Integer,
        sa.ForeignKey("raters.id", name="fk_judgments_rater"),
        nullable=False,
    ),
    sa.Column("ticket", sa.String(32), nullable=False, doc="Random: all that the browser knows"),
    sa.Column("flipped", sa.Boolean, nullable=False, doc="The second text is shown first"),
    sa.Column("shown_at", sa.Double, nullable=False),
    sa.Column("lease_until", sa.Double, doc="Null once submitted or lapsed"),
    sa.Column("submitted_at", sa.Double),
    sa.Column("answers", sa.JSON(none_as_null=True)),
    sa.Column("counted", sa.Boolean, nullable=False),
    sa.Column("seen_at", sa.Double, nullable=False, doc="When its page was last heard from"),
    sa.Column("seconds", sa.Double, nullable=False, doc="Spent on it up to then"),
    sa.Column("arrival", sa.Integer, nullable=False, doc="Its turn in the pair; 0 until submitted"),
    sa.Column("late", sa.Boolean, nullable=False, doc="Submitted since the study was closed"),
    *_texts("reason"),
    sa.UniqueConstraint("pair_id", "rater_id", name="uq_judgments_once"),
    sa.Index("ix_judgments_rater", "rater_id", "submitted_at"),
    sa.Index("ix_judgments_lease", "study_id", "lease_until"),
)

study_events = _of_study(
    "study_events",
    sa.Column("at", sa.Double, doc="Null where an earlier release kept no time"),
    *_texts("kind", "rater", "detail"),
    sa.Column("counted", sa.Integer, doc="Judgments, up to then"),
    sa.Index("ix_study_events_study", "study_id"),
)

model_answers = _of_study(
    "model_answers",
    *_texts("model"),
    sa.Column("digest", sa.String(32), nullable=False, doc="Of the pair, order and question"),
    sa.Column("leaning", sa.Double, nullable=False),
    sa.UniqueConstraint("study_id", "model", "digest", name="uq_model_answers_once"),
)

imported_votes = _of_study(
    "imported_votes",
    *_texts(*BASIC_FIELDS, *OPTIONAL_FIELDS),
    sa.Column("details", sa.JSON(none_as_null=True)),
    sa.Index("ix_imported_votes_study", "study_id"),
)
