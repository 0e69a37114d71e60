"""What the readers of nbgrader's and otter's assignments share, and the draft that they give."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.course.imported import BUILT, Built
from autograder.course.layout import files_under
from autograder.errors import CourseError, needs_extra

# Beside an unpacked otter zip: the author's versions of the scripts that students write.
STUDENT_FILES = "student-files"
# And the handout that otter made with it.
HANDOUT = "otter-handout"


@dataclass
class Draft:
    # As the notebooks give it, before the solution has been run.
    built: Built
    # What the tool itself makes for students, by file name.
    handouts: dict[str, bytes]
    warnings: Sequence[str] = ()


def file_names_in(folder: Path) -> list[str]:
    found = (path.relative_to(folder).as_posix() for path in files_under(folder, folder))
    return [name for name in found if name != BUILT]


def read_notebook(path: Path) -> Any:
    """With no id made up for a cell that has none, so that two builds agree."""
    data = path.read_bytes()
    with needs_extra("nbgrader" if b'"nbgrader"' in data else "otter"):
        import nbformat

    try:
        saved = json.loads(data)
        notebook = nbformat.convert(nbformat.reader.reads(json.dumps(saved)), 4)
        for number, cell in enumerate(notebook.cells, 1):
            if not (isinstance(cell.get("source"), str) and "cell_type" in cell):
                raise CourseError(f"{path}, cell {number}: it is damaged. Save it from Jupyter.")
            cell.setdefault("metadata", nbformat.NotebookNode())
    except (ValueError, AttributeError, LookupError, TypeError, nbformat.ValidationError) as error:
        raise CourseError(
            f"{path} is not a whole notebook ({error!s:.100}). Save it again from Jupyter."
        ) from None
    language = notebook.metadata.get("kernelspec", {}).get("language") or "python"
    if "python" not in language.lower():
        raise CourseError(f"{path} is written in {language}. Only Python can be graded.")
    return notebook


def as_bytes(notebook: Any) -> bytes:
    return (json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()


def without_markers(solution: str) -> str:
    return re.sub(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?", "", solution).strip()


def lasting_id(cell: Any) -> str:
    """Some tools number the cells afresh whenever they save, so a short id means nothing."""
    return name if len(name := str(cell.get("id", ""))) > 5 else ""


def as_id(name: object) -> str:
    return re.sub(r"[^\w.-]+", "_", str(name), flags=re.ASCII).strip(".-") or "_"


def mentioned(names: Iterable[str], text: str, folder: Path) -> list[str]:
    """The files that this text names or imports, and those that its scripts do in turn."""
    waiting = list(names)
    found: list[str] = []

    def is_named(name: str) -> bool:
        top = name.partition("/")[0]
        if top in text and top == name:
            return True
        module = re.escape(top.removesuffix(".py"))
        as_import = rf"\b(from|import) +([\w., ]+, *)?{module}\b" if name.endswith(".py") else "$^"
        as_folder = rf"""[\"'(/]{re.escape(top)}\\?[/\"']""" if top != name else "$^"
        return bool(re.search(f"{as_import}|{as_folder}", text))

    while text:
        new = [name for name in waiting if is_named(name)]
        waiting, found = [name for name in waiting if name not in new], found + new
        text = "\n".join(
            (folder / name).read_text("utf-8", "replace") for name in new if name.endswith(".py")
        )
    return sorted(found)


def all_text_of(notebook: Any) -> str:
    return "\n".join(cell.source for cell in notebook.cells)
