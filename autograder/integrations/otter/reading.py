"""Read an otter master notebook, or what otter made of one, with otter's own code."""

import contextlib
import copy
import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from otter.assign.assignment import Assignment
from otter.assign.blocks import (
    BlockType,
    extract_all_fenced_otter_cells,
    get_cell_config,
    is_assignment_config_cell,
    is_block_boundary_cell,
)
from otter.assign.notebook_transformer import NotebookTransformer
from otter.assign.question_config import QuestionConfig
from otter.assign.solutions import ANSWER_CELL_TAG, SOLUTION_CELL_TAG, strip_solutions_and_output
from otter.assign.tests_manager import AssignmentTestsManager
from otter.nbmeta_config import NBMetadataConfig
from otter.test_files import create_test_file

from autograder.course.imported import Built, ImportedCase, Manual, Sheet, Slot, Test
from autograder.errors import CourseError
from autograder.grading.imported.planning import CHECK
from autograder.integrations.importing.drafts import (
    HANDOUT,
    STUDENT_FILES,
    Draft,
    all_text_of,
    as_bytes,
    as_id,
    file_names_in,
    lasting_id,
    mentioned,
    read_notebook,
)
from autograder.integrations.importing.mistyped_markers import left_by_otter, meant_to_hide

CONFIG = "otter_config.json"
# Marks each cell with its number and its question while otter rearranges them.
ORIGIN = "autograder_origin"
UNWRITTEN = re.compile(r"(?m)(^\s*|[=(,] *|return +)\.\.\.\s*([),#]|$)")
LISTS_OF_FILES = ("files", "autograder_files", "student_files", "config_file")


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except CourseError:
        raise
    except Exception as error:
        why = " ".join(f"{error or type(error).__name__}".split())
        raise CourseError(f"{path}: otter cannot read it: {why:.300}. Fix that first.") from None


def listed_files(master: Path) -> list[str]:
    """The files and folders that a master notebook's settings name."""
    names: list[str] = []
    with _reading(master):
        cells = extract_all_fenced_otter_cells(read_notebook(master).cells)
        configs = [get_cell_config(cell) or {} for cell in cells if is_assignment_config_cell(cell)]
        for config in configs:
            if (master.parent / config.get("config_file", "?")).is_file():
                other = Assignment()
                other.load_config_file(str(master.parent / config["config_file"]))
                names += [*other.files, *other.autograder_files, *other.student_files]
            for listed in (config.get(key) or [] for key in LISTS_OF_FILES):
                names += [listed] if isinstance(listed, str) else listed
    return names


def _under(names: list[str], listed: list[str]) -> list[str]:
    tops = [Path(each).as_posix() for each in listed]
    return [name for name in names if any(f"{name}/".startswith(f"{top}/") for top in tops)]


def read_otter(folder: Path, master: Path | None) -> Draft:
    """Without a master, the folder holds an unpacked autograder zip or what students get."""
    # Test files are run in order to read them, and may leave files behind.
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(folder, scratch, dirs_exist_ok=True)
        with contextlib.chdir(scratch):
            return _from_master(master, Path(scratch)) if master else _from_generated(folder)


def _overlooked(path: Path, number: int, marker: str, advice: str) -> CourseError:
    return CourseError(
        f"{path}, cell {number}: otter overlooks `{marker}`, so students would see what it is "
        f"meant to hide. {advice}, or remove that comment."
    )


def _with_origins(path: Path) -> tuple[Any, dict[str, Any]]:
    """The master notebook with ORIGIN on each cell, and each question's settings."""
    notebook, questions, current = read_notebook(path), {}, ""
    notebook.cells = extract_all_fenced_otter_cells(notebook.cells)
    in_tests = False
    for number, cell in enumerate(notebook.cells, 1):
        in_tests |= is_block_boundary_cell(cell, BlockType.TESTS)
        in_tests &= not is_block_boundary_cell(cell, BlockType.TESTS, end=True)
        if in_tests and (found := meant_to_hide(cell.source)):
            raise _overlooked(path, number, found, "Make `# HIDDEN` the cell's first line")
        if is_block_boundary_cell(cell, BlockType.QUESTION):
            with _reading(Path(f"{path}, cell {number}")):
                question = QuestionConfig(get_cell_config(cell))
            if (current := str(question.name)) in questions:
                raise CourseError(f"{path}, cell {number}: {current!r} names two questions.")
            questions[current] = question
        elif is_block_boundary_cell(cell, BlockType.QUESTION, end=True):
            current = ""
        cell.metadata[ORIGIN] = [number, current, lasting_id(cell)]
    if current:
        raise CourseError(f"{path}: question {current!r} has no cell with `# END QUESTION`.")
    return notebook, questions


