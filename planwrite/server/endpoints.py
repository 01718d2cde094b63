"""Turn a plain function into an HTTP endpoint with access, size limits and readable errors."""

import json
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar
from urllib.parse import quote

from anyio import CapacityLimiter, to_thread
from pydantic import TypeAdapter
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from planwrite.backends.description import without_paths
from planwrite.drafts.page_text import TextChangedError
from planwrite.errors import NotFoundError, PlanWriteError
from planwrite.server.gate import Visitor, identify, is_own_origin
from planwrite.server.services import services
from planwrite.store.database import StorageError, waiting_from_now

_LARGEST_BODY = 100_000
_WRITING_THREADS = CapacityLimiter(20)
"""A separate pool, so that reads go on while writes wait for the database."""
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}

Handler = Callable[[Request, bytes], Response]
Endpoint = Callable[[Request], Awaitable[Response]]
Parsed = TypeVar("Parsed")


class _ShutOutError(PlanWriteError):
    pass


_STATUSES = (
    (_ShutOutError, 403),
    (NotFoundError, 404),
    (TextChangedError, 409),
    (StorageError, 503),
)


def for_anyone(handler: Handler) -> Endpoint:
    return _explained(lambda request: _run(handler, request, _LARGEST_BODY))


async def _run(handler: Handler, request: Request, largest_body: int) -> Response:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > largest_body:
            return _refusal(413, "That is far too long. Shorten it.")
    threads = _WRITING_THREADS if request.method == "POST" else None
    with waiting_from_now():
        return await to_thread.run_sync(handler, request, bytes(body), limiter=threads)


def _explained(work: Endpoint) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        try:
            return await work(request)
        except ClientDisconnect:
            return _refusal(400, "The request was cut short.")
        except PlanWriteError as error:
            status = next((code for kind, code in _STATUSES if isinstance(error, kind)), 400)
            return _refusal(status, error_for(request.cookies, str(error)))

    return endpoint


def for_owner(handler: Handler) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        if not (services().owner_key.admits(request.cookies) and is_own_origin(request)):
            return _refusal(403, "This needs the owner key. Reload the page to enter it.")
        return await for_anyone(handler)(request)

    return endpoint


def for_writers(
    handler: Callable[[Request, bytes, Visitor], Response], largest_body: int = _LARGEST_BODY
) -> Endpoint:
    """For the owner and guests. The handler must check that a guest owns what they ask for."""

    def admit(request: Request) -> Visitor:
        if is_own_origin(request) and (visitor := identify(request.cookies)):
            return visitor
        if is_own_origin(request) and services().owner_key.guest_cookie_name in request.cookies:
            raise _ShutOutError("Your guest link has been revoked. Ask its sender for a new one.")
        raise _ShutOutError(
            "You are no longer signed in. Open your link again, or ask for a new one."
        )

    async def work(request: Request) -> Response:
        # A stranger is refused before any of the body is read.
        visitor = await to_thread.run_sync(admit, request)
        return await _run(lambda _, body: handler(request, body, visitor), request, largest_body)

    return _explained(work)


def error_for(cookies: Mapping[str, str], message: str) -> str:
    """Only the owner sees the paths in a message."""
    return message if services().owner_key.admits(cookies) else without_paths(message)


def parse(shape: TypeAdapter[Parsed], body: bytes) -> Parsed:
    try:
        return shape.validate_python(json.loads(body))
    except (ValueError, RecursionError) as error:
        raise PlanWriteError("The server did not understand that. Reload the page.") from error


def answer(content: object) -> Response:
    return JSONResponse(content, headers=_HEADERS)


def download(name: str, content: str | bytes) -> Response:
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(content, 200, _HEADERS | disposition, "application/octet-stream")


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"message": message}, status, _HEADERS)
