"""Tell a value that answers a question from a later use of its name, as in `for n in ...`."""

import itertools
from collections.abc import Collection

from classkit.reading.cells import Cell
from classkit.reading.statements import Statement, parse


def _statements(cell: Cell) -> tuple[Statement, ...]:
    return parse(cell.text).statements if cell.is_code else ()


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
    """For each place, the values that it sets or may change after their own section answered them.

    A section lies between two of the handout's text cells.
    """
    found: dict[str, set[str]] = {}
    texts = {cell.text: at for at, cell in reversed([*enumerate(handout)]) if not cell.is_code}
    for name, asked in _asked_at(handout, questions).items():
        after = [at for at, cell in enumerate(cells) if texts.get(cell.text, -1) > asked]
        if not after:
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
