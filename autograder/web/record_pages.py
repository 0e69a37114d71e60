"""The staff's page about one student: their work, its feedback, their requests and decisions."""

import difflib
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response
from markupsafe import Markup

from autograder.actions.decide import Decider
from autograder.actions.history import history_of
from autograder.actions.roster import confirm_link
from autograder.actions.upload import given_cells
from autograder.course.layout import Assignment
from autograder.errors import UserError
from autograder.gradebook import regrade_requests
from autograder.gradebook.attempt_score import is_for, maxima
from autograder.gradebook.attempts import Attempt, digest, load_submission
from autograder.gradebook.decisions import Conflict
from autograder.gradebook.grades import Grade
from autograder.gradebook.lms_log import person_id_of
from autograder.gradebook.moves import Move, watching
from autograder.grading.result import QuestionResult
from autograder.reports.notebook_view import cells_as_html, files_as_html
from autograder.reports.shown_grade import shown_grade
from autograder.web import attempt_views
from autograder.web.notices import redirect_with_notice
from autograder.web.quiz_views import asked_with_keys, handed_in, sitting_now
from autograder.web.rendering import on_error, page, redirect, student_path, typed_number
from autograder.web.sessions import Instructor, Staff, staff
from autograder.web.site import Form, RowId, Site, ThisAssignment, ThisSite
from classkit.reading.cells import Unreadable, read_cells

CLASS = "/assignments/{assignment_id}"
MOST_NOTEBOOKS = 10
routes = APIRouter(prefix="/staff", dependencies=[Depends(staff)])
_deciding = threading.Lock()


def _grade(site: ThisSite, assignment: ThisAssignment, student: str) -> Grade:
    return site.classroom.grade(assignment, student)


TheirGrade = Annotated[Grade, Depends(_grade)]


def _version(grade: Grade) -> str:
    """Of what a decision rests on: the work that counts, and the decisions before it."""
    return digest(
        [grade.attempt and grade.attempt.result_id, [d.id for d in grade.record.decisions]]
    )


def _work(site: Site, assignment: Assignment, attempt: Attempt, graded: str) -> Markup:
    """The file that was graded, any other notebooks, and then the rest."""
    with site.book.reading() as db:
        files = sorted(load_submission(db, attempt.id).files, key=lambda f: f.name != graded)
    notebooks = [f for f in files if f.name == graded or f.name.lower().endswith(".ipynb")]
    shown = {}
    with attempt_views.parsing:
        given = given_cells(assignment)
        for file in notebooks[:MOST_NOTEBOOKS]:
            with suppress(Unreadable):
                name = Markup("<h3>{}</h3>").format(file.name) if files[1:] else Markup()
                shown[file] = name + cells_as_html(read_cells(file.name, file.data), given)
        return Markup().join([*shown.values(), files_as_html(f for f in files if f not in shown)])


def _changes(question: QuestionResult) -> list[tuple[str, str]]:
    """The lines that its repair takes out and puts in, each with its sign."""
    if not (question.repair and question.report.listing):
        return []
    theirs, repaired = question.report.listing.code, question.repair.code
    lines = difflib.unified_diff(theirs.splitlines(), repaired.splitlines(), n=0)
    return [(line[0], line[1:]) for line in [*lines][2:] if line[0] != "@"]


def _show(
    request: Request, site: Site, assignment: Assignment, grade: Grade, attempt_id: int = 0
) -> Response:
    usual = grade.attempt or next(reversed(grade.record.attempts), None)
    shown_id = attempt_id or (usual and usual.id)
    upload = attempt_views.find_attempt(grade, shown_id) if shown_id else None
    result = feedback = work = paper = None
    if upload:
        if upload.attempt.result_id:
            result, feedback = attempt_views.feedback_on(site, assignment, grade, upload.attempt)
        if assignment.settings.quiz:
            paper = asked_with_keys(site.course, assignment, *handed_in(site.book, upload.attempt))
        else:
            work = _work(site, assignment, upload.attempt, result.file if result else "")
    sitting = sitting_now(site.classroom, assignment, grade)
    with site.book.reading() as db:
        asked = regrade_requests.requests_of(db, person_id_of(grade) or 0, assignment.id)
    overrides = grade.record.in_force("override")
    return page(
        request,
        "record.html",
        assignment=assignment,
        grade=grade,
        outcome=shown_grade(grade),
        upload=upload,
        uploads=attempt_views.numbered_attempts(grade),
        contents=upload and attempt_views.receipt_of(site, assignment, upload.attempt),
        result=result,
        feedback=feedback,
        work=work,
        paper=paper,
        sitting=sitting,
        changes=_changes,
        asked=asked,
        overrides=overrides,
        outdated=[q for q, d in overrides.items() if not is_for(d, grade.attempt, grade.record)],
        history=history_of(site.book, site.course, assignment, grade),
        maxima=maxima(assignment),
        version=_version(grade),
    )


