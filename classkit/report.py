"""Feedback on one question, in parts. The notebook and the grader both fill these in."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class CheckLine:
    sentence: str
    # "passed", "failed" or "not run"
    outcome: str


@dataclass(frozen=True)
class Cause:
    id: str
    hint: str
    # True for one of the course's known mistakes, False for a cause worked out from the outputs.
    known: bool = False
    # Whether it accounts for the special cases too.
    explains_all: bool = True


@dataclass(frozen=True)
class Example:
    """A failure on a public input, small enough to work by hand."""

    call: str
    inputs: list[str]
    got: str
    expected: str
    traceback: str = ""
    # For a selection: how each candidate scores.
    scores: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Plot:
    """Their curve or decision regions, and the right ones, on a public input."""

    title: str
    x_label: str
    y_label: str
    x: list[float]
    # Empty for a curve. For regions, the values run along x first, then y.
    y: list[float]
    theirs: list[float | None]
    right: list[float | None]


@dataclass(frozen=True)
class Listing:
    """The student's own code, as they wrote it."""

    code: str
    # The lines to look at, counted from 1.
    marked: list[int] = field(default_factory=list)
    caption: str = ""


@dataclass
class Report:
    question: str
    checks: list[CheckLine] = field(default_factory=list)
    causes: list[Cause] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    example: Example | None = None
    formula: str = ""
    plot: Plot | None = None
    listing: Listing | None = None

    @property
    def cause_ids(self) -> list[str]:
        return list(dict.fromkeys(cause.id for cause in self.causes))
