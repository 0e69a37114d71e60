"""Which cells answer each question that is marked by hand: those under its heading."""

import functools
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import groupby

from classkit.reading.cells import Cell, notebook_cell, saved_with
from classkit.reading.outputs import DATA_URL, PICTURE, has_picture, outputs_of
from classkit.reading.statements import parse

# The id of the question whose heading names none.
UNNAMED = "written"
PLACEHOLDER = "*Replace this line with your answer.*"
CODE_PLACEHOLDER = "# Replace this line with your code."
# The text under it changes with the limits, so a student may have an older one.
RULES_TITLE = "## How this notebook works"
LEAST_WORDS = 3
# Below this many words, an answer may be no more than a pointer to other work.
FEW_WORDS = 25
MAX_CHARACTERS = 20_000
# Of all the text cells, without their pictures. Past these, a person looks for the answers.
MAX_SEARCHED_CHARACTERS, MAX_SEARCHED_LINES = 2_000_000, 100_000
HEADING = re.compile(r"[#*_ \t]{0,12}written answer[*_ ]{0,4}(?:[:.][*_ ]{0,4}(.*)|#*\s*)", re.I)
NAMED = re.compile(r"`?((?:\\?\w){1,200})[`*]{0,3}( ?[:.–—-][* ]{0,4}|[\s#]*)(.*)")
PASTED = re.compile(
    r"!\[[^\[\]\n]{0,300}\]\(<?attachment:.{0,300}?\)|<img\b[^<>]{0,300}attachment:[^<>]{0,300}>"
)
POINTER = re.compile(
    r"\b(see|refer|attach(ed|ments?)|plot(s|ted)?|fig(ures?)?|graphs?|charts?|diagrams?|pictures?"
    r"|photos?|scans?|screenshots?|drawings?|tables?|cells?|code|outputs?|notebook|sections?|pdf"
    r"|my (work|answer|results?)|(above|below|earlier)(?! ?[\w$]))\b",
    re.I,
)
# A picture that is neither in the notebook nor on the web is a file beside the notebook.
PICTURE_FILE = re.compile(
    r"(!\[[^\[\]\n]{0,300}\]\(<?|<img\b[^<>]{0,300}\bsrc=[\"'])(?!data:|attachment:|https?:)\S",
    re.I,
)


@dataclass
class WrittenAnswer:
    # Without the heading and the placeholders. Empty if nothing is under the heading.
    cells: list[Cell] = field(default_factory=list)
    # Whether the answer, or a part of it, may be somewhere else in the student's work.
    look_elsewhere: bool = False

    @property
    def is_blank(self) -> bool:
        return not self.cells and not self.look_elsewhere

    @property
    def prose(self) -> str:
        """Its text cells, with a word in place of each picture."""
        text = "\n\n".join(cell.text for cell in self.cells if not cell.is_code)
        return without_pictures(text)[:MAX_CHARACTERS]

    @property
    def text(self) -> str | None:
        """All of it as Markdown, but for outputs and pictures. None if it has to be looked for."""
        parts = [
            f"```python\n{cell.text}\n```" + "\n\n[picture]" * has_picture(cell)
            if cell.is_code
            else without_pictures(cell.text)
            for cell in self.cells
        ]
        return "\n\n".join(parts)[:MAX_CHARACTERS] or ("" if self.is_blank else None)


def without_pictures(text: str) -> str:
    return PASTED.sub("[picture]", DATA_URL.sub("attachment:", text))


def heading_of(name: str) -> str:
    return "Written answer" if name == UNNAMED else f"Written answer: {name}"


def read_heading(line: str, names: Collection[str]) -> tuple[str, str] | None:
    """The question that the line is the heading of, and whatever was typed after it."""
    heading = HEADING.fullmatch(line)
    if not heading:
        return None
    if named := NAMED.fullmatch(heading[1] or ""):
        word, gap, rest = named[1].replace("\\", "").strip("_"), named[2], named[3]
        # In "Written answer: a convex cost", the first word is no id, even if one is spelt so.
        if gap.strip() or not rest or UNNAMED not in names or not word.isalpha():
            for name in sorted(names, key=lambda name: name != word):
                if name != UNNAMED and name.strip("_").lower() == word.lower():
                    return name, rest
    return UNNAMED, heading[1] or ""


def titles_of(cell: Cell) -> list[str]:
    return [] if cell.is_code else re.findall(r"(?m)^#+ .*", cell.text)


def places_to_answer(
    cells: list[Cell], names: Collection[str], is_place: Callable[[Cell], bool]
) -> dict[str, list[int]]:
    """In a handout or a solution: each heading's cell, then those to fill in before any other."""
    places: dict[str, list[int]] = {}
    current: list[int] = []
    for at, cell in enumerate(cells):
        titles = titles_of(cell)
        if found := next(filter(None, (read_heading(title, names) for title in titles)), None):
            current = places[found[0]] = [at]
        elif titles:
            current = []
        elif is_place(cell):
            current.append(at)
    return places


