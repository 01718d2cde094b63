"""A model judge's answers. They are kept apart from people's, so no query can mix the two."""

from collections.abc import Mapping

import sqlalchemy as sa

from planwrite.store.tables import model_answers

Leanings = dict[str, float]
"""By a digest of what was asked. Above 0 is for the story shown first."""


class ModelAnswers:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def add(self, study_id: str, model: str, leanings: Mapping[str, float]) -> None:
        """An answer that is there already stands."""
        own = {"study_id": study_id, "model": model}
        query = sa.select(model_answers.c.digest).filter_by(**own)
        known = set(self._connection.scalars(query.where(model_answers.c.digest.in_(leanings))))
        if rows := [own | {"digest": d, "leaning": leanings[d]} for d in leanings.keys() - known]:
            self._connection.execute(model_answers.insert(), rows)

    def by_model(self, study_id: str) -> dict[str, Leanings]:
        query = sa.select(*model_answers.c["model", "digest", "leaning"])
        query = query.filter_by(study_id=study_id).order_by(model_answers.c.id)
        found: dict[str, Leanings] = {}
        for model, digest, leaning in self._connection.execute(query):
            found.setdefault(model, {})[digest] = leaning
        return found
