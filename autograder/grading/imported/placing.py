"""Match a student's cells with the handout's, whatever became of their order and metadata."""

import functools
import itertools
import re
from collections import defaultdict
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from autograder.course.imported import Sheet, Slot
from classkit.reading.cells import Cell, saved_with, trimmed_lines
from classkit.reading.statements import Statement, parse

# These do nothing here, and to read any magic means loading IPython.
IDLE_LINE = re.compile(
    r"(?m)^(%(matplotlib|(re)?load_ext|autoreload|config|reset|whos?)|[%!](pip|conda|ls))\b.*"
    r"|^%%(time|capture)\b.*|^%timeit .*|^(\?+[\w.]+|[\w.]+\?+) *$"
)
IDLE_CELL = re.compile(r"\s*%%(html|HTML|javascript|js|latex|markdown|svg|bash|sh|timeit)\b")
WRITES_FILE = re.compile(r"\s*%%(?:write)?file +(-a +)?([\w.-]+) *\n")
RUNS_FILE = re.compile(r"(?m)^%run +(?:-i +)?(?:\./)?([\w-]+\.py) *$")
# How much of its text a cell must keep in order to be taken for one that was given.
ALIKE = {"given": 0.6, "locked": 0.7, "test": 0.8, "answer": 0.5}
MOST_COMPARED_WORDS, MOST_FREE_SLOTS = 400, 12
# The number for what comes before the first slot.
START = -1


def without_idle_magics(text: str) -> str:
    return "" if IDLE_CELL.match(text) else IDLE_LINE.sub("", text)


def as_python(text: str) -> str:
    """For a cell that runs in the sandbox, where it may also write a script and run it."""
    if found := WRITES_FILE.match(text):
        mode = "a" if found[1] else "w"
        return f"with open({found[2]!r}, {mode!r}) as _file: _file.write({text[found.end() :]!r})"
    return RUNS_FILE.sub(r"exec(open('\1').read())", without_idle_magics(text))


@functools.lru_cache(maxsize=4096)
def statements_in(text: str) -> tuple[Statement, ...]:
    return parse(as_python(text)).statements


def names_made_by(text: str) -> set[str]:
    return {name for each in statements_in(text) if each.kind != "import" for name in each.binds}


def squeezed(text: str) -> str:
    return "".join(text.split())


def _likeness(first: str, second: str) -> float:
    these, those = (re.findall(r"\w+", text)[:MOST_COMPARED_WORDS] for text in (first, second))
    return SequenceMatcher(None, these, those).quick_ratio()


def _grade_id(cell: Cell) -> object:
    match saved_with(cell):
        case {"metadata": {"nbgrader": {"grade_id": str(name)}}}:
            return name
    return None


@dataclass
class Placed:
    """By the number of a slot: the student's version of it, and the cells added after it."""

    own: dict[int, list[Cell]] = field(default_factory=lambda: defaultdict(list))
    added: dict[int, list[Cell]] = field(default_factory=lambda: defaultdict(list))

    def at(self, number: int) -> list[Cell]:
        return [*self.own.get(number, ()), *self.added.get(number, ())]


