"""What can be read from an assignment's solution without running it."""

import ast
import functools
import itertools
import re
import sys

from autograder.course.layout import Assignment, refuse_quiz
from autograder.course.stubs import ChoiceKey, choice_in, is_closed, names_to_write, with_stubs
from autograder.errors import CourseError
from classkit.reading.cells import Cell
from classkit.reading.modules import add_modules
from classkit.reading.program import Program, Step, needed_for, steps_of
from classkit.reading.statements import Statement, parse

CELL = re.compile(r"(?m)^# ?%%(.*)\n")
MARKER = re.compile(r"(?im)^([ \t]*#[ \t#]*|[ \t]*)(begin|end)[ _-]+solution(?=[ \t#.:]*$)")


def refuse_imported(assignment: Assignment) -> None:
    if tool := assignment.settings.imported:
        raise CourseError(
            f"{assignment.id} was imported from {tool}, and this command needs an assignment with "
            f"a solution.py. Name the others, or use the notebooks in {assignment.sources}."
        )


def read_source(assignment: Assignment, name: str, *, optional: bool = False) -> str:
    """A marker counts in any letter case, since one that is missed would release a solution."""
    refuse_imported(assignment)
    refuse_quiz(assignment)
    path = assignment.sources / name
    try:
        text = "" if optional and not path.exists() else path.read_text(encoding="utf-8-sig")
        return MARKER.sub(lambda found: f"{found[1]}{found[2].upper()} SOLUTION", text)
    except (OSError, UnicodeError) as error:
        raise CourseError(
            f"{path} cannot be read ({getattr(error, 'strerror', error)}), and assignment "
            f"{assignment.id!r} needs it. Restore it, or take the assignment out of course.yml."
        ) from None


def cells_of(source: str) -> list[Cell]:
    """The cells of a notebook in the percent format."""
    before, *parts = CELL.split(source)
    is_code = parse(before).statements or parse(before).error
    cells = [("" if is_code else "[markdown]", before)] if before.strip() else []
    return [
        Cell(False, uncommented(text), f"cell {number}")
        if re.search(r"\[(markdown|md|raw)\]", options)
        else Cell(True, text, f"cell {number}")
        for number, (options, text) in enumerate(
            [*cells, *zip(parts[::2], parts[1::2], strict=True)], 1
        )
    ]


def module_of(file: str) -> str:
    """The name by which a file beside the notebook, or its folder, would be imported."""
    return re.split(r"[/.]", file)[0]


def uncommented(text: str) -> str:
    if quoted := re.fullmatch(r"\s*[rR]?(\"\"\"|''')(.*)\1\s*", text, re.DOTALL):
        return quoted[2]
    return re.sub(r"(?m)^# ?", "", text)


