"""Turn `solution.py` into notebooks: the solved source, and the handout with its stubs."""

import ast
import copy
import re
from difflib import get_close_matches
from importlib import resources
from typing import Any

from autograder.course.layout import Assignment
from autograder.course.rubrics import cells_of_questions, written_questions
from autograder.course.settings import STEPS_IN_ALL
from autograder.course.solution import Solution, read_source
from autograder.course.stubs import literal_in, names_to_write, with_stubs
from autograder.errors import CourseError, needs_extra
from classkit.diagnosis.wording import listed
from classkit.formula import FormulaError
from classkit.formula import parse as parse_formula
from classkit.reading.cells import Cell
from classkit.reading.written import CODE_PLACEHOLDER, PLACEHOLDER, UNNAMED

with needs_extra("nbgrader"):
    import jupytext
    import nbformat
    from nbgrader import preprocessors

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def _shared_text(name: str, solution: Solution) -> str:
    assignment = solution.assignment
    own = dict.fromkeys(library.partition(".")[0] for library in solution.libraries)
    extra = [f"`{library}`" for library in own if library not in ("scipy", *assignment.banned)]
    answers = {name: solution.full_program.source_of(name) for name in assignment.points}
    facts = {
        "id": assignment.id,
        "limits": assignment.limits,
        "in_all": STEPS_IN_ALL * assignment.limits.cpu_seconds,
        "banned": listed([f"`{library}`" for library in assignment.banned], "or"),
        "banned_in": " ".join(
            f"In `{question}`, do not use {listed([f'`{each}`' for each in entries], 'or')}."
            for question, entries in assignment.settings.banned_in.items()
        ),
        "libraries": listed(
            ["the standard library", "NumPy", *extra, "`scipy.special`", "`scipy.linalg`"]
        ),
        "files": "only the files that came with it" if assignment.files else "none of your files",
        "modules": listed([f"`{module}.py`" for module in solution.modules]),
        "functions": any(source.startswith(("def ", "class ", "@")) for source in answers.values()),
        "values": not solution.only_defines(list(answers)),
        "formulas": any(_is_formula(literal_in(answers[name], name)) for name in answers),
    }
    text = resources.files(__package__).joinpath(f"templates/{name}.md").read_text("utf-8")
    # A line that begins with ?FACT is for the assignments that have it, and with !FACT for others.
    lines = (re.fullmatch(r"(?:([?!])(\w+) )?(.*)", line) for line in text.strip().split("\n"))
    kept = (m[3] for m in lines if m and (not m[1] or bool(facts[m[2]]) == (m[1] == "?")))
    return "\n".join(kept).format(**facts)


def _is_formula(answer: object) -> bool:
    """Words side by side read as a product, so a formula needs a sign as well."""
    if not isinstance(answer, str) or not re.search(r"[-+*/^(\\]", answer):
        return False
    try:
        return not isinstance(parse_formula(answer), ast.Name)
    except FormulaError:
        return False


def _fill_in(text: str, solution: Solution, place: str) -> str:
    settings = solution.assignment.settings
    # A question that course.yml no longer lists stays in the handout, for no points.
    points = dict.fromkeys(solution.to_write, 0.0) | {UNNAMED: settings.written}
    points |= settings.questions | settings.by_hand

    def points_of(found: re.Match[str]) -> str:
        if found[1] not in points:
            raise CourseError(f"{place}: course.yml gives no points to {found[1]!r}.")
        return f"{points[found[1]]:g}"

    text = re.sub(r"\{points:(\w+)\}", points_of, text)
    return re.sub(r"(?m)^\{(rules|hand_in)\} *$", lambda m: _shared_text(m[1], solution), text)