class Placer:
    def __init__(self, sheet: Sheet) -> None:
        self.slots = slots = sheet.slots
        self.texts = [squeezed(slot.text) for slot in slots]
        self._by_text: dict[str, list[int]] = defaultdict(list)
        for number, text in enumerate(self.texts):
            self._by_text[text].append(number)
        self._by_grade_id: dict[object, int] = {s.grade_id: n for n, s in enumerate(slots)}
        self._by_cell_id = {slot.cell_id: n for n, slot in enumerate(slots) if slot.cell_id}
        self.names = [
            names_made_by(slot.solution or slot.text) if slot.is_code else set() for slot in slots
        ]

    def likeness(self, cells: list[Cell]) -> float:
        """From 0 to 1: the share of the handout's cells, or of its answers, that they hold."""
        found = {self._known(cell) for cell in cells} - {None}
        share = len(found) / max(len(self.slots), 1)
        wanted = {
            name
            for slot, names in zip(self.slots, self.names, strict=True)
            if slot.role == "answer"
            for name in names
        }
        if share > 0.8 or not wanted:
            return share
        made = {name for cell in cells if cell.is_code for name in names_made_by(cell.text)}
        return max(share, 0.8 * len(made & wanted) / len(wanted))

    def _known(self, cell: Cell) -> int | None:
        """The slot that the cell's ids or its very text point to."""
        if (number := self._by_grade_id.get(_grade_id(cell) or None)) is not None:
            return number
        if (number := self._by_cell_id.get(str(saved_with(cell).get("id")))) is not None:
            return number
        numbers = self._by_text.get(squeezed(cell.text), [])
        return numbers[0] if len(numbers) == 1 else None

    def _anchors(self, cells: list[Cell]) -> tuple[dict[int, int], set[int]]:
        """The slot of each cell that is known for certain, and the cells that are mere copies."""
        claims: dict[int, list[int]] = defaultdict(list)
        known = [self._known(cell) for cell in cells]
        for at, number in enumerate(known):
            if number is not None:
                claims[number].append(at)
        anchors, copies = {}, set()
        for number, rivals in claims.items():
            is_answer, given = self.slots[number].role == "answer", self.texts[number]
            texts = {at: squeezed(cells[at].text) for at in rivals}
            # An answer has changed, and any other cell has not. Then: which is in its place?
            ranks = {
                at: ((texts[at] == given) != is_answer, at > 0 and known[at - 1] == number - 1)
                for at in rivals
            }
            best = max(rivals, key=ranks.__getitem__)
            anchors[best] = number
            # Further down, a copy may be meant to run again.
            is_idle = self.slots[number].role in ("answer", "test")
            for at in set(rivals) - {best}:
                beside = (trimmed_lines(cells[n].text) for n in (at - 1, at + 1) if n in texts)
                if (is_idle and texts[at] == given) or trimmed_lines(cells[at].text) in beside:
                    copies.add(at)
        return anchors, copies

    def place(self, cells: list[Cell]) -> Placed:
        is_script = not any(map(saved_with, cells))
        anchors, copies = ({}, set()) if is_script else self._anchors(cells)
        placed, taken, current = Placed(), set(anchors.values()), START
        for at, cell in enumerate(cells):
            if at in copies:
                continue
            if is_script:
                number = self._slot_of_block(cell, current)
            elif (number := anchors.get(at)) is None:
                number = self._slot_of_cell(cell, current, taken)
            if number is None:
                placed.added[current].append(cell)
            else:
                if is_script and not _is_fixed(self.slots[number]):
                    # What came between two blocks of one cell is a part of it.
                    placed.own[number] += (c for c in placed.added.pop(number, ()) if c.is_code)
                placed.own[number].append(cell)
                taken.add(current := number)
        self._bring_up_answers(placed)
        return placed

    def _bring_up_answers(self, placed: Placed) -> None:
        """Where a stub was left alone, its answer may be in its test, or in a new cell below."""
        answers = [number for number, slot in enumerate(self.slots) if slot.role == "answer"]
        for number, next_one in itertools.pairwise([*answers, len(self.slots)]):
            own = placed.own.get(number, [])
            if any(squeezed(cell.text) != self.texts[number] for cell in own):
                continue
            for below in range(number, next_one):
                if self._answers(placed.added.get(below, []), number):
                    placed.added[number] += placed.added.pop(below) if below > number else []
                    break
                if self._answers(typed := self._typed_into(placed, below), number):
                    placed.added[number] += typed
                    break

    def _answers(self, cells: list[Cell], number: int) -> bool:
        return any(c.is_code and names_made_by(c.text) & self.names[number] for c in cells)

    def _typed_into(self, placed: Placed, number: int) -> list[Cell]:
        """What the student added to a test or a locked cell, whose copy never runs."""
        slot, typed = self.slots[number], []
        for cell in placed.own.get(number, ()) if slot.is_code and _is_fixed(slot) else ():
            given = {squeezed(each.text) for each in statements_in(slot.text)}
            own = (
                each.text for each in statements_in(cell.text) if squeezed(each.text) not in given
            )
            typed.append(Cell(True, "\n".join(own), cell.place))
        return typed

    def _slot_of_cell(self, cell: Cell, current: int, taken: set[int]) -> int | None:
        free = []
        for number in range(current + 1, min(len(self.slots), current + 1 + MOST_FREE_SLOTS)):
            if number in taken:
                break
            free += [number] * (self.slots[number].is_code == cell.is_code)
        made, text = names_made_by(cell.text) if cell.is_code else set(), squeezed(cell.text)
        for number in free:
            slot = self.slots[number]
            if text == self.texts[number] or (made & self.names[number] and not _is_fixed(slot)):
                return number
            if _likeness(cell.text, slot.text) >= ALIKE[slot.role]:
                return number
        if free[:1] == [current + 1] and self.slots[current + 1].role == "answer":
            return current + 1
        # An answer that was moved is known by what it defines.
        homes = [n for n, names in enumerate(self.names) if made & names]
        is_lost = homes and all(self.slots[n].role == "answer" and n not in taken for n in homes)
        return homes[0] if is_lost else None

    def _slot_of_block(self, block: Cell, current: int) -> int | None:
        """A script has no cells, so each of its blocks goes to the first slot that fits it."""
        ahead, text = range(max(current, 0), len(self.slots)), squeezed(block.text)
        if not block.is_code:
            prose = (n for n in ahead[:MOST_FREE_SLOTS] if not self.slots[n].is_code)
            return next((n for n in prose if n > current and self.texts[n][:60] in text), None)
        statements = statements_in(block.text)
        if all(each.kind == "import" for each in statements):
            return None
        made = names_made_by(block.text)
        # An answer may hold a line that is given further down, so that leads past no test.
        test = next((n for n in ahead[1:] if self.slots[n].role == "test"), len(self.slots))
        for number in (n for n in ahead if self.slots[n].is_code):
            slot = self.slots[number]
            is_given = any(squeezed(each.text) == text for each in statements_in(slot.text))
            if (is_given and number <= test) or (made & self.names[number] and not _is_fixed(slot)):
                return number
            if slot.role == "answer" and number == current + 1 and not made:
                return number
        return None


def _is_fixed(slot: Slot) -> bool:
    return slot.role in ("test", "locked")
