"""`status`, `totals` and one decision, at the end of a term: 1,000 students, six assignments.

Every grade has been exported to an LMS, and seen there in a later download.
"""

import csv
import random
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml
from common import AUTOGRADER, COURSE, ENVIRONMENT

from autograder.course.layout import Assignment, Course, load_course
from autograder.gradebook.attempts import read_attempts, save_attempts
from autograder.gradebook.database import Gradebook
from autograder.gradebook.decisions import Decision, Mark, save_decisions, save_mark
from autograder.gradebook.results import save_results
from autograder.gradebook.roster import RosterRow, enrol
from autograder.grading.fingerprint import fingerprint
from autograder.grading.result import HandAnswer, QuestionResult, Result
from autograder.intake.submission import File, Origin, Submission
from autograder.reports.views import write_views
from classkit.report import Report

STUDENTS, ATTEMPTS_EACH, RUNS = 1_000, 2, 5
START = datetime(2026, 2, 1, 23, 59, tzinfo=UTC)


def make_course(folder: Path) -> Course:
    for path in COURSE.files():
        target = folder / path.relative_to(COURSE.root)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target)
    settings = yaml.safe_load((folder / "course.yml").read_text())
    settings["assignments"] = {
        a.id: settings["assignments"][a.id] for a in COURSE.notebook_assignments()
    }
    settings["late"] = {"percent_per_day": 10, "slip_days": 3, "charged_by": "autograder"}
    for week, assignment in enumerate(settings["assignments"].values()):
        assignment["due"] = f"{START + timedelta(weeks=week):%F %R}"
    (folder / "course.yml").write_text(yaml.safe_dump(settings, sort_keys=False))
    return load_course(folder)


def made_up_result(assignment: Assignment, key: str, rng: random.Random) -> Result:
    questions = [
        QuestionResult(id, "partial", rng.choice([0, most, most]), most, [], "", Report(id))
        for id, most in assignment.points.items()
    ]
    return Result(
        *("", assignment.id, "graded", sum(q.score for q in questions), assignment.max_score),
        questions,
        by_hand={id: HandAnswer("An answer.", key) for id in assignment.settings.by_hand},
    )


def fill(book: Gradebook, course: Course, assignment: Assignment, rng: random.Random) -> None:
    id, due = assignment.id, course.settings.local(assignment.settings.due or START)
    hand_ins = [
        (
            Submission(
                f"s{n}", (File("a.py", b"%d" % n),), "", due + timedelta(days=rng.gauss(-2, 1.5))
            ),
            Origin("blackboard"),
        )
        for n in range(STUDENTS)
        for _ in range(ATTEMPTS_EACH)
    ]
    with book.writing() as db:
        save_attempts(db, id, hand_ins)
        graded = [(a.id, made_up_result(assignment, a.student, rng)) for a in read_attempts(db, id)]
        save_results(db, fingerprint(course, assignment), graded)
        for question, most in assignment.settings.by_hand.items():
            for n in range(STUDENTS):
                given = {"question": question, "points": most, "out_of": most, "author": "ta"}
                save_mark(db, Mark(assignment=id, answer=f"s{n}", **given), None)
        extension = {"kind": "extension", "moment": due + timedelta(days=2), "author": "ta"}
        extended = rng.sample(range(STUDENTS), STUDENTS // 20)
        save_decisions(
            db, [Decision(assignment=id, student=f"s{n}", **extension) for n in extended]
        )
    write_views(book, course, assignment)


def run(folder: Path, *command: str) -> tuple[float, float]:
    """Seconds on the clock, and of CPU time."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run([AUTOGRADER, *command], cwd=folder, env=ENVIRONMENT, capture_output=True)
    # `status` exits with 1 when something is left to do.
    assert done.stdout and not done.stderr, done.stderr.decode()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - started, sum(after[:2]) - sum(before[:2])


def send(folder: Path, assignment: Assignment, number: int) -> None:
    download = folder / "download.csv"
    with download.open("w", newline="") as file:
        column = f"{assignment.id} [Total Pts: 100 Score] |{number}"
        rows = [(n, "Student", f"s{n}", "") for n in range(STUDENTS)]
        csv.writer(file).writerows([("Last Name", "First Name", "Username", column), *rows])
    run(folder, "export", "blackboard", assignment.id, download.name)
    shutil.copy(folder / "gradebook" / assignment.id / "upload/blackboard-grades.csv", download)
    run(folder, "lms", "check", assignment.id, download.name)


def make_term(folder: Path) -> None:
    course, rng = make_course(folder), random.Random(1)
    with Gradebook(folder / "gradebook", create=True) as book:
        with book.writing() as db:
            enrol(db, [RosterRow(f"Student {n}", {"login": f"s{n}"}) for n in range(STUDENTS)])
        for assignment in course.notebook_assignments():
            fill(book, course, assignment, rng)
    for number, assignment in enumerate(course.notebook_assignments(), 1):
        send(folder, assignment, number)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        make_term(Path(name))
        for command in "status", "totals", "extend gaussian s{} 2026-06-01":
            times = [run(Path(name), *command.format(n).split()) for n in range(RUNS)]
            clock, cpu = map(statistics.median, zip(*times, strict=True))
            print(f"{command.split()[0]}: {clock:.2f} s, {cpu:.2f} s of CPU time", flush=True)


if __name__ == "__main__":
    main()
