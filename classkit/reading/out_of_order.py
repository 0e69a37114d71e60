"""Remember the statements that stand above a cell which they need, to run them again after it."""

import re
import sys
from collections.abc import Collection
from typing import NamedTuple

from classkit.calling import Outcome
from classkit.reading.runnable import Runnable

WORD = re.compile(r"\w+")
# To a name, or to a part of its value, as in `table["total"] = ...`.
ASSIGNMENT = re.compile(r"^(\w+)(?:[.\[][^=(\n]*)? *=(?!=)")


class Waiting(NamedTuple):
    # The words for the names, columns or keys that they failed to find.
    lacked: set[str]
    runnables: list[Runnable]


class OutOfOrder:
    def __init__(self, needed: Collection[str], questions: Collection[str]) -> None:
        self._needed, self._questions = needed, questions
        self._waiting: list[Waiting] = []
        # The present cell's statements, each with what it lacked. None if it ran.
        self._cell: list[tuple[Runnable, set[str] | None]] = []

    def ran(self, runnable: Runnable) -> None:
        self._cell.append((runnable, None))
        if self._waiting and runnable.binds:
            self._waiting = [
                Waiting(lacked, [each for each in own if not self._is_replaced(each, runnable)])
                for lacked, own in self._waiting
            ]

    def _is_replaced(self, old: Runnable, new: Runnable) -> bool:
        """Each plot may call its figure `fig`."""
        both = old.binds & new.binds
        return bool(both) and (both == old.binds or not both.isdisjoint(self._questions))

    def failed(self, runnable: Runnable, error: BaseException, outcome: Outcome) -> None:
        lacked = {error.name or ""} if isinstance(error, (NameError, AttributeError)) else set()
        if isinstance(error, KeyError):
            # pandas names a missing column in many sentences.
            lacked = {*WORD.findall(outcome.message)} & {*WORD.findall(runnable.text)}
        self._cell.append((runnable, lacked))

    def end_cell(self) -> list[list[Runnable]]:
        """What can now run again, cell by cell."""
        cell, self._cell = self._cell, []
        failed = [(each, lacked) for each, lacked in cell if lacked]
        if not (failed or self._waiting):
            return []
        ran = [each for each, lacked in cell if lacked is None]
        made = {name for each in ran for name in each.binds}
        made.update(*(WORD.findall(each.text) for each in ran if ASSIGNMENT.match(each.text)))
        due = [each.runnables for each in self._waiting if each.lacked & made]
        self._waiting = [each for each in self._waiting if not each.lacked & made]
        if failed and self._draws_an_answer(cell):
            # Its figure is closed by now, so it is drawn from the start.
            again = [each for each, _ in cell]
        else:
            again = [each for each, _ in failed if self._makes_something_needed(each)]
        if again:
            self._waiting.append(Waiting(set().union(*(lacked for _, lacked in failed)), again))
        return due

    def _draws_an_answer(self, cell: list[tuple[Runnable, set[str] | None]]) -> bool:
        pyplot = sys.modules.get("matplotlib.pyplot")
        answers = any(not each.binds.isdisjoint(self._questions) for each, _ in cell)
        return bool(answers and pyplot and pyplot.get_fignums())

    def _makes_something_needed(self, runnable: Runnable) -> bool:
        return not runnable.binds.union(ASSIGNMENT.findall(runnable.text)).isdisjoint(self._needed)
