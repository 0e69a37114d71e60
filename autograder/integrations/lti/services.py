"""The LMS's services: take a score, give one back, and list the class."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from time import monotonic, sleep
from typing import Any

import httpx
import msgspec

from autograder.gradebook.lms_courses import Platform
from autograder.integrations.lti.messages import Member
from autograder.integrations.lti.tool import (
    RESULT_SCOPE,
    ROSTER_SCOPE,
    SCORE_SCOPE,
    LtiError,
    Tool,
    Unavailable,
    read,
)
from autograder.integrations.replies import each_page

CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
THROTTLE_TRIES = 4
# Canvas allows 700 units at once, and gives them back as time passes.
LOW_ALLOWANCE = 150
PAUSE_SECONDS = 1.0


@dataclass(frozen=True)
class Score:
    user: str
    # None empties the student's cell.
    points: float | None
    out_of: float
    provisional: bool
    comment: str
    submitted_at: datetime | None
    # False for a regrade or a mark, which must not use up one of Canvas's attempts.
    new_attempt: bool
    # Later than that of any score sent before, by a second or more: Moodle compares no finer.
    timestamp: datetime


class AccessToken(msgspec.Struct):
    access_token: str
    expires_in: float = 3600


class Page(msgspec.Struct):
    members: list[Member]


class LmsResult(msgspec.Struct, rename="camel"):
    # Moodle writes the id as it comes from its database.
    user_id: str | int
    result_score: float | None = None
    result_maximum: float | None = None


def _below(line_item: str, service: str) -> str:
    """Moodle's line items have a query, which must stay at the end."""
    path, mark, query = line_item.partition("?")
    return f"{path.rstrip('/')}/{service}{mark}{query}"


def _as_message(score: Score, product: str) -> dict[str, Any]:
    body: dict[str, Any] = {
        "userId": score.user,
        "timestamp": score.timestamp.isoformat(timespec="milliseconds"),
        "activityProgress": "Initialized",
        "gradingProgress": "NotReady",
        "scoreMaximum": score.out_of,
    }
    if score.points is not None:
        # Moodle drops a score that is not FullyGraded, so there the comment alone says so.
        waits = score.provisional and product == "canvas"
        body["gradingProgress"] = "PendingManual" if waits else "FullyGraded"
        body |= {"activityProgress": "Completed", "scoreGiven": score.points}
    if score.comment:
        body["comment"] = score.comment
    if score.submitted_at:
        body["submission"] = {"submittedAt": score.submitted_at.isoformat(timespec="milliseconds")}
    if product == "canvas":
        body[CANVAS_SUBMISSION] = {"new_submission": score.new_attempt}
    return body


class Services:
    def __init__(self, tool: Tool) -> None:
        self._tool = tool
        self._tokens: dict[tuple[Platform, str], tuple[float, str]] = {}

    def post_score(self, platform: Platform, product: str, line_item: str, score: Score) -> None:
        kind = {"Content-Type": "application/vnd.ims.lis.v1.score+json"}
        body = msgspec.json.encode(_as_message(score, product))
        self._call(platform, SCORE_SCOPE, "POST", _below(line_item, "scores"), kind, body)

    def read_result(self, platform: Platform, line_item: str, user: str) -> float | None:
        """What the LMS shows for a user, as a fraction of full marks."""
        address = self._tool.checked(_below(line_item, "results")).copy_add_param("user_id", user)
        accept = {"Accept": "application/vnd.ims.lis.v2.resultcontainer+json"}
        reply = self._call(platform, RESULT_SCOPE, "GET", str(address), accept)
        for result in read(reply.content, list[LmsResult]):
            if str(result.user_id) == user and result.result_score is not None:
                return result.result_score / (result.result_maximum or 1)
        return None

    def members(self, platform: Platform, address: str) -> list[Member]:
        get = partial(self._page, platform)
        pages = each_page(get(address), get, LtiError)
        return [member for page in pages for member in read(page.content, Page).members]

    def _page(
        self, platform: Platform, address: str, tries: int = THROTTLE_TRIES
    ) -> httpx.Response:
        accept = {"Accept": "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"}
        try:
            return self._call(platform, ROSTER_SCOPE, "GET", address, accept)
        except Unavailable as busy:
            if tries == 1 or busy.wait_seconds > 10:
                raise
            sleep(busy.wait_seconds or PAUSE_SECONDS)
            return self._page(platform, address, tries - 1)

    def _call(
        self,
        platform: Platform,
        scope: str,
        method: str,
        address: str,
        headers: dict[str, str],
        body: bytes | None = None,
    ) -> httpx.Response:
        expires, token = self._tokens.get((platform, scope), (0, ""))
        reused = monotonic() < expires
        bearer = {
            "Authorization": f"Bearer {token if reused else self._new_token(platform, scope)}"
        }
        try:
            reply = self._tool.call(method, address, headers=headers | bearer, content=body)
        except LtiError as refusal:
            if refusal.status != 401 or not reused:
                raise
            self._tokens.pop((platform, scope), None)
            return self._call(platform, scope, method, address, headers, body)
        allowance = reply.headers.get("X-Rate-Limit-Remaining", "").partition(".")[0]
        if allowance.isdecimal() and int(allowance) < LOW_ALLOWANCE:
            sleep(PAUSE_SECONDS)
        return reply

    def _new_token(self, platform: Platform, scope: str) -> str:
        address = platform.token_endpoint
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": self._tool.sign(platform, address, {"sub": platform.client_id}),
            "scope": scope,
        }
        try:
            token = read(self._tool.call("POST", address, data=form).content, AccessToken)
        except LtiError as error:
            # This is no verdict on any one score, and none has been sent.
            wait = error.wait_seconds if isinstance(error, Unavailable) else 0
            why = f"The LMS gave no access token. {error}"
            if not isinstance(error, Unavailable):
                why += " Check the client id and the token URL under LMS."
            failure = Unavailable(why, wait_seconds=wait)
            failure.status = error.status
            raise failure from None
        self._tokens[platform, scope] = monotonic() + token.expires_in * 0.9, token.access_token
        return token.access_token
