"""A TA's desk: the real commands on a small course, with a stand-in for the grading engine.

The stand-in reads a submission as JSON that states its own scores. So these tests are quick, and
are about what happens to a result. The program `desk` is `autograder` with the stand-in.
"""

import csv
import json
import zipfile

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from autograder.cli import app, main
from autograder.errors import UserError
from autograder.gradebook.attempts import digest
from autograder.grading import pool
from autograder.grading.result import HandAnswer, QuestionResult, Result, ungraded
from classkit.report import Report

COURSE = """\
title: Test course
seed: 1
time_zone: America/New_York
{policy}
assignments:
  hw:
    title: Homework one
    questions: {{first: 40, second: 50}}
    {hw}
  later:
    title: Homework two
    questions: {{first: 40, second: 60}}
    {later}
"""
SOLUTION = """\
# ### Written answer
# BEGIN SOLUTION
# It is convex.
# Rubric:
# - (6) Names convexity.
# - (4) Says why it matters.
# END SOLUTION
"""
DUE = "due: 2026-03-02 23:59"
LATE = "late: {percent_per_day: 10, max_percent: 30, charged_by: autograder}"


def work(first=40, second=50, written="", **extra):
    return json.dumps({"first": first, "second": second, "written": written, **extra})


def at(student, time, **scores):
    """A Blackboard entry, whose name carries its time."""
    return {f"HW_{student}_attempt_2026-{time}-00_hw.ipynb": work(**scores)}


def write_zip(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return path


def write_tree(folder, entries):
    for name, data in entries.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def hand_answer(text):
    return HandAnswer(text, text and digest(text.split()))


class StandIn(pool.Pool):
    """The course's hidden checks are a JSON file that caps questions, or breaks the grader."""

    def __init__(self, course, **options):
        self.course = course

    def close(self):
        pass

    def grade(self, assignment, submissions, lull):
        for submission in submissions:
            yield submission, self.result(self.course.assignment(assignment), submission)

    def result(self, assignment, submission):
        checks = json.loads(assignment.hidden_checks.read_text())
        if (self.course.root / "broken").exists():
            return ungraded(assignment, submission, "grader_error", "a fault")
        try:
            (file,) = submission.files
            stated = json.loads(file.data)
        except ValueError:
            return ungraded(assignment, submission, "unreadable", "It cannot be read.")
        questions = []
        for name, points in assignment.points.items():
            score = min(stated[name], checks.get(name, points))
            status = "correct" if score == points else "partial"
            hint = f"A hint for {score}."
            report = Report(name, notes=[hint])
            question = QuestionResult(name, status, score, points, [], hint, report, code=hint)
            if stated.get("lacks") == name and not checks.get("installed"):
                question = replace(question, status="held", score=0, hold="Install it.")
            questions.append(question)
        total = sum(question.score for question in questions)
        return Result(
            *(submission.student, assignment.id, "graded", total, assignment.max_score, questions),
            file=file.name,
            attention=list(submission.problems),
            written=stated["written"],
            by_hand={
                name: hand_answer(stated.get(name, "")) for name in assignment.settings.by_hand
            },
        )


class Desk:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "gradebook"
        write_tree(folder, {"solutions/hw/solution.py": SOLUTION})
        write_tree(folder, {f"tests/hidden/test_{name}.py": "{}" for name in ("hw", "later")})
        self.set_course()

    def set_course(self, policy="", hw="", later=""):
        hw = f"written: 10\n    {hw}"
        (self.folder / "course.yml").write_text(COURSE.format(policy=policy, hw=hw, later=later))

    def set_checks(self, **caps):
        (self.folder / "tests/hidden/test_hw.py").write_text(json.dumps(caps))

    def run(self, *arguments, typed=None):
        done = CliRunner().invoke(app, [*map(str, arguments)], typed, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.output

    def status(self, *arguments):
        """What it prints, and whether it says that something needs a person."""
        done = CliRunner().invoke(app, ["status", *arguments], catch_exceptions=False)
        return done.output, bool(done.exit_code)

    def edit_course(self, old, new):
        text = (self.folder / "course.yml").read_text()
        assert old in text
        (self.folder / "course.yml").write_text(text.replace(old, new))

    def refusal(self, *arguments):
        with pytest.raises(UserError) as raised:
            self.run(*arguments)
        return str(raised.value)

    def grade(self, entries, assignment="hw", place="in"):
        return self.run("grade", assignment, write_tree(self.folder / place, entries))

    def file(self, name, text, encoding="utf-8"):
        return write_tree(self.folder, {name: text.encode(encoding)}) / name

    def roster(self, text, *options):
        return self.run("roster", "add", self.file("roster.csv", text), *options)

    def rows(self, assignment="hw"):
        with (self.out / assignment / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def column(self, name, assignment="hw"):
        return {student: row[name] for student, row in self.rows(assignment).items()}

    def result(self, student):
        return json.loads((self.out / "hw/results" / f"{student}.json").read_text())

    def page(self, student):
        return (self.out / "hw/feedback" / f"{student}.html").read_text()


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "GraderPool", StandIn)
    monkeypatch.delenv("AUTOGRADER_DATABASE_URL", raising=False)
    monkeypatch.chdir(tmp_path)
    return Desk(tmp_path)


def main_with_stand_in():
    pool.GraderPool = StandIn
    main()
