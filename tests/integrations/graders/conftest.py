"""An instructor's own course, generated work for it, and the scores of `autograder grade`."""

import os
import re

import pytest

from autograder.course.layout import load_course
from tests.integrations.graders.support import Classroom, succeed
from tests.support import COURSE, autograder

ASSIGNMENTS = (
    [a.id for a in COURSE.notebook_assignments()] if os.environ.get("EXPORT_ALL") else ["logistic"]
)


@pytest.fixture(scope="session", params=ASSIGNMENTS)
def room(request, tmp_path_factory):
    """Its first question has other points than the packaged course's, so a mix-up shows."""
    folder = tmp_path_factory.mktemp("own") / "course"
    succeed(autograder("init", folder))
    settings = folder / "course.yml"
    first_question = rf"(?s)(\n  {request.param}:\n)(.*?questions:\n +\w+:) \d+"
    rules = "    attempts: 2\n    show_results: after_deadline\n"
    settings.write_text(re.sub(first_question, rf"\1{rules}\2 7.5", settings.read_text(), count=1))
    return Classroom(load_course(folder), request.param)
