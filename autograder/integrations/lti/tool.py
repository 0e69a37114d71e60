"""Our side of LTI: its addresses, its signing key and its requests to an LMS."""

import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

import httpx
import msgspec
from joserfc import jwt
from joserfc.jwk import RSAKey

from autograder.errors import UserError
from autograder.gradebook.lms_courses import Platform
from autograder.integrations.replies import LOOPBACK, is_busy, seconds_to_wait

SPEC = "https://purl.imsglobal.org/spec/"
CLAIM = SPEC + "lti/claim/"
SCORE_SCOPE = SPEC + "lti-ags/scope/score"
RESULT_SCOPE = SPEC + "lti-ags/scope/result.readonly"
ROSTER_SCOPE = SPEC + "lti-nrps/scope/contextmembership.readonly"
TIMEOUT_SECONDS = 15
SIGNATURE_SECONDS = 300
Shape = TypeVar("Shape")


class LtiError(UserError):
    """A message is refused, by us or by the LMS. Sending it again would not help."""

    # That of the LMS's refusal, if there was one.
    status = 0


class Unavailable(LtiError):
    """The LMS is down or busy. `delivered` says that it may have acted all the same."""

    def __init__(self, why: str, *, wait_seconds: float = 0, delivered: bool = False) -> None:
        super().__init__(why)
        self.wait_seconds, self.delivered = wait_seconds, delivered


def new_key() -> bytes:
    return RSAKey.generate_key(2048).as_pem(private=True)


class Tool:
    def __init__(self, url: str, key: bytes) -> None:
        self.url = url
        self.login_url, self.launch_url = f"{url}/lti/login", f"{url}/lti/launch"
        self.jwks_url = f"{url}/lti/jwks"
        self._key = RSAKey.import_key(key, {"alg": "RS256", "use": "sig"})
        self._key.ensure_kid()
        self._is_trial = httpx.URL(url).host in LOOPBACK
        self._http = httpx.Client(timeout=TIMEOUT_SECONDS, trust_env=not self._is_trial)

    def close(self) -> None:
        self._http.close()

    def public_keys(self) -> dict[str, Any]:
        return {"keys": [self._key.as_dict(private=False)]}

    def sign(self, platform: Platform, audience: str, claims: Mapping[str, Any]) -> str:
        now, unique = int(time.time()), secrets.token_urlsafe()
        envelope = {"iss": platform.client_id, "aud": audience, "jti": unique, "nonce": unique}
        times = {"iat": now, "exp": now + SIGNATURE_SECONDS}
        header = {"alg": "RS256", "kid": self._key.kid}
        return jwt.encode(header, {**envelope, **times, **claims}, self._key)

    def checked(self, address: str) -> httpx.URL:
        """Plain HTTP is for a trial with both parties on one machine."""
        with suppress(httpx.InvalidURL):
            url = httpx.URL(address)
            local = self._is_trial and url.host in LOOPBACK
            if url.host and (url.scheme == "https" or (url.scheme == "http" and local)):
                return url
        raise LtiError(f"The LMS's addresses must start with https://, and {address!r} does not.")

    def checked_platform(self, platform: Platform) -> Platform:
        for address in platform.authorization_endpoint, platform.token_endpoint, platform.jwks_uri:
            self.checked(address)
        return platform

    def call(self, method: str, address: str, **options: Any) -> httpx.Response:
        url = self.checked(address)
        try:
            reply = self._http.request(method, url, **options)
        except httpx.HTTPError as error:
            unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            why = f"{url.host} {'cannot be reached' if unsent else 'did not answer'}."
            raise Unavailable(why, delivered=not unsent) from None
        status = reply.status_code
        if is_busy(reply):
            why = f"{url.host} is {'down' if reply.is_server_error else 'busy'} (status {status})."
            delivered = status in (500, 502, 504)
            raise Unavailable(why, wait_seconds=seconds_to_wait(reply), delivered=delivered)
        if reply.is_error:
            refusal = LtiError(f"{url.host} refused it (status {status}): {_reason(reply)}.")
            refusal.status = status
            raise refusal
        # Every service answers with JSON, or with nothing.
        if not reply.is_success or (reply.content.strip() and _json_in(reply) is None):
            raise Unavailable(f"{url.host} answered with a web page, as it may during maintenance.")
        return reply


def _json_in(reply: httpx.Response) -> Any:
    with suppress(ValueError):
        return reply.json()
    return None


def _reason(reply: httpx.Response) -> str:
    """The LMS's own words, without its markup."""
    match _json_in(reply):
        case {"errors": {"message": said} | [{"message": said}, *_]}:
            pass
        case {"reason": said} | {"error_description": said} | {"message": said} | {"error": said}:
            pass
        case None if "<" not in reply.text:
            said = reply.text
        case _:
            said = ""
    words = " ".join(str(said or "")[:300].replace("\0", "").split()) or reply.reason_phrase
    return words.rstrip(".")


def read(data: bytes, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(data, type=shape)
    except msgspec.DecodeError as error:
        raise LtiError(f"The LMS's message is not as LTI 1.3 describes it: {error}.") from None
