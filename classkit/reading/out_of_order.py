"""Remember the statements that stand above a cell which they need, to run them again after it."""

import re
import sys
import traceback
from collections.abc import Collection
from typing import NamedTuple

from classkit.calling import Outcome
from classkit.reading.runnable import Runnable

# A function that is not written yet has a placeholder, whose code has this before its name.
UNWRITTEN = "unwritten "
WORD = re.compile(r"\w+")
# To a name, or to a part of its value, as in `table["total"] = ...`.
ASSIGNMENT = re.compile(r"^(\w+)(?:\.\w+)*(?:\[.*\])? *=(?!=)")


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
        if answers := runnable.binds.intersection(self._questions):
            self._cell = [each for each in self._cell if not (each[1] and each[0].binds & answers)]
        self._cell.append((runnable, None))
        if self._waiting and runnable.binds:
            self._waiting = [
                Waiting(lacked, self._not_replaced(own, runnable)) for lacked, own in self._waiting
            ]

    def _not_replaced(self, old: list[Runnable], new: Runnable) -> list[Runnable]:
        """Each plot may call its figure `fig`. A helper stays for the statements that read it."""

        def is_replaced(at: int, binds: frozenset[str]) -> bool:
            read = (word for each in old[at + 1 :] for word in WORD.findall(each.text))
            is_answer = not (both := binds & new.binds).isdisjoint(self._questions)
            return is_answer or (bool(both) and both == binds and both.isdisjoint(read))

        return [each for at, each in enumerate(old) if not is_replaced(at, each.binds)]

    def failed(self, runnable: Runnable, error: BaseException, outcome: Outcome) -> None:
        lacked = {error.name or ""} if isinstance(error, (NameError, AttributeError)) else set()
        if isinstance(error, NotImplementedError):
            called = {frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__)}
            lacked = {name for name in self._questions if UNWRITTEN + name in called}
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
            lacking = set().union(*(lacked for _, lacked in failed))
            # It does not wait for what only its own failed statements would have made.
            outside = lacking.difference(*(each.binds for each, _ in failed))
            self._waiting.append(Waiting(outside or lacking, again))
        return due

    def _draws_an_answer(self, cell: list[tuple[Runnable, set[str] | None]]) -> bool:
        pyplot = sys.modules.get("matplotlib.pyplot")
        answers = any(not each.binds.isdisjoint(self._questions) for each, _ in cell)
        return bool(answers and pyplot and pyplot.get_fignums())

    def _makes_something_needed(self, runnable: Runnable) -> bool:
        return not runnable.binds.union(ASSIGNMENT.findall(runnable.text)).isdisjoint(self._needed)
