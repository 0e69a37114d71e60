"""Find the multiple-choice questions, whose answer a student could find by trying each option."""

import re
from collections.abc import Mapping

from autograder.course.imported import Built, Sheet, Test
from autograder.course.stubs import literal_in
from classkit.diagnosis.wording import show

BLANKS = frozenset(map(show, (None, ..., "", [], (), {}, set())))
NUMBERED = re.compile(r"(?m)^[\s*(-]*(\d)[.)]")
# For each name that holds the answer: how it reads while the question is unanswered.
Blanks = Mapping[str, frozenset[str]]


def choices_in(built: Built) -> dict[str, Blanks]:
    """By the test's id. Students can run a visible test themselves, so it must be hidden."""
    return {
        test.id: blanks
        for sheet in built.sheets
        for test in sheet.tests
        if any(case.hidden or case.hidden_lines for case in test.cases)
        if test.answers and (blanks := _blanks(sheet, test))
    }


def is_answered(blanks: Blanks, names: Mapping[str, object]) -> bool:
    """Any value counts, since the test may accept an option in a form that is not known here."""
    return any(show(names.get(name)) not in blank for name, blank in blanks.items())


def _blanks(sheet: Sheet, test: Test) -> Blanks:
    """Empty unless all that the test reads are options which the solution spells out."""
    slots = [sheet.slots[number] for number in test.answers if sheet.slots[number].is_code]
    solution, stub = "\n".join(s.solution for s in slots), "\n".join(s.text for s in slots)
    prompts = [slot.text for slot in sheet.slots[: test.answers[0]] if not slot.is_code]
    numbers = set(map(int, NUMBERED.findall("".join(prompts[-1:]))))
    names = test.origins.solved
    if not all(_names_options(literal_in(solution, name), numbers) for name in names):
        return {}
    return {name: BLANKS | {show(literal_in(stub, name))} for name in names}


def _names_options(key: object, numbers: set[int]) -> bool:
    """A truth value, a letter, a number from a list in the question's text, or several of those."""
    if isinstance(key, (list, tuple, set)):
        return bool(key) and all(_names_options(each, numbers) for each in key)
    if isinstance(key, str):
        return bool(re.fullmatch("[A-Ha-h]", key))
    return isinstance(key, bool) or (type(key) is int and key in numbers and len(numbers) > 1)
