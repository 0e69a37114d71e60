"""A graded submission as the notebook that formgrader and the feedback page expect.

Its nbgrader cells are made anew, so it does not matter what the student did to theirs.
"""

import copy
import re
import textwrap
from collections.abc import Collection
from typing import Any

from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from nbgrader.utils import compute_checksum

from autograder.authoring.handout import notebook_json, without_solutions
from autograder.course.layout import Assignment
from autograder.grading.result import QuestionResult, Result
from autograder.intake.submission import File
from autograder.integrations.nbgrader.course import (
    check_line,
    grade_id,
    id_of,
    is_later_part,
    nbgrader_source,
)
from autograder.integrations.nbgrader.kernel import shown
from autograder.reports.notebook_view import cells_as_html
from autograder.reports.pages import WORK_STYLE
from classkit.reading.cells import Cell, notebook_cell, read_cells, saved_with
from classkit.reading.outputs import has_picture
from classkit.reading.written import WrittenAnswer, read_heading, written_answers

LOOK_ELSEWHERE = "The answer, or a part of it, may be elsewhere. Look in the other cells."
PART = "This part is shown and marked with the rest of the answer, above."


def verbatim(text: str) -> str:
    """Markdown that shows the text as it is."""
    return textwrap.indent(text, "    ")


def blank_notebook(assignment: Assignment) -> Any:
    return without_solutions(nbgrader_source(assignment))


def graded_notebook(assignment: Assignment, blank: Any, file: File, result: Result) -> Any:
    notebook = copy.deepcopy(blank)
    given = {id_of(cell): cell for cell in notebook.cells}
    checks = {check_line(question.id) for question in result.questions}
    work = read_cells(file.name, file.data)
    handout = read_cells("handout.ipynb", notebook_json(blank).encode())
    answers = written_answers(work, handout, assignment.settings.by_hand, assignment.points)
    places = {name: _places(name, answer, work, answers) for name, answer in answers.items()}
    trusted = {cell.text for cell in handout}
    cells = notebook.cells = []

    def add_answer(name: str) -> None:
        own = [cell for cell in work if cell.place in places[name]]
        parts = [cell for id, cell in given.items() if id.partition("-")[0] == name]
        cells.extend(_answer_cells(parts, answers.pop(name), own))

    with_pictures = any(answer.look_elsewhere for answer in answers.values())
    for cell in work:
        names = [name for name in places if cell.place in places[name]]
        for name in (name for name in names if name in answers):
            add_answer(name)
        if not names and cell.text.strip() not in checks:
            cells.append(_plain_cell(cell, cell.text in trusted, with_pictures))
    for name in list(answers):
        add_answer(name)
    for question in result.questions:
        test = given[grade_id(question.id)]
        answer = given.get(question.id) or new_code_cell()
        at = _place_of(question, cells)
        answer.source = cells[at].source if at < len(cells) else question.code or answer.source
        test.outputs = [
            new_output("display_data", shown(question)),
            new_output("execute_result", {"text/plain": repr(float(question.score))}),
        ]
        cells[at : at + 1] = answer, test
    if result.notes:
        cells.insert(0, new_markdown_cell(verbatim("\n".join(result.notes))))
    settle_parts(notebook)
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return notebook


def _place_of(question: QuestionResult, cells: list[Any]) -> int:
    """The cell that holds the graded answer, else an attempt at it, else the end."""
    defines = re.compile(rf"(?m)^((def|class) +{question.id}\b|(\w+, *)*{question.id}(, *\w+)* *=)")
    found = [
        (question.code in cell.source, at)
        for at, cell in enumerate(cells)
        if cell.cell_type == "code" and not id_of(cell) and defines.search(cell.source)
    ]
    return max(found)[1] if found else len(cells)


def _inert(cells: list[Cell]) -> str:
    """Formgrader would run a script in a student's cell, with all the rights of the marker.

    It is one line, so that Markdown leaves it alone, and the class keeps MathJax out of it.
    """
    style, body = WORK_STYLE.replace("\n", ""), str(cells_as_html(cells)).replace("\n", "&#10;")
    return f'<div class="tex2jax_ignore mathjax_ignore"><style>{style}</style>{body}</div>'


def _display(cells: list[Cell]) -> Any:
    return new_output("display_data", {"text/html": _inert(cells)})


def _plain_cell(cell: Cell, is_ours: bool, with_pictures: bool) -> Any:
    if not cell.is_code:
        return new_markdown_cell(cell.text if is_ours else _inert([cell]))
    outputs = notebook_cell(True, "", cell.place, saved_with(cell))
    shows = with_pictures and has_picture(cell)
    return new_code_cell(cell.text, outputs=[_display([outputs])] if shows else [])


def _places(name: str, answer: WrittenAnswer, work: list[Cell], names: Collection[str]) -> set[str]:
    """The places of the cells that hold the answer and its heading."""
    headed = [
        cell.place
        for cell in work
        if not cell.is_code
        and (read_heading(cell.text.partition("\n")[0], names) or [None])[0] == name
    ]
    return {cell.place for cell in answer.cells} | set(headed[-1:])


def _answer_cells(parts: list[Any], answer: WrittenAnswer, own: list[Cell]) -> list[Any]:
    """The first part carries the points. Left as it was handed out, it counts as blank."""
    first, *others = parts
    if answer.is_blank:
        return [*(_plain_cell(c, False, False) for c in own if c.text != first.source), *parts]
    own = [*own, Cell(False, f"*{LOOK_ELSEWHERE}*", "")] if answer.look_elsewhere else own
    if first.cell_type == "code":
        first.source, first.outputs = "# The answer is below.", [_display(own)]
    else:
        first.source = _inert(own)
    for part in others:
        part.source = f"# {PART}" if part.cell_type == "code" else f"*{PART}*"
    return parts


def settle_parts(notebook: Any) -> None:
    """By the checksum, nbgrader knows that an answer's later parts wait for no mark."""
    for cell in notebook.cells:
        if is_later_part(id_of(cell)):
            cell.metadata.nbgrader.checksum = compute_checksum(cell)
