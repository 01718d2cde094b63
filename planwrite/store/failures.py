"""What the user is told when the database fails."""

from planwrite.errors import PlanWriteError


class StorageError(PlanWriteError):
    """The database failed and nothing was changed. The same request may succeed later."""
