"""A student takes a quiz for a grade, or practises. Each form also works without the script."""

import functools
import secrets
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from string import ascii_uppercase
from typing import Annotated, NamedTuple
from urllib.parse import urlencode

import msgspec
from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.responses import JSONResponse, Response

from autograder.actions.sit_quiz import TypedAnswer, refuse_start
from autograder.course.layout import Assignment
from autograder.course.quiz.paper import Paper
from autograder.course.quiz.templates import load_quiz
from autograder.course.quiz.typed import MAX_TYPED
from autograder.gradebook import sittings, tokens
from autograder.gradebook.change_stamps import Stamp, clock_stamp
from autograder.gradebook.quiz_access import end_of, next_sitting, own_sittings, still_running
from autograder.gradebook.sittings import Sitting
from autograder.gradebook.student_access import StudentAccess
from autograder.grading.quiz_suite import judge
from autograder.reports.feedback import card
from autograder.web.classroom import Classroom
from autograder.web.quiz_clock import Saved, update_sitting
from autograder.web.quiz_views import AskedQuestion, asked
from autograder.web.rendering import page, redirect
from autograder.web.sessions import SESSION_LIFE, Anyone, Student, session_of
from autograder.web.site import Form, RowId, Site, ThisAssignment, ThisSite
from autograder.web.student_pages import Sender, refuse_practice

routes = APIRouter(prefix="/assignments/{assignment_id}")


async def _quiz(assignment: ThisAssignment) -> Assignment:
    if not assignment.settings.quiz:
        raise HTTPException(404)
    return assignment


async def _arrival() -> datetime:
    """Taken before the request waits for a thread, so that a busy server costs no time."""
    return datetime.now(UTC)


ThisQuiz = Annotated[Assignment, Depends(_quiz)]
Arrival = Annotated[datetime, Depends(_arrival)]


@routes.post("/sittings")
def start(
    request: Request, site: ThisSite, visitor: Sender, quiz: ThisQuiz, form: Form
) -> Response:
    paper = load_quiz(site.course, quiz).graded_paper().as_bytes()
    with site.book.writing() as db:
        [access] = site.classroom.access_of(db, visitor.account, [quiz])
        earlier = own_sittings(db, access)
        # A Start from before their last sitting, as in a forgotten tab, uses no new attempt.
        is_stale = earlier and form.get("after") != str(earlier[-1].id)
        if going_on := still_running(earlier) or (earlier[-1] if is_stale else None):
            sitting_id = going_on.id
        else:
            refuse_start(access)
            sitting_id = sittings.add_sitting(db, next_sitting(access, visitor.account), paper)
            tokens.prolong(db, "session", session_of(request), SESSION_LIFE)
    return redirect(request, f"/assignments/{quiz.id}/sittings/{sitting_id}")


class OwnSitting(NamedTuple):
    """A student's own sitting, as a request finds it."""

    access: StudentAccess
    sitting: Sitting
    paper: Paper

    @property
    def end(self) -> datetime | None:
        return end_of(self.access, self.sitting)

    @property
    def seconds_left(self) -> float | None:
        return (end - datetime.now(UTC)).total_seconds() if (end := self.end) else None


@functools.lru_cache(maxsize=2048)
def _remembered(
    classroom: Classroom, account: str, quiz_id: str, sitting_id: int, stamp: Stamp
) -> tuple[StudentAccess, Paper]:
    """Reading these afresh would be most of the work of saving an answer."""
    with classroom.book.reading() as db:
        [access] = classroom.access_of(db, account, [classroom.course.assignment(quiz_id)])
        if sitting_id not in [each.id for each in own_sittings(db, access)]:
            raise HTTPException(404)
        return access, sittings.read_paper(db, sitting_id)


def _own_sitting(
    site: ThisSite, form: Form, now: Arrival, visitor: Student, quiz: ThisQuiz, sitting_id: RowId
) -> OwnSitting:
    """The form is read before the time is, so that holding a connection open gains nothing."""
    with site.book.reading() as db:
        stamp, sitting = clock_stamp(db), sittings.read_sitting(db, sitting_id)
    if not sitting:
        raise HTTPException(404)
    access, paper = _remembered(site.classroom, visitor.account, quiz.id, sitting_id, stamp)
    return OwnSitting(replace(access, now=now), sitting, paper)


ThisSitting = Annotated[OwnSitting, Depends(_own_sitting)]


def _typed(form: Mapping[str, str], question: str) -> str:
    ticked = ", ".join(each for each in ascii_uppercase if f"tick {each} {question}" in form)
    return form.get(f"answer {question}", ticked)[: MAX_TYPED + 1]


