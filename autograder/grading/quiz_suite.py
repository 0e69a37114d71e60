"""Score a quiz. No student code runs, so this needs no sandbox."""

from collections.abc import Iterator, Mapping
from datetime import datetime

import msgspec
import numpy as np

from autograder.course.layout import Assignment, Course
from autograder.course.quiz.paper import Paper
from autograder.course.quiz.questions import Choice, Numeric, Question
from autograder.course.quiz.templates import Quiz, load_quiz
from autograder.course.quiz.typed import MAX_TYPED
from autograder.errors import CourseError
from autograder.grading.result import QuestionResult, Result, Shown, graded, ungraded
from autograder.intake.spreadsheet_damage import spoilt_by_spreadsheet
from autograder.intake.submission import File, Submission
from classkit.formula import FormulaError
from classkit.render import as_text
from classkit.report import Cause, Report

FILE = "quiz.json"
SAME_AS_MISTAKE = "On your numbers, that mistake gives the answer that you gave."
WITHHELD = "The assignment `{}` asks for this too, so the {} is not shown."
EDITED = (
    "{} was edited after this paper was made, and no longer asks the same. So the key that was "
    "stored with the paper counts."
)
NOT_ASKED = "{} is not on this student's paper. Override it, or take it out of course.yml."
LEFT_OUT = Cause("option_left_out", "All that you chose apply, but they are not the only ones.")
RETYPE = "Correct the cell and grade the sheet again, or empty it to give 0."


class Answered(msgspec.Struct, frozen=True):
    """An attempt's one file. It holds the keys, so only the grader makes or reads one."""

    paper: Paper
    answers: dict[str, str]
    # Staff typed them in, so what cannot be read may not be the student's fault.
    is_copied: bool = False


def as_submission(
    student: str,
    name: str,
    paper: Paper,
    answers: Mapping[str, str],
    time: datetime | None = None,
    is_copied: bool = False,
) -> Submission:
    given = {id: answers.get(id, "").strip()[: MAX_TYPED + 1] for id in paper.questions}
    data = msgspec.json.encode(Answered(paper, given, is_copied))
    return Submission(student, (File(FILE, data),), name, time)


class QuizSuite:
    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.course, self.assignment = course, assignment

    def prove(self) -> None:
        quiz = load_quiz(self.course, self.assignment)
        paper = quiz.practice_paper()
        for result in judge(quiz, paper, key_of(paper)):
            if result.status != "correct":
                raise CourseError(
                    f"{quiz.path}: the key to {result.id!r} does not earn full marks, so no "
                    f"student's answer could. {result.feedback} No grades were changed."
                )

    def grade(self, submission: Submission) -> Result:
        try:
            (file,) = submission.files
            answered = msgspec.json.decode(file.data, type=Answered)
        except ValueError:
            why = f"{self.assignment.id} is a quiz, and this is not a set of answers to it."
            return ungraded(self.assignment, submission, "unreadable", why)
        quiz, attention = load_quiz(self.course, self.assignment), list(submission.problems)
        results = []
        for name, points in quiz.points.items():
            if stored := answered.paper.questions.get(name):
                # A corrected key counts only for the very question that the student was asked.
                question = quiz.still_asked(name, stored) or stored
                if question is stored and _has_another_key(quiz, name, stored):
                    attention.append(EDITED.format(name))
                typed = answered.answers.get(name, "")
                results.append(judge_one(quiz, name, question, typed, answered.is_copied))
            else:
                report = Report(name, notes=["This question was not on your paper."])
                hold = NOT_ASKED.format(name) if points else ""
                text = as_text(report)
                results.append(QuestionResult(name, "held", 0, points, [], text, report, hold=hold))
        return graded(
            self.assignment,
            submission,
            results,
            attention=attention + [result.hold for result in results if result.hold],
        )

    def close(self) -> None:
        pass


def key_of(paper: Paper) -> dict[str, str]:
    return {name: each.as_typed(each.answer) for name, each in paper.questions.items()}


def judge(quiz: Quiz, paper: Paper, answers: Mapping[str, str]) -> list[QuestionResult]:
    """The results of the questions that `answers` names."""
    asked = (name for name in quiz.points if name in answers and name in paper.questions)
    return [judge_one(quiz, name, paper.questions[name], answers[name]) for name in asked]