def _question_in(cell: Any, assignment: Assignment, place: str) -> str:
    written = list(dict.fromkeys(names_to_write(cell.source) if cell.cell_type == "code" else []))
    names = [name for name in written if name in assignment.points] or written[-1:]
    if len(names) > 1:
        raise CourseError(f"{place} defines {listed(names)}. Give each a cell, begun by `# %%`.")
    if not names:
        raise CourseError(
            f"{place}: a cell with a solution must define a question of course.yml, "
            "or be under the heading `### Written answer: ID` of one that is marked by hand."
        )
    return names[0]


def _tag(cell: Any, grade_id: str, points: float | None = None) -> None:
    flags = {"grade": points is not None, "solution": True, "locked": False, "task": False}
    worth = {} if points is None else {"points": points}
    cell.metadata.nbgrader = {"schema_version": 3, "grade_id": grade_id, **flags, **worth}


def _tag_written(cells: list[Any], assignment: Assignment) -> None:
    """A question's first cell to fill in carries its id and points. Others are ID-2, ID-3."""
    plain = [Cell(cell.cell_type == "code", cell.source, "") for cell in cells]
    for name, places in cells_of_questions(assignment, plain).items():
        if not any("BEGIN SOLUTION" in cells[at].source for at in places):
            cells[places[0]].source += "\n\nBEGIN SOLUTION\nEND SOLUTION"
        first, *others = (cells[at] for at in places if "BEGIN SOLUTION" in cells[at].source)
        _tag(first, name, assignment.settings.by_hand[name])
        for number, cell in enumerate(others, 2):
            _tag(cell, f"{name}-{number}", 0)


def source_notebook(assignment: Assignment) -> Any:
    """The solved notebook. Each answer's cell has nbgrader's metadata, under the question's id."""
    solution = Solution(assignment)
    written_questions(assignment)
    notebook = jupytext.reads(read_source(assignment, "solution.py"), "py:percent")
    notebook.metadata = nbformat.from_dict(METADATA)
    for number, cell in enumerate(notebook.cells, 1):
        cell.id, cell.metadata = f"cell-{number}", nbformat.NotebookNode()
    _tag_written(notebook.cells, assignment)
    marked = {name for questions in solution.module_questions.values() for name in questions}
    for number, cell in enumerate(notebook.cells, 1):
        place = f"{assignment.solution}, cell {number}"
        if cell.cell_type == "markdown":
            cell.source = _fill_in(cell.source, solution, place)
        if "BEGIN SOLUTION" in cell.source and not cell.metadata:
            name = _question_in(cell, assignment, place)
            if name in marked:
                raise CourseError(f"{place}: an earlier solution defines {name!r} too. Rename one.")
            marked.add(name)
            _tag(cell, name)
    if unmarked := [name for name in assignment.points if name not in marked]:
        guess = "".join(get_close_matches(unmarked[0], marked - assignment.points.keys(), 1))
        raise CourseError(
            f"{assignment.solution}: {listed(unmarked)} must be defined in a cell with "
            "### BEGIN SOLUTION and ### END SOLUTION, or the handout would give it away."
            + (f" Does course.yml mean {guess}?" if guess else "")
        )
    return nbformat.from_dict(notebook)


def without_solutions(source: Any) -> Any:
    notebook = copy.deepcopy(source)
    by_hand = preprocessors.ClearSolutions(
        text_stub=PLACEHOLDER, code_stub={"python": CODE_PLACEHOLDER}
    )
    prose = ""
    for number, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("nbgrader", {})
        if tags.get("solution") and tags.get("grade"):
            by_hand.preprocess_cell(cell, {"language": "python"}, number)
        elif tags.get("solution"):
            cell.source = with_stubs(cell.source, [tags["grade_id"]], prose)
        prose = cell.source if cell.cell_type == "markdown" else ""
    for step in (preprocessors.ComputeChecksums, preprocessors.CheckCellMetadata):
        notebook, _ = step().preprocess(notebook, {})
    return notebook


def notebook_json(notebook: Any) -> str:
    return f"{nbformat.writes(notebook)}\n"


def handout_text(assignment: Assignment) -> str:
    return notebook_json(without_solutions(source_notebook(assignment)))
