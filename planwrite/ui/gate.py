"""Checks on every request: the origin of a websocket, and a key in a link."""

from urllib.parse import parse_qs, urlencode, urlsplit

from starlette.requests import HTTPConnection, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from planwrite import settings
from planwrite.ui.services import services

_A_YEAR = 365 * 24 * 3600
_LONGEST_KEY = 4096


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = self._app
        if scope["type"] == "websocket" and not is_own_origin(HTTPConnection(scope)):
            handler = WebSocketClose(1008)
        elif scope["type"] == "http" and "key" in HTTPConnection(scope).query_params:
            handler = _trade_key_for_cookie(HTTPConnection(scope))
        await handler(scope, receive, send)


def is_own_origin(connection: HTTPConnection) -> bool:
    """Streamlit's own check trusts every port of localhost, and asks an outside service."""
    origin = connection.headers.get("origin")
    own = {connection.headers.get("host"), urlsplit(settings.public_url()).netloc} - {""}
    return origin is None or origin.partition("://")[2] in own


async def unlock(request: Request) -> Response:
    """Takes a pasted key, or the whole link that carries it."""
    if not 0 < int(request.headers.get("content-length", 0)) <= _LONGEST_KEY:
        return Response(status_code=403)
    pasted = (await request.body()).decode(errors="replace").strip()
    attempts = [pasted, *parse_qs(pasted.partition("?")[2]).get("key", [])]
    if not any(map(services().owner_key.matches, attempts)):
        return Response(status_code=403)
    return _remember(request, Response(status_code=204))


def _trade_key_for_cookie(connection: HTTPConnection) -> Response:
    """The key leaves the address bar, so that a copied link or a screenshot cannot leak it."""
    rest = urlencode([pair for pair in connection.query_params.multi_items() if pair[0] != "key"])
    page = connection.url.path.rpartition("/")[2]
    response = RedirectResponse(f"./{page}?{rest}".rstrip("?"), status_code=303)
    if services().owner_key.matches(connection.query_params["key"]):
        _remember(connection, response)
    return response


def _remember(connection: HTTPConnection, response: Response) -> Response:
    key = services().owner_key
    secure = connection.url.scheme == "https"
    response.set_cookie(key.cookie_name, key.cookie_value, _A_YEAR, httponly=True, secure=secure)
    return response
