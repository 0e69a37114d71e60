"""What holds for every request, before any page sees it."""

import re

from fastapi import HTTPException, Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from autograder.actions.upload import MAX_UPLOAD_MB, UploadTooLarge
from autograder.errors import UserError
from autograder.web.rendering import error_page

MAX_FORM_BYTES = 256 << 10
# The pages of a launch have addresses of their own, so that one browser can hold both a launch
# and a link's session. In a frame that may keep no cookie, the session itself is in the address.
LAUNCHED = "/launched"
PREFIX = re.compile(rf"({LAUNCHED}|/in/[\w-]+)(?=/)")
UPLOAD = re.compile(r"/assignments/[^/]+/attempts")
# An instructor's files, in MB. Nothing of them is read until it is known who is asking.
STAFF_FILES = {
    re.compile(r"/staff/assignments/[^/]+/grade/download"): 2048,
    re.compile(r"/staff/assignments/[^/]+/files|/staff/roster/preview"): 16,
}
# The LMS posts to these. What it posts is signed, or harmless.
OPEN_TO_OTHER_SITES = ("/lti/login", "/lti/launch")
POLICY = (
    "default-src 'none'; base-uri 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:"
)


def from_this_site(request: Request) -> bool:
    """Browsers say where a form came from. Other clients hold nobody's cookie but their own."""
    ours = None, request.app.state.site.url, f"{request.url.scheme}://{request.url.netloc}"
    fetched = request.headers.get("sec-fetch-site")
    return fetched in (None, "same-origin") and request.headers.get("origin") in ours


def _check(request: Request, path: str) -> None:
    if "\0" in path or b"%00" in request.scope["query_string"]:
        raise HTTPException(404)
    if request.method in ("GET", "HEAD"):
        return
    if path not in OPEN_TO_OTHER_SITES and not from_this_site(request):
        raise HTTPException(403, "That form was sent from another site, so nothing was changed.")
    if "transfer-encoding" in request.headers:
        raise HTTPException(411, "A request must state its length.")
    size = int(request.headers.get("content-length", 0))
    if UPLOAD.fullmatch(path):
        if size > (MAX_UPLOAD_MB << 20) + MAX_FORM_BYTES:
            raise UploadTooLarge
    elif most := next((mb for page, mb in STAFF_FILES.items() if page.fullmatch(path)), 0):
        if size > most << 20:
            raise HTTPException(413, f"That file is over {most:,} MB, so it was not read.")
    elif size > MAX_FORM_BYTES:
        raise HTTPException(413, "That form is too long. Go back, and shorten it.")


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        prefix = PREFIX.match(scope["path"])
        scope["root_path"] = prefix[0] if prefix else ""
        request, path = Request(scope), scope["path"].removeprefix(scope["root_path"])
        request.state.visitor = request.state.notice = None
        request.state.form = request.state.refusal = None
        request.state.typed = {}

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy, visitor = POLICY, request.state.visitor
                # An LMS session's cookie exists only under the LMS's page, so any frame will do.
                if visitor and not visitor.launched:
                    policy += "; frame-ancestors 'none'"
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = policy
                headers["Referrer-Policy"] = "same-origin"
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Cache-Control"] = "no-cache" if path.startswith("/static/") else "no-store"
            await send(message)

        try:
            _check(request, path)
        except (HTTPException, UserError) as refusal:
            return await error_page(request, refusal)(scope, receive, send_guarded)
        await self.app(scope, receive, send_guarded)
