"""Choose which of the solution's values to lend, so that an earlier fault is not charged again."""

import functools
from collections.abc import Iterator, Mapping

from autograder.grading.as_answered import as_answered
from autograder.grading.caller import Caller
from autograder.grading.changed_data import changed_as_asked, changed_unasked, files_made
from autograder.grading.check_run import CheckRun, run_checks
from autograder.grading.expected_calls import answers_relied_on
from autograder.grading.loans import Loan
from autograder.grading.own_names import loans_by_name, loans_to_try, own_sources
from autograder.grading.result import Soundness
from autograder.grading.session import Session
from autograder.grading.suite import Suite
from autograder.sandbox.process import Allowance
from classkit.reading.changes import through
from classkit.reading.program import Program, Step

MOST_LOANS_TRIED = 16


class Restorer:
    def __init__(
        self,
        suite: Suite,
        program: Program,
        session: Session,
        soundness: Mapping[str, Soundness],
        check_runs: Mapping[str, CheckRun | None],
    ) -> None:
        """`soundness` and `check_runs` are the scorer's own, and grow as it scores."""
        self._suite, self._program, self._session = suite, program, session
        self._soundness, self._check_runs = soundness, check_runs
        self._sources = functools.cache(functools.partial(own_sources, suite, program))
        # A cached method would make a cycle, and keep large results alive until it is collected.
        self._proven: dict[str, list[Loan]] = {}

    def faulty_values_above(self, name: str) -> list[str]:
        return [each for each in self._values_above(name) if self._soundness[each].is_faulty]

    def _values_above(self, name: str) -> list[str]:
        return [each for each in self._suite.values_above(name) if each in self._soundness]

    def _used_by(self, name: str) -> set[str]:
        behind = self._suite.names_behind(name, self._program)
        return behind | self._program.reach(name, *behind)

    def _source_names(self, name: str) -> set[str]:
        return {each for source in self._sources(name) for each in source.names}

    def choices(self, name: str) -> Iterator[list[Loan]]:
        """The loans to try, beside the stand-ins for faulty answers. The fewest first."""
        suite, program = self._suite, self._program
        for_faults, carried = self._for_faults_above(name), self._carried_down_to(name)
        step_count = suite.reference.solution.numbers_of_steps(name).start
        unasked = [
            Loan.by_name(step, each, step_count)
            for step in program.before(name)[-1:]
            if suite.forms[name] == "value"
            for each in changed_unasked(suite, program, name, self._excused_steps(name))
        ]
        more = (carried, unasked, carried + unasked)
        choices = (tuple(dict.fromkeys(for_faults + each)) for each in ([], *more))
        return (list(each) for each in dict.fromkeys(choices) if each)

    def _excused_steps(self, name: str) -> set[Step]:
        """The steps that a right earlier value needed, or that a wrong one has lost points for."""
        excused: set[Step] = set()
        for each in self._values_above(name):
            work, sources = {*self._program.work_on(each)}, {s.step for s in self._sources(each)}
            excused |= work | sources if self._soundness[each].is_faulty else work & sources
        return excused

    def _carried_down_to(self, name: str) -> list[Loan]:
        """An earlier value that was right only with loans may have passed something on."""
        runs = map(self._check_runs.get, self._values_above(name))
        loans = (loan for run in runs if run and run.share == 1 for loan in run.loans)
        return [loan for loan in loans if loan.bears_on(self._used_by(name))]

    def _for_faults_above(self, name: str) -> list[Loan]:
        """What the work on each faulty value should have left behind, of all that this one uses."""
        program, used = self._program, self._used_by(name)
        # A faulty answer is stood in for, so what it was made from goes no further that way.
        right = (n for n in self._values_above(name) if not self._soundness[n].is_faulty)
        read = set().union(*map(self._source_names, (name, *used.intersection(right))))
        found: list[Loan] = []
        for faulty in self.faulty_values_above(name):
            sources = self._source_names(faulty)
            below = program.steps[len(through(program, faulty).steps) :]
            data = [loan for loan in self._data_after(faulty) if loan.bears_on(used)]
            # After `mine = raw.dropna()`, later steps may use `mine`. To lend the solution's `raw`
            # would then not help, so look for the loan that makes the faulty value right.
            goes_on = data and any(step.statement.uses & sources for step in below)
            is_worth_proving = sources & read or goes_on
            if is_worth_proving and faulty not in self._proven:
                self._proven[faulty] = self._loans_that_make_right(faulty)
            found += (self._proven[faulty] if is_worth_proving else []) or data
        return [loan for loan in found if loan.bears_on(used)]

    def _end_of_work(self, name: str) -> tuple[list[Step], int]:
        """The student's steps down to the end of this answer, and how many the solution has."""
        suite, program = self._suite, self._program
        numbers = suite.reference.solution.numbers_of_steps
        if steps := through(program, name).steps:
            return steps, numbers(name).stop
        # It is blank, so it ends where the next answer that is written begins.
        later = (each for each in suite.forms if name in suite.values_above(each))
        answered = filter(program.binders_of, later)
        following = min(answered, key=lambda each: numbers(each).start, default=name)
        return program.before(following), numbers(following).start

    def _data_after(self, name: str) -> list[Loan]:
        """The data as the solution leaves it, once it has made this value."""
        suite, program, solution = self._suite, self._program, self._suite.reference.solution
        steps, step_count = self._end_of_work(name)
        # No check covers the other names that both cells set, so those are the solution's too.
        made = (step.statement.binds for step in program.work_on(name))
        beside = solution.made_for(name) & set().union(*made) - self._source_names(name)
        never_made = (each for each in solution.made_for(name) if not program.binders_of(each))
        data = changed_as_asked(suite, name) + sorted({*beside, *never_made} - suite.forms.keys())
        return [
            *(Loan.by_name(step, each, step_count) for step in steps[-1:] for each in data),
            *(Loan.of_file(s, f, step_count) for s in steps[-1:] for f in files_made(suite, name)),
        ]

    def _loans_that_make_right(self, name: str) -> list[Loan]:
        """Loans with which this wrong value is right, and so show where its fault lies. Or none."""
        suite, program = self._suite, as_answered(self._suite, self._program, name)
        relied_on = (n for n in answers_relied_on(suite, program, name) if n in self._soundness)
        faulty = [each for each in relied_on if self._soundness[each].is_faulty]
        earlier = [*dict.fromkeys(self._for_faults_above(name) + self._carried_down_to(name))]
        reference, allowance = suite.reference.as_answered(name), Allowance(suite.limits)

        def choices() -> Iterator[list[Loan]]:
            yield loans_by_name(suite, name, self._sources(name))
            with Caller(suite, self._session, allowance, faulty) as caller:
                caller.load_afresh(program, name, earlier)
                loans = loans_to_try(suite, program, name, caller.until_limit)
            yield from ([loan] for loan in loans[:MOST_LOANS_TRIED])

        for loans in filter(None, choices()):
            with Caller(suite, self._session, allowance, faulty) as caller:
                caller.load_afresh(program, name, earlier + loans)
                if run_checks(suite, reference, suite.checks[name], caller, "").share == 1:
                    return loans
                # Each further try would wait as long again.
                if caller.session.accidents > self._session.accidents:
                    break
        return []
