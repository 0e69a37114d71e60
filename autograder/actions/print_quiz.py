"""Write a paper for each student on the roster, with the key and a sheet for their answers."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from autograder.authoring.verify_quiz import prove_quiz
from autograder.course.layout import Assignment, Course
from autograder.course.quiz.paper import Paper
from autograder.course.quiz.templates import Quiz, load_quiz
from autograder.errors import UserError
from autograder.gradebook.database import Gradebook
from autograder.gradebook.grades import read_grades
from autograder.gradebook.printed_papers import PrintedPaper, read_papers, save_papers
from autograder.gradebook.roster import Roster
from autograder.reports.files import locked, write_file
from autograder.reports.quiz_pages import NamedPaper, key_table, papers_page

PAPERS, KEY, ANSWERS = "papers.html", "key.csv", "answers.csv"


@dataclass
class PrintedQuiz:
    folder: Path
    students: list[str]
    # Whose paper was drawn just now.
    drawn: list[str]
    # Whose was kept though a redraw was asked for, since their answers are on record.
    answered: list[str] = field(default_factory=list)
    # The questions that were edited, added or removed since some paper was drawn.
    edited: set[str] = field(default_factory=set)
    # Whether the sheet for the answers was left alone, since someone has typed in it.
    keeps_sheet: bool = False


def print_quiz(
    book: Gradebook, course: Course, assignment: Assignment, redraw: bool = False
) -> PrintedQuiz:
    """A paper that was printed once stays as it is, unless `redraw` asks for today's questions."""
    quiz = load_quiz(course, assignment)
    prove_quiz(course, assignment)
    with locked(book.folder / assignment.id) as folder:
        with book.reading() as db:
            roster = Roster(db, assignment.id)
            stored = {each.person_id: each for each in read_papers(db, assignment.id)}
            records = [grade.record for grade in read_grades(db, course, assignment)]
        people = [each for each in roster.active.values() if each.takes_part(assignment.id)]
        if not people:
            raise UserError(
                "Nobody is on the roster, so there is nobody to print a paper for. "
                "Add the class with `autograder roster add FILE`."
            )
        answered = {record.person.id for record in records if record.person and record.has_paper}
        done, new, papers = PrintedQuiz(folder, [], []), [], []
        for person in people:
            printed = stored.get(person.id)
            if printed and redraw and person.id in answered:
                done.answered.append(printed.student)
            elif redraw or not printed:
                student = printed.student if printed else roster.unique_label(person)
                paper = quiz.printed_paper(course.settings.seed, student)
                new.append(printed := PrintedPaper(person.id, student, paper))
            is_new = bool(new) and printed is new[-1]
            paper = printed.paper if is_new else _with_todays_keys(quiz, printed.paper, done.edited)
            papers.append(NamedPaper(printed.student, person.name, paper))
        # Before the files are written, so that no paper exists that the gradebook does not know.
        with book.writing() as db:
            save_papers(db, assignment.id, new)
        papers.sort(key=lambda each: each.student)
        done.students, done.drawn = [p.student for p in papers], sorted(p.student for p in new)
        write_file(folder / PAPERS, papers_page(course, assignment, papers).encode())
        write_file(folder / KEY, key_table(assignment, papers))
        done.keeps_sheet = _is_typed_in(folder / ANSWERS)
        if not done.keeps_sheet:
            write_file(folder / ANSWERS, key_table(assignment, papers, is_blank=True))
    return done


def update_key(book: Gradebook, course: Course, assignment: Assignment) -> Path | None:
    """Write the key of the printed papers again. Returns its path if that changed it."""
    if not (book.folder / assignment.id / KEY).is_file():
        return None
    quiz = load_quiz(course, assignment)
    with locked(book.folder / assignment.id) as folder:
        with book.reading() as db:
            people = Roster(db, assignment.id).active.values()
            stored = read_papers(db, assignment.id)
        taking = {each.id for each in people if each.takes_part(assignment.id)}
        papers = [
            NamedPaper(each.student, "", _with_todays_keys(quiz, each.paper, set()))
            for each in sorted(stored, key=lambda each: each.student)
            if each.person_id in taking
        ]
        if (key := key_table(assignment, papers)) == (folder / KEY).read_bytes():
            return None
        write_file(folder / KEY, key)
        return folder / KEY


def _with_todays_keys(quiz: Quiz, paper: Paper, edited: set[str]) -> Paper:
    edited |= paper.questions.keys() ^ quiz.points.keys()
    questions = dict(paper.questions)
    for name in questions.keys() & quiz.points.keys():
        if today := quiz.still_asked(name, questions[name]):
            questions[name] = today
        else:
            edited.add(name)
    return Paper(questions)


def _is_typed_in(sheet: Path) -> bool:
    rows = sheet.read_bytes().splitlines()[1:] if sheet.exists() else []
    return not all(re.fullmatch(rb"[^,;\t]*,*", row) for row in rows)
