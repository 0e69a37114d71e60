"""Show one answer to a marker, and save the mark that they give."""

from fastapi import HTTPException, Request
from fastapi.responses import Response

from autograder.actions.answer_work import check_all_alike, read_work
from autograder.actions.mark import (
    comments_to_reuse,
    give_mark,
)
from autograder.course.layout import Assignment
from autograder.errors import UserError
from autograder.gradebook.attempt_score import points_today
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import Mark
from autograder.web.marking_queue import MarkingQueue
from autograder.web.rendering import page, typed_number
from autograder.web.site import Site


class MarkingForm:
    """One answer's page. Reached from a student's page, it offers a mark for them alone."""

    def __init__(self, request: Request, site: Site, assignment: Assignment, key: str) -> None:
        self.request, self.site, self.assignment = request, site, assignment
        self.queue = MarkingQueue(site, assignment, request.query_params.get("question", ""), key)
        self.answer = self.queue.find(key)
        self.question = self.queue.questions[self.answer.question]
        self.student = request.query_params.get("student", "")
        self.attempt = self._attempt()
        self.shared = self.answer.mark(self.queue.marks)
        self.own = (
            self.answer.mark(self.queue.marks, self.attempt.student) if self.student else None
        )

    def _attempt(self) -> Attempt:
        if not self.student:
            check_all_alike(self.site.book, self.site.course, self.assignment, self.answer)
            return self.answer.attempts[0]
        attempt = self.site.classroom.grade(self.assignment, self.student).attempt
        if attempt is None or attempt.id not in [each.id for each in self.answer.attempts]:
            raise HTTPException(404, "That student has replaced this answer.")
        return attempt

    def show(self) -> Response:
        mark, refusal = self.own or self.shared, self.request.state.refusal
        stored = self._as_typed(mark) if mark else {}
        return page(
            self.request,
            "marking.html",
            assignment=self.assignment,
            form=self,
            queue=self.queue,
            answer=self.answer,
            question=self.question,
            work=read_work(self.site.book, self.assignment, self.question.id, self.attempt),
            mark=mark,
            points_today=points_today,
            comments=comments_to_reuse(self.queue.marks, self.question.id),
            shown=refusal.typed if refusal and refusal.form == "mark" else stored,
        )

    def _as_typed(self, mark: Mark) -> dict[str, str]:
        rubric = enumerate(self.question.rubric, 1)
        earned = {f"item{n}": item.points for n, item in rubric if item.text in mark.rubric}
        typed = dict.fromkeys(earned, "on") | {"comment": mark.comment}
        points = points_today(mark, self.question.points)
        if not earned and not points:
            typed["nothing"] = "on"
        elif abs(points - sum(earned.values())) > 1e-6:
            typed["points"] = f"{points:g}"
        return typed

    def _latest(self, typed: dict[str, str]) -> dict[str, str]:
        """Ticks and typed points may disagree. Whichever the marker has changed counts."""
        if not (mark := self.own or self.shared):
            return typed
        was = self._as_typed(mark)
        ticks, old_ticks = ({k for k in each if k.startswith("item")} for each in (typed, was))
        points, stale = typed.get("points", "").strip(), set()
        if points == was.get("points") and ticks != old_ticks:
            stale.add("points")
        if "nothing" in was and (ticks or points):
            stale.add("nothing")
        elif "nothing" in typed and ticks <= old_ticks and points in ("", was.get("points")):
            stale |= {"points", *ticks}
        return {name: value for name, value in typed.items() if name not in stale}

    def save(self, typed: dict[str, str], author: str) -> None:
        typed = self._latest(typed)
        items = [n for n in range(1, len(self.question.rubric) + 1) if f"item{n}" in typed]
        points, comment = typed.get("points", "").strip(), typed.get("comment", "").strip()
        if (reused := typed.get("reused", "")) not in comment:
            comment = f"{reused}\n{comment}".strip()
        # A second press of Enter lands on the next answer, which nobody has read.
        if not (items or points or "nothing" in typed or (comment and not self.question.points)):
            raise UserError("Say what the answer earns, even if that is nothing.")
        if "nothing" in typed and (items or (points and typed_number(points))):
            raise UserError(
                "“Earns nothing” is ticked, but points are given too. Clear one of them."
            )
        # Each mark to give: whom it is for, and the field with the id of the one that it replaces.
        targets = {}
        if not self.student or typed.get("for") == "all":
            if self.student:
                check_all_alike(self.site.book, self.site.course, self.assignment, self.answer)
            targets[""] = "replaces"
        if self.own or not targets:
            targets[self.attempt.student] = "replaces_own"
        for student, field in targets.items():
            seen = typed.get(field, "")
            give_mark(
                self.site.book,
                self.assignment,
                self.question,
                self.answer.key,
                items=items,
                points=typed_number(points) if points else None,
                comment=comment,
                student=student,
                author=author,
                replaces=int(seen) if seen.isdecimal() else None,
            )
