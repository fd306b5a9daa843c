"""The addresses of `vidsum open`. Pages and results lie under /TOKEN/pages/, as they do in the folder."""

import logging
import mimetypes
import secrets
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from operator import methodcaller
from pathlib import PurePosixPath
from urllib.parse import quote

import uvicorn
from pydantic import BaseModel, Field, FiniteFloat, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import (
    FileResponse,
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from vidsum_core.archive.manifest import PAGE_NAME, read_manifest
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.text import printable
from vidsum_core.editor.access import LOOPBACK, Access
from vidsum_core.editor.editable import Change, Editable
from vidsum_core.editor.previews import PIECE_SECONDS, converted_piece
from vidsum_core.editor.searching import hits
from vidsum_core.editor.workspace import NotReadyError, Workspace
from vidsum_core.outputs.pages.archive_page import served_archive_page
from vidsum_core.outputs.pages.templating import fill
from vidsum_core.outputs.stored_marks import change_marks, marked_contents
from vidsum_core.runner.faults import explained

_SEARCH_WAIT_SECONDS = 0.5


class Asked(BaseModel):
    """All that an address can say."""

    path: str = ""  # under the output folder
    stored: bool = False  # the page as it lies on disk
    page: str = ""
    layout: str | None = None  # of the timeline that the page shows
    index: int = Field(0, ge=0)  # of a source
    piece: int = 0
    start: FiniteFloat = 0
    end: FiniteFloat = 0
    text: str | None = None
    body: bytes = b""


@dataclass(frozen=True)
class Answers:
    space: Workspace
    api: str

    def pages(self, asked: Asked) -> Response:
        path, out, reels = PurePosixPath(asked.path), self.space.out, self.space.reel_pages()
        if asked.path == PAGE_NAME:
            if not (rows := read_manifest(out).values()) and len(reels) == 1:
                return RedirectResponse(quote(reels[0]))
            return HTMLResponse(served_archive_page(rows, marked_contents(out), reels, self.api))
        if asked.stored or not (path.name == PAGE_NAME or asked.path in reels):
            # A stored page runs apart from ours, so that a folder from somebody else gets no say here.
            apart = {"Content-Security-Policy": "sandbox allow-scripts allow-downloads"}
            return FileResponse(
                self.space.result(asked.path), headers=apart if path.suffix in (".html", ".xml") else None
            )
        page = asked.path.removesuffix(f"/{PAGE_NAME}")
        try:
            editable = self.space.editable(page)
            state = self._state(page, editable)
        except VidsumError as error:
            waits = isinstance(error, NotReadyError)
            notice = fill(
                "notice.html",
                path=PurePosixPath(page),
                depth=len(path.parts) - 1,
                text=printable(str(error)),
                waits=waits,
                data={},
            )
            return HTMLResponse(notice, headers={"Refresh": "1"} if waits else None)
        data = {"api": self.api, "page": page, "pieceSeconds": PIECE_SECONDS, "state": state, "stills": []}
        return HTMLResponse(editable.html(data | {"parts": state["parts"], "videoFile": state["videoFile"]}))

    def state(self, asked: Asked) -> Response:
        return JSONResponse(self._state(asked.page, self.space.editable(asked.page)))

    def change(self, asked: Asked) -> Response:
        editable = self._editable_with(asked)
        undo = editable.change(Change.model_validate_json(asked.body)).model_dump(exclude_unset=True)
        return JSONResponse({"undo": undo, "state": self._state(asked.page, editable)})

    def render(self, asked: Asked) -> Response:
        self.space.workers.start(asked.page, self.space.editable(asked.page).render)
        return self.state(asked)

    def still(self, asked: Asked) -> Response:
        editable = self._editable_with(asked)
        return Response(explained(lambda: editable.still(asked.start, asked.end)), media_type="image/jpeg")

    def source(self, asked: Asked) -> Response:
        file = self._editable_with(asked).footage(asked.index)[0].file
        if file.under_url:
            raise FileNotFoundError("a remote source comes only in converted pieces")
        kind = mimetypes.guess_type(file.path)[0] or ""
        return FileResponse(file.path, media_type=kind if kind.startswith("video/") else "video/mp4")

    def piece(self, asked: Asked) -> Response:
        footage = self._editable_with(asked).footage(asked.index)[0]
        return Response(explained(lambda: converted_piece(footage, asked.piece)), media_type="video/mp4")

    def search(self, asked: Asked) -> Response:
        like = (asked.page, asked.start) if asked.page else None
        task = self.space.searches.follow(
            (asked.text, like),
            lambda tell: hits(self.space.options, asked.text, like, tell),
            _SEARCH_WAIT_SECONDS,
        )
        if task.error:
            raise VidsumError(task.error)
        return JSONResponse({"share": task.share, "hits": task.result})

    def keep(self, asked: Asked) -> Response:
        """For a hit of a search, whose video need not be open."""
        for marking in Change.model_validate_json(asked.body).marks:
            change_marks(self.space.out, self.space.content_of(asked.page), methodcaller("marked", *marking))
        return JSONResponse({})

    def _editable_with(self, asked: Asked) -> Editable:
        editable = self.space.editable(asked.page)
        if asked.layout not in (None, editable.layout):
            raise VidsumError("a run has changed the sources: reload the page")
        if asked.index >= len(editable.sources):
            raise FileNotFoundError(f"there is no source {asked.index}")
        return editable

    def _state(self, page: str, editable: Editable) -> dict[str, object]:
        # The task comes first, so that one that has ended is never shown beside the files from before it.
        task = self.space.workers.tasks.get(page)
        share = (task.share or 0) if task and not task.ended.is_set() else None
        state = editable.state()
        return state | {"render": {"share": share, "error": task and not state["isRendered"] and task.error}}


def editor_app(space: Workspace, token: str) -> ASGIApp:
    answers = Answers(space, f"/{token}/api/")
    reading = answers.state, answers.still, answers.source, answers.piece, answers.search
    writing = answers.change, answers.render, answers.keep
    routes = [
        Route("/", RedirectResponse(f"/{token}/pages/{PAGE_NAME}")),
        Route("/pages/{path:path}", _endpoint(answers.pages)),
        *(Route(f"/api/{answer.__name__}", _endpoint(answer)) for answer in reading),
        *(Route(f"/api/{answer.__name__}", _endpoint(answer), methods=["POST"]) for answer in writing),
    ]
    return Access(Starlette(routes=[Mount(f"/{token}", routes=routes)]), token)


def serve(space: Workspace, on_ready: Callable[[str], None]) -> None:
    """Until it is interrupted. `on_ready` is given the address."""
    token, port = secrets.token_urlsafe(18), space.options.port
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise VidsumError(f"cannot listen on port {port} ({error.strerror}): choose another --port") from None
    # A player may hold a source open for hours, so stopping does not wait for answers to end.
    config = uvicorn.Config(
        editor_app(space, token),
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    logging.getLogger("uvicorn.error").addFilter(
        lambda _: not server.should_exit
    )  # it reports each that it cuts
    with listener:
        on_ready(f"http://{LOOPBACK}:{listener.getsockname()[1]}/{token}/")
        try:
            server.run([listener])
        finally:
            space.workers.stop()
            space.searches.stop()


def _endpoint(answer: Callable[[Asked], Response]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            asked = Asked.model_validate(
                {**request.query_params, **request.path_params, "body": await request.body()}
            )
            return await run_in_threadpool(answer, asked)
        except ValidationError as error:
            problem = error.errors()[0]
            return PlainTextResponse(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}", 400)
        except (VidsumError, OSError) as error:
            return PlainTextResponse(
                printable(str(error)), 404 if isinstance(error, FileNotFoundError) else 400
            )

    return endpoint
