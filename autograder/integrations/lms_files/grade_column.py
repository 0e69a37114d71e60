"""Read one column of grades in the file that an LMS gave out, and fill it in."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from autograder.errors import UserError
from autograder.gradebook.lms_log import EXCUSED, NOTHING, UNKNOWN, LmsCell, cell_of
from autograder.integrations.lms_files.columns import columns_to_send, comment_columns
from autograder.integrations.lms_files.comments import with_feedback
from autograder.integrations.lms_files.sheet import NUMBER, LmsSheet
from autograder.integrations.lms_files.table import heading_key
from autograder.reports.spreadsheet import as_number, as_text

WORDS = {"": NOTHING, "needsgrading": NOTHING, "inprogress": NOTHING, "ex": EXCUSED}
# 1,200 is 1.2 in one country, and 1200 in another.
MAY_BE_THOUSANDS = re.compile(r"[1-9]\d?[.,]\d\d0")


@dataclass(frozen=True)
class ColumnEntry:
    # In the column's points. Only Canvas's file can say "excused" or "nothing".
    cell: LmsCell
    comment: str = ""


def _decimals(number: str) -> int:
    return len(re.split(r"[.,]|$", number.strip())[1])


class GradeColumn:
    def __init__(self, sheet: LmsSheet, index: int) -> None:
        self.sheet, self.index, self.heading = sheet, index, sheet.table.header[index]
        rows = sheet.table.rows.values()
        if sheet.lms == "moodle":
            maximum = next(filter(None, (sheet.cell(row, "maximum") for row in rows)), "")
        else:
            possible = (row[index] for row in rows if "pointspossible" in map(heading_key, row))
            heading = sheet.graded_columns(sheet.lms)[index]
            maximum = heading.groupdict().get("points") or next(possible, "")
        self.maximum = self._points(maximum.strip())
        # Moodle shows grades to the assignment's own number of places, which may be none.
        self._places = _decimals(maximum) if sheet.lms == "moodle" and maximum else 2
        samples = (NUMBER.fullmatch(text.strip()) for text in (maximum, *(r[index] for r in rows)))
        usual = "," if sheet.table.delimiter == ";" else "."
        self.decimal_mark = next((found[1] for found in samples if found and found[1]), usual)
        self.comment = sheet.columns.get("comment") if sheet.lms == "moodle" else None
        self.comment_format = None
        if sheet.lms == "blackboard":
            beside = comment_columns(sheet, index)
            self.comment = beside.get("feedbacktolearner")
            self.comment_format = beside.get("feedbackformat")

    def _points(self, text: str) -> float | None:
        is_scale = self.sheet.lms == "moodle" and "scale" in self.sheet.columns
        if is_scale or ("Percentage]" in self.heading and not re.fullmatch(r"100([.,]0+)?", text)):
            why = "does not show points"
        elif text and (not NUMBER.fullmatch(text) or MAY_BE_THOUSANDS.fullmatch(text)):
            why = f"is out of {text!r}, which is not plainly a number"
        else:
            return float(text.replace(",", ".") or 0) or None
        raise UserError(
            f"{self.sheet.path}: {self.heading!r} {why}. "
            "Set the assignment to points in the LMS, and download the file again."
        )

    def shown(self, number: int, likely: Iterable[LmsCell] = ()) -> LmsCell:
        """What the row holds. If it is one of `likely`, rounded, then that one."""
        text = self.sheet.table.rows[number][self.index].strip()
        if not NUMBER.fullmatch(text):
            return WORDS.get(heading_key(text), UNKNOWN)
        points = float(text.replace(",", "."))
        half_step = 0.501 / 10 ** max(self._places, _decimals(text))
        near = (c for c in likely if c.points is not None and abs(c.points - points) < half_step)
        return next(near, cell_of(points))

    def why_closed(self, number: int) -> str:
        """Why the LMS would skip a grade on this row, if it would."""
        row = self.sheet.table.rows[number]
        if self.sheet.lms == "canvas" and row[self.index].strip() == "N/A":
            return "Canvas shows N/A: it is not assigned to them, or is anonymous and not posted."
        if heading_key(self.sheet.cell(row, "changeable")) in ("no", "nein", "non"):
            return "Their grade is locked or overridden in Moodle's gradebook. Lift that there."
        return ""

    def comment_with(self, number: int, feedback: str) -> str:
        if self.comment is None:
            return ""
        return with_feedback(self.sheet.table.rows[number][self.comment], feedback)

    def fill(self, entries: Mapping[int, ColumnEntry]) -> bytes:
        """Other students' rows are left out: a blank or stale cell could wipe a grade."""
        sheet, rows = self.sheet, []
        columns = columns_to_send(sheet, self.index)
        for number, original in sheet.table.rows.items():
            row = list(original)
            if entry := entries.get(number):
                self._enter(row, entry)
                rows.append(row)
            elif sheet.lms == "canvas" and not sheet.has_id(row) and row[self.index].strip():
                rows.append(row)
        return sheet.table.encode(rows, columns)

    def _enter(self, row: list[str], entry: ColumnEntry) -> None:
        is_excused = entry.cell == EXCUSED
        row[self.index] = "EX" if is_excused else as_number(entry.cell.points, self.decimal_mark)
        for role in {"name", "first", "last", "group"} & self.sheet.columns.keys():
            row[self.sheet.columns[role]] = as_text(row[self.sheet.columns[role]])
        if self.comment is not None:
            row[self.comment] = as_text(entry.comment)
        if self.comment_format is not None:
            row[self.comment_format] = "HTML"
