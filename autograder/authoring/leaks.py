"""Look for solutions, hidden checks and the seed in the files that students get."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePath

from autograder.authoring.printed_formulas import formulas_asked_in, printed_formulas
from autograder.course.layout import Assignment, Course
from autograder.course.rubrics import written_questions
from autograder.course.solution import Solution
from autograder.course.stubs import REGION, literal_in
from autograder.grading.public_checks import stored_public_checks
from classkit.kinds import forms_of
from classkit.public import read_public_checks
from classkit.reading.cells import Unreadable, read_cells

# Shorter lines, such as `n = len(X)`, are everybody's.
LEAST_CHARACTERS = 32
LEAST_FORMULA_CHARACTERS = 7
# Anything larger is data.
MAX_SEARCHED_BYTES = 2**22
READ_BY_PEOPLE = (".ipynb", ".py", ".md", ".txt", ".tex", ".html")
MARKED = re.compile(
    r"(?m)^[ \t]*#+ *(BEGIN SOLUTION|(?i:BEGIN HIDDEN TESTS?)) *$|(?<=\S) +# ?SOLUTION *$"
)


def _squeezed(text: str) -> str:
    return "".join(text.split()).replace("^", "**")


def _long_lines(code: str) -> Iterator[str]:
    lines = (line.partition("#")[0].strip() for line in code.split("\n"))
    own = (line for line in lines if not line.startswith(("import ", "from ")))
    return (line for line in own if len(_squeezed(line)) >= LEAST_CHARACTERS)


def solution_code(solution: Solution) -> str:
    return "\n".join([*solution.modules.values(), *(c.text for c in solution.cells if c.is_code)])


def secrets(course: Course, solution: Solution) -> dict[str, str]:
    """Each text that must not reach students, and what it is."""
    assignment = solution.assignment
    found = {"BEGIN SOLUTION": "a solution marker", "pytest.mark.question": "a hidden check"}
    if course.settings.seed >= 10**6:
        found[str(course.settings.seed)] = "the seed"
    code = solution_code(solution)
    for _, region in REGION.findall(code):
        found |= dict.fromkeys(_long_lines(region), "a line of the solution")
    checks = assignment.hidden_checks
    for line in _long_lines(checks.read_text("utf-8-sig") if checks.exists() else ""):
        if re.search(r"\b(student|reference)\.\w|\brng\.\w+\(", line):
            found[line] = "a line of a hidden check"
    for question in written_questions(assignment).values():
        if len(question.model_answer) >= LEAST_CHARACTERS:
            found[question.model_answer[:120]] = "the model answer"
    # What the author also wrote as given code is meant to be seen.
    given = set(_long_lines(REGION.sub("", code)))
    return {text: what for text, what in found.items() if text not in given}


def _text_of(name: str, data: bytes) -> str:
    try:
        if name.endswith(".ipynb"):
            return "\n".join(cell.text for cell in read_cells(name, data))
    except Unreadable:
        pass
    return data.decode(errors="replace") if len(data) <= MAX_SEARCHED_BYTES else ""


def leaks(course: Course, assignment: Assignment, files: Mapping[str, bytes]) -> Iterator[str]:
    solution, public = Solution(assignment), stored_public_checks(assignment)
    anywhere = secrets(course, solution)
    forms = forms_of(public.questions if public else {})
    texts = (name for name in forms if forms[name] == "text")
    formulas = {
        name: str(literal_in(solution.full_program.source_of(name), name)) for name in texts
    }
    # For other notations and other assignments, see `printed_answers`.
    own = {
        formula: f"the answer to {name}"
        for name, formula in formulas.items()
        if len(_squeezed(formula)) >= LEAST_FORMULA_CHARACTERS
    }
    for name, data in files.items():
        text = _squeezed(_text_of(name, data))
        sought = anywhere | own if PurePath(name).stem == assignment.id else anywhere
        for secret, what in sought.items():
            if _squeezed(secret) in text:
                yield f"{name} holds {what}: {secret}"


def opens_after(course: Course, later: Assignment, earlier: Assignment) -> bool:
    """Whether one opens only once the other is due, and so may build on its answers."""
    opens, due, local = later.settings.opens, earlier.settings.due, course.settings.local
    return later.id != earlier.id and bool(opens and due and local(opens) >= local(due))


def out_before_due(course: Course, assignment: Assignment) -> dict[str, bytes]:
    """The built files that students may have while they work on this assignment."""
    later = {each.id for each in course.assignments() if opens_after(course, each, assignment)}
    paths = course.files(("assignments",))
    return {str(path): path.read_bytes() for path in paths if path.stem not in later}


def printed_answers(course: Course, assignment: Assignment, paths: Iterable[Path]) -> Iterator[str]:
    """The formulas that this assignment's files give away: its own, and those of others."""
    others = (o for o in course.notebook_assignments() if not opens_after(course, assignment, o))
    asked = [each for other in others for each in formulas_asked_in(other)]
    for path in paths if asked else ():
        for (owner, question, _), formula in printed_formulas(_readable_in(path), asked):
            way_out = f", or give {owner} a `due` and {assignment.id} an `opens` that is no earlier"
            yield (
                f"{path} prints the answer to {question.id} of {owner}, as {formula}. "
                f"Refer to it by name{way_out * (owner != assignment.id)}."
            )


def _readable_in(path: Path) -> str:
    """What a student could read a formula in. Of the public checks, that is the hints."""
    if path.suffix == ".json" and path.parent.name == "checks":
        questions = read_public_checks(path).questions.values()
        return "\n".join(mistake["hint"] for each in questions for mistake in each.mistakes)
    return _text_of(path.name, path.read_bytes()) if path.suffix in READ_BY_PEOPLE else ""


def marked_secrets(files: Mapping[str, bytes]) -> Iterator[str]:
    """What nbgrader or otter would let out: a marked region in a file that it does not clear."""
    for name, data in files.items():
        if found := MARKED.search(_text_of(name, data)):
            yield f"{name} holds what is marked as secret: {found[0].strip()}"
