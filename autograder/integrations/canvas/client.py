"""Requests to one Canvas site: one at a time, retried, and with the token kept to that site."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from time import sleep
from typing import Any, TypeVar

import httpx
import msgspec

from autograder.errors import UserError
from autograder.integrations.replies import LOOPBACK, each_page, is_busy, seconds_to_wait, site_of

TOKEN_VARIABLE = "CANVAS_TOKEN"
TIMEOUT_SECONDS = 60.0
PAUSES_SECONDS = (1, 2, 4, 8, 15, 30)
MAX_PAUSE_SECONDS = 120
Shape = TypeVar("Shape")


class CanvasRefusal(UserError):
    """Canvas will not do this one thing. Other requests may still work."""

    def __init__(self, why: str, status: int = 0) -> None:
        super().__init__(why)
        self.status = status


class Outage(Exception):
    """Canvas is down or busy. It may have acted all the same."""

    def __init__(self, why: str, seconds: float = 0) -> None:
        super().__init__(why)
        self.seconds = min(seconds, MAX_PAUSE_SECONDS)


def retry(action: Callable[[], Shape]) -> Shape:
    """Try again after an outage, so `action` must be safe to repeat."""
    pauses = iter(PAUSES_SECONDS)
    while True:
        try:
            return action()
        except Outage as outage:
            if (pause := next(pauses, None)) is None:
                raise UserError(
                    f"{outage} What was done so far is kept. Run the command again to finish."
                ) from None
            sleep(max(pause, outage.seconds))


def secure_url(address: str) -> httpx.URL:
    """Plain HTTP is for a trial on this machine. An address may hold a secret: never quote it."""
    with suppress(httpx.InvalidURL):
        url = httpx.URL(address)
        if url.host and (url.scheme == "https" or (url.scheme == "http" and url.host in LOOPBACK)):
            return url
    raise CanvasRefusal("An address in Canvas must start with https://.")


def read(reply: httpx.Response, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(reply.content, type=shape)
    except msgspec.DecodeError:
        raise UserError(
            f"{reply.url.host} answered {reply.status_code}, but not as Canvas's API does. "
            "Copy the address from your browser, once you are signed in."
        ) from None


class Client:
    def __init__(self, site: httpx.URL) -> None:
        self._token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]+", self._token):
            raise UserError(
                f"Set {TOKEN_VARIABLE} to your access token, and nothing else. "
                "Canvas makes one under Account > Settings > New Access Token."
            )
        self._site = site
        self._http = httpx.Client(timeout=TIMEOUT_SECONDS, trust_env=site.host not in LOOPBACK)

    def close(self) -> None:
        self._http.close()

    def _is_home(self, url: httpx.URL) -> bool:
        return site_of(url) == site_of(self._site)

    def call(
        self, method: str, address: str, *, with_token: bool = True, **options: Any
    ) -> httpx.Response:
        """One try. When it follows a redirect to another site, httpx drops the token."""
        url = secure_url(address)
        with_token = with_token and self._is_home(url)
        headers = {"Authorization": f"Bearer {self._token}"} if with_token else {}
        try:
            reply = self._http.request(method, url, headers=headers, **options)
        except httpx.HTTPError as error:
            raise Outage(f"{url.host} did not answer ({type(error).__name__}).") from None
        if not reply.is_error:
            return reply
        status = reply.status_code
        words = " ".join(re.findall(r"[ -~]+", reply.text.replace(self._token, "...")[:200]))
        said = words if words and "<" not in words else reply.reason_phrase
        why = f"{reply.url.host} answered {status} ({said})."
        if is_busy(reply):
            raise Outage(why, seconds_to_wait(reply))
        # Canvas also answers 401 to what this user may not do, but then without the challenge.
        if status == 401 and "WWW-Authenticate" in reply.headers and self._is_home(reply.url):
            raise UserError(f"{why} The token in {TOKEN_VARIABLE} is wrong, or has expired.")
        raise CanvasRefusal(why, status)

    def get(self, address: str, **options: Any) -> httpx.Response:
        return retry(lambda: self.call("GET", address, **options))

    def pages(self, address: str, shape: type[Shape], query: dict[str, Any]) -> Iterator[Shape]:
        for page in each_page(self.get(address, params=query | {"per_page": 100}), self.get):
            yield from read(page, list[shape])  # type: ignore[valid-type]
