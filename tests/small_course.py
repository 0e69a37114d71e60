"""Assignments of a few lines, each written by the test that needs it, and the sample course."""

import itertools
import shutil
import textwrap
from pathlib import Path

import pytest

from autograder.authoring.build import build
from autograder.authoring.handout import handout_text
from autograder.course.layout import load_course
from autograder.demo.notebooks import Writer, as_bytes, code_cell
from autograder.grading.grader import Grader
from autograder.intake.submission import File, Submission
from autograder.sandbox.host import Sandbox
from tests.desk import write_tree

IMPORTS = "import pytest, numpy as np\nfrom classkit.compare import assert_matches\n"
PUBLIC = """from autograder.course.declare import Check, Public
PUBLIC = {{name: Public([Check("Works", cases)]) for name, cases in {}.items()}}
"""


def _as_solution(code):
    """All of it is to be written, unless it has markers of its own."""
    return code if "BEGIN SOLUTION" in code else f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"


class Small:
    """`answers` gives each question's solution. Each is worth 1. `more` lists any others.

    A key that begins with a space has no text cell above it. `after` has given cells, and
    `public` the arguments of each function's public cases.
    """

    numbers = itertools.count()

    def __init__(
        self,
        sandbox,
        answers,
        checks,
        given="",
        files=None,
        settings="",
        more="",
        has_prose=False,
        after=(),
        public=None,
    ):
        self.id, root = f"a{next(self.numbers)}", sandbox.course.root
        self.answers = {name: textwrap.dedent(code).strip() for name, code in answers.items()}
        self.given = textwrap.dedent(given).strip()
        regions = (
            f"# %% [markdown]\n# Set `{name}`.\n\n" * (has_prose and name[0] != " ")
            + f"# %%\n{_as_solution(code)}\n\n"
            + dict(after).get(name, "")
            for name, code in self.answers.items()
        )
        points = ", ".join([f"{name}: 1" for name in answers] + [more] * bool(more))
        sources = {
            "course.yml": "title: Small\nseed: 1\nlimits: {cpu_seconds: 0.5, wall_seconds: 1}\n"
            f"assignments:\n  {self.id}: {{questions: {{{points}}}, {settings}}}\n",
            f"solutions/{self.id}/solution.py": "".join([f"# %%\n{self.given}\n\n", *regions]),
            f"tests/hidden/test_{self.id}.py": IMPORTS + textwrap.dedent(checks),
        }
        files = {f"solutions/{self.id}/files/{name}": text for name, text in (files or {}).items()}
        if public:
            sources[f"solutions/{self.id}/examples.py"] = PUBLIC.format(public)
        write_tree(root, sources | files)
        self.course = sandbox.course = load_course(root)
        self.assignment = self.course.assignment(self.id)
        write_tree(root, {f"assignments/{self.id}.ipynb": handout_text(self.assignment)})
        self.grader = Grader(sandbox)
        self.suite = self.grader.suite(self.id)

    def grade(self, *later, **answers):
        cells = [self.given, *filter(None, (self.answers | answers).values()), *later]
        notebook = {"cells": [code_cell(textwrap.dedent(cell).strip()) for cell in cells]}
        result = self.grader.grade(self.id, Submission("s", (File("a.ipynb", as_bytes(notebook)),)))
        assert result.status == "graded", result.attention
        return result

    def lost(self, *later, **answers):
        return {each.id for each in self.grade(*later, **answers).questions if each.score < 1}


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    root = write_tree(tmp_path_factory.mktemp("small"), {"course.yml": "title: Small\nseed: 1"})
    with Sandbox(load_course(root)) as sandbox:
        yield lambda *args, **kwargs: Small(sandbox, *args, **kwargs)


class Sample:
    """The course with every kind of question, and two hand-ins: all right, and all near misses."""

    def __init__(self, root):
        shutil.copytree(Path(__file__).with_name("sample_course"), root, dirs_exist_ok=True)
        self.course = load_course(root)
        self.assignment = self.course.assignment("kinds")
        list(build(self.course, [self.assignment]))
        self.writer = Writer(self.assignment)
        self.misses = {each.question: each.code for each in self.writer.mistakes}
        solved = (self.assignment.sources / "files/words.py").read_bytes()
        self.right = self.files({}, solved)
        self.wrong = self.files(self.misses, self.misses["shout"].encode())

    def files(self, answers, module):
        # Its cell also gives the error's class.
        answers = answers | {
            name: f"class AgeError(ValueError): pass\n{answers[name]}"
            for name in answers.keys() & {"parse_age"}
        }
        notebook = self.writer.notebook(answers, "They need to swim.")
        return {"kinds.ipynb": as_bytes(notebook), "words.py": module}


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return Sample(tmp_path_factory.mktemp("sample"))
