"""Warn of what works on a student's computer, and would not in the grader."""

import types
from collections.abc import Iterable, Iterator
from typing import Any

from classkit.public import PublicChecks
from classkit.reading.cells import Cell
from classkit.reading.modules import written_scripts
from classkit.reading.needs import libraries_among, outside_names, spelt, statements_behind
from classkit.reading.program import Program, steps_of
from classkit.selfcheck import program_behind
from classkit.versions import COMPANIONS, DROPPED, LIBRARIES, NEWER, OLDEST_PYTHON


def _problems(names: set[str], usual: set[str]) -> Iterator[str]:
    for library in sorted(libraries_among(names) - usual):
        yield (
            f"imports `{library}`, which is not one of the grader's libraries. "
            "Do without it or, if it is a file of your own, hand that file in too."
        )
    for name in sorted(names & DROPPED.keys()):
        library = name.partition(".")[0]
        yield (
            f"uses {spelt(name)}, which the grader's {library} {LIBRARIES[library]} "
            f"no longer has. Write `{DROPPED[name]}`."
        )
    for name in sorted(names & NEWER.keys()):
        needed, oldest = ("{}.{}".format(*each) for each in (NEWER[name], OLDEST_PYTHON))
        yield (
            f"uses {spelt(name)}, which needs Python {needed}. The grader may have "
            f"only {oldest}, so do without it."
        )


def _warnings(needs: dict[str, set[str]], usual: set[str]) -> list[str]:
    """Each is said once, of the first answer that it concerns. Later ones may just call that."""
    first: dict[str, str] = {}
    for question, names in needs.items():
        for problem in _problems(names, usual):
            first.setdefault(problem, question)
    return [f"`{question}` {problem}" for problem, question in first.items()]


def _usual(public: PublicChecks) -> set[str]:
    """A grader has whatever its handout imports."""
    imports = (s.statement for s in steps_of(public.handout) if s.statement.kind == "import")
    return {*LIBRARIES, *COMPANIONS, *public.modules, *libraries_among(outside_names(imports))}


def warnings_for_file(public: PublicChecks, program: Program) -> list[str]:
    needs = {name: outside_names(statements_behind(program, name)) for name in public.questions}
    return _warnings(needs, _usual(public) | program.modules.keys())


def warnings_for_notebook(
    public: PublicChecks, questions: Iterable[str], scope: dict[str, Any]
) -> list[str]:
    history = scope["In"] if isinstance(scope.get("In"), list) else []
    usual = _usual(public) | written_scripts(steps_of(Cell(True, c, "") for c in history)).keys()
    needs = {}
    for name in questions:
        home = getattr(scope.get(name), "__globals__", scope)
        modules = {key: m.__name__ for key, m in home.items() if isinstance(m, types.ModuleType)}
        statements = statements_behind(program_behind(public, name, scope), name)
        needs[name] = outside_names(statements, modules)
    return _warnings(needs, usual)
