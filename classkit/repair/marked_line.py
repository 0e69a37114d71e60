"""What a student is told of a repair: where it is and of what kind, but never the edit itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from classkit.diagnosis.wording import listed
from classkit.report import Cause, Listing, Report

HINTS = {
    "comparison": "check the comparison.",
    "condition": "check the condition. When exactly is it true?",
    "operator": "check each operator.",
    "sign": "check the signs.",
    "brackets": "check the brackets. In what order is this worked out?",
    "constant": "check the constants. Is each one right, and is it needed?",
    "off_by_one": "check the counting. Try the first and the last position by hand.",
    "name": "check that each variable is the one that you mean.",
    "value": "is this the value that you want here?",
    "function": "check that each function does what you need here.",
    "arguments": "check the arguments of the call, and the defaults of those that you leave out.",
    "axis": "check which axis is which. Print the shapes here.",
    "order": "check the order of the values.",
    "extra_term": "does everything in this expression belong there?",
    "missing_term": "a term or a factor is missing. Compare it with the formula.",
    "scale": "check what this value is divided by.",
    "missing_step": "a value here needs one more step, such as a sum, a logarithm or sorting.",
    "type": "check what type each value has here, for every kind of input.",
    "selection": "check which items you take here.",
    "assignment": "check what this stores, and what happens to the old value.",
    "unused_result": "this works something out. Where does the result go?",
    "in_place": "does this change something that is still needed as it was?",
    "shared_rows": "are these rows separate, or is it one row several times?",
    "inside_loop": "should this be inside the loop?",
    "outside_loop": "should this be outside the loop?",
    "indentation": "check the indentation. When should this run?",
    "sequence": "check the order of the steps. When should this one happen?",
    "loop_range": "check what this loop runs over.",
    "no_start": "what value does each variable have when this is first reached?",
    "empty_test": "is this test true for every kind of empty input?",
    "extra_statement": "is this statement needed here?",
    "loop_exit": "should the loop go on after this, or stop?",
    "branch": "check when, and how often, this branch should run.",
    "missing_return": "what is returned when the function gets past this line?",
    "empty_input": "what happens from here on when the input is empty?",
}


@dataclass(frozen=True)
class Repair:
    """For staff only. Lines count from 1, in the code as the student wrote it."""

    lines: list[int]
    # The whole answer, edited. The helpers that it calls come after it.
    code: str
    # For each edit, a key of HINTS and its lines.
    slips: list[tuple[str, list[int]]]
    # If not, it fixes the plain examples, and another fault shows in a special case.
    passes_all: bool = True


def point_out(report: Report, source: str, repair: Repair, then: str) -> None:
    """Mark the lines. `then` says what the edits were shown to do, as in "passes every check"."""
    causes = [
        Cause(f"check_{slip}", f"{_lines(lines)}: {HINTS[slip]}")
        for slip, lines in sorted(repair.slips, key=lambda each: each[1])
    ]
    changes = "one small change" if len(repair.slips) == 1 else "two small changes"
    if not repair.passes_all:
        then = "gets the plainest examples right. Other checks still fail, so more is wrong"
    report.causes = [*dict.fromkeys(causes), *report.causes]
    report.listing = Listing(source, repair.lines, f"With {changes} where marked, it {then}.")


def _lines(lines: Sequence[int]) -> str:
    return f"Line{'s' * (len(lines) > 1)} {listed([*map(str, lines)])}"
