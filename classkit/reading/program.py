"""Choose which of a submission's statements run, and in what order."""

import functools
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import chain, groupby, takewhile
from typing import NamedTuple

from classkit.calling import Outcome
from classkit.reading.answer_parts import Piece, Section, towards
from classkit.reading.cells import Cell
from classkit.reading.sections import cells_of_script, reuses, sections_of, values_asked_at
from classkit.reading.statements import Statement, parse
from classkit.reading.usage import (
    attributes_needed,
    banned_call,
    imported_as,
    names_read,
    passed_for_an_effect,
)

ALIAS = re.compile(r"\w+ *= *[\w.]+")
# Only a text cell that begins like code is worth parsing.
LOOKS_LIKE_CODE = re.compile(r"^(def |import |from \S+ import |[A-Za-z_]\w* *= *\S)", re.MULTILINE)
# The otter version of a handout makes these calls where the handout has `check`.
OTTER = re.compile(r"import otter$|grader = otter\.Notebook\(|grader\.(check|check_all|export)\(")
MOST_TEXT_CELLS, MAX_MISFILED_CHARACTERS = 200, 10_000
STOPPED = {
    "time": "ran too long",
    "memory": "ran out of memory",
    "crash": "ended or crashed Python",
}


class Step(NamedTuple):
    place: str
    statement: Statement
    # The student's own module that it stands in, if it is not in the notebook.
    module: str = ""
    # The questions whose names its cell sets or may change, without answering them.
    reuses: frozenset[str] = frozenset()
    # The values that its section of the handout asks for, and those towards which it works.
    section: frozenset[str] = frozenset()
    towards: frozenset[str] = frozenset()


@dataclass
class Names:
    """What a workspace must know about a program's names."""

    # Each question's form: its answer is a "function" (or a class), a "text" or any "value".
    forms: dict[str, str]
    banned: list[str] = field(default_factory=list)
    # The answers that could reach a banned library. Watching slows them, so the rest go free.
    watched: list[str] = field(default_factory=list)
    # For each answer, the builtins, modules and helpers that it needs and whose names are used
    # again further down, each with the attributes that the answer asks of it.
    reused: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    # All that the answers depend on.
    needed: set[str] = field(default_factory=set)
    # The modules that hold answers, each with its questions.
    modules: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Program:
    steps: list[Step] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The syntax error that lost a question's answer.
    broken: dict[str, str] = field(default_factory=dict)
    # The handout's own statements that run although no answer is known to need them.
    incidental: set[Step] = field(default_factory=set)
    # The text of each statement that the handout gave.
    given: set[str] = field(default_factory=set)
    # The student's own modules, each with the questions that it is to answer.
    modules: dict[str, list[str]] = field(default_factory=dict)

    @property
    def statements(self) -> list[Statement]:
        return [step.statement for step in self.steps]

    def binders_of(self, name: str) -> list[Step]:
        return [step for step in self.steps if name in step.statement.binds - step.reuses]

    def rival_places(self, name: str) -> list[str]:
        """The places that bind a name, if there are several. Feedback lists them for a value."""
        places = [*dict.fromkeys(s.place for s in self.steps if name in s.statement.binds)]
        return places if len(places) > 1 else []

    def source_of(self, name: str) -> str:
        """The last definition of a name, as it was written; or the statements that make a value."""
        binding = self.binders_of(name)
        if defining := [step for step in binding if step.statement.kind == "definition"]:
            return defining[-1].statement.text
        if not binding or name in chain(*self.modules.values()):
            return "".join(s.statement.text for s in binding[-1:] if s.statement.kind != "import")
        cell = [step.statement for step in self.steps if step.place == binding[-1].place]
        return "\n".join(statement.text for statement in cell)

    def working_on(self, name: str, questions: Collection[str]) -> list[Statement]:
        """What may shape a value, as in drawing a plot: all from its cell to the next answer."""
        if not any(step.statement.kind == "other" for step in self.binders_of(name)[-1:]):
            return []
        others, below = {*questions} - {name}, self.statements[len(self._above_cell(name)) :]
        return list(takewhile(lambda each: others.isdisjoint(each.binds), below))

    def is_as_given(self, name: str, questions: Collection[str]) -> bool:
        """Whether only the handout makes it, as with the `ax` of a plot that nobody has drawn."""
        binders = [step.statement for step in self.binders_of(name)]
        own = (*binders, *self.working_on(name, questions))
        return bool(binders) and all(each.text in self.given for each in own)

    def near_miss(self, name: str, questions: Collection[str]) -> str:
        """A name of the student's own that looks like this one, which they never made."""
        if self.binders_of(name):
            return ""
        own = {n for each in self.statements if each.text not in self.given for n in each.binds}
        spelt = {each.lower(): each for each in sorted(own - {*questions})}
        return "".join(spelt[each] for each in get_close_matches(name.lower(), spelt, 1, 0.85))

    def reach(self, name: str, *others: str) -> set[str]:
        """Every other name that these may use, directly or through helpers."""
        return _closure({name, *others}, self.statements)[0] - {name}

    def builds_on(self, name: str) -> set[str]:
        """The names that its own text leads to. Unlike `reach`, it follows no change in place."""
        own = (names_read(step.statement) for step in self.work_on(name))
        plain = [
            s._replace(touches=frozenset(), uses=names_read(s))
            if s.kind == "other" or s.touches
            else s
            for s in self.statements
        ]
        return _closure({name}.union(*own), plain)[0] - {name}

    def _above_cell(self, name: str) -> list[Step]:
        """With the part of that cell that works on an earlier answer."""
        last = [(step.place, step.towards) for step in self.binders_of(name)[-1:]]
        return list(takewhile(lambda step: (step.place, step.towards) not in last, self.steps))

    def before(self, name: str) -> list[Step]:
        """The steps above the work on a question, which may take several cells."""
        return list(takewhile(lambda step: name not in step.towards, self._above_cell(name)))

    def work_on(self, name: str) -> list[Step]:
        """The steps towards a value. For any other name, the cells that work it out."""
        cells = {step.place for step in self.binders_of(name) if step.statement.kind == "other"}
        own = [step for step in self.steps if name in step.towards]
        return own or [step for step in self.steps if step.place in cells]

    def banned_in(self, name: str, forms: dict[str, str], banned: Sequence[str]) -> str:
        """What an answer calls that is banned, as far as its text shows."""
        statements, is_value = self.statements, forms[name] == "value"
        text = "\n".join(statement.text for statement in statements) if banned else ""
        if not (named := [entry for entry in banned if entry.rpartition(".")[2] in text]):
            return ""
        last = [step.statement for step in self.binders_of(name)[-1:]]
        if (borrowed := imported_as(name, last)) in named:
            return borrowed
        # Another answer's call is charged to that answer, and an experiment's to none.
        others = forms.keys() - {name}
        cells = {step.place for step in self.binders_of(name)}
        own = [
            each
            for place, each, *_ in self.steps
            if each.kind != "import" and each.text not in self.given
            if others.isdisjoint(each.binds)
            if each.kind == "definition"
            or name in each.binds
            or ALIAS.fullmatch(each.text)
            or (is_value and (each.binds or place in cells))
        ]
        return banned_call(named, _closure({name}, own)[1], statements, libraries=is_value)

    def names(self, forms: dict[str, str], banned: Sequence[str]) -> Names:
        statements = self.statements
        needed = _closure(set(forms), statements)[0]
        used: set[str] = set()
        rebound: set[str] = set()
        for statement in statements:
            if statement.defines_code:
                used |= statement.uses
            elif statement.kind != "import":
                rebound |= statement.binds & used
        rebound = rebound & needed - forms.keys()
        words = [library.split(".")[-1] for library in banned]
        suspects = {each for each in statements if any(word in each.text for word in words)}
        anywhere = any("*" in each.binds or "exec" in each.uses for each in suspects)
        names = Names(forms, list(banned), needed=needed, modules=self.modules)
        for name in forms if suspects or rebound else ():
            reached, makers = _closure({name}, statements)
            if anywhere or suspects & makers:
                names.watched.append(name)
            code = [each for each in makers if each.defines_code]
            names.reused[name] = {tool: attributes_needed(tool, code) for tool in rebound & reached}
        return names


