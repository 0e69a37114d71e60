"""Which column of an LMS's file is an assignment's, and which others go back with it."""

import re
from collections.abc import Collection

from autograder.course.layout import Assignment
from autograder.errors import UserError
from autograder.integrations.lms_files.sheet import NUMBER, LmsSheet
from autograder.integrations.lms_files.table import heading_key

# Words that leave "HW 3: logistic" the assignment's name. "Logistic quiz" is something else.
FILLERS = re.compile(
    r"\d+|a|hw|homework|assignment|problem|set|p?sets?|ps|pa|programming|exercises?|sheet|lab|week"
    r"|notebook|übung|übungsblatt|aufgabe|blatt|devoir|tp|tarea|práctica"
)
# In the order that Canvas's import demands.
CANVAS_IDS = (
    "LastName",
    "FirstName",
    "Student",
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "Root Account",
    "Section",
)
BLACKBOARD_COMMENTS = ("gradingnotes", "notesformat", "feedbacktolearner", "feedbackformat")
ID_ROLES = ("id", "login", "first", "last", "name", "email", "end")


def _words(text: str) -> str:
    return " ".join(re.findall(r"\d+|[^\W\d_]+", text.casefold()))


def names_of(assignment: Assignment) -> list[str]:
    return [assignment.id, assignment.settings.title]


def _is_named(title: str, name: str) -> bool:
    before, found, after = f" {_words(title)} ".partition(f" {_words(name)} ")
    return bool(found) and all(map(FILLERS.fullmatch, f"{before} {after}".split()))


def _has_part(heading: str, part: str) -> bool:
    """`HW 1` is no part of `HW 10`."""
    return bool(re.search(rf"(?<!\d){re.escape(_words(part))}(?!\d)", _words(heading)))


def column_id(heading: str) -> str:
    """What stays when a column is renamed. A Canvas assignment's address gives the same."""
    number = re.search(r"[(|/](\d+)\)?\s*$", heading)
    return number[1] if number else heading.partition("<")[0].strip()


def find_column(
    sheet: LmsSheet, assignment: Assignment, wanted: str | None, others: Collection[str]
) -> int:
    """`wanted` is a part of the heading. `others` are other assignments' names and headings."""
    if sheet.lms == "moodle":
        return sheet.columns["grade"]
    header = sheet.table.header
    titles = {n: found["title"] for n, found in sheet.graded_columns(sheet.lms).items()}
    keys = {heading_key(name) for name in ([wanted] if wanted else names_of(assignment))}
    chosen = [n for n in titles if keys & {heading_key(titles[n]), heading_key(header[n])}]
    if wanted:
        chosen = chosen or [n for n in titles if _has_part(header[n], wanted)]
    elif not chosen:
        named = [n for n in titles if any(_is_named(titles[n], x) for x in names_of(assignment))]
        # A file's only column needs no matching name.
        likely = named or (list(titles) if len(titles) == 1 else [])
        chosen = [n for n in likely if _is_free(sheet, n, titles[n], assignment, others)]
    if len(chosen) != 1:
        raise UserError(
            f"{sheet.path}: which column is {assignment.id}'s? Name it with --column:\n"
            + "\n".join(f"  {header[n]}" for n in chosen or titles)
            + ("" if titles else "  There is none. Create it in the LMS, and download again.")
        )
    return chosen[0]


def _is_free(
    sheet: LmsSheet, index: int, title: str, assignment: Assignment, others: Collection[str]
) -> bool:
    """Not if it seems another assignment's, or most students have a grade in it."""
    heading = sheet.table.header[index]
    if any(column_id(heading) == column_id(x) or _is_named(title, x) for x in others):
        return False
    rows = [sheet.table.rows[number] for number in sheet.students(assignment.id)]
    return 2 * sum(bool(NUMBER.fullmatch(row[index].strip())) for row in rows) <= len(rows)


def comment_columns(sheet: LmsSheet, index: int) -> dict[str, int]:
    """Blackboard's comment columns follow the grades that they belong to."""
    header = sheet.table.header
    end = next((n for n in range(index + 1, len(header)) if "|" in header[n]), len(header))
    beside = {heading_key(header[n]): n for n in range(index + 1, end)}
    return {key: beside[key] for key in BLACKBOARD_COMMENTS if key in beside}


def columns_to_send(sheet: LmsSheet, index: int) -> list[int]:
    """Any other column of grades or notes would put back what it held at the download."""
    keys = [*map(heading_key, sheet.table.header)]
    if sheet.lms == "moodle":
        return [*range(len(keys))]
    if sheet.lms == "canvas":
        return [*(keys.index(key) for key in map(heading_key, CANVAS_IDS) if key in keys), index]
    ids = (sheet.columns[role] for role in ID_ROLES if role in sheet.columns)
    comments = comment_columns(sheet, index) if sheet.lms == "blackboard" else {}
    return sorted({*ids, index, *comments.values()})
