import json
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from autograder.course.layout import load_course
from autograder.demo.notebooks import code_cell
from autograder.gradebook.database import URL_VARIABLE, Gradebook
from autograder.grading.pool import GraderPool
from autograder.integrations.lti import tool
from autograder.web import site
from autograder.web.course_versions import CourseVersions
from tests.integrations.lti.stand_ins import Canvas, Moodle
from tests.support import COURSE, chromium
from tests.web.harness import AtOnce, SharedPool, course_with, local_client, parsed_key, running


@pytest.fixture(autouse=True)
def one_key(monkeypatch):
    """Checking a key, and loading the machine's certificates, take longer than most tests."""
    monkeypatch.setattr(tool, "RSAKey", SimpleNamespace(import_key=lambda *_: parsed_key()))
    monkeypatch.setattr(tool, "httpx", SimpleNamespace(**vars(httpx) | {"Client": local_client}))


@pytest.fixture(scope="session")
def shared_pool():
    with GraderPool(COURSE, jobs=1) as pool:
        yield SharedPool(pool)


@pytest.fixture(scope="module")
def playwright():
    """Not for the session: while it runs, no other test can start an event loop."""
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright):
    with playwright.chromium.launch(executable_path=chromium()) as browser:
        yield browser


@pytest.fixture
def book(tmp_path, request, monkeypatch):
    if getattr(request, "param", "sqlite") == "postgresql":
        monkeypatch.setenv(URL_VARIABLE, request.getfixturevalue("postgres")())
    with Gradebook(tmp_path / "gradebook", create=True) as book:
        yield book


@pytest.fixture
def serve(book, shared_pool, monkeypatch):
    """Starts a server. The arguments are the course's and the assignment's settings."""
    monkeypatch.setattr(site, "POLL_SECONDS", 0.1)
    monkeypatch.setattr(site, "REST_FACTOR", 0)
    # Nobody edits this course.
    monkeypatch.setattr(site.Site, "_follow", lambda _: 60)
    monkeypatch.setattr(CourseVersions, "is_behind", False)
    with ExitStack() as stack:
        yield lambda *course, **assignment: stack.enter_context(
            running(course_with(*course, **assignment), book, shared_pool)
        )


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def serve_desk(desk, book, nothing_is_sent_unasked):
    """Starts a server on the desk's course and its stand-in engine. Call `follow` after an edit."""
    # So that pages find a handout and a solution to read.
    for name in "hw", "later":
        desk.file(f"assignments/{name}.ipynb", json.dumps({"cells": [code_cell("pass")]}))
    desk.file("solutions/later/solution.py", "")
    with ExitStack() as stack:

        def start(*policy, opened=True, **assignments):
            desk.set_course(*policy, **assignments)
            return stack.enter_context(running(load_course(desk.folder), book, AtOnce, opened))

        yield start


@pytest.fixture
def canvas():
    with Canvas() as lms:
        yield lms


@pytest.fixture
def moodle():
    with Moodle() as lms:
        yield lms


@pytest.fixture(params=["canvas", "moodle"])
def lms(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def nothing_is_sent_unasked(monkeypatch):
    """The test calls `server.send` instead."""
    monkeypatch.setattr(site.Site, "_repeat", lambda *_: None)
