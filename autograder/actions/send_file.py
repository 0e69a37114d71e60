"""Turn the LMS's gradebook file into the files that go back to it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from autograder.actions.compare_file import (
    GradeFile,
    StudentRow,
    lms_sheet,
    refuse_own_export,
    upload_folder,
)
from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook.database import Gradebook
from autograder.gradebook.lms_log import (
    EXCUSED,
    NOTHING,
    LmsCell,
    cell_for,
    is_changed_by_hand,
    is_clearable,
    is_ours,
    save_lms_entries,
)
from autograder.gradebook.quiz_access import refuse_feedback_while_given
from autograder.gradebook.sending import Parts, notes_on, scale_to
from autograder.grading.fingerprint import fingerprint
from autograder.integrations.lms_files.comments import repeats_feedback
from autograder.integrations.lms_files.feedback_files import write_feedback
from autograder.integrations.lms_files.grade_column import ColumnEntry
from autograder.integrations.lms_files.moodle_status import is_draft
from autograder.reports.files import locked, write_file

NO_FEEDBACK = {"blackboard": "No feedback is sent: download the column with its comments."}
NO_NAMES = "No feedback is sent: it goes back under the names in the LMS's download of the work."
DRAFT = "Moodle lists it as a draft that was not submitted. To send it anyway, add --drafts."
TWO_FEEDBACKS = "Their comment keeps our earlier feedback too, since someone may have added to it."
ONE_GRADE = (
    "Their group's grades are not all ready and equal, and in a group assignment Canvas gives one "
    "member's to all. Once Canvas grades each student individually, add --individually."
)


@dataclass(frozen=True)
class ExportOptions:
    """The options of `export`."""

    column: str | None = None
    out_of: float | None = None
    parts: Parts = "all"
    replace: bool = False
    clear: bool = False
    drafts: bool = False
    individually: bool = False


@dataclass
class Export:
    file: GradeFile
    # What our points were multiplied by, to fit the column's.
    scale: float
    filled: int = 0
    # Empty when no grade was ready.
    files: list[Path] = field(default_factory=list)
    # (student, why) pairs: those who are not in the file, and those who are but need a look.
    left_out: list[tuple[str, str]] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)
    # (student, "90 -> 80") pairs, where the LMS holds something else.
    changes: list[tuple[str, str]] = field(default_factory=list)


def export_grades(
    book: Gradebook,
    course: Course,
    assignment: Assignment,
    lms: str,
    path: Path,
    options: ExportOptions,
) -> Export:
    if options.clear and lms != "canvas":
        raise UserError(
            f"{lms.title()}'s file cannot take a grade back. Remove it in {lms.title()}, "
            f"then run `autograder lms accept {assignment.id} STUDENT`."
        )
    started, sheet = datetime.now(UTC), lms_sheet(path, lms)
    refuse_own_export(book, assignment, path)
    refuse_feedback_while_given(book, course, assignment)
    file = GradeFile(
        *(book, course, assignment, sheet),
        column=options.column,
        parts=options.parts,
        out_of=options.out_of,
    )
    export = Export(file, scale_to(file.out_of, assignment, options.parts))
    cells = _choose_cells(export, options)
    sent = [row for row in file.rows if row.number in cells]
    ready = {row.number: row.grade for row in sent if row.verdict.state == "ready"}
    checks = fingerprint(course, assignment)
    export.notes += (note for grade in ready.values() for note in notes_on(grade, checks))
    export.notes += _notes_before_upload(file, cells)

    with locked(book.folder / assignment.id):
        upload = upload_folder(book, assignment)
        upload.mkdir(exist_ok=True)
        grades, feedback = upload / f"{lms}-grades{path.suffix}", upload / f"{lms}-feedback.zip"
        for earlier in (*upload.glob(f"{lms}-grades*"), feedback):
            earlier.unlink(missing_ok=True)
        if not cells:
            return export
        texts = write_feedback(book, course, assignment, sheet, ready, file.grades, feedback)
        comments = {n: file.column.comment_with(n, text) for n, text in texts.items()}
        entries = {n: ColumnEntry(cell, comments.get(n, "")) for n, cell in cells.items()}
        write_file(grades, file.column.fill(entries))
        with book.writing() as db:
            news = [row for row in sent if not _is_on_record(row, cells[row.number], options)]
            save_lms_entries(db, [file.written(row, cells[row.number], started) for row in news])
    export.filled, export.files = len(cells), [path for path in (grades, feedback) if path.exists()]
    export.notes += (
        (ready[n].student, TWO_FEEDBACKS) for n in ready if repeats_feedback(comments[n])
    )
    if ready and not feedback.exists() and file.column.comment is None:
        export.notes.append(("Everyone", NO_FEEDBACK.get(lms, NO_NAMES)))
    return export


def _choose_cells(export: Export, options: ExportOptions) -> dict[int, LmsCell]:
    """What goes in each row that goes back. Everyone else is listed."""
    file, cells = export.file, {}
    wanted = {row.grade.record: _cell_or_reason(file, row, options) for row in file.rows}
    may_spread = file.sheet.lms == "canvas" and not options.individually
    for row in file.rows:
        cell = wanted[row.grade.record]
        team = {wanted[each] for each in row.grade.record.team if each in wanted} - {EXCUSED}
        if may_spread and len(team) > 1 and isinstance(cell, LmsCell) and cell != EXCUSED:
            cell = ONE_GRADE
        if isinstance(cell, str):
            export.left_out.append((row.grade.student, cell))
            continue
        cells[row.number] = cell
        before = row.history[-1].cell if cell == NOTHING else row.in_lms
        if before.value in ("points", "excused") and not before.matches(cell):
            export.changes.append((row.grade.student, f"{before} -> {cell}"))
    export.left_out += ((user, "Dropped from the roster.") for user in file.dropped)
    listed = {row.grade.record for row in file.rows}
    for grade in file.grades:
        if grade.record not in listed and grade.attempt and grade.status != "excused":
            why = file.verdicts[grade.record].why or f"Not in {file.sheet.path.name}."
            export.left_out.append((grade.student, why))
    return cells


def _cell_or_reason(file: GradeFile, row: StudentRow, options: ExportOptions) -> LmsCell | str:
    sheet, shown, cell = file.sheet, row.in_lms, cell_for(row.verdict)
    is_canvas = sheet.lms == "canvas"
    if shown == EXCUSED != cell and not is_ours(shown, row.history):
        return f"Excused in {sheet.path.name}. To send a grade, clear the EX there."
    by_hand = not shown.matches(cell) and is_changed_by_hand(shown, row.history)
    if cell == NOTHING or (cell == EXCUSED and not is_canvas):
        clears = options.clear and is_canvas and not by_hand and is_clearable(row.history)
        return NOTHING if clears else row.verdict.why
    if closed := file.column.why_closed(row.number):
        return closed
    if is_draft(sheet.cell(sheet.table.rows[row.number], "status")) and not options.drafts:
        return DRAFT if row.grade.total_override is None else cell
    if by_hand and not options.replace:
        return (
            f"Someone changed it to {shown} in the LMS. "
            f"Record that with `autograder override`, or add --replace to send {cell}."
        )
    return cell


def _is_on_record(row: StudentRow, cell: LmsCell, options: ExportOptions) -> bool:
    last = row.history[-1] if row.history else None
    if not last or last.accepted or (last.parts, last.out_of) != (options.parts, row.seen.out_of):
        return False
    return last.cell.matches(cell) and is_ours(cell, row.history)


def _notes_before_upload(file: GradeFile, cells: dict[int, LmsCell]) -> Iterator[tuple[str, str]]:
    for row in file.rows:
        if row.number not in cells:
            continue
        if [told.how for told in row.history[-2:]] == ["written", "seen"] and not (
            row.history[-2].cell.matches(row.history[-1].cell)
        ):
            yield row.grade.student, "This download does not show the grade last exported."
    for student in file.exported_from_other_files():
        yield student, "This file replaces the one with their grade. Check that it was uploaded."
    for student, place in file.elsewhere:
        yield student, f"An earlier export filled {place!r}. If that was a mistake, undo it there."
