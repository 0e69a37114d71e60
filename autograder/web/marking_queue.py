"""The queue of answers to mark."""

import random
from collections import Counter
from urllib.parse import urlencode

from fastapi import HTTPException

from autograder.actions.mark import (
    Answer,
    current_marks,
    questions_to_mark,
    read_answers,
    waiting_answers,
)
from autograder.course.layout import Assignment
from autograder.course.rubrics import WrittenQuestion
from autograder.web.site import Site


class MarkingQueue:
    """The answers in their fixed order, with their marks as of now."""

    def __init__(self, site: Site, assignment: Assignment, question: str, key: str = "") -> None:
        self.site, self.assignment, self.chosen = site, assignment, question
        self.path = f"/staff/assignments/{assignment.id}/marking"
        self.questions = questions_to_mark(assignment)
        questions_to_mark(assignment, question)
        self.marks = current_marks(site.book, assignment)
        self.answers = site.classroom.answers(assignment)
        # Where the best attempt counts, a mark may have brought up another attempt's answer.
        is_best = site.course.settings.attempt_that_counts == "best"
        if is_best and not (self._with_key(key) if key else self.waiting()):
            self.answers = read_answers(site.book, site.course, assignment)

    def _with_key(self, key: str) -> list[Answer]:
        return [a for a in self.answers if a.key == key and self.chosen in ("", a.question)]

    def find(self, key: str) -> Answer:
        for answer in self._with_key(key):
            return answer
        raise HTTPException(404, "That answer has been replaced, and needs no mark.")

    def waiting(self) -> list[Answer]:
        """Those to the chosen question, and when they are done, those to the next."""
        for only in self.chosen, "":
            if found := waiting_answers(self.answers, self.marks, only):
                return [answer for answer in found if answer.question == found[0].question]
        return []

    def progress(self) -> list[tuple[WrittenQuestion, int, int]]:
        """Each question, with how many answers are left, and how many there are."""
        left = Counter(a.question for a in self.answers if a.is_waiting(self.marks))
        given = Counter(answer.question for answer in self.answers)
        return [(each, left[name], given[name]) for name, each in self.questions.items()]

    def address(self, answer: Answer, below: str = "", /, **query: object) -> str:
        return f"{self.path}/{answer.key}{below}?{urlencode({'question': answer.question} | query)}"

    def address_after(self, done: Answer | None, **query: object) -> str:
        """Any other waiting answer. By chance, so that two markers rarely meet."""
        waiting = self.waiting()
        others = [other for other in waiting if other is not done] or waiting
        back = {"previous": done.key, "previous_question": done.question} if done else {}
        query |= back
        if others:
            return self.address(random.choice(others), **query)
        return f"{self.path}?{urlencode(query)}"
