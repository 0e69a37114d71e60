"""What a class's results add up to. They are counted one at a time, and none is kept."""

import difflib
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.course.layout import Assignment
from autograder.gradebook.grades import Grade
from autograder.grading.result import QuestionResult, Result
from autograder.reports.passages import without_docstring

# A correlation over fewer students says nothing.
MIN_FOR_DISCRIMINATION = 5
# An operator, or the name of a function that is called.
SYMBOL = re.compile(r"[<>=!]=|\*\*|//|[-+*/@%<>]|\w+(?=\()")


@dataclass(frozen=True)
class QuestionSummary:
    id: str
    # Each of these is a share: of the points, of the students with full marks, and with none.
    mean: float
    full: float
    zero: float
    # The correlation with the rest of the score. None where it has no meaning.
    discrimination: float | None


@dataclass
class Mistake:
    question: str
    id: str
    # A cause that was worked out from the outputs is worded for each answer.
    hints: Counter[str] = field(default_factory=Counter)

    @property
    def students(self) -> int:
        return self.hints.total()

    @property
    def hint(self) -> str:
        return self.hints.most_common(1)[0][0]


@dataclass
class AlikeAnswers:
    """Wrong answers that one kind of edit makes right, or that act alike for no known cause."""

    shortest: QuestionResult
    students: list[str] = field(default_factory=list)

    def add(self, student: str, answer: QuestionResult) -> None:
        self.students.append(student)
        if len(answer.code) < len(self.shortest.code):
            self.shortest = answer

    @property
    def lines(self) -> list[tuple[str, str]]:
        """The shortest answer's changed lines, each after a "-" or a "+"."""
        return [(line[0], line[1:]) for line in _difference(self.shortest, context=2)]


def _difference(answer: QuestionResult, context: int) -> list[str]:
    assert answer.repair and answer.report.listing
    before, after = (
        without_docstring(code).split("\n")
        for code in (answer.report.listing.code, answer.repair.code)
    )
    lines = list(difflib.unified_diff(before, after, n=context, lineterm=""))[3:]
    return [" ..." if line.startswith("@@") else line for line in lines]


def _kind_of_fix(answer: QuestionResult) -> tuple[object, ...]:
    """The kinds of slip, and the symbols that go and come. Students' own names do not count."""
    symbols: Counter[str] = Counter()
    for line in _difference(answer, context=0):
        for symbol in SYMBOL.findall(line[1:]):
            symbols[symbol] += {"+": 1, "-": -1}.get(line[0], 0)
    slips = sorted({cause.id for cause in answer.report.causes if cause.id.startswith("check_")})
    return answer.id, *slips, *sorted((s, n > 0) for s, n in symbols.items() if n)


class Tally:
    def __init__(self) -> None:
        self.unanswered: Counter[str] = Counter()
        self._mistakes: dict[tuple[str, str], Mistake] = {}
        self._fixes: dict[tuple[object, ...], AlikeAnswers] = {}
        self._behaviours: dict[tuple[str, ...], AlikeAnswers] = {}

    def add(self, student: str, result: Result) -> None:
        for answer in result.questions:
            if answer.status == "missing":
                self.unanswered[answer.id] += 1
            elif answer.repair and not any(cause.known for cause in answer.report.causes):
                group = self._fixes.setdefault(_kind_of_fix(answer), AlikeAnswers(answer))
                group.add(student, answer)
            elif answer.report.causes:
                self._add_causes(answer)
            elif answer.status not in ("correct", "held"):
                self._add_behaviour(student, answer)

    def _add_causes(self, answer: QuestionResult) -> None:
        for cause, hint in {cause.id: cause.hint for cause in answer.report.causes}.items():
            mistake = self._mistakes.setdefault((answer.id, cause), Mistake(answer.id, cause))
            mistake.hints[hint] += 1

    def _add_behaviour(self, student: str, answer: QuestionResult) -> None:
        # Answers that pass the public examples differ only in the checks that they fail.
        key = answer.id, answer.behaviour, *(check.outcome for check in answer.report.checks)
        self._behaviours.setdefault(key, AlikeAnswers(answer)).add(student, answer)

    def fixes(self) -> list[AlikeAnswers]:
        return sorted(self._fixes.values(), key=lambda group: -len(group.students))

    def mistakes(self) -> list[Mistake]:
        return sorted(self._mistakes.values(), key=lambda mistake: -mistake.students)

    def behaviours(self) -> list[AlikeAnswers]:
        return sorted(self._behaviours.values(), key=lambda group: -len(group.students))


def summarise_questions(assignment: Assignment, grades: Sequence[Grade]) -> list[QuestionSummary]:
    """A question that was added after some work was graded covers the rest of the class."""
    columns: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for grade in grades:
        total = sum(grade.scores.values())
        for question, score in grade.scores.items():
            columns[question].append((score, round(total - score, 6)))
    return [
        _summary(question, points, *zip(*columns[question], strict=True))
        for question, points in assignment.points.items()
        if question in columns and points
    ]


def _summary(
    question: str, points: float, scores: Sequence[float], rests: Sequence[float]
) -> QuestionSummary:
    varies = len(scores) >= MIN_FOR_DISCRIMINATION and len(set(scores)) > 1 and len(set(rests)) > 1
    return QuestionSummary(
        question,
        mean=statistics.fmean(scores) / points,
        full=statistics.fmean(score >= points for score in scores),
        zero=statistics.fmean(score <= 0 for score in scores),
        discrimination=statistics.correlation(scores, rests) if varies else None,
    )
