"""Explain a scored program on the public inputs, and write each question's result.

Scoring and explaining never share a process, so nothing that student code says can carry a hidden
input.
"""

import hashlib
import math
import re
from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from autograder.grading.caller import Caller
from autograder.grading.check_run import CheckRun, allowance_after
from autograder.grading.checks import HiddenCheck
from autograder.grading.half_marks import OrdinaryCall
from autograder.grading.line_search import find_repair
from autograder.grading.other_answers import faults_that_reach, names_to_mention, notes_on_others
from autograder.grading.result import MOST_CODE_KEPT, QuestionResult, StoredRepair
from autograder.grading.scoring import Scorer
from autograder.grading.session import Session
from autograder.grading.suite import Suite
from autograder.grading.worker_limits import WorkerTimeout, within_time
from autograder.sandbox import wire
from classkit.calling import Outcome
from classkit.diagnosis.accidents import accident
from classkit.diagnosis.review import banned_cause
from classkit.diagnosis.wording import listed, show
from classkit.facts import Facts
from classkit.formula import as_read
from classkit.kinds import KINDS, Probe
from classkit.layouts import Compared
from classkit.plain import Packed, pack, unpack
from classkit.reading.program import Program
from classkit.render import as_text
from classkit.repair.marked_line import point_out
from classkit.repair.trying import needs_a_line
from classkit.report import Cause, CheckLine, Report

NO_EXAMPLE = (
    "It passes the small public examples, but not every hidden check. Those that failed say where "
    "to look: read the question again for a case or a demand that the examples leave out."
)
CHANGED = Cause("changed_input", "It changes an argument that it was given. Work on a copy.")
WRONG_FORMS = {
    "layout": Cause("wrong_layout", "It has the right values, but in another order or layout."),
    "scalars": Cause("scalar_only", "It works for a single number, but not for an array."),
    "arrays": Cause("array_only", "It works for an array, but not for a single number."),
}


class SandboxProbe(Probe):
    def __init__(
        self, caller: Caller, name: str, text: str, hidden: Sequence[OrdinaryCall]
    ) -> None:
        super().__init__(text)
        self._hidden = hidden
        self._caller, self._name, self.seen = caller, name, caller.seen

    def _ask(self, target: str, operation: str, calls: list[list[Packed]]) -> list[Outcome]:
        requests = [
            wire.Call(target, each, (), operation, self._name, explain=True) for each in calls
        ]
        outcomes = self._caller.until_limit(requests)
        return outcomes + outcomes[-1:] * (len(calls) - len(outcomes))

    def call(self, calls: list[list[Packed]]) -> list[Outcome]:
        return self._ask(self._name, "call", calls)

    def facts(self) -> Facts:
        return self._caller.session.facts(self._name)

    def other_results(self) -> list[Compared]:
        return [
            Compared(unpack(outcome.value), unpack(right), ()) for _, outcome, right in self._hidden
        ]

    def value(self) -> Outcome:
        return self._ask(self._name, "outline", [[]])[0]

    def examples(self, sources: list[str]) -> Outcome:
        return self._ask("", "examples", [[pack(sources)]])[0]


def review(
    suite: Suite, session: Session, name: str, check_run: CheckRun | None = None
) -> tuple[Report, str]:
    """The report from the public inputs, and a digest of what the answer did on them."""
    question, limits = suite.public.questions[name], suite.limits
    stand_ins = check_run.stand_ins if check_run else ()
    caller = Caller(suite, session, allowance_after(limits, check_run), stand_ins)
    # A formula is known from the first load, and needs no second.
    if name not in session.found:
        session.load()
    probe = SandboxProbe(
        caller, name, session.found.get(name, ""), check_run.ordinary_calls if check_run else ()
    )
    probe.right = suite.outlines.get(name)

    def work() -> tuple[Report, str]:
        report = KINDS[question.kind].review(question, probe)
        return report, _behaviour(probe.seen[: len(question.cases) or None])

    try:
        return within_time(5 * limits.cpu_seconds, work)
    except WorkerTimeout:
        session.close()
        return Report(name), ""


