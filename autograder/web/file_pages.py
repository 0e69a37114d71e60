"""An instructor's pages: fill in an LMS's gradebook file, and see where that LMS differs."""

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.responses import Response

from autograder.actions.compare_file import compare_file, lms_sheet, upload_folder
from autograder.actions.send_file import ExportOptions, export_grades
from autograder.course.layout import Assignment
from autograder.errors import UserError
from autograder.gradebook.differences import FILE_ROUTES, Difference, accept, differences
from autograder.gradebook.moves import watching
from autograder.web.notices import move_line, redirect_with_notice
from autograder.web.rendering import download, on_error, page, typed_number
from autograder.web.sessions import Instructor, instructor
from autograder.web.site import Form, Site, ThisAssignment, ThisSite
from autograder.web.staff_uploads import StaffFile
from autograder.words import count

routes = APIRouter(
    prefix="/staff/assignments/{assignment_id}/files", dependencies=[Depends(instructor)]
)


def _differences(site: Site, assignment: Assignment) -> list[Difference]:
    term = {assignment.id: site.classroom.grades(assignment)}
    with site.book.reading() as db:
        found = differences(db, site.course, term, only=[assignment.id])
    return [each for each in found if each.told.route != "lti"]


@routes.get("")
def files_page(request: Request, site: ThisSite, assignment: ThisAssignment) -> Response:
    found = _differences(site, assignment)
    return page(request, "files.html", assignment=assignment, differences=found)


def _options(form: dict[str, str]) -> ExportOptions:
    out_of = typed_number(text) if (text := form.get("out_of", "").strip()) else None
    if out_of is not None and not 0.01 <= out_of <= 1e6:
        raise UserError(f"A column cannot be out of {text}.")
    column = form.get("column", "").strip() or None
    ticked = (name in form for name in ("replace", "clear", "drafts", "individually"))
    return ExportOptions(column, out_of, "automatic" if "automatic" in form else "all", *ticked)


@routes.post("")
def fill(
    request: Request,
    site: ThisSite,
    visitor: Instructor,
    assignment: ThisAssignment,
    file: StaffFile,
) -> Response:
    on_error(request, "fill", lambda: files_page(request, site, assignment))
    with file.reading() as path, watching(site.book, site.course, visitor.name, "a file") as moves:
        if path.name.startswith(tuple(f"{lms}-grades" for lms in FILE_ROUTES)):
            raise UserError(f"{path.name} is an earlier export. Choose the file that the LMS gave.")
        lms = lms_sheet(path).lms
        options, about = _options(file.form), (site.book, site.course, assignment)
        if "check" not in file.form:
            export = export_grades(*about, lms, path, options)
        else:
            read = compare_file(*about, path, options.column, options.parts)
    if "check" not in file.form:
        moved = [*map(move_line, moves)]
        return page(request, "filled.html", assignment=assignment, export=export, moved=moved)
    said = f"Read {count(len(read.rows), 'student')} under “{read.column.heading}”."
    here = f"/staff/assignments/{assignment.id}/files"
    return redirect_with_notice(request, site, here, said, moves)


@routes.post("/accept")
def accept_differences(
    request: Request, site: ThisSite, visitor: Instructor, assignment: ThisAssignment, form: Form
) -> Response:
    # The words are part of the name, so one that has changed since is not accepted unseen.
    chosen = [d for d in _differences(site, assignment) if f"{d.student} {d.what}" in form]
    with site.book.writing() as db:
        accept(db, chosen, visitor.name)
    said = f"Accepted {count(len(chosen), 'difference')}. Each returns if that grade changes."
    return redirect_with_notice(request, site, f"/staff/assignments/{assignment.id}/files", said)


@routes.get("/{name}")
def exported_file(site: ThisSite, assignment: ThisAssignment, name: str) -> Response:
    for path in upload_folder(site.book, assignment).glob("*"):
        if path.name == name:
            return download(name, path.read_bytes())
    raise HTTPException(404)
