"""The questions that are marked by hand, with their model answers and rubrics."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from autograder.course.imported import BUILT
from autograder.course.layout import Assignment
from autograder.course.solution import cells_of, read_source, uncommented
from autograder.errors import CourseError
from classkit.reading.cells import Cell
from classkit.reading.statements import parse
from classkit.reading.written import UNNAMED, heading_of, places_to_answer, read_heading, titles_of

REGION = re.compile(r"BEGIN SOLUTION.*\n((?:.*\n)*?).*END SOLUTION")
RUBRIC = re.compile(r"(?mi)^[#* ]*Rubric(?::[* ]*|[* ]*:?[ ]*)$")
ITEM = re.compile(r"[-*+] +\((\d*[.,]?\d+)\.?(?: ?(?:points?|pts?))?\) +(.*)", re.DOTALL)


@dataclass(frozen=True)
class RubricItem:
    points: float
    text: str


@dataclass(frozen=True)
class WrittenQuestion:
    id: str
    points: float
    # These two are Markdown, and may be empty.
    prompt: str
    model_answer: str
    # Without one, the marker types the points.
    rubric: tuple[RubricItem, ...]

    @property
    def title(self) -> str:
        return heading_of(self.id)


_last_read: dict[Path, tuple[object, dict[str, WrittenQuestion]]] = {}


def cells_of_questions(assignment: Assignment, cells: list[Cell]) -> dict[str, list[int]]:
    """For each question, the solution's cell with its heading, then any others to fill in."""

    def is_place(cell: Cell) -> bool:
        if "BEGIN SOLUTION" not in cell.text:
            return False
        statements = parse(cell.text).statements if cell.is_code else []
        return not any(each.binds & assignment.points.keys() for each in statements)

    # A title inside a model answer ends no question.
    cells = [
        c if c.is_code else c._replace(text=REGION.sub("BEGIN SOLUTION", c.text)) for c in cells
    ]
    names = assignment.settings.by_hand
    places = places_to_answer(cells, names, is_place)
    titles = [title for cell in cells for title in titles_of(cell)]
    headed = [(title, *found) for title in titles if (found := read_heading(title, names))]
    for title, name, rest in headed:
        is_asked = any(is_place(cells[at]) for at in places.get(name, []))
        if name == UNNAMED and (rest.isidentifier() or (is_asked and name not in names)):
            raise CourseError(
                f"{assignment.solution}: course.yml lists no question for the heading `{title}`. "
                "Add it under `written`, correct its id, or remove its cells."
            )
    for name in names:
        if name not in places or [found for _, found, _ in headed].count(name) != 1:
            raise CourseError(
                f"{assignment.solution}: course.yml lists the written question {name!r}, so one "
                f"text cell of its own must have the heading `### {heading_of(name)}`."
            )
    return {name: places[name] for name in names}


def written_questions(assignment: Assignment) -> dict[str, WrittenQuestion]:
    """In the order of course.yml."""
    if not assignment.settings.by_hand:
        return {}
    if assignment.settings.imported:
        return _imported_questions(assignment)
    source = read_source(assignment, "solution.py")
    # Every student's page asks, so the last reading is kept.
    was, questions = _last_read.get(assignment.sources, (None, {}))
    if was != (source, assignment.settings):
        questions = _read_questions(assignment, source)
        _last_read[assignment.sources] = (source, assignment.settings), questions
    return {name: questions[name] for name in assignment.settings.by_hand}


def _imported_questions(assignment: Assignment) -> dict[str, WrittenQuestion]:
    version = (assignment.sources / BUILT).stat().st_mtime_ns, assignment.settings
    was, questions = _last_read.get(assignment.sources, (None, {}))
    if was != version:
        sheets = assignment.built().sheets
        texts = {each.id: (each.prompt, each.model_answer) for s in sheets for each in s.manual}
        questions = {
            name: WrittenQuestion(name, points, *texts.get(name, ("", "")), ())
            for name, points in assignment.settings.by_hand.items()
        }
        _last_read[assignment.sources] = version, questions
    return questions


def _read_questions(assignment: Assignment, source: str) -> dict[str, WrittenQuestion]:
    cells = cells_of(source)
    return {
        name: _question(assignment, name, cells, places)
        for name, places in cells_of_questions(assignment, cells).items()
    }


def _question(
    assignment: Assignment, name: str, cells: list[Cell], places: list[int]
) -> WrittenQuestion:
    where, points = f"{assignment.solution}, question {name!r}", assignment.settings.by_hand[name]
    models, rubric = [], []
    for cell in (cells[at] for at in places):
        regions = REGION.findall(cell.text)
        if not len(regions) == cell.text.count("BEGIN SOLUTION") == cell.text.count("END SOLUTION"):
            raise CourseError(f"{where}: close each BEGIN SOLUTION with END SOLUTION.")
        if RUBRIC.search(REGION.sub("", cell.text)) and not regions:
            raise CourseError(
                f"{where}: students would see its model answer and rubric. Put them between the "
                "lines BEGIN SOLUTION and END SOLUTION."
            )
        for region in regions:
            model, *lists = RUBRIC.split(textwrap.dedent(region))
            if model := model.strip():
                models.append(f"```python\n{model}\n```" if cell.is_code else model)
            for text in lists:
                rubric += _items(where, uncommented(text) if cell.is_code else text)
    total = sum(item.points for item in rubric)
    if rubric and abs(total - points) > 1e-9:
        raise CourseError(
            f"{where}: the rubric adds up to {total:g}, but course.yml gives the "
            f"question {points:g} points. Change one of them."
        )
    prompt = _prompt(assignment, cells, places[0])
    return WrittenQuestion(name, points, prompt, "\n\n".join(models), tuple(rubric))


def _items(where: str, text: str) -> list[RubricItem]:
    items = []
    for entry in re.split(r"\n(?=[-*+] )", textwrap.dedent(text).strip()):
        if not (item := ITEM.fullmatch(entry)):
            raise CourseError(
                f"{where}: write each item of the rubric as `- (2) What earns the points`, "
                f"not {entry[:60]!r}."
            )
        items.append(RubricItem(float(item[1].replace(",", ".")), " ".join(item[2].split())))
    return items


def _prompt(assignment: Assignment, cells: list[Cell], at: int) -> str:
    """The text that leads up to the heading, and any that follows it in its cell."""
    own = cells[at].text.partition("BEGIN SOLUTION")[0]
    before = [c.text for c in cells[at - 1 : at] if not c.is_code and "SOLUTION" not in c.text]
    text = re.sub(r"(?mi)^#+ *(written answer.*)?$", "", "\n".join([*before, own]))
    points = {UNNAMED: assignment.settings.written, **assignment.settings.by_hand}
    for name, worth in points.items():
        text = text.replace(f"{{points:{name}}}", f"{worth:g}")
    return text.strip()
