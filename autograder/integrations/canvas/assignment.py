"""What we ask of one assignment in Canvas."""

import re
from collections.abc import Iterator
from typing import Any, Self

from autograder.errors import UserError
from autograder.integrations.canvas import records
from autograder.integrations.canvas.client import CanvasRefusal, Client, read, secure_url

PAGE = re.compile(r"(?:/api/v1)?/courses/([\d~]+)/assignments/([\d~]+)(?:/.*)?")


class CanvasAssignment:
    """`address` is that of the assignment's page, as a browser shows it."""

    def __init__(self, address: str) -> None:
        url = secure_url(address.strip())
        if not (found := PAGE.fullmatch(url.path)):
            raise UserError(
                "Give the address of the assignment's page in Canvas, such as "
                "https://canvas.example.edu/courses/12/assignments/345."
            )
        site = f"{url.scheme}://{url.netloc.decode()}"
        self.address = f"{site}/courses/{found[1]}/assignments/{found[2]}"
        self._api = f"{site}/api/v1"
        self._course = f"{self._api}/courses/{found[1]}"
        self._assignment = f"{self._course}/assignments/{found[2]}"
        self._client = Client(url)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._client.close()

    def settings(self) -> records.CanvasSettings:
        try:
            return read(self._client.get(self._assignment), records.CanvasSettings)
        except CanvasRefusal as why:
            raise UserError(f"{why} Check that you can open {self.address} as staff.") from None

    def deducts_for_lateness(self) -> bool:
        try:
            reply = self._client.get(f"{self._course}/late_policy")
        except CanvasRefusal as why:
            if why.status == 404:
                return False
            raise
        policy = read(reply, dict[str, records.CanvasLatePolicy])["late_policy"]
        return policy.late_submission_deduction_enabled

    def students(self) -> dict[int, records.User]:
        query = {"enrollment_type[]": "student"}
        return {u.id: u for u in self._client.pages(f"{self._course}/users", records.User, query)}

    def groups(self, settings: records.CanvasSettings) -> dict[int, records.Group]:
        """Each student's group in this assignment's group set, if it has one."""
        if settings.group_category_id is None:
            return {}
        return {
            user.id: group
            for group in self._client.pages(f"{self._course}/groups", records.Group, {})
            if group.group_category_id == settings.group_category_id
            for user in self._client.pages(f"{self._api}/groups/{group.id}/users", records.User, {})
        }

    def submissions(self, include: str) -> Iterator[records.CanvasSubmission]:
        """One for each student who has the assignment, whether or not they handed it in."""
        address = f"{self._assignment}/submissions"
        return self._client.pages(address, records.CanvasSubmission, {"include[]": include})

    def download(self, file: records.Attachment) -> bytes:
        if not file.url:
            raise CanvasRefusal("Canvas gives no address for it.")
        data = self._client.get(file.url, follow_redirects=True).content
        if file.size not in (None, len(data)):
            raise CanvasRefusal("What came is not the size that Canvas lists.")
        return data

    # The three below make one try each: after an outage, the caller must look before repeating.

    def submission(self, user: int) -> records.CanvasSubmission:
        address, query = f"{self._assignment}/submissions/{user}", "include[]=submission_comments"
        return read(self._client.call("GET", address, params=query), records.CanvasSubmission)

    def upload(self, user: int, name: str, data: bytes) -> int:
        """Returns the file's id. Nobody sees the file until a comment has it attached."""
        call, address = self._client.call, f"{self._assignment}/submissions/{user}/comments/files"
        about = {"name": name, "size": len(data), "content_type": "text/html"}
        ticket = read(call("POST", address, data=about), records.UploadTicket)
        file = {"file": (name, data, "text/html")}
        stored = call(
            "POST", ticket.upload_url, with_token=False, data=ticket.upload_params, files=file
        )
        if "Location" in stored.headers:
            stored = call("GET", str(stored.url.join(stored.headers["Location"])))
        return read(stored, records.Attachment).id

    def update(self, user: int, form: dict[str, Any]) -> None:
        reply = self._client.call("PUT", f"{self._assignment}/submissions/{user}", data=form)
        read(reply, records.CanvasSubmission)
