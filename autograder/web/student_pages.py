"""A student's pages. Each finds its attempts through the student's own access, never by id."""

import asyncio
import functools
import threading
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.responses import HTMLResponse, Response
from starlette.datastructures import UploadFile

from autograder.actions.links import Visitor
from autograder.actions.upload import MAX_UPLOAD_MB, take_upload, unpack_upload
from autograder.authoring.release import write_release
from autograder.course.layout import Assignment
from autograder.errors import UserError
from autograder.gradebook import regrade_requests
from autograder.gradebook.lms_log import person_id_of
from autograder.gradebook.quiz_access import QuizAccess, read_quiz_access
from autograder.gradebook.sittings import note_answers_seen
from autograder.gradebook.student_access import StudentAccess
from autograder.grading.imported.choices import choices_in
from autograder.grading.public_checks import stored_public_checks
from autograder.reports.quiz_pages import practice_sheet
from autograder.reports.shown_grade import shown_grade
from autograder.web import attempt_views, quiz_views
from autograder.web.classroom import Classroom
from autograder.web.course_versions import copy_course
from autograder.web.grading_queue import Job
from autograder.web.rendering import download, on_error, page, redirect
from autograder.web.sessions import Anyone, Student
from autograder.web.site import Form, Site, ThisAssignment, ThisSite
from classkit.kinds import KINDS

# How long a receipt waits for its feedback before it is shown without.
SHORT_WAIT_SECONDS = 2
# Its script then asks with ?wait. Were that answered soon, a backlog's pages would starve grading.
LONG_WAIT_SECONDS = 25
NOT_OPEN = "This assignment is not open."
routes = APIRouter()
_packing = threading.Lock()


def _quiz_access(site: Site, own: StudentAccess) -> QuizAccess | None:
    if not own.assignment.settings.quiz:
        return None
    with site.book.reading() as db:
        return read_quiz_access(db, [own])[own.assignment.id]


def _is_listed(own: StudentAccess, quiz: QuizAccess | None) -> bool:
    return own.is_visible or bool(quiz and (quiz.running or quiz.offers_practice))


def _access(site: ThisSite, visitor: Student, assignment: ThisAssignment) -> StudentAccess:
    with site.book.reading() as db:
        [own] = site.classroom.access_of(db, visitor.account, [assignment])
    if not (own.is_visible or _is_listed(own, _quiz_access(site, own))):
        raise HTTPException(403, NOT_OPEN)
    return own


def refuse_practice(site: Site, visitor: Visitor, assignment: Assignment) -> None:
    """A quiz's handout is practice too, with its solutions."""
    if visitor.role == "staff":
        return
    quiz = _quiz_access(site, _access(site, visitor, assignment))
    if quiz and not quiz.offers_practice:
        paused = "Practice is paused until the quiz is over."
        raise HTTPException(403, paused if quiz.is_practice_paused else "This has no practice.")


def _shows_feedback(own: StudentAccess, quiz: QuizAccess | None) -> bool:
    return quiz.shows_answers if quiz else own.shown


Own = Annotated[StudentAccess, Depends(_access)]


def _questions(own: StudentAccess) -> list[str]:
    return [*own.assignment.points, *own.assignment.settings.by_hand]


@functools.lru_cache(maxsize=32)
def _choice_questions(classroom: Classroom, name: str) -> list[str]:
    assignment = classroom.course.assignment(name)
    if assignment.settings.imported:
        return [id for id in choices_in(assignment.built()) if id in assignment.points]
    public = stored_public_checks(assignment)
    questions = public.questions.values() if public else ()
    return [q.id for q in questions if q.id in assignment.points and KINDS[q.kind].has_options]


def _slip_days_left(site: Site, term: list[StudentAccess]) -> int:
    return site.course.settings.late.slip_days - sum(each.grade.slip_days for each in term)


@routes.get("/")
def home(request: Request, site: ThisSite, visitor: Anyone) -> Response:
    if visitor.role == "staff":
        return redirect(request, "/staff")
    with site.book.reading() as db:
        term = site.classroom.access_of(db, visitor.account, site.course.assignments())
        asked = regrade_requests.requests_of(db, person_id_of(term[0].grade) or 0) if term else []
        quizzes = read_quiz_access(db, term)
    listed = [own for own in term if _is_listed(own, quizzes.get(own.assignment.id))]
    replied = {each.assignment for each in asked if each.is_news}
    values = {
        "listed": listed,
        "quizzes": quizzes,
        "replied": replied,
        "slip_days": _slip_days_left(site, term),
    }
    return page(request, "home.html", term=term, outcome_of=shown_grade, **values)


@routes.get("/assignments/{assignment_id}")
def assignment_page(request: Request, site: ThisSite, visitor: Student, own: Own) -> Response:
    late, person_id = site.course.settings.late, person_id_of(own.grade) or 0
    with site.book.reading() as db:
        asked = regrade_requests.requests_of(db, person_id, own.assignment.id)
        others = site.course.assignments() if late.charges and late.slip_days else []
        term = site.classroom.access_of(db, visitor.account, others) if others else []
    quiz = _quiz_access(site, own)
    if news := [each.id for each in asked if each.is_news]:
        with site.book.writing() as db:
            regrade_requests.note_read(db, news)
    return page(
        request,
        "quiz.html" if quiz else "assignment.html",
        own=own,
        quiz=quiz,
        shows_feedback=_shows_feedback(own, quiz),
        outcome=shown_grade(own.grade) if own.shown else None,
        uploads=attempt_views.numbered_attempts(own.grade),
        slip_days=_slip_days_left(site, term),
        asked=asked,
        questions=_questions(own),
        choices=_choice_questions(site.classroom, own.assignment.id),
        max_mb=MAX_UPLOAD_MB,
    )


