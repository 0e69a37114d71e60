"""Work out grades from the record and today's `course.yml`. Nothing else does."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Connection

from autograder.course.layout import Assignment, Course
from autograder.gradebook import cautions
from autograder.gradebook.attempt_score import (
    AttemptScore,
    HandScore,
    basis,
    is_for,
    maxima,
    points_today,
    score_of,
    still_counts,
)
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import TOTAL
from autograder.gradebook.grade_inputs import GradeInputs, OneStudent, class_inputs, team_inputs
from autograder.gradebook.roster import Roster
from autograder.gradebook.seen_totals import (
    AUTOMATIC,
    OVERRIDE,
    PENALTY,
    SLIP_DAYS,
    SeenTotal,
    Total,
    describe,
    read_seen,
    rules_of,
)
from autograder.gradebook.student_records import StudentRecord, gather
from autograder.grading.fingerprint import UNCONFINED


@dataclass
class Grade:
    # The id on the hand-in. For someone with none of their own, the roster's.
    student: str
    name: str
    record: StudentRecord
    out_of: float
    # The same in every assignment. Empty while the hand-in matches nobody on the roster.
    person: str = ""
    # A result's status, or pending, missing, excused or dropped.
    status: str = "missing"
    # The attempt that counts.
    attempt: Attempt | None = None
    submitted_at: datetime | None = None
    # These include overrides, and are empty or None where there is nothing to count.
    scores: dict[str, float] = field(default_factory=dict)
    automatic: float | None = None
    by_hand: dict[str, HandScore] = field(default_factory=dict)
    # By question, or under TOTAL, as they count today.
    overrides: dict[str, float] = field(default_factory=dict)
    days_late: int = 0
    slip_days: int = 0
    penalty: float = 0
    # After the penalty. With `best`, it may be another attempt's.
    automatic_total: float | None = None
    # For the TA. A hold keeps the grade out of the LMS until someone has dealt with it.
    attention: list[str] = field(default_factory=list)
    holds: list[str] = field(default_factory=list)
    # The hold that `autograder approve` lifts, if there is one.
    waits: str = ""
    seen: SeenTotal | None = None

    @property
    def written(self) -> float | None:
        """The points of all the questions that a person marks, once each has some."""
        points = [score.points for score in self.by_hand.values() if score.points is not None]
        is_known = self.automatic is not None and len(points) == len(self.by_hand)
        return round(sum(points), 6) if is_known else None

    @property
    def first_choices(self) -> list[str]:
        """The choice questions in which an earlier answer counts, and earns other points."""
        own = (self.attempt and self.attempt.scores) or {}
        return [
            q for q, score in self.scores.items() if q not in self.overrides and score != own[q]
        ]

    @property
    def total_override(self) -> float | None:
        return self.overrides.get(TOTAL)

    def total(self, automatic_only: bool = False) -> float | None:
        """After the late penalty. None until every part has a score."""
        if self.status in ("excused", "dropped"):
            return None
        if self.total_override is not None or self.automatic is None:
            return self.total_override
        written = self.written
        if automatic_only or written is None:
            return self.automatic_total if automatic_only else None
        return round(min(self.out_of, max(0, self.automatic + written - self.penalty)), 6)

    def as_total(self) -> Total:
        final = self.total()
        points = self.total(automatic_only=True) if final is None else final
        if points is None:
            return Total(status=self.status)
        parts = self.scores | {q: s.points for q, s in self.by_hand.items() if s.points is not None}
        parts[AUTOMATIC] = self.automatic or 0
        late = {PENALTY: self.penalty, SLIP_DAYS: self.slip_days}
        parts |= {name: value for name, value in late.items() if value}
        override_id = None
        if self.total_override is not None:
            parts[OVERRIDE] = self.total_override
            override_id = self.record.in_force("override")[TOTAL].id
        return Total(points, final is not None, self.out_of, parts, self.status, override_id)

    @property
    def is_unconfined(self) -> bool:
        return bool(self.attempt and (self.attempt.fingerprint or "").endswith(UNCONFINED))

    def has_other_checks(self, fingerprint: str) -> bool:
        own = self.attempt and self.attempt.fingerprint
        return bool(own and own.removesuffix(UNCONFINED) != fingerprint.removesuffix(UNCONFINED))

    def basis(self, question: str) -> str:
        return basis(self.attempt, question)


# Each assignment's grades, sorted by id.
Term = dict[str, list[Grade]]


def read_grades(
    db: Connection, course: Course, assignment: Assignment, only: OneStudent | None = None
) -> list[Grade]:
    """A grade for everyone who is in the class or has handed in."""
    return read_term(db, course, [assignment.id], only)[assignment.id]


def read_term(
    db: Connection,
    course: Course,
    ids: Collection[str] | None = None,
    only: OneStudent | None = None,
    *,
    with_dropped: bool = False,
    as_proposed: bool = False,
) -> Term:
    """`with_dropped` keeps dropped students, and discarded hand-ins that match nobody.

    `as_proposed` counts the results of regrades that still wait for approval.
    """
    settings, wanted = course.settings, list(course.settings.assignments if ids is None else ids)
    rules, term = rules_of(settings), {}
    spent: Counter[str] = Counter()
    for assignment in _in_order(course, wanted):
        if only:
            roster, inputs = None, team_inputs(db, assignment, only, as_proposed)
        else:
            roster = Roster(db, assignment.id)
            inputs = class_inputs(db, assignment.id, roster, as_proposed)
        grades = []
        for record in gather(settings, assignment, inputs):
            person = record.person
            if only and not (person and person.id == only.person_id):
                continue
            is_stray = not person and roster and roster.people and not record.kept
            if (is_stray or (person and person.dropped)) and not (only or with_dropped):
                continue
            who = record.owner_key
            grade = _grade(record, assignment, inputs, settings.late.slip_days - spent[who])
            spent[who] += grade.slip_days
            _identify(grade, roster)
            grades.append(grade)
        if assignment.id in wanted:
            _flag_lookalikes(grades)
            owners = (
                [k for g in grades for k in (*g.record.owner_keys, f"id:{g.student}")]
                if only
                else None
            )
            _hold_unasked(grades, read_seen(db, assignment.id, owners), rules, assignment)
            term[assignment.id] = sorted(grades, key=lambda grade: grade.student)
    return {id: term[id] for id in wanted}


def _in_order(course: Course, wanted: Sequence[str]) -> list[Assignment]:
    """The wanted assignments, and those due earlier, which spend slip days first."""
    settings, order = course.settings, []
    if settings.late.charges and settings.late.slip_days:
        dues = {a.id: settings.local(due) for a in course.assignments() if (due := a.settings.due)}
        order = sorted(dues, key=dues.__getitem__)
        while order and order[-1] not in wanted:
            order.pop()
    return [course.assignment(id) for id in dict.fromkeys([*order, *wanted])]


def _grade(
    record: StudentRecord, assignment: Assignment, inputs: GradeInputs, slip_days: int
) -> Grade:
    person, kept = record.person, record.kept
    name = person.name if person else next((a.name for a in record.attempts if a.name), "")
    student = record.ids[0] if record.ids or not person else person.label
    grade = Grade(student, name, record, assignment.settings.total)
    if made := record.in_force("override"):
        most = maxima(assignment)
        made = {q: each for q, each in made.items() if q in most and still_counts(each, most[q])}
        grade.overrides = {q: points_today(each, most[q]) for q, each in made.items()}
    contenders = []
    if scored := [attempt for attempt in kept if attempt.score is not None]:
        contenders = _count(grade, scored, assignment, inputs, slip_days)
    elif kept:
        grade.attempt = kept[-1]
    if attempt := grade.attempt:
        grade.status, grade.submitted_at = attempt.status or "pending", record.time_of(attempt)
        grade.attention = cautions.attention(record, attempt, assignment, grade.by_hand)
        if grade.total_override is None:
            grade.holds = cautions.holds(record, attempt, assignment)
            grade.holds += cautions.not_run([attempt, *contenders], grade.overrides)
            if any(each.proposed_id for each in kept):
                grade.waits = f"A regrade moves it. See `autograder approve {assignment.id}`."
    grade.holds += cautions.outdated_overrides(record, grade.attempt, grade.overrides)
    if (person and person.dropped) or record.in_force("excuse"):
        grade.status = "dropped" if person and person.dropped else "excused"
        grade.slip_days, grade.attention, grade.holds, grade.waits = 0, [], [], ""
    return grade


def _may_yet_win(rival: AttemptScore, counted: AttemptScore, assignment: Assignment) -> bool:
    """Whether it would be the best attempt, if its held answers earned all their points."""
    attempt = rival.attempt
    if not attempt.holds:
        return False
    points = attempt.points or {}
    held = sum(points[q] - score for q, score in rival.scores.items() if q in attempt.holds)
    in_total = rival.rank(assignment)[0] - counted.rank(assignment)[0]
    before_marks = (rival.automatic - rival.penalty) - (counted.automatic - counted.penalty)
    return round(held + max(in_total, before_marks), 6) > 0


def _count(
    grade: Grade, scored: list[Attempt], assignment: Assignment, inputs: GradeInputs, slip_days: int
) -> list[Attempt]:
    """Fill in the grade from the attempt that counts. Returns the held ones that may beat it."""
    record, settings = grade.record, grade.record.settings

    def score(attempt: Attempt, overrides: dict[str, float]) -> AttemptScore:
        return score_of(attempt, record, assignment, inputs, overrides, slip_days)

    def on_its_own(attempt: Attempt) -> AttemptScore:
        made = record.in_force("override")
        fit = {q: p for q, p in grade.overrides.items() if is_for(made[q], attempt, record)}
        return score(attempt, fit)

    choice = record.choice
    chosen = next((a for a in scored if choice and a.id == choice.attempt_id), None)
    rivals = []
    if not chosen and settings.attempt_that_counts == "best" and len(scored) > 1:
        rivals = sorted(map(on_its_own, scored), key=lambda each: each.rank(assignment))
        chosen = rivals.pop().attempt
    counted = score(chosen or scored[-1], grade.overrides)
    grade.attempt, grade.scores, grade.by_hand = counted.attempt, counted.scores, counted.by_hand
    grade.automatic, grade.penalty = counted.automatic, counted.penalty
    grade.days_late = counted.days_late
    grade.slip_days = min(slip_days, counted.days_late) if settings.late.charges else 0
    most = max(each.automatic - each.penalty for each in (counted, *rivals))
    grade.automatic_total = round(min(assignment.max_score, max(0, most)), 6)
    return [each.attempt for each in rivals if _may_yet_win(each, counted, assignment)]


def _identify(grade: Grade, roster: Roster | None) -> None:
    if person := grade.record.person:
        grade.person = roster.unique_label(person) if roster else person.label
    elif roster and not roster.people:
        grade.person = grade.student
    elif roster and grade.status != "excused" and (grade.attempt or grade.overrides):
        grade.holds.append(cautions.unmatched(grade.student, roster))


def _hold_unasked(
    grades: list[Grade], seen: dict[str, SeenTotal], rules: str, assignment: Assignment
) -> None:
    for grade in grades:
        # A hand-in's total goes with it when the roster says whose it is.
        rows = [seen[key] for key in grade.record.owner_keys if key in seen]
        if not rows and (migrated := seen.get(f"id:{grade.student}")) and not migrated.rules:
            rows = [migrated]
        grade.seen = row = max(rows, key=lambda row: row.total.points is not None, default=None)
        if row and row.rules != rules:
            total = grade.as_total()
            if cause := row.why_held(total, rules):
                grade.waits = (
                    f"It moved when {cause}: {describe(row.total, total)}. "
                    f"See `autograder approve {assignment.id}`."
                )
        if grade.waits:
            grade.holds.append(grade.waits)


def _flag_lookalikes(grades: list[Grade]) -> None:
    alike = defaultdict(list)
    for grade in grades:
        if grade.attempt:
            alike[grade.student.casefold()].append(grade)
    for group in alike.values():
        for grade in group if len(group) > 1 else ():
            grade.attention.append(
                "Another id differs at most by letter case. They are kept apart."
            )
