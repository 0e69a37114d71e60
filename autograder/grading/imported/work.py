"""Find each of the assignment's notebooks among the files handed in, and the answers in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder.course.imported import Built, Sheet
from autograder.course.layout import Assignment
from autograder.grading.imported.placing import START, Placed, Placer, squeezed
from autograder.intake.submission import File, script_name
from classkit.reading.cells import (
    Cell,
    OtherAssignment,
    Unreadable,
    notebook_cell,
    read_cells,
    trimmed_lines,
)
from classkit.reading.outputs import has_picture
from classkit.reading.written import WrittenAnswer

# With less of the handout than this, a file is taken for some other work.
LEAST_LIKENESS = 0.2
MOST_FILES = 50
# Some versions of otter give it a cell of its own.
OTTERS_MARK = re.compile(r"\s*<!-- (BEGIN|END) QUESTION -->\s*")


def sheet_cells(sheet: Sheet, solved: bool) -> list[Cell]:
    """The solution or the blank handout, as a student would hand it in."""
    return [
        notebook_cell(
            slot.is_code,
            slot.solution if solved and slot.role == "answer" else slot.text,
            f"cell {number}",
            {"id": slot.cell_id, "metadata": {"nbgrader": {"grade_id": slot.grade_id}}},
        )
        for number, slot in enumerate(sheet.slots, 1)
    ]


@dataclass
class SheetWork:
    sheet: Sheet
    file: str
    cells: list[Cell]
    placed: Placed

    def written_in(self, numbers: Sequence[int]) -> list[Cell]:
        """The student's own cells in and after these slots."""
        slots = self.sheet.slots
        return [
            cell
            for number in numbers
            for cell in self.placed.at(number)
            if squeezed(cell.text) != squeezed(slots[number].text) or has_picture(cell)
            if not OTTERS_MARK.fullmatch(cell.text)
        ]

    def written_for(self, numbers: Sequence[int]) -> list[Cell]:
        """The same, and any that were put just above them."""
        above = [n - 1 for n in numbers[:1] if n == 0 or self.sheet.slots[n - 1].role != "answer"]
        return [
            *(c for n in above for c in self.placed.added.get(n, ())),
            *self.written_in(numbers),
        ]

    def answer_in(self, numbers: Sequence[int]) -> WrittenAnswer:
        # A blank scores 0, so it must be certain.
        is_found = bool(numbers) and all(self.placed.own.get(number) for number in numbers)
        is_notebook = self.file.lower().endswith(".ipynb")
        cells = self.written_for(numbers)
        is_task = any(self.sheet.slots[number].role != "answer" for number in numbers)
        has_strays = any(not c.is_code for added in self.placed.added.values() for c in added)
        is_certain = is_notebook and not is_task and (bool(cells) or (is_found and not has_strays))
        return WrittenAnswer(cells, look_elsewhere=not is_certain)

    @property
    def answers(self) -> list[tuple[str, ...]]:
        numbers = [n for n, slot in enumerate(self.sheet.slots) if slot.role != "test"]
        own = [*self.placed.added.get(START, ()), *self.written_in(numbers)]
        return [trimmed_lines(cell.text) for cell in own]


@dataclass
class ImportedWork:
    # By the name of the handout. One that was not handed in is left out.
    sheets: dict[str, SheetWork]
    # The student's own scripts, by the names that import them.
    scripts: dict[str, list[Cell]]
    # The other files that were handed in, which its code may read.
    data: list[File]

    @property
    def first(self) -> SheetWork:
        return next(iter(self.sheets.values()))


