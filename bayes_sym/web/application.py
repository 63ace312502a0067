"""The routes. Each handler validates a request, and passes it to a job in one of the worker pools."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from bayes_sym.grading.course.assignment import Assignment
from bayes_sym.grading.course.assignment_file import load_assignment
from bayes_sym.grading.course.key_check import require_expected_examples
from bayes_sym.io.files import PathLike
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import TimeLimitError
from bayes_sym.web import forms
from bayes_sym.web.bodies import MAX_DOCUMENT_BYTES, read_body, read_fields
from bayes_sym.web.jobs import practice, previews, tools
from bayes_sym.web.pool import QueueFullError, WorkerPool
from bayes_sym.web.rendering import render_html

MAX_WAITING_REQUESTS = 100  # for previews, and again for verdicts
MAX_WAITING_DOCUMENTS = 10  # for derivations, audits and reports
_PREVIEW_WORKER_COUNT = _DOCUMENT_WORKER_COUNT = 2
_DOCUMENT_TIMEOUT_FACTOR = 12  # a document has this many times the timeout of one step
_KILL_MARGIN = 5.0  # seconds for imports and rendering, after which a job that ignores its timeout is killed

Job = Callable[..., dict[str, Any]]


def load_practice(path: PathLike, timeout: float) -> Assignment:
    assignment = load_assignment(path, timeout=timeout)
    require_expected_examples(assignment, path, timeout)
    return assignment.with_hints_by_default()


class Application:
    """Previews, verdicts and documents have separate pools, so that slow work of one kind delays no other."""

    def __init__(self, assignment: Assignment | None, jobs: int, timeout: float) -> None:
        self.timeout = timeout
        routes = self._create_practice_routes(assignment) if assignment else self._create_tool_routes()
        handled_errors = (
            HTTPException,
            InputError,
            QueueFullError,
            TimeLimitError,
            ClientDisconnect,
            ChildProcessError,
        )
        handlers = dict.fromkeys((*handled_errors, Exception), _create_error_response)
        self.router = Starlette(routes=[*routes, *_create_static_routes()], exception_handlers=handlers)
        self.pools = {
            "preview": WorkerPool(_PREVIEW_WORKER_COUNT, MAX_WAITING_REQUESTS, previews.warm_up),
            "verdict": WorkerPool(jobs, MAX_WAITING_REQUESTS, tools.warm_up),
            "document": WorkerPool(0 if assignment else _DOCUMENT_WORKER_COUNT, MAX_WAITING_DOCUMENTS),
        }

    def close(self) -> None:
        for pool in self.pools.values():
            pool.close()

    def _create_tool_routes(self) -> list[Route]:
        pages = {form.name: render_html("tool", form=form) for form in forms.FORMS}
        routes = [_create_fixed_route(f"/{name}", page, "text/html") for name, page in pages.items()]
        for form, preview, job, pool in (
            (forms.CHECK, previews.preview_check, tools.run_check, "verdict"),
            (forms.PROVE, previews.preview_prove, tools.run_prove, "verdict"),
            (forms.DERIVE, previews.preview_derive, tools.run_derive, "document"),
        ):
            names = [field.name for field in form.fields]
            routes.append(_create_post_route(f"/api/{form.name}", partial(self._handle_form, names, pool, job)))
            handle_preview = partial(self._handle_form, names, "preview", preview)
            routes.append(_create_post_route(f"/api/{form.name}/preview", handle_preview))
        return [
            *routes,
            _create_fixed_route("/", pages["check"], "text/html"),
            _create_post_route("/api/audit", self._handle_audit),
            Route("/reports", self._handle_report),
            Route("/reports/{id}", self._handle_report),
        ]

    def _create_practice_routes(self, assignment: Assignment) -> list[Route]:
        routes = [_create_fixed_route("/", render_html("practice", assignment=assignment), "text/html")]
        for number, problem in enumerate(assignment.problems, 1):
            problems = practice.select_problems(assignment, problem)
            names = ["answer", *(practice.get_earlier_field(earlier.id) for earlier in problems[:-1])]
            mark = partial(self._handle_form, names, "verdict", partial(practice.mark_problem, problems))
            preview = partial(self._handle_form, names, "preview", partial(practice.preview_problem, problem))
            routes.append(_create_post_route(f"/api/problems/{number}", mark))
            routes.append(_create_post_route(f"/api/problems/{number}/preview", preview))
        return routes

    async def _handle_form(self, names: list[str], pool: str, job: Job, request: Request) -> Response:
        return _create_json_response(await self._run_job(pool, job, await read_fields(request, names)))

    async def _handle_audit(self, request: Request) -> Response:
        name, data = request.query_params.get("name", "document.md"), await read_body(request, MAX_DOCUMENT_BYTES)
        return _create_json_response(await self._run_job("document", tools.run_audit, name, data))

    async def _handle_report(self, request: Request) -> Response:
        reply = await self._run_job("document", tools.render_report_page, request.path_params.get("id"))
        return HTMLResponse(reply["html"], reply["status"])

    async def _run_job(self, pool: str, job: Job, *args: object) -> dict[str, Any]:
        timeout = previews.TIMEOUT if pool == "preview" else self.timeout
        factor = _DOCUMENT_TIMEOUT_FACTOR if pool == "document" else 2
        return await self.pools[pool].call(job, *args, timeout, timeout=factor * timeout + _KILL_MARGIN)


def _create_post_route(path: str, handler: Callable[..., Any]) -> Route:
    return Route(path, handler, methods=["POST"], name=path)


def _create_fixed_route(path: str, text: str, media_type: str) -> Route:
    async def handle_request(_: Request) -> Response:
        return Response(text, media_type=media_type)

    return Route(path, handle_request)


def _create_static_routes() -> list[Route]:
    templates = files("bayes_sym.templates")
    style = "".join(templates.joinpath(name).read_text("utf-8") for name in ("base.css", "web/page.css"))
    script = templates.joinpath("web/page.js").read_text("utf-8")
    return [
        _create_fixed_route("/page.css", style, "text/css"),
        _create_fixed_route("/page.js", script, "text/javascript"),
    ]


def _create_json_response(record: dict[str, Any], status: int = 200) -> Response:
    return Response(json.dumps(record), status, media_type="application/json")  # ASCII, so lone surrogates encode


async def _create_error_response(_: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            status, message = error.status_code, error.detail
        case InputError() | ClientDisconnect():
            status, message = 400, str(error)
        case QueueFullError():
            status, message = 503, "the server is busy; try again in a moment"
        case TimeLimitError():
            status, message = 422, "the time limit was reached"
        case ChildProcessError():
            status, message = 500, f"{error}; try again"
        case _:
            status, message = 500, "an internal error of bayes-sym; the server's log has the details"
    return _create_json_response({"error": message}, status)
