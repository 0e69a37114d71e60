"""Read the sheet into which staff copied the answers from a quiz's papers."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook.database import Gradebook
from autograder.gradebook.grades import read_grades
from autograder.gradebook.printed_papers import PrintedPaper, read_papers
from autograder.gradebook.roster import Roster, link
from autograder.grading.quiz_suite import as_submission
from autograder.intake.submission import PAPER, Origin, Submission
from autograder.integrations.lms_files.sheet import WHO
from autograder.integrations.lms_files.table import Table, heading_key, id_in, read_table
from autograder.words import name_list

SUFFIXES = (".csv", ".tsv", ".txt")
# Also as a browser or a person renames it: `key (1).csv`, `Copy of key.csv`, `quiz1_key.csv`.
KEY_NAME = re.compile(r"(?<![a-z])key(?![a-z])", re.IGNORECASE)
EMPTY_ROW = "The row is empty, as for someone absent. For a blank paper, type a dash."
EMPTIED_ROW = (
    "The row is empty, but their answers from an earlier sheet still count. "
    "If they were absent, use `autograder discard`."
)


class SheetRow(NamedTuple):
    file: str
    number: int
    printed: PrintedPaper
    answers: dict[str, str]


class PaperFinder:
    """Finds the paper that a row is about."""

    def __init__(self, papers: list[PrintedPaper], roster: Roster) -> None:
        self.roster = roster
        self.by_person = {each.person_id: each for each in papers}
        self.by_id: dict[str, list[PrintedPaper]] = defaultdict(list)
        for each in papers:
            # A spreadsheet drops the zeros in front of a number.
            for form in {each.student, each.student.casefold(), each.student.lstrip("0")}:
                self.by_id[form].append(each)

    def of(self, ids: list[str]) -> PrintedPaper | str:
        """Or why there is none."""
        for id in ids:
            found = self.by_id.get(id) or self.by_id.get(id.casefold(), [])
            found = [each for each in found if each.student == id] or found
            people = () if found else self.roster.find(id)
            if len(found) == 1:
                return found[0]
            if len(people) == 1:
                missing = "No paper was printed for them, so their numbers are not known."
                return self.by_person.get(next(iter(people)).id, missing)
        return "This is no one student on the roster. Copy the id from the top of the paper."


def read_sheets(
    book: Gradebook,
    course: Course,
    assignment: Assignment,
    paths: Sequence[Path],
    note: Callable[[str], None],
) -> list[tuple[Submission, Origin]]:
    """A hand-in for each row that can be graded. `note` hears of the others."""
    with book.reading() as db:
        papers, roster = read_papers(db, assignment.id), Roster(db, assignment.id)
        records = [grade.record for grade in read_grades(db, course, assignment)]
    answered = {record.person.id for record in records if record.person and record.has_paper}
    if not papers:
        raise UserError(
            f"{assignment.id} is a quiz, and this gradebook has no papers for it. Print them with "
            f"`autograder quiz {assignment.id}`, or name the gradebook that did with --out."
        )
    finder = PaperFinder(papers, roster)
    rows: dict[int, list[SheetRow]] = defaultdict(list)
    passed_over: dict[str, list[str]] = defaultdict(list)
    for table in (_read(file, assignment) for path in paths for file in _sheets(path, assignment)):
        who, columns = _columns(table, assignment, papers)
        for number, cells in table.rows.items():
            ids = [id_in(cells[column]) for column in who if cells[column].strip()]
            answers = {name: cells[column].strip() for name, column in columns.items()}
            printed = finder.of(ids)
            if isinstance(printed, str):
                passed_over[printed].append(f"{ids[0][:40] if ids else 'no id'} (row {number})")
            elif any(answers.values()):
                rows[printed.person_id].append(SheetRow(table.path.name, number, printed, answers))
            else:
                why = EMPTIED_ROW if printed.person_id in answered else EMPTY_ROW
                passed_over[why].append(printed.student)
    chosen = []
    for first, *others in rows.values():
        if other := next((each for each in others if each.answers != first.answers), None):
            why = "Two rows give them different answers. Check the ids, and keep one."
            passed_over[why].append(
                f"{first.printed.student} (rows {first.number}, {other.number})"
            )
        else:
            chosen.append(first)
    said = [f"Not graded: {name_list(names)}. {why}" for why, names in passed_over.items()]
    if not chosen:
        raise UserError("\n".join([f"{paths[0]} has no row of answers to grade.", *said]))
    for line in said:
        note(line)
    with book.writing() as db:
        for person_id, student, _ in (row.printed for row in chosen):
            # Two systems' ids may coincide, and the paper says whose this one is.
            if roster.by_value.get(student.casefold()) != {roster.people[person_id]}:
                link(db, PAPER, student, roster.people[person_id])
    return [_hand_in(row, roster.people[row.printed.person_id].name) for row in chosen]


def _hand_in(row: SheetRow, name: str) -> tuple[Submission, Origin]:
    answers = {id: text for id, text in row.answers.items() if text not in ("-", "–", "—")}
    submission = as_submission(
        row.printed.student, name, row.printed.paper, answers, is_copied=True
    )
    return submission, Origin(PAPER, entry=row.file)


def _sheets(path: Path, assignment: Assignment) -> list[Path]:
    inside = sorted(path.iterdir()) if path.is_dir() else [path]
    found = [each for each in inside if not KEY_NAME.search(each.stem.replace(assignment.id, ""))]
    if path.is_file() and not found:
        raise UserError(
            f"{path} seems to be the key, which would give everyone full marks, so nothing was "
            "graded. Copy the students' answers into answers.csv, and grade that."
        )
    if sheets := [each for each in found if each.suffix.lower() in SUFFIXES]:
        return sheets
    raise UserError(
        f"{assignment.id} is a quiz, so it takes a sheet of answers like its answers.csv, "
        f"and {path} is not one. Save a workbook as CSV."
    )


def _read(path: Path, assignment: Assignment) -> Table:
    table = read_table(path, {*WHO, *map(heading_key, assignment.points)})
    widths = {len(cells) for cells in table.rows.values()}
    for number, cells in table.rows.items():
        if len(cells) > min(widths):
            raise UserError(
                f"{path}, row {number}: there are more cells than in other rows. "
                f"Put quotes around any answer that holds {table.delimiter!r}."
            )
    return table


def _columns(
    table: Table, assignment: Assignment, papers: list[PrintedPaper]
) -> tuple[list[int], dict[str, int]]:
    """Those that say whose a row is, best first, and each question's."""
    keys, columns = [heading_key(heading) for heading in table.header], {}
    printed = {name for each in papers for name in each.paper.questions}
    for name in dict.fromkeys([*assignment.points, *sorted(printed)]):
        found = [n for n, heading in enumerate(table.header) if heading.strip() == name]
        found = found or [n for n, key in enumerate(keys) if key == heading_key(name)]
        if len(found) > 1:
            raise UserError(f"{table.path} has {len(found)} columns for {name}. Keep one.")
        if found:
            columns[name] = found[0]
    who = [keys.index(key) for key in dict.fromkeys(["student", *WHO]) if key in keys]
    who = [column for column in who if column not in columns.values()]
    missing = [name for name in assignment.points if name in printed and name not in columns]
    if missing or not who:
        raise UserError(
            f"{table.path} has no column for {', '.join(['student'] * (not who) + missing)}. Its "
            f"header must be like answers.csv's: student,{','.join(assignment.points)}"
        )
    return who, columns