class Finder:
    def __init__(self, assignment: Assignment, built: Built) -> None:
        self._assignment, self._built = assignment, built
        self.sheets = [sheet for sheet in built.sheets if sheet.tests or sheet.manual]
        self._placers = {sheet.name: Placer(sheet) for sheet in built.sheets}
        self._given = {PurePosixPath(name).name for name in [*built.files, *built.secret_files]}

    def place(self, sheet: Sheet, file: str, cells: list[Cell]) -> SheetWork:
        return SheetWork(sheet, file, cells, self._placers[sheet.name].place(cells))

    def find(self, files: Sequence[File]) -> ImportedWork:
        """Raises Unreadable if there is none, or if a person has to choose."""
        readable: dict[str, list[Cell]] = {}
        refused, damaged = [], []
        own = [f for f in files if PurePosixPath(f.name).name not in self._given][:MOST_FILES]
        for file in own:
            try:
                readable[file.name] = read_cells(file.name, file.data)
            except Unreadable as why:
                refused.append(f"{file.name} could not be graded. {why}")
                damaged += refused[-1:] * file.name.lower().endswith(".ipynb")
        found: dict[str, list[SheetWork]] = {sheet.name: [] for sheet in self.sheets}
        for name, cells in readable.items():
            if sheet := self._sheet_of(name, cells):
                found[sheet.name].append(self.place(sheet, name, cells))
        chosen = {name: _one_of(rivals) for name, rivals in found.items() if rivals}
        # A damaged notebook is no reason for a zero.
        if damaged and sum(bool(work.answers) for work in chosen.values()) < len(found):
            raise Unreadable(" ".join(damaged[:5]))
        if readable and not chosen:
            raise OtherAssignment(
                f"{next(iter(readable))} does not hold the assignment {self._assignment.id!r}."
            )
        if not chosen:
            raise Unreadable(" ".join(refused[:5]) or "No file was handed in.")
        graded = {work.file for work in chosen.values()}
        # Of `shapes.py` and `shapes (1).py`, the one that the notebook imported comes last.
        others = sorted(readable.keys() - graded, key=lambda name: (-len(name), name))
        scripts = {script_name(name): readable[name] for name in others}
        scripts = {name: cells for name, cells in scripts.items() if name.isidentifier()}
        return ImportedWork(chosen, scripts, [f for f in own if f.name not in graded])

    def hand_answers(self, work: ImportedWork) -> dict[str, tuple[WrittenAnswer, SheetWork]]:
        """For each question that a person marks: its answer, and the notebook to look in."""
        found = {
            name: (own.answer_in(numbers), own)
            for own in work.sheets.values()
            for name, numbers in own.sheet.answers.items()
            if name in self._assignment.settings.by_hand
        }
        lost = WrittenAnswer(look_elsewhere=True), work.first
        return {name: found.get(name, lost) for name in self._assignment.settings.by_hand}

    def answered(self, files: Sequence[File]) -> dict[str, bool]:
        """For each question, whether these files seem to hold an answer. Nothing is run."""
        found = {
            name: bool(own.written_for(numbers) if numbers else own.answers)
            for own in self.find(files).sheets.values()
            for name, numbers in own.sheet.answers.items()
        }
        settings = self._assignment.settings
        return {name: found.get(name, False) for name in (*settings.questions, *settings.by_hand)}

    def _sheet_of(self, name: str, cells: list[Cell]) -> Sheet | None:
        base = PurePosixPath(name).name
        if base in {PurePosixPath(script).name for script in self._built.answer_files}:
            return None
        if not self.sheets[0].slots:
            return self.sheets[0]
        ranks = {
            sheet.name: self._placers[sheet.name].likeness(cells)
            + LEAST_LIKENESS * (PurePosixPath(base).stem == PurePosixPath(sheet.name).stem)
            for sheet in self._built.sheets
        }
        best = max(ranks, key=ranks.__getitem__)
        return next(
            (s for s in self.sheets if s.name == best and ranks[best] >= LEAST_LIKENESS), None
        )


def _one_of(rivals: list[SheetWork]) -> SheetWork:
    if len(rivals) == 1:
        return rivals[0]
    # A notebook and its export are one piece of work, and a blank handout is no rival.
    notebooks = [work for work in rivals if work.file.lower().endswith(".ipynb") and work.answers]
    versions = {tuple(work.answers): work for work in notebooks or rivals if work.answers}
    if len(versions) > 1:
        names = " and ".join(work.file for work in versions.values())
        raise Unreadable(f"{names} hold different answers. Hand in the one that should count.")
    return next(iter(versions.values()), rivals[0])
