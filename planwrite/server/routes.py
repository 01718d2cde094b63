"""The requests of the editor, the Compare page and the rating page.

Edits travel by HTTP, not as widget events: each is acknowledged once it is saved and resent
until then, whereas Streamlit drops an event when a newer one interrupts its run.
"""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from planwrite import settings
from planwrite.backends.description import public_name
from planwrite.backends.registry import trained_here
from planwrite.demo import comparison_view, comparisons
from planwrite.drafts import card, export, library
from planwrite.drafts.actions import Action, Configure, act
from planwrite.drafts.editor_view import earlier_offers, for_guest, view
from planwrite.drafts.export import file_stem
from planwrite.drafts.importing import imported_draft
from planwrite.errors import PlanWriteError
from planwrite.files.reading import Upload
from planwrite.server.endpoints import answer, download, for_anyone, for_owner, for_writers, parse
from planwrite.server.gate import Visitor, unlock
from planwrite.server.services import services
from planwrite.study.rating import Visit, visit

_DRAFT_ACTION: TypeAdapter[Action] = TypeAdapter(Annotated[Action, Field(discriminator="kind")])

_LARGEST_EDIT = 4_000_000
_LARGEST_UPLOAD = 50_000_000
_VISIT = TypeAdapter(Visit)

FRONTEND = Path(__file__).parents[1] / "ui" / "frontend"


def draft_routes() -> list[Route]:
    draft = "/api/drafts/{draft}"
    return [
        Route("/api/model", for_writers(_show_default_model)),
        Route("/api/drafts", for_writers(_import_draft, _LARGEST_UPLOAD), methods=["POST"]),
        Route(draft, for_writers(_show_draft)),
        Route(
            draft + "/actions/{request}",
            for_writers(_act_on_draft, _LARGEST_EDIT),
            methods=["POST"],
        ),
        Route(draft + "/offers/{target}", for_writers(_show_earlier_offers)),
        Route(draft + "/history/{step:int}", for_writers(_replay)),
        Route(draft + "/export/{extension}", for_writers(_export_draft)),
    ]


def _draft_id(request: Request, visitor: Visitor) -> str:
    library.check_access(services().database, request.path_params["draft"], visitor.guest_id)
    return str(request.path_params["draft"])


def _model_status(name: str, visitor: Visitor) -> dict[str, object]:
    status = services().worker.models.status_of(name or settings.default_model())
    hidden = {} if visitor.is_owner else {"name": public_name(status.name), "error": ""}
    return asdict(status) | hidden


def _show_default_model(_request: Request, _body: bytes, visitor: Visitor) -> Response:
    return answer(_model_status("", visitor))


def _import_draft(request: Request, body: bytes, visitor: Visitor) -> Response:
    model = request.query_params.get("model", "") if visitor.is_owner else ""
    draft = imported_draft(Upload(request.query_params.get("name", ""), body), model=model)
    return answer({"id": library.add(services().database, draft, visitor.guest_id)})


def _show_draft(request: Request, _body: bytes, visitor: Visitor) -> Response:
    return _draft_as_shown(request, _draft_id(request, visitor), visitor, "")


def _draft_as_shown(request: Request, draft_id: str, visitor: Visitor, token: str) -> Response:
    known = request.query_params.get("version", "")
    version = int(known) if known.isdecimal() else None
    shown = view(
        services().database, draft_id, version, token or request.query_params.get("token", "")
    )
    if version is None and visitor.is_owner:
        schema = shown["draft"]["schema"]
        shown["checkpoints"] = [each.name for each in trained_here() if schema in each.schemas]
    shown["status"] = _model_status(shown["model"], visitor)
    return answer(shown if visitor.is_owner else for_guest(shown))


def _act_on_draft(request: Request, body: bytes, visitor: Visitor) -> Response:
    action, draft_id = parse(_DRAFT_ACTION, body), _draft_id(request, visitor)
    model = action.model if isinstance(action, Configure) else None
    if model is not None and not visitor.is_owner:
        raise PlanWriteError("Only the owner can choose a model.")
    done = act(services().database, draft_id, action, request.path_params["request"])
    if model is not None:
        services().worker.expect(model.strip())
    services().worker.follow(draft_id, done.focus)
    return _draft_as_shown(request, draft_id, visitor, done.token)