def _has_placeholder(cell: Cell) -> bool:
    return PLACEHOLDER in cell.text or CODE_PLACEHOLDER in cell.text


@functools.lru_cache(maxsize=64)
def distinct_lines(*cells: Cell) -> frozenset[str]:
    return frozenset(line.strip() for cell in cells for line in cell.text.split("\n")) - {""}


class _Question:
    """What the handout puts under one heading, and after it."""

    def __init__(self, handout: list[Cell], places: list[int]) -> None:
        start, end = (places[0], places[-1] + 1) if places else (len(handout), len(handout))
        self.given = {cell.text.strip() for cell in handout[start:end]}
        text = [cell for cell in handout[start:end] if not cell.is_code]
        self.prompts = distinct_lines(*text)
        # Between several places to write, the prompts say which part is which.
        has_parts = sum(cell.text.count(PLACEHOLDER) for cell in text) > 1
        self.left_out = {line for line in self.prompts if re.search(r"\w", line) and not has_parts}
        self.later = {cell.text.strip() for cell in handout[end:]}
        self.later_titles = {title.strip() for cell in handout[end:] for title in titles_of(cell)}
        self.later_code = "\n".join(cell.text for cell in handout[end:] if cell.is_code)
        following = [cell.text.strip() for cell in handout[end : end + 1] if not cell.is_code]
        self.next_line = "".join(following).partition("\n")[0].strip()

    def own_cells(self, cells: list[Cell]) -> list[Cell]:
        """Without what the handout put there. Empty if that is all there is."""
        kept, is_answered = [], False
        for cell in cells:
            if cell.is_code:
                is_own = cell.text.strip() not in self.given
                text = cell.text if is_own or saved_with(cell).get("outputs") else None
            else:
                text = cell.text.replace(PLACEHOLDER, "").replace(CODE_PLACEHOLDER, "")
                # A script loses the mark of a comment.
                lines = text.replace(CODE_PLACEHOLDER[2:], "").split("\n")
                is_own = bool({line.strip() for line in lines} - self.prompts - {""})
                shown = (line for line in lines if line.strip() not in self.left_out)
                text = "\n".join(shown).strip() or None
            is_answered |= is_own
            if text is not None:
                kept.append(notebook_cell(cell.is_code, text, cell.place, saved_with(cell)))
        return kept if is_answered else []


@functools.lru_cache(maxsize=16)
def _given(
    cells: tuple[Cell, ...], names: tuple[str, ...]
) -> tuple[dict[str, _Question], set[str], frozenset[str]]:
    """A handout's questions, cells and lines, which are the same for a whole class."""
    handout = list(cells)
    places = places_to_answer(handout, names, _has_placeholder)
    questions = {name: _Question(handout, places.get(name, [])) for name in names}
    return questions, {cell.text.strip() for cell in handout}, distinct_lines(*handout)