def _from_master(path: Path, scratch: Path) -> Draft:
    (notebook, questions), settings = _with_origins(path), Assignment()
    settings.master, settings.lang = scratch / path.name, "python"
    lost = []
    for cell in filter(is_assignment_config_cell, notebook.cells):
        for line, name in re.findall(r"""(?m)^(config_file: *["']?([^"'\s]+).*)""", cell.source):
            if not (scratch / name).exists():
                cell.source, lost = cell.source.replace(line, "config_file: null"), [name]
    manager = AssignmentTestsManager(settings)
    everything, public = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(2))
    with _reading(path):
        made = NotebookTransformer(settings, manager).transform_notebook(notebook)
        made.write_tests(everything, True, True)
        made.write_tests(public, False, bool(settings.tests.files or settings.tests.url_prefix))
        made.write_transformed_nb(scratch / path.name, sanitize=True)
        manual = {
            name: float(manager.determine_question_point_value(question))
            for name, question in questions.items()
            if question.manual and not manager.has_tests(question)
        }
    handout, solved = read_notebook(scratch / path.name), made.transformed_nb.cells
    by_number = {cell.metadata[ORIGIN][0]: cell for cell in solved if ORIGIN in cell.metadata}
    sheet, owners = Sheet(path.name, []), [""]
    for number, cell in enumerate(handout.cells):
        origin, owner, cell_id = cell.metadata.pop(ORIGIN, (0, "", ""))
        is_solved = origin in by_number and SOLUTION_CELL_TAG in _tags(by_number[origin])
        if is_solved and cell.cell_type == "code" and (found := left_by_otter(cell.source)):
            raise _overlooked(path, origin, found, "Write `# SOLUTION`")
        # The place for a written answer is otter's own cell, under the question's text.
        owners.append(owner or owners[-1] * (ANSWER_CELL_TAG in _tags(cell)))
        sheet.slots.append(_slot(cell, by_number.get(origin, cell), cell_id))
        if "id" in cell and not cell_id:
            cell["id"] = str(number)
    answers = {
        name: [n for n, s in enumerate(sheet.slots) if s.role == "answer" and owners[n + 1] == name]
        for name in questions
    }
    for name, points in manual.items():
        prose = (s for n, s in enumerate(sheet.slots) if owners[n + 1] == name and not s.is_code)
        prompt = "\n\n".join(slot.text for slot in prose if slot.role != "answer")
        models = (
            f"```python\n{cell.source}\n```" if cell.cell_type == "code" else cell.source
            for cell in by_number.values()
            if cell.metadata[ORIGIN][1] == name and SOLUTION_CELL_TAG in _tags(cell)
        )
        prompt = re.sub(r"<!--.*?-->", "", prompt).strip()
        sheet.manual.append(Manual(as_id(name), points, answers[name], prompt, "\n\n".join(models)))
    _add_tests(sheet, handout, sorted(everything.glob("*.py")), path, answers)
    generate = settings.generate
    if settings.seed and settings.seed.variable:
        sheet.seed, sheet.seed_variable = settings.seed.autograder_value, settings.seed.variable
    elif generate:
        sheet.seed, sheet.seed_variable = generate.seed, generate.seed_variable or ""
    names = [name for name in file_names_in(path.parent) if not name.endswith(".ipynb")]
    listed = (*settings.files, *settings.autograder_files, *settings.student_files, *lost)
    absent = [name for name in listed if not (path.parent / name).exists()]
    secret, theirs = _under(names, settings.autograder_files), list(settings.student_files)
    given = {*_under(names, settings.files), *mentioned(names, all_text_of(handout), path.parent)}
    files = sorted(given - {*secret, *theirs})
    built = Built(
        [sheet], files, secret, [n for n in theirs if n.endswith(".py")], _is_solved(sheet)
    )
    warnings = [f"its settings list {name}, which is not beside it." for name in absent]
    handouts = {f"tests/{each.name}": each.read_bytes() for each in public.iterdir()}
    return Draft(built, {path.name: as_bytes(handout), **handouts}, warnings)


