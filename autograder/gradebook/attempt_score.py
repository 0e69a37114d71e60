"""What one attempt earns one student, with its marks, overrides and lateness."""

from dataclasses import dataclass, field

from autograder.course.layout import Assignment
from autograder.gradebook.accounts import WEB
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import TOTAL, Decision, Mark, mark_for
from autograder.gradebook.grade_inputs import GradeInputs
from autograder.gradebook.lateness import days_late, penalty
from autograder.gradebook.student_records import StudentRecord


@dataclass(frozen=True)
class HandScore:
    """One question that a person marks."""

    # Of the answer. Empty if it is blank.
    key: str
    # With any override. None until it is marked.
    points: float | None
    mark: Mark | None = None
    # The mark of an answer that has changed since.
    earlier_mark: Mark | None = None
    # The mark was given when the grader showed less of this same work.
    carried: bool = False


@dataclass
class AttemptScore:
    attempt: Attempt
    scores: dict[str, float]
    by_hand: dict[str, HandScore]
    days_late: int
    penalty: float
    automatic: float = field(init=False)

    def __post_init__(self) -> None:
        graded = self.attempt.scores or {}
        moved = sum(self.scores.values()) - sum(graded.values())
        self.automatic = round((self.attempt.score or 0) + moved, 6)

    def rank(self, assignment: Assignment) -> tuple[float, bool, int]:
        """An unmarked answer may yet earn all its points, so it is marked before it can lose."""
        most = assignment.settings.by_hand
        hand = [most[q] if s.points is None else s.points for q, s in self.by_hand.items()]
        is_marked = all(score.points is not None for score in self.by_hand.values())
        return round(self.automatic + sum(hand) - self.penalty, 6), is_marked, -self.days_late


def points_today(given: Mark | Decision, out_of_today: float) -> float:
    """A mark or an override, scaled to the points that its question has in course.yml today."""
    assert given.points is not None
    if given.out_of and given.out_of != out_of_today:
        return round(min(1, given.points / given.out_of) * out_of_today, 6)
    return min(given.points, out_of_today)


def still_counts(given: Mark | Decision, out_of_today: float) -> bool:
    """A mark or an override that was given out of 0 lapses once its question has points."""
    return given.out_of != 0 or not out_of_today


def maxima(assignment: Assignment) -> dict[str, float]:
    """The most points of each question, and of the total."""
    settings = assignment.settings
    return settings.questions | settings.by_hand | {TOTAL: settings.total}


def basis(attempt: Attempt | None, question: str) -> str:
    """A digest of the work on `question`. An override stores it, to notice new work."""
    if attempt is None:
        return ""
    if question in (attempt.codes or {}):
        return (attempt.codes or {})[question]
    return (attempt.answers or {}).get(question, attempt.digest)


def is_for(override: Decision, attempt: Attempt | None, record: StudentRecord) -> bool:
    """Whether the override was given for this work, even if a regrade reads it differently."""
    if override.basis == basis(attempt, override.question):
        return True
    if attempt is None or override.attempt_id or override.question == TOTAL:
        return bool(attempt and attempt.id == override.attempt_id)
    # A migrated override does not name its attempt.
    return attempt is record.attempts[-1] and attempt.received_at < override.made_at


def first_choices(
    attempt: Attempt, record: StudentRecord, assignment: Assignment
) -> dict[str, float]:
    """The scores that stand in the place of this attempt's, for choices that were answered before.

    The site gave its verdict on those answers, so a second one would be a guess.
    """
    if assignment.settings.show_results != "immediately" or len(record.attempts) == 1:
        return {}
    first: dict[str, float] = {}
    for each in record.kept:
        if each.choices and each.scores and each.source == WEB and each.id < attempt.id:
            first = {question: each.scores[question] for question in each.choices} | first
    own = attempt.scores or {}
    return {q: score for q, score in first.items() if own.get(q, score) != score}


def score_of(
    attempt: Attempt,
    record: StudentRecord,
    assignment: Assignment,
    inputs: GradeInputs,
    overrides: dict[str, float],
    slip_days: int,
) -> AttemptScore:
    graded = (attempt.scores or {}) | first_choices(attempt, record, assignment)
    scores = {q: overrides.get(q, graded.get(q, 0)) for q in assignment.points if q in graded}
    by_hand = {
        question: _hand_score(attempt, record, question, out_of, inputs, overrides.get(question))
        for question, out_of in assignment.settings.by_hand.items()
    }
    due, time = record.due(assignment), record.time_of(attempt)
    late = days_late(record.settings, due, time) if due and time else 0
    charged = max(0, late - slip_days)
    cost = penalty(record.settings.late, charged, assignment.settings.total) if charged else 0
    return AttemptScore(attempt, scores, by_hand, late, cost)


def _hand_score(
    attempt: Attempt,
    record: StudentRecord,
    question: str,
    out_of: float,
    inputs: GradeInputs,
    override: float | None,
) -> HandScore:
    key = (attempt.answers or {}).get(question, attempt.digest)
    own = mark_for(inputs.marks, attempt, question)
    mark = own or (_carried(attempt, question, inputs) if key else None)
    if mark and still_counts(mark, out_of):
        points = points_today(mark, out_of) if override is None else override
        return HandScore(key, points, mark, carried=own is None)
    if override is not None or not out_of:
        return HandScore(key, override or 0)
    before = [
        mark_for(inputs.marks, each, question) or _carried(each, question, inputs)
        for each in record.attempts
    ]
    return HandScore(key, None if key else 0, None, next(filter(None, reversed(before)), None))


def _carried(attempt: Attempt, question: str, inputs: GradeInputs) -> Mark | None:
    """A regrade may give the same work another key. A mark made before then stays with it."""
    for answers in reversed(inputs.former_answers.get(attempt.id, ())):
        mark = mark_for(inputs.marks, attempt, question, answers.get(question, ""))
        if mark and attempt.graded_at and mark.made_at < attempt.graded_at:
            return mark
    return None
