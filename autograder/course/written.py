"""The written question's model answer and rubric, read from the solution."""

import re
from dataclasses import dataclass

from autograder.course.layout import Assignment
from autograder.errors import CourseError

REGION = re.compile(
    r"^# #+ Written answer\n.*?BEGIN SOLUTION\n(?P<model>.*?)^# Rubric:\n(?P<rubric>.*?)"
    r"^[# ]*END SOLUTION",
    re.DOTALL | re.MULTILINE,
)
ITEM = re.compile(r"^- \(([\d.]+)\) (.*?)(?=^- \(|\Z)", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class RubricItem:
    points: float
    text: str


@dataclass(frozen=True)
class WrittenQuestion:
    model_answer: str
    rubric: tuple[RubricItem, ...]


def written_question(assignment: Assignment) -> WrittenQuestion | None:
    if not assignment.settings.written:
        return None
    region = REGION.search(assignment.solution.read_text(encoding="utf-8-sig"))
    if region is None:
        raise CourseError(
            f"{assignment.solution}: course.yml gives points to a written question, but no "
            "'Written answer' heading is followed by a model answer and a 'Rubric:' list."
        )
    model, rubric = (re.sub(r"(?m)^# ?", "", part) for part in region.groups())
    items = tuple(
        RubricItem(float(points), " ".join(text.split())) for points, text in ITEM.findall(rubric)
    )
    total = sum(item.points for item in items)
    if abs(total - assignment.settings.written) > 1e-9:
        raise CourseError(
            f"{assignment.solution}: the rubric adds up to {total:g}, but course.yml gives the "
            f"written question {assignment.settings.written:g} points. Change one of them."
        )
    return WrittenQuestion(model.strip(), items)