@functools.lru_cache(maxsize=32)
def _release(classroom: Classroom, name: str) -> bytes:
    """From a copy, since a handout that is out of date is built anew."""
    with TemporaryDirectory() as folder:
        course = copy_course(classroom.course, Path(folder))
        return write_release(course, course.assignment(name), Path(folder, ".zip")).read_bytes()


@routes.get("/assignments/{assignment_id}/handout")
def handout(site: ThisSite, visitor: Anyone, assignment: ThisAssignment) -> Response:
    refuse_practice(site, visitor, assignment)
    if assignment.settings.quiz:
        return HTMLResponse(practice_sheet(site.course, assignment))
    with _packing:
        return download(f"{assignment.id}.zip", _release(site.classroom, assignment.id))


def _back_to_the_form(
    request: Request, site: ThisSite, visitor: Student, assignment: ThisAssignment
) -> Visitor:
    def show() -> Response:
        return assignment_page(request, site, visitor, _access(site, visitor, assignment))

    on_error(request, request.url.path.rpartition("/")[2], show)
    return visitor


Sender = Annotated[Visitor, Depends(_back_to_the_form)]


async def _received(
    request: Request, _: Sender, assignment: ThisAssignment
) -> tuple[str, bytes, datetime]:
    """The time is that of the last byte, so holding a connection open gains nothing."""
    if assignment.settings.quiz:
        # A file would bring its own key.
        raise HTTPException(403, "A quiz is answered on its page, and takes no file.")
    async with request.form(max_files=1, max_fields=10) as form:
        time, file = datetime.now(UTC), form.get("file")
        if not (isinstance(file, UploadFile) and file.filename):
            raise UserError("No file was chosen. Choose your notebook.")
        return file.filename, await file.read(), time


@routes.post("/assignments/{assignment_id}/attempts")
def upload(
    request: Request,
    site: ThisSite,
    visitor: Student,
    assignment: ThisAssignment,
    received: Annotated[tuple[str, bytes, datetime], Depends(_received)],
) -> Response:
    submission = unpack_upload(visitor.account, visitor.name, *received)
    with site.book.writing() as db:
        [access] = site.classroom.access_of(db, visitor.account, [assignment], received[2])
        attempt_id, is_new = take_upload(db, access, submission)
    if is_new:
        site.queue.add(Job(attempt_id, assignment.id, visitor.account))
    again = "" if is_new else "?again=1"
    return redirect(request, f"/assignments/{assignment.id}/attempts/{attempt_id}{again}")


async def _wait_for_grading(
    site: ThisSite, _: Student, attempt_id: int, wait: bool = False
) -> None:
    if graded := site.queue.unfinished.get(attempt_id):
        seconds = LONG_WAIT_SECONDS if wait else SHORT_WAIT_SECONDS
        await asyncio.wait([asyncio.wrap_future(graded)], timeout=seconds)


@routes.get(
    "/assignments/{assignment_id}/attempts/{attempt_id}",
    dependencies=[Depends(_wait_for_grading)],
)
def attempt_page(
    request: Request, site: ThisSite, visitor: Student, own: Own, attempt_id: int
) -> Response:
    assignment, grade, feedback = own.assignment, own.grade, None
    upload = attempt_views.find_attempt(grade, attempt_id)
    quiz = _quiz_access(site, own)
    has_result = upload.attempt.score is not None and upload.why_not != "No answers"
    if has_result and _shows_feedback(own, quiz):
        _, feedback = attempt_views.feedback_on(site, assignment, grade, upload.attempt)
    if quiz and feedback:
        with site.book.writing() as db:
            note_answers_seen(db, assignment.id, visitor.account)
    return page(
        request,
        "quiz_attempt.html" if quiz else "attempt.html",
        own=own,
        upload=upload,
        ran_out=quiz and any(s.ran_out and s.attempt_id == attempt_id for s in quiz.sittings),
        outcome=shown_grade(grade) if own.shown else None,
        progress=feedback and attempt_views.score_changes(grade, upload),
        contents=attempt_views.receipt_of(site, assignment, upload.attempt),
        questions=quiz
        and quiz_views.asked(assignment, *quiz_views.handed_in(site.book, upload.attempt)),
        feedback=feedback,
    )


@routes.get("/assignments/{assignment_id}/attempts/{attempt_id}/{number}")
def attempt_file(site: ThisSite, own: Own, attempt_id: int, number: int) -> Response:
    if own.assignment.settings.quiz:
        # Its one file holds the keys.
        raise HTTPException(404)
    return attempt_views.file_of(site, own.grade, attempt_id, number)


@routes.post("/assignments/{assignment_id}/requests")
def ask(request: Request, site: ThisSite, visitor: Sender, own: Own, form: Form) -> Response:
    name, question = own.assignment.id, form.get("question", "")
    if not (_shows_feedback(own, _quiz_access(site, own)) and own.grade.automatic is not None):
        raise HTTPException(403, "You can ask for a regrade once you have your feedback.")
    if question not in _questions(own):
        raise UserError("Choose a question.")
    who = person_id_of(own.grade) or 0, visitor.account
    with site.book.writing() as db:
        regrade_requests.ask(db, name, *who, question, form.get("text", ""))
    return redirect(request, f"/assignments/{name}#requests")
