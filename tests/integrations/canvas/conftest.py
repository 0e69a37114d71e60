from types import SimpleNamespace

import pytest

from autograder.actions.grade_attempts import grade_attempts
from autograder.demo.notebooks import as_bytes
from autograder.gradebook.database import Gradebook
from autograder.grading.fingerprint import fingerprint
from autograder.integrations.canvas import client
from autograder.integrations.canvas.assignment import CanvasAssignment
from autograder.integrations.canvas.pull import pull as pull_into
from tests.integrations.canvas.stand_in import TOKEN, Canvas
from tests.support import COURSE, LOGISTIC, solved

MONDAY, FRIDAY = "2026-03-02T21:15:07Z", "2026-03-06T09:00:00Z"
# Worth 90 and 82 of the 90 automatic points.
RIGHT = {"logistic.ipynb": as_bytes(solved())}
WEAKER = {"logistic-1.ipynb": as_bytes(solved(predict=None))}


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(client, "sleep", taken.append)
    return taken


@pytest.fixture
def canvas(monkeypatch, pauses):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    stand_in = Canvas()
    yield stand_in
    stand_in.close()
    assert not stand_in.breaches


@pytest.fixture
def remote(canvas):
    with CanvasAssignment(f"{canvas.address}?module_item_id=8") as opened:
        yield opened


@pytest.fixture
def book(tmp_path):
    with Gradebook(tmp_path / "gradebook", create=True) as opened:
        yield opened


@pytest.fixture
def pull(book, remote, grader):
    """Pull, and grade with the tests' warm grader."""
    pool = SimpleNamespace(grade=lambda id, works, lull: ((w, grader.grade(id, w)) for w in works))

    def run():
        done = pull_into(book, COURSE, LOGISTIC, remote)
        grade_attempts(book, LOGISTIC, fingerprint(COURSE, LOGISTIC), lambda: pool, lambda *_: None)
        return done

    return run
