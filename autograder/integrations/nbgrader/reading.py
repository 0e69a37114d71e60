"""Read an nbgrader assignment, and make its handouts, with nbgrader's own code."""

import contextlib
import copy
import logging
import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbgrader
from nbgrader import preprocessors, utils
from nbgrader.nbgraderformat import MetadataValidator
from traitlets.config.loader import Config, PyFileConfigLoader

from autograder.course.imported import Built, ImportedCase, Manual, Sheet, Slot, Test
from autograder.errors import CourseError
from autograder.integrations.importing.drafts import (
    Draft,
    as_bytes,
    as_id,
    file_names_in,
    lasting_id,
    read_notebook,
    without_markers,
)
from autograder.integrations.importing.mistyped_markers import ends_unbegun, left_by_nbgrader

# The folder, among an assignment's sources, for what lay at the top of the nbgrader course.
FROM_COURSE = "nbgrader-course"
CONFIG, AUTOTESTS = "nbgrader_config.py", "autotests.yml"
USUAL_AUTOTESTS = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide" / AUTOTESTS
# As in `nbgrader generate_assignment`, less its database.
RELEASE = (
    *("LockCells", "ClearSolutions", "ClearOutput", "ComputeChecksums"),
    *("ClearHiddenTests", "ClearMarkScheme", "ComputeChecksums"),
)
QUIET = logging.Logger("nbgrader", logging.CRITICAL)


def _config(folder: Path) -> Any:
    if not (folder / CONFIG).is_file():
        return Config()
    try:
        return PyFileConfigLoader(CONFIG, str(folder), log=QUIET).load_config()
    except Exception as error:
        raise CourseError(f"{folder / CONFIG} fails: {error!r}. Fix it, or move it away.") from None


def _header_and_footer(config: Any) -> list[str]:
    return [str(config.IncludeHeaderFooter.get(name, "")) for name in ("header", "footer")]


def files_from_course(folder: Path) -> dict[str, Path]:
    """What an assignment in this folder takes from the course around it."""
    above = (folder, *folder.parents[:2])
    roots = (up for up in above if (up / CONFIG).is_file() or (up / AUTOTESTS).is_file())
    if (root := next(roots, None)) is None:
        return {}
    paths = [root / name for name in (CONFIG, AUTOTESTS, *_header_and_footer(_config(root)))]
    return {f"{FROM_COURSE}/{path.name}": path for path in paths if path.is_file()}


def read_nbgrader(folder: Path) -> Draft:
    names, config = file_names_in(folder), _config(folder / FROM_COURSE)
    notebooks = [name for name in names if name.endswith(".ipynb") and "/" not in name]
    private = (f"{FROM_COURSE}/", CONFIG, AUTOTESTS)
    files = [name for name in names if name not in notebooks and not name.startswith(private)]
    draft = Draft(Built([], files), {})
    for name in notebooks:
        source, own = _source(folder / name, config)
        handout = _released(folder / name, source, own, config)
        draft.built.sheets.append(_sheet(name, source, handout, config))
        draft.handouts[name] = as_bytes(handout)
    questions: list[tuple[Sheet, Any]] = [
        (s, each) for s in draft.built.sheets for each in (*s.tests, *s.manual)
    ]
    uses = Counter(each.id for _, each in questions)
    for sheet, each in questions:
        if uses[each.id] > 1:
            each.id = as_id(f"{Path(sheet.name).stem}.{each.id}")
    return draft


def _source(path: Path, config: Any) -> tuple[Any, int]:
    """The notebook with its header, footer and generated tests, and where its own cells begin."""
    notebook = read_notebook(path)
    seen: dict[str, int] = {}
    for number, cell in enumerate(notebook.cells, 1):
        if "nbgrader" not in cell.metadata:
            continue
        with _in_cell(path, number):
            validator = MetadataValidator()
            validator.log = QUIET
            validator.validate_cell(validator.upgrade_cell_metadata(cell))
        if name := cell.metadata.get("nbgrader", {}).get("grade_id"):
            if name in seen:
                raise CourseError(
                    f"{path}, cell {number}: cell {seen[name]} has the id {name!r} too. Change one."
                )
            seen[name] = number
    header: list[Any]
    footer: list[Any]
    header, footer = (
        read_notebook(path.parent / FROM_COURSE / Path(name).name).cells if name else []
        for name in _header_and_footer(config)
    )
    notebook.cells = [*header, *notebook.cells, *footer]
    generator = preprocessors.InstantiateTests(config=config, log=QUIET)
    if any(generator.autotest_delimiter in c.source for c in notebook.cells if utils.is_grade(c)):
        notebook = _with_autotests(path, notebook, generator)
    return notebook, len(header)


