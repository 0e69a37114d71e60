"""What grading one submission gives. Its JSON is a public format."""

from typing import Literal

from msgspec import Struct

from classkit.report import Report


class QuestionResult(Struct, frozen=True):
    id: str
    status: Literal["correct", "partial", "wrong", "missing"]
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
    # Empty when left blank; None when its heading was not found.
    written: str | None = None
