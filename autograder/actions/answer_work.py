"""Fetch what a marker looks at: an answer's cells, and the hand-in that they are part of."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.actions.mark import Answer
from autograder.course.layout import Assignment, Course
from autograder.course.rubrics import WrittenQuestion
from autograder.errors import UserError
from autograder.gradebook.attempts import Attempt, load_submission
from autograder.gradebook.database import Gradebook
from autograder.gradebook.results import load_result
from autograder.grading.by_hand import key_of
from autograder.grading.fingerprint import fingerprint
from autograder.grading.imported.work import Finder, sheet_cells
from autograder.intake.submission import File
from autograder.reports.files import locked, write_file
from autograder.reports.pages import templates
from classkit.reading.cells import Cell, Unreadable, read_cells
from classkit.reading.written import WrittenAnswer, written_answers


@dataclass(frozen=True)
class AnswerWork:
    answer: WrittenAnswer
    key: str | None
    # All the cells of the file that was graded, and whatever else was handed in.
    cells: list[Cell]
    other_files: list[File]
    handout: list[Cell]


def read_work(
    book: Gradebook, assignment: Assignment, question: str, attempt: Attempt
) -> AnswerWork:
    with book.reading() as db:
        result = load_result(db, attempt.result_id)
        files = load_submission(db, attempt.id).files
    file = next(file for file in files if file.name == result.file)
    others = [other for other in files if other is not file]
    try:
        if assignment.settings.imported:
            return _imported_work(assignment, question, files)
        cells = read_cells(file.name, file.data)
    except Unreadable:
        # What was read when it was graded is still on record.
        stored = result.by_hand[question]
        cells = [Cell(False, stored.text or "", file.name)]
        return AnswerWork(WrittenAnswer(cells), stored.key, cells, others, [])
    handout = read_cells(assignment.handout.name, assignment.handout.read_bytes())
    answers = written_answers(cells, handout, assignment.settings.by_hand, assignment.points)
    return AnswerWork(answers[question], key_of(answers[question], handout), cells, others, handout)


def _imported_work(assignment: Assignment, question: str, files: Sequence[File]) -> AnswerWork:
    finder = Finder(assignment, assignment.built())
    answer, own = finder.hand_answers(finder.find(files))[question]
    handout = sheet_cells(own.sheet, solved=False)
    others = [file for file in files if file.name != own.file]
    return AnswerWork(answer, key_of(answer, handout), own.cells, others, handout)


def check_all_alike(
    book: Gradebook, course: Course, assignment: Assignment, answer: Answer
) -> None:
    """Refuse one mark for answers that share a key only because an older grader read them."""
    attempts = list({attempt.digest: attempt for attempt in answer.attempts}.values())
    if len(attempts) == 1 or {a.fingerprint for a in attempts} == {fingerprint(course, assignment)}:
        return
    keys = {read_work(book, assignment, answer.question, a).key or a.digest for a in attempts}
    if len(keys) > 1:
        raise UserError(
            "This answer was taken for one and the same from several students, but their work "
            f"differs. Run `autograder regrade {assignment.id} --apply`, and mark each by itself."
        )


def write_answer_page(
    book: Gradebook, assignment: Assignment, question: WrittenQuestion, name: str, work: AnswerWork
) -> Path:
    """One file with the answer and the whole hand-in, for a marker at a terminal."""
    page = templates.get_template("answer.html").render(question=question, name=name, work=work)
    with locked(book.folder / assignment.id) as folder:
        path = folder / "marking" / f"{question.id}-{name}.html"
        path.parent.mkdir(exist_ok=True)
        write_file(path, page.encode())
    return path.resolve()
