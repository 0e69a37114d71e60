"""Look in a quiz's questions for solutions to what students may still have to do."""

import difflib
import re
from collections.abc import Iterator

from autograder.authoring.leaks import solution_code
from autograder.authoring.printed_formulas import Asked, formulas_asked_in, printed_formulas
from autograder.course.layout import Course
from autograder.course.quiz.questions import Formula, Question
from autograder.course.quiz.templates import Quiz
from autograder.course.solution import Solution
from autograder.course.stubs import REGION

CODE = re.compile(r"(?s)```\w*\n(.*?)```|`([^`\n]+)`")
LEAST_CHARACTERS = 24
# Lines that are this alike are an edit or two apart.
NEAR = 0.8
ADVICE = "Write it another way. If it is only in the solution, you may add `gives_away`"


def _lines(code: str) -> Iterator[str]:
    lines = (line.partition("#")[0].strip() for line in code.split("\n"))
    own = (line for line in lines if not line.startswith(("import ", "from ", "def ")))
    squeezed = ("".join(line.removeprefix("return ").split()) for line in own)
    return (line for line in squeezed if len(line) >= LEAST_CHARACTERS)


class QuizLeaks:
    def __init__(self, course: Course, quiz: Quiz) -> None:
        # Each line of a solution, and its assignment.
        self._lines: dict[str, str] = {}
        self._formulas: list[Asked] = []
        self._cleared: set[str] = set()
        for assignment in course.notebook_assignments():
            is_over = quiz.settings.reveals_solutions and assignment.id in quiz.settings.builds_on
            if not (is_over or assignment.settings.imported):
                for _, region in REGION.findall(solution_code(Solution(assignment))):
                    self._lines |= dict.fromkeys(_lines(region), assignment.id)
                self._formulas += formulas_asked_in(assignment)

    def in_question(self, question: Question) -> Iterator[str]:
        texts = [question.prompt, *question.options, *(cause for _, cause in question.wrong)]
        # What is withheld from students may say anything.
        if not question.gives_away:
            texts += [question.worked, *[question.answer] * isinstance(question, Formula)]
        text = "\n\n".join(texts)
        if (wording := re.sub(r"-?[\d.]+", "0", text)) not in self._cleared:
            self._cleared.add(wording)
            for (assignment, asked, _), formula in printed_formulas(text, self._formulas):
                yield f"{formula} is the answer to {asked.id} of {assignment}. {ADVICE}"
        for line in {each for found in CODE.findall(text) for each in _lines("".join(found))}:
            if line not in self._cleared:
                for near in difflib.get_close_matches(line, self._lines, 1, NEAR):
                    yield f"`{line}` is nearly a line of {self._lines[near]}'s solution. {ADVICE}"
                self._cleared.add(line)