def _has_another_key(quiz: Quiz, name: str, stored: Question) -> bool:
    today, _ = quiz.replayed(name, stored.seed)
    return today is None or today.answer != stored.answer


def judge_one(
    quiz: Quiz, name: str, question: Question, typed: str, is_copied: bool = False
) -> QuestionResult:
    report, typed = Report(name), typed.strip()
    is_right, hold, read = False, "", ""
    try:
        if is_copied and (what := spoilt_by_spreadsheet(typed, _is_large(question))):
            hold = f"{name}: the sheet has {typed!r}, {what}. Format the column as text. {RETYPE}"
        elif typed:
            read, is_right = question.as_read(typed), question.gives(typed, question.answer)
    except FormulaError as error:
        report.causes.append(Cause("unreadable_answer", str(error)))
        hold = f"{name}: the sheet has {typed[:40]!r}. {error} {RETYPE}" * is_copied
    if hold:
        report = Report(name, notes=["The staff must look at your paper again for this answer."])
    elif read and not is_right:
        report.causes += _cause(quiz, name, question, typed)
        is_inferred = report.causes and not isinstance(question, Choice)
        report.notes += [SAME_AS_MISTAKE] if is_inferred else []
    shown = _shown(quiz, question, typed, read)
    if question.gives_away and not shown.worked:
        what = "working" if shown.key else "answer"
        report.notes.append(WITHHELD.format(question.gives_away, what))
    lines = [question.prompt, f"Your answer: {typed or 'none'}", as_text(report)]
    lines += [f"Right answer: {shown.key.strip('$')}", shown.worked] * bool(shown.key)
    points = quiz.points[name]
    return QuestionResult(
        id=name,
        status="held" if hold else "correct" if is_right else "wrong" if typed else "missing",
        score=points * is_right,
        max_score=points,
        mistakes=[cause.id for cause in report.causes if cause.known],
        feedback="" if is_right else "\n".join(filter(None, lines)),
        report=report,
        code=typed,
        hold=hold,
        shown=shown,
    )


def _is_large(question: Question) -> bool:
    return isinstance(question, Numeric) and bool(np.max(question.answer) > 5_000)


def _shown(quiz: Quiz, question: Question, typed: str, read: str) -> Shown:
    is_secret = question.gives_away and not quiz.settings.reveals_solutions
    return Shown(
        prompt=question.prompt,
        options=question.options,
        instruction=question.instruction,
        read_as=read if "".join(read.lower().split()) != "".join(typed.lower().split()) else "",
        key="" if is_secret and question.hides_key else question.as_shown(question.answer),
        worked="" if is_secret else question.worked,
    )


def _cause(quiz: Quiz, name: str, question: Question, typed: str) -> list[Cause]:
    """The author's own word comes first. Where two causes fit, neither is named."""
    if isinstance(question, Choice):
        (chosen,) = question.readings(typed)
        causes = [_own(cause) for option, cause in question.wrong if cause and option in chosen]
        is_short = question.several and set(chosen) < set(question.answer)
        return [LEFT_OUT] if is_short else causes
    fitting = [_own(cause) for value, cause in question.wrong if question.gives(typed, value)]
    if not fitting:
        fitting = list(_listed_causes(quiz, name, question, typed))
    return fitting[:1] if len({cause.hint for cause in fitting}) == 1 else []


def _own(cause: str) -> Cause:
    words = "".join(filter(lambda c: c.isalnum() or c == " ", cause.lower())).split()
    return Cause("_".join(word for word in words if not word.isdigit())[:60], cause, known=True)


def _listed_causes(quiz: Quiz, name: str, question: Question, typed: str) -> Iterator[Cause]:
    # 0 and 1 are what people guess, and where many a slip ends up.
    if isinstance(question, Numeric) and {*np.ravel(question.readings(typed)[0])} in ({0}, {1}):
        return
    for mistake, wrong in quiz.mistaken(name, question.seed):
        if wrong.asks_the_same(question) and question.gives(typed, wrong.answer):
            yield Cause(mistake.id, mistake.hint, known=True)
