"""One top-level statement, in the form in which it is sent to the sandbox and run."""

import linecache
import marshal
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from classkit.reading.program import Step


class Runnable(NamedTuple):
    code: bytes
    text: str
    line: int
    binds: frozenset[str]
    module: str
    # Jupyter would have shown and closed the open figures before it.
    closes_figures: bool
    # In a script, a value's section of the handout counts as one cell.
    ends_cell: bool
    reuses: frozenset[str]


def runnables_of(steps: Sequence[Step]) -> list[Runnable]:
    runnables = []
    for before, step, after in zip([None, *steps], steps, [*steps[1:], None], strict=False):
        each = step.statement
        closes = bool(before and _closes_figures(before, step))
        ends = not (after and _share_a_cell(step, after))
        runnables.append(
            Runnable(
                each.code, each.text, each.line, each.binds, step.module, closes, ends, step.reuses
            )
        )
    return runnables


def _closes_figures(before: Step, step: Step) -> bool:
    is_new_cell = step.place != before.place and step.place.startswith(("cell", "the cell"))
    return is_new_cell or step.section != before.section or before.statement.text.endswith("show()")


def _share_a_cell(step: Step, after: Step) -> bool:
    in_script = step.place.startswith("line") and bool(step.section)
    return step.section == after.section if in_script else step.place == after.place


def close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def execute(runnable: Runnable, scope: dict[str, Any]) -> None:
    compiled = marshal.loads(runnable.code)
    source = ["\n"] * (runnable.line - 1) + f"{runnable.text}\n".splitlines(keepends=True)
    linecache.cache[compiled.co_filename] = (len(runnable.text), None, source, compiled.co_filename)
    if runnable.closes_figures:
        close_figures()
    exec(compiled, scope)
