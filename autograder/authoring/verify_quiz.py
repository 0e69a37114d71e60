"""Prove a quiz's templates on many students' numbers."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autograder.authoring.findings import Findings
from autograder.authoring.quiz_leaks import QuizLeaks
from autograder.authoring.worked_solutions import faults_in_worked
from autograder.course.layout import Assignment, Course
from autograder.course.quiz.questions import NOISE, Numeric, Question
from autograder.course.quiz.templates import Quiz, load_quiz
from autograder.errors import CourseError
from autograder.grading.quiz_suite import judge_one
from autograder.reports.typeset import typeset
from classkit.formula import FormulaError

SEEDS = 1_000
# Enough to catch a broken template before it is printed or released, and quick.
FEW_SEEDS = 10
# Typesetting and leaks hardly depend on the numbers.
READ_CLOSELY = 25
MOST_FOR_A_NEIGHBOUR = 0.35


def verify_quiz(course: Course, assignment: Assignment, seeds: int = SEEDS) -> Findings:
    quiz, findings = load_quiz(course, assignment), Findings(assignment.id)
    leaks, copied = QuizLeaks(course, quiz), {}
    for name, points in quiz.points.items():
        try:
            drawn = [quiz.question(name, f"verify/{seed}/{name}") for seed in range(seeds)]
        except CourseError as error:
            findings.problems.append(str(error))
            continue
        distinct = {(q.prompt, q.worked, *sorted(q.options)): q for q in drawn}.values()
        faults = (
            (fault, question)
            for number, question in enumerate(distinct)
            for fault in _faults(quiz, name, question, leaks if number < READ_CLOSELY else None)
        )
        if found := next(faults, None):
            findings.problems.append(f"{name}: {found[0]}. It asked: {found[1].prompt!r}")
        findings.problems += (f"{name}: {fault}." for fault in _inconsistencies(quiz, name, drawn))
        pairs = list(itertools.pairwise(drawn))
        copied[name] = points * sum(_passes(a, b) for a, b in pairs) / max(len(pairs), 1)
        findings.counts.update({"quiz questions": 1, "variants": len(distinct)})
    share = sum(copied.values()) / (assignment.max_score or 1)
    findings.summary = f"Over {seeds:,} seeds, a neighbour's answers earn {share:.0%}."
    if share >= MOST_FOR_A_NEIGHBOUR:
        worst = ", ".join(name for name, _ in Counter(copied).most_common(3))
        findings.advice.append(
            f"A neighbour's answers earn {share:.0%}. Let more vary in these: {worst}."
        )
    return findings


def prove_quiz(course: Course, assignment: Assignment) -> None:
    """Before a paper leaves the course."""
    if problems := verify_quiz(course, assignment, FEW_SEEDS).problems:
        start = f"{assignment.quiz_templates}: fix these first."
        raise CourseError("\n  - ".join([start, *problems]))


def _faults(quiz: Quiz, name: str, question: Question, leaks: QuizLeaks | None) -> Iterator[str]:
    for typed in _right_answers(question):
        if judge_one(quiz, name, question, typed).status != "correct":
            yield f"the right answer {typed!r} does not earn full marks"
    yield from faults_in_worked(question)
    if not question.allows_ties and _is_tied(quiz, name, question):
        yield (
            "the answer hangs on a tie, or on rounding error. Rule that out with `draw.require`, "
            "or say in the prompt how ties go and add `allows_ties=True`"
        )
    if leaks:
        yield from leaks.in_question(question)
        for text in question.prompt, question.worked, *question.options:
            shown, blocks = re.subn(r"(?s)<pre>.*?</pre>", "", typeset(text.replace(r"\$", "")))
            if blocks > text.count("```") // 2:
                yield "an indented paragraph is shown as code. Join a table to its text with +"
            if found := re.search(r"[\a\b\f\v\t\r]", text) or re.search(r"\\\w+|\$", shown):
                yield f"{found[0]!r} cannot be typeset. Check the LaTeX, and the string's r"


def _right_answers(question: Question) -> Iterator[str]:
    yield question.as_typed(question.answer)
    if isinstance(question, Numeric):
        yield ", ".join(f"{value:.12f}" for value in np.ravel(question.answer))


def _passes(theirs: Question, mine: Question) -> bool:
    try:
        return mine.gives(theirs.as_typed(theirs.answer), mine.answer)
    except FormulaError:
        return False


def _inconsistencies(quiz: Quiz, name: str, drawn: list[Question]) -> Iterator[str]:
    """One question must have one key, and one seed one question."""
    keys: dict[tuple[str, ...], Question] = {}
    for question in drawn:
        first = keys.setdefault((question.prompt, *sorted(question.options)), question)
        if type(first) is not type(question) or not first.is_same(first.answer, question.answer):
            yield f"one prompt has two keys, so it leaves something out: {question.prompt!r}"
            return
    for question in drawn[:READ_CLOSELY]:
        again, _ = quiz.replayed(name, question.seed)
        if not (again and again.asks_the_same(question)):
            yield "one seed gives two questions. Take all that is random from `draw`"
            return


def _is_tied(quiz: Quiz, name: str, question: Question) -> bool:
    """Whether the key changes when the reference's arguments move by next to nothing."""
    used = {
        each: quiz.sources.of(each).value(each) for each in quiz.replayed(name, question.seed)[1]
    }
    for sign in (1, -1) if used else ():
        changed = {each: _nudged(value, sign) for each, value in used.items() if callable(value)}
        other, _ = quiz.replayed(name, question.seed, changed)
        is_comparable = other and other.asks_the_same(question)
        if other and is_comparable and not question.is_same(other.answer, question.answer):
            is_whole = isinstance(question, Numeric) and not question.places
            if not is_whole or not np.allclose(other.answer, question.answer, 1e-6, 1e-6):
                return True
    return False


def _nudged(function: Callable[..., Any], sign: int) -> Callable[..., Any]:
    steps = itertools.count(1)

    def nudge(value: Any) -> Any:
        is_float = isinstance(value, (float, np.ndarray)) and np.asarray(value).dtype.kind == "f"
        # Labels, and weights that start at 0, are compared exactly.
        if not is_float or {*np.ravel(value).tolist()} <= {-1, 0, 1}:
            return value
        uneven = np.sqrt([next(steps) for _ in range(np.size(value))]).reshape(np.shape(value))
        return value * (1 + sign * NOISE / 10 * uneven)

    return lambda *given, **named: function(
        *map(nudge, given), **{key: nudge(value) for key, value in named.items()}
    )
