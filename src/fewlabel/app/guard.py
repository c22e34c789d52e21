"""Who may talk to the server: only the browser that was given its address, as in Jupyter Server."""

import secrets
from dataclasses import dataclass, field

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fewlabel.messages import Voice, _, speaking

HOST = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Access:
    """The secrets of one server.

    A browser cannot add a token when it loads a script, so the page's own files take a cookie. A
    cookie also goes to every other port of this machine, so it opens nothing else.
    """

    port: int
    token: str = field(default_factory=lambda: secrets.token_hex(24))
    cookie: str = field(default_factory=lambda: secrets.token_hex(24))

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.port}/?token={self.token}"

    @property
    def cookie_name(self) -> str:
        return f"fewlabel-{self.port}"

    def admits(self, request: Request) -> bool:
        host = request.headers.get("host")
        if host not in (f"{HOST}:{self.port}", f"localhost:{self.port}"):
            return False  # another site's name, pointed at this machine
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return False
        in_header = request.headers.get("authorization", "").removeprefix("token ")
        if _is(in_header or request.query_params.get("token", ""), self.token):
            return True
        is_own_file = request.scope["path"].startswith("/static/")
        return is_own_file and _is(request.cookies.get(self.cookie_name, ""), self.cookie)


class Guard:
    """Stands before every route, and gives each request the server's voice."""

    def __init__(self, app: ASGIApp, access: Access, voice: Voice) -> None:
        self._app, self._access, self._voice = app, access, voice

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        with speaking(self._voice):
            app = self._app
            if not self._access.admits(Request(scope)):
                app = PlainTextResponse(_("Open the whole address that fewlabel printed."), 403)
            await app(scope, receive, send_with_headers)


def _is(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
