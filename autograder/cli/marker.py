"""The marker at a terminal: show answers, and read the marks that are typed."""

import os
import re
import sys
import textwrap
import webbrowser
from contextlib import suppress

import typer

from autograder.actions.answer_work import AnswerWork, check_all_alike, read_work, write_answer_page
from autograder.actions.mark import (
    Answer,
    current_marks,
    give_mark,
    questions_to_mark,
    read_answers,
    waiting_answers,
)
from autograder.cli.marking import HOW
from autograder.cli.printing import say
from autograder.course.layout import Assignment, Course
from autograder.course.rubrics import WrittenQuestion
from autograder.errors import UserError
from autograder.gradebook.attempt_score import points_today
from autograder.gradebook.database import Gradebook
from autograder.gradebook.decisions import Conflict, Mark, Marks
from autograder.reports.notebook_view import cells_as_text
from autograder.words import count

KEY_LENGTH = 8
PAGE = re.compile(r"p ?([0-9]{0,6})")
NO_TERMINAL = (
    "`marking start` reads marks from a terminal, and there is none. With Docker, use "
    "`docker run -it`. Or use `marking list` and `marking set`. Nothing was marked."
)


def _how(question: WrittenQuestion) -> str:
    return HOW if question.rubric else f"the points (0 to {question.points:g}), all or none"


def read_reply(reply: str, question: WrittenQuestion) -> tuple[list[int], float | None]:
    """The rubric's items, and any points that replace their sum."""
    items, equals, points = reply.lower().strip().partition("=")
    everything = list(range(1, len(question.rubric) + 1))
    if not everything and not equals:
        items, equals = "", "="
        points = {"all": str(question.points), "none": "0"}.get(reply.lower().strip(), reply)
    with suppress(ValueError):
        numbers = {"all": everything, "none": []}.get(items.strip())
        if numbers is None:
            numbers = [int(word) for word in re.findall(r"[^\s,]+", items)]
        if set(numbers) <= set(everything) and reply.strip(" ,"):
            return numbers, float(points.replace(",", ".")) if equals else None
    numbered = f"The items are 1 to {len(everything)}. " if everything else ""
    raise UserError(f"{reply!r} is not a mark. {numbered}Give {_how(question)}.")


