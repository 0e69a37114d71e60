"""Compare a gradebook file that was downloaded from an LMS with what that LMS was told."""

from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from autograder.actions.roster import add_sheet
from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook.database import Gradebook
from autograder.gradebook.grades import Grade
from autograder.gradebook.lms_log import (
    UNKNOWN,
    LmsCell,
    LmsEntry,
    cell_for,
    histories,
    is_worth_logging,
    person_id_of,
    places_told,
    save_lms_entries,
)
from autograder.gradebook.sending import Parts, SendVerdict, verdict
from autograder.gradebook.student_access import read_access
from autograder.integrations.lms_files.columns import column_id, find_column, names_of
from autograder.integrations.lms_files.grade_column import GradeColumn
from autograder.integrations.lms_files.sheet import LmsSheet
from autograder.reports.views import write_views


@dataclass
class StudentRow:
    """One student of the file."""

    number: int
    grade: Grade
    verdict: SendVerdict
    # What the file shows. It is ready to go on record.
    seen: LmsEntry
    # What this cell was told, and seen to hold, oldest first.
    history: list[LmsEntry]

    @property
    def in_lms(self) -> LmsCell:
        """What the LMS was last seen to hold, which an old download may not show."""
        is_known = self.history and self.history[-1].how == "seen"
        return self.history[-1].cell if is_known else self.seen.cell


class GradeFile:
    """Making one adds the file's students to the roster, and records what the LMS holds."""

    def __init__(
        self,
        book: Gradebook,
        course: Course,
        assignment: Assignment,
        sheet: LmsSheet,
        *,
        column: str | None = None,
        parts: Parts = "all",
        out_of: float | None = None,
    ) -> None:
        self.sheet, self.parts, self._course, self._assignment = sheet, parts, course, assignment
        self._digest = sha256(sheet.path.read_bytes()).hexdigest()[:32]
        self._saved_at = datetime.fromtimestamp(sheet.path.stat().st_mtime, UTC)
        with book.reading() as db:
            places = places_told(db, sheet.lms)
            self._histories = histories(db, assignment.id, sheet.lms)
        others = [place for name, place in places.items() if name != assignment.id]
        others += (n for a in course.assignments() if a.id != assignment.id for n in names_of(a))
        self.column = GradeColumn(sheet, find_column(sheet, assignment, column, others))
        self.out_of = self._maximum(out_of)
        # Those whose grade an earlier export put in another column, and that column.
        self.elsewhere: list[tuple[str, str]] = []
        # How many students were sent a grade after this file was saved.
        self.outdated = 0
        # The ids of the file's students who were dropped from the roster.
        self.dropped: list[str] = []
        people = add_sheet(book, course, sheet, assignment.id)
        self.grades = write_views(book, course, assignment)
        with book.writing() as db:
            everyone = read_access(db, course, [(assignment, grade) for grade in self.grades])
            self.verdicts = {s.grade.record: verdict(s, parts, self.out_of) for s in everyone}
            self.rows, news = self._read(people)
            save_lms_entries(db, news)

    def _is_this_column(self, told: LmsEntry) -> bool:
        return told.lms == "moodle" or column_id(told.place) == column_id(self.column.heading)

    def _maximum(self, given: float | None) -> float | None:
        stated = self.column.maximum
        if given and stated and given != stated:
            raise UserError(
                f"{self.sheet.path} says that {self.column.heading!r} is out of {stated:g}. "
                "Leave out --out-of, or change the points in the LMS and download again."
            )
        latest = (history[-1] for history in self._histories.values())
        earlier = sorted(filter(self._is_this_column, latest), key=lambda told: told.told_at)
        return stated or given or (earlier[-1].out_of if earlier else None)

    def _read(self, people: dict[int, int]) -> tuple[list[StudentRow], list[LmsEntry]]:
        grades = {person_id_of(grade): grade for grade in self.grades}
        rows, news = [], []
        for number, listed in self.sheet.students(self._assignment.id).items():
            user, grade = self.sheet.user(listed), grades.get(people.get(number, 0))
            past = self._histories.get(user, [])
            history = [*filter(self._is_this_column, past)]
            today = self.verdicts[grade.record] if grade else SendVerdict("dropped")
            likely = [*(told.cell for told in reversed(history)), cell_for(today)]
            seen = LmsEntry(
                assignment=self._assignment.id,
                route=self.sheet.lms,
                place=self.column.heading,
                lms_user=user,
                person_id=people.get(number),
                student=grade.student if grade else user,
                how="seen",
                cell=self._before_penalty(self.column.shown(number, likely), grade, history),
                out_of=self.out_of,
                parts=history[-1].parts if history and self.parts == "all" else self.parts,
                download=self._digest,
                told_at=min(self._saved_at, datetime.now(UTC)),
            )
            if (grade or history) and self._is_evidence(seen, history, cell_for(today)):
                news.append(seen)
                history.append(seen)
            if grade is None:
                self.dropped.append(user)
            else:
                rows.append(StudentRow(number, grade, today, seen, history))
                if past and past[-1].how != "seen" and not self._is_this_column(past[-1]):
                    self.elsewhere.append((grade.student, past[-1].place))
        return rows, news

    def _before_penalty(
        self, cell: LmsCell, grade: Grade | None, history: list[LmsEntry]
    ) -> LmsCell:
        """Where the LMS charges for lateness, its file shows less than it was given."""
        if not (self._course.settings.late.charged_by == "lms" and grade and grade.attempt):
            return cell
        may_be_late = grade.days_late or grade.attempt.late or not self._assignment.settings.due
        given = history[-1].cell if history else cell_for(self.verdicts[grade.record])
        is_less = cell.points is not None and cell.points < (given.points or 0)
        return (given if history else UNKNOWN) if may_be_late and is_less else cell

    def _is_evidence(self, seen: LmsEntry, history: list[LmsEntry], today: LmsCell) -> bool:
        """Whether to record this cell. An old download would hide a grade uploaded since."""
        if history and self._saved_at < history[-1].told_at:
            self.outdated += 1
            return False
        agrees = seen.cell.matches(today)
        is_used = any(told.download == self._digest and told.how == "written" for told in history)
        # It may be a new download or a copy of the old one, so it can only add a difference.
        if seen.cell == UNKNOWN or (is_used and agrees):
            return False
        return is_worth_logging(seen, history, agrees)

    def exported_from_other_files(self) -> list[str]:
        """Students of other files, such as another section's, whose upload is not confirmed."""
        listed = {self.sheet.user(row) for row in self.sheet.students(self._assignment.id).values()}
        others = (history[-1] for user, history in self._histories.items() if user not in listed)
        return [told.student for told in others if told.how == "written"]

    def written(self, row: StudentRow, cell: LmsCell, now: datetime) -> LmsEntry:
        return replace(row.seen, how="written", cell=cell, parts=self.parts, told_at=now)


