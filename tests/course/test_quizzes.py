"""The course's own quizzes. `autograder verify` proves them on many more seeds."""

import pytest

from autograder.authoring.verify_quiz import verify_quiz
from autograder.course.quiz import Choice, Formula, Number, Vector
from autograder.course.quiz.templates import load_quiz
from autograder.grading.quiz_suite import judge_one
from tests.support import COURSE

TOPICS = ["gaussian", "sigmoid", "logistic", "estimation", "naive_bayes", "perceptron"]
QUIZZES = [COURSE.assignment(f"{topic}_quiz") for topic in TOPICS]
pytestmark = pytest.mark.parametrize("assignment", QUIZZES, ids=TOPICS)


def test_a_quiz_is_sound_and_mixes_its_kinds(assignment):
    assert verify_quiz(COURSE, assignment, 5).problems == []
    questions = load_quiz(COURSE, assignment).practice_paper().questions.values()
    assert len(questions) >= 8
    assert {type(question) for question in questions} == {Choice, Formula, Number, Vector}


def test_each_foreseen_wrong_answer_earns_nothing_and_is_told_its_cause(assignment):
    quiz = load_quiz(COURSE, assignment)
    for name, question in quiz.practice_paper().questions.items():
        listed = quiz.mistaken(name, question.seed) if question.mistakes else []
        assert {mistake.id for mistake, _ in listed} == set(question.mistakes or ())
        foreseen = question.wrong + [(wrong.answer, mistake.hint) for mistake, wrong in listed]
        for value, cause in foreseen:
            result = judge_one(quiz, name, question, question.as_typed(value))
            assert result.score == 0
            assert [each.hint for each in result.report.causes] == [cause], name
