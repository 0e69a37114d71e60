"""Quizzes. These are the words in which a `quiz.py` is written."""

from autograder.course.quiz.bugs import find_the_bug
from autograder.course.quiz.claims import which_apply
from autograder.course.quiz.questions import Choice, Formula, Number, Vector
from autograder.course.quiz.writing import products, substitute, table, tex

__all__ = [
    "Choice",
    "Formula",
    "Number",
    "Vector",
    "find_the_bug",
    "products",
    "substitute",
    "table",
    "tex",
    "which_apply",
]
