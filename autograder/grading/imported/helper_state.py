"""What a helper module remembers between calls. A test and the notebook must share it."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.course.imported import Built
from autograder.grading.fingerprint import libraries_imported
from classkit.reading.cells import script_cells
from classkit.reading.program import steps_of
from classkit.reading.statements import CHANGING_METHODS

JUDGES = re.compile(r"assert|AssertionError|\bdef _*(test|check_answer)|TestCase|\.fail\(")
CHANGES = (
    r"\bglobal [\w, ]*\b{0}\b|\b{0}(\[.*\]|\.\w+)+ *[-+*/|]?=(?!=)"
    rf"|\b{{0}}(\[.*\])?\.({'|'.join(sorted(CHANGING_METHODS))}|setdefault)\("
)


def state_in_helpers(built: Built, folder: Path) -> dict[str, set[str]]:
    """For each helper that the notebook imports, the names that must be looked up beside it."""
    cells = (slot for sheet in built.sheets for slot in sheet.slots if slot.role != "test")
    imported = libraries_imported("\n".join(c.text + "\n" + c.solution for c in cells).encode())
    paths = {name: folder / f"{name}.py" for name in imported if f"{name}.py" in built.files}
    found = {name: _stateful(path.read_text("utf-8", "replace")) for name, path in paths.items()}
    return {name: names for name, names in found.items() if names}


def _stateful(source: str) -> set[str]:
    """The values that its functions change, and the functions that use them and judge nothing."""
    statements = [step.statement for step in steps_of(script_cells(source))]
    functions = [each for each in statements if each.text.startswith("def ")]
    values = {
        n for each in statements if each.kind != "import" for n in each.binds if n.isidentifier()
    }
    found = {n for n in values if any(re.search(CHANGES.format(n), f.text) for f in functions)}
    usable = [each for each in functions if not JUDGES.search(each.text)]
    while more := {n for each in usable if each.uses & found for n in each.binds} - found:
        found |= more
    return found


def sharing_state(ours: ModuleType, names: Collection[str], theirs: Callable[[], Any]) -> Any:
    """The helper as a test sees it: those names are the notebook's, and the rest are ours."""

    def owner(name: str) -> Any:
        return theirs() if name in names else ours

    class Helper:
        def __getattribute__(self, name: str) -> Any:
            return getattr(owner(name), name)

        def __setattr__(self, name: str, value: Any) -> None:
            setattr(owner(name), name, value)

        def __delattr__(self, name: str) -> None:
            delattr(owner(name), name)

    return Helper()
