"""Checks on every request: who is asking, a key in a link, and the origin of a websocket."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import parse_qs, urlencode, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from planwrite import settings
from planwrite.server.guests import holder_of
from planwrite.server.services import services
from planwrite.store.database import StorageError

_A_YEAR = 365 * 24 * 3600
_LONGEST_KEY = 4096
_SECRETS = {"key", "guest"}
_OWNER_FILES = re.compile(r"/_stcore/upload_file/|(?<!/static)/media/")
"""Paths for the owner only. Streamlit itself lets anyone upload and download there."""
_HOST_CONFIG = {"allowedOrigins": [], "blockErrorDialogs": True}
"""Streamlit's "Connection error" dialog would take the cursor from a writer in mid-sentence."""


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


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = self._app
        if scope["type"] == "websocket" and not is_own_origin(HTTPConnection(scope)):
            handler = WebSocketClose(1008)
        elif scope["type"] == "http":
            connection = HTTPConnection(scope)
            if connection.query_params.keys() & _SECRETS:
                handler = await run_in_threadpool(_trade_key_for_cookie, connection)
            elif scope["path"].endswith("/_stcore/host-config"):
                handler = JSONResponse(_HOST_CONFIG, headers={"Cache-Control": "no-cache"})
            elif _OWNER_FILES.search(scope["path"]) and not _is_owner(connection):
                handler = Response(status_code=403)
        await handler(scope, receive, send)


def is_own_origin(connection: HTTPConnection) -> bool:
    """Streamlit's own check trusts every port of localhost, and asks an outside service."""
    origin = connection.headers.get("origin")
    own_hosts = {connection.headers.get("host"), urlsplit(settings.public_url()).netloc} - {""}
    return origin is None or origin.partition("://")[2] in own_hosts


async def unlock(request: Request) -> Response:
    """Takes a pasted key, or the whole link that carries it."""
    if not 0 < int(request.headers.get("content-length", 0)) <= _LONGEST_KEY:
        return Response(status_code=403)
    pasted = (await request.body()).decode(errors="replace").strip()
    attempts = [pasted, *parse_qs(pasted.partition("?")[2]).get("key", [])]
    if not any(map(services().owner_key.matches, attempts)):
        return Response(status_code=403)
    return _remember_owner(request, Response(status_code=204))


def _trade_key_for_cookie(connection: HTTPConnection) -> Response:
    """The key leaves the address bar, so that a copied link or a screenshot cannot leak it."""
    rest = urlencode(
        [pair for pair in connection.query_params.multi_items() if pair[0] not in _SECRETS]
    )
    page = connection.url.path.rpartition("/")[2]
    response = RedirectResponse(f"./{page}?{rest}".rstrip("?"), status_code=303)
    key, token = services().owner_key, connection.query_params.get("guest")
    if key.matches(connection.query_params.get("key", "")):
        _remember_owner(connection, response)
    elif token is not None:
        database, name = services().database, key.guest_cookie_name
        try:
            if holder_of(database, token):
                _set_cookie(connection, response, name, token)
            elif not holder_of(database, connection.cookies.get(name, "")):
                _set_cookie(connection, response, name, "none")  # The locked page then says why.
        except StorageError as error:
            return PlainTextResponse(str(error), 503)
    return response


def _is_owner(connection: HTTPConnection) -> bool:
    return services().owner_key.admits(connection.cookies)


def _remember_owner(connection: HTTPConnection, response: Response) -> Response:
    key = services().owner_key
    _set_cookie(connection, response, key.cookie_name, key.cookie_value)
    return response


def _set_cookie(connection: HTTPConnection, response: Response, name: str, value: str) -> None:
    """Behind a proxy, the cookie is limited to the app's path, and to HTTPS if that is in use."""
    public = urlsplit(settings.public_url())
    is_public = connection.headers.get("host") == public.netloc
    path = f"{public.path}/" if is_public else "/"
    secure = "https" in (connection.url.scheme, is_public and public.scheme)
    response.set_cookie(name, value, _A_YEAR, path=path, httponly=True, secure=secure)