def _from_generated(folder: Path) -> Draft:
    names = file_names_in(folder)
    notebooks = [name for name in names if name.endswith(".ipynb") and "/" not in name]
    tests = [folder / name for name in names if re.fullmatch(r"tests/(?!__)[^/]+\.py", name)]
    files = [n for n in names if n not in (*notebooks, CONFIG) and folder / n not in tests]
    theirs = [name for name in files if name.startswith(f"{STUDENT_FILES}/")]
    made = [name for name in files if name.startswith(f"{HANDOUT}/")]
    files = [name for name in files if name not in (*theirs, *made)]
    sheet, handouts, secret = Sheet("notebook.ipynb", []), {}, []
    handout = None
    if notebooks:
        sheet.name, source = notebooks[0], read_notebook(folder / notebooks[0])
        settings = Assignment()
        settings.lang = "python"
        kept = (c for c in source.cells if c.cell_type == "code")
        with _reading(folder / sheet.name):
            handout = strip_solutions_and_output(settings, copy.deepcopy(source))
        for cell in handout.cells:
            solved = next(kept) if cell.cell_type == "code" else cell
            sheet.slots.append(_slot(cell, solved, lasting_id(cell)))
        if _is_solved(sheet):
            # Its metadata holds the hidden tests too, so it is no handout.
            given = mentioned(files, all_text_of(handout), folder)
            files, secret = given, [name for name in files if name not in given]
        else:
            handouts[sheet.name] = (folder / sheet.name).read_bytes()
    _add_tests(sheet, handout, tests or [folder / sheet.name], folder, {})
    if CONFIG in names:
        with _reading(folder / CONFIG):
            config = json.loads((folder / CONFIG).read_bytes())
            sheet.seed, sheet.seed_variable = config.get("seed"), config.get("seed_variable") or ""
    if any(case.hidden for test in sheet.tests for case in test.cases):
        handouts.clear()
    elif handouts:
        handouts |= {f"tests/{path.name}": path.read_bytes() for path in tests}
    handouts |= {name.partition("/")[2]: (folder / name).read_bytes() for name in made}
    return Draft(Built([sheet], files, secret, theirs, _is_solved(sheet)), handouts)


def _tags(cell: Any) -> list[str]:
    return list(cell.metadata.get("tags", []))


def _slot(cell: Any, solved: Any, cell_id: str) -> Slot:
    slot = Slot(cell.cell_type == "code", cell.source, cell_id=cell_id)
    is_open = slot.is_code and (solved.source != cell.source or UNWRITTEN.search(cell.source))
    if is_open or ANSWER_CELL_TAG in _tags(cell):
        slot.role, slot.solution = "answer", solved.source
    return slot


def _is_solved(sheet: Sheet) -> bool:
    """A master may have been published with `...` in the place of its solutions."""
    answers = [slot for slot in sheet.slots if slot.role == "answer" and slot.is_code]
    if not answers:
        return bool(sheet.manual)
    return any(slot.solution != slot.text for slot in answers) or not any(
        UNWRITTEN.search(slot.text) for slot in answers
    )


def _test_files(path: Path, source: Path) -> Iterator[Any]:
    with _reading(path if path.is_relative_to(source) else Path(f"{source}, question {path.stem}")):
        if path.suffix == ".py":
            yield create_test_file(str(path), NBMetadataConfig())
        else:
            config = NBMetadataConfig.from_notebook(read_notebook(path))
            yield from (create_test_file(str(path), config, name) for name in config.tests or ())


def _add_tests(
    sheet: Sheet, handout: Any, paths: list[Path], source: Path, answers: dict[str, list[int]]
) -> None:
    places: dict[str, int] = {}
    for number, cell in enumerate(handout.cells if handout else ()):
        checked = CHECK.findall(cell.source) if cell.cell_type == "code" else []
        places |= dict.fromkeys(
            [*checked, *cell.metadata.get("otter", {}).get("tests", [])], number
        )
    for file in (file for path in paths for file in _test_files(path, source)):
        name = str(file.name)
        after, text = places.get(name, len(sheet.slots) - 1), getattr(file, "source", "")
        start = max((place for place in places.values() if place < after), default=-1)
        above = [n for n in range(start + 1, after + 1) if sheet.slots[n].role == "answer"]
        cases = list(map(_case, file.test_cases))
        own = answers.get(name, above)
        if cases:
            sheet.tests.append(
                Test(as_id(name), after, cases, file.all_or_nothing, text, name, own)
            )
    sheet.tests.sort(key=lambda test: test.after)


def _case(case: Any) -> ImportedCase:
    is_doctest = isinstance(case.body, str)
    source = case.body
    if not is_doctest:
        defined = case.body.test_func.__globals__
        source = next(name for name, value in defined.items() if value is case.body)
    kind: Any = "doctest" if is_doctest else "function"
    name, message = str(case.name or ""), str(case.failure_message or "")
    # otter numbers those that have no name.
    name = "" if re.search(r" - \d+$", name) else name
    return ImportedCase(float(case.points), kind, source, name, bool(case.hidden), message=message)
