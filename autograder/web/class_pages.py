"""Staff pages about one assignment's class: its table and report, and who may see what."""

import statistics
from datetime import UTC, datetime

from fastapi import APIRouter, Depends, Request
from fastapi.responses import HTMLResponse, Response
from markupsafe import Markup
from sqlalchemy import Connection

from autograder.course.layout import Assignment, Course
from autograder.course.quiz.templates import load_quiz
from autograder.gradebook.lms_courses import read_columns, read_courses
from autograder.gradebook.openings import read_openings, set_opening
from autograder.gradebook.quiz_access import phase_now
from autograder.gradebook.sittings import accounts_in_mid_quiz, who_saw_answers
from autograder.gradebook.student_access import released, set_released
from autograder.reports.csv_tables import grades_table
from autograder.web import class_table
from autograder.web.quiz_views import asked_with_keys
from autograder.web.rendering import PageNumber, download, page, paged, redirect
from autograder.web.sessions import Instructor, instructor, staff
from autograder.web.site import Form, ThisAssignment, ThisSite

routes = APIRouter(prefix="/staff/assignments/{assignment_id}", dependencies=[Depends(staff)])


@routes.get("")
def class_page(
    request: Request,
    site: ThisSite,
    assignment: ThisAssignment,
    find: str = "",
    show: str = "all",
    sort: str = "name",
    number: PageNumber = 1,
) -> Response:
    grades = site.classroom.grades(assignment)
    quiz = assignment.settings.quiz
    found = class_table.searched(grades, find)
    with site.book.reading() as db:
        shown = assignment.id in released(db)
        opening = read_openings(db, site.course, datetime.now(UTC))[assignment.id]
        phase = quiz and phase_now(db, site.course, assignment)
        sitting = accounts_in_mid_quiz(db, assignment.id)
        saw_answers = len(who_saw_answers(db, assignment.id))
        columns, courses = read_columns(db, assignment.id), read_courses(db)
    filters = class_table.filters(sitting)
    totals = [total for grade in grades if (total := grade.total()) is not None]
    return page(
        request,
        "class.html",
        assignment=assignment,
        size=len(grades),
        handed=sum(bool(grade.attempt) for grade in grades),
        totals=len(totals),
        median=statistics.median(totals or [0]),
        counts=class_table.counts_of(found, filters),
        show=show,
        sort=sort,
        opening=opening,
        phase=phase,
        saw_answers=saw_answers,
        sitting=sitting,
        released=shown,
        older=site.graded_by_other_checks(assignment),
        waiting=sum(bool(grade.waits) for grade in grades),
        columns=columns,
        courses=courses,
        **paged(class_table.arranged(found, filters.get(show), sort), number),
    )


@routes.get("/report")
def report(request: Request, site: ThisSite, assignment: ThisAssignment) -> Response:
    """The same file as `autograder report` writes, with a way back."""
    address = request.url.path.removesuffix("/report")
    back = Markup('<main><p><a href="{}">← The class</a></p>').format(address)
    return HTMLResponse(site.classroom.report(assignment).replace("<main>", back, 1))


@routes.get("/preview")
def preview(request: Request, site: ThisSite, assignment: ThisAssignment) -> Response:
    paper = load_quiz(site.course, assignment).graded_paper()
    questions = asked_with_keys(site.course, assignment, paper, {})
    return page(request, "quiz_preview.html", assignment=assignment, questions=questions)


@routes.get("/grades.csv")
def grades_file(site: ThisSite, assignment: ThisAssignment) -> Response:
    table = grades_table(site.course, assignment, site.classroom.grades(assignment))
    return download(f"{assignment.id}-grades.csv", table)


def _has_reopened(
    db: Connection, course: Course, assignment: Assignment, is_open: bool | None
) -> bool:
    """None left it to `opens` and to the LMS, which may let students in again."""
    return phase_now(db, course, assignment).is_being_given if is_open is None else is_open


@routes.post("/opening")
def open_or_close(
    request: Request, site: ThisSite, visitor: Instructor, assignment: ThisAssignment, form: Form
) -> Response:
    is_open = {"yes": True, "no": False}.get(form.get("open", ""))
    with site.book.writing() as db:
        set_opening(db, assignment.id, is_open, visitor.name)
        # Whoever takes it now must not find its answers shown by the next Close.
        rules = assignment.settings
        shows_by_button = rules.quiz and rules.show_results != "after_release"
        if shows_by_button and _has_reopened(db, site.course, assignment, is_open):
            set_released(db, assignment.id, False)
    return redirect(request, f"/staff/assignments/{assignment.id}")


@routes.post("/release", dependencies=[Depends(instructor)])
def release(request: Request, site: ThisSite, assignment: ThisAssignment, form: Form) -> Response:
    with site.book.writing() as db:
        set_released(db, assignment.id, form.get("shown") == "yes")
    return redirect(request, f"/staff/assignments/{assignment.id}")
