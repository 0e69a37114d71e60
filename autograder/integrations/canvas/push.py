"""Send grades and feedback to Canvas.

Our own comments there say what was sent, so a repeat doubles nothing, even from another gradebook.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from msgspec import structs

from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook.attempts import digest
from autograder.gradebook.database import Gradebook
from autograder.gradebook.grades import Grade
from autograder.gradebook.lms_log import (
    EXCUSED,
    NOTHING,
    UNKNOWN,
    LmsCell,
    LmsEntry,
    cell_for,
    cell_of,
    is_clearable,
    is_ours,
    pulled_from,
    save_lms_entries,
)
from autograder.gradebook.quiz_access import refuse_feedback_while_given
from autograder.gradebook.sending import Parts, notes_on, scale_to, verdict
from autograder.gradebook.student_access import read_access
from autograder.grading.fingerprint import fingerprint
from autograder.integrations.canvas import records
from autograder.integrations.canvas.assignment import CanvasAssignment
from autograder.integrations.canvas.client import CanvasRefusal, retry
from autograder.integrations.canvas.remote_grades import RemoteGrades, cell_in
from autograder.integrations.lms_files.comments import SIGNATURE
from autograder.integrations.lms_files.feedback_files import PAGE
from autograder.reports.remarks import feedback_text
from autograder.reports.spreadsheet import as_number
from autograder.reports.views import page_of, result_of, write_views

ONE_GRADE = (
    "Canvas gives a group one grade, and these members' are not all ready and equal. "
    "If they should differ, set the assignment to grade each student individually."
)


class Withheld(Exception):
    """Why a student's grade in Canvas stays as it is."""


@dataclass(frozen=True)
class GradeChange:
    user: int
    grade: Grade
    before: LmsCell
    # In Canvas's points.
    after: LmsCell
    sets_grade: bool
    # Empty if Canvas has it already.
    comment: str = ""
    # Whether the student sees it as soon as it is sent.
    is_visible: bool = True


