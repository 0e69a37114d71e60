"""Score one question: run its hidden checks, and charge an earlier fault only once."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from autograder.course.settings import Limits
from autograder.grading.checks import Check
from autograder.grading.session import Session
from autograder.grading.stand_in import StandIn
from autograder.sandbox import wire
from autograder.sandbox.process import Allowance
from classkit.calling import Outcome
from classkit.plain import Packed

MOST_TRIALS = 8


@dataclass
class Trial:
    """One run of a question's checks. `results` come from hidden inputs: never show them."""

    passed: list[bool]
    share: float
    stand_ins: Sequence[str] = ()
    limit: str = ""
    banned: str = ""
    changed: bool = False
    results: Sequence[Packed] = ()


# Runs a question's checks with these stand-ins, after that trial.
Attempt = Callable[[Sequence[str], Trial | None], Trial]


@dataclass
class Caller:
    """Calls one of a student's answers, with the reference standing in for some earlier ones."""

    session: Session
    stand_in: StandIn
    stand_ins: Sequence[str]
    allowance: Allowance
    seen: list[Outcome] = field(default_factory=list)

    def until_limit(self, calls: Sequence[wire.Call]) -> list[Outcome]:
        arities = {name: len(self.stand_in.questions[name].parameters) for name in self.stand_ins}
        helper = functools.partial(self.stand_in.answer, arities)
        outcomes = list(self.session.calls(calls, self.allowance, arities, helper))
        self.seen += outcomes
        return outcomes

    def in_groups(self, groups: Sequence[Sequence[wire.Call]]) -> list[list[Outcome]]:
        """The outcomes of each group's calls. A limit costs the rest of its own group only."""
        done: list[list[Outcome]] = []
        while len(done) < len(groups):
            waiting = groups[len(done) :]
            calls = [call for group in waiting for call in group]
            outcomes = self.until_limit(calls) if calls else []
            for group in waiting:
                own, outcomes = outcomes[: len(group)], outcomes[len(group) :]
                done.append(own + own[-1:] * (len(group) - len(own)))
                if own and own[-1].limit:
                    break
        return done


def run_checks(checks: list[Check], caller: Caller, formula: str) -> Trial:
    groups = caller.in_groups([check.calls for check in checks])
    passed = [
        check.passes(outcomes, formula, lambda call: caller.until_limit([call])[0])
        for check, outcomes in zip(checks, groups, strict=True)
    ]
    # These two are seen from inside, so they can only take points away.
    changed = any(outcome.changed for outcome in caller.seen)
    reported = {outcome.banned for outcome in caller.seen}
    banned = next((name for name in caller.session.names.banned if name in reported), "")
    passed = [
        ok and not banned and not (changed and check.unchanged)
        for check, ok in zip(checks, passed, strict=True)
    ]
    earned = sum(check.weight for check, ok in zip(checks, passed, strict=True) if ok)
    return Trial(
        passed,
        earned / sum(check.weight for check in checks),
        caller.stand_ins,
        limit=next((outcome.limit for outcome in caller.seen if outcome.limit), ""),
        banned=banned,
        changed=changed,
        results=[outcome.value for group in groups for outcome in group],
    )


def best_trial(
    attempt: Attempt, earlier: dict[str, Trial | None], first: Trial | None, styled: bool
) -> Trial:
    """`earlier` holds the earlier answers that this one may call; None for one that is missing."""
    faulty = [name for name, trial in earlier.items() if trial is None or trial.share < 1]
    trials = [first or attempt(faulty, None)]
    # An earlier answer may be right, yet too slow for its callers, or in a style they trip on.
    if (styled or trials[0].limit == "time") and trials[0].share < 1 and len(faulty) < len(earlier):
        trials.append(attempt(list(earlier), trials[0]))
    # A later answer may make up for one earlier fault and suffer from another.
    choices = (
        list(choice)
        for size in range(len(faulty), -1, -1)
        for choice in itertools.combinations(faulty, size)
    )
    for choice in itertools.islice(choices, MOST_TRIALS):
        if any(trial.share == 1 for trial in trials):
            break
        if choice != list(trials[0].stand_ins):
            trials.append(attempt(choice, None if choice == faulty else trials[-1]))
    # On a tie, the run with no earlier fault in it shows this answer's own most clearly.
    return max(trials, key=lambda trial: (trial.share, list(trial.stand_ins) == faulty))


def is_styled(trial: Trial, checks: list[Check]) -> bool:
    """Whether the results differ from the reference's in form, as a list does from an array."""
    expected = (result for check in checks for result in check.results)
    return any(_form(a) != _form(b) for a, b in zip(trial.results, expected, strict=True))


def _form(result: Packed) -> object:
    match result:
        case ["array", dtype, shape, _]:
            return dtype, shape
        case ["tuple", *parts]:
            return [
                _form(part) for part in parts if isinstance(part, list) and part[:1] == ["array"]
            ]
        case ["scalar", *_] | int() | float():
            return "number"
    return "other"


def allowance_after(limits: Limits, trial: Trial | None) -> Allowance:
    """An answer that has already run out of time once is not waited for as long again."""
    allowance = Allowance(limits)
    if trial and trial.limit == "time":
        allowance.exhaust()
    return allowance