def _edits(own: OwnSitting, form: Mapping[str, str]) -> dict[str, TypedAnswer]:
    try:
        edits = {
            id: TypedAnswer(_typed(form, id), msgspec.json.decode(replaces, type=list[str]))
            for id in own.paper.questions
            if (replaces := form.get(f"replaces {id}"))
        }
    except ValueError:
        raise HTTPException(400, "Nothing was saved. Reload the page.") from None
    return {id: edit for id, edit in edits.items() if [edit.text] != edit.replaces}


def _update(
    site: Site, own: OwnSitting, edits: Mapping[str, TypedAnswer], hands_in: bool = False
) -> Saved:
    return update_sitting(site.book, site.queue, own.access, own.sitting, edits, hands_in)


def _questions(site: Site, own: OwnSitting) -> list[AskedQuestion]:
    with site.book.reading() as db:
        answers = sittings.saved_answers(db, own.sitting.id)
    return asked(own.access.assignment, own.paper, answers)


def _receipt_path(saved: Saved) -> str:
    path = f"/assignments/{saved.sitting.assignment}/attempts/{saved.sitting.attempt_id}"
    return path + "?unsaved=1" * bool(saved.refused)


def _paper_page(request: Request, site: Site, own: OwnSitting, saved: Saved) -> Response:
    if saved.sitting.attempt_id:
        return redirect(request, _receipt_path(saved))
    return page(
        request,
        "sitting.html",
        409 if saved.refused else 200,
        own=own.access,
        sitting=own.sitting,
        end=own.end,
        seconds_left=own.seconds_left,
        questions=_questions(site, own),
        refused=saved.refused,
    )


@routes.get("/sittings/{sitting_id}")
def sitting_page(request: Request, site: ThisSite, own: ThisSitting) -> Response:
    return _paper_page(request, site, own, _update(site, own, {}))


@routes.post("/sittings/{sitting_id}")
def send(request: Request, site: ThisSite, own: ThisSitting, form: Form) -> Response:
    """Saves. Handing in with a blank or unreadable answer takes a second press."""
    saved, then = _update(site, own, _edits(own, form)), form.get("then", "")
    if then in ("hand in", "hand in anyway") and not (saved.refused or saved.sitting.attempt_id):
        is_sure = then == "hand in anyway" or all(q.read_as for q in _questions(site, own))
        saved = _update(site, own, {}, hands_in=is_sure)
    if saved.refused or saved.sitting.attempt_id:
        return _paper_page(request, site, own, saved)
    place = f"#question-{then}" if then.isdecimal() else "?check=1#end" if then else ""
    return redirect(request, request.url.path.removeprefix(request.scope["root_path"]) + place)


@routes.post("/sittings/{sitting_id}/answers")
def autosave(request: Request, site: ThisSite, own: ThisSitting, form: Form) -> Response:
    """For the script: saves what it sends, if anything, and tells it how things stand."""
    saved = _update(site, own, _edits(own, form))
    if saved.sitting.attempt_id:
        return JSONResponse({"receipt": request.scope["root_path"] + _receipt_path(saved)})
    answers = {
        each.id: {"text": each.typed, "readAs": each.read_as, "fault": each.fault}
        for each in _questions(site, own)
    }
    news = {"answers": answers, "refused": saved.refused, "secondsLeft": own.seconds_left}
    return JSONResponse(news)


@routes.get("/practice")
def practice(
    request: Request,
    site: ThisSite,
    visitor: Anyone,
    quiz: ThisQuiz,
    question: str = "",
    numbers: str = "",
) -> Response:
    """Nothing is stored: the address has the question, its numbers and the answer."""
    refuse_practice(site, visitor, quiz)
    templates, ids = load_quiz(site.course, quiz), [*quiz.points]
    question, fresh = question if question in ids else ids[0], secrets.token_hex(5)
    if not numbers:
        drawn = urlencode({"question": question, "numbers": fresh})
        return redirect(request, f"/assignments/{quiz.id}/practice?{drawn}")
    paper = templates.practice_paper(numbers[:40])
    answers = {question: _typed(request.query_params, question)}
    shown = asked(quiz, paper, answers)[place := ids.index(question)]
    result = None
    if shown.read_as or "give_up" in request.query_params:
        [result] = judge(templates, paper, answers if shown.read_as else {question: ""})
    values = {"question": shown, "ids": ids, "place": place, "numbers": numbers, "fresh": fresh}
    values |= {"card": result and card(result), "is_right": result and result.status == "correct"}
    return page(request, "practice.html", assignment=quiz, **values)
