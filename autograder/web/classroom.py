"""The server's cache of the class's grades. Commands may change the gradebook meanwhile."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import TypeVar, cast

from sqlalchemy import Connection

from autograder.actions.class_report import class_report
from autograder.actions.decide import find_grade
from autograder.actions.mark import Answer, read_answers
from autograder.actions.status import AssignmentStatus, term_status
from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook import outbox
from autograder.gradebook.accounts import person_of
from autograder.gradebook.attempts import read_attempts
from autograder.gradebook.change_stamps import (
    GradesStamp,
    Stamp,
    downloads_since,
    grades_stamp,
    lms_stamp,
    roster_stamp,
    status_stamp,
)
from autograder.gradebook.database import Gradebook
from autograder.gradebook.grade_inputs import OneStudent, Owners, download_owners
from autograder.gradebook.grade_refresh import refreshed
from autograder.gradebook.grades import Grade, Term, read_grades, read_term
from autograder.gradebook.lateness import late_from
from autograder.gradebook.moves import Move, review, waiting_moves
from autograder.gradebook.openings import launched_by, read_openings
from autograder.gradebook.roster import Roster
from autograder.gradebook.student_access import StudentAccess, read_access, released
from autograder.integrations.lti.grade_return import score_updates
from autograder.reports.views import write_views

# For the few changes that a stamp misses, such as an edit by hand to the database.
RECHECK = timedelta(minutes=10)
# Of the fields of a GradesStamp.
ALL_BUT_MARKS = slice(1, None)
View = TypeVar("View")


def _waiting_moves(book: Gradebook, course: Course, assignment: Assignment) -> list[Move]:
    return waiting_moves(book, course, [assignment.id])


class DownloadOwners:
    """Whose each hand-in is that came by a command, kept until those or the roster change."""

    def __init__(self) -> None:
        # The last attempt that was looked at, and each assignment's newest of those up to there.
        self._seen: tuple[int, dict[str, int]] = 0, {}
        self._known: dict[str, tuple[Stamp, Owners]] = {}

    def owners(self, db: Connection, assignment: str) -> Owners:
        if not (newest := self._newest(db).get(assignment)):
            return {}
        stamp = newest, roster_stamp(db), time.monotonic() // RECHECK.total_seconds()
        was, owners = self._known.get(assignment, ((), {}))
        if was != stamp:
            owners = download_owners(Roster(db, assignment), read_attempts(db, assignment))
            self._known[assignment] = stamp, owners
        return owners

    def _newest(self, db: Connection) -> dict[str, int]:
        last, newest = self._seen
        last, since = downloads_since(db, last)
        self._seen = last, (newest := newest | since)
        return newest


class Classroom:
    def __init__(self, book: Gradebook, course: Course) -> None:
        self.book, self.course = book, course
        self._locks: dict[object, threading.Lock] = defaultdict(threading.Lock)
        self._views: dict[tuple[object, str], tuple[Stamp, object]] = {}
        self._grades: dict[str, tuple[GradesStamp, list[Grade]]] = {}
        self._published: dict[str, tuple[Stamp, datetime]] = {}
        self._download_owners = DownloadOwners()
        self._term: Term = {}
        self._status: tuple[Stamp, list[AssignmentStatus]] = (), []

    def only(self, person_id: int) -> OneStudent:
        return OneStudent(person_id, self._download_owners.owners)

    def own_grades(
        self, db: Connection, person_id: int, assignments: Sequence[Assignment]
    ) -> list[tuple[Assignment, Grade]]:
        term = read_term(db, self.course, [each.id for each in assignments], self.only(person_id))
        return [(each, grade) for each in assignments for grade in term[each.id]]

    def access_of(
        self,
        db: Connection,
        account: str,
        assignments: Sequence[Assignment],
        now: datetime | None = None,
    ) -> list[StudentAccess]:
        """One student's."""
        if (person_id := person_of(db, account)) is None:
            raise UserError("You are not on the roster. Ask the staff for a new link.")
        grades, now = self.own_grades(db, person_id, assignments), now or datetime.now(UTC)
        openings, launched = read_openings(db, self.course, now), launched_by(db, person_id)
        return [
            replace(own, is_open=openings[own.assignment.id].admits(own.assignment.id in launched))
            for own in read_access(db, self.course, grades, now)
        ]

    def grade(self, assignment: Assignment, student: str) -> Grade:
        with self.book.reading() as db:
            if person_of(db, student):
                return self.access_of(db, student, [assignment])[0].grade
        term = {assignment.id: self.grades(assignment)}
        return find_grade(self.book, self.course, assignment, student, term)

    def grades(self, assignment: Assignment) -> list[Grade]:
        with self._locks[read_grades], self.book.reading() as db:
            stamp, grades = self._stamp(db, assignment), None
            if known := self._grades.get(assignment.id):
                if known[0] == stamp:
                    return known[1]
                stamps = known[0], stamp
                grades = refreshed(db, self.course, assignment, known[1], stamps, self.only)
            grades = grades or read_grades(db, self.course, assignment)
            self._grades[assignment.id] = stamp, grades
            return grades

    def answers(self, assignment: Assignment) -> list[Answer]:
        """Their marks may be out of date, so that marking does not reread the class each time."""
        return self._remembered(read_answers, assignment, ALL_BUT_MARKS)

    def report(self, assignment: Assignment) -> str:
        return self._remembered(class_report, assignment)

    def waiting_moves(self, assignment: Assignment) -> list[Move]:
        return self._remembered(_waiting_moves, assignment)

    def term(self) -> Term:
        return {each.id: self.grades(each) for each in self.course.assignments()}

    def status(self) -> tuple[Term, list[AssignmentStatus]]:
        """What `autograder status` says."""
        with self._locks[term_status]:
            with self.book.reading() as db:
                everything = grades_stamp(db, self.course.settings.assignments)
                # A deadline that passes may leave grades to send.
                stamp = everything, status_stamp(db), time.monotonic() // RECHECK.total_seconds()
            if stamp != self._status[0]:
                self._term = self.term()
                self._status = stamp, term_status(self.book, self.course, self._term)
            return self._term, self._status[1]

    def _remembered(
        self,
        make: Callable[[Gradebook, Course, Assignment], View],
        assignment: Assignment,
        watched: slice = slice(None),
    ) -> View:
        with self._locks[make]:
            with self.book.reading() as db:
                stamp = self._stamp(db, assignment)[watched]
            if self._views.get((make, assignment.id), [None])[0] != stamp:
                self._views[make, assignment.id] = stamp, make(self.book, self.course, assignment)
            return cast(View, self._views[make, assignment.id][1])

    def publish(self) -> None:
        """Bring the record of moves, the files and the outbox up to date."""
        stale = []
        with self.book.reading() as db:
            shown, cells = released(db), lms_stamp(db)
            for assignment in self.course.assignments():
                stamp = self._stamp(db, assignment)
                state = stamp, assignment.id in shown, cells
                was, good_until = self._published.get(assignment.id, ((), None))
                is_fresh = state == was and good_until and datetime.now(UTC) < good_until
                if not (stamp.is_blank or is_fresh):
                    stale.append((assignment, stamp, state))
        if stale:
            review(self.book, self.course, [each for each, _, _ in stale], by="the server")
        for assignment, stamp, state in stale:
            self._published[assignment.id] = state, self._publish(assignment, stamp)

    def _publish(self, assignment: Assignment, stamp: GradesStamp) -> datetime:
        """Returns the time at which to publish again, even with no change on record."""
        grades = write_views(self.book, self.course, assignment)
        self._grades[assignment.id] = stamp, grades
        with self.book.reading() as db:
            everyone = read_access(db, self.course, [(assignment, grade) for grade in grades])
            updates = list(score_updates(db, assignment.id, everyone))
        with self.book.writing() as db:
            outbox.post(db, assignment.id, updates)
        settings = self.course.settings
        deadlines = [late_from(settings, s.due) for s in everyone if s.due and not s.late]
        return min([datetime.now(UTC) + RECHECK, *deadlines])

    def _stamp(self, db: Connection, assignment: Assignment) -> GradesStamp:
        settings = self.course.settings
        others = settings.assignments.keys() - {assignment.id} if settings.late.slip_days else ()
        return grades_stamp(db, [assignment.id], others)
