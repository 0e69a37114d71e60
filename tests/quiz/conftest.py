"""A small course with one quiz. The real commands run, and grade in this process."""

import csv
import json

import pytest

from autograder.course.layout import load_course
from autograder.course.quiz.templates import load_quiz
from autograder.grading import pool
from autograder.grading.quiz_suite import QuizSuite
from tests.desk import Desk, write_tree

COURSE = """\
title: Statistics
seed: 5
assignments:
  hw:
    questions: {spread: 5, z_score: 5}
  check:
    title: A check
    quiz: {builds_on: [hw], minutes: 10}
    questions: {variance: 4, shifted: 2, scaled: 2, larger: 2}
"""
SOLUTION = """\
# %%
import numpy as np


# %%
def spread(values):
    ### BEGIN SOLUTION
    return float(np.mean((values - np.mean(values)) ** 2))
    ### END SOLUTION


# %%
def best(values):
    ### BEGIN SOLUTION
    return int(np.argmax(values))
    ### END SOLUTION


# %%
### BEGIN SOLUTION
z_score = "(x - mu) / sigma"
### END SOLUTION
"""
MISTAKES = '''\
import numpy as np

from autograder.course.declare import mistake


@mistake("spread")
def one_fewer(values):
    """You divide by one too few."""
    return np.var(values, ddof=1)


@mistake("spread")
def root(values):
    """That is the standard deviation."""
    return np.std(values)


@mistake("spread")
def summed(values):
    """You do not divide."""
    values -= values.mean()
    return np.sum(values**2)


@mistake("spread")
def tripled(values):
    """You multiply by three."""
    return 3 * np.var(values)


@mistake("spread")
def endless(values):
    """It never stops."""
    while True:
        pass


@mistake("z_score")
def added():
    """Check the mean's sign."""
    return "(x + mu) / sigma"
'''
QUIZ = r"""
import numpy as np

from autograder.course.quiz import *


def variance(draw, reference):
    values = np.array(draw.sample(range(30), 3), dtype=float)
    answer = reference.spread(values)
    return Number(
        prompt=f"Find the variance of ${tex(values)}$.",
        answer=answer,
        worked=rf"It is ${(values**2).sum():g}/3 - ({values.sum():g}/3)^2 \approx {answer:.2f}$.",
        wrong=[(values.mean(), "That is the mean.")],
    )


def shifted(draw, reference):
    w, step = draw.integers(-9, 9, 2), draw.integer(1, 9)
    return Vector(
        prompt=f"Take {step} from each of ${tex(w)}$.",
        answer=w - step,
        places=0,
        worked=f"That leaves ${tex(w - step)}$.",
    )


def scaled(draw, reference):
    mean, deviation = draw.integer(1, 9), draw.integer(2, 9)
    return Formula(
        prompt=f"Standardise $x$, for mean {mean} and deviation {deviation}.",
        answer=substitute(reference.z_score, mu=mean, sigma=deviation),
        symbols={"x": (-5, 5)},
        worked=f"Secretly, $(x - {mean})/{deviation}$.",
    )


def larger(draw, reference):
    low, middle, high = sorted(draw.sample(range(10, 99), 3))
    return Choice(
        prompt="Which is largest?",
        answer=f"{high} kg",
        wrong=[(f"{low} kg", "That is the smallest."), f"{middle} kg"],
        worked="Compare them.",
    )
"""


class InProcess(pool.Pool):
    def __init__(self, course, **options):
        self.course = course

    def close(self):
        pass

    def grade(self, assignment, submissions, lull):
        suite = QuizSuite(self.course, self.course.assignment(assignment))
        suite.prove()
        return ((each, suite.grade(each)) for each in submissions)


class QuizDesk(Desk):
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "gradebook"
        sources = {"hw/solution.py": SOLUTION, "hw/mistakes.py": MISTAKES, "check/quiz.py": QUIZ}
        write_tree(folder / "solutions", sources)
        write_tree(folder, {"course.yml": COURSE})

    def load(self):
        course = load_course(self.folder)
        return course, course.assignment("check")

    @property
    def quiz(self):
        return load_quiz(*self.load())

    def edit_quiz(self, old, new):
        path = self.folder / "solutions/check/quiz.py"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new) + "\n")

    def read(self, name):
        return (self.out / "check" / name).read_text("utf-8-sig")

    def key(self):
        return {row["student"]: row for row in csv.DictReader(self.read("key.csv").splitlines())}

    def hand_in(self, *rows, **dialect):
        with (self.folder / "sheet.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), **dialect)
            writer.writeheader()
            writer.writerows(rows)
        return self.run("grade", "check", "sheet.csv")

    def totals(self):
        return self.column("total", "check")

    def answers(self, student):
        result = json.loads(self.read(f"results/{student}.json"))
        return {question["id"]: question for question in result["questions"]}


@pytest.fixture
def room(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "GraderPool", InProcess)
    monkeypatch.delenv("AUTOGRADER_DATABASE_URL", raising=False)
    monkeypatch.chdir(tmp_path)
    return QuizDesk(tmp_path)


@pytest.fixture
def printed(room):
    room.roster("id,name\nann,Ann <A>\n007,Bo B\n")
    room.run("quiz", "check")
    return room