def lms_sheet(path: Path, lms: str | None = None) -> LmsSheet:
    sheet = LmsSheet(path)
    if sheet.lms == "plain" or lms not in (None, sheet.lms):
        seems = "" if sheet.lms == "plain" else f" It looks like {sheet.lms.title()}'s."
        raise UserError(
            f"{path} is not {lms.title() if lms else 'an LMS'}'s gradebook file.{seems} "
            "Use the file as the LMS gives it out, with a column for this assignment."
        )
    return sheet


def compare_file(
    book: Gradebook,
    course: Course,
    assignment: Assignment,
    path: Path,
    column: str | None = None,
    parts: Parts = "all",
) -> GradeFile:
    """Only record what the LMS holds. By default, in the column that was last filled."""
    sheet = lms_sheet(path)
    refuse_own_export(book, assignment, path)
    with book.reading() as db:
        last = column_id(places_told(db, sheet.lms).get(assignment.id, ""))
    column = column or next((h for h in sheet.table.header if last and column_id(h) == last), None)
    return GradeFile(book, course, assignment, sheet, column=column, parts=parts)


def upload_folder(book: Gradebook, assignment: Assignment) -> Path:
    return book.folder / assignment.id / "upload"


def refuse_own_export(book: Gradebook, assignment: Assignment, path: Path) -> None:
    if path.resolve().parent == upload_folder(book, assignment).resolve() and (
        path.stem.endswith("-grades")
    ):
        raise UserError(f"{path} is an earlier export. Name the file that the LMS gave.")
