"""Score one program on the hidden inputs, and charge an earlier fault only once."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from autograder.course.reference import Reference
from autograder.grading.as_answered import earlier_states
from autograder.grading.caller import Caller
from autograder.grading.check_run import CheckRun, allowance_after, run_checks, soundness_of
from autograder.grading.expected_calls import (
    answers_it_may_call,
    answers_relied_on,
    ignores_its_arguments,
)
from autograder.grading.loans import Loan
from autograder.grading.restoring import Restorer
from autograder.grading.result import Soundness
from autograder.grading.session import Session
from autograder.grading.suite import Suite
from autograder.sandbox.process import Allowance
from classkit.kinds import KINDS
from classkit.reading.program import Program

MOST_CHECK_RUNS = 8


# Runs a question's checks with these stand-ins, after that run.
RunChecks = Callable[[Sequence[str], CheckRun | None], CheckRun]


class Scorer:
    def __init__(
        self,
        suite: Suite,
        program: Program,
        session: Session,
        soundness: Mapping[str, Soundness] = {},
        reference: Reference | None = None,
        restorer: Restorer | None = None,
    ) -> None:
        """Answers whose `soundness` is given are not scored again."""
        self._suite, self._program, self._session = suite, program, session
        self._reference = reference or suite.reference
        session.load()
        # These come from before any hidden input was sent.
        self.found, self.notes = dict(session.found), session.notes
        self.had_accidents = session.accidents > 0
        # None for a question with no answer.
        self.check_runs: dict[str, CheckRun | None] = {}
        self.soundness = dict(soundness)
        # For each answer, the unwritten ones that it calls although the handout does not say to.
        self.not_stood_in: dict[str, list[str]] = {}
        self._run_live: set[str] = set()
        self._waiting: list[str] = []
        # By question, stand-ins and loans.
        self._run_ahead: dict[tuple[object, ...], CheckRun] = {}
        self._restorer = restorer or Restorer(
            suite, program, session, self.soundness, self.check_runs
        )
        self._relied_on = functools.cache(functools.partial(answers_relied_on, suite, program))

    def score_all(self, left_out: Collection[str] = ()) -> None:
        checks = self._suite.checks
        waiting = self._waiting = [n for n in checks if n not in {*self.soundness, *left_out}]
        while waiting:
            ready = (name for name in waiting if {*waiting}.isdisjoint(self._relied_on(name)))
            waiting.remove(name := next(ready, waiting[0]))
            self._keep(name, self.score(name))

    def _keep(self, name: str, check_run: CheckRun | None) -> None:
        self.check_runs[name] = check_run
        self.soundness[name] = soundness_of(check_run, self._suite.checks[name])

    def score(self, name: str) -> CheckRun | None:
        """Its best run. None if there is no answer."""
        best = self._with_or_without_stand_ins(name)
        kind = KINDS[self._suite.public.questions[name].kind]
        # A choice that counted at two places would be two guesses.
        if best and best.share < 1 and kind.form == "value" and not kind.has_options:
            return self._right_as_answered(name) or best
        return best

    def _right_as_answered(self, name: str) -> CheckRun | None:
        """A later cell, the student's or the solution's, may have changed a right value."""
        for program in earlier_states(self._suite, self._program, name):
            check_run = self.score_instead(name, program, self._reference.as_answered(name))
            if check_run and check_run.share == 1:
                return check_run
        return None

    def _with_or_without_stand_ins(self, name: str) -> CheckRun | None:
        suite, program = self._suite, self._program
        earlier = {n: self.soundness[n] for n in self._relied_on(name) if n in self.soundness}
        # It is first run with the student's own earlier answers, unless one of those is broken.
        broken = {each for each in earlier if earlier[each].is_broken}
        # The reference stands in for a blank answer only where the handout says to call that one.
        # Otherwise a gradient could be had from finite differences of the reference's loss.
        blank = {n for n in broken if earlier[n].is_missing or ignores_its_arguments(program, n)}
        for each in blank - answers_it_may_call(suite, name) if blank else ():
            broken.remove(each)
            del earlier[each]
            if each in program.answers_behind(name, suite.forms):
                self.not_stood_in.setdefault(name, []).append(each)
        # A value may be missing only because an earlier answer failed while the notebook loaded.
        has_cause = broken or self._restorer.faulty_values_above(name)
        may_appear = has_cause and suite.public.whole and program.source_of(name)
        if name not in self.found and not may_appear:
            return None
        first = None if broken else self.run(name, (), None)
        if first and first.share == 1:
            return first
        is_value = suite.forms[name] == "value"
        check_runs = _check_runs(functools.partial(self.run, name), earlier, first, is_value)
        faulty = _faulty(earlier)

        def merit(check_run: CheckRun) -> tuple[object, ...]:
            """On a tie, the run with no earlier fault or style in it shows its own most clearly."""
            returned = sum(outcome.returned for _, outcome, _ in check_run.ordinary_calls)
            is_clean = set(faulty) <= set(check_run.stand_ins)
            return check_run.share, self.is_safe_for_feedback(check_run), is_clean, returned

        best = max(check_runs, key=merit)
        for loans in self._restorer.choices(name) if best.share < 1 and suite.public.whole else ():
            restored = self.run(name, faulty, best, loans)
            if (best := max(best, restored, key=lambda each: each.share)).share == 1:
                break
        return best if name in self.found or best.share else None

    def is_faulty(self, name: str) -> bool:
        return name in self.soundness and self.soundness[name].is_faulty

    def is_safe_for_feedback(self, check_run: CheckRun) -> bool:
        """Whether its stand-ins may serve in the process that feedback comes from."""
        suite, stand_ins = self._suite, check_run.stand_ins
        if check_run.loans or not suite.pure_functions.keys() >= {*stand_ins}:
            return False
        # A function that reads an answer would give that away to a student who lacks it.
        read = (each for name in stand_ins for each in suite.states[name].used & suite.forms.keys())
        return all(each in self.soundness and not self.is_faulty(each) for each in read)

    def run(
        self,
        name: str,
        stand_ins: Sequence[str],
        after: CheckRun | None,
        loans: Sequence[Loan] = (),
    ) -> CheckRun:
        suite, checks = self._suite, self._suite.checks[name]
        if ahead := self._run_ahead.pop((name, *stand_ins, *loans), None):
            return ahead
        if name in self._run_live:
            # The last run may have used up a generator, or changed an object.
            self._session.close_if_used()
        if any(check.is_live for check in checks):
            self._run_live.add(name)
        allowance, after_others = allowance_after(suite.limits, after), self._session.is_used
        with self.calling(name, stand_ins, allowance, loans) as caller:
            check_run = self._run_checks(name, caller, loans)
            if check_run.share == 1 and caller.session is not self._session:
                self._run_later_values(caller, loans)
        check_run.after_others = after_others
        return check_run

    def _run_checks(self, name: str, caller: Caller, loans: Sequence[Loan]) -> CheckRun:
        suite = self._suite
        banned = self._program.banned_in(name, suite.forms, suite.assignment.banned_in(name))
        check_run = run_checks(suite, self._reference, suite.checks[name], caller, banned)
        return replace(check_run, loans=loans)

    def _run_later_values(self, caller: Caller, loans: Sequence[Loan]) -> None:
        """Grade later values in this process too, if they need the same one: loading is slow."""
        suite, stand_ins = self._suite, {*caller.stand_ins}
        for name in filter(suite.only_read.__contains__, self._waiting):
            if caller.session.is_used or any(outcome.limit for outcome in caller.seen):
                return
            is_same_program = stand_ins <= {*suite.values_above(name), *suite.pure_functions}
            # Any other function is lent as it was further up, which is mostly the same.
            is_alike = stand_ins <= {*suite.values_above(name), *suite.functions}
            if is_alike and stand_ins <= {*self._relied_on(name)}:
                caller.seen, caller.allowance = [], Allowance(suite.limits)
                check_run = self._run_checks(name, caller, loans)
                if is_same_program or check_run.share == 1:
                    self._run_ahead[name, *caller.stand_ins, *loans] = check_run

    @contextlib.contextmanager
    def calling(
        self,
        name: str,
        stand_ins: Sequence[str],
        allowance: Allowance,
        loans: Sequence[Loan] = (),
    ) -> Iterator[Caller]:
        suite = self._suite
        with Caller(suite, self._session, allowance, stand_ins) as caller:
            by_name = not suite.public.whole and set(stand_ins) <= suite.pure_functions.keys()
            if loans or (stand_ins and not by_name):
                caller.load_afresh(self._program, name, loans)
            yield caller

    def score_instead(
        self, name: str, program: Program, reference: Reference | None = None
    ) -> CheckRun | None:
        """What this question would earn in a program with the same earlier answers."""
        with self._suite.session(program) as session:
            scorer = Scorer(
                self._suite, program, session, self.soundness, reference, self._restorer
            )
            return scorer._with_or_without_stand_ins(name)

    def score_again_alone(self, name: str) -> None:
        """For a failure that nothing explains: another answer may have spoiled the process."""
        check_run = self.check_runs[name]
        if check_run and check_run.after_others:
            self._session.close()
            afresh = self.run(name, check_run.stand_ins, check_run, check_run.loans)
            self._keep(name, max(check_run, afresh, key=lambda each: each.share))


def _faulty(earlier: dict[str, Soundness]) -> list[str]:
    return [name for name, each in earlier.items() if each.is_faulty]


def _check_runs(
    run: RunChecks, earlier: dict[str, Soundness], first: CheckRun | None, is_value: bool
) -> list[CheckRun]:
    """Try choices of stand-ins, among the `earlier` answers that this one may use."""
    faulty, styled = _faulty(earlier), any(each.is_styled for each in earlier.values())
    check_runs = [first or run(faulty, None)]
    # An earlier answer may be right, yet too slow for its callers, or in a style they trip on.
    # A right value may have been made from a wrong one in a way that fails on the solution's.
    if (
        (styled or check_runs[0].limit == "time" or (is_value and faulty))
        and check_runs[0].share < 1
        and len(faulty) < len(earlier)
    ):
        check_runs.append(run(list(earlier), check_runs[0]))
    # A later answer may make up for one earlier fault and suffer from another.
    choices = (
        list(choice)
        for size in range(len(faulty), -1, -1)
        for choice in itertools.combinations(faulty, size)
    )
    for choice in itertools.islice(choices, MOST_CHECK_RUNS):
        if any(check_run.share == 1 for check_run in check_runs):
            break
        if choice != list(check_runs[0].stand_ins):
            check_runs.append(run(choice, None if choice == faulty else check_runs[-1]))
    return check_runs
