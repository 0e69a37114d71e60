"""A course of one quiz with every kind of question, graded by the real scorer in this process."""

import html
import re
from concurrent.futures import Future
from contextlib import contextmanager
from datetime import timedelta

from autograder.course.layout import load_course
from autograder.gradebook import sittings
from autograder.gradebook.schema import quiz as tables
from autograder.grading.pool import Pool
from autograder.grading.quiz_suite import QuizSuite, key_of
from tests.web.harness import running

QUIZ, STAFF_QUIZ = "/assignments/short", "/staff/assignments/short"
SETTINGS = """\
title: Probabilistic classifiers
seed: 1
time_zone: UTC
{policy}
assignments:
  short:
    title: A short quiz
    questions: {{odds: 4, step: 2, slope: 2, convex: 1, linear: 1}}
    quiz: {{{quiz}}}
    {rules}
"""
TEMPLATES = r"""
from autograder.course.quiz import Choice, Formula, Number, Vector


def odds(draw, reference):
    a, b = draw.integer(101, 499), draw.integer(501, 999)
    return Number(
        prompt=rf"The odds are $\frac{{p}}{{1 - p}} = \frac{{{a}}}{{{b}}}$. Find $p$.",
        answer=a / (a + b),
        places=4,
        wrong=[(a / b, "Those are the odds.")],
        worked=rf"Solve for it: $p = \frac{{{a}}}{{{a + b}}}$.",
    )


def step(draw, reference):
    w = draw.integer(2, 9)
    prompt = f"A perceptron with $w = ({w}, 0)$ adds $x = (1, 2)$. Find the new $w$."
    return Vector(prompt=prompt, answer=[w + 1, 2], places=0, worked=f"It is $({w + 1}, 2)$.")


def slope(draw, reference):
    k = draw.integer(2, 9)
    return Formula(
        prompt=f"Differentiate ${k}x^2$.",
        answer=f"{2 * k}*x",
        symbols={"x": (1, 2)},
        worked=f"Bring the power down: ${2 * k}x$.",
    )


def convex(draw, reference):
    wrong = [r"$(y - \sigma(z))^2$", "The count of errors"]
    return Choice(prompt="Which is convex?", answer="Log-loss", wrong=wrong, worked="It curves up.")


def linear(draw, reference):
    right = ["A perceptron", "Logistic regression"]
    return Choice(prompt="Which are linear?", answer=right, wrong=["A tree"], worked="Both use w.")
"""


class InProcess(Pool):
    jobs = 1

    def __init__(self, course):
        self.course = course

    def submit(self, assignment, submission):
        done = Future()
        done.set_result(
            QuizSuite(self.course, self.course.assignment(assignment)).grade(submission)
        )
        return done

    def warm(self, assignments):
        pass

    def close(self):
        pass


def write_course(folder, *rules, quiz="minutes: 20", policy=""):
    (sources := folder / "solutions/short").mkdir(parents=True, exist_ok=True)
    if not (sources / "quiz.py").exists():
        (sources / "quiz.py").write_text(TEMPLATES)
    text = SETTINGS.format(policy=policy, quiz=quiz, rules="\n    ".join(rules))
    (folder / "course.yml").write_text(text)
    return load_course(folder)


@contextmanager
def quiz_server(folder, book, *rules, opened=True, **settings):
    with running(write_course(folder, *rules, **settings), book, InProcess, opened) as server:
        yield server


def start(student):
    return student.press(student.get(QUIZ), "Start the quiz")


def keys(server, sitting=1):
    with server.book.reading() as db:
        return key_of(sittings.read_paper(db, sitting))


def saved(server, sitting=1):
    with server.book.reading() as db:
        return sittings.saved_answers(db, sitting)


def send(student, paper, then="", **answers):
    """As a browser with no script does: every box as the page had it, but for these."""
    fields = re.findall(
        r'<input [^>]*?name="((?:answer|replaces|tick) [^"]+)" value="(.*?)"(.*?)>', paper.text
    )
    form = {
        name: html.unescape(value)
        for name, value, rest in fields
        if "checked" in rest or "maxlength" in rest or name.startswith("replaces")
    }
    form |= {f"answer {question}": text for question, text in answers.items()}
    return student.post(paper.url.path, data=form | {"then": then})


def take(server, student, sitting=1, **answers):
    """The receipt, for right answers but for these."""
    paper = start(student)
    return student.finished(
        send(student, paper, "hand in anyway", **keys(server, sitting) | answers)
    )


def let_pass(server, minutes):
    """Every sitting began that much earlier."""
    with server.book.writing() as db:
        for row in db.execute(tables.sittings.select()).all():
            earlier = row.started_at - timedelta(minutes=minutes)
            own = tables.sittings.update().where(tables.sittings.c.id == row.id)
            db.execute(
                own.values(
                    started_at=earlier,
                    deadline=row.deadline and row.deadline - timedelta(minutes=minutes),
                )
            )
