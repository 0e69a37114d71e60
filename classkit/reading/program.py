"""A submission's statements as a program, and what each of its names depends on."""

import functools
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import chain, takewhile
from typing import NamedTuple

from classkit.calling import Outcome
from classkit.reading.cells import Cell
from classkit.reading.statements import Statement, parse
from classkit.reading.usage import (
    FILE_READERS,
    FILE_WRITERS,
    attributes_needed,
    banned_call,
    files_named_in,
    imported_as,
    is_spelt_in,
    names_read,
    passed_for_an_effect,
    variables_read,
)

# As in `order = sorted` or `solve = np.linalg.solve`.
RENAMING = re.compile(r"\w+ *= *[\w.]+")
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

    def statements_shaping(self, name: str, questions: Collection[str]) -> list[Statement]:
        """What may shape a value, as in drawing a plot: all from its cell to the next answer."""
        if not any(step.statement.kind == "other" for step in self.binders_of(name)[-1:]):
            return []
        others, below = {*questions} - {name}, self.statements[len(self._above_cell(name)) :]
        return list(takewhile(lambda each: others.isdisjoint(each.binds), below))

    def is_as_given(self, name: str, questions: Collection[str]) -> bool:
        """Whether only the handout makes it, as with the `ax` of a plot that nobody has drawn."""
        binders = [step.statement for step in self.binders_of(name)]
        own = (*binders, *self.statements_shaping(name, questions))
        return bool(binders) and all(each.text in self.given for each in own)

    def near_miss(self, name: str, questions: Collection[str]) -> str:
        """A name of the student's own that looks like this one, which they never made."""
        if self.binders_of(name):
            return ""
        own = {n for each in self.statements if each.text not in self.given for n in each.binds}
        spelt = {each.lower(): each for each in sorted(own - {*questions})}
        return "".join(spelt[each] for each in get_close_matches(name.lower(), spelt, 1, 0.85))

    def reach(self, name: str, *others: str) -> set[str]:
        """Every other name that these may use: through helpers, changes in place or files.

        It errs towards more, and so decides what must run and what may be stood in for.
        """
        found, makers = closure({name, *others}, self.statements)
        run = (each for each in makers if each.kind == "other")
        if not FILE_READERS.isdisjoint(found) or any(map(files_named_in, run)):
            found = closure(found | self._used_in_saving(), self.statements)[0]
        return found - {name}

    def _used_in_saving(self) -> set[str]:
        """By the statements that may write a file, if only through a function that is blank."""
        code = [each for each in self.statements if each.kind == "definition"]
        paths = set().union(*(each.binds for each in filter(files_named_in, self.statements)))
        return {
            name
            for each in self.statements
            if each.kind == "other"
            if ((files_named_in(each) or each.uses & paths) and not each.binds)
            or not FILE_WRITERS.isdisjoint(closure({*each.uses}, code)[0])
            for name in each.uses
        }

    def builds_on(self, name: str) -> set[str]:
        """The variables and attributes that its own text leads to, with no change in place."""
        return self._read_behind(name, names_read)

    def answers_behind(self, name: str, questions: Collection[str]) -> set[str]:
        """The questions among those, without the `mean` of `x.mean()`. Feedback names these."""
        own = {*questions}.union(*(each.binds for each in self.statements))
        own.difference_update(*self.modules.values())

        def read(statement: Statement) -> frozenset[str]:
            # Few statements need their syntax tree, which is slow to make.
            in_doubt = {each for each in statement.uses & own if f".{each}" in statement.text}
            return names_read(statement) - (in_doubt and in_doubt - variables_read(statement))

        return self._read_behind(name, read).intersection(questions)

    def _read_behind(self, name: str, read: Callable[[Statement], frozenset[str]]) -> set[str]:
        own = (read(step.statement) for step in self.work_on(name))
        plain = [each._replace(touches=frozenset(), uses=read(each)) for each in self.statements]
        return closure({name}.union(*own), plain)[0] - {name}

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
        if not (named := [entry for entry in banned if is_spelt_in(entry, text)]):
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
            or RENAMING.fullmatch(each.text)
            or (is_value and (each.binds or place in cells))
        ]
        return banned_call(named, closure({name}, own)[1], statements, libraries=is_value)

    def names(self, forms: dict[str, str], banned: Sequence[str]) -> Names:
        statements = self.statements
        needed = closure(set(forms), statements)[0]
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
            reached, makers = closure({name}, statements)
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


def closure(names: set[str], statements: list[Statement]) -> tuple[set[str], set[Statement]]:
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
    chosen = closure({"*", *names}, [step.statement for step in steps])[1]
    return [step for step in steps if step.statement in chosen]