@routes.get(CLASS + "/student")
def student_page(
    request: Request, site: ThisSite, assignment: ThisAssignment, grade: TheirGrade
) -> Response:
    return _show(request, site, assignment, grade)


@routes.get(CLASS + "/attempts/{attempt_id}")
def attempt_page(
    request: Request, site: ThisSite, assignment: ThisAssignment, grade: TheirGrade, attempt_id: int
) -> Response:
    return _show(request, site, assignment, grade, attempt_id)


@routes.get(CLASS + "/attempts/{attempt_id}/{number}")
def attempt_file(site: ThisSite, grade: TheirGrade, attempt_id: int, number: int) -> Response:
    return attempt_views.file_of(site, grade, attempt_id, number)


def _back_to(request: Request, site: Site, assignment: Assignment, student: str, form: str) -> None:
    def show() -> Response:
        return _show(request, site, assignment, site.classroom.grade(assignment, student))

    on_error(request, form, show)


@contextmanager
def _deciding_on(
    site: Site, assignment: Assignment, student: str, by: str, form: dict[str, str]
) -> Iterator[tuple[Decider, list[Move]]]:
    with _deciding:
        grade = site.classroom.grade(assignment, student)
        if form.get("version") != _version(grade):
            raise Conflict(
                "Nothing was saved: someone else changed this grade, or new work came in, while "
                "you had the page open. This is how it stands now."
            )
        only = site.classroom.only(grade.record.person.id) if grade.record.person else None
        with watching(site.book, site.course, by, form.get("kind", ""), only) as moves:
            reason = form.get("reason", "")
            yield Decider(site.book, site.course, assignment, grade, by, reason), moves


@routes.post(CLASS + "/student")
def decide(
    request: Request,
    site: ThisSite,
    visitor: Staff,
    assignment: ThisAssignment,
    student: str,
    form: Form,
) -> Response:
    _back_to(request, site, assignment, student, form.get("form", form.get("kind", "")))
    with _deciding_on(site, assignment, student, visitor.name, form) as (decider, moves):
        _carry_out(decider, form)
    path = student_path(assignment.id, student)
    return redirect_with_notice(request, site, path, "Saved.", moves)


def _carry_out(decider: Decider, form: dict[str, str]) -> None:
    keep, number = "withdraw" not in form, form.get("number", "")
    match form.get("kind"):
        case "override":
            points = typed_number(form.get("points", "")) if keep else None
            decider.override(form.get("question", ""), points)
        case "extension":
            decider.extend(form.get("until", "") if keep else None)
        case "extra_time":
            minutes = typed_number(form.get("minutes", ""), "minutes") if keep else None
            decider.give_extra_time(minutes)
        case "excuse":
            decider.excuse(keep)
        case "time":
            decider.submitted(form.get("time", ""))
        case "choice" if number.isdecimal():
            decider.choose(int(number[:9]) if keep else None)
        case "discard" if number.isdecimal():
            decider.discard(int(number[:9]), keep)
        case _:
            raise UserError("Choose an override, an extension or an excuse.")


@routes.post(CLASS + "/student/link")
def link(
    request: Request,
    site: ThisSite,
    visitor: Instructor,
    assignment: ThisAssignment,
    student: str,
    form: Form,
) -> Response:
    _back_to(request, site, assignment, student, "link")
    with watching(site.book, site.course, visitor.name, "a link") as moves:
        person = confirm_link(site.book, assignment, student, form.get("person", "").strip())
    said = f"This is now the work of {person.name or person.label}."
    return redirect_with_notice(
        request, site, student_path(assignment.id, person.label), said, moves
    )


@routes.post("/requests/{request_id}")
def reply(
    request: Request, site: ThisSite, visitor: Staff, request_id: RowId, form: Form
) -> Response:
    """With points, it overrides the question too, and the reply is the reason."""
    with site.book.reading() as db:
        asked = regrade_requests.read_request(db, request_id)
    text, moves = form.get("reply", ""), None
    if is_known := asked.assignment in site.course.settings.assignments:
        assignment = site.course.assignment(asked.assignment)
        _back_to(request, site, assignment, asked.account, f"reply {request_id}")
        is_new = regrade_requests.is_unanswered(asked, text, visitor.name)
        if is_new and form.get("points", "").strip():
            decision = form | {"kind": "override", "question": asked.question, "reason": text}
            whose = assignment, asked.account, visitor.name
            with _deciding_on(site, *whose, decision) as (decider, moves):
                _carry_out(decider, decision)
    with site.book.writing() as db:
        regrade_requests.reply_to(db, request_id, text, visitor.name)
    if not is_known:
        return redirect(request, "/staff/requests")
    path = student_path(asked.assignment, asked.account)
    return redirect_with_notice(request, site, path, "Your reply is sent.", moves)
