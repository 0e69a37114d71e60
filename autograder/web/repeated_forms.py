"""Any button may be pressed twice: the same form from the same page gets the same reply."""

import asyncio
import re
from collections import OrderedDict
from hashlib import sha256

from fastapi import Request
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from autograder.web.request_guard import MAX_FORM_BYTES

# Every form on a page has this field, with a value that is new each time the page is drawn.
ONCE = re.compile(rb"(^|&)once=")
MOST_REMEMBERED = 500


def _is_small_form(request: Request) -> bool:
    headers = request.headers
    is_form = headers.get("content-type") == "application/x-www-form-urlencoded"
    size = int(headers.get("content-length", 0))
    return request.method == "POST" and is_form and 0 < size <= MAX_FORM_BYTES


class RepeatedForms:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._replies: OrderedDict[bytes, asyncio.Task[list[Message]]] = OrderedDict()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _is_small_form(request := Request(scope, receive)):
            return await self.app(scope, receive, send)
        try:
            body = await request.body()
        except ClientDisconnect:
            return
        key = sha256(repr((request.url, request.headers.get("cookie"), body)).encode()).digest()
        # A task of its own, since a browser hangs up on the first press when the second comes.
        if not (reply := self._replies.get(key)):
            reply = self._replies[key] = asyncio.create_task(self._answer(scope, body))
        is_kept = False
        try:
            messages = await asyncio.shield(reply)
            # A refusal changed nothing, and its cause may be gone by the next press.
            is_done = messages[0]["status"] < 400 and bool(ONCE.search(body))
            # A download leaves its page on the screen, where a later press wants a new file.
            is_kept = is_done and "content-disposition" not in Headers(raw=messages[0]["headers"])
        finally:
            if not is_kept:
                self._replies.pop(key, None)
        while len(self._replies) > MOST_REMEMBERED:
            self._replies.popitem(last=False)
        for message in messages:
            await send(message)

    async def _answer(self, scope: Scope, body: bytes) -> list[Message]:
        messages: list[Message] = []

        async def receive() -> Message:
            return {"type": "http.request", "body": body}

        async def keep(message: Message) -> None:
            messages.append(message)

        await self.app(scope, receive, keep)
        return messages