class Push:
    """Making one records what Canvas holds, and works out `changes`. `send` carries them out."""

    def __init__(
        self,
        book: Gradebook,
        course: Course,
        assignment: Assignment,
        canvas: CanvasAssignment,
        *,
        automatic_only: bool = False,
        replace: bool = False,
        clear: bool = False,
    ) -> None:
        refuse_feedback_while_given(book, course, assignment)
        self._book, self._course, self._assignment, self._canvas = book, course, assignment, canvas
        self._parts: Parts = "automatic" if automatic_only else "all"
        self._replace, self._clear = replace, clear
        self.settings = canvas.settings()
        self._check_target()
        self._out_of = self.settings.points_possible or None
        self.scale = scale_to(self._out_of, assignment, self._parts)
        self.changes: list[GradeChange] = []
        self.unchanged = 0
        # (student, why) pairs, as in an export.
        self.left_out: list[tuple[str, str]] = []
        self.notes: list[tuple[str, str]] = []
        self._remote = {each.user_id: each for each in canvas.submissions("submission_comments")}
        grades = write_views(book, course, assignment)
        with book.writing() as db:
            everyone = read_access(db, course, [(assignment, grade) for grade in grades])
            self._verdicts = {
                s.grade.record: verdict(s, self._parts, self._out_of) for s in everyone
            }
            self._remote_grades = RemoteGrades(
                db, assignment.id, canvas.address, self._remote, self._out_of, self._parts
            )
            save_lms_entries(db, [*self._remote_grades.news(grades, self._verdicts)])
        self._plan(grades)

    def _check_target(self) -> None:
        with self._book.reading() as db:
            settings, pulled = self.settings, pulled_from(db, self._assignment.id)
        if pulled and self._canvas.address not in pulled:
            why = f"The work was pulled from {' and '.join(pulled)}. Push it there."
        elif settings.grading_type in ("pass_fail", "not_graded"):
            why = f"{settings.name!r} takes no points. Set it to display its grade as points."
        elif settings.anonymize_students or settings.moderated_grading:
            why = f"{settings.name!r} is anonymous or moderated. Push needs both turned off."
        elif self._course.settings.late.charges and self._canvas.deducts_for_lateness():
            why = (
                "Canvas's late policy is on, so late work would be charged twice. "
                "Turn it off, or put `charged_by: lms` under `late` in course.yml."
            )
        else:
            return
        raise UserError(f"{why} Nothing was sent.")

    def _plan(self, grades: list[Grade]) -> None:
        ready: dict[int, GradeChange] = {}
        for grade in grades:
            user = self._remote_grades.user(grade)
            try:
                if user is not None:
                    ready[user] = self._change(grade, self._remote[user])
                elif grade.attempt and grade.status != "excused":
                    raise Withheld("Not among this assignment's students in Canvas. Pull first.")
            except Withheld as why:
                self.left_out.append((grade.student, str(why)))
        for user in self._split_groups(ready):
            self.left_out.append((ready.pop(user).grade.student, ONE_GRADE))
        changes = [change for change in ready.values() if change.sets_grade or change.comment]
        # Excuses go first: Canvas keeps a group's grade from its excused members.
        self.changes = sorted(changes, key=lambda change: change.after != EXCUSED)
        self.unchanged = len(ready) - len(changes)
        checks = fingerprint(self._course, self._assignment)
        self.notes = [note for change in changes for note in notes_on(change.grade, checks)]

    def _split_groups(self, ready: dict[int, GradeChange]) -> list[int]:
        """Those whose grade would also land on a member who should not get it."""
        if self.settings.grade_group_students_individually:
            return []
        groups: dict[int, dict[int, LmsCell]] = defaultdict(dict)
        for user, group in self._canvas.groups(self.settings).items():
            if user in ready and ready[user].after != EXCUSED:
                groups[group.id][user] = ready[user].after
            elif user not in ready and user in self._remote and not self._remote[user].excused:
                groups[group.id][user] = UNKNOWN
        split = (members for members in groups.values() if len(set(members.values())) > 1)
        return [user for members in split for user in members if user in ready]

    def _change(self, grade: Grade, remote: records.CanvasSubmission) -> GradeChange:
        """What would bring Canvas in line with the gradebook. Raises Withheld if nothing may."""
        today, history = self._verdicts[grade.record], self._remote_grades.histories[remote.user_id]
        before, after = cell_in(remote), cell_for(today)
        sent_points, sent_version = self._remote_grades.last_comment(remote)
        ours = before == NOTHING or before.matches(cell_of(sent_points)) or is_ours(before, history)
        is_current = remote.grade_matches_current_submission is not False
        # A grade from before the newest attempt, such as a zero for missing work, is due to go.
        protected = not (self._replace or ours) and is_current
        is_visible = not self.settings.post_manually or remote.posted_at is not None
        change = partial(GradeChange, remote.user_id, grade, before, after, is_visible=is_visible)
        if after == EXCUSED:
            if protected and before != EXCUSED:
                raise Withheld("Excused, but someone gave a grade in Canvas. Add --replace.")
            return change(sets_grade=before != EXCUSED)
        if before == EXCUSED and not ours:
            raise Withheld("Excused in Canvas.")
        if after == NOTHING and self._clear and ours and is_clearable(history):
            return change(sets_grade=before != NOTHING)
        if grade.total_override is None and not _has_newest(grade, remote):
            raise Withheld("Canvas has an attempt that is not graded here. Pull first.")
        if today.why:
            raise Withheld(today.why)
        if protected and not after.matches(before):
            raise Withheld("Someone gave another grade in Canvas. To overwrite it, add --replace.")
        if before.points and not after.points and not self._replace:
            raise Withheld("A zero would replace the grade in Canvas. To send it, add --replace.")
        self._check_deadline(grade, remote)
        result = result_of(self._book, grade) if grade.automatic is not None else None
        text = feedback_text(self._course, self._assignment, grade, result)
        version = digest([text, remote.attempt])[:8]
        part = ", without the written question" if today.partial else ""
        attached = " Your feedback is attached." if result else ""
        comment = f"{SIGNATURE}{as_number(after.points)} points{part}.{attached} [{version}]"
        is_said = (sent_points, sent_version) == (after.points, version)
        sets_grade = not (after.matches(before) and is_current)
        return change(sets_grade=sets_grade, comment="" if is_said else comment)

    def _check_deadline(self, grade: Grade, remote: records.CanvasSubmission) -> None:
        """An extension that was given in Canvas alone must not be charged as lateness."""
        due, theirs = grade.record.due(self._assignment), remote.cached_due_date
        is_charged = (grade.penalty or grade.slip_days) and grade.total_override is None
        if not (is_charged and due and theirs) or self._replace:
            return
        settings = self._course.settings
        if theirs - settings.local(due) > timedelta(minutes=1):
            raise Withheld(
                f"Late here, but Canvas gives them until {settings.local(theirs):%Y-%m-%d %H:%M}. "
                "Record that with `autograder extend`, or add --replace to send it as it is."
            )

    def send(
        self, track: Callable[[list[GradeChange]], Iterable[GradeChange]] = iter
    ) -> list[tuple[str, str]]:
        """Returns the students whose change was not made, and why."""
        failed = []
        for change in track(self.changes):
            try:
                retry(partial(self._send, change.user, change.grade))
            except (CanvasRefusal, Withheld) as why:
                failed.append((change.grade.student, str(why)))
        return failed

    def _send(self, user: int, grade: Grade) -> None:
        """Looks first: a colleague, or a try whose answer was lost, may have been there since."""
        remote = self._canvas.submission(user)
        change = self._change(grade, remote)
        form: dict[str, Any] = {}
        if change.sets_grade and change.after == EXCUSED:
            form["submission[excuse]"] = True
        elif change.sets_grade:
            # An empty grade takes back a score or an excuse.
            form["submission[posted_grade]"] = as_number(change.after.points)
            form["prefer_points_over_scheme"] = True
        if change.comment:
            form["comment[text_comment]"] = change.comment
            if remote.attempt:
                form["comment[attempt]"] = remote.attempt
            if grade.automatic is not None:
                page = page_of(self._course, self._assignment, grade, result_of(self._book, grade))
                form["comment[file_ids][]"] = self._canvas.upload(user, PAGE, page.encode())
        sent = self._remote_grades.sent(user, grade, change.after)
        if change.sets_grade:
            # Noted first: after a crash or a lost reply, Canvas may hold either.
            self._record(structs.replace(sent, how="seen", cell=UNKNOWN))
        try:
            if form:
                self._canvas.update(user, form)
        except CanvasRefusal:
            self._record(structs.replace(sent, how="seen", cell=change.before))
            raise
        self._record(sent)

    def _record(self, told: LmsEntry) -> None:
        with self._book.writing() as db:
            save_lms_entries(db, [told])


def _has_newest(grade: Grade, remote: records.CanvasSubmission) -> bool:
    """Whether Canvas's newest attempt is graded. For a zip, go by when it was read in."""
    newest = remote.submitted_at
    return newest is None or any(
        attempt.submitted_at == newest if attempt.submitted_at else attempt.received_at >= newest
        for attempt in grade.record.attempts
        if attempt.status
    )
