"""Choose which of a submission's statements run, and in what order."""

import functools
import re
from collections.abc import Callable, Collection
from itertools import groupby

from classkit.reading.answer_parts import Piece, Section, towards
from classkit.reading.cells import Cell
from classkit.reading.program import Program, Step, closure, steps_of, syntax_note
from classkit.reading.sections import cells_of_script, reuses, sections_of, values_asked_at
from classkit.reading.statements import Statement, parse

# Only a text cell that begins like code is worth parsing.
LOOKS_LIKE_CODE = re.compile(r"^(def |import |from \S+ import |[A-Za-z_]\w* *= *\S)", re.MULTILINE)
# The otter version of a handout makes these calls where the handout has `check`.
OTTER = re.compile(r"import otter$|grader = otter\.Notebook\(|grader\.(check|check_all|export)\(")
MOST_TEXT_CELLS, MAX_MISFILED_CHARACTERS = 200, 10_000


def in_sections(
    steps: list[Step], cells: list[Cell], handout: list[Cell], questions: Collection[str]
) -> list[Step]:
    """The steps, each with what its place among the handout's text cells says of it."""
    again, sections = reuses(cells, handout, questions), sections_of(cells, handout, questions)
    places, values = cells_of_script(cells, questions), {*values_asked_at(handout, questions)}
    placed = [
        (
            step._replace(
                place=places.get(step.place, step.place),
                reuses=frozenset(again.get(step.place, ())),
            ),
            sections.get(step.place, Section()),
        )
        for step in steps
    ]
    last = {name: s.place for s, _ in placed for name in s.statement.binds - s.reuses}

    def piece(step: Step, section: Section) -> Piece:
        """Above its own section, an answer's name may serve for something else."""
        bound = step.statement.binds.intersection(questions) - step.reuses
        answers = {name for name in bound if name in section.values or last[name] == step.place}
        return Piece(step.place, step.statement.text, answers)

    found: list[Step] = []
    for _, group in groupby(placed, lambda each: each[1].values or each[0].place):
        own, (section, *_) = zip(*group, strict=True)
        aims = towards([piece(step, section) for step in own], section)
        found += (
            step._replace(section=section.values, towards=frozenset(aim & values))
            for step, aim in zip(own, aims, strict=True)
        )
    return found


def plan(
    cells: list[Cell], questions: Collection[str], handout: list[Cell], whole: bool = False
) -> Program:
    """All the student's own statements, and those of the handout that theirs depend on.

    A value may depend on any statement, such as one that seeds or draws. So `whole` runs them all.
    """
    program, in_handout = Program(), [step.statement for step in steps_of(handout)]
    stubs = {each.text for each in in_handout if each.kind == "stub"}
    is_stub = functools.partial(_is_stub, questions, stubs)
    given = [statement for statement in in_handout if not is_stub(statement)]
    program.given = {statement.text for statement in given}
    steps = _written_steps(cells, questions, {cell.text for cell in handout}, program, is_stub)
    steps = [step for step in steps if not OTTER.match(step.statement.text)]
    if whole:
        steps = in_sections(steps, cells, handout, questions)
    # The handout's imports come first, in case their cell was deleted or moved.
    imports = [Step("the handout", each) for each in given if each.kind == "import"]
    steps = imports + steps
    own = [step.statement for step in steps if step.statement.text not in program.given]
    unchanged = [step.statement for step in steps if step.statement.text in program.given]
    needed = closure({"*", *questions}.union(*(each.uses for each in own)), unchanged)[1]
    spare = {s for s in steps if s.statement.text in program.given and s.statement not in needed}
    if whole:
        program.steps, program.incidental = steps, {*spare, *imports}
    else:
        program.steps = [step for step in steps if step not in spare]
    return program


def _is_stub(questions: Collection[str], stubs: Collection[str], statement: Statement) -> bool:
    """`text = ""` is a stub only where the handout has it. Elsewhere it may start an answer."""
    if statement.kind != "stub" or statement.binds.isdisjoint(questions):
        return False
    return statement.text in stubs or not statement.text.endswith(('""', "''"))


def _written_steps(
    cells: list[Cell],
    questions: Collection[str],
    handout_texts: set[str],
    program: Program,
    is_stub: Callable[[Statement], bool],
) -> list[Step]:
    in_code = [step for step in steps_of(cells) if not is_stub(step.statement)]
    wanted = set(questions).union(*(step.statement.uses for step in in_code))
    wanted.difference_update(*(step.statement.binds for step in in_code))
    steps: list[Step] = []
    own_text = [cell for cell in cells if not cell.is_code and cell.text not in handout_texts]
    misfiled = [cell for cell in own_text[:MOST_TEXT_CELLS] if _is_misfiled_code(cell, wanted)]
    for cell in cells:
        if not cell.is_code and cell not in misfiled:
            continue
        parsed = parse(cell.text)
        steps += (Step(cell.place, statement) for statement in parsed.statements)
        if not cell.is_code:
            program.notes.append(
                f"{cell.place.capitalize()} holds code but is saved as text. It was run as code."
            )
        elif parsed.error:
            program.notes.append(note := syntax_note(cell, parsed.error))
            for name in questions:
                if re.search(rf"(?m)^\s*((def|class)\s+{name}\b|{name}\s*=)", cell.text):
                    program.broken[name] = note
    return [step for step in steps if not is_stub(step.statement)]


def _is_misfiled_code(cell: Cell, wanted: set[str]) -> bool:
    """Whether a notebook's text cell is really code that defines something missing."""
    if not cell.place.startswith("cell") or len(cell.text) > MAX_MISFILED_CHARACTERS:
        return False
    return bool(LOOKS_LIKE_CODE.search(cell.text)) and any(
        each.kind != "stub" and each.binds & wanted for each in parse(cell.text).statements
    )
