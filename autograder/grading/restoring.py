"""What to put back as the solution has it, so that a value is not charged for a fault above it."""

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from autograder.grading.caller import Caller
from autograder.grading.changed_data import changed_above, data_changed_before, values_built_on
from autograder.grading.check_run import run_checks
from autograder.grading.expected_calls import answers_relied_on
from autograder.grading.loans import Loan, PartialResult
from autograder.grading.own_names import loans_to_try, own_sources
from autograder.grading.result import Soundness
from autograder.grading.session import Session
from autograder.grading.suite import Suite
from autograder.sandbox.process import Allowance
from classkit.reading.program import Program

MOST_LOANS_TRIED = 12


class Restoration(NamedTuple):
    # These stand in as the solution has them just above the question.
    names: Sequence[str]
    loans: Sequence[Loan] = ()


class Restorer:
    def __init__(
        self, suite: Suite, program: Program, session: Session, soundness: Mapping[str, Soundness]
    ) -> None:
        """`soundness` fills as the answers are scored."""
        self._suite, self._program = suite, program
        self._session, self._soundness = session, soundness
        self._sources = functools.cache(functools.partial(own_sources, suite, program))
        self._loan_that_mends = functools.cache(self._find_loan)

    def faulty_values_above(self, name: str) -> list[str]:
        return [each for each in self._values_above(name) if self._soundness[each].is_faulty]

    def _values_above(self, name: str) -> list[str]:
        above = itertools.takewhile(name.__ne__, self._suite.checks)
        return [n for n in above if n in self._soundness and self._suite.forms[n] == "value"]

    def _is_unlike(self, name: str) -> bool:
        """A fault may arrive through a value that was itself right, given what it was made from."""
        return self._soundness[name].is_faulty or self._soundness[name].needed_help

    def restorations(self, name: str, earlier: Sequence[str]) -> Iterator[Restoration]:
        """Besides the faulty ones among the `earlier` answers that it may use. The least first."""
        suite, program = self._suite, self._program
        if suite.forms[name] != "value":
            return
        if data := self._changed_data(name):
            yield Restoration(data)
        if not self.faulty_values_above(name):
            return
        faulty = {each for each in earlier if self._soundness[each].is_faulty}
        unlike = values_built_on(suite, program, name, [*filter(self._is_unlike, earlier)]) - faulty
        if unlike:
            yield Restoration([*data, *sorted(unlike)])
        if loans := self._loans_above(name):
            others = sorted(unlike.difference(*(loan.names for loan in loans)))
            yield Restoration(others, loans)
            if len(others) < len(data) + len(unlike):
                yield Restoration([*data, *sorted(unlike)], loans)
        # The reference's model may not fit a right table with its columns in another order.
        if (every := values_built_on(suite, program, name, earlier) - faulty) - unlike:
            yield Restoration([*data, *sorted(every)])

    def _changed_data(self, name: str) -> list[str]:
        """Data stays as it is for a student who works on a copy, if their fault lies in that."""
        suite, program, faulty = self._suite, self._program, self.faulty_values_above(name)
        data = data_changed_before(suite, program, name, faulty)
        if not (untouched := {*filter(str.isidentifier, data)} - changed_above(program, name)):
            return data
        later = {n: program.steps[len(program.through(n).steps) :] for n in faulty}
        on_a_copy = {
            each
            for each in faulty
            if any(step.statement.uses & self._sources(each).keys() for step in later[each])
            if self._loan_that_mends(each)
        }
        still = data_changed_before(suite, program, name, {*faulty} - on_a_copy)
        return [each for each in data if each in still or each not in untouched]

    def _loans_above(self, name: str) -> list[Loan]:
        """For the names of the student's own that this value shares with an earlier one."""
        return [
            loan
            for each in filter(self._is_unlike, self._values_above(name))
            if self._sources(each).keys() & self._sources(name).keys()
            for loan in (*self._inputs_of(each), *self._loan_that_mends(each))
        ]

    def _inputs_of(self, name: str) -> list[Loan]:
        """What the work on a value begins with, so that all else which it makes is right too."""
        unlike = [*filter(self._is_unlike, self._values_above(name))]
        inputs = {*self._changed_data(name)} | values_built_on(
            self._suite, self._program, name, unlike
        )
        steps = self._suite.reference.solution.work_on(name).start
        return [
            Loan(step, each, PartialResult(steps, each))
            for step in self._program.before(name)[-1:]
            for each in sorted(filter(str.isidentifier, inputs))
        ]

    def _find_loan(self, name: str) -> list[Loan]:
        """The one that makes a wrong value right, if there is one."""
        suite, program = self._suite, self._program.through(name)
        if not (self._soundness[name].is_faulty and self._sources(name)):
            return []
        relied_on = (n for n in answers_relied_on(suite, program, name) if n in self._soundness)
        faulty = [each for each in relied_on if self._soundness[each].is_faulty]
        earlier = [*self._loans_above(name), *self._inputs_of(name)]
        reference, allowance = suite.reference.as_answered(name), Allowance(suite.limits)
        with Caller(suite, self._session, allowance, faulty) as caller:
            caller.load_afresh(program, name, earlier)
            loans = loans_to_try(suite, program, name, caller.until_limit)
        for loan in loans[:MOST_LOANS_TRIED]:
            with Caller(suite, self._session, allowance, faulty) as caller:
                caller.load_afresh(program, name, [*earlier, loan])
                check_run = run_checks(suite, reference, suite.checks[name], caller, "")
                if check_run.share == 1:
                    return [loan]
                # Each further try would wait as long again.
                if caller.session.accidents > self._session.accidents:
                    break
        return []
