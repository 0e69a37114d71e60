"""Count, filter, search and sort a class's grades."""

import functools
import unicodedata
from collections.abc import Callable

from autograder.gradebook.grades import Grade
from autograder.gradebook.quiz_access import TAKING_IT, status_in_words

Filter = Callable[[Grade], object]
FILTERS: dict[str, Filter] = {
    "all": lambda grade: True,
    "handed in": lambda grade: grade.attempt,
    "missing": lambda grade: grade.status == "missing",
    "to mark": lambda grade: grade.status == "graded" and grade.total() is None,
    "late": lambda grade: grade.days_late,
    "overridden": lambda grade: grade.overrides,
    "extended": lambda grade: grade.record.in_force("extension"),
    "excused": lambda grade: grade.status == "excused",
    "held": lambda grade: grade.holds,
    "needs attention": lambda grade: grade.holds or grade.attention,
}
NUMBERS: dict[str, Callable[[Grade], float | None]] = {
    "total": Grade.total,
    "automatic": lambda grade: grade.automatic,
    "written": lambda grade: grade.written,
    "late": lambda grade: grade.days_late,
    "time": lambda grade: grade.submitted_at.timestamp() if grade.submitted_at else None,
}
# Letters that Unicode does not take apart into a plain one and its accent.
STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})


@functools.lru_cache(maxsize=1 << 16)
def plain(text: str) -> str:
    """As it is typed on a keyboard with no accents."""
    letters = unicodedata.normalize("NFKD", text.casefold().translate(STROKED))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def fits(search: str, *texts: str) -> bool:
    """Each word is looked for by itself, so the order of a name's parts does not matter."""
    known = plain(" ".join(texts))
    return all(word in known for word in plain(search).replace(",", " ").split())


def searched(grades: list[Grade], search: str) -> list[Grade]:
    def texts(grade: Grade) -> list[str]:
        person = grade.record.person
        others = [person.group, *sorted(id for _, id in person.aliases)] if person else []
        return [grade.student, grade.name, *others]

    return [grade for grade in grades if fits(search, *texts(grade))] if search else grades


def filters(sitting: set[str]) -> dict[str, Filter]:
    """`sitting` has the accounts of those in mid-quiz."""
    if not sitting:
        return FILTERS

    return FILTERS | {
        "missing": lambda grade: status_in_words(grade, sitting) == "missing",
        "taking it": lambda grade: status_in_words(grade, sitting) == TAKING_IT,
    }


def counts_of(grades: list[Grade], filters: dict[str, Filter]) -> dict[str, int]:
    return {name: sum(map(bool, map(applies, grades))) for name, applies in filters.items()}


def arranged(grades: list[Grade], show: Filter | None, sort: str) -> list[Grade]:
    """`-total` sorts downwards. Those with no such number come last either way."""
    rows, is_down = [*filter(show or FILTERS["all"], grades)], sort.startswith("-")
    if not (number := NUMBERS.get(sort.removeprefix("-"))):
        return sorted(rows, key=lambda grade: plain(grade.name or grade.student), reverse=is_down)
    sign = -1 if is_down else 1
    return sorted(rows, key=lambda grade: ((n := number(grade)) is None, sign * (n or 0)))
