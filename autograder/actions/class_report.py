"""Make the class report from the gradebook. No student code runs."""

from collections import defaultdict
from pathlib import Path

from sqlalchemy import Connection

from autograder.course.layout import Assignment, Course
from autograder.gradebook.attempts import load_submission
from autograder.gradebook.database import Gradebook
from autograder.gradebook.grades import Grade, read_grades
from autograder.gradebook.results import load_result
from autograder.gradebook.roster import name_key
from autograder.grading.result import Result
from autograder.reports.class_page import class_page, is_counted
from autograder.reports.files import locked, write_file
from autograder.reports.passages import CourseText
from autograder.reports.similarity import ComparedWork, similar_pairs
from autograder.reports.tally import Tally
from classkit.reading.cells import Cell, read_cells


def class_report(book: Gradebook, course: Course, assignment: Assignment) -> str:
    """The page's HTML. It names students and shows their code, so it is for staff only."""
    with book.reading() as db:
        grades = read_grades(db, course, assignment)
    # Each student's quiz is their own, so there is nothing to compare.
    course_text = None if assignment.settings.quiz else CourseText(assignment)
    tally, works = Tally(), []
    for (team, _), authors in _by_work(grades).items():
        attempt = authors[0].attempt
        assert attempt
        # A transaction for each, so that an upload never waits for the report.
        with book.reading() as db:
            result = load_result(db, attempt.result_id)
            cells = _graded_cells(db, attempt.id, result)
        for grade in authors:
            tally.add(grade.student, result)
        label = ", ".join(f"{g.name} ({g.student})" if g.name else g.student for g in authors)
        written = (answer.text for answer in result.by_hand.values())
        if course_text:
            works.append(ComparedWork(label, team, course_text.own_passages(cells, *written)))
    pairs = similar_pairs(works, course_text) if course_text else []
    return class_page(course, assignment, grades, tally, pairs)


def write_class_report(book: Gradebook, course: Course, assignment: Assignment) -> Path:
    page = class_report(book, course, assignment)
    with locked(book.folder / assignment.id) as folder:
        write_file(folder / "report.html", page.encode())
    return folder / "report.html"


def _by_work(grades: list[Grade]) -> dict[tuple[str, str], list[Grade]]:
    """A team's hand-in is one piece of work, even where the LMS gives each member a copy."""
    authors = defaultdict(list)
    for grade in filter(is_counted, grades):
        person, attempt = grade.record.person, grade.attempt
        assert attempt
        if person and person.group:
            team = f"group {name_key(person.group)}"
        elif attempt.source == "gradescope":
            team = f"folder {attempt.entry}"
        else:
            team = f"attempt {attempt.id}"
        authors[team, attempt.digest].append(grade)
    return authors


def _graded_cells(db: Connection, attempt_id: int, result: Result) -> list[Cell]:
    """The whole file, since helpers and comments outside the answers get copied too."""
    files = load_submission(db, attempt_id).files
    return next(
        (read_cells(file.name, file.data) for file in files if file.name == result.file), []
    )
