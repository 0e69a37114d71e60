"""Staff pages about the whole term: what is left to do, and the regrade requests."""

from collections import Counter
from datetime import UTC, datetime

from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response

from autograder.gradebook import outbox, regrade_requests
from autograder.gradebook.openings import read_openings
from autograder.reports.csv_tables import totals_table
from autograder.web.rendering import PageNumber, download, page, paged
from autograder.web.sessions import staff
from autograder.web.site import ThisSite

routes = APIRouter(prefix="/staff", dependencies=[Depends(staff)])


@routes.get("")
@routes.get("/")
def overview(request: Request, site: ThisSite) -> Response:
    classroom = site.classroom
    term, sections = classroom.status()
    with site.book.reading() as db:
        asked = len(regrade_requests.open_requests(db))
        stuck = sum(bool(each.problem) for each in outbox.undelivered(db))
        openings = read_openings(db, classroom.course, datetime.now(UTC))
    handed = Counter(id for id, grades in term.items() for grade in grades if grade.attempt)
    values = {"grading": site.queue.backlog, "asked": asked, "stuck": stuck}
    return page(
        request,
        "term.html",
        term=term,
        sections=sections,
        openings=openings,
        handed=handed,
        **values,
    )


@routes.get("/totals.csv")
def totals_file(site: ThisSite) -> Response:
    return download("totals.csv", totals_table(site.course, site.classroom.term()))


@routes.get("/requests")
def requests(
    request: Request, site: ThisSite, answered: bool = False, number: PageNumber = 1
) -> Response:
    with site.book.reading() as db:
        waiting = regrade_requests.open_requests(db)
        rows = regrade_requests.answered_requests(db) if answered else waiting
    values = {"answered": answered, "waiting": len(waiting)}
    return page(request, "requests.html", **values, **paged(rows, number))
