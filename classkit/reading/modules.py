"""Scripts beside the notebook run before it, statement by statement, as modules."""

import re
import sys
from collections.abc import Iterable, Mapping

from classkit.reading.cells import Cell, script_cells
from classkit.reading.plan import plan
from classkit.reading.program import Program, Step
from classkit.reading.statements import magic_in, tree_of
from classkit.versions import COMPANIONS, LIBRARIES

WRITEFILE = re.compile(r"""\s*(-a\s+|--append\s+)?["']?(?:\./|/content/)?(\w+)\.py["']?\s*""")
# A script called numpy.py is not what `import numpy` means.
LIBRARY_NAMES = {*sys.stdlib_module_names, *LIBRARIES, *COMPANIONS}


def written_scripts(steps: Iterable[Step]) -> dict[str, list[Cell]]:
    """The scripts that a notebook saves with `%%writefile`, as they are at its end."""
    texts: dict[str, str] = {}
    for step in (step for step in steps if "run_cell_magic" in step.statement.uses):
        match magic_in(tree_of(step.statement).body[0]):
            case ["writefile" | "file", line, text] if target := WRITEFILE.fullmatch(line):
                texts[target[2]] = (texts.get(target[2], "") if target[1] else "") + text
    return {name: script_cells(text) for name, text in texts.items() if name not in LIBRARY_NAMES}


def imported_by(steps: Iterable[Step], names: Iterable[str]) -> list[str]:
    code = "\n".join(step.statement.text for step in steps if "import" in step.statement.text)
    return [name for name in names if re.search(rf"(?m)^ *(from|import) {name}\b", code)]


def add_modules(
    program: Program, scripts: Mapping[str, list[Cell]], questions: Mapping[str, list[str]]
) -> None:
    """Put in front those `scripts` that the program imports, or that have `questions` to answer.

    A script that the program writes for itself replaces one of the same name, as it does on disk.
    """
    steps: list[Step] = []
    scripts = {**scripts, **written_scripts(program.steps)}

    def add(name: str) -> None:
        if name in program.modules:
            return
        program.modules[name] = questions.get(name, [])
        placed = [Cell(c.is_code, c.text, f"{c.place} of {name}.py") for c in scripts[name]]
        module = plan(placed, program.modules[name], [])
        for other in imported_by(module.steps, scripts):
            add(other)
        steps.extend(step._replace(module=name) for step in module.steps)
        program.notes += module.notes
        program.broken |= module.broken

    for name in [*imported_by(program.steps, scripts), *questions]:
        add(name)
    program.steps[:0] = steps