def skipped_note(step: Step, outcome: Outcome) -> str:
    why = STOPPED.get(outcome.limit) or f"failed ({outcome.error_text})"
    start = step.statement.text.strip().partition("\n")[0][:60].replace("`", "'")
    return f"In {step.place}, `{start}` {why} and was skipped. The rest still ran."


def syntax_note(cell: Cell, error: str) -> str:
    return f"{cell.place.capitalize()} has a syntax error and was skipped: {error}."


def steps_of(cells: Iterable[Cell]) -> list[Step]:
    return [
        Step(cell.place, statement)
        for cell in cells
        if cell.is_code
        for statement in parse(cell.text).statements
    ]


@functools.lru_cache(maxsize=8)
def _makers(statements: tuple[Statement, ...]) -> dict[str, list[Statement]]:
    imported = {name for each in statements if each.kind == "import" for name in each.binds}
    data = {n for each in statements if each.kind == "other" for n in each.binds}
    makers: dict[str, list[Statement]] = {}
    for statement in statements:
        changed = statement.touches | (passed_for_an_effect(statement) & data)
        for name in statement.binds | (changed - imported):
            makers.setdefault(name, []).append(statement)
    return makers


def _closure(names: set[str], statements: list[Statement]) -> tuple[set[str], set[Statement]]:
    """The names, with all that their values depend on, and the statements that make them."""
    makers = _makers(tuple(statements))
    needed, chosen, new = set(names), set(), set(names)
    while found := [each for name in new & makers.keys() for each in makers[name]]:
        chosen.update(found)
        new = set().union(*(each.uses for each in found)) - needed
        needed |= new
    return needed, chosen


def needed_for(names: Collection[str], steps: list[Step]) -> list[Step]:
    """Only the steps on which these names depend. Any may depend on a `*` import."""
    chosen = _closure({"*", *names}, [step.statement for step in steps])[1]
    return [step for step in steps if step.statement in chosen]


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
    needed = _closure({"*", *questions}.union(*(each.uses for each in own)), unchanged)[1]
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
