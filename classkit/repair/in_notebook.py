"""Find the line in the student's own process, where only the public inputs can judge an edit."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from classkit.calling import Outcome, call
from classkit.examples import run_examples
from classkit.public import Case, PublicChecks
from classkit.reading.program import Program
from classkit.repair.marked_line import point_out
from classkit.repair.running import counting_steps, scope_with_candidate
from classkit.repair.search import WORK, GiveUp, Test, Tried, repairs
from classkit.repair.trying import (
    editable,
    is_numeric,
    plain_among,
    text_of,
    tried_on,
    tried_on_examples,
)
from classkit.report import Report

# No sandbox is at hand here, so code that reaches outside Python is never run with edits.
REACHES_OUTSIDE = {
    *("open", "input", "os", "sys", "shutil", "subprocess", "pathlib", "Path", "socket", "exec"),
    *("eval", "requests", "urllib", "sqlite3", "sleep", "plt", "pyplot", "display", "get_ipython"),
    *("save", "savez", "savetxt", "savefig", "tofile", "write", "write_text", "write_bytes"),
    *("to_csv", "to_json", "to_pickle", "to_excel", "to_parquet", "dump", "unlink", "execute"),
    *("breakpoint", "exit", "quit", "Thread", "Process", "Pool", "globals", "__import__"),
}
# With fewer public inputs than this, two edits or an unlikely one would often fit by chance.
ENOUGH_INPUTS = 3


def find_line(
    public: PublicChecks,
    name: str,
    scope: dict[str, Any],
    program: Program,
    report: Report,
    is_overdue: Callable[[], bool],
) -> None:
    question, steps = public.questions[name], editable(program, name, public.questions)
    if not steps or program.reach(name) & REACHES_OUTSIDE:
        return
    home = getattr(scope[name], "__globals__", scope)

    def run(act: Callable[[dict[str, Any]], Outcome], code: str, most_steps: int) -> Outcome:
        try:
            beside = scope_with_candidate(code, home)
        except Exception as error:
            return Outcome(error=type(error).__name__)
        outcome = counting_steps(functools.partial(act, beside), home, most_steps)
        if outcome.error == "KeyboardInterrupt" or outcome.limit:
            raise GiveUp if is_overdue() or outcome.limit else KeyboardInterrupt
        return outcome

    def on_case(case: Case, codes: Sequence[str], most_steps: int) -> list[Tried]:
        def act(beside: dict[str, Any]) -> Outcome:
            return call(beside.get(name, ...), case.arguments)

        return [tried_on(question, case, run(act, code, most_steps)) for code in codes]

    def on_examples(codes: Sequence[str], most_steps: int) -> list[Tried]:
        def act(beside: dict[str, Any]) -> Outcome:
            return call(lambda: run_examples([e["source"] for e in question.examples], beside), [])

        return [tried_on_examples(question, run(act, code, most_steps)) for code in codes]

    stable = {case.sentence for case in question.cases if case.stable}
    only_stable = all(c.outcome == "passed" or c.sentence in stable for c in report.checks)
    cases = [case for case in question.cases if only_stable or not case.stable]
    tests: list[Test] = [functools.partial(on_case, case) for case in cases] or [on_examples]
    has_few = len(cases or question.examples) < ENOUGH_INPUTS
    work = WORK // 4 if only_stable or has_few else WORK
    source = text_of(steps)
    search = repairs(
        source,
        tests,
        is_numeric(cases, question.examples),
        work,
        1 if has_few else 2,
        plain_among(cases),
    )
    try:
        found = next(search, None)
    except KeyboardInterrupt:
        if is_overdue():
            return
        raise
    if found:
        which = "ordinary " * (len(cases) < len(question.cases))
        point_out(report, source, found, f"passes the {which}public examples")
