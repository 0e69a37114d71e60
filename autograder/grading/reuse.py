"""Keep an earlier result for each question whose checks and code have not changed since.

A question's digest covers all that could decide its result. Questions that may have side effects on
one another share one digest, so they are graded again together or not at all.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from autograder.grading.fingerprint import short_digest
from autograder.grading.independence import SideEffects, imports_any, side_effects_of
from autograder.grading.missing_libraries import may_miss_something
from autograder.grading.result import Basis, QuestionResult, Result, Soundness
from autograder.grading.scoring import Scorer
from autograder.grading.suite import Suite
from classkit.reading.program import Program, Step, needed_for


def _as_written(steps: Iterable[Step]) -> list[tuple[object, ...]]:
    """Of an import that is repeated, only the last matters. Feedback gives other lines' numbers."""
    lines = [
        (each.text, each.line * (each.kind != "import"), *map(tuple, map(sorted, section)))
        for _, each, _, *section in steps
    ]
    return list(dict.fromkeys(reversed(lines)))


class Reuse:
    """Which questions of one program are still to grade, and the results of the others."""

    def __init__(
        self,
        suite: Suite,
        of_questions: dict[str, str],
        program: Program,
        earlier: Result | None,
    ) -> None:
        self._program = program
        self._values = {name for name in suite.checks if suite.forms[name] == "value"}
        asked = {name: suite.names_behind(name, program) for name in suite.checks}
        # The search for the faulty line tries edits that call NumPy.
        self._steps = {name: needed_for({"np", *asked[name]}, program.steps) for name in asked}
        self._reach = {
            name: asked[name].union(*(step.statement.uses for step in steps))
            for name, steps in self._steps.items()
        }
        # The questions that may affect one another, and so share a digest.
        self._together = self._not_independent(suite)
        places = [(step.place, step.module, step.statement.text) for step in program.steps]
        self._program_digest = short_digest(places, _as_written(program.steps), program.broken)
        checked = [each for n, each in of_questions.items() if self._reaches(self._together, n)]
        self._digests = {
            name: short_digest(self._program_digest, checked)
            if name in self._together
            else short_digest(
                of_questions[name],
                _as_written(self._steps[name]),
                program.broken.get(name) or program.near_miss(name, suite.forms),
                suite.forms[name] == "value" and program.rival_places(name),
            )
            for name in suite.checks
        }
        # What is held depends on what is installed, which no digest covers.
        self._is_lasting = not may_miss_something(program, suite.given_modules)
        self._results = {each.id: each for each in earlier.questions} if earlier else {}
        self._basis = (self._is_lasting and earlier and earlier.basis) or Basis()
        self.due = {n for n, now in self._digests.items() if self._basis.digests.get(n) != now}
        self._add_together()

    def _not_independent(self, suite: Suite) -> set[str]:
        program = self._program
        if program.modules or SideEffects.ANYWHERE in map(side_effects_of, program.statements):
            return set(suite.checks)
        # A stand-in may use what the student's own text never names.
        if any(each.varying or each.used & suite.forms.keys() for each in suite.states.values()):
            return set(suite.checks)
        # A live check may change whatever it is given.
        live = {n for checks in suite.checks.values() for c in checks if c.is_live for n in c.uses}
        return {
            name
            for name, steps in self._steps.items()
            if self._reach[name] & live
            or any(side_effects_of(s) or imports_any(s, suite.given_modules) for _, s, *_ in steps)
        }

    def _reaches(self, questions: Collection[str], name: str) -> bool:
        return any(name in self._reach[each] for each in questions)

    def _add_together(self) -> None:
        if self.due & self._together:
            self.due |= self._together

    @property
    def soundness(self) -> dict[str, Soundness]:
        """Of the answers that are not graded again, for those that build on them."""
        return {name: each for name, each in self._basis.soundness.items() if name not in self.due}

    @property
    def program(self) -> Program:
        """What must run. If it has all run before, then only what the questions due need."""
        if self._basis.program != self._program_digest or self.due & self._together:
            return self._program
        needed = self.steps_for(self.due)
        return replace(self._program, steps=[s for s in self._program.steps if s in needed])

    def steps_for(self, questions: set[str]) -> set[Step]:
        if questions & self._together:
            return set(self._program.steps)
        return {step for name in questions for step in self._steps[name]}

    def widen(self, scorer: Scorer) -> bool:
        """Whether an answer came out so differently that those which use it are now due too."""
        moved = {n for n in self.due if scorer.soundness[n] != self._basis.soundness.get(n)}
        more = {name for name, used in self._reach.items() if used & moved}
        # Whether a value is charged for a fault depends on which other values were.
        more = (more | self._values if moved & self._values else more) - self.due
        self.due |= more
        self._add_together()
        return bool(more)

    def with_kept(self, names: Iterable[str], new: list[QuestionResult]) -> list[QuestionResult]:
        results = self._results | {each.id: each for each in new}
        return [results[name] for name in names]

    def basis(self, scorer: Scorer) -> Basis:
        notes = scorer.notes if self.program is self._program else self._basis.notes
        if not self._is_lasting or scorer.had_accidents:
            return Basis(notes=notes)
        # A crash may have come from outside, and a lack of memory from another cell.
        unsure = {n for n, t in scorer.check_runs.items() if t and t.limit in ("crash", "memory")}
        digests = {name: each for name, each in self._digests.items() if name not in unsure}
        return Basis(self._program_digest, notes, digests, scorer.soundness)
