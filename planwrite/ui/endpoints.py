"""Turn a plain function into an HTTP endpoint with access, size limits and readable errors."""

import json
from collections.abc import Awaitable, Callable
from typing import TypeVar
from urllib.parse import quote

from pydantic import TypeAdapter
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from planwrite.errors import NotFoundError, PlanWriteError
from planwrite.store.database import StorageError
from planwrite.ui.gate import is_own_origin
from planwrite.ui.services import services
from planwrite.ui.visitor import Visitor, identify

_LARGEST_BODY = 100_000
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}

Handler = Callable[[Request, bytes], Response]
Endpoint = Callable[[Request], Awaitable[Response]]
Parsed = TypeVar("Parsed")


def for_anyone(handler: Handler) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        try:
            body = b""
            async for chunk in request.stream():
                body += chunk
                if len(body) > _LARGEST_BODY:
                    return _refusal(413, "That text is far too long for one field. Shorten it.")
            return await run_in_threadpool(handler, request, body)
        except ClientDisconnect:
            return _refusal(400, "The request was cut short.")
        except NotFoundError as error:
            return _refusal(404, str(error))
        except StorageError as error:
            return _refusal(503, str(error))
        except PlanWriteError as error:
            return _refusal(400, str(error))

    return endpoint


def for_owner(handler: Handler) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        if not (services().owner_key.admits(request.cookies) and is_own_origin(request)):
            return _refusal(403, "This needs the owner key. Reload the page to enter it.")
        return await for_anyone(handler)(request)

    return endpoint


def for_writers(handler: Callable[[Request, bytes, Visitor], Response]) -> Endpoint:
    """The owner and guests. The handler must keep a guest to what is theirs."""

    def checked(request: Request, body: bytes) -> Response:
        if is_own_origin(request) and (visitor := identify(request.cookies)):
            return handler(request, body, visitor)
        return _refusal(403, "This needs the owner key, or a guest link that has not been revoked.")

    return for_anyone(checked)


def parse(shape: TypeAdapter[Parsed], body: bytes) -> Parsed:
    try:
        return shape.validate_python(json.loads(body))
    except (ValueError, RecursionError) as error:
        raise PlanWriteError("The server did not understand that. Reload the page.") from error


def answer(content: object) -> Response:
    return JSONResponse(content, headers=_HEADERS)


def download(name: str, content: str) -> Response:
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(content, 200, _HEADERS | disposition, "application/octet-stream")


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"message": message}, status, _HEADERS)
