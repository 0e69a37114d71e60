"""Among the files that were handed in, find the one that holds this assignment's answers."""

import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.course.layout import Assignment, Course
from autograder.intake.submission import File
from classkit.reading.cells import Cell, Unreadable, read_cells
from classkit.reading.program import Program, plan, steps_of

MOST_MODULE_STATEMENTS, MOST_MODULES = 200, 10
OWN_MODULE = (
    "exec({source!r}, vars(__import__('sys').modules.setdefault("
    "{name!r}, __import__('types').ModuleType({name!r}))))"
)


class Work(NamedTuple):
    file: str
    cells: list[Cell]
    program: Program


def _other_assignment(course: Course, assignment: Assignment, cells: list[Cell]) -> str:
    """The assignment that these cells belong to, if it is plainly not this one."""
    names = {name for step in steps_of(cells) for name in step.statement.binds}
    shares = {
        other: len(names & settings.questions.keys()) / len(settings.questions)
        for other, settings in course.settings.assignments.items()
    }
    likeliest = max(shares, key=shares.__getitem__)
    # Another assignment may share a name or two with this one, or have them as helpers.
    return likeliest if shares[assignment.id] < 0.35 and shares[likeliest] >= 0.5 else ""


def _read(course: Course, assignment: Assignment, handout: list[Cell], file: File) -> Work:
    cells = read_cells(file.name, file.data)
    if other := _other_assignment(course, assignment, cells):
        raise Unreadable(f"It holds the assignment {other!r}, not {assignment.id!r}.")
    return Work(file.name, cells, plan(cells, assignment.points, handout))


def _with_own_modules(readable: list[Work]) -> list[Work]:
    """A script that another file imports is part of that file's work, and no rival to it."""
    scripts = {
        PurePosixPath(work.file).stem: work for work in readable if work.file.endswith(".py")
    }
    imported = set()
    # Scripts come first, since one may import another.
    for work in sorted(readable, key=lambda work: work not in scripts.values()):
        imports = "\n".join(
            s.statement.text for s in work.program.steps if s.statement.kind == "import"
        )
        for name, script in scripts.items():
            named = name.isidentifier() and re.search(rf"(?m)^(from|import) {name}\b", imports)
            # A script called numpy.py is not what `import numpy` means.
            if named and script is not work and not find_spec(name):
                work.program.steps[:0] = steps_of(
                    Cell(
                        True, OWN_MODULE.format(name=name, source=step.statement.text), script.file
                    )
                    for step in script.program.steps[:MOST_MODULE_STATEMENTS]
                )
                imported.add(script.file)
    return [work for work in readable if work.file not in imported] or readable


def choose_work(
    course: Course, assignment: Assignment, handout: list[Cell], files: Sequence[File]
) -> Work:
    """Raises Unreadable if there is none, or if a person has to choose."""
    readable, refused, damaged = [], [], False
    for file in files:
        try:
            readable.append(_read(course, assignment, handout, file))
        except Unreadable as why:
            refused.append(f"{file.name} could not be graded. {why}")
            damaged |= file.name.lower().endswith((".ipynb", ".py"))
    readable = _with_own_modules(readable) if 1 < len(readable) <= MOST_MODULES else readable
    if len(readable) == 1 and not refused:
        return readable[0]
    versions: dict[tuple[str, ...], Work] = {}
    # A notebook and its export are one piece of work. The notebook is kept.
    for work in sorted(readable, key=lambda work: not work.file.lower().endswith(".ipynb")):
        sources = tuple("".join(work.program.source_of(name).split()) for name in assignment.points)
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
        raise Unreadable(" ".join(refused[:5]))
    if not readable:
        raise Unreadable("No file was handed in.")
    return readable[0]
