"""The requests that the editor makes.

Edits travel by HTTP, not as widget events: each is acknowledged once it is saved and resent
until then, whereas Streamlit drops an event when a newer one interrupts its run.
"""

from dataclasses import asdict
from typing import Annotated

from pydantic import Field, TypeAdapter
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from planwrite import settings
from planwrite.errors import PlanWriteError
from planwrite.ui.endpoints import answer, download, for_owner, parse
from planwrite.ui.services import services
from planwrite.writing import export, library
from planwrite.writing.acting import act
from planwrite.writing.actions import Action, Configure
from planwrite.writing.view import view

_ACTION: TypeAdapter[Action] = TypeAdapter(Annotated[Action, Field(discriminator="kind")])


def draft_routes() -> list[Route]:
    draft = "/api/drafts/{draft}"
    return [
        Route("/api/model", for_owner(_show_default_model)),
        Route(draft, for_owner(_show)),
        Route(draft + "/actions/{request}", for_owner(_act), methods=["POST"]),
        Route(draft + "/export/{extension}", for_owner(_export)),
    ]


def _model_status(name: str) -> dict[str, object]:
    return asdict(services().worker.models.status_of(name or settings.default_model()))


def _show_default_model(_request: Request, _body: bytes) -> Response:
    return answer(_model_status(""))


def _show(request: Request, _body: bytes) -> Response:
    known = request.query_params.get("version", "")
    version = int(known) if known.isdecimal() else None
    shown = view(services().database, request.path_params["draft"], version)
    return answer({**shown, "status": _model_status(shown["model"])})


def _act(request: Request, body: bytes) -> Response:
    action = parse(_ACTION, body)
    act(services().database, request.path_params["draft"], action, request.path_params["request"])
    if isinstance(action, Configure) and action.model is not None:
        services().worker.expect(action.model.strip())
    services().worker.follow(request.path_params["draft"], getattr(action, "target", ""))
    return _show(request, body)


def _export(request: Request, _body: bytes) -> Response:
    extension = request.path_params["extension"]
    if extension not in export.FORMATS:
        raise PlanWriteError(f"Export as one of {', '.join(export.FORMATS)}.")
    draft = library.load(services().database, request.path_params["draft"])
    return download(export.file_name(draft, extension), export.FORMATS[extension](draft))
