"""Cut a student's own text into small overlapping pieces, which renaming does not change."""

import builtins
import keyword
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from autograder.course import samples
from autograder.course.layout import Assignment
from autograder.course.reference import read_source
from classkit.reading.cells import Cell, read_cells

PIECE_TOKENS = 12
PIECE_WORDS = 4
# Far above any answer. What follows is pasted data.
MAX_CHARACTERS = 30_000

LONG_STRING = re.compile(r"""(?s:\"\"\".*?\"\"\"|'''.*?''')""")
TOKEN = re.compile(
    rf"(?P<prose>#.*|{LONG_STRING.pattern})"
    r"|(?P<setup>^(?:import |from |[%!]).*)"
    r"|(?P<name>(?<!\.)[^\W\d]\w*)"
    r"""|"[^"\n]{0,500}"|'[^'\n]{0,500}'|\w+|\S""",
    re.MULTILINE,
)
WORD = re.compile(r"\w+")
FIXED_NAMES = frozenset([*keyword.kwlist, *vars(builtins)])


class Passage(NamedTuple):
    """A code cell, or the written answer."""

    is_code: bool
    text: str


# A hash, the word that it stands for (none for code), and where it starts and ends in the text.
Piece = tuple[int, str, int, int]


def without_docstring(code: str) -> str:
    return re.sub(rf":\n[ \t]+{LONG_STRING.pattern}", ":", code, count=1)


def pieces(passage: Passage) -> Iterator[Piece]:
    if not passage.is_code:
        yield from _prose_pieces(passage.text, 0, len(passage.text))
        return
    tokens, starts, ends = [], [], []
    for found in TOKEN.finditer(passage.text):
        kind, token = found.lastgroup, found[0]
        if kind == "prose":
            yield from _prose_pieces(passage.text, *found.span())
        elif kind != "setup":
            tokens.append("" if kind == "name" and token not in FIXED_NAMES else token)
            starts.append(found.start())
            ends.append(found.end())
    runs = zip(*(tokens[shift:] for shift in range(PIECE_TOKENS)), strict=False)
    for run, start, end in zip(runs, starts, ends[PIECE_TOKENS - 1 :], strict=False):
        yield hash(run), "", start, end


def _prose_pieces(text: str, start: int, end: int) -> Iterator[Piece]:
    """One for each word, in the company of its neighbours."""
    found = list(WORD.finditer(text, start, end))
    words = [word[0].casefold() for word in found]
    for index, word in enumerate(words if len(words) >= PIECE_WORDS else ()):
        first = min(index, len(words) - PIECE_WORDS)
        run = words[first : first + PIECE_WORDS]
        yield hash((word, *run)), word, found[first].start(), found[first + PIECE_WORDS - 1].end()


def _hashes(texts: Iterable[str]) -> set[int]:
    """Students turn code into comments, and paste prose into code, so each is read as both."""
    passages = {Passage(is_code, text) for text in texts for is_code in (True, False)}
    passages |= {Passage(False, line) for _, text in passages for line in text.split("\n")}
    return {piece[0] for passage in passages for piece in pieces(passage)}


class CourseText:
    """What the course itself wrote. Students who work apart arrive at it too."""

    def __init__(self, assignment: Assignment) -> None:
        cells = read_cells(assignment.handout.name, assignment.handout.read_bytes())
        given = [cell.text.strip() for cell in cells]
        self._given = {*given, *(found for text in given for found in LONG_STRING.findall(text))}
        solution = [*given, read_source(assignment, "solution.py")]
        answers = [s.code for s in samples.mistakes(assignment) + samples.alternatives(assignment)]
        self.solution = _hashes(solution)
        self.expected = self.solution | _hashes(answers)
        self.words = set(WORD.findall(" ".join(solution + answers).casefold()))

    def own_passages(self, cells: Iterable[Cell], written: str | None) -> list[Passage]:
        """The written answer and the code, without the handout's cells and docstrings."""
        passages, room = [Passage(False, written)] if written else [], MAX_CHARACTERS
        for text in dict.fromkeys(cell.text.strip() for cell in cells if cell.is_code):
            if room > 0 and text not in self._given:
                own = LONG_STRING.sub(lambda s: "" if s[0] in self._given else s[0], text[:room])
                passages.append(Passage(True, re.sub(r"(?m)^[ \t]*\n", "", own)))
                room -= len(own)
        return passages
