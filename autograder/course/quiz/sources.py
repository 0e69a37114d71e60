"""What a quiz builds on: the solutions of other assignments, and their listed mistakes."""

import ast
import copy
import dataclasses
import functools
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec.structs import replace

from autograder.course import samples
from autograder.course.layout import Assignment
from autograder.course.reference import Reference
from autograder.course.samples import Sample
from autograder.course.solution import Solution
from autograder.course.working_folder import WorkingFolder

# Of calls and turns of a loop. Some mistakes never stop, and work by hand takes far fewer.
MAX_STEPS = 2_000


class _CountingTurns(ast.NodeTransformer):
    def visit_While(self, node: ast.While | ast.For) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.parse("_count_step()").body[0])
        return node

    visit_For = visit_While


class Source:
    """One assignment. Nothing of it runs until a question asks for it."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.solution = assignment, Solution(assignment)
        self._values: dict[str, Any] = {}
        self._wrong: dict[Sample, Any] = {}
        self._steps = 0

    def _run(self, names: list[str]) -> dict[str, Any]:
        part, settings = copy.copy(self.solution), self.assignment.settings
        # Settings must list some question, even where there are no names to run.
        only_these = replace(settings, questions=dict.fromkeys(names, 0.0), by_hand={"": 0})
        part.assignment = dataclasses.replace(self.assignment, settings=only_these)
        working_folder = WorkingFolder.of(part)
        try:
            return vars(Reference(part, working_folder, names).notebook)
        finally:
            working_folder.close()

    @functools.cached_property
    def names(self) -> list[str]:
        return self.solution.to_write

    @functools.cached_property
    def _definitions(self) -> dict[str, Any]:
        return self._run([name for name in self.names if self.solution.only_defines([name])])

    def value(self, name: str) -> Any:
        if name not in self._values:
            found = self._definitions if name in self._definitions else self._run([name])
            self._values[name] = found[name]
        return self._values[name]

    @functools.cached_property
    def mistakes(self) -> list[Sample]:
        """Without those whose result could differ from one run to the next."""
        return [each for each in samples.mistakes(self.assignment) if "random" not in each.code]

    def _count_step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise OverflowError

    def wrong_value(self, mistake: Sample) -> Any:
        """What the name holds for someone who makes this mistake. Its use may raise anything."""
        if mistake not in self._wrong:
            tree = ast.fix_missing_locations(_CountingTurns().visit(ast.parse(mistake.code)))
            scope = self._definitions | {"_count_step": self._count_step, "print": lambda *_: None}
            exec(compile(tree, mistake.id, "exec"), scope)
            self._wrong[mistake] = scope[mistake.question]
        self._steps, value = 0, self._wrong[mistake]

        def call(*arguments: Any, **named: Any) -> Any:
            self._count_step()
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                return value(*copy.deepcopy(arguments), **copy.deepcopy(named))

        return call if callable(value) else value


class Sources:
    def __init__(self, assignments: list[Assignment], reveals_solutions: bool) -> None:
        self.all = [Source(assignment) for assignment in assignments]
        self.reveals_solutions = reveals_solutions

    def of(self, name: str) -> Source:
        for source in self.all:
            if name in source.names:
                return source
        ids = ", ".join(source.assignment.id for source in self.all) or "none"
        raise AttributeError(
            f"`{name}` is no answer of an assignment under `builds_on` in course.yml ({ids})"
        )

    def mistakes(self, name: str) -> list[Sample]:
        return [each for each in self.of(name).mistakes if each.question == name]


class Answers:
    """A template's `reference`. Each attribute is an answer of the solution, unless `changed`."""

    def __init__(self, sources: Sources, changed: Mapping[str, Any] | None = None) -> None:
        self._sources, self._changed = sources, changed or {}
        self._used: list[str] = []

    def __getattr__(self, name: str) -> Any:
        source = self._sources.of(name)
        self._used += [name] * (name not in self._used)
        return self._changed[name] if name in self._changed else source.value(name)
