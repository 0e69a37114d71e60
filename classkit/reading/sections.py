"""Which section asks for a value, and which cells only use its name again, as in `for n in ...`.

A section lies between two of the handout's text cells.
"""

import itertools
import re
from collections.abc import Collection, Iterator

from classkit.reading.answer_parts import Piece, Section, by_answer
from classkit.reading.cells import Cell, CellStart
from classkit.reading.statements import Statement, parse

# So short a text may be part of a student's own comment by chance.
FEW_LETTERS = 12
ALIAS = re.compile(r"(\w+) *= *(\w+)")


def _statements(cell: Cell) -> tuple[Statement, ...]:
    return parse(cell.text).statements if cell.is_code else ()


def _letters(text: str) -> str:
    return "".join(re.findall(r"\w+", text))


def _handout_texts_in(cells: list[Cell], handout: list[Cell]) -> dict[int, int]:
    """Where the handout's text cells stand. Of several in one comment, the last counts."""
    texts = [(at, cell.text) for at, cell in enumerate(handout) if not cell.is_code]
    exact = {text.strip(): at for at, text in reversed(texts)}
    long = {each: at for at, text in reversed(texts) if len(each := _letters(text)) > FEW_LETTERS}
    found = {}
    for number, cell in enumerate(cells):
        if not cell.is_code and cell.text.strip() in exact:
            found[number] = exact[cell.text.strip()]
        elif not cell.is_code and (own := _letters(cell.text)):
            inside = [at for letters, at in long.items() if letters in own]
            found |= {number: max(inside)} if inside else {}
    return found


def values_asked_at(handout: list[Cell], questions: Collection[str]) -> dict[str, int]:
    """The handout's cell for each value. Of a function or a formula, the last version counts."""
    last = {
        name: (at, each)
        for at, cell in enumerate(handout)
        for each in _statements(cell)
        for name in each.binds & {*questions}
    }
    others = ("def ", "async ", "class ", "@", "import ", "from ")
    return {
        name: at
        for name, (at, each) in last.items()
        if not (each.text.startswith(others) or each.text.endswith('""'))
    }


def reuses(
    cells: list[Cell], handout: list[Cell], questions: Collection[str]
) -> dict[str, set[str]]:
    """For each place, the values that it sets or may change after their section answered them."""
    found: dict[str, set[str]] = {}
    texts = _handout_texts_in(cells, handout)
    aliases = _aliases_in(cells)
    for name, asked in values_asked_at(handout, questions).items():
        same = {name}.union(*(pair for pair in aliases if name in pair))
        end = next((at for at, text in texts.items() if text > asked), None)
        places = [*_later_changes(name, same, cells[:end], questions)]
        if end is None:
            places += _later_loops_over(name, cells)
        else:
            start = max((at for at in texts if at < end), default=0)
            is_answered = _answers(name, cells[start:end], _statements(handout[asked]))
            places += [
                cell.place
                for cell in cells[end:] * is_answered
                if any(name in each.binds or same & each.touches for each in _statements(cell))
            ]
        for place in places:
            found.setdefault(place, set()).add(name)
    return found


def _answers(name: str, section: list[Cell], given: tuple[Statement, ...]) -> bool:
    texts = {each.text for each in given}
    own = (s for cell in section for s in _statements(cell) if s.text not in texts)
    # After `fig, ax = plt.subplots()`, pyplot and seaborn draw on `ax` without naming it.
    is_a_plot = any(name in each.binds and "plt" in each.uses for each in given)
    return any(
        (name in each.binds | each.uses or (is_a_plot and each.touches))
        and "check" not in each.uses
        for each in own
    )


def _aliases_in(cells: list[Cell]) -> list[set[str]]:
    """After `clean = orders`, a change to either table is a change to both."""
    matches = (ALIAS.fullmatch(each.text) for cell in cells for each in _statements(cell))
    return [{*found.groups()} for found in matches if found]


