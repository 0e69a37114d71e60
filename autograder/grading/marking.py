"""Grade one program: score it on the hidden inputs, then explain it on the public ones.

The two never share a process, so nothing that student code says can carry a hidden input.
"""

import functools
import hashlib
import math
from collections.abc import Sequence
from typing import Literal

from autograder.grading.checks import Check
from autograder.grading.result import QuestionResult
from autograder.grading.scoring import (
    Caller,
    Trial,
    allowance_after,
    best_trial,
    is_styled,
    run_checks,
)
from autograder.grading.session import Session
from autograder.grading.suite import Suite
from autograder.sandbox import wire
from classkit.calling import Outcome
from classkit.diagnosis.accidents import accident
from classkit.diagnosis.review import ask_formula, banned_cause, review, review_formula
from classkit.diagnosis.wording import listed, show
from classkit.plain import Packed, unpack
from classkit.reading.program import Program
from classkit.render import as_text
from classkit.report import Cause, CheckLine, Report

MAX_CODE_CHARACTERS = 20_000
NO_EXAMPLE = (
    "It passes the small public examples, but not on other inputs. The failed checks say where "
    "to look; make sure that nothing in it depends on particular sizes or values."
)
CHANGED = Cause("changed_input", "It changes an array that it was given. Work on a copy.")


class Marking:
    def __init__(self, suite: Suite, program: Program, session: Session) -> None:
        self._suite, self._program, self._session = suite, program, session
        self._limits = suite.sandbox.course.settings.limits
        session.load()
        # Both come from before any hidden input was sent.
        self.found, self.notes = dict(session.found), session.notes
        self._trials: dict[str, Trial | None] = {}

    def results(self, names: Sequence[str]) -> list[QuestionResult]:
        for name in names:
            self._trials[name] = self.score(name) if name in self.found else None
        self._session.restart()
        # In reverse, so that an answer which spoils its process cannot do so in both passes.
        explained = {name: self._explain(name) for name in reversed(names)}
        for name in names:
            trial = self._trials[name]
            if trial and trial.share < 1 and not _shows_a_fault(explained[name][0]):
                self._session.restart()
                afresh = self._attempt(name, trial.stand_ins, trial)
                self._trials[name] = max(trial, afresh, key=lambda each: each.share)
        return [self._result(name, *explained[name]) for name in names]

    def _attempt(self, name: str, stand_ins: Sequence[str], after: Trial | None) -> Trial:
        allowance = allowance_after(self._limits, after)
        caller = Caller(self._session, self._suite.stand_in, stand_ins, allowance)
        return run_checks(self._suite.checks[name], caller, self.found[name])

    def score(self, name: str) -> Trial:
        functions = self._suite.public.functions
        before = functions[: functions.index(name)] if name in functions else []
        graded = {each: self._trials[each] for each in before if each in self._trials}
        # Their own answers go first, unless one is so wrong that this would be time lost.
        broken = {
            each for each, trial in graded.items() if not trial or trial.limit or trial.share < 0.5
        }
        doomed = broken and broken & self._program.reach(name)
        first = None if doomed else self._attempt(name, (), None)
        if first and first.share == 1:
            return first
        reach = self._program.reach(name)
        earlier = {each: trial for each, trial in graded.items() if each in reach}
        styled = any(
            trial and is_styled(trial, self._suite.checks[each]) for each, trial in earlier.items()
        )
        return best_trial(functools.partial(self._attempt, name), earlier, first, styled)

    def _explain(self, name: str) -> tuple[Report, str]:
        trial = self._trials[name]
        if trial is None:
            return Report(name, notes=[self._why_missing(name)]), ""
        if trial.share == 1:
            return Report(name, formula=self.found[name]), ""
        return self.review(name, trial)

    def review(self, name: str, trial: Trial | None = None) -> tuple[Report, str]:
        """The report from the public inputs, and a digest of what the answer did on them."""
        question, trial = self._suite.public.questions[name], trial or Trial([], 0)
        if question.is_derivation:
            report = review_formula(question, self.found[name])
            points = [case.arguments for case in question.cases] if report.example else []
            return report, _behaviour(ask_formula(question, self.found[name])(points))
        allowance = allowance_after(self._limits, trial)
        caller = Caller(self._session, self._suite.stand_in, trial.stand_ins, allowance)

        def ask(calls: list[list[Packed]]) -> list[Outcome]:
            outcomes = caller.until_limit([wire.Call(name, each, explain=True) for each in calls])
            return outcomes + outcomes[-1:] * (len(calls) - len(outcomes))

        report = review(question, ask, lambda: self._session.facts(name))
        return report, _behaviour(caller.seen[: len(question.cases)])

    def _why_missing(self, name: str) -> str:
        if name in self._program.broken:
            return self._program.broken[name]
        if not self._program.source_of(name):
            return f"Not answered: no code cell defines `{name}`, apart from the stub."
        if name in self._suite.public.derivations:
            return f"`{name}` never became a string. Put the formula between quotes."
        return f"`{name}` never became a function. See the notes on what was skipped."

    def _result(self, name: str, report: Report, behaviour: str) -> QuestionResult:
        trial, points = self._trials[name], self._suite.assignment.points[name]
        report.checks = _check_lines(self._suite.checks[name], trial)
        if trial:
            _add_hidden_facts(report, trial)
        share = trial.share if trial else 0.0
        # Rounding must never turn a wrong answer into full marks.
        score = (
            points
            if share == 1
            else min(round(points * share, 2), math.floor(points * 100 - 1) / 100)
        )
        return QuestionResult(
            id=name,
            status=_status(trial),
            score=max(score, 0.0),
            max_score=points,
            mistakes=list(dict.fromkeys(cause.id for cause in report.causes)),
            feedback=as_text(report) or "All checks passed.",
            report=report,
            code=self._program.source_of(name)[:MAX_CODE_CHARACTERS],
            behaviour=behaviour if share < 1 else "",
        )


