"""Copy what `autograder grade` found into nbgrader's gradebook and `autograded/`."""

import contextlib
import warnings
from dataclasses import dataclass, field
from datetime import UTC
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from sqlalchemy.exc import SAWarning

from autograder.authoring.handout import notebook_json
from autograder.course.layout import Assignment, Course
from autograder.errors import UserError, needs_extra
from autograder.gradebook.attempts import load_submission
from autograder.gradebook.database import Gradebook
from autograder.gradebook.grades import Grade, read_grades
from autograder.gradebook.lms_log import LmsEntry, cell_for, person_id_of, save_lms_entries
from autograder.gradebook.sending import SendVerdict, verdict
from autograder.gradebook.student_access import read_access
from autograder.grading.result import Result
from autograder.integrations.bundles import write_files
from autograder.integrations.nbgrader.course import grade_id, is_later_part
from autograder.integrations.nbgrader.graded_notebook import (
    blank_notebook,
    graded_notebook,
    verbatim,
)
from autograder.reports.files import file_stem
from autograder.reports.views import result_of

with needs_extra("nbgrader"):
    from nbgrader import api
    from nbgrader.apps import NbGrader
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.preprocessors import AssignLatePenalties


@dataclass
class Copied:
    count: int = 0
    # (student, why) pairs, as in an export.
    left_out: list[tuple[str, str]] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)


def copy_grades(book: Gradebook, course: Course, assignment: Assignment, root: Path) -> Copied:
    with book.reading() as db:
        grades = read_grades(db, course, assignment)
        everyone = read_access(db, course, [(assignment, grade) for grade in grades])
    blank, copied = blank_notebook(assignment), Copied()
    # Where course.yml takes a penalty, that is the grade, and nbgrader must not take another.
    charges = bool(course.settings.late.charges and assignment.settings.due)
    with contextlib.closing(Target(root, assignment)) as target:
        for access in everyone:
            # Formgrader takes the marks that are still to come.
            grade, today = access.grade, verdict(access, "so_far")
            if today.state == "missing":
                continue
            if why := today.why or _cannot_hold(grade, assignment):
                copied.left_out.append((grade.student, why))
                continue
            assert grade.attempt
            with book.reading() as db:
                files = load_submission(db, grade.attempt.id).files
            result = result_of(book, grade)
            # The result may hold a question that has since been taken out of course.yml.
            counted = (q for q in result.questions if q.id in grade.scores)
            overridden = [replace(q, score=grade.scores[q.id]) for q in counted]
            result = replace(result, questions=overridden)
            file = next(file for file in files if file.name == result.file)
            notebook = graded_notebook(assignment, blank, file, result)
            for name in target.write(grade, notebook, result, grade.penalty if charges else None):
                note = f"A score for {name} that was typed in formgrader counts in place of ours."
                copied.notes.append((grade.student, note))
            with book.writing() as db:
                save_lms_entries(db, [_told(assignment, root, grade, today)])
            copied.count += 1
    return copied


def _told(assignment: Assignment, root: Path, grade: Grade, today: SendVerdict) -> LmsEntry:
    return LmsEntry(
        assignment=assignment.id,
        route="nbgrader",
        place=str(root.resolve()),
        lms_user=grade.student,
        person_id=person_id_of(grade),
        student=grade.student,
        cell=cell_for(today),
        parts="so_far",
    )


def _cannot_hold(grade: Grade, assignment: Assignment) -> str:
    """nbgrader keeps a score for each question of a notebook, and no total."""
    if grade.total_override is not None:
        return (
            "nbgrader cannot hold an override of the total. Enter it in formgrader, "
            f"then run `autograder lms accept {assignment.id} STUDENT`."
        )
    if grade.scores.keys() != assignment.points.keys():
        return f"The questions have changed. Run `autograder regrade {assignment.id}` first."
    if file_stem(grade.student) != grade.student:
        return "nbgrader needs an id that can name a folder."
    return ""


class Target:
    """One assignment of an nbgrader course, wherever its configuration keeps things."""

    def __init__(self, root: Path, assignment: Assignment) -> None:
        self.name = assignment.id
        if not (root / "nbgrader_config.py").is_file():
            raise UserError(
                f"{root} holds no nbgrader_config.py. Name nbgrader's course with --to."
            )
        with contextlib.chdir(root):
            app = NbGrader()
            app.load_config_file()
            self.folders = CourseDirectory(config=app.config, root=str(Path.cwd()))
        self.penalties = AssignLatePenalties(config=app.config)
        self.book = api.Gradebook(self.folders.db_url, self.folders.course_id)
        points = {grade_id(name): points for name, points in assignment.points.items()}
        points |= assignment.settings.by_hand
        theirs = {}
        with contextlib.suppress(api.MissingEntry):
            cells = self.book.find_notebook(self.name, self.name).grade_cells
            theirs = {cell.name: cell.max_score for cell in cells if not is_later_part(cell.name)}
        if theirs != points:
            self.close()
            raise UserError(
                f"nbgrader's gradebook lacks {self.name}, or has other questions or points. "
                f"Export it, then run `nbgrader generate_assignment {self.name} --force` in {root}."
            )

    def close(self) -> None:
        self.book.close()

    def write(
        self, grade: Grade, notebook: Any, result: Result, penalty: float | None
    ) -> list[str]:
        """With no `penalty`, nbgrader takes its own. Returns the cells where ours is overruled."""
        name, student = self.name, grade.student
        folder = Path(self.folders.format_path(self.folders.autograded_directory, student, name))
        path, text = folder / f"{name}.ipynb", notebook_json(notebook).encode()
        changed = not path.is_file() or path.read_bytes() != text
        time = grade.submitted_at and grade.submitted_at.astimezone(UTC).replace(tzinfo=None)
        self.book.update_or_create_student(student)
        # nbgrader's own models set this warning off, for each new submission.
        with warnings.catch_warnings(action="ignore", category=SAWarning):
            self.book.update_or_create_submission(name, student, timestamp=time)
        entry = self.book.find_submission_notebook(name, name, student)
        scores: dict[str, float | None] = {
            grade_id(each.id): each.score for each in result.questions
        }
        scores |= {name: score.points for name, score in grade.by_hand.items()}
        for cell in entry.grades:
            cell.auto_score = scores.get(cell.name, 0)
            if cell.manual_score is None:
                cell.needs_manual_grade = cell.auto_score is None
            elif changed:
                # As in `nbgrader autograde`: the mark stays, and is listed for another look.
                cell.needs_manual_grade = True
        advice = {
            q.id: q.feedback.split("\n")[0] for q in result.questions if q.status != "correct"
        }
        advice |= {name: each.mark.comment for name, each in grade.by_hand.items() if each.mark}
        for comment in entry.comments:
            comment.auto_comment = verbatim(advice.get(comment.name, "")) or None
        overruled = [
            cell.name.removesuffix("-checks")
            for cell in entry.grades
            if cell.auto_score is not None and cell.manual_score not in (None, cell.auto_score)
        ]
        entry.late_submission_penalty = penalty
        self.book.db.commit()
        if penalty is None:
            ids = {"assignment": name, "notebook": name, "student": student}
            about = {"nbgrader": {**ids, "db_url": self.folders.db_url}}
            self.penalties.preprocess(notebook, about)
        # By this time, `nbgrader autograde` knows that the submission has been graded.
        stamp = {"timestamp.txt": f"{time} UTC".encode()} if time else {}
        write_files(folder, {path.name: text, **stamp})
        return overruled
