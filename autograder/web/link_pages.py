"""An instructor's pages that give out personal links, and take them back."""

from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response

from autograder.actions import links
from autograder.actions.links import Visitor
from autograder.actions.roster import find_person
from autograder.errors import UserError
from autograder.gradebook import tokens
from autograder.web.notices import redirect_with_notice
from autograder.web.rendering import download, on_error, page
from autograder.web.sessions import Staff, admin, session_of
from autograder.web.site import Form, ThisSite

HERE = "/staff/links"
routes = APIRouter(prefix=HERE, dependencies=[Depends(admin)])


@routes.get("")
def links_page(request: Request, site: ThisSite) -> Response:
    with site.book.reading() as db:
        live = links.link_holders(db)
    staff = {each.name: each for each in live if each.role == "staff" and not each.is_host}
    made = {name: len(links.links_made_by(live, each.owner)) for name, each in staff.items()}
    students = len({each.account for each in live if each.role == "student"})
    return page(request, "links.html", staff=staff, made=made, students=students)


def _back_to_the_form(request: Request, site: ThisSite) -> None:
    on_error(request, request.url.path.rpartition("/")[2], lambda: links_page(request, site))


forms = [Depends(_back_to_the_form)]


def _shown(request: Request, name: str, link: str) -> Response:
    about = "Whoever has it can sign in under that name. Their earlier links no longer work."
    return page(request, "secret.html", heading=f"A link for {name}", about=about, address=link)


@routes.post("/students", dependencies=forms)
def student_links(site: ThisSite, visitor: Staff, form: Form) -> Response:
    with site.book.writing() as db:
        table = links.students_links(db, site.url, visitor.owner, replace="replace" in form)
    return download("links.csv", table.encode("utf-8-sig"))


@routes.post("/student", dependencies=forms)
def student_link(request: Request, site: ThisSite, visitor: Staff, form: Form) -> Response:
    with site.book.writing() as db:
        person = find_person(db, form.get("student", "").strip())
        link = links.replace_students_link(db, site.url, person, visitor.owner)
    return _shown(request, person.name or person.label, link)


@routes.post("/staff", dependencies=forms)
def staff_link(request: Request, site: ThisSite, visitor: Staff, form: Form) -> Response:
    if not (name := " ".join(form.get("name", "").split())[:100]):
        raise UserError("Give a name. It goes on record beside each mark and override.")
    is_own = Visitor("staff", name).owner == visitor.owner
    holder = Visitor(
        "staff",
        name,
        is_instructor=name == visitor.name or form.get("role") == "instructor",
        made_by=visitor.made_by if is_own else visitor.owner,
    )
    with site.book.writing() as db:
        tokens.withdraw(db, holder.owner, but_session=session_of(request))
        [link] = links.make_links(db, site.url, [holder])
    return _shown(request, name, link)


@routes.post("/promote", dependencies=forms)
def promote(request: Request, site: ThisSite, form: Form) -> Response:
    with site.book.writing() as db:
        links.make_instructor(db, name := form.get("name", ""))
    return redirect_with_notice(request, site, HERE, f"{name} is an instructor.")


@routes.post("/withdraw", dependencies=forms)
def withdraw(request: Request, site: ThisSite, visitor: Staff, form: Form) -> Response:
    name = form.get("name", "")
    if Visitor("staff", name).owner == visitor.owner:
        raise UserError("You cannot withdraw your own link. Ask another instructor.")
    with site.book.writing() as db:
        links.withdraw_staff(db, name, with_those_made="keep" not in form, but=visitor)
    return redirect_with_notice(request, site, HERE, f"{name} is signed out, and has no link.")
