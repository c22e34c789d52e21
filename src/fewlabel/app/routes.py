"""What the page can ask of the server. No route takes a path."""

import asyncio
import json
import re
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from fewlabel.app.actions import ACTIONS
from fewlabel.app.guard import Access
from fewlabel.errors import InputError
from fewlabel.messages import Message, _, current_voice, printable
from fewlabel.session.download import KINDS, download
from fewlabel.session.pictures import picture
from fewlabel.session.workspace import Workspace

STATIC = Path(__file__).with_name("static")
MOST_UPLOAD_BYTES, _MOST_ACTION_BYTES = 200_000_000, 2_000_000
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}
_LONGEST_WAIT, _GLANCE = 20, 0.03  # seconds
_PHRASE = re.compile(r'\b_\(\s*("(?:[^"\\]|\\.)*")')
_NOT_STORED = 507


def application(workspace: Workspace, access: Access, is_ending: Callable[[], bool]) -> Starlette:
    async def page(request: Request) -> Response:
        response = HTMLResponse((STATIC / "index.html").read_bytes())
        response.set_cookie(
            access.cookie_name, access.cookie, path="/static", httponly=True, samesite="strict"
        )
        return response

    async def view(request: Request) -> Response:
        """The state, as soon as it is newer than the version ``after``."""
        after, end = _whole(request, "after"), time.monotonic() + _LONGEST_WAIT
        while workspace.version == after and time.monotonic() < end and not is_ending():
            await asyncio.sleep(_GLANCE)
        return JSONResponse(await run_in_threadpool(workspace.view, _whole(request, "row")))

    async def act(request: Request) -> Response:
        if (action := ACTIONS.get(request.path_params["name"])) is None:
            return Response(status_code=404)
        body = await _body(request, _MOST_ACTION_BYTES)
        try:
            return JSONResponse(await run_in_threadpool(action, workspace, **json.loads(body)))
        except InputError:
            raise
        except (TypeError, ValueError, LookupError, AttributeError, OverflowError) as error:
            raise InputError(Message("bad_request", cause=error)) from error

    async def upload(request: Request) -> Response:
        data = await _body(request, MOST_UPLOAD_BYTES)
        await run_in_threadpool(workspace.take_upload, request.query_params.get("name", ""), data)
        return JSONResponse(None)

    def result(request: Request) -> Response:
        if (kind := request.path_params["kind"]) not in KINDS:
            return Response(status_code=404)
        name, data = download(workspace.labeling, kind)
        disposition = f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"
        return Response(data, 200, {"Content-Disposition": disposition}, "application/octet-stream")

    def image(request: Request) -> Response:
        row, is_small = request.path_params["row"], "small" in request.query_params
        data = picture(workspace.labeling.sheet, row, is_small=is_small)
        return Response(data, media_type="image/jpeg") if data else Response(status_code=404)

    routes = [
        Route("/", page),
        Route("/static/{name}", _own_file),
        Route("/api/phrases", _phrases),
        Route("/api/view", view),
        Route("/api/image/{row:int}", image),
        Route("/api/upload", upload, methods=["POST"]),
        Route("/api/download/{kind}", result, methods=["POST"]),
        Route("/api/do/{name}", act, methods=["POST"]),
    ]
    handlers = {
        InputError: _refusal,
        OSError: _refusal,
        ClientDisconnect: lambda *ignored: Response(),
    }
    return Starlette(routes=routes, exception_handlers=handlers)


@cache
def _own_files() -> dict[str, Path]:
    return {file.name: file for file in STATIC.iterdir() if file.suffix in _MEDIA_TYPES}


async def _own_file(request: Request) -> Response:
    if (file := _own_files().get(request.path_params["name"])) is None:
        return Response(status_code=404)
    return Response(file.read_bytes(), media_type=_MEDIA_TYPES[file.suffix])


async def _phrases(request: Request) -> Response:
    """Each phrase that a script marks, in the server's language."""
    scripts = (file.read_text("utf-8") for file in _own_files().values())
    phrases = (json.loads(found) for script in scripts for found in _PHRASE.findall(script))
    language = current_voice().language.replace("_", "-")
    return JSONResponse({"language": language, "phrases": {text: _(text) for text in phrases}})


async def _body(request: Request, most: int) -> bytes:
    body, declared = bytearray(), int(request.headers.get("content-length", 0))
    if declared <= most:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                break
    if max(declared, len(body)) > most:
        raise InputError(Message("upload_too_large", megabytes=most // 1_000_000))
    return bytes(body)


def _whole(request: Request, name: str) -> int | None:
    text = request.query_params.get(name, "")
    return int(text) if re.fullmatch(r"[0-9]{1,15}", text) else None


def _refusal(request: Request, error: Exception) -> Response:
    """A request that could not be stored is worth sending again; any other is not."""
    if not isinstance(error, InputError):
        error = InputError(Message("system_error", cause=error))
    status = _NOT_STORED if error.code == "answers_not_saved" else 400
    return JSONResponse({"error": printable(str(error))}, status)
