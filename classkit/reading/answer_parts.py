"""Share out a cell, a section or a script's paragraph among the answers that it holds."""

import re
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple


class Section(NamedTuple):
    """What the handout has between two text cells."""

    values: frozenset[str] = frozenset()
    # The statements of its cells that ask for nothing.
    given: frozenset[str] = frozenset()


class Piece(NamedTuple):
    """A statement, with the answers that it sets."""

    place: str
    text: str
    answers: Set[str]


def by_answer(pieces: Sequence[Piece]) -> Iterator[slice]:
    """An answer goes on while the lines begin with its name or draw. The rest is the next one's."""
    start, end, last_place = 0, 0, ""
    answers: set[str] = set()
    for at, (place, text, bound) in enumerate(pieces):
        if answers and bound - answers:
            # Cells that hold only one of the two are not divided.
            while pieces[end].place == pieces[end - 1].place != place:
                end += 1
            while pieces[end - 1].place == place != last_place:
                end -= 1
            yield slice(start, end)
            start, answers = end, set()
        answers |= bound
        last_place = place if bound else last_place
        if bound or (at == end and re.split(r"\W", text)[0] in {*answers, "plt"}):
            end = at + 1
    yield slice(start, None)


def towards(pieces: Sequence[Piece], section: Section) -> Iterator[Set[str]]:
    """For each piece, the answers that it works on. The work begins below what is given."""
    for part in (pieces[each] for each in by_answer(pieces)):
        first = next((at for at, piece in enumerate(part) if piece.answers), len(part))
        start = max((at + 1 for at in range(first) if part[at].text in section.given), default=0)
        answers = frozenset().union(*(piece.answers for piece in part)) or section.values
        yield from (answers if at >= start else frozenset() for at in range(len(part)))
