"""Among the files that were handed in, find the one that holds this assignment's answers."""

from collections.abc import Sequence
from typing import NamedTuple

from autograder.course.layout import Assignment, Course
from autograder.course.solution import Solution
from autograder.errors import CourseError
from autograder.grading.missing_libraries import names_a_library
from autograder.intake.submission import File, script_name
from classkit.reading.cells import Cell, OtherAssignment, Unreadable, read_cells, trimmed_lines
from classkit.reading.modules import add_modules, imported_by
from classkit.reading.needs import statements_behind
from classkit.reading.plan import plan
from classkit.reading.program import Program, steps_of

MOST_MODULES = 10


class Given(NamedTuple):
    """What students were given."""

    questions: list[str]
    handout: list[Cell]
    # Whether all of the handout's statements run, and not only those that the answers use.
    whole: bool
    # The modules in which they write answers: the stub's cells, and the questions.
    stubs: dict[str, list[Cell]]
    modules: dict[str, list[str]]
    # The other scripts and notebooks beside the handout.
    other_files: set[bytes]

    @classmethod
    def of(
        cls, solution: Solution, handout: list[Cell], questions: list[str], whole: bool
    ) -> "Given":
        stubs = {
            name: [Cell(True, solution.module_stub(name), "the stub")] for name in solution.modules
        }
        folder = solution.assignment.sources / "files"
        scripts = (name for name in solution.given_files if name.endswith((".py", ".ipynb")))
        other_files = {(folder / name).read_bytes() for name in scripts}
        return cls(questions, handout, whole, stubs, solution.module_questions, other_files)


def given_for(assignment: Assignment) -> Given:
    """Enough to say which answers a submission holds, with none of the solution run."""
    return Given.of(Solution(assignment), read_handout(assignment), list(assignment.points), False)


def read_handout(assignment: Assignment) -> list[Cell]:
    try:
        return read_cells(assignment.handout.name, assignment.handout.read_bytes())
    except (OSError, Unreadable):
        raise CourseError(
            f"{assignment.handout} is missing or damaged. Run `autograder build {assignment.id}`."
        ) from None


class Work(NamedTuple):
    file: str
    cells: list[Cell]
    program: Program


def _other_assignment(course: Course, assignment: Assignment, cells: list[Cell]) -> str:
    """The assignment that these cells belong to, if it is plainly not this one."""
    names = {name for step in steps_of(cells) for name in step.statement.binds}
    shares = {
        other: len(names & settings.questions.keys()) / max(len(settings.questions), 1)
        for other, settings in course.settings.assignments.items()
        if not settings.quiz
    }
    likeliest = max(shares, key=shares.__getitem__)
    # Another assignment may share a name or two with this one, or have them as helpers.
    return likeliest if shares[assignment.id] < 0.35 and shares[likeliest] >= 0.5 else ""


def _read(course: Course, assignment: Assignment, given: Given, file: File) -> Work:
    cells = read_cells(file.name, file.data)
    if other := _other_assignment(course, assignment, cells):
        raise OtherAssignment(f"It holds the assignment {other!r}, not {assignment.id!r}.")
    return Work(file.name, cells, plan(cells, given.questions, given.handout, given.whole))


def _module_name(work: Work, given: Given) -> str:
    """The name under which a script is imported. Empty if it cannot be."""
    if (stem := script_name(work.file)) in given.modules:
        return stem
    return stem if stem.isidentifier() and not names_a_library(stem) else ""


def _with_modules(readable: list[Work], given: Given) -> list[Work]:
    """A script that another file imports is part of that file's work, and no rival to it."""
    if not readable or (not given.modules and not 1 < len(readable) <= MOST_MODULES):
        for work in readable:
            add_modules(work.program, {}, {})
        return readable
    scripts: dict[str, Work] = {}
    for work in readable[: 10 * MOST_MODULES]:
        name = _module_name(work, given)
        if name and scripts.setdefault(name, work).cells != work.cells and name in given.modules:
            raise Unreadable(
                f"{scripts[name].file} and {work.file} differ. Hand in the one that should count."
            )
    imported = {*given.modules}
    for work in readable:
        imported.update(
            imported_by(work.program.steps, [n for n in scripts if scripts[n] is not work])
        )
    mains = [work for work in readable if _module_name(work, given) not in imported]
    if not mains:
        # Only modules were handed in, so the notebook is as it was given.
        program = plan(given.handout, given.questions, given.handout, given.whole)
        mains = [readable[0]._replace(program=program)] if given.modules else readable
    cells = given.stubs | {name: work.cells for name, work in scripts.items() if name in imported}
    for work in mains:
        add_modules(work.program, cells, given.modules)
    return mains


def _answer_in(program: Program, name: str) -> frozenset[tuple[str, ...]]:
    """The code of an answer and of its helpers. Empty if there is no answer."""
    if not (source := program.source_of(name)):
        return frozenset()
    helpers = (each.text for each in statements_behind(program, name) if each.kind == "definition")
    return frozenset(map(trimmed_lines, (source, *helpers)))


def choose_work(
    course: Course, assignment: Assignment, given: Given, files: Sequence[File]
) -> Work:
    """Raises Unreadable if there is none, or if a person has to choose."""
    readable, refused, damaged = [], [], False
    refusal = Unreadable
    for file in files:
        if given.other_files and file.data in given.other_files:
            continue
        try:
            readable.append(_read(course, assignment, given, file))
        except Unreadable as why:
            refused.append(f"{file.name} could not be graded. {why}")
            if isinstance(why, OtherAssignment):
                refusal = OtherAssignment
            damaged |= file.name.lower().endswith((".ipynb", ".py"))
    readable = _with_modules(readable, given)
    if len(readable) == 1 and not refused:
        return readable[0]
    versions: dict[tuple[object, ...], Work] = {}
    # A notebook and its export are one piece of work. The notebook is kept.
    for work in sorted(readable, key=lambda work: not work.file.lower().endswith(".ipynb")):
        sources = tuple(_answer_in(work.program, name) for name in assignment.points)
        if any(sources) or work.program.broken:
            versions.setdefault(sources, work)
    # A scratch file with an answer or two is no rival to the whole work.
    most = max((sum(map(bool, sources)) for sources in versions), default=0)
    versions = {key: work for key, work in versions.items() if 3 * sum(map(bool, key)) >= most}
    if len(versions) > 1:
        names = " and ".join(work.file for work in versions.values())
        raise Unreadable(f"{names} hold different answers. Hand in the one that should count.")
    if versions:
        return next(iter(versions.values()))
    # A blank handout beside a damaged notebook is no reason for a zero.
    if refused and (damaged or not readable):
        raise refusal(" ".join(refused[:5]))
    if not readable:
        raise Unreadable("No file was handed in.")
    return readable[0]
