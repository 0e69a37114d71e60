"""A notebook that works on one table, step by step, as a data course's do."""

import json

import pytest

from autograder.intake.submission import File, Submission
from tests.handouts import code, text

GIVEN = """
import pandas as pd
raw = pd.DataFrame({"x": [1.0, None, 2.0, 9.0, 9.0], "y": [1, 2, 3, 4, 4]})

class Centre:
    def fit(self, values):
        self.at = float(values.mean())
"""
ANSWERS = {
    "table": "table = raw.drop_duplicates().copy()",
    "filler": "filler = table.x.median()\ntable['x'] = table.x.fillna(filler)",
    "doubled": "doubled = table * 2",
    "top": "top, rest = doubled[:2], doubled[2:]",
    "centre": "centre = Centre()\ncentre.fit(top.x)",
    "gap": "gap = float(rest.x.mean() - centre.at)",
}
CHECKS = "".join(
    f"def test_{name}(student, reference): assert_matches(student.{part}, reference.{part})\n"
    for name, part in ({name: name for name in ANSWERS} | {"centre": "centre.at"}).items()
)


@pytest.fixture(scope="module")
def steps(small):
    return small(ANSWERS, CHECKS, GIVEN, has_prose=True)


def lost(steps, **answers):
    cells = [code(steps.given)]
    for name, answer in (ANSWERS | answers).items():
        cells += [text(f"Set `{name}`."), code(answer)]
    handed_in = File("a.ipynb", json.dumps({"cells": cells}).encode())
    result = steps.grader.grade(steps.id, Submission("s", (handed_in,)))
    return {each.id for each in result.questions if each.score < 1}


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("table", "table = raw.copy()"),
        ("filler", "filler = table.x.mean()\ntable['x'] = table.x.fillna(filler)"),
        ("top", "top, rest = doubled[:3], doubled[3:]"),
        ("centre", "centre = Centre()\ncentre.fit(doubled.x)"),
    ],
)
def test_an_early_fault_is_charged_once(steps, name, answer):
    assert lost(steps, **{name: answer}) == {name}
    assert lost(steps, **{name: answer}, gap="gap = float(rest.x.max())") == {name, "gap"}


def test_a_student_who_stops_keeps_a_value_that_later_questions_change(steps):
    later = list(ANSWERS)[1:]
    assert lost(steps, **dict.fromkeys(later, "")) == set(later)


def test_a_change_under_a_later_question_costs_nothing(steps):
    then = "\ndoubled.drop(columns='y', inplace=True)\ncentre.fit(rest.x)"
    assert lost(steps, gap=ANSWERS["gap"] + then) == set()


def test_a_fault_in_what_no_question_asks_for_is_charged_where_it_shows(steps):
    assert lost(steps, top="top, rest = doubled[:2], doubled[3:]") == {"gap"}
    assert lost(steps, filler="filler = table.x.median()") == {"doubled"}


def test_a_check_may_need_what_only_a_later_question_makes(small):
    answers = {"centre": "centre = Centre()", "at": "centre.fit(raw.y)\nat = centre.at"}
    checks = """
        def test_centre(student, reference): assert_matches(student.centre.at, reference.at)
        def test_at(student, reference): assert_matches(student.at, reference.centre.at)
    """
    course = small(answers, checks, GIVEN)
    assert course.lost() == set()
    assert "centre" in course.lost(centre="centre = 3")
