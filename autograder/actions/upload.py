"""Take one file from a student, and say what is in it without running it."""

import mimetypes
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256

from sqlalchemy import Connection

from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook.student_access import StudentAccess
from autograder.gradebook.uploads import has_same_files, record_upload
from autograder.grading.choosing import choose_work, given_for, read_handout
from autograder.grading.imported.work import Finder, sheet_cells
from autograder.grading.result import Result
from autograder.intake.entries import Entry, clean, unpack
from autograder.intake.submission import File, Submission
from classkit.reading.cells import Cell, Unreadable, read_cells
from classkit.reading.outputs import has_picture
from classkit.reading.written import LEAST_WORDS, heading_of, written_answers

MAX_UPLOAD_MB = 32
MAX_NAME_CHARACTERS = 200


class Closed(UserError):
    """The course takes no more work from this student."""


class TooSoon(UserError):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class UploadTooLarge(UserError):
    def __init__(self) -> None:
        super().__init__(
            f"That is over {MAX_UPLOAD_MB} MB, so it was not handed in. "
            "Clear the notebook's outputs, save it, and try again."
        )


def plain_name(sent: str) -> str:
    """An uploaded file's name, without its folder or unprintable characters."""
    printable = "".join(filter(str.isprintable, clean(sent).replace("\\", "/")))
    return printable.split("/")[-1][-MAX_NAME_CHARACTERS:] or "upload"


def unpack_upload(
    account: str, name: str, file_name: str, data: bytes, time: datetime
) -> Submission:
    files, problems = unpack([Entry((plain_name(file_name),), lambda: data)])
    if max(len(data), sum(len(file.data) for file in files)) > MAX_UPLOAD_MB << 20:
        raise UploadTooLarge
    return Submission(account, files, name, time, problems)


def take_upload(db: Connection, access: StudentAccess, submission: Submission) -> tuple[int, bool]:
    """The attempt's id, and whether it is new: a double click costs no second attempt."""
    for last in access.used[-1:]:
        if has_same_files(db, last.id, submission):
            return last.id, False
    if access.refusal:
        raise Closed(f"This file was not handed in. {access.refusal}")
    if access.wait:
        raise TooSoon(f"This file was not handed in. {access.wait}", access.wait_seconds)
    return record_upload(db, access.assignment.id, submission), True


def given_cells(assignment: Assignment) -> list[Cell]:
    """The cells of every notebook that students were given."""
    if not assignment.settings.imported:
        return read_handout(assignment)
    return [
        cell for sheet in assignment.built().sheets for cell in sheet_cells(sheet, solved=False)
    ]


def holds_no_answers(assignment: Assignment, submission: Submission, result: Result) -> bool:
    """As a new notebook, the untouched handout or another course's homework does."""
    # A blank quiz is an attempt, or a student could draw papers until one suited them.
    if result.score != 0 or assignment.settings.quiz:
        return False
    found = [each for each in result.questions if each.status != "missing"]
    if not all(each.code for each in found):
        return False
    # To take a line out of a stub is no answer either.
    own = {line.strip() for each in found for line in each.code.splitlines()}
    given = given_cells(assignment)
    if own - {line.strip() for cell in given for line in cell.text.splitlines()} - {""}:
        return False
    if assignment.points and _is_other_work(submission, given):
        return True
    if any(answer.key for answer in result.by_hand.values()):
        return False
    looked_for = any(answer.key is None for answer in result.by_hand.values())
    return not (looked_for and any(_may_answer(file, given) for file in submission.files))


def _is_other_work(submission: Submission, given: list[Cell]) -> bool:
    """Code that was not begun from the handout. With no answer in it, its text is none either."""
    cells: list[Cell] = []
    for file in submission.files:
        with suppress(Unreadable):
            cells += read_cells(file.name, file.data)
    texts = {cell.text.strip() for cell in cells}
    kept = sum(cell.text.strip() in texts for cell in given)
    return any(cell.is_code and cell.text.strip() for cell in cells) and 3 * kept < len(given)


def _may_answer(file: File, given: list[Cell]) -> bool:
    """An answer that is under no heading may be anywhere, so a person must look at this file."""
    try:
        cells = read_cells(file.name, file.data)
    except Unreadable:
        return (mimetypes.guess_type(file.name)[0] or "").startswith(("image/", "application/pdf"))
    texts = {cell.text.strip() for cell in given}
    own = (cell for cell in cells if cell.text.strip() not in texts)
    return any(has_picture(cell) or len(cell.text.split()) >= LEAST_WORDS for cell in own)


@dataclass(frozen=True)
class Contents:
    # The name, size and SHA-256 of each file.
    files: list[tuple[str, int, str]]
    # For each question, whether an answer to it was found.
    answers: dict[str, bool]
    problems: list[str]


def contents_of(course: Course, assignment: Assignment, submission: Submission) -> Contents:
    files = [(f.name, len(f.data), sha256(f.data).hexdigest()) for f in submission.files]
    try:
        if assignment.settings.imported:
            answers = Finder(assignment, assignment.built()).answered(submission.files)
            return Contents(files, answers, list(submission.problems))
        given = given_for(assignment)
        work = choose_work(course, assignment, given, submission.files)
    except Unreadable as why:
        return Contents(files, {}, [*submission.problems, str(why)])
    program, names = work.program, assignment.points
    answers = {n: bool(program.source_of(n)) and not program.is_as_given(n, names) for n in names}
    written = written_answers(
        work.cells, given.handout, assignment.settings.by_hand, assignment.points
    )
    answers |= {heading_of(name).lower(): bool(answer.cells) for name, answer in written.items()}
    return Contents(files, answers, [*submission.problems, *work.program.notes[:10]])
