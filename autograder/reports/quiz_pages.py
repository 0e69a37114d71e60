"""Papers to print, their key, and the practice sheet."""

import csv
import functools
import io
from collections.abc import Sequence
from typing import NamedTuple

from autograder.course.layout import Assignment, Course
from autograder.course.quiz.paper import Paper
from autograder.course.quiz.templates import load_quiz
from autograder.grading.quiz import judge, key_of
from autograder.grading.result import QuestionResult
from autograder.reports.pages import templates
from autograder.reports.spreadsheet import as_text
from autograder.reports.typeset import typeset


class NamedPaper(NamedTuple):
    student: str
    name: str
    paper: Paper


def papers_page(
    course: Course,
    assignment: Assignment,
    papers: Sequence[NamedPaper],
    solutions: Sequence[QuestionResult] = (),
) -> str:
    """With `solutions`, it is a practice sheet. Without, no key is in it."""
    return templates.get_template("papers.html").render(
        course=course.settings.title,
        assignment=assignment,
        papers=papers,
        solutions=solutions,
        # Many students share a prompt.
        block=functools.cache(typeset),
    )


def practice_sheet(course: Course, assignment: Assignment) -> str:
    quiz = load_quiz(course, assignment)
    paper = quiz.practice_paper()
    solutions = judge(quiz, paper, key_of(paper))
    return papers_page(course, assignment, [NamedPaper("", "", paper)], solutions)


def key_table(
    assignment: Assignment, papers: Sequence[NamedPaper], is_blank: bool = False
) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["student", *assignment.points])
    for each in papers:
        key = {} if is_blank else key_of(each.paper)
        writer.writerow([as_text(each.student), *(key.get(id, "") for id in assignment.points)])
    # Excel needs the mark to read UTF-8, and most other readers trip on it.
    table = text.getvalue()
    return table.encode("ascii" if table.isascii() else "utf-8-sig")
