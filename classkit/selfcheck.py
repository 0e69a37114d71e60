"""Run the public checks on answers that live in this process."""

import _thread
import contextlib
import difflib
import importlib.util
import inspect
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from classkit.calling import Outcome, call
from classkit.diagnosis.review import banned_cause
from classkit.diagnosis.wording import listed
from classkit.examples import run_examples
from classkit.facts import Facts, facts_of, names_in
from classkit.formula import text_of
from classkit.kinds import KINDS, Probe, forms_of
from classkit.plain import Packed
from classkit.plots import outline
from classkit.public import PublicChecks, Question, installed
from classkit.reading.cells import Cell
from classkit.reading.program import Program, steps_of
from classkit.repair.in_notebook import find_line
from classkit.repair.trying import needs_a_line
from classkit.report import CheckLine, Report

MOST_SECONDS = 5


class Verdict(NamedTuple):
    # "correct", "wrong" or "missing"; or "answered", where only the grader can tell.
    status: str
    report: Report

    @property
    def passes(self) -> bool:
        return self.status in ("correct", "answered")

    @property
    def summary(self) -> str:
        checks = self.report.checks
        passed = sum(check.outcome == "passed" for check in checks)
        if self.status == "answered":
            return "answered; only grading can tell whether it is right"
        if self.status == "correct":
            return "passes the public checks"
        return f"{passed} of {len(checks)} checks passed" if checks else "not answered yet"


def assignment_of(names: Collection[str], stated: object = None) -> PublicChecks:
    """The stated assignment, else the one with the most of these names among its questions."""
    known = installed()
    if isinstance(stated, str) and stated in known:
        return known[stated]
    return max(known.values(), key=lambda public: sum(name in names for name in public.questions))


@contextlib.contextmanager
def silenced() -> Iterator[threading.Event]:
    """Hide prints and warnings, and interrupt code that runs on and on."""
    expired = threading.Event()

    def interrupt() -> None:
        expired.set()
        _thread.interrupt_main()

    timer = threading.Timer(MOST_SECONDS, interrupt)
    with (
        open(os.devnull, "w", encoding="utf-8") as nowhere,
        contextlib.redirect_stdout(nowhere),
        warnings.catch_warnings(),
        contextlib.ExitStack() as afterwards,
    ):
        warnings.simplefilter("ignore")
        # A shell's background job ignores interrupts, ours included.
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            afterwards.callback(signal.signal, signal.SIGINT, signal.SIG_IGN)
        timer.start()
        try:
            yield expired
        finally:
            timer.cancel()


