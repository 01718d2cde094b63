"""Alembic's entry point. `planwrite.store.migrations` supplies the connection."""

from alembic import context

from planwrite.store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