class Marker:
    def __init__(self, book: Gradebook, course: Course, assignment: Assignment, only: str) -> None:
        self.book, self.course, self.assignment, self.only = book, course, assignment, only
        self.questions = questions_to_mark(assignment, only)
        self._has_read_input = False

    def answers(self) -> list[Answer]:
        answers = read_answers(self.book, self.course, self.assignment)
        return [answer for answer in answers if answer.question in self.questions]

    def waiting(self) -> list[Answer]:
        return waiting_answers(self.answers(), self._marks(), self.only)

    def find(self, key: str) -> Answer:
        found = [answer for answer in self.answers() if answer.key.startswith(key)]
        if len(found) > 1 and len({answer.key for answer in found}) == 1:
            names = " and ".join(answer.question for answer in found)
            raise UserError(f"{key!r} is an answer to {names}. Choose one with --question.")
        if len(found) != 1:
            raise UserError(f"{key!r} is not one answer's key. See `autograder marking list`.")
        return found[0]

    def list_all(self) -> None:
        answers, marks = self.answers(), self._marks()
        for question in self.questions.values():
            _say_title(question)
            _say_rubric(question)
            for answer in answers:
                if answer.question == question.id:
                    self._show(answer, marks, open_page=False)

    def go_through(self, author: str) -> None:
        shown: set[tuple[str, str]] = set()
        try:
            # Where the best attempt counts, one mark may bring up another attempt's answer.
            while new := [a for a in self.waiting() if (a.question, a.key) not in shown]:
                question = self.questions[new[0].question]
                answers = [answer for answer in new if answer.question == question.id]
                shown |= {(question.id, answer.key) for answer in answers}
                self._go_through(question, answers, author)
        except typer.Abort:
            say()
            if not self._has_read_input and not sys.stdin.isatty():
                raise UserError(NO_TERMINAL) from None

    def _go_through(self, question: WrittenQuestion, answers: list[Answer], author: str) -> None:
        _say_title(question)
        if question.model_answer:
            say(f"Model answer:\n{textwrap.indent(question.model_answer, '    ')}\n")
        say(f"For each answer, type {_how(question)}.")
        say("Enter skips, q stops, and p opens the answer as a page, with the whole notebook.")
        for number, answer in enumerate(answers, 1):
            marks = current_marks(self.book, self.assignment, answer)
            if not answer.is_waiting(marks):
                continue  # Another marker has done it meanwhile.
            try:
                check_all_alike(self.book, self.course, self.assignment, answer)
            except UserError as error:
                say(f"\n--- answer {answer.key[:KEY_LENGTH]} is skipped. {error}")
                continue
            self._show(answer, marks, open_page=True, place=f"{number} of {len(answers)}: ")
            _say_rubric(question)
            self._take_mark(question, answer, author, answer.mark(marks))

    def _take_mark(
        self, question: WrittenQuestion, answer: Answer, author: str, old: Mark | None
    ) -> None:
        while reply := self._ask("Mark"):
            if reply.lower() == "q":
                raise typer.Abort
            try:
                if page := PAGE.fullmatch(reply.lower()):
                    number = int(page[1] or 1)
                    self._page(answer, self._work(answer, number), number, open_page=True)
                    continue
                items, points = read_reply(reply, question)
                mark = give_mark(
                    self.book,
                    self.assignment,
                    question,
                    answer.key,
                    items=items,
                    points=points,
                    comment=self._ask("Comment"),
                    author=author,
                    replaces=old.id if old else None,
                )
                return say(f"Saved: {mark.points:g} of {question.points:g}.")
            except Conflict as conflict:
                return say(str(conflict))
            except UserError as error:
                say(str(error))

    def _marks(self) -> Marks:
        return current_marks(self.book, self.assignment)

    def _ask(self, what: str) -> str:
        reply = str(typer.prompt(what, default="", show_default=False)).strip()
        self._has_read_input = True
        return reply

    def _work(self, answer: Answer, number: int = 1) -> AnswerWork:
        if not 1 <= number <= len(answer.attempts):
            raise UserError(f"The notebooks with this answer are 1 to {len(answer.attempts)}.")
        return read_work(self.book, self.assignment, answer.question, answer.attempts[number - 1])

    def _show(self, answer: Answer, marks: Marks, open_page: bool, place: str = "") -> None:
        authors, work = count(len(answer.grades), "student"), self._work(answer)
        say(f"\n--- {place}answer {answer.key[:KEY_LENGTH]}, from {authors}")
        text, is_whole = cells_as_text(work.answer.cells)
        say(
            textwrap.indent(text or "[Nothing is under the heading]", "  | ", lambda _: True) + "\n"
        )
        if work.answer.look_elsewhere:
            say("The answer may be elsewhere in the notebook. Look at the page before you mark.")
        elif not is_whole:
            say("A terminal cannot show all of this answer. Look at the page before you mark.")
        if work.answer.look_elsewhere or not is_whole:
            self._page(answer, work, 1, open_page)
        labelled = [("Marked", answer.mark(marks))]
        labelled += (("For one student, marked", mark) for mark in answer.own_marks(marks))
        before = "Before all of it was shown" if answer.is_carried else "Before it changed"
        labelled.append((f"{before}, marked", answer.earlier_mark))
        for label, mark in labelled:
            if mark:
                points = points_today(mark, self.questions[answer.question].points)
                say(f"{label} {points:g} by {mark.author} on {mark.made_at:%F}. {mark.comment}")

    def _page(self, answer: Answer, work: AnswerWork, number: int, open_page: bool) -> None:
        name = answer.key[:KEY_LENGTH] + (f"-{number}" if number > 1 else "")
        question = self.questions[answer.question]
        path = write_answer_page(self.book, self.assignment, question, name, work)
        is_open = open_page and _has_browser() and webbrowser.open(path.as_uri())
        say(f"{'Opened' if is_open else 'Open this page in a browser:'} {path}")
        if open_page and len(answer.attempts) > 1:
            say(f"It has notebook {number} of {len(answer.attempts)}. For another, type p2 or so.")


def _has_browser() -> bool:
    """With no screen, Python would start a text browser, which shows no pictures either."""
    settings = "DISPLAY", "WAYLAND_DISPLAY", "BROWSER"
    return sys.platform != "linux" or any(map(os.environ.get, settings))


def _say_title(question: WrittenQuestion) -> None:
    say(f"\n=== {question.title} (out of {question.points:g})")


def _say_rubric(question: WrittenQuestion) -> None:
    for number, item in enumerate(question.rubric, 1):
        say(f"  {number}. ({item.points:g}) {item.text}")