class _InThisProcess(Probe):
    def __init__(self, answer: Any, scope: dict[str, Any], banned: list[str]) -> None:
        super().__init__(text_of(answer) or "")
        self._answer, self._scope, self._banned = answer, scope, banned

    def _run(self, function: Callable[..., Any], calls: list[list[Packed]]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        scope = getattr(self._answer, "__globals__", self._scope)
        with silenced() as expired:
            for arguments in calls:
                outcome = call(function, arguments, scope, self._banned)
                if expired.is_set():
                    break
                if outcome.error == "KeyboardInterrupt":
                    raise KeyboardInterrupt
                outcomes.append(outcome)
        return outcomes + [Outcome(limit="time")] * (len(calls) - len(outcomes))

    def call(self, calls: list[list[Packed]]) -> list[Outcome]:
        return self._run(self._answer, calls)

    def facts(self) -> Facts:
        return facts_of(self._answer)

    def value(self) -> Outcome:
        # To copy a generator would use it up.
        value = object() if isinstance(self._answer, Iterator) else self._answer
        return self._run(lambda: outline(value), [[]])[0]

    def examples(self, sources: list[str]) -> Outcome:
        return self._run(lambda: run_examples(sources, self._scope), [[]])[0]


def _functions_of(answer: Any) -> list[Any]:
    members = vars(answer).values() if inspect.isclass(answer) else [answer]
    return [member for member in members if inspect.isfunction(member)]


def _reached(answer: Any, scope: dict[str, Any], seen: set[str]) -> set[str]:
    """The names that an answer uses, directly or through the notebook's helpers."""
    for function in _functions_of(answer):
        if function.__globals__ is scope:
            for name in names_in(function.__code__) - seen:
                seen.add(name)
                _reached(scope.get(name), scope, seen)
    return seen


def program_behind(public: PublicChecks, name: str, scope: dict[str, Any]) -> Program:
    """The cells that IPython has run, or else the source of the functions that an answer uses."""
    history = scope.get("In")
    cells = list(history) if isinstance(history, list) else []
    answer: Any = scope.get(name)
    home = getattr(answer, "__globals__", scope)
    for each in [answer, *(home.get(used, ...) for used in _reached(answer, home, set()))]:
        if not cells or home is not scope:
            with contextlib.suppress(OSError, TypeError):
                cells += [inspect.getsource(each)] if _functions_of(each) else []
    # A cell that was run again replaces what it made before.
    newest = {step.statement.binds: step for step in steps_of(Cell(True, c, "") for c in cells)}
    given = {step.statement.text for step in steps_of(public.handout)}
    return Program(list(newest.values()), given=given)


def _missing(name: str, why: str) -> Verdict:
    return Verdict("missing", Report(name, notes=[why]))


def _judge_alone(
    public: PublicChecks, question: Question, scope: dict[str, Any], program: Program | None
) -> Verdict:
    name, kind = question.id, KINDS[question.kind]
    answer = scope.get(name, ...)
    if answer is ... or (isinstance(answer, str) and not answer.strip()):
        return _missing(name, f"Write `{name}`, then run its cell.")
    if why := kind.not_an_answer(name, answer):
        return _missing(name, why)
    report = kind.review(question, _InThisProcess(answer, scope, public.banned))
    if report.example and report.example.got.startswith(f"NotImplementedError: Write {name}"):
        return _missing(name, f"Replace the `raise` line in `{name}`, then run its cell.")
    if forbidden := public.banned + question.banned:
        program = program or program_behind(public, name, scope)
        if banned := program.banned_in(name, forms_of(public.questions), forbidden):
            checks = [CheckLine("Calls nothing that is banned", "failed")]
            report = Report(name, checks, [banned_cause(banned)])
    if not all(check.outcome == "passed" for check in report.checks):
        return Verdict("wrong", report)
    return Verdict("correct" if report.checks and kind.judges_in_public else "answered", report)


def reload_modules(public: PublicChecks, scope: dict[str, Any]) -> list[str]:
    """Put into the notebook the answers in the modules beside it, as they are saved now.

    Returns a warning for each that stops early. What it had defined by then is still checked.
    """
    stopped = []
    for name, questions in public.modules.items():
        importlib.invalidate_caches()
        sys.modules.pop(name, None)
        spec = importlib.util.find_spec(name)
        if not (spec and spec.origin):
            stopped.append(f"`{name}.py` is not beside this notebook.")
            continue
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            # From the text, since cached bytecode would hide an edit made within the same second.
            exec(compile(Path(spec.origin).read_bytes(), spec.origin, "exec"), vars(module))
        except Exception as error:
            del sys.modules[name]
            stopped.append(f"`{name}.py` stops with {type(error).__name__}: {error}. Fix that.")
        for question in questions:
            if getattr(scope.get(question), "__module__", name) in (name, "builtins"):
                scope[question] = getattr(module, question, ...)
    return stopped


def judge(
    public: PublicChecks, name: str, scope: dict[str, Any], program: Program | None = None
) -> Verdict:
    """One question's verdict. A fault in an earlier answer is not diagnosed a second time."""
    if name not in public.questions:
        guess = difflib.get_close_matches(name, public.questions, 1)
        raise ValueError(
            f"{public.assignment} has no question {name!r}. "
            + (
                f"Did you mean {guess[0]!r}?"
                if guess
                else f"It has: {', '.join(public.questions)}."
            )
        )
    verdict = _judge_alone(public, public.questions[name], scope, program)
    if verdict.status != "wrong":
        return verdict
    reached = _reached(scope[name], getattr(scope[name], "__globals__", scope), set())
    names = list(public.questions)
    called = (each for each in names if each != name and each in reached)
    faulty = [each for each in called if _is_faulty(public, each, scope, program)]
    if earlier := [each for each in faulty if names.index(each) < names.index(name)]:
        note = f"{_fix_first(earlier)} In grading, a fault costs points only once."
        return Verdict("wrong", Report(name, verdict.report.checks, notes=[note]))
    if faulty:
        verdict.report.notes.append(_fix_first(faulty))
    elif needs_a_line(public.questions[name], verdict.report):
        program = program or program_behind(public, name, scope)
        with silenced() as expired:
            find_line(public, name, scope, program, verdict.report, expired.is_set)
    return verdict


def _fix_first(answers: list[str]) -> str:
    names = listed([f"`{each}`" for each in answers])
    return f"This answer calls your {names}, which is not right yet. Fix that, then check again."


def _is_faulty(
    public: PublicChecks, name: str, scope: dict[str, Any], program: Program | None
) -> bool:
    """Whether an answer fails on ordinary inputs, and so would mislead its callers."""
    question = public.questions[name]
    status, report = _judge_alone(public, question, scope, program)
    stable = {case.sentence for case in question.cases if case.stable}
    failed = {check.sentence for check in report.checks if check.outcome != "passed"}
    return status == "missing" or bool(failed - stable)
