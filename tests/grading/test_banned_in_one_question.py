"""A library's sigmoid scores 0 where writing one is the question, and nowhere else."""

import numpy as np
import pytest

from autograder.demo.notebooks import Writer
from classkit.public import installed
from classkit.selfcheck import judge
from tests.support import COURSE, lost, question, submission

WRITER = Writer(COURSE.assignment("sigmoid"))
IMPORT = "from scipy.special import expit\n"
BORROWED = "def sigmoid(z, a=1.0): return expit(a * z)"


@pytest.mark.parametrize(
    "code",
    [
        IMPORT + BORROWED,
        "from scipy.special import *\n" + BORROWED,
        "from scipy.special import expit as sigmoid",
        "import scipy.special as sp\nexpit = sp.expit\n" + BORROWED,
    ],
)
def test_it_costs_that_question_alone(grader, code):
    result = grader.grade("sigmoid", submission(WRITER.notebook({"sigmoid": code})))
    assert lost(result) == {"sigmoid"}
    assert (question(result, "sigmoid").score, question(result, "sigmoid").mistakes) == (
        0,
        ["banned_library"],
    )


def test_another_answer_or_a_comparison_may_use_it(grader):
    answers = {
        "sigmoid": f"{IMPORT}{WRITER.solutions['sigmoid']}\nassert sigmoid(0.0) == expit(0.0)",
        "sigmoid_derivative": "def sigmoid_derivative(z, a=1.0):\n"
        "    return a * expit(a * z) * expit(-a * z)",
    }
    assert not lost(grader.grade("sigmoid", submission(WRITER.notebook(answers))))


def test_check_says_so_too():
    scope = {"np": np, "In": [IMPORT + BORROWED]}
    exec(IMPORT + BORROWED, scope)
    (cause,) = judge(installed()["sigmoid"], "sigmoid", scope).report.causes
    assert "`scipy.special.expit`" in cause.hint
