"""Papers to print, their key, and the practice sheet."""

import functools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from autograder.course.layout import Assignment, Course
from autograder.course.quiz.paper import Paper
from autograder.course.quiz.questions import Question
from autograder.course.quiz.templates import load_quiz
from autograder.grading.quiz_suite import judge, key_of
from autograder.grading.result import QuestionResult
from autograder.reports.pages import templates
from autograder.reports.spreadsheet import as_csv, as_text
from autograder.reports.typeset import typeset

# In millimetres, as papers.html sets them, on the shorter of A4 and Letter.
PAGE, HEADER, LINE, TALL_MATHS, WORKING, LETTER_BOX = 245, 30, 6, 6, 42, 22
CHARACTERS_IN_A_LINE = 85


class NamedPaper(NamedTuple):
    student: str
    name: str
    paper: Paper


def _height(question: Question) -> float:
    """A generous guess."""
    text = "\n".join([question.prompt, *question.options])
    lines = (re.sub(r"\\\w+|[$`{}]", "", line) for line in text.split("\n"))
    rows = sum(math.ceil(len(line) / CHARACTERS_IN_A_LINE) for line in lines)
    tall = len(re.findall(r"(?m)^.*\\d?frac|\\\\|^\$\$", text))
    return LINE * rows + TALL_MATHS * tall + (LETTER_BOX if question.options else WORKING)


def _pages_of(assignment: Assignment, paper: Paper) -> list[list[tuple[int, str]]]:
    """Each question's number and id, on an even number of pages.

    Printed on both sides, no sheet then holds two students. Browsers cannot see to that.
    """
    pages: list[list[tuple[int, str]]] = [[]]
    used: float = HEADER
    for number, id in enumerate((id for id in assignment.points if id in paper.questions), 1):
        height = _height(paper.questions[id])
        if pages[-1] and used + height > PAGE:
            pages.append([])
            used = 0
        pages[-1].append((number, id))
        used += height
    return pages + [[]] * (len(pages) % 2)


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
        pages_of=functools.partial(_pages_of, assignment),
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
    rows = [["student", *assignment.points]]
    for each in papers:
        key = {} if is_blank else key_of(each.paper)
        rows.append([as_text(each.student), *(key.get(id, "") for id in assignment.points)])
    return as_csv(rows)
