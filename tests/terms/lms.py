"""Where a random term's grades go: Canvas's files and its API, or LTI."""

import csv
import os
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

from autograder.course.layout import load_course
from autograder.gradebook import lms_courses, outbox
from autograder.gradebook.accounts import WEB
from autograder.gradebook.database import Gradebook
from autograder.gradebook.grades import read_grades
from autograder.gradebook.lms_users import save_user
from autograder.gradebook.roster import Roster, link
from autograder.gradebook.student_access import read_access
from autograder.integrations.lti.delivery import deliver_next
from autograder.integrations.lti.grade_return import score_updates
from autograder.integrations.lti.services import Services
from autograder.integrations.lti.tool import Tool, new_key
from tests.integrations.canvas.stand_in import Student
from tests.integrations.lti import stand_ins

USERS = {"ann": 41, "bob": 42, "cat": 43, "dan": 44}


def name_of(person):
    return f"Student, N°{USERS[person]}"


class Column:
    """An assignment in Canvas. `students` may be the stand-in's, so that the API reaches them."""

    waits_for_marks = True

    def __init__(self, desk, heading, out_of, students):
        self.desk, self.heading, self.out_of, self.students = desk, heading, out_of, students
        self.students |= {user: Student() for user in USERS.values()}
        self.downloads = []

    def cells(self):
        theirs = {person: self.students[user] for person, user in USERS.items()}
        return {person: "EX" if each.excused else each.entered for person, each in theirs.items()}

    def set(self, user, text):
        student = self.students[user]
        student.excused, student.current = text == "EX", True
        student.entered = None if text in ("", "EX") else float(text)

    def download(self):
        # Something else always changes, so no two downloads are the same.
        section = f"ML{len(self.downloads)}"
        lines = [f"Student,ID,SIS User ID,SIS Login ID,Section,{self.heading}"]
        lines.append(f"    Points Possible,,,,,{self.out_of}")
        for person, cell in self.cells().items():
            ids = f"{USERS[person]},00{USERS[person]},{person}"
            lines.append(f'"{name_of(person)}",{ids},{section},{"" if cell is None else cell}')
        path = self.desk.file(f"{self.heading}{section}.csv", "\n".join(lines))
        # The file system's own clock lags by some milliseconds.
        os.utime(path, ns=(time.time_ns(),) * 2)
        self.downloads.append(path)
        return path

    def exported(self, id):
        path = self.desk.out / id / "upload/canvas-grades.csv"
        rows = csv.reader(path.read_text("utf-8").splitlines()[2:] if path.exists() else [])
        return {row[3]: row[5] for row in rows}


class LtiColumn:
    """An assignment in a connected course. `serve` does one round of the server's sending."""

    waits_for_marks, out_of = False, 100

    def __init__(self, desk, id, stack, key=[]):  # noqa: B006  A new key for each term is slow.
        key += [] if key else [new_key()]
        tool = stack.enter_context(closing(Tool("http://127.0.0.1:8000", key[0])))
        self.lms = lms = stack.enter_context(stand_ins.Canvas())
        lms.tool_keys, lms.students = tool.public_keys(), {p: name_of(p) for p in USERS}
        self.desk, self.id, self.services, self.rounds = desk, id, Services(tool), 0
        with Gradebook(desk.out) as book, book.writing() as db:
            lms_courses.save_platform(db, lms_courses.Platform(**lms.settings))
            about = {"deployment": "d1", "context": "c1", "title": "ML", "roster_url": ""}
            details = lms_courses.CourseDetails(
                platform_id=1, product="canvas", shares_results=True, **about
            )
            lms_courses.connect(db, details)
            lms_courses.note_column(db, 1, id, lms.line_item, id)
            for person in USERS:
                link(db, WEB, person, Roster(db).by_alias["login", person])
                save_user(db, 1, person, "student", person)

    def cells(self):
        return {person: self.lms.grades.get(person) for person in USERS}

    def serve(self):
        # An hour passes between rounds, so every pause is over.
        self.rounds += 1
        now = datetime.now(UTC) + timedelta(hours=self.rounds)
        course = load_course(self.desk.folder)
        assignment = course.assignment(self.id)
        with Gradebook(self.desk.out) as book:
            with book.writing() as db:
                grades = [(assignment, grade) for grade in read_grades(db, course, assignment)]
                updates = list(score_updates(db, self.id, read_access(db, course, grades)))
                outbox.post(db, self.id, updates)
            while deliver_next(book, self.services, now):
                pass
