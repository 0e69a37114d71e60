"""Which cells work towards a value, and which only use its name again, as in `for n in ...`.

A section lies between two of the handout's text cells.
"""

import itertools
import re
from collections.abc import Collection, Iterator

from classkit.reading.cells import Cell
from classkit.reading.statements import Statement, parse


def _statements(cell: Cell) -> tuple[Statement, ...]:
    return parse(cell.text).statements if cell.is_code else ()


def _texts_in(handout: list[Cell]) -> dict[str, int]:
    return {cell.text: at for at, cell in reversed([*enumerate(handout)]) if not cell.is_code}


def _asked_at(handout: list[Cell], questions: Collection[str]) -> dict[str, int]:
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
    texts = _texts_in(handout)
    for name, asked in _asked_at(handout, questions).items():
        after = [at for at, cell in enumerate(cells) if texts.get(cell.text, -1) > asked]
        if not after:
            for place in _later_loops_over(name, cells):
                found.setdefault(place, set()).add(name)
            continue
        above = reversed(cells[: after[0]])
        section = itertools.takewhile(lambda cell: cell.text not in texts, above)
        given = {each.text for each in _statements(handout[asked])}
        own = (each for cell in section for each in _statements(cell) if each.text not in given)
        if any(name in each.binds | each.uses and "check" not in each.uses for each in own):
            for cell in cells[after[0] :]:
                if any(name in each.binds | each.touches for each in _statements(cell)):
                    found.setdefault(cell.place, set()).add(name)
    return found


def _later_loops_over(name: str, cells: list[Cell]) -> Iterator[str]:
    """A script may have no text cells. In it, only a loop's variable is plainly no second try."""
    loop, is_set = re.compile(rf"for [ (]*(\w+[ )]*,[ (]*)*{name}\b"), False
    for cell in cells:
        binders = [each for each in _statements(cell) if name in each.binds and each.kind != "stub"]
        if not all(loop.match(each.text) for each in binders):
            is_set = True
        elif binders and is_set:
            yield cell.place


def work_on_values(
    cells: list[Cell], handout: list[Cell], questions: Collection[str]
) -> dict[str, set[str]]:
    """For each place, the values towards which it works: those that its section asks for first.

    The work begins below any cells that the handout gives at the start of the section.
    """
    found: dict[str, set[str]] = {}
    texts, asked = _texts_in(handout), _asked_at(handout, questions)
    starts = [at for at, cell in enumerate(cells) if cell.text in texts]
    for start, end in itertools.pairwise([*starts, len(cells)]):
        first = texts[cells[start].text] + 1
        given = [*itertools.takewhile(lambda c: _only_prepares(c, questions), handout[first:])]
        values = {name for name, at in asked.items() if at == first + len(given)}
        prepared = {each.text for c in given for each in _statements(c) if each.kind == "other"}
        for own in reversed(cells[start + 1 : end]):
            if any(each.text in prepared for each in _statements(own)):
                break
            found[own.place] = values
    return found


def _only_prepares(cell: Cell, questions: Collection[str]) -> bool:
    return cell.is_code and all(each.binds.isdisjoint(questions) for each in _statements(cell))