class Solution:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.cells = cells_of(read_source(assignment, "solution.py"))
        self.numbers_of_steps = functools.cache(self._numbers_of_steps)
        folder = assignment.sources / "files"
        self._files = [path.relative_to(folder).as_posix() for path in assignment.files]
        scripts = (name for name in self._files if name.endswith(".py"))
        sources = {name: read_source(assignment, f"files/{name}") for name in scripts}
        # The scripts beside the notebook in which students write answers.
        self.modules = {
            name[:-3]: code for name, code in sources.items() if "BEGIN SOLUTION" in code
        }
        for cell in self.cells:
            self._refuse_faults(f"{assignment.solution}, {cell.place}", cell.text * cell.is_code)
        for name, code in self.modules.items():
            self._refuse_faults(f"{folder / name}.py", code)
            if not name.isidentifier():
                raise CourseError(f"{folder / name}.py holds a solution. Move it into {folder}.")

    @staticmethod
    def _refuse_faults(place: str, code: str) -> None:
        if error := parse(code).error:
            raise CourseError(f"{place}: {error}.")
        if not is_closed(code):
            raise CourseError(f"{place}: close each ### BEGIN SOLUTION with ### END SOLUTION.")

    @property
    def given_files(self) -> list[str]:
        """The names of the files that students get just as they are."""
        return [name for name in self._files if name.removesuffix(".py") not in self.modules]

    @functools.cached_property
    def given_modules(self) -> set[str]:
        return set(map(module_of, self.given_files))

    @functools.cached_property
    def to_write(self) -> list[str]:
        """Every name that students write, in order, whether or not course.yml gives it points."""
        sources = [*self.modules.values(), *(cell.text for cell in self.cells if cell.is_code)]
        return list(dict.fromkeys(name for code in sources for name in names_to_write(code)))

    @functools.cached_property
    def module_questions(self) -> dict[str, list[str]]:
        return {
            name: list(dict.fromkeys(names_to_write(code))) for name, code in self.modules.items()
        }

    def module_stub(self, name: str) -> str:
        return with_stubs(self.modules[name], self.module_questions[name])

    @functools.cached_property
    def full_program(self) -> Program:
        program = Program(steps_of(self.cells))
        scripts = {name: [Cell(True, code, "the text")] for name, code in self.modules.items()}
        add_modules(program, scripts, self.module_questions)
        return program

    def only_defines(self, names: list[str]) -> bool:
        """Whether these are all functions, classes or constants, which need nothing else to run."""
        steps = [step for step in self.full_program.steps if step.statement.kind != "import"]
        last = {name: step.statement for step in steps for name in step.statement.binds}
        return all(name in last and last[name].kind == "definition" for name in names)

    def program(self, names: list[str], whole: bool) -> Program:
        steps = self.full_program.steps
        return Program(
            steps if whole else needed_for(names, steps), modules=self.full_program.modules
        )

    def _numbers_of_steps(self, question: str) -> range:
        """The numbers of its cell's steps. Nothing above them gives its answer away."""
        steps = self.full_program.steps
        written = {c.place for c in self.cells if c.is_code and question in names_to_write(c.text)}
        binders = [step for step in steps if question in step.statement.binds]
        first = next((step for step in binders if step.place in written), binders[0])
        own = [first] if first.module else [step for step in steps if step.place == first.place]
        return range(steps.index(own[0]), steps.index(own[-1]) + 1)

    def statements_for(self, question: str) -> list[Statement]:
        """Those of its cell."""
        return [self.full_program.steps[at].statement for at in self.numbers_of_steps(question)]

    def made_for(self, question: str) -> set[str]:
        """All the names that its cell sets."""
        return {name for each in self.statements_for(question) for name in each.binds}

    def first_steps(self, count: int) -> Program:
        return Program(self.full_program.steps[:count], modules=self.full_program.modules)

    def given_after(self, question: str) -> list[Step]:
        """The steps between its cell and the next question's."""
        start = self.numbers_of_steps(question).stop
        starts = (self.numbers_of_steps(name).start for name in self.to_write)
        return self.full_program.steps[
            start : min((at for at in starts if at >= start), default=None)
        ]

    def until_changed(self, question: str) -> Program | None:
        """All that comes before the next question, if the rest may change this one's value."""
        end = self.numbers_of_steps(question).stop + len(self.given_after(question))
        rest = (step.statement for step in self.full_program.steps[end:])
        may_change = any(question in each.binds | each.touches for each in rest)
        return self.first_steps(end) if may_change else None

    @functools.cached_property
    def libraries(self) -> tuple[str, ...]:
        """The modules that it imports, other than those that every sandbox has loaded."""
        imports = (
            s.statement.text for s in self.full_program.steps if s.statement.kind == "import"
        )
        names: list[str] = []
        for node in (ast.parse(text).body[0] for text in imports):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names += [start + alias.name for alias in getattr(node, "names", [])]
        own = set(map(module_of, self._files))
        usual = {*sys.stdlib_module_names, "numpy", "classkit", *own}
        return tuple(name for name in names if name.partition(".")[0] not in usual)

    def choice(self, name: str) -> ChoiceKey | None:
        for above, cell in itertools.pairwise(self.cells):
            if cell.is_code and not above.is_code and name in names_to_write(cell.text):
                return choice_in(above.text, cell.text, name)
        return None