def _with_autotests(path: Path, notebook: Any, generator: Any) -> Any:
    """nbgrader runs the solution in a kernel of its own, here beside a copy of its files."""
    places = (path.parent / AUTOTESTS, path.parent / FROM_COURSE / AUTOTESTS, USUAL_AUTOTESTS)
    kernel = notebook.metadata.get("kernelspec")
    notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(path.parent, scratch, dirs_exist_ok=True)
        shutil.copyfile(next(filter(Path.exists, places)), Path(scratch, AUTOTESTS))
        each_cell = generator.preprocess_cell

        def in_cell(cell: Any, resources: Any, index: int) -> Any:
            try:
                with _in_cell(path, index + 1):
                    return each_cell(cell, resources, index)
            except CourseError:
                generator.kc.shutdown()
                raise

        generator.preprocess_cell = in_cell
        with _without_stderr():
            notebook, _ = generator.preprocess(notebook, {"metadata": {"path": scratch}})
    notebook.metadata["kernelspec"] = kernel or notebook.metadata["kernelspec"]
    return notebook


@contextlib.contextmanager
def _without_stderr() -> Iterator[None]:
    """A kernel inherits it, and greets it with warnings that are no concern of the author's."""
    usual = os.dup(2)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(usual, 2)
        os.close(usual)


@contextlib.contextmanager
def _in_cell(path: Path, number: int) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        why = getattr(error, "message", "") or str(error) or "nbgrader cannot read it"
        why = f"{error.ename}: {error.evalue}" if hasattr(error, "evalue") else why  # type: ignore[attr-defined]
        raise CourseError(f"{path}, cell {number}: {why:.300}. Fix that in Jupyter.") from None


def _released(path: Path, source: Any, first: int, config: Any) -> Any:
    clearer = preprocessors.ClearSolutions(config=config)
    stub = clearer.code_stub.get("python", "").partition("\n")[0]
    answers = [c.source for c in source.cells if c.cell_type == "code" and utils.is_solution(c)]
    is_solved = any(
        stub not in text or clearer.begin_solution_delimeter in text for text in answers
    )
    if answers and stub and not is_solved:
        raise CourseError(f"{path} holds no solutions. Import the one under source/ instead.")
    handout = copy.deepcopy(source)
    handout.metadata.pop("celltoolbar", None)
    for name in RELEASE:
        step = getattr(preprocessors, name)(config=config, log=QUIET)
        for at, cell in enumerate(handout.cells):
            with _in_cell(path, at + 1 - first):
                handout.cells[at], _ = step.preprocess_cell(cell, {"language": "python"}, at)
    hider = preprocessors.ClearHiddenTests(config=config)
    pairs = (
        (hider.begin_test_delimeter, hider.end_test_delimeter),
        (clearer.begin_solution_delimeter, clearer.end_solution_delimeter),
    )
    for number, (cell, given) in enumerate(
        zip(source.cells, handout.cells, strict=True), 1 - first
    ):
        ends = (end for begin, end in pairs if ends_unbegun(cell.source, given.source, begin, end))
        if found := left_by_nbgrader(given.source) or next(ends, ""):
            raise CourseError(
                f"{path}, cell {number}: nbgrader overlooks `{found}`, so students would see what "
                f"it is meant to hide. Check both markers, as in `### {pairs[0][0]}` and "
                f"`### {pairs[0][1]}`."
            )
    return handout


def _hidden_lines(source: str, config: Any) -> list[int]:
    marks, lines, inside = preprocessors.ClearHiddenTests(config=config), [], False
    for number, line in enumerate(source.split("\n"), 1):
        inside = marks.begin_test_delimeter in line or (
            inside and marks.end_test_delimeter not in line
        )
        lines += [number] * inside
    return lines


def _sheet(name: str, source: Any, handout: Any, config: Any) -> Sheet:
    sheet = Sheet(name, [])
    # The answers since the last test, or those of that test if there have been none.
    answers: list[int] = []
    is_tested = False
    for number, (cell, given) in enumerate(zip(source.cells, handout.cells, strict=True)):
        is_code, flags = cell.cell_type == "code", cell.metadata.get("nbgrader", {})
        slot = Slot(is_code, given.source, "given", "", flags.get("grade_id", ""), lasting_id(cell))
        sheet.slots.append(slot)
        question, points = as_id(slot.grade_id), float(flags.get("points") or 0)
        if utils.is_solution(cell):
            slot.role, slot.solution = "answer", cell.source
            if is_code:
                answers, is_tested = [number] if is_tested else [*answers, number], False
        elif utils.is_grade(cell) and is_code:
            slot.role, is_tested = "test", True
            case = ImportedCase(
                points, "cell", cell.source, hidden_lines=_hidden_lines(cell.source, config)
            )
            case.hidden = bool(case.hidden_lines) and not re.search(r"(?m)^\s*[^#\s]", given.source)
            sheet.tests.append(Test(question, number, [case], answers=answers))
            continue
        elif utils.is_locked(cell):
            slot.role = "locked"
        if utils.is_task(cell):
            scheme = cell.source if cell.source != given.source else ""
            sheet.manual.append(Manual(question, points, [number], given.source, scheme))
        elif utils.is_grade(cell):
            above = [each.text for each in sheet.slots[-2:-1] if not each.is_code]
            model = without_markers(cell.source)
            model = f"```python\n{model}\n```" if is_code else model
            sheet.manual.append(Manual(question, points, [number], "".join(above), model))
    return sheet