def _later_changes(
    name: str, same: set[str], cells: list[Cell], questions: Collection[str]
) -> Iterator[str]:
    """With no text cell between: the changes in place, from the cell of the next answer on."""
    groups = [[(c, s) for c in each for s in _statements(c)] for each in _grouped(cells, questions)]
    bound = [set().union(*(s.binds for _, s in each)) & {*questions} for each in groups]
    last = max((at for at, names in enumerate(bound) if name in names), default=len(bound))
    start = next((at for at in range(last + 1, len(bound)) if bound[at]), len(bound))
    yield from (c.place for each in groups[start:] for c, s in each if same & s.touches)


def cells_of_script(cells: list[Cell], questions: Collection[str]) -> dict[str, str]:
    """For the place of each of a script's statements, that of the cell which it seems to be of."""
    groups = _grouped(cells, questions)
    if _has_cell_marks(cells):
        return {cell.place: f"the cell at {group[0].place}" for group in groups for cell in group}
    return {
        cell.place: f"lines {_lines_of(group[0])[0]} to {_lines_of(group[-1])[-1]}"
        for group in groups
        for cell in group * (len(group) > 1)
    }


def _has_cell_marks(cells: list[Cell]) -> bool:
    return sum(isinstance(cell, CellStart) for cell in cells) > 1


def _lines_of(cell: Cell) -> range:
    """Empty for a notebook's cell."""
    kind, _, number = cell.place.partition(" ")
    return (
        range(int(number), int(number) + cell.text.count("\n") + 1) if kind == "line" else range(0)
    )


def _grouped(cells: list[Cell], questions: Collection[str]) -> list[list[Cell]]:
    """A notebook's cells one by one, and an exported script's as they are marked.

    Other statements go together until a gap between lines, or until the next answer's work begins.
    """
    paragraphs: list[list[Cell]] = []
    is_marked, next_line = _has_cell_marks(cells), 0
    for cell in (each for each in cells if each.is_code):
        lines = _lines_of(cell)
        if not paragraphs or (isinstance(cell, CellStart) if is_marked else next_line not in lines):
            paragraphs.append([])
        paragraphs[-1].append(cell)
        next_line = lines.stop
    if is_marked:
        return paragraphs
    return [each[part] for each in paragraphs for part in by_answer(_pieces(each, questions))]


def _pieces(cells: list[Cell], questions: Collection[str]) -> list[Piece]:
    bound = ({n for each in _statements(c) for n in each.binds if n in questions} for c in cells)
    return [Piece(c.place, c.text, names) for c, names in zip(cells, bound, strict=True)]


def _later_loops_over(name: str, cells: list[Cell]) -> Iterator[str]:
    """A script may have no text cells. In it, only a loop's variable is plainly no second try."""
    loop, is_set = re.compile(rf"for [ (]*(\w+[ )]*,[ (]*)*{name}\b"), False
    for cell in cells:
        binders = [each for each in _statements(cell) if name in each.binds and each.kind != "stub"]
        if not all(loop.match(each.text) for each in binders):
            is_set = True
        elif binders and is_set:
            yield cell.place


def sections_of(
    cells: list[Cell], handout: list[Cell], questions: Collection[str]
) -> dict[str, Section]:
    """For each place below one of the handout's text cells."""
    found: dict[str, Section] = {}
    texts, asked = _handout_texts_in(cells, handout), values_asked_at(handout, questions)
    for start, end in itertools.pairwise([*texts, len(cells)]):
        first = texts[start] + 1
        code = [*map(_statements, itertools.takewhile(lambda c: c.is_code, handout[first:]))]
        given = (cell for cell in code if all(each.binds.isdisjoint(questions) for each in cell))
        section = Section(
            frozenset(name for name, at in asked.items() if first <= at < first + len(code)),
            frozenset(each.text for cell in given for each in cell if each.kind == "other"),
        )
        found |= dict.fromkeys((cell.place for cell in cells[start + 1 : end]), section)
    return found
