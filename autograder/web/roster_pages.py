"""An instructor's pages: who is in the class."""

import base64
from datetime import timedelta

from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response

from autograder.actions.roster import add_sheet, drop_all, find_person, groups_not_taken
from autograder.errors import UserError
from autograder.gradebook import people, roster, tokens
from autograder.gradebook.moves import watching
from autograder.gradebook.roster import Person, Roster
from autograder.integrations.lms_files.sheet import LmsSheet
from autograder.web.class_table import fits, plain
from autograder.web.notices import redirect_with_notice
from autograder.web.rendering import PageNumber, on_error, page, paged
from autograder.web.sessions import Instructor, instructor
from autograder.web.site import Form, RowId, Site, ThisSite
from autograder.web.staff_uploads import StaffFile, UploadedFile
from autograder.words import count

PREVIEW_LIFE = timedelta(hours=1)
HERE = "/staff/roster"
routes = APIRouter(prefix=HERE, dependencies=[Depends(instructor)])


@routes.get("")
def roster_page(
    request: Request, site: ThisSite, find: str = "", number: PageNumber = 1
) -> Response:
    with site.book.reading() as db:
        everyone = Roster(db).people.values()
    rows = [p for p in everyone if not find or fits(find, p.name, *(id for _, id in p.aliases))]
    rows.sort(key=lambda person: plain(person.name or person.label))
    dropped = sum(person.dropped for person in everyone)
    values = {"size": len(everyone) - dropped, "dropped": dropped}
    return page(request, "roster.html", **values, **paged(rows, number))


@routes.post("/preview")
def preview(request: Request, site: ThisSite, file: StaffFile) -> Response:
    on_error(request, "file", lambda: roster_page(request, site))
    scope = (name := file.form.get("assignment", "")) and site.course.assignment(name).id
    with file.reading() as path:
        rows = [*LmsSheet(path).students(scope).values()]
        kept = [path.name, base64.b64encode(path.read_bytes()).decode(), file.form, scope]
    with site.book.writing() as db:
        found = roster.preview(db, rows, scope)
        token = tokens.issue(db, "file", PREVIEW_LIFE, "", kept)
    return page(request, "roster_preview.html", found=found, token=token)


@routes.post("")
def apply(request: Request, site: ThisSite, visitor: Instructor, form: Form) -> Response:
    on_error(request, "file", lambda: roster_page(request, site))
    with site.book.reading() as db:
        if not (kept := tokens.read_token(db, "file", form.get("token", ""))):
            raise UserError("That preview is over an hour old. Choose the file again.")
    name, data, fields, scope = kept
    with (
        UploadedFile.of(name, base64.b64decode(data), fields).reading() as path,
        watching(site.book, site.course, visitor.name, "the roster") as moves,
    ):
        rows = [*(sheet := LmsSheet(path)).students(scope).values()]
        with site.book.reading() as db:
            found = roster.preview(db, rows, scope)
        add_sheet(site.book, site.course, sheet, scope)
        gone = [person for person in found.gone if f"drop {person.id}" in form]
        drop_all(site.book, gone, visitor.name)
    said = f"Added {len(found.new):,}, matched {len(found.matched):,} and dropped {len(gone):,}."
    if not scope and (ids := groups_not_taken(site.book, site.course, rows)):
        said += (
            f" The groups stay as they were in {count(len(ids), 'assignment')}: {', '.join(ids)}."
        )
    return redirect_with_notice(request, site, HERE, said, moves)


def _person(site: Site, person_id: int) -> Person:
    with site.book.reading() as db:
        if person := Roster(db).people.get(person_id):
            return person
    raise UserError("Nobody on the roster has this entry. It may have been merged with another.")


@routes.get("/{person_id}")
def person_page(request: Request, site: ThisSite, person_id: RowId) -> Response:
    person = _person(site, person_id)
    with site.book.reading() as db:
        grades = site.classroom.own_grades(db, person_id, site.course.assignments())
    return page(request, "person.html", person=person, grades=grades)


@routes.post("/{person_id}")
def change(
    request: Request, site: ThisSite, visitor: Instructor, person_id: RowId, form: Form
) -> Response:
    kind, by = form.get("kind", ""), visitor.name
    on_error(request, kind, lambda: person_page(request, site, person_id))
    person = shown = _person(site, person_id)
    if kind == "merge":
        with site.book.reading() as db:
            shown = find_person(db, form.get("into", "").strip())
        if shown.id != person.id and form.get("confirmed") != str(shown.id):
            return page(request, "merge.html", person=person, kept=shown, into=form["into"])
    with watching(site.book, site.course, by, "the roster") as moves, site.book.writing() as db:
        match kind:
            case "drop":
                people.drop(db, person.id, by)
            case "restore":
                people.restore(db, person.id, by)
            case "rename":
                name, id = (form.get(field, "").strip()[:200] for field in ("name", "id"))
                people.rename(db, person.id, by, name=name, id=id)
            case "merge":
                people.merge(db, shown.id, person.id, by)
            case _:
                raise UserError("Choose to rename, merge or drop.")
    return redirect_with_notice(request, site, f"{HERE}/{shown.id}", "Saved.", moves)
