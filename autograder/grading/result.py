"""What grading one submission gives. Its JSON is a public format."""

from typing import Any, Literal

from msgspec import Struct, json

from autograder.course.layout import Assignment
from autograder.intake.submission import Submission
from classkit.report import Report

MOST_NOTES = 12
# Characters of an answer's source.
MOST_CODE_KEPT = 20_000


class StoredRepair(Struct, frozen=True):
    # Counted from 1, in the code as the student wrote it.
    lines: list[int]
    # The whole answer, edited. Any helpers that it calls come after it.
    code: str


class Shown(Struct, frozen=True):
    """A quiz's question as it was asked, in Markdown. The student's answer is the `code`."""

    prompt: str
    options: list[str]
    instruction: str
    # How the answer was understood, where that is not how it was typed. Plain text.
    read_as: str
    # Both are empty where they would give away an assignment's solution.
    key: str
    worked: str


class QuestionResult(Struct, frozen=True):
    id: str
    status: Literal["correct", "partial", "wrong", "missing", "held"]
    score: float
    max_score: float
    mistakes: list[str]
    feedback: str
    # The same feedback in parts, from which pages are drawn.
    report: Report
    # The answer's source as the student wrote it.
    code: str = ""
    # Equal for wrong answers that give the same outputs on the public examples.
    behaviour: str = ""
    # The other answers that it calls. Empty if it is right, and so are they.
    calls: list[str] = []
    # For staff only: small edits to the student's own code, with which it earns full marks.
    repair: StoredRepair | None = None
    # For the TA, if it is held: what the grader lacked, and what to do.
    hold: str = ""
    shown: Shown | None = None
    # A notebook's choice that was answered, so that its score tells whether that option is right.
    names_an_option: bool = False


class HandAnswer(Struct, frozen=True):
    """An answer that a person marks."""

    # Empty when left blank; None when a person has to look for it.
    text: str | None
    # Equal for answers that are the same in all that the marker sees. Empty or None as `text` is.
    key: str | None


class Soundness(Struct, frozen=True, array_like=True):
    """All that the scoring of later answers needs to know about one."""

    is_missing: bool
    is_faulty: bool
    # So wrong, or so slow, that nothing which calls it is worth running.
    is_broken: bool
    # Its results differ from the reference's in form, as a list does from an array.
    is_styled: bool


class NotebookBasis(Struct, frozen=True):
    """Of one notebook of an imported assignment."""

    # Digests of the program, and of all that decided each test. Empty if nothing may be kept.
    program: str = ""
    tests: dict[str, str] = {}
    notes: list[str] = []
    # Whether a statement failed, even one that the notes must not tell of.
    skipped_something: bool = False
    # What each search for a faulty line found, and whether each edit then passed the tests.
    searches: dict[str, Any] = {}
    proofs: dict[str, bool] = {}
    # The results in which a line was marked, as they were before that.
    unmarked: dict[str, QuestionResult] = {}


class Basis(Struct, frozen=True):
    """What a result was worked out from, so that a later grading can keep parts of it."""

    program: str = ""
    # What was skipped when that program ran.
    notes: list[str] = []
    digests: dict[str, str] = {}
    soundness: dict[str, Soundness] = {}
    notebooks: dict[str, NotebookBasis] = {}


class Result(Struct, frozen=True):
    student: str
    assignment: str
    status: Literal["graded", "unreadable", "grader_error"]
    score: float | None
    max_score: float
    questions: list[QuestionResult] = []
    # The name of the file that was graded.
    file: str = ""
    # For the student: skipped cells, or why the file could not be read.
    notes: list[str] = []
    # For the TA: what needs a person.
    attention: list[str] = []
    # The text of the answer to the question `written`.
    written: str | None = None
    by_hand: dict[str, HandAnswer] = {}
    # These two are stored, but are no part of the public format.
    basis: Basis | None = None
    is_other_assignment: bool = False

    @property
    def is_complete(self) -> bool:
        """Whether a grader that cannot hold a grade may be given this one."""
        return self.score is not None and not any(each.hold for each in self.questions)


def earlier_result(submission: Submission) -> Result | None:
    earlier: Result | None = json.decode(submission.earlier or b"null", type=Result | None)
    return earlier


def few_notes(notes: list[str]) -> list[str]:
    rest = len(notes) - MOST_NOTES
    return notes[:MOST_NOTES] + [f"{rest} more statements were skipped."] * (rest > 0)


def graded(
    assignment: Assignment,
    submission: Submission,
    questions: list[QuestionResult],
    **details: Any,
) -> Result:
    """`details` are the other fields that this kind of assignment fills."""
    return Result(
        student=submission.student,
        assignment=assignment.id,
        status="graded",
        score=round(sum(question.score for question in questions), 6),
        max_score=assignment.max_score,
        questions=questions,
        **details,
    )


def ungraded(
    assignment: Assignment,
    submission: Submission,
    status: Literal["unreadable", "grader_error"],
    why: str,
    is_other_assignment: bool = False,
) -> Result:
    """No score, and a line for the TA. Our fault is never their zero."""
    ours = status == "grader_error"
    return Result(
        student=submission.student,
        assignment=assignment.id,
        status=status,
        score=None,
        max_score=assignment.max_score,
        file=", ".join(file.name for file in submission.files[:5]),
        notes=["The grader failed on this submission. That is not your fault." if ours else why],
        attention=[
            *submission.problems,
            f"The grader failed ({why}). Run it again." if ours else why,
        ],
        is_other_assignment=is_other_assignment,
    )
