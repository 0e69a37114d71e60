"""Turn a template, a file or a refusal into a response."""

import logging
import math
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Annotated, Any
from urllib.parse import quote, urlencode

from fastapi import Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from jinja2 import ChoiceLoader, PackageLoader
from starlette.exceptions import HTTPException

from autograder.actions.upload import Closed, TooSoon, UploadTooLarge
from autograder.errors import CourseError, UserError
from autograder.gradebook.decisions import Conflict
from autograder.integrations.lti.admission import Dropped
from autograder.integrations.lti.tool import LtiError, Unavailable
from autograder.reports import pages
from autograder.web.advice import Adviser
from autograder.words import count

log = logging.getLogger(__name__)
ROWS = 100
PageNumber = Annotated[int, Query(ge=1)]
STATUSES = {
    Conflict: 409,
    Closed: 403,
    Dropped: 403,
    TooSoon: 429,
    UploadTooLarge: 413,
    LtiError: 400,
    Unavailable: 502,
}
HEADINGS = {
    401: "Please sign in",
    403: "That is not allowed",
    404: "There is no such page",
    409: "Nothing was changed",
    413: "That is too large",
    429: "Not so fast",
    502: "The LMS is not answering",
}
templates = pages.templates.overlay(
    loader=ChoiceLoader([PackageLoader("autograder.web"), PackageLoader("autograder.reports")]),
    # Or a line that ends in a condition would run into the next.
    trim_blocks=False,
)


@dataclass
class RefusedForm:
    """Why a form was not taken. It is shown on that form, with what was typed."""

    form: str
    message: str
    typed: dict[str, str]
    is_shown: bool = False

    def show(self) -> str:
        self.is_shown = True
        return self.message


def on_error(request: Request, form: str, show: Callable[[], Response]) -> None:
    """Name the form that is being handled, and how to draw its page again."""
    request.state.form = form, show


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    site = request.app.state.site
    settings = site.course.settings

    def when(moment: datetime, seconds: bool = False) -> str:
        local = settings.local(moment)
        return f"{local:%a} {local.day} {local:%b %Y, %H:%M{':%S' if seconds else ''} %Z}"

    base, visitor = request.scope["root_path"], request.state.visitor
    refusal = request.state.refusal
    html = templates.get_template(template).render(
        base=base,
        path=request.url.path.removeprefix(base),
        query=request.query_params,
        visitor=visitor,
        is_reply=request.method == "POST",
        notice=request.state.notice,
        course_error=site.versions.error,
        refusal=refusal,
        typed=lambda form: refusal.typed if refusal and refusal.form == form else {},
        once=secrets.token_urlsafe(12),
        advice=Adviser(settings.assignments, base, bool(visitor and visitor.is_instructor)),
        student_page=lambda *whose: base + student_path(*whose),
        settings=settings,
        when=when,
        now=datetime.now(UTC),
        count=count,
        **values,
    )
    return HTMLResponse(html, status)


def paged(rows: Sequence[Any], number: int) -> dict[str, Any]:
    last = max(1, math.ceil(len(rows) / ROWS))
    number = min(number, last)
    return {"rows": rows[(number - 1) * ROWS : number * ROWS], "number": number, "last": last}


def student_path(assignment: str, student: str) -> str:
    """Of the staff's page about one student's work."""
    return f"/staff/assignments/{assignment}/student?{urlencode({'student': student})}"


def typed_number(text: str, what: str = "points") -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise UserError(f"Give the {what} as a number, not {text!r}.") from None


def redirect(request: Request, path: str) -> RedirectResponse:
    return RedirectResponse(request.scope["root_path"] + path, 303)


def download(name: str, data: bytes) -> Response:
    """Never shown by the browser, since a student's file may be a web page."""
    disposition = f"attachment; filename*=UTF-8''{quote(name.split('/')[-1], safe='')}"
    headers = {"Content-Disposition": disposition}
    return Response(data, media_type="application/octet-stream", headers=headers)


def error_page(request: Request, error: Exception) -> Response:
    status, message = 400, "The address or the form is not as this page expects."
    if isinstance(error, HTTPException):
        status = error.status_code
        message = "" if error.detail == HTTPStatus(status).phrase else error.detail
    elif isinstance(error, UserError):
        status, message = STATUSES.get(type(error), 400), str(error)
    visitor, response = request.state.visitor, None
    if isinstance(error, CourseError) and visitor and visitor.role == "student":
        # It may quote the solution.
        log.error("A student met a fault in the course: %s", error)
        status, message = 503, "The course has a fault, which is not yours. Tell the staff."
    if isinstance(error, UserError) and request.state.form:
        form, show = request.state.form
        request.state.refusal = RefusedForm(form, message, request.state.typed)
        # What the page was about may be gone too.
        with suppress(UserError, HTTPException):
            response = show()
        request.state.refusal = None
    heading = HEADINGS.get(status, "That did not work")
    response = response or page(request, "message.html", heading=heading, message=message)
    response.status_code = status
    if isinstance(error, TooSoon):
        response.headers["Retry-After"] = str(error.seconds)
    return response
