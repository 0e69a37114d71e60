"""Check the arithmetic of a worked solution, and that it ends at the key."""

import contextlib
import functools
import itertools
import re
from collections.abc import Iterator

import numpy as np

from autograder.course.quiz.questions import NOISE, Choice, Question
from autograder.course.quiz.typed import PLAIN, vectors_in
from classkit.formula import FormulaError, evaluate

MATHS = re.compile(r"\$\$?([^$]+)\$")
# An = sign inside brackets, as in P(y = 1), is no step.
PARTS = re.compile(r"\\approx|≈|\\q?quad|\\Rightarrow|\\implies|\\\\|\\begin|\\end|[=()\[\]{},;]")
NESTING = {"(": 1, "[": 1, "{": 1, r"\begin": 1, ")": -1, "]": -1, "}": -1, r"\end": -1}
ALIGNMENT = re.compile(r"\\(begin|end)\{(?:aligned|align\*?|gathered)\}|&(?=\s*(?:=|\\approx))")
LETTER = re.compile(r"\b(?:[Oo]ption|[Aa]nswer(?: is)?) \(?[A-J]\b(?! [a-z])")
# What steps with rounded numbers in them may be off by.
ROUNDING = 0.02


def _chains(text: str) -> Iterator[list[str]]:
    """The sides of each equation in the text's maths."""
    for span in MATHS.findall(text.replace(r"\$", "")):
        span = re.sub(r"\\\\\s*(?==|\\approx)", "", ALIGNMENT.sub("", span))
        sides, start, depth = [], 0, 0
        for found in PARTS.finditer(span):
            sign = found[0]
            if sign in NESTING:
                depth += NESTING[sign]
            elif not depth and span[found.start() - 1 : found.start()] != "\\":
                sides.append(span[start : found.start()].strip())
                start = found.end()
                if sign not in ("=", "≈", r"\approx"):
                    yield sides
                    sides = []
        yield [*sides, span[start:].strip()]


@functools.lru_cache(maxsize=1 << 16)
def _value(side: str) -> tuple[float, ...]:
    """Empty unless it is arithmetic on numbers alone."""
    if PLAIN.fullmatch(side):
        return (float(side),)
    with contextlib.suppress(FormulaError):
        if size := len(re.findall(r"(?<!\\),|\\\\", side)):
            return tuple(vectors_in(side.replace(",", ";"), size + 1)[0])
        return (float(evaluate(side)),)
    return ()


def _agree(left: str, right: str) -> bool:
    one, other = np.array(_value(left)), np.array(_value(right))
    places = [max(map(len, re.findall(r"\.(\d+)", side)), default=0) for side in (left, right)]
    slack = 10.0 ** -max(places) if any(places) else NOISE
    slack += ROUNDING * abs(other) * bool(places[0])
    return one.shape != other.shape or bool((abs(one - other) <= slack).all())


def faults_in_worked(question: Question) -> Iterator[str]:
    if not question.worked.strip():
        yield "it has no worked solution"
        return
    chains = list(_chains(question.worked))
    for chain in chains:
        for left, right in itertools.pairwise(filter(_value, chain) if len(chain) > 1 else ()):
            if not _agree(left, right):
                yield f"a step of the worked solution is false: ${left}$ is not ${right}$"
    if isinstance(question, Choice):
        if LETTER.search(question.worked):
            yield "the worked solution names a letter, but options are shuffled"
        return
    for side in (chain[-1] for chain in reversed(chains)):
        with contextlib.suppress(FormulaError):
            if not question.gives(side, question.answer):
                key = question.as_typed(question.answer)
                yield f"the worked solution ends at ${side}$, but the key is {key}"
            return
    yield "the worked solution does not end with the answer, between dollar signs"
