"""An instructor's pages: grade an LMS's download, regrade, and approve the moves that wait."""

from hashlib import file_digest
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response

from autograder.actions.print_quiz import ANSWERS, KEY, PAPERS, print_quiz
from autograder.gradebook import moves
from autograder.gradebook.attempts import digest
from autograder.web.grading_runs import GradingRun
from autograder.web.notices import move_line, redirect_with_notice
from autograder.web.rendering import PageNumber, download, on_error, page, paged, redirect
from autograder.web.sessions import Instructor, instructor
from autograder.web.site import Form, ThisAssignment, ThisSite
from autograder.web.staff_uploads import StaffFile
from autograder.words import count

routes = APIRouter(prefix="/staff/assignments/{assignment_id}", dependencies=[Depends(instructor)])


@routes.get("/grade")
def grading_page(request: Request, site: ThisSite, assignment: ThisAssignment) -> Response:
    run = site.runs.last.get(assignment.id)
    if run and run.is_running:
        return page(request, "grading_run.html", assignment=assignment, run=run)
    return page(
        request,
        "grading.html",
        assignment=assignment,
        run=run,
        moved=[move_line(move) for move in run.moves if not move.is_first] if run else [],
        older=site.graded_by_other_checks(assignment),
        waiting=sum(bool(grade.waits) for grade in site.classroom.grades(assignment)),
    )


@routes.post("/grade/download")
def grade_download(
    request: Request,
    site: ThisSite,
    visitor: Instructor,
    assignment: ThisAssignment,
    file: StaffFile,
) -> Response:
    on_error(request, "download", lambda: grading_page(request, site, assignment))
    with file.path.open("rb") as data:
        run = GradingRun(
            assignment.id, visitor.name, file.name, file_digest(data, "sha256").digest()
        )
    site.runs.start(run, file.folder)
    return redirect(request, f"/staff/assignments/{assignment.id}/grade")


@routes.post("/grade")
def regrade(
    request: Request, site: ThisSite, visitor: Instructor, assignment: ThisAssignment
) -> Response:
    on_error(request, "regrade", lambda: grading_page(request, site, assignment))
    site.runs.start(GradingRun(assignment.id, visitor.name, ""))
    return redirect(request, f"/staff/assignments/{assignment.id}/grade")


@routes.post("/grade/papers")
def papers(request: Request, site: ThisSite, assignment: ThisAssignment, form: Form) -> Response:
    """What `autograder quiz` writes, as one zip."""
    on_error(request, "papers", lambda: grading_page(request, site, assignment))
    printed = print_quiz(site.book, site.course, assignment, redraw="redraw" in form)
    with ZipFile(data := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name in PAPERS, KEY, ANSWERS:
            archive.write(printed.folder / name, name)
    return download(f"{assignment.id}-papers.zip", data.getvalue())


@routes.get("/approve")
def approval_page(
    request: Request, site: ThisSite, assignment: ThisAssignment, number: PageNumber = 1
) -> Response:
    waiting = site.classroom.waiting_moves(assignment)
    changes = [(m.after.points or 0) - (m.before.points or 0) for m in waiting]
    return page(
        request,
        "approve.html",
        assignment=assignment,
        total=len(waiting),
        up=sum(change > 0 for change in changes),
        down=sum(change < 0 for change in changes),
        shown=digest(waiting),
        **paged(waiting, number),
    )


@routes.post("/approve")
def approve(
    request: Request, site: ThisSite, visitor: Instructor, assignment: ThisAssignment, form: Form
) -> Response:
    on_error(request, "approve", lambda: approval_page(request, site, assignment))
    ids = [assignment.id]
    with moves.watching(site.book, site.course, visitor.name, "a regrade") as moved:
        waiting = moves.waiting_moves(site.book, site.course, ids)
        if waiting:
            moves.approve(site.book, site.course, ids, visitor.name, form.get("shown", ""))
    # A slip day that is freed here may move a total elsewhere.
    elsewhere = [move_line(move) for move in moved if move.assignment != assignment.id]
    said = f"Approved {count(len(waiting), 'move')}." if waiting else "No move waits any more."
    path = f"/staff/assignments/{assignment.id}"
    return redirect_with_notice(request, site, path, said, lines=elsewhere)