def _check_lines(checks: list[Check], trial: Trial | None) -> list[CheckLine]:
    outcomes: dict[str, str] = {}
    for number, check in enumerate(checks):
        sentence, outcome = check.sentence, "not run"
        if trial and check.unchanged and not (trial.passed[number] or trial.changed):
            # Nothing was changed, and a plain cross would say that it was.
            sentence += " (counts once the result is right)"
        elif trial:
            outcome = "passed" if trial.passed[number] else "failed"
        # Parametrised checks share a sentence.
        if outcomes.get(sentence, "passed") == "passed":
            outcomes[sentence] = outcome
    return [CheckLine(*line) for line in outcomes.items()]


def _status(trial: Trial | None) -> Literal["correct", "partial", "wrong", "missing"]:
    if trial is None:
        return "missing"
    return "correct" if trial.share == 1 else "partial" if trial.share else "wrong"


def _shows_a_fault(report: Report) -> bool:
    return bool(report.causes or report.example)


def _add_hidden_facts(report: Report, trial: Trial) -> None:
    """What only the hidden inputs showed, in fixed words of our own."""
    if trial.banned:
        report.causes = [banned_cause(trial.banned)]
    elif trial.share < 1 and not _shows_a_fault(report):
        if trial.limit:
            report.causes.append(accident(Outcome(limit=trial.limit)))
        elif trial.changed:
            report.causes.append(CHANGED)
        else:
            report.notes.append(NO_EXAMPLE)
    if trial.stand_ins:
        names = listed([f"`{name}`" for name in trial.stand_ins])
        report.notes.append(
            f"This answer calls your {names}. It was graded with the reference standing in "
            "there, so that nothing is charged twice."
        )


def _behaviour(outcomes: list[Outcome]) -> str:
    shown = [outcome.error or outcome.limit or show(unpack(outcome.value)) for outcome in outcomes]
    return hashlib.sha256(repr(shown).encode()).hexdigest()[:12] if shown else ""
