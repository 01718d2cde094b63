"""Who is asking, as their cookies show."""

from collections.abc import Mapping
from dataclasses import dataclass

from planwrite.ui.services import services
from planwrite.writing.guests import holder_of


@dataclass(frozen=True)
class Visitor:
    guest_id: str | None = None

    @property
    def is_owner(self) -> bool:
        return self.guest_id is None


def identify(cookies: Mapping[str, str]) -> Visitor | None:
    """A guest is looked up every time, so that revoking their link takes effect at once."""
    app = services()
    if app.owner_key.admits(cookies):
        return Visitor()
    guest = holder_of(app.database, cookies.get(app.owner_key.guest_cookie_name, ""))
    return Visitor(guest.id) if guest else None
