"""Find the answers that a person marks, and give the same key to those that are the same."""

import re
from hashlib import sha256
from typing import NamedTuple

import msgspec

from autograder.course.layout import Assignment
from autograder.grading.result import HandAnswer
from classkit.reading.cells import Cell, trimmed_lines
from classkit.reading.outputs import attachments_of, has_picture, outputs_of
from classkit.reading.written import (
    FEW_WORDS,
    WrittenAnswer,
    distinct_lines,
    heading_of,
    written_answers,
)

# As in <Axes at 0x7f3a2c1d9e50>. It changes with every run, and says nothing.
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{6,16}(?=>)")
INDENTED = re.compile(r"\n[ \t]+\S")


class HandAnswers(NamedTuple):
    answers: dict[str, HandAnswer]
    # For the student, and for the TA.
    notes: list[str]
    attention: list[str]


def answers_by_hand(assignment: Assignment, cells: list[Cell], handout: list[Cell]) -> HandAnswers:
    found = HandAnswers({}, [], [])
    answers = written_answers(cells, handout, assignment.settings.by_hand, assignment.points)
    for name, answer in answers.items():
        found.answers[name] = HandAnswer(answer.text, key_of(answer, handout))
        if found.answers[name].text is None:
            heading = heading_of(name)
            found.notes.append(
                f"Nothing was found under the heading `{heading}`, so a TA marks it from the rest."
            )
            found.attention.append(
                f"Nothing is under the heading `{heading}`: look at the submission."
            )
    return found


def key_of(answer: WrittenAnswer, handout: list[Cell]) -> str | None:
    """Empty for a blank. None if the whole hand-in is the answer."""
    if answer.look_elsewhere:
        return None
    if answer.is_blank:
        return ""
    is_prose = not any(cell.is_code or has_picture(cell) for cell in answer.cells)
    content = _words(answer, handout) if is_prose else [*map(_content, answer.cells)]
    return sha256(msgspec.json.encode(content, order="sorted")).hexdigest()[:32]


def _words(answer: WrittenAnswer, handout: list[Cell]) -> list[object]:
    """Stored marks are found by these words, so a change here sends answers back to the TA."""
    text, given = "\n".join(cell.text for cell in answer.cells), distinct_lines(*handout)
    if "```" in text and INDENTED.search(text):
        return [[trimmed_lines(text)]]  # In code, indentation has a meaning.
    own = [word for line in text.split("\n") if line.strip() not in given for word in line.split()]
    # In a short answer, the choice of a line from the handout may be the point.
    return [*(own if len(own) >= FEW_WORDS else text.split())]


def _content(cell: Cell) -> object:
    outputs = [
        {kind: ADDRESS.sub("", value).strip("\n") for kind, value in forms.items()}
        for forms in outputs_of(cell)
    ]
    return cell.is_code, trimmed_lines(cell.text), outputs, attachments_of(cell)
