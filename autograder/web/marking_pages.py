"""Mark the written questions across the class: each distinct answer once, with no names."""

from collections import Counter
from contextlib import AbstractContextManager

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.responses import Response

from autograder.actions.answer_work import read_work
from autograder.actions.mark import Answer, current_marks, undo_mark
from autograder.gradebook.attempt_score import points_today
from autograder.gradebook.moves import Move, watching
from autograder.gradebook.results import load_result
from autograder.web.marking_form import MarkingForm
from autograder.web.marking_queue import MarkingQueue
from autograder.web.notices import redirect_with_notice
from autograder.web.rendering import PageNumber, on_error, page, paged, redirect, student_path
from autograder.web.sessions import Staff, staff
from autograder.web.site import Form, Site, ThisAssignment, ThisSite
from autograder.words import count

routes = APIRouter(prefix="/staff/assignments/{assignment_id}", dependencies=[Depends(staff)])


@routes.get("/marking")
def start(
    request: Request, site: ThisSite, assignment: ThisAssignment, question: str = ""
) -> Response:
    queue = MarkingQueue(site, assignment, question)
    if queue.waiting():
        return redirect(request, queue.address_after(None))
    return page(request, "marked.html", assignment=assignment, queue=queue)


@routes.get("/marks")
def marks_page(
    request: Request,
    site: ThisSite,
    assignment: ThisAssignment,
    question: str = "",
    number: PageNumber = 1,
) -> Response:
    """The marks given, newest first, each with the start of its answer."""
    queue = MarkingQueue(site, assignment, question)
    answers = {(a.question, a.key): a for a in queue.answers if question in ("", a.question)}
    given = [(m, answers[key[:2]]) for key, m in queue.marks.items() if key[:2] in answers]
    part = paged(sorted(given, key=lambda each: -(each[0].id or 0)), number)
    with site.book.reading() as db:
        part["rows"] = [
            (mark, answer, load_result(db, answer.attempts[0].result_id).by_hand.get(mark.question))
            for mark, answer in part["rows"]
        ]
    return page(
        request, "marks.html", assignment=assignment, queue=queue, points_today=points_today, **part
    )


def _watching(site: Site, answer: Answer, by: str) -> AbstractContextManager[list[Move]]:
    """Most answers are one student's or one team's, and then the others need not be read."""
    first, *others = answer.grades
    is_one_team = all(other.record in first.record.team for other in others)
    person = first.record.person if is_one_team else None
    only = site.classroom.only(person.id) if person else None
    return watching(site.book, site.course, by, "marking", only)


def _without_names(moves: list[Move]) -> list[str]:
    """The marker goes on to other answers."""
    return [f"{count(n, 'total')}: {move}." for move, n in Counter(map(str, moves)).most_common()]


@routes.get("/marking/{key}")
def answer_page(request: Request, site: ThisSite, assignment: ThisAssignment, key: str) -> Response:
    return MarkingForm(request, site, assignment, key).show()


@routes.post("/marking/{key}")
def save(
    request: Request,
    site: ThisSite,
    visitor: Staff,
    assignment: ThisAssignment,
    key: str,
    form: Form,
) -> Response:
    marking = MarkingForm(request, site, assignment, key)
    on_error(request, "mark", lambda: MarkingForm(request, site, assignment, key).show())
    with _watching(site, marking.answer, visitor.name) as moves:
        marking.save(form, visitor.name)
    if marking.student:
        path = student_path(assignment.id, marking.student)
        return redirect_with_notice(request, site, path, "Saved.", moves)
    queue = marking.queue
    queue.marks = current_marks(site.book, assignment)
    mark = marking.answer.mark(queue.marks)
    path = queue.address_after(marking.answer, undo=mark.id if mark else "")
    said = "The last mark is saved."
    return redirect_with_notice(request, site, path, said, [], _without_names(moves))


@routes.post("/marking/{key}/undo")
def undo(
    request: Request,
    site: ThisSite,
    visitor: Staff,
    assignment: ThisAssignment,
    key: str,
    form: Form,
) -> Response:
    marking, mark_id = MarkingForm(request, site, assignment, key), form.get("mark", "")
    on_error(request, "undo", lambda: MarkingForm(request, site, assignment, key).show())
    with _watching(site, marking.answer, visitor.name) as moves:
        number = int(mark_id[:9]) if mark_id.isdecimal() else 0
        undo_mark(site.book, assignment, key, number, visitor.name)
    path, said = marking.queue.address(marking.answer), "That mark is undone."
    return redirect_with_notice(request, site, path, said, [], _without_names(moves))


@routes.get("/marking/{key}/notebook")
def notebook_page(
    request: Request,
    site: ThisSite,
    assignment: ThisAssignment,
    key: str,
    question: str = "",
    number: int = 1,
) -> Response:
    queue = MarkingQueue(site, assignment, question, key)
    answer = queue.find(key)
    if not 1 <= number <= len(answer.attempts):
        raise HTTPException(404)
    return page(
        request,
        "marking_notebook.html",
        queue=queue,
        answer=answer,
        number=number,
        work=read_work(site.book, assignment, answer.question, answer.attempts[number - 1]),
    )
