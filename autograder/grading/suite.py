"""All that grading one assignment needs, prepared once for each worker."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from autograder.course.layout import Assignment
from autograder.course.reference import Reference
from autograder.course.settings import Limits
from autograder.course.solution import Solution
from autograder.course.working_folder import WorkingFolder
from autograder.grading.checks import HiddenCheck
from autograder.grading.choosing import Given, read_handout
from autograder.grading.collecting import collect_checks
from autograder.grading.fingerprint import imported_in
from autograder.grading.function_state import State, state_of
from autograder.grading.leftovers import rewinder
from autograder.grading.public_checks import PublicChecksBuilder
from autograder.grading.recording import functions_among
from autograder.grading.reference_stand_in import ReferenceStandIn
from autograder.grading.session import Session, StandInsAtLoad
from autograder.grading.solution_values import SolutionValues
from autograder.sandbox import wire
from autograder.sandbox.host import Resources, Role, Sandbox
from autograder.sandbox.shared_state import GLOBAL_GENERATORS
from classkit.diagnosis.differing_parts import has_parts
from classkit.kinds import forms_of
from classkit.plots import outline, plots_in
from classkit.public import PublicChecks
from classkit.reading.cells import Cell
from classkit.reading.program import Program, steps_of

PASSED_TO_ANSWERS = ("pandas", "matplotlib")


@dataclass
class Suite:
    sandbox: Sandbox
    resources: Resources
    reference: Reference
    checks: dict[str, list[HiddenCheck]]
    # With the wrong answers to values and choices, which the kit leaves out.
    public: PublicChecks
    # As the kit has them, and whether the last build stored just these.
    for_kit: PublicChecks
    is_built: bool

    @property
    def assignment(self) -> Assignment:
        return self.reference.solution.assignment

    @property
    def limits(self) -> Limits:
        """The assignment's, with room for copying the values that cross."""
        return self.resources.limits

    @functools.cached_property
    def forms(self) -> dict[str, str]:
        return forms_of(self.public.questions)

    @functools.cached_property
    def functions(self) -> set[str]:
        return functions_among(self.reference)

    @functools.cached_property
    def outlines(self) -> dict[str, Any]:
        """Of the solution's tables and plots."""
        values = ((name, getattr(self.reference.notebook, name)) for name in self.forms)
        found = {name: outline(self.reference.as_demanded(name, each)) for name, each in values}
        return {name: value for name, value in found.items() if has_parts(value)}

    @functools.cached_property
    def names_used(self) -> dict[str, set[str]]:
        """For each question, the notebook's names that its checks ask for."""
        return {
            name: {name}.union(*(check.uses for check in checks))
            for name, checks in self.checks.items()
        }

    def names_behind(self, name: str, program: Program) -> set[str]:
        """The same, and for a plot all that is used in drawing it, which need not mention it."""
        if name not in self._plots:
            return self.names_used[name]
        return self.names_used[name].union(
            *(s.uses for s in program.statements_shaping(name, self.forms))
        )

    @functools.cached_property
    def _plots(self) -> set[str]:
        return {name for name, value in self.outlines.items() if plots_in(value) is not None}

    @functools.cached_property
    def only_read(self) -> set[str]:
        """The questions whose checks call nothing, and so leave a process as they found it."""
        return {
            name
            for name, checks in self.checks.items()
            if not any(c.is_live or {x.operation for x in c.calls} - {"value"} for c in checks)
        }

    @functools.cached_property
    def used_by_others(self) -> set[str]:
        """The answers on which a later one may build."""
        return {name for name, form in self.forms.items() if form != "text"}

    @functools.cached_property
    def states(self) -> dict[str, State]:
        return {name: state_of(name, self.reference) for name in self.forms}

    @functools.cached_property
    def _known_to_students(self) -> set[str]:
        given = (step.statement.binds for step in steps_of(self.public.handout))
        return {*self.forms}.union(*given)

    @functools.cached_property
    def shared_changes(self) -> dict[str, list[str]]:
        """For each function, what it changes of all that students' notebooks hold too."""
        return {
            name: sorted(changed) + [GLOBAL_GENERATORS] * state.has_more
            for name, state in self.states.items()
            if name in self.functions
            if (changed := state.changed & self._known_to_students) or state.has_more
        }

    @functools.cached_property
    def shared_reads(self) -> list[str]:
        """Those variables that vary, and that the solution's functions and classes only read."""
        defined = (s.binds for s in self.reference.program.statements if s.defines_code)
        states = [state_of(name, self.reference) for name in set().union(*defined)]
        read = set().union(*(each.varying - each.changed for each in states))
        return sorted(read & self._known_to_students)

    @functools.cached_property
    def rewind_reference(self) -> Callable[[], None]:
        """Undoes what checks have done to the solution's variables since this was first read."""
        checks = (check for each in self.checks.values() for check in each)
        names = set().union(*(check.changes_in_reference for check in checks))
        return rewinder(vars(self.reference.notebook), names)

    @functools.cached_property
    def pure_functions(self) -> dict[str, int]:
        """Each with its number of parameters. They take data, and have no state, so one process
        can stand in for them for every student, and remember what they gave."""
        return {
            name: len(question.parameters)
            for name, question in self.public.questions.items()
            if name in self.functions and question.cases and self.states[name].is_pure
            if all(not c.is_live and not c.guide.changed_arguments for c in self.checks[name])
        }

    @functools.cached_property
    def stand_in(self) -> ReferenceStandIn:
        forms = dict.fromkeys(self.pure_functions, "function")
        program = self.reference.solution.program(list(forms), self.public.whole)
        session = Session(self.sandbox, replace(self.resources, role=Role.LASTING), program, forms)
        return ReferenceStandIn(session, self.public, self.limits)

    @functools.cached_property
    def given(self) -> Given:
        solution, public = self.reference.solution, self.public
        return Given.of(solution, public.handout, list(public.questions), public.whole)

    @property
    def given_modules(self) -> set[str]:
        return self.reference.solution.given_modules

    def session(self, program: Program, at_load: StandInsAtLoad | None = None) -> Session:
        return Session(
            self.sandbox, self.resources, program, self.forms, self.assignment.banned, at_load
        )

    @functools.cached_property
    def solution_values(self) -> SolutionValues:
        solution, resources = self.reference.solution, replace(self.resources, role=Role.LENDER)

        def session_after(step_count: int) -> Session:
            return Session(self.sandbox, resources, solution.first_steps(step_count), self.forms)

        return SolutionValues(session_after)

    def values_above(self, question: str) -> list[str]:
        """In the solution, so that nothing which is lent of them gives this answer away."""
        numbers = self.reference.solution.numbers_of_steps
        values = (name for name, form in self.forms.items() if form == "value")
        return [name for name in values if numbers(name).stop <= numbers(question).start]

    def close(self) -> None:
        self.reference.working_folder.close()


def load_suite(
    sandbox: Sandbox, assignment: Assignment, handout: list[Cell] | None = None
) -> Suite:
    """With a new `handout`, the public checks are made anew too."""
    solution = Solution(assignment)
    collected = collect_checks(sandbox.course, solution, WorkingFolder.of(solution))
    files = wire.Files(str(assignment.sources / "files"), tuple(solution.given_files))
    limits, most = collected.room.added_to(assignment.limits), collected.room.max_bytes
    used = *solution.libraries, *sorted(imported_in([assignment.hidden_checks]))
    passed = tuple(name for name in used if name.startswith(PASSED_TO_ANSWERS))
    resources = Resources(limits, files if files.names else None, solution.libraries, most, passed)
    # Feedback follows the sources even if nobody has run the build since they changed.
    builder = PublicChecksBuilder(
        sandbox, resources, collected, handout or read_handout(assignment)
    )
    stored = None if handout else builder.stored()
    for_kit = stored or builder.build()
    public = builder.with_wrong_values(for_kit)
    collected.reference.working_folder.keep()
    return Suite(
        sandbox, resources, collected.reference, collected.checks, public, for_kit, bool(stored)
    )
