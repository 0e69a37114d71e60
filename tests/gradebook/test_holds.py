"""An answer that the grader could not run keeps its grade from the LMS."""

import pytest

from tests.desk import DUE, LATE, at, work


def held(desk):
    return "Install it." in desk.status()[0]


def test_it_is_held_until_a_regrade_can_run_it(desk):
    assert "Install it." in desk.grade({"ann.ipynb": work(lacks="first"), "bo.ipynb": work()})
    assert held(desk)
    assert "Install it." in str(desk.rows()["ann"]) and "Install it." not in str(desk.rows()["bo"])
    desk.run("regrade", "hw")
    assert held(desk)
    desk.set_checks(installed=True)
    desk.run("regrade", "hw", "--apply")
    assert not held(desk)
    assert desk.result("ann")["score"] == 90


@pytest.mark.parametrize(
    ("scope", "is_lifted"),
    [(["--question", "first"], True), ([], True), (["--question", "second"], False)],
)
def test_an_override_lifts_the_hold_on_what_it_covers(desk, scope, is_lifted):
    desk.grade({"ann.ipynb": work(lacks="first")})
    desk.run("override", "hw", "ann", 30, *scope, "--reason", "Read it")
    assert held(desk) != is_lifted
    assert ("This is not final" in desk.page("ann")) != is_lifted


def test_later_work_lifts_it(desk):
    desk.grade({"ann.ipynb": work(lacks="first")})
    desk.grade({"ann.ipynb": work()})
    assert not held(desk)


@pytest.mark.parametrize(("other", "is_held"), [(30, True), (40, False)])
def test_an_attempt_that_may_yet_be_the_best_holds_the_grade(desk, other, is_held):
    desk.set_course("attempt_that_counts: best")
    desk.grade(at("ann", "03-01-10-00", lacks="first") | at("ann", "03-01-11-00", first=other))
    assert held(desk) == is_held


def test_an_attempt_that_may_yet_beat_a_late_one_holds_the_grade(desk):
    desk.set_course(f"attempt_that_counts: best\n{LATE}", DUE)
    desk.grade(at("ann", "03-01-10-00", lacks="first") | at("ann", "03-03-11-00"))
    assert (desk.column("total"), held(desk)) == ({"ann": "80"}, True)
