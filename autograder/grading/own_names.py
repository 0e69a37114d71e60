"""Find the name of a student's own in which a wrong value's fault lies, and what it should hold.

After `z = x + y; total = z.sum()`, later answers may read `z`, which the solution never names. If
one of the solution's partial results, put in its place, makes `total` right, the fault lay there.
"""

import ast
import itertools
import numbers
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from autograder.grading.loans import Loan
from autograder.grading.solution_values import PartialResult, copies_in, evaluations
from autograder.grading.suite import Suite
from autograder.sandbox import wire
from classkit.calling import Outcome
from classkit.compare import matches
from classkit.plain import Opaque
from classkit.reading.changes import sources_of
from classkit.reading.program import Program, Step
from classkit.reading.statements import DEFINITIONS, IMPORTS, tree_of

MOST_PARTIAL_RESULTS, MOST_SOURCES = 60, 20
# Their parts have no single value.
REPEATED = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
SIMPLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr)

# Makes a batch of calls in one program's process.
Ask = Callable[[Sequence[wire.Call]], Sequence[Outcome]]


class Source(NamedTuple):
    """A value that an answer is worked out from, at a step that changed it on the way."""

    step: Step
    names: tuple[str, ...]


def own_sources(suite: Suite, program: Program, question: str) -> list[Source]:
    """The earliest first. Only what the student's own statements make or change counts, and an
    earlier answer only if it is changed again below its own work."""
    made_with = (step.statement.binds for step in program.binders_of(question)[-1:])
    wanted = suite.names_behind(question, program) | set().union(*made_with) - suite.forms.keys()
    found = [
        Source(step, names)
        for step, names in sources_of(program, question, wanted, suite.forms)
        if names != (question,) and step.statement.text not in program.given
        if not isinstance(tree_of(step.statement).body[0], (*DEFINITIONS, *IMPORTS))
    ]
    return found[:MOST_SOURCES][::-1]


def loans_by_name(suite: Suite, question: str, sources: list[Source]) -> list[Loan]:
    """For all the sources that the solution has under the same names."""
    solution = suite.reference.solution
    steps, work = solution.full_program.steps, solution.numbers_of_steps(question)
    made = max((at for at in work if question in steps[at].statement.binds), default=work.stop)
    known = set().union(*(step.statement.binds for step in steps[:made])) - {question}
    last = {name: source for source in sources for name in known.intersection(source.names)}
    return [
        Loan(step, " = ".join(names), PartialResult(made, name))
        for name, (step, names) in sorted(last.items())
    ]


def loans_to_try(suite: Suite, program: Program, question: str, ask: Ask) -> list[Loan]:
    """One source at a time, the likeliest first. `ask` reaches the program after this answer."""
    targets = _targets(program, question, own_sources(suite, program, question))
    expressions = [question, *(target.partition(" =")[0] for target, _ in targets)]
    answer, *own = copies_in(ask(evaluations(expressions)), len(expressions))
    partial, ranked = _partial_results(suite, question), []
    right = [*partial.values()][-1]
    partial |= {
        PartialResult(count, form.format(text)): made
        for (count, text), value in partial.items()
        for form, made in _other_forms(value).items()
    }
    for (target, step), theirs in zip(targets, own, strict=True):
        # A number that the solution has too is not the fault. Other values may lack a change.
        is_right_so_far = any(_are_same(theirs, value) for value in partial.values())
        if is_right_so_far and isinstance(theirs, numbers.Number):
            continue
        # To use the raw table where the cleaned one is due is a fault of its own.
        only_leads_to_it = not isinstance(answer, Opaque | None) and not _are_same(theirs, answer)
        tried = [theirs, right] if only_leads_to_it else [theirs]
        for result, value in partial.items():
            is_alike = theirs is None or _sort_of(value) == _sort_of(theirs)
            if is_alike and not any(_are_same(each, value) for each in tried):
                tried.append(value)
                ranked.append((is_right_so_far, Loan(step, target, result)))
    return [loan for _, loan in sorted(ranked, key=lambda each: each[0])]


def _targets(program: Program, question: str, sources: list[Source]) -> list[tuple[str, Step]]:
    """The sources, after any that are written together, as in `coef = [m, b]` or `m, b = fit`."""
    answer = [Source(step, (question,)) for step in program.binders_of(question)]
    last = {name: step for step, names in (*sources, *answer) for name in names}
    groups = (
        [getattr(each, "id", "") for each in node.elts]
        for step in program.work_on(question)
        for node in ast.walk(tree_of(step.statement))
        if isinstance(node, (ast.List, ast.Tuple)) and len(node.elts) > 1
    )
    together = {
        ", ".join(names): max(map(last.__getitem__, names), key=program.steps.index)
        for names in groups
        if last.keys() >= {*names}
    }
    return [*together.items(), *((" = ".join(names), step) for step, names in sources)]


def _partial_results(suite: Suite, question: str) -> dict[PartialResult, Any]:
    """Copies of all that the solution works out for this answer. The last is the answer itself."""
    solution = suite.reference.solution
    work = solution.numbers_of_steps(question)
    expressions = {at: _expressions(solution.full_program.steps[at]) for at in work}
    return {
        PartialResult(count, text): value
        for count, texts in (expressions | {work.stop: [question]}).items()
        for text, value in zip(texts, suite.solution_values.copies(count, texts), strict=True)
        if not (isinstance(value, Opaque) and value.description == "module")
    }


def _other_forms(value: Any) -> dict[str, Any]:
    """What a student may keep in its place, by the expression that makes it."""
    if isinstance(value, dict):
        keys, values = [*value], [*value.values()]
        both = {"[*({0})], [*({0}).values()]": (keys, values)}
        return both | {"[*({0})]": keys, "[*({0}).values()]": values, "len({0})": len(value)}
    if getattr(value, "dtype", None) == np.dtype(bool) and value.ndim == 1:
        return {"int(({0}).sum())": int(value.sum())}
    is_sized = isinstance(value, (list, set)) or getattr(value, "ndim", 0) > 0
    return {"len({0})": len(value)} if is_sized else {}


def _expressions(step: Step) -> list[str]:
    node = tree_of(step.statement).body[0]
    texts = dict.fromkeys(map(ast.unparse, _parts(node)) if isinstance(node, SIMPLE) else ())
    return [*itertools.islice(texts, MOST_PARTIAL_RESULTS)]


def _parts(node: ast.AST) -> Iterator[ast.expr]:
    """The innermost first, without the functions that are called and the names that are set."""
    for part in () if isinstance(node, REPEATED) else ast.iter_child_nodes(node):
        yield from _parts(part)
        is_set = isinstance(node, ast.Assign) and part in node.targets
        is_called = isinstance(node, ast.Call) and part is node.func
        if isinstance(part, ast.expr) and not (is_set or is_called):
            yield part


def _sort_of(value: Any) -> object:
    """A list may serve for an array, but not for a number or a table."""
    if isinstance(value, (list, tuple, numbers.Number)):
        return int(isinstance(value, (list, tuple)))
    return getattr(value, "ndim", type(value))


def _are_same(theirs: Any, ours: Any) -> bool:
    try:
        return _sort_of(theirs) == _sort_of(ours) and matches(theirs, ours)
    except Exception:
        return False
