"""Put a student's statements and the author's tests in the order in which they are to run."""

import hashlib
import marshal
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.course.imported import Sheet, Test
from autograder.grading.imported.placing import START, as_python, names_made_by, statements_in
from autograder.grading.imported.pruning import unneeded
from autograder.grading.imported.work import SheetWork
from autograder.intake.submission import File
from classkit.reading.cells import Cell, saved_with
from classkit.reading.modules import add_modules
from classkit.reading.plan import OTTER
from classkit.reading.program import Program, Step, syntax_note
from classkit.reading.statements import Statement, parse

CHECK = re.compile(r"""\bgrader\.check\(\s*["']([^"']+)["']""")
SEED = "__import__('numpy').random.seed({0}), __import__('random').seed({0})"
# How the place of a step that writes a handed-in file begins.
A_FILE = "the file "
# The end of a path in quotes.
FILE_NAME = re.compile(r"""(?<=['"/\\])[^'"/\\\n]{1,255}(?=['"])""")


class Plan(NamedTuple):
    program: Program
    # Each test, after how many of the program's steps it runs.
    stops: list[tuple[int, Test]]


def _cells_at(work: SheetWork, number: int) -> list[Cell]:
    added = work.placed.added.get(number, [])
    if number == START:
        return added
    slot, own = work.sheet.slots[number], work.placed.own.get(number, [])
    place = own[0].place if own else f"cell {number + 1} of the handout"
    if not slot.is_code:
        return [*own, *added]
    if slot.role == "test":
        # A later answer may count on what a test has imported.
        imports = (each.text for each in statements_in(slot.text) if each.kind == "import")
        return [Cell(True, "\n".join(imports), place), *added]
    if slot.role == "locked":
        return [Cell(True, slot.text, place), *added]
    if own or slot.role == "answer":
        # A stray key turns a code cell into text.
        return [*(cell if cell.is_code else Cell(True, *cell[1:]) for cell in own), *added]
    # It was deleted. It comes back, unless the student has made the same names in a cell of theirs.
    made = names_made_by(slot.text)
    others = (cell for cells in work.placed.added.values() for cell in cells if cell.is_code)
    is_replaced = any(made & names_made_by(cell.text) for cell in others)
    return added if is_replaced else [Cell(True, slot.text, place), *added]


def _is_ignored(cell: Cell) -> bool:
    match saved_with(cell):
        case {"metadata": {"otter": {"ignore": True}}}:
            return True
        case {"metadata": {"tags": list(tags)}}:
            return "otter_ignore" in tags
    return False


def _seeding(sheet: Sheet) -> str:
    if sheet.seed is None:
        return ""
    return (
        f"{sheet.seed_variable} = {sheet.seed}" if sheet.seed_variable else SEED.format(sheet.seed)
    )


def _code_at(work: SheetWork, number: int) -> list[Cell]:
    return [cell for cell in _cells_at(work, number) if cell.is_code and not _is_ignored(cell)]


def _statements_of(cell: Cell, at: int, seeding: Iterable[Statement]) -> list[Statement]:
    """Each cell is seeded. The blocks of a script that are in one slot were one cell."""
    is_new = at == 0 or cell.place.startswith("cell")
    return [*(seeding if is_new else ()), *statements_in(cell.text)]


def data_files_named_in(statements: Iterable[Statement]) -> set[str]:
    names = (name for each in statements for name in FILE_NAME.findall(each.text))
    return {name for name in names if not name.endswith((".py", ".ipynb"))}


def _writing(data: Collection[File], program: Program) -> list[Step]:
    """Steps that put the files which the code names beside the notebook."""
    named, made = data_files_named_in(program.statements) if data else set(), []
    for file in data:
        if (name := PurePosixPath(file.name).name) in named:
            (writes,) = parse(f"__import__('pathlib').Path({name!r}).write_bytes(b'')").statements
            # A cell could not hold a large file as text.
            code = marshal.loads(writes.code)
            constants = tuple(file.data if each == b"" else each for each in code.co_consts)
            # The text stands for the step in digests, so it must change with the file.
            text = f"open({name!r}, 'wb')\n# {hashlib.sha256(file.data).hexdigest()}"
            filled = marshal.dumps(code.replace(co_consts=constants))
            made.append(Step(A_FILE + name, writes._replace(text=text, code=filled)))
    return made


