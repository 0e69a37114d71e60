"""A file that an instructor sends, on disk under its own name, since the actions read paths."""

import asyncio
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple

from fastapi import Depends, Request
from starlette.datastructures import UploadFile

from autograder.actions.upload import plain_name
from autograder.errors import UserError
from autograder.web.sessions import Instructor


class UploadedFile(NamedTuple):
    # It goes when nothing refers to it any more.
    folder: TemporaryDirectory[str]
    # Empty if no file was chosen.
    name: str
    form: dict[str, str]

    @classmethod
    def of(cls, name: str, data: bytes, form: dict[str, str]) -> "UploadedFile":
        received = cls(TemporaryDirectory(), name, form)
        received.path.write_bytes(data)
        received.set_date()
        return received

    def set_date(self) -> None:
        """As the browser gives it: an old download must not pass for what the LMS holds now."""
        if (saved := self.form.get("saved", "")).isdecimal() and len(saved) < 14:
            os.utime(self.path, (int(saved) / 1000,) * 2)

    @property
    def path(self) -> Path:
        if not self.name:
            raise UserError("No file was chosen.")
        return Path(self.folder.name, self.name)

    @contextmanager
    def reading(self) -> Iterator[Path]:
        """Errors name the file as its sender knows it."""
        with self.folder:
            try:
                yield self.path
            except UserError as error:
                raise type(error)(str(error).replace(f"{self.folder.name}/", "")) from None


async def _received(request: Request, _: Instructor) -> UploadedFile:
    async with request.form(max_files=1, max_fields=20) as form:
        fields = {k: v.replace("\0", "") for k, v in form.items() if isinstance(v, str)}
        request.state.typed, file = fields, form.get("file")
        if not (isinstance(file, UploadFile) and file.filename):
            return UploadedFile(TemporaryDirectory(), "", fields)
        # At most 240 bytes, and never a name that means a folder.
        name = plain_name(file.filename)[-60:].lstrip(".") or "upload"
        received = UploadedFile(TemporaryDirectory(), name, fields)
        with received.path.open("wb") as copy:
            await asyncio.to_thread(shutil.copyfileobj, file.file, copy)
    received.set_date()
    return received


StaffFile = Annotated[UploadedFile, Depends(_received)]
