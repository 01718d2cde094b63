"""The requests that the editor makes.

Edits travel by HTTP, not as widget events: each is acknowledged once it is saved and resent
until then, whereas Streamlit drops an event when a newer one interrupts its run.
"""

import json
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from pydantic import Field, TypeAdapter
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from planwrite import settings
from planwrite.errors import PlanWriteError
from planwrite.store.database import StorageError
from planwrite.store.drafts import NoSuchDraftError
from planwrite.ui.gate import is_own_origin, unlock
from planwrite.ui.services import services
from planwrite.writing import export, library
from planwrite.writing.acting import act
from planwrite.writing.actions import Action, Configure
from planwrite.writing.view import view

_LARGEST_BODY = 100_000
_ACTION: TypeAdapter[Action] = TypeAdapter(Annotated[Action, Field(discriminator="kind")])
_NO_STORE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}

Handler = Callable[[Request, bytes], Response]


def routes() -> list[BaseRoute]:
    draft = "/api/drafts/{draft}"
    return [
        Route("/api/unlock", unlock, methods=["POST"]),
        Route("/api/model", _for_owner(_show_default_model)),
        Route(draft, _for_owner(_show)),
        Route(draft + "/actions/{request}", _for_owner(_act), methods=["POST"]),
        Route(draft + "/export/{extension}", _for_owner(_export)),
        Mount("/editor", _Revalidated(directory=Path(__file__).parent / "editor")),
    ]


class _Revalidated(StaticFiles):
    """A browser must not run the last release's editor against this release's server."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        if path.endswith(".js"):  # Windows often has .js registered as plain text.
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


def _for_owner(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        if not (services().owner_key.admits(request.cookies) and is_own_origin(request)):
            return _refusal(403, "This needs the owner key. Reload the page to enter it.")
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > _LARGEST_BODY:
                return _refusal(413, "That text is far too long for one field. Shorten it.")
        try:
            return await run_in_threadpool(handler, request, body)
        except NoSuchDraftError as error:
            return _refusal(404, str(error))
        except StorageError as error:
            return _refusal(503, str(error))
        except PlanWriteError as error:
            return _refusal(400, str(error))

    return endpoint


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"message": message}, status, _NO_STORE)


def _model_status(name: str) -> dict[str, object]:
    return asdict(services().worker.slot.status_of(name or settings.default_model()))


def _show_default_model(_request: Request, _body: bytes) -> Response:
    return JSONResponse(_model_status(""), headers=_NO_STORE)


def _show(request: Request, _body: bytes) -> Response:
    known = request.query_params.get("version", "")
    version = int(known) if known.isdecimal() else None
    shown = view(services().database, request.path_params["draft"], version)
    return JSONResponse({**shown, "status": _model_status(shown["model"])}, headers=_NO_STORE)


def _act(request: Request, body: bytes) -> Response:
    try:
        action = _ACTION.validate_python(json.loads(body))
    except ValueError:
        return _refusal(400, "The server did not understand that. Reload the page.")
    act(services().database, request.path_params["draft"], action, request.path_params["request"])
    if isinstance(action, Configure) and action.model is not None:
        services().worker.expect(action.model.strip())
    services().worker.wake()
    return _show(request, body)


def _export(request: Request, _body: bytes) -> Response:
    extension = request.path_params["extension"]
    if extension not in export.FORMATS:
        raise PlanWriteError(f"Export as one of {', '.join(export.FORMATS)}.")
    draft = library.load(services().database, request.path_params["draft"])
    media_type, render = export.FORMATS[extension]
    disposition = f"attachment; filename*=UTF-8''{quote(export.file_name(draft, extension))}"
    return Response(
        render(draft), 200, {"Content-Disposition": disposition, **_NO_STORE}, media_type
    )