def whole_program(
    work: SheetWork, scripts: Mapping[str, list[Cell]], data: Collection[File]
) -> Program:
    """Every statement of the notebook, whether or not a test needs it."""
    slots = range(START, len(work.sheet.slots))
    seeding = statements_in(_seeding(work.sheet))
    steps = (
        Step(cell.place, each)
        for number in slots
        for at, cell in enumerate(_code_at(work, number))
        for each in _statements_of(cell, at, seeding)
    )
    program = Program([step for step in steps if not OTTER.match(step.statement.text)])
    add_modules(program, scripts, {})
    program.steps[:0] = _writing(data, program)
    return program


def plan_run(
    work: SheetWork,
    scripts: Mapping[str, list[Cell]],
    wanted: Collection[str],
    data: Collection[File] = (),
) -> Plan:
    sheet, program = work.sheet, Program()
    steps, seeding = program.steps, statements_in(_seeding(sheet))
    # After how many steps each slot ends, with and without the cells added below it.
    ends: dict[int, int] = {}
    own_ends: dict[int, int] = {}
    checks: dict[str, int] = {}
    by_cell: list[Step] = []
    for number in range(START, len(sheet.slots)):
        cells = _code_at(work, number)
        added = {id(cell) for cell in work.placed.added.get(number, ())}
        own_ends[number] = len(steps)
        for at, cell in enumerate(cells):
            if error := parse(as_python(cell.text)).error:
                program.notes.append(syntax_note(cell, error))
            # A script does not say where its cells ended, so all between two tests counts as one.
            between = str(sum(test.after < number for test in sheet.tests))
            group = between if cell.place.startswith("line") else cell.place
            for each in _statements_of(cell, at, seeding):
                checks |= dict.fromkeys(CHECK.findall(each.text), len(steps))
                if not OTTER.match(each.text):
                    steps.append(Step(cell.place, each))
                    by_cell.append(Step(group, each))
            own_ends[number] = own_ends[number] if id(cell) in added else len(steps)
        ends[number] = len(steps)

    def place_of(test: Test) -> int:
        """Cells that a student adds below a test, or below its check, run after it."""
        slot = sheet.slots[test.after]
        is_there = slot.role == "test" or test.checked_as in CHECK.findall(slot.text)
        return (own_ends if is_there else ends)[test.after]

    # Where students check an answer again further down, otter counts the last check.
    places = {
        test.id: max(place_of(test), checks.get(test.checked_as, 0))
        if sheet.slots
        else checks.get(test.checked_as, len(steps))
        for test in sheet.tests
    }
    tests = sorted((t for t in sheet.tests if t.id in wanted), key=lambda test: places[test.id])
    needs: dict[int, set[str]] = {}
    for test in tests:
        needs.setdefault(places[test.id], set()).update(test.origins.needed)
    del steps[max(needs, default=0) :]
    given = {s.text for slot in sheet.slots if slot.is_code for s in statements_in(slot.text)}
    examples = given if sheet.skips == "examples" else set()
    left_out = unneeded(by_cell[: len(steps)], needs, sheet.skips == "nothing", examples)
    program.steps = [step for number, step in enumerate(steps) if number not in left_out]
    program.incidental = {step for step in program.steps if step.statement.text in given}
    before = len(program.steps)
    named = {name for names in needs.values() for name in names}
    add_modules(program, scripts, {name: [] for name in scripts if name in named})
    program.steps[:0] = _writing(data, program)
    shift = len(program.steps) - before
    stops = [(places[t.id] + shift - sum(n < places[t.id] for n in left_out), t) for t in tests]
    return Plan(program, stops)