def results_of(
    suite: Suite, program: Program, session: Session, scorer: Scorer
) -> list[QuestionResult]:
    names = [name for name in suite.assignment.points if name in scorer.check_runs]
    for name in names:
        check_run = scorer.check_runs[name]
        if check_run and not check_run.share and program.is_as_given(name, suite.forms):
            scorer.check_runs[name] = None
    session.close_if_used()
    # In reverse, so that an answer which spoils its process cannot do so in both passes.
    explained = {name: _explain(suite, program, session, scorer, name) for name in reversed(names)}
    for name in names:
        check_run = scorer.check_runs[name]
        if check_run and check_run.share < 1 and not _shows_a_fault(explained[name][0]):
            scorer.score_again_alone(name)
    return [_result(suite, program, scorer, name, *explained[name]) for name in names]


def with_lines(
    suite: Suite, program: Program, session: Session, scorer: Scorer, results: list[QuestionResult]
) -> list[QuestionResult]:
    """Mark the faulty lines. This comes last, since its processes see hidden inputs again."""
    return [_with_line(suite, program, session, scorer, result) for result in results]


def _with_line(
    suite: Suite, program: Program, session: Session, scorer: Scorer, result: QuestionResult
) -> QuestionResult:
    report, check_run = result.report, scorer.check_runs[result.id]
    if not check_run or check_run.share == 1 or result.id in scorer.not_stood_in:
        return result
    if not needs_a_line(suite.public.questions[result.id], report):
        return result
    session.close()
    found = find_repair(suite, program, scorer, result.id, result.behaviour)
    session.close()
    if not found:
        return result
    then = "passes every check" + " but those for extreme inputs" * (not found.is_complete)
    point_out(report, found.source, found.repair, then)
    report.notes = [note for note in report.notes if note != NO_EXAMPLE]
    return replace(
        result,
        mistakes=report.cause_ids,
        feedback=as_text(report),
        repair=StoredRepair(found.repair.lines, found.repair.code) if found.is_complete else None,
    )


def _explain(
    suite: Suite, program: Program, session: Session, scorer: Scorer, name: str
) -> tuple[Report, str]:
    check_run = scorer.check_runs[name]
    if check_run is None:
        return Report(name, notes=[_why_missing(suite, program, name)]), ""
    if (
        check_run.share == 1
        or not scorer.is_safe_for_feedback(check_run)
        or name not in scorer.found
    ):
        text, symbols = scorer.found.get(name, ""), suite.public.questions[name].parameters
        return Report(name, formula=text and as_read(text, symbols)), ""
    return review(suite, session, name, check_run)


def _why_missing(suite: Suite, program: Program, name: str) -> str:
    if name in program.broken:
        return program.broken[name]
    if program.is_as_given(name, suite.forms):
        return f"Not answered: `{name}` is as the handout left it."
    if near := program.near_miss(name, suite.forms):
        return f"Not answered: no code cell defines `{name}`. Did you call it `{near}`?"
    if program.source_of(name):
        return KINDS[suite.public.questions[name].kind].never_made(name)
    for module, questions in suite.public.modules.items():
        if name in questions:
            return f"Not answered: write `{name}` in `{module}.py`, and hand that file in too."
    return f"Not answered: no code cell defines `{name}`, apart from the stub."


