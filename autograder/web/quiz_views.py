"""A paper as pages show it. Only `asked_with_keys` lets a key out, and only staff pages call it."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

import msgspec

from autograder.course.layout import Assignment, Course
from autograder.course.quiz.paper import Paper
from autograder.course.quiz.questions import Question
from autograder.course.quiz.templates import load_quiz
from autograder.gradebook import sittings
from autograder.gradebook.attempts import Attempt, load_submission
from autograder.gradebook.database import Gradebook
from autograder.gradebook.grades import Grade
from autograder.gradebook.quiz_access import end_of, still_running
from autograder.grading.quiz_suite import Answered
from autograder.web.classroom import Classroom
from classkit.formula import FormulaError


class AskedQuestion(NamedTuple):
    id: str
    points: float
    prompt: str
    options: list[str]
    several: bool
    instruction: str
    typed: str
    # How that is understood, or why it is not.
    read_as: str
    fault: str
    key: str = ""
    worked: str = ""


def _asked(id: str, points: float, question: Question, typed: str) -> AskedQuestion:
    try:
        reading = question.as_read(typed) if typed.strip() else "", ""
    except FormulaError as error:
        reading = "", str(error)
    form = question.options, question.several, question.instruction
    return AskedQuestion(id, points, question.prompt, *form, typed, *reading)


def asked(assignment: Assignment, paper: Paper, answers: Mapping[str, str]) -> list[AskedQuestion]:
    return [
        _asked(id, assignment.points[id], question, answers.get(id, ""))
        for id, question in paper.questions.items()
        if id in assignment.points
    ]


def asked_with_keys(
    course: Course, assignment: Assignment, paper: Paper, answers: Mapping[str, str]
) -> list[AskedQuestion]:
    """For staff. A key that was corrected since the paper was drawn is shown as it is today."""
    quiz, found = load_quiz(course, assignment), []
    for each in asked(assignment, paper, answers):
        stored = paper.questions[each.id]
        today = quiz.still_asked(each.id, stored) or stored
        found.append(each._replace(key=today.as_shown(today.answer), worked=today.worked))
    return found


def handed_in(book: Gradebook, attempt: Attempt) -> tuple[Paper, dict[str, str]]:
    """An empty paper, if the attempt is a file from before the assignment became a quiz."""
    with book.reading() as db:
        files = load_submission(db, attempt.id).files
    try:
        answered = msgspec.json.decode(b"".join(file.data for file in files), type=Answered)
    except ValueError:
        return Paper({}), {}
    return answered.paper, answered.answers


class SittingNow(NamedTuple):
    started_at: datetime
    end: datetime | None
    questions: list[AskedQuestion]


def sitting_now(classroom: Classroom, assignment: Assignment, grade: Grade) -> SittingNow | None:
    """For staff."""
    with classroom.book.reading() as db:
        running = still_running(sittings.sittings_of(db, assignment.id, grade.record.accounts))
        if not (running and assignment.settings.quiz):
            return None
        [access] = classroom.access_of(db, running.student, [assignment])
        paper = sittings.read_paper(db, running.id)
        answers = sittings.saved_answers(db, running.id)
    end = end_of(access, running)
    return SittingNow(
        running.started_at, end, asked_with_keys(classroom.course, assignment, paper, answers)
    )
