"""Name and wrap a student's feedback so that the LMS hands it to that student."""

import io
import json
import re
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from autograder.course.layout import Assignment, Course
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.database import Gradebook
from autograder.gradebook.grades import Grade
from autograder.gradebook.student_records import StudentRecord
from autograder.intake.download_formats import brightspace_name
from autograder.integrations.lms_files.sheet import LmsSheet
from autograder.reports.files import replacing
from autograder.reports.remarks import feedback_text, remarks
from autograder.reports.views import page_of, result_of

PAGE = "feedback.html"


class Feedback(NamedTuple):
    page: str
    text: str


def write_feedback(
    book: Gradebook,
    course: Course,
    assignment: Assignment,
    sheet: LmsSheet,
    ready: dict[int, Grade],
    everyone: list[Grade],
    path: Path,
) -> dict[int, str]:
    """Write the zip, if anything can go in it, and return each ready row's feedback as text."""
    students = sheet.students(assignment.id)
    sharing = defaultdict(list)
    for grade in everyone:
        for attempt in grade.record.attempts:
            sharing[attempt.hand_in_key].append(grade)
    texts, names = {}, set()
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for row, grade in ready.items():
            result = result_of(book, grade) if grade.automatic is not None else None
            text = texts[row] = feedback_text(course, assignment, grade, result)
            if sheet.lms == "moodle":
                # Made from the worksheet: a team's folder carries a number that is no student's.
                person = re.sub(r"[\W_]+", " ", students[row].name).strip() or "Participant"
                name = f"{person}_{sheet.user(students[row])}_assignsubmission_file/{PAGE}"
                readers = [grade]
            elif hand_in := _hand_in(sheet.lms, grade):
                name, readers = _name_for(hand_in), sharing[hand_in.hand_in_key]
            else:
                continue
            if result is None or name in names:
                continue
            names.add(name)
            if len(readers) > 1:
                grade = _shared_part(course, assignment, grade, readers)
                result = replace(result, student="your group")
                text = feedback_text(course, assignment, grade, result)
            page = page_of(course, assignment, grade, result)
            archive.writestr(name, feedback_file(name, Feedback(page, text)))
    if not names:
        path.unlink()
    return texts


def _shared_part(course: Course, assignment: Assignment, grade: Grade, team: list[Grade]) -> Grade:
    """The LMS shows a group's file to every member, so it holds only what is true of them all."""
    marks_agree = all(each.by_hand == grade.by_hand for each in team)
    said = {(*remarks(course, assignment, each), each.total(), bool(each.holds)) for each in team}
    if marks_agree and len(said) == 1:
        return grade
    nobody = StudentRecord(course.settings, None)
    return Grade("", "", nobody, out_of=grade.out_of, by_hand=grade.by_hand if marks_agree else {})


def _hand_in(lms: str, grade: Grade) -> Attempt | None:
    """The one that feedback goes back on: the student's own newest, else their group's."""
    made = [attempt for attempt in grade.record.attempts if attempt.source == lms]
    own = [attempt for attempt in made if attempt.student in grade.record.ids]
    if lms == "blackboard" or not made:
        return None
    return max(own or made, key=lambda attempt: attempt.submitted_at or attempt.received_at)


def _name_for(hand_in: Attempt) -> str:
    entry = hand_in.entry
    if hand_in.source == "brightspace":
        found = brightspace_name(entry)
        file = found and found[4]  # Only a download without folders has one.
        return entry.removesuffix(file) + PAGE if file else f"{entry}/{PAGE}"
    # Canvas takes the first two numbers as user and file, so a group's name must show none.
    start, marker, rest = entry.partition(f"_{hand_in.student}_")
    return re.sub(r"_(?=\d)", "", start) + marker + rest


def feedback_file(name: str, feedback: Feedback) -> bytes:
    """Canvas shows the file under the submission's own name, so it must be of that type."""
    match name.lower().rpartition(".")[2]:
        case "html":
            return feedback.page.encode()
        case "ipynb":
            return _notebook(feedback)
        case "zip":
            packed = io.BytesIO()
            with zipfile.ZipFile(packed, "w") as archive:
                archive.writestr(PAGE, feedback.page)
            return packed.getvalue()
        case _:
            return "".join(f"# {line}\n" for line in feedback.text.splitlines()).encode()


def _notebook(feedback: Feedback) -> bytes:
    shown = {"text/html": feedback.page, "text/plain": feedback.text}
    cell: dict[str, object] = {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {},
        "source": "# Your feedback is below. There is nothing to run.",
        "outputs": [{"output_type": "display_data", "data": shown, "metadata": {}}],
    }
    return json.dumps(
        {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    ).encode()
