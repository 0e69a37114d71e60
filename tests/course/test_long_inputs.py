"""The handouts set no limit on steps or rows, so an answer that has one is wrong."""

import pytest

from tests.support import WRITER, lost, solved


@pytest.mark.parametrize(
    ("name", "limit"),
    [("gradient_descent", "steps = min(steps, 100)"), ("polynomial_features", "X = X[:100]")],
)
def test_an_answer_that_stops_at_a_hundred_loses_points(grade, name, limit):
    head, end, body = WRITER.solutions[name].rpartition('"""\n')
    assert lost(grade(solved(**{name: f"{head}{end}    {limit}\n{body}"}))) == {name}
