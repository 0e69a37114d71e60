"""Give many hand-ins their times at once, from a sheet."""

from datetime import datetime, tzinfo
from pathlib import Path

from autograder.actions.decide import Decider
from autograder.course.layout import Assignment, Course
from autograder.errors import UserError
from autograder.gradebook.database import Gradebook
from autograder.gradebook.decisions import save_decisions
from autograder.gradebook.grades import Grade, read_grades
from autograder.gradebook.roster import Roster
from autograder.intake.dates import read_time, readings_in_digits
from autograder.integrations.lms_files.sheet import KEYS, WHO
from autograder.integrations.lms_files.table import Table, heading_key, id_in, read_table

# Best first.
WHEN = [
    *("submitted", "submittedat", "submissiontime", "submissiondate", "datesubmitted", "handedin"),
    *(*KEYS["submitted"], "time", "timestamp", "datetime", "date", "when"),
]


def give_times(
    book: Gradebook, course: Course, assignment: Assignment, path: Path, by: str
) -> tuple[int, list[tuple[str, str]]]:
    """All or none. Returns how many are new, and (student, why) for the rows passed over."""
    table = read_table(path, {*WHO, *WHEN})
    headings = [heading_key(heading) for heading in table.header]
    who, when = ([headings.index(key) for key in keys if key in headings] for keys in (WHO, WHEN))
    if not (who and when):
        raise UserError(f"{path} needs the columns id and submitted. Name them so in its header.")
    if {"date", "time"} <= set(headings) and headings[when[0]] == "time":
        when = [headings.index("date"), headings.index("time")]
    else:
        when = when[:1]
    times = _times(table, when, course.settings.zone)
    decisions, passed_over, given = [], [], dict[int, int]()
    with book.writing() as db:
        grades = GradeFinder(read_grades(db, course, assignment), Roster(db, assignment.id))
        for number, time in times.items():
            ids = [id_in(table.rows[number][column]) for column in who]
            try:
                if not (grade := grades.of(ids)):
                    continue
                if all(attempt.submitted_at for attempt in grade.record.kept):
                    passed_over.append((grade.student, "No hand-in of theirs lacks a time."))
                    continue
                made = Decider(book, course, assignment, grade, by).time_given(time)
                assert made.attempt_id
                if times[other := given.setdefault(made.attempt_id, number)] != time:
                    raise UserError(f"Row {other} gives the same hand-in another time. Keep one.")
            except UserError as error:
                raise UserError(f"{path}, row {number}: {error} No time was saved.") from None
            attempt = next(each for each in grade.record.kept if each.id == made.attempt_id)
            if other == number and grade.record.time_of(attempt) != time:
                decisions.append(made)
        save_decisions(db, decisions)
    return len(decisions), passed_over


class GradeFinder:
    """Finds the grade that a row is about."""

    def __init__(self, grades: list[Grade], roster: Roster) -> None:
        self.roster = roster
        self.by_hand_in = {id: grade for grade in grades for id in grade.record.ids}
        self.by_person = {g.record.person.id: g for g in grades if g.record.person}

    def of(self, ids: list[str]) -> Grade | None:
        """None for a student who was dropped."""
        for id in filter(None, ids):
            people = self.roster.find(id)
            if grade := self.by_hand_in.get(id):
                # An LMS's number for one student may be the roster's for another.
                listed = (self.by_person.get(person.id) for person in people)
                if not any(each and each is not grade and each.record.kept for each in listed):
                    return grade
            elif len(people) == 1:
                return self.by_person.get(next(iter(people)).id)
        raise UserError(f"{next(filter(None, ids), 'It')} means no one student. Check the id.")


def _times(table: Table, columns: list[int], zone: tzinfo) -> dict[int, datetime]:
    """By row. A spreadsheet writes every date in one order, so one clear date settles the rest."""
    cells = {n: " ".join(row[c].strip() for c in columns).strip() for n, row in table.rows.items()}
    texts = {number: text for number, text in cells.items() if text not in ("", "-")}
    in_digits = {n: found for n, text in texts.items() if (found := readings_in_digits(text, zone))}
    orders = {"day", "month"}.intersection(*in_digits.values())
    times = {}
    for number, text in texts.items():
        readings = {in_digits[number][o] for o in orders} if number in in_digits else set()
        time = readings.pop() if len(readings) == 1 else read_time(text, zone)
        if time is None:
            doubt = "could have the day or the month first" if number in in_digits else "is no time"
            raise UserError(
                f"{table.path}, row {number}: {text!r} {doubt}. "
                "Write it as 2027-03-02 23:59. No time was saved."
            )
        times[number] = time
    return times
