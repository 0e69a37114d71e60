"""The addresses that an LMS sends browsers to."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import msgspec
from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import RedirectResponse, Response

from autograder.actions.links import Visitor
from autograder.gradebook import lms_courses, tokens
from autograder.gradebook.lms_courses import Platform
from autograder.integrations.lti import admission
from autograder.integrations.lti import launch as protocol
from autograder.integrations.lti.messages import (
    TEST_USER,
    DeepLinking,
    Launch,
    is_instructor,
    storable,
)
from autograder.integrations.lti.registration import register
from autograder.web.rendering import page
from autograder.web.request_guard import LAUNCHED, from_this_site
from autograder.web.sessions import LAUNCH_COOKIE, set_frame_cookie, start_session
from autograder.web.site import Form, Site, ThisSite

NONCE_LIFE = timedelta(seconds=2 * protocol.MAX_AGE_SECONDS)
CHOICE_LIFE, CODE_LIFE = timedelta(hours=1), timedelta(days=7)
STORAGE = "lti_storage_target"
NO_TEST_USER = (
    "The LMS's test student is not put on the roster. To try the students' pages, "
    "add a student of your own to the roster, and open their personal link."
)
routes = APIRouter(prefix="/lti")


def _cookie(state: str) -> str:
    """One for each login, so that two tabs do not spoil each other's."""
    return f"__Host-login-{state[:16]}"


def _platforms(site: Site) -> dict[Platform, int]:
    with site.book.reading() as db:
        return lms_courses.read_platforms(db)


@routes.get("/jwks")
def public_keys(site: ThisSite) -> dict[str, Any]:
    return site.tool.public_keys()


@routes.api_route("/login", methods=["GET", "POST"])
def login(request: Request, site: ThisSite, form: Form) -> Response:
    given = form or dict(request.query_params)
    platform = protocol.platform_of(given, list(_platforms(site)))
    secret = protocol.new_secret()
    state = protocol.state_of(secret)
    onward = protocol.authorization_url(site.tool, platform, given, state)
    response: Response = RedirectResponse(onward, 303)
    if request.headers.get("sec-fetch-dest") == "iframe" or given.get(STORAGE):
        # Only a script can tell whether this frame was allowed the cookie.
        response = page(
            request,
            "lti_login.html",
            onward=onward,
            secret=secret,
            key=_cookie(state),
            frame=given.get(STORAGE, ""),
            platform=platform,
            again={name: value for name, value in given.items() if name != STORAGE},
        )
    set_frame_cookie(response, _cookie(state), secret, protocol.MAX_AGE_SECONDS, private=False)
    return response


def _verified(site: Site, form: Mapping[str, str]) -> tuple[Platform, int, Launch]:
    if "error" in form:
        why = form.get("error_description") or form["error"]
        raise HTTPException(401, f"The LMS did not sign you in ({why[:200]}). {protocol.AGAIN}")
    platforms = _platforms(site)
    platform, launch = site.verifier.verify(
        form.get("id_token", ""), form.get("state", ""), list(platforms)
    )
    return platform, platforms[platform], launch


@routes.post("/launch")
def launch(request: Request, site: ThisSite, form: Form) -> Response:
    platform, platform_id, launch = _verified(site, form)
    key = _cookie(launch.nonce)
    kept = request.cookies.get(key)
    if not kept and form.get(STORAGE):
        again = {name: form[name] for name in ("id_token", "state")}
        values = {"key": key, "frame": form[STORAGE], "platform": platform, "again": again}
        return page(request, "lti_launch.html", **values)
    secret = kept or (form.get("secret", "") if from_this_site(request) else "")
    if protocol.state_of(secret) != launch.nonce:
        raise HTTPException(401, f"This browser did not begin this login. {protocol.AGAIN}")
    with site.book.writing() as db:
        if not tokens.spend(db, launch.nonce, NONCE_LIFE):
            raise HTTPException(401, f"This launch has been used already. {protocol.AGAIN}")
    response = _enter(request, site, platform, platform_id, launch, has_cookies=bool(kept))
    set_frame_cookie(response, key, "", 0)
    return response


def _enter(
    request: Request,
    site: Site,
    platform: Platform,
    platform_id: int,
    launch: Launch,
    has_cookies: bool,
) -> Response:
    role, details = launch.member.role, admission.details_of(platform_id, launch)
    name = launch.assignment if launch.assignment in site.course.settings.assignments else ""
    if role is None or (launch.is_deep_linking and role != "staff"):
        with site.book.writing() as db:
            if role is None and (course := lms_courses.connected_course(db, details)):
                admission.end_sessions(db, course.id, {launch.sub})
        refusal = "Your role in this LMS course does not allow this."
        raise HTTPException(403, NO_TEST_USER if TEST_USER in launch.roles else refusal)
    with site.book.writing() as db:
        course = lms_courses.connected_course(db, details)
        if course is None:
            offer = msgspec.to_builtins(details) | {"teacher": storable(launch.name)}
            code = role == "staff" and tokens.issue(db, "course", CODE_LIFE, "", offer)
            return page(request, "lti_unconnected.html", 403, code=code, url=site.url)
        if launch.is_deep_linking:
            pending = msgspec.to_builtins([platform, launch.deployment, launch.deep_linking])
            choice = tokens.issue(db, "choice", CHOICE_LIFE, "", pending)
            return page(request, "lti_choose.html", choice=choice)
        account = admission.admit(db, site.course, course, launch, name)
        called = storable(launch.name) or account or launch.sub
        in_lms = course.id, launch.sub, is_instructor(launch.roles, course.product)
        session = start_session(db, Visitor(role, called, account, True, *in_lms))
    path = ("/staff" if role == "staff" else "") + (f"/assignments/{name}" if name else "") or "/"
    response = RedirectResponse((LAUNCHED if has_cookies else f"/in/{session}") + path, 303)
    if has_cookies:
        set_frame_cookie(response, LAUNCH_COOKIE, session)
    return response


@routes.post("/choose")
def choose(request: Request, site: ThisSite, form: Form) -> Response:
    # It is not used up: after a double click, the browser shows only the second reply.
    with site.book.reading() as db:
        pending = tokens.read_token(db, "choice", form.get("choice", ""))
    if not pending:
        raise HTTPException(401, "This choice has expired. Choose the tool in your LMS again.")
    platform, deployment, asked = msgspec.convert(pending, tuple[Platform, str, DeepLinking])
    assignment = site.course.assignment(form.get("assignment", ""))
    reply = protocol.deep_link_reply(
        site.tool,
        platform,
        deployment,
        asked,
        assignment=assignment.id,
        title=assignment.settings.title,
        points=assignment.settings.total,
    )
    address = site.tool.checked(asked.deep_link_return_url)
    return page(request, "lti_return.html", address=address, reply=reply)


@routes.get("/register/{invitation}")
def registration(
    request: Request,
    site: ThisSite,
    invitation: str,
    openid_configuration: str = "",
    registration_token: str = "",
) -> Response:
    with site.book.reading() as db:
        if not tokens.read_token(db, "invitation", invitation):
            raise HTTPException(403, "Ask the course's staff for a new registration address.")
    if not openid_configuration:
        raise HTTPException(400, "Give this address to the LMS, as a dynamic registration URL.")
    title = site.course.settings.title
    platform = register(site.tool, title, openid_configuration, registration_token)
    with site.book.writing() as db:
        if not tokens.take(db, "invitation", invitation):
            raise HTTPException(403, "This registration address has been used already.")
        lms_courses.save_platform(db, platform)
    return page(request, "lti_registered.html")
