"""Find the written answer: the text under its fixed heading."""

import re

from classkit.reading.cells import Cell
from classkit.reading.statements import parse

PLACEHOLDER = "*Replace this line with your answer.*"
MAX_CHARACTERS = 20_000
HEADING = re.compile(r"[#*_ \t]{0,12}written answer[*_ ]{0,4}(?:[:.][*_ ]{0,4}(.*)|#*\s*)", re.I)


def written_answer(cells: list[Cell], handout: list[Cell]) -> str | None:
    """The answer, empty if it was left blank, or None if its heading is gone."""
    if not any("written answer" in cell.text.lower() for cell in cells):
        return None
    given = {line.strip() for cell in handout for line in cell.text.split("\n")} - {""}
    answers: list[list[str]] = []
    collecting = False
    for cell in cells:
        if not collecting and "written answer" not in cell.text.lower():
            continue
        if cell.is_code and any(each.binds for each in parse(cell.text).statements):
            collecting = False
            continue
        for line in [*cell.text.split("\n"), ""]:
            if heading := HEADING.fullmatch(line):
                answers.append([heading[1] or ""])
                collecting = True
            elif line.strip() in given:
                collecting = collecting and not line.lstrip().startswith("#")
            elif collecting:
                answers[-1].append(line.replace(PLACEHOLDER, ""))
    texts = ["\n".join(lines).strip()[:MAX_CHARACTERS] for lines in answers]
    # A leftover copy of the blank cell never replaces an answer.
    return next((text for text in reversed(texts) if text), "") if texts else None
