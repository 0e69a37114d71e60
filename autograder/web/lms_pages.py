"""Staff pages that register an LMS, connect its courses, and fetch their class lists."""

from datetime import timedelta

import msgspec
from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response

from autograder.errors import UserError
from autograder.gradebook import lms_courses, outbox, tokens
from autograder.gradebook.lms_courses import CourseDetails, Platform
from autograder.gradebook.moves import holding_moves, watching
from autograder.integrations.lti import admission, class_list
from autograder.web.notices import redirect_with_notice
from autograder.web.rendering import on_error, page, redirect
from autograder.web.sessions import Staff, admin
from autograder.web.site import Form, RowId, ThisSite

INVITATION_LIFE, PREVIEW_LIFE = timedelta(days=7), timedelta(hours=1)
HERE = "/staff/lms"
routes = APIRouter(prefix=HERE, dependencies=[Depends(admin)])


@routes.get("")
def lms_page(request: Request, site: ThisSite) -> Response:
    with site.book.reading() as db:
        platforms, courses = lms_courses.read_platforms(db), lms_courses.read_courses(db)
    return page(request, "lms.html", platforms=platforms, courses=courses, tool=site.tool)


def _back_to_the_form(request: Request, site: ThisSite) -> None:
    form = request.url.path.partition(HERE)[2]
    on_error(request, form, lambda: lms_page(request, site))


forms = [Depends(_back_to_the_form)]


@routes.post("/invitation")
def invite(request: Request, site: ThisSite, visitor: Staff) -> Response:
    with site.book.writing() as db:
        invitation = tokens.issue(db, "invitation", INVITATION_LIFE, visitor.owner, True)
    return page(
        request,
        "secret.html",
        heading="The dynamic registration URL",
        about="Give it to the LMS's administrator. It works once, within 7 days.",
        address=f"{site.url}/lti/register/{invitation}",
    )


def _platform(site: ThisSite, form: Form) -> Platform:
    values = [form.get(name, "").strip() for name in Platform.__struct_fields__]
    if not all(values):
        raise UserError("Fill in every field.")
    return site.tool.checked_platform(Platform(*values))


@routes.post("/platforms", dependencies=forms)
def add_platform(request: Request, site: ThisSite, form: Form) -> Response:
    with site.book.writing() as db:
        lms_courses.save_platform(db, _platform(site, form))
    return redirect(request, HERE)


@routes.post("/platforms/{platform_id}", dependencies=forms)
def edit_platform(request: Request, site: ThisSite, platform_id: RowId, form: Form) -> Response:
    with site.book.writing() as db:
        lms_courses.save_platform(db, _platform(site, form), replaces=platform_id)
        outbox.retry_all(db)
    return redirect_with_notice(request, site, HERE, "Saved. Waiting grades are tried again now.")


@routes.post("/platforms/{platform_id}/remove", dependencies=forms)
def remove_platform(request: Request, site: ThisSite, platform_id: RowId) -> Response:
    with site.book.writing() as db:
        lms_courses.remove_platform(db, platform_id)
    return redirect(request, HERE)


@routes.post("/courses", dependencies=forms)
def connect(request: Request, site: ThisSite, form: Form) -> Response:
    """Names the course first: its teachers are about to see the whole class."""
    code = form.get("code", "").strip()
    with site.book.writing() as db:
        if not (offer := tokens.read_token(db, "course", code)):
            raise UserError("That code is unknown or old. Open the tool in the LMS for a new one.")
        details = msgspec.convert(offer, CourseDetails)
        registered = {id: each for each, id in lms_courses.read_platforms(db).items()}
        if not (platform := registered.get(details.platform_id)):
            raise UserError("That course's LMS is no longer registered.")
        if "confirmed" not in form:
            about = {"course": details, "platform": platform, "teacher": offer.get("teacher")}
            return page(request, "lms_connect.html", code=code, **about)
        lms_courses.connect(db, details)
    return redirect_with_notice(request, site, HERE, f"{details.name} is connected.")


@routes.post("/courses/{course_id}/disconnect", dependencies=forms)
def disconnect(request: Request, site: ThisSite, course_id: RowId) -> Response:
    with site.book.writing() as db:
        lms_courses.disconnect(db, course_id)
        admission.end_sessions(db, course_id)
    said = (
        "The course is disconnected: its users are signed out, and it gets no more grades. "
        "Its students stay on the roster until you drop them, as a class list will offer to do."
    )
    return redirect_with_notice(request, site, HERE, said)


@routes.post("/class-list", dependencies=forms)
def fetch_class_list(request: Request, site: ThisSite) -> Response:
    lists = class_list.fetch(site.book, site.services)
    with site.book.writing() as db:
        fetched = tokens.issue(db, "class list", PREVIEW_LIFE, "", msgspec.to_builtins(lists))
        comparison = class_list.compare(db, lists)
    values = {"found": comparison, "problems": lists.problems, "agreement": class_list.agreement}
    return page(request, "class_list.html", fetched=fetched, **values)


@routes.post("/class-list/apply", dependencies=forms)
def apply_class_list(request: Request, site: ThisSite, visitor: Staff, form: Form) -> Response:
    with site.book.reading() as db:
        if not (stored := tokens.read_token(db, "class list", form.get("fetched", ""))):
            raise UserError("That class list is over an hour old. Fetch it again.")
    lists, cause = msgspec.convert(stored, class_list.ClassLists, str_keys=True), "the class list"
    with (
        watching(site.book, site.course, visitor.name, cause) as moves,
        site.book.writing() as db,
    ):
        dropped = class_list.drop_absent(db, lists, form, visitor.name)
        with holding_moves(db, site.course, cause):
            done = class_list.enrol_present(db, lists, form, visitor.name)
    said = f"Added {done['added']:,}, matched {done['matched']:,} and dropped {dropped:,}."
    return redirect_with_notice(request, site, HERE, said, moves)
