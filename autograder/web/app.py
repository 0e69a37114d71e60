"""Put the pages together, and serve them."""

import socket
from collections.abc import Callable
from datetime import timedelta
from http import HTTPMethod
from pathlib import Path

import uvicorn
from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from autograder.account import account_name
from autograder.actions.links import Visitor, make_links
from autograder.course.layout import Course
from autograder.errors import UserError
from autograder.gradebook.database import Gradebook
from autograder.grading.pool_options import Workers
from autograder.web import (
    class_pages,
    delivery_pages,
    file_pages,
    grading_pages,
    link_pages,
    lms_pages,
    lti_pages,
    marking_pages,
    quiz_pages,
    record_pages,
    roster_pages,
    sessions,
    student_pages,
    term_pages,
)
from autograder.web.rendering import error_page
from autograder.web.repeated_forms import RepeatedForms
from autograder.web.request_guard import Guard
from autograder.web.site import Site, only_server

STAFF_PAGES = (
    *(term_pages, class_pages, record_pages, marking_pages, delivery_pages),
    *(grading_pages, file_pages, roster_pages, link_pages, lms_pages),
)
# The printed link may stay in a log.
PRINTED_LINK_LIFE = timedelta(days=1)


def _no_such_page() -> None:
    """Only staff get this far. Anyone else is refused, whether or not the page exists."""
    raise HTTPException(404)


def create_app() -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    for pages in sessions, student_pages, quiz_pages, lti_pages, *STAFF_PAGES:
        app.include_router(pages.routes)
    app.add_api_route(
        "/staff{rest:path}",
        _no_such_page,
        methods=[*HTTPMethod],
        dependencies=[Depends(sessions.staff)],
    )
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for refusal in HTTPException, UserError, RequestValidationError:
        app.add_exception_handler(refusal, error_page)
    app.add_middleware(Guard)
    app.add_middleware(RepeatedForms)
    return app


def create_server(app: FastAPI, site: Site) -> uvicorn.Server:
    app.state.site = site
    # There is no access log, because addresses hold sign-in links.
    options = uvicorn.Config(
        app, log_level="warning", access_log=False, timeout_graceful_shutdown=5
    )
    return uvicorn.Server(options)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise UserError(f"Cannot listen on {host}:{port} ({error}). Try another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(
    course: Course,
    book: Gradebook,
    workers: Workers,
    listener: socket.socket,
    url: str,
    ready: Callable[[str], None],
) -> None:
    """Run until a signal comes. `ready` is given an instructor's sign-in link."""
    with only_server(book):
        site = Site(course, book, workers, url)
        with site.working():
            host = Visitor("staff", account_name(), is_instructor=True, is_host=True)
            with book.writing() as db:
                [link] = make_links(db, url, [host], PRINTED_LINK_LIFE)
            server = create_server(create_app(), site)
            ready(link)
            server.run([listener])