def _show_earlier_offers(request: Request, _body: bytes, visitor: Visitor) -> Response:
    draft_id, target = _draft_id(request, visitor), request.path_params["target"]
    return answer(earlier_offers(services().database, draft_id, target))


def _replay(request: Request, _body: bytes, visitor: Visitor) -> Response:
    draft_id, step = _draft_id(request, visitor), request.path_params["step"]
    return answer(asdict(card.frame(services().database, draft_id, step)))


def _export_draft(request: Request, _body: bytes, visitor: Visitor) -> Response:
    draft_id, extension = _draft_id(request, visitor), request.path_params["extension"]
    options = {option: option in request.query_params for option in ("plan", "authors")}
    return download(*export.exported(services().database, draft_id, extension, **options))


@dataclass(frozen=True)
class _Action:
    kind: Literal["vote", "change", "open", "retry"]
    column: int = 0
    part: int = 0
    text: str = ""


_COMPARISON_ACTION = TypeAdapter(_Action)


def comparison_routes() -> list[Route]:
    comparison = "/api/comparisons/{comparison}"
    return [
        Route(comparison, for_writers(_show_comparison)),
        Route(comparison + "/actions", for_writers(_act_on_comparison), methods=["POST"]),
        Route(comparison + "/export", for_writers(_export_comparison)),
    ]


def _show_comparison(request: Request, _body: bytes, visitor: Visitor) -> Response:
    which = services().database, request.path_params["comparison"], visitor.guest_id
    statuses = [
        asdict(services().worker.models.status_of(model))
        | {"name": public_name(model), "error": ""}
        for model in comparison_view.models_at_work(*which)
    ]
    return answer(comparison_view.view(*which) | {"statuses": statuses})


def _act_on_comparison(request: Request, body: bytes, visitor: Visitor) -> Response:
    action = parse(_COMPARISON_ACTION, body)
    which = services().database, request.path_params["comparison"], visitor.guest_id
    match action.kind:
        case "open":
            return answer({"draft": comparisons.open_as_draft(*which, action.column)})
        case "vote":
            comparisons.vote(*which, action.column)
        case "change":
            comparisons.change_plan(*which, action.column, action.part, action.text)
        case "retry":
            comparisons.retry(*which)
    services().worker.wake()
    return _show_comparison(request, body, visitor)


def _export_comparison(request: Request, _body: bytes, visitor: Visitor) -> Response:
    comparison_id = request.path_params["comparison"]
    return download(*comparison_view.as_html(services().database, comparison_id, visitor.guest_id))


def study_routes() -> list[Route]:
    return [
        Route("/api/rating", for_anyone(_rate), methods=["POST"]),
        Route("/api/studies/{study}/export/{kind}", for_owner(_export_study)),
    ]


def _rate(_request: Request, body: bytes) -> Response:
    return answer(visit(services().database, parse(_VISIT, body)))


def _export_study(request: Request, _body: bytes) -> Response:
    # The statistics libraries take a second to import, which the first page should not wait for.
    from planwrite.study import exports
    from planwrite.study.records import read_records
    from planwrite.study.results import Results

    kind, asked = request.path_params["kind"], request.query_params
    records = read_records(services().database, request.path_params["study"])
    results, stem = Results.of(records, by=asked.get("by", "")), file_stem(records.study.name)
    if figure := asked.get("figure"):
        content, name = exports.exported_figure(results, figure, kind), f"{figure}.{kind}"
    else:
        content = exports.exported(results, kind, asked.getlist("table"))
        name = exports.EXPORTS[kind].file_name
    return download(f"{stem or 'study'}-{name}", content)


def routes() -> list[BaseRoute]:
    return [
        Route("/api/unlock", unlock, methods=["POST"]),
        *draft_routes(),
        *comparison_routes(),
        *study_routes(),
        Mount("/frontend", _Revalidated(directory=FRONTEND)),
    ]


class _Revalidated(StaticFiles):
    """Static files that the browser must revalidate, so it never runs an old release's editor."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        if path.endswith(".js"):  # Windows often has .js registered as plain text.
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response