class _Sorter:
    """Goes through a student's cells, and puts each under the heading that it follows."""

    def __init__(self, handout: list[Cell], names: Collection[str], graded: Collection[str]):
        self.questions, self.given_cells, self.given_lines = _given(tuple(handout), tuple(names))
        self.graded = set(graded)
        # For each question, the cells under each copy of its heading.
        self.copies: dict[str, list[list[Cell]]] = {name: [] for name in names}
        self.outside: list[Cell] = []
        self.question: _Question | None = None
        self.target = self.outside

    def add(self, cell: Cell) -> None:
        text = cell.text.strip()
        has_heading = "written answer" in text.lower() and any(
            map(HEADING.fullmatch, cell.text.split("\n"))
        )
        if self.question and not has_heading and self._ends_answer(cell, self.question):
            self.question, self.target = None, self.outside
        if cell.is_code and has_heading and not _binds(cell) and not has_picture(cell):
            # A text cell that was turned into code by a stray key.
            cell = Cell(False, cell.text, cell.place)
        if cell.is_code or not (has_heading or self.question):
            if cell.is_code and has_heading:
                for line in cell.text.split("\n"):
                    self._follow_heading(line)
            if self.question or text not in self.given_cells:
                self.target.append(cell)
            return
        # Cells may have been merged, as a script's always are, so text is sorted line by line.
        lines = [(self._sort_line(line), self.target) for line in cell.text.split("\n")]
        for _, group in groupby(lines, key=lambda line: id(line[1])):
            texts, targets = zip(*group, strict=True)
            targets[0].append(notebook_cell(False, "\n".join(texts), cell.place, saved_with(cell)))

    def _ends_answer(self, cell: Cell, question: _Question) -> bool:
        text = cell.text.strip()
        if text in question.given:
            return False
        if not cell.is_code:
            return text in question.later or (text in self.given_cells and bool(titles_of(cell)))
        # The next cell may be a stub that has been filled in. An earlier name is only reused.
        starts = (rf"(?m)^(def |class )?{name}\b" for name in _binds(cell) & self.graded)
        return text in question.later or any(re.search(s, question.later_code) for s in starts)

    def _follow_heading(self, line: str) -> str | None:
        """If the line is a heading, start its answer, and give the rest of the line."""
        found = read_heading(line, self.questions)
        if not found or (self.question and not line.startswith("#") and found[0] == UNNAMED):
            return None
        name, rest = found
        self.question, self.target = self.questions.get(name), self.outside
        if self.question:
            self.target = []
            self.copies[name].append(self.target)
        return rest

    def _sort_line(self, line: str) -> str:
        if (rest := self._follow_heading(line)) is not None:
            return rest
        if self.question and (bare := line.strip()) not in self.question.prompts:
            is_next = bare == self.question.next_line and len(bare.split()) >= LEAST_WORDS
            if is_next or bare in self.question.later_titles:
                self.question, self.target = None, self.outside
        return line

    def own_text_outside(self) -> list[str]:
        text = (c.text for c in self.outside if not c.is_code and titles_of(c) != [RULES_TITLE])
        lines = (line for each in text for line in each.split("\n"))
        return [line for line in lines if line.strip() not in self.given_lines]


def _binds(cell: Cell) -> set[str]:
    return {name for statement in parse(cell.text).statements for name in statement.binds}


def written_answers(
    cells: list[Cell], handout: list[Cell], names: Collection[str], graded: Collection[str] = ()
) -> dict[str, WrittenAnswer]:
    """`names` are the questions marked by hand. An answer to one of `graded` is no part of them."""
    if not names or _is_too_long([cell.text for cell in cells if not cell.is_code]):
        return {name: WrittenAnswer(look_elsewhere=True) for name in names}
    sorter = _Sorter(handout, names, graded)
    for cell in cells:
        sorter.add(cell)
    lines = sorter.own_text_outside()
    words_outside = any(len(x.split()) >= LEAST_WORDS and x[0] != "#" for x in lines)
    picture_outside = any(map(PICTURE.search, lines)) or any(
        cell.is_code and has_picture(cell) for cell in sorter.outside
    )
    answers = {}
    for name, question in sorter.questions.items():
        # A leftover copy of the blank cell never replaces an answer.
        copies = [own for copy in sorter.copies[name] if (own := question.own_cells(copy))]
        answer = answers[name] = WrittenAnswer(copies[-1] if copies else [])
        if copies:
            # A second copy may be the answer to a question whose heading has lost its id.
            is_mixed_up = len(copies) > 1 and not all(sorter.copies.values())
            answer.look_elsewhere = is_mixed_up or _points_elsewhere(answer, picture_outside)
        else:
            # A blank scores 0, so it must be certain: any stray work may be the answer.
            answer.look_elsewhere = not sorter.copies[name] or words_outside or picture_outside
    return answers


def _is_too_long(texts: list[str]) -> bool:
    characters = sum(map(len, texts))
    if characters > MAX_SEARCHED_CHARACTERS:
        characters = sum(len(DATA_URL.sub("", text)) for text in texts)
    lines = sum(text.count("\n") for text in texts)
    return characters > MAX_SEARCHED_CHARACTERS or lines > MAX_SEARCHED_LINES


def _points_elsewhere(answer: WrittenAnswer, picture_outside: bool) -> bool:
    """Any one sign is common in an answer that stands alone, so it takes two."""
    if any(not cell.is_code and PICTURE_FILE.search(cell.text) for cell in answer.cells):
        return True
    prose = answer.prose.replace("[picture]", "")
    for cell in answer.cells:
        if cell.is_code and not parse(cell.text).statements:
            prose += f"\n{cell.text}"
    shows_something = any(has_picture(cell) or outputs_of(cell) for cell in answer.cells)
    is_bare = len(prose.split()) < FEW_WORDS and not shows_something
    return is_bare + bool(POINTER.search(prose)) + picture_outside >= 2


def status_lines(answers: dict[str, WrittenAnswer]) -> list[str]:
    """For a student who checks their file."""
    lost = "not found. Put it in the cells under the heading: "
    return [
        f"{heading_of(name).replace(': ', ' ')}: "
        + ("found" if answer.cells else "blank" if answer.is_blank else lost + heading_of(name))
        for name, answer in answers.items()
    ]
