"""Everything that the server answers besides Streamlit's pages."""

from pathlib import Path

from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from planwrite.ui.comparison_routes import comparison_routes
from planwrite.ui.draft_routes import draft_routes
from planwrite.ui.gate import unlock
from planwrite.ui.study_routes import study_routes

FRONTEND = Path(__file__).parent / "frontend"


def routes() -> list[BaseRoute]:
    return [
        Route("/api/unlock", unlock, methods=["POST"]),
        *draft_routes(),
        *comparison_routes(),
        *study_routes(),
        Mount("/frontend", _Revalidated(directory=FRONTEND)),
    ]


class _Revalidated(StaticFiles):
    """A browser must not run the last release's editor against this release's server."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        if path.endswith(".js"):  # Windows often has .js registered as plain text.
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response