def _result(
    suite: Suite, program: Program, scorer: Scorer, name: str, report: Report, behaviour: str
) -> QuestionResult:
    check_run = scorer.check_runs[name]
    points, was_tried_in_public = suite.assignment.points[name], bool(report.checks)
    kind = KINDS[suite.public.questions[name].kind]
    names_valid_options = {line.outcome for line in report.checks} == {"passed"}
    if check_run and check_run.share == 1:
        report = Report(name, formula=report.formula)
    report.checks = _check_lines(suite.checks[name], check_run)
    if check_run:
        _add_hidden_facts(report, check_run, was_tried_in_public and kind.judges_in_public)
        report.notes += notes_on_others(suite, program, name, check_run)
    share = check_run.share if check_run else 0.0
    if share < 1 and (blank := scorer.not_stood_in.get(name)):
        names = listed([f"`{each}`" for each in blank])
        is_missing = all(scorer.soundness[each].is_missing for each in blank)
        done = "written" if is_missing else "finished"
        hint = f"It calls {names}, which you have not {done}, and which it is not meant to need."
        report.causes = [Cause("calls_unwritten", hint)]
    is_worth_saying = check_run and (share < 1 or check_run.stand_ins)
    reach = names_to_mention(suite, program, name) if is_worth_saying else set()
    if check_run and share < 1:
        report.notes += faults_that_reach(suite, scorer, name, reach - {*check_run.stand_ins})
    # Rounding must never turn a wrong answer into full marks.
    most = math.floor(points * 100 - 1) / 100
    return QuestionResult(
        id=name,
        status=_status(check_run),
        score=points if share == 1 else max(min(_hundredths(points * share, check_run), most), 0.0),
        max_score=points,
        mistakes=report.cause_ids,
        feedback=as_text(report) or "All checks passed.",
        report=report,
        code=program.source_of(name)[:MOST_CODE_KEPT],
        behaviour=behaviour if share < 1 else "",
        calls=[each for each in suite.assignment.points if each in reach],
        names_an_option=kind.has_options and (share == 1 or names_valid_options),
    )


def _hundredths(score: float, check_run: CheckRun | None) -> float:
    """Half is a promise, so it is never rounded down."""
    return (
        math.ceil(round(score * 100, 6)) / 100
        if check_run and check_run.wrong_form
        else round(score, 2)
    )


def _check_lines(checks: list[HiddenCheck], check_run: CheckRun | None) -> list[CheckLine]:
    outcomes: dict[str, str] = {}
    for number, check in enumerate(checks):
        sentence, outcome = check.sentence, "not run"
        if check_run and check.unchanged and not (check_run.passed[number] or check_run.changed):
            # Nothing was changed, and a plain cross would say that it was.
            sentence += " (counts once the result is right)"
        elif check_run:
            outcome = "passed" if check_run.passed[number] else "failed"
        # Parametrised checks share a sentence.
        if outcomes.get(sentence, "passed") == "passed":
            outcomes[sentence] = outcome
    return [CheckLine(*line) for line in outcomes.items()]


def _status(check_run: CheckRun | None) -> Literal["correct", "partial", "wrong", "missing"]:
    if check_run is None:
        return "missing"
    return "correct" if check_run.share == 1 else "partial" if check_run.share else "wrong"


def _shows_a_fault(report: Report) -> bool:
    return bool(report.causes or report.example)


def _add_hidden_facts(report: Report, check_run: CheckRun, was_tried_in_public: bool) -> None:
    """What only the hidden inputs showed, in fixed words of our own."""
    if check_run.banned:
        report.causes = [banned_cause(check_run.banned)]
    elif check_run.wrong_form:
        cause = WRONG_FORMS[check_run.wrong_form]
        report.causes = report.causes or [cause]
        report.notes.append("Its values are right apart from that, so it keeps half marks.")
    elif check_run.share < 1 and not _shows_a_fault(report):
        if check_run.limit:
            report.causes.append(accident(Outcome(limit=check_run.limit)))
        elif check_run.changed:
            report.causes.append(CHANGED)
        elif was_tried_in_public:
            report.notes.append(NO_EXAMPLE)


def _behaviour(outcomes: list[Outcome]) -> str:
    shown = [outcome.error or outcome.limit or show(unpack(outcome.value)) for outcome in outcomes]
    # An object's address differs from run to run.
    text = re.sub(r" at 0x[0-9a-f]+", "", repr(shown))
    return hashlib.sha256(text.encode()).hexdigest()[:12] if shown else ""
