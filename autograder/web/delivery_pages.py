"""Staff pages about grades on their way to the LMS: those that are not there, and where they go."""

from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response

from autograder.gradebook import lms_courses, outbox
from autograder.gradebook.differences import Difference, accept, differences
from autograder.gradebook.outbox import Undelivered
from autograder.web.notices import redirect_with_notice
from autograder.web.rendering import PageNumber, page, paged, redirect
from autograder.web.sessions import Staff, instructor, staff
from autograder.web.site import Form, RowId, Site, ThisAssignment, ThisSite

HERE = "/staff/undelivered"
routes = APIRouter(dependencies=[Depends(staff)])


def _differences(site: Site) -> list[Difference]:
    classroom = site.classroom
    term = classroom.term()
    with site.book.reading() as db:
        return [d for d in differences(db, classroom.course, term) if d.told.route == "lti"]


def _left_in_lms(site: Site, queued: list[Undelivered]) -> list[Undelivered]:
    """Scores that the outbox no longer follows, such as those of a student who has moved."""
    listed = {(each.assignment, each.person_id) for each in queued}
    return [
        Undelivered(each.assignment, person_id, each.name, each.student, "sent", each.what)
        for each in _differences(site)
        if (person_id := each.told.person_id)
        and (each.assignment, person_id) not in listed
        and (each.told.accepted or each.kind != "unsent")
    ]


@routes.get(HERE)
def undelivered(request: Request, site: ThisSite, number: PageNumber = 1) -> Response:
    with site.book.reading() as db:
        queued, connected = outbox.undelivered(db), bool(lms_courses.read_courses(db))
    rows = queued + _left_in_lms(site, queued)
    values = {"total": len(rows), "connected": connected}
    return page(request, "undelivered.html", **values, **paged(rows, number))


@routes.post(HERE)
def try_again(request: Request, site: ThisSite) -> Response:
    with site.book.writing() as db:
        outbox.retry_all(db)
    return redirect(request, HERE)


@routes.post(HERE + "/all")
def send_all_again(request: Request, site: ThisSite) -> Response:
    with site.book.writing() as db:
        outbox.send_all_again(db)
    return redirect_with_notice(request, site, HERE, "Every grade is being sent again.")


@routes.post(HERE + "/{assignment}/{person_id}/replace")
def replace(request: Request, site: ThisSite, assignment: str, person_id: RowId) -> Response:
    with site.book.writing() as db:
        outbox.replace_in_lms(db, assignment, person_id)
    return redirect(request, HERE)


@routes.post(HERE + "/{assignment}/{person_id}/dismiss")
def dismiss(
    request: Request, site: ThisSite, visitor: Staff, assignment: str, person_id: RowId
) -> Response:
    whose = assignment, person_id
    theirs = [d for d in _differences(site) if (d.assignment, d.told.person_id) == whose]
    with site.book.writing() as db:
        accept(db, theirs, visitor.name)
        outbox.dismiss(db, *whose)
    return redirect(request, HERE)


@routes.post(
    "/staff/assignments/{assignment_id}/columns/{course_id}", dependencies=[Depends(instructor)]
)
def choose_column(
    request: Request, site: ThisSite, assignment: ThisAssignment, course_id: RowId, form: Form
) -> Response:
    with site.book.writing() as db:
        lms_courses.choose_column(db, course_id, assignment.id, form.get("url", ""))
    said = "Grades go to that column. Any other keeps what it has, so delete it in the LMS."
    return redirect_with_notice(request, site, f"/staff/assignments/{assignment.id}", said)
