"""Who is asking: sign-in links, sessions, and the dependencies that demand a role."""

from datetime import timedelta
from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.responses import Response
from sqlalchemy import Connection

from autograder.actions.links import Visitor
from autograder.gradebook import tokens
from autograder.web.notices import read_notice
from autograder.web.rendering import page, redirect
from autograder.web.request_guard import LAUNCHED
from autograder.web.site import ThisSite

SESSION_LIFE = timedelta(hours=12)
LINK_COOKIE, LAUNCH_COOKIE = "autograder", "__Host-autograder"
SIGN_IN = "Open the assignment from your LMS again, or use your personal link."
routes = APIRouter()


def start_session(db: Connection, visitor: Visitor) -> str:
    return tokens.issue(db, "session", SESSION_LIFE, visitor.owner, msgspec.to_builtins(visitor))


def set_frame_cookie(
    response: Response, name: str, value: str, seconds: int | None = None, *, private: bool = True
) -> None:
    """A cookie that works inside the LMS's page. Starlette sets `Partitioned` only from 3.14."""
    life = "" if seconds is None else f"; Max-Age={seconds}"
    flags = f"Path=/; Secure; SameSite=None; Partitioned{'; HttpOnly' if private else ''}"
    response.headers.append("Set-Cookie", f"{name}={value}; {flags}{life}")


def session_of(request: Request) -> str:
    prefix: str = request.scope["root_path"]
    if prefix == LAUNCHED:
        return request.cookies.get(LAUNCH_COOKIE, "")
    if prefix:
        # An address that was pasted into a browser, perhaps a friend's, signs nobody in.
        followed = request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
        return prefix.removeprefix("/in/") if followed else ""
    return request.cookies.get(LINK_COOKIE) or request.cookies.get(LAUNCH_COOKIE, "")


def _visitor(request: Request, site: ThisSite) -> Visitor:
    with site.book.reading() as db:
        found = tokens.read_token(db, "session", session_of(request))
        if found and found["role"] == "staff":
            request.state.notice = read_notice(db, request)
    if not found:
        unsaved = "Nothing was saved. " if request.method == "POST" else ""
        raise HTTPException(401, unsaved + SIGN_IN)
    request.state.visitor = visitor = Visitor(**found)
    return visitor


Anyone = Annotated[Visitor, Depends(_visitor)]


async def student(visitor: Anyone) -> Visitor:
    if visitor.role != "student":
        raise HTTPException(403, "This page is a student's. To try it, open a student's link.")
    return visitor


async def staff(visitor: Anyone) -> Visitor:
    if visitor.role != "staff":
        raise HTTPException(403, "This page is for the teaching staff.")
    return visitor


Student = Annotated[Visitor, Depends(student)]
Staff = Annotated[Visitor, Depends(staff)]


async def instructor(visitor: Staff) -> Visitor:
    if not visitor.is_instructor:
        raise HTTPException(403, "This is for an instructor, and you are signed in as a TA.")
    return visitor


Instructor = Annotated[Visitor, Depends(instructor)]


async def admin(visitor: Instructor) -> Visitor:
    """A role in an LMS course ends with that role, so it cannot give out access that lasts."""
    if visitor.launched:
        raise HTTPException(403, "For this page, sign in by an instructor's link, not by the LMS.")
    return visitor


@routes.get("/signin/{token}")
def sign_in(request: Request, site: ThisSite, token: str) -> Response:
    with site.book.reading() as db:
        found = tokens.read_token(db, "link", token)
    if not found:
        raise HTTPException(
            401, "This link is incomplete or has been withdrawn. Ask for a new one."
        )
    visitor = Visitor(**found)
    with site.book.writing() as db:
        session = start_session(db, visitor)
    response = redirect(request, "/staff" if visitor.role == "staff" else "/")
    response.set_cookie(LINK_COOKIE, session, httponly=True, secure=site.url.startswith("https:"))
    return response


@routes.post("/signout")
def sign_out(request: Request, site: ThisSite) -> Response:
    with site.book.writing() as db:
        tokens.take(db, "session", session_of(request))
    return page(request, "message.html", heading="You are signed out", message=SIGN_IN)
