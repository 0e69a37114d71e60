from datetime import datetime

import pytest

from autograder.course.settings import LatePolicy, Settings
from autograder.gradebook.database import Gradebook
from autograder.gradebook.decisions import Mark, save_mark
from autograder.gradebook.lateness import days_late
from autograder.grading.result import HandAnswer
from tests.desk import DUE, LATE, at, hand_answer, work


@pytest.mark.parametrize(
    ("due", "submitted", "grace", "days"),
    [
        ("2026-03-02 23:59", "2026-03-02 23:59:00", 0, 0),
        ("2026-03-02 23:59", "2026-03-02 23:59:59", 0, 0),
        ("2026-03-02 23:59", "2026-03-03 00:00:00", 0, 1),
        ("2026-03-02 23:59", "2026-03-03 00:14", 15, 0),
        ("2026-03-02 23:59", "2026-03-03 00:15", 15, 1),
        ("2026-03-02 23:59", "2026-03-03 04:59+00:00", 0, 0),
        # The clocks go forward on 8 March and back on 1 November: 23.5 hours, then 24.5.
        ("2026-03-07 23:00", "2026-03-08 23:30", 0, 2),
        ("2026-10-31 23:00", "2026-11-01 22:30", 0, 1),
        ("2026-10-31 23:00", "2026-11-11 23:00", 0, 11),
    ],
)
def test_days_are_calendar_days(due, submitted, grace, days):
    late = LatePolicy(grace_minutes=grace)
    settings = Settings("t", 1, {}, time_zone="America/New_York", late=late)
    moment = settings.local(datetime.fromisoformat(submitted))
    assert days_late(settings, datetime.fromisoformat(due), moment) == days


def test_the_penalty_is_capped_and_follows_the_deadline(desk):
    desk.set_course(LATE, DUE)
    files = at("ann", "03-02-20-00") | at("bob", "03-04-09-00") | at("cy", "03-20-09-00")
    desk.grade(files | at("dee", "03-20-09-00", first=5, second=0))
    assert desk.column("total") == {"ann": "90", "bob": "70", "cy": "60", "dee": "0"}
    assert desk.result("bob")["score"] == 90
    assert "2 days late: 20 points off" in desk.page("bob")

    desk.set_course(LATE, "due: 2026-03-03 23:59")
    desk.run("extend", "hw", "cy", "2026-03-20")
    assert desk.column("total") == {"ann": "90", "bob": "80", "cy": "90", "dee": "0"}
    desk.run("extend", "hw", "cy", "--withdraw")
    assert desk.column("total")["cy"] == "60"


@pytest.mark.parametrize("policy", ["", LATE.replace("autograder", "lms")])
def test_no_penalty_unless_it_is_ours_to_take(desk, policy):
    desk.set_course(policy, DUE)
    desk.grade(at("ann", "03-04-09-00"))
    assert (desk.column("days_late"), desk.column("total")) == ({"ann": "2"}, {"ann": "90"})


def test_slip_days_go_to_the_earliest_deadline(desk):
    desk.set_course(LATE.replace("{", "{slip_days: 3, "), DUE, "due: 2026-03-10 23:59")
    desk.grade(at("ann", "03-12-09-00", second=60), "later", place="later")
    assert desk.column("total", "later") == {"ann": "100"}
    desk.grade(at("ann", "03-04-09-00"))
    assert (desk.column("total"), desk.column("total", "later")) == ({"ann": "90"}, {"ann": "90"})
    desk.run("excuse", "hw", "ann")
    assert (desk.column("total"), desk.column("total", "later")) == ({"ann": ""}, {"ann": "100"})


@pytest.mark.parametrize(("rule", "total"), [("last", "60"), ("best", "80")])
def test_the_attempt_that_counts(desk, rule, total):
    desk.set_course(f"{LATE}\nattempt_that_counts: {rule}", DUE)
    desk.grade(at("ann", "03-09-09-00"), place="newer")
    desk.grade(at("ann", "03-01-09-00", first=30) | at("ann", "03-02-09-00", first=0))
    assert desk.column("total") == {"ann": total}


def test_a_time_is_never_invented(desk):
    desk.set_course(LATE, DUE)
    assert "has no time" in desk.grade({"ann.ipynb": work()})
    assert desk.column("total") == {"ann": "90"}
    desk.run("submitted", "hw", "ann", "2026-03-03 08:00")
    assert desk.column("total") == {"ann": "80"}


def test_a_canvas_time_is_for_one_attempt(desk):
    desk.set_course(LATE, DUE)
    assert "LATE" in desk.grade({"ann_LATE_41_901_hw.ipynb": work(first=0)})
    assert "LATE" not in desk.run("submitted", "hw", "41", "2026-03-03 08:00")
    assert "LATE" in desk.grade({"ann_LATE_41_902_hw.ipynb": work()}, place="again")


def test_a_group_shares_its_work_only_where_the_course_says_so(desk):
    desk.roster("id,name,group\nann,Ann A,Blue\nbob,Bob B,Blue\ncy,Cy C,\ndee,Dee D,\n")
    desk.grade({"ann.ipynb": work(), "cy.ipynb": work(first=0)})
    assert desk.column("total") == {"ann": "90", "bob": "", "cy": "50", "dee": ""}
    desk.set_course(hw="groups: true")
    desk.run("override", "hw", "ann", 85, "--reason", "Did less.")
    assert desk.column("total") == {"ann": "85", "bob": "90", "cy": "50", "dee": ""}
    assert desk.result("bob")["student"] == "bob"


def test_the_later_of_deadline_and_extension_holds(desk):
    desk.set_course(LATE, DUE)
    desk.grade(at("ann", "03-08-09-00") | at("bob", "03-08-09-00"))
    desk.run("extend", "hw", "ann", "2026-03-04")
    desk.set_course(LATE, "due: 2026-03-09 23:59")
    desk.run("approve")
    assert desk.column("total") == {"ann": "90", "bob": "90"}
    assert "no extension" in desk.refusal("extend", "hw", "bob", "2025-03-12")


def mark(desk, text, points, assignment="hw"):
    with Gradebook(desk.out) as book, book.writing() as db:
        given = {"answer": hand_answer(text).key, "points": points, "out_of": 10, "author": "ta"}
        save_mark(db, Mark(assignment=assignment, **given), None)
    return desk.run("roster", "show")


@pytest.mark.parametrize(("points", "total", "score"), [(10, "98", "88"), (1, "90", "90")])
def test_best_means_the_best_total(desk, points, total, score):
    desk.set_course("attempt_that_counts: best")
    desk.grade(at("ann", "03-01-09-00") | at("ann", "03-02-09-00", first=38, written="So."))
    assert desk.column("total") == {"ann": ""}
    assert "So." in desk.run("marking", "list", "hw")
    desk.run("marking", "start", "hw", typed=f"={points}\n\n")
    assert (desk.column("total"), desk.column("score")) == ({"ann": total}, {"ann": score})


def test_an_attempt_that_cannot_be_the_best_needs_no_mark(desk):
    desk.set_course("attempt_that_counts: best")
    desk.grade(at("ann", "03-01-09-00") | at("ann", "03-02-09-00", first=30, written="So."))
    assert desk.column("total") == {"ann": "90"}


def test_a_question_may_have_the_name_of_a_column(desk):
    desk.edit_course("{first: 40, second: 50}", "{first: 40, total: 50}")
    desk.grade({"ann.ipynb": work(total=45)})
    desk.run("override", "hw", "ann", 20, "--question", "total", "--reason", "Copied.")
    assert (desk.column("question:total"), desk.column("total")) == ({"ann": "20"}, {"ann": "60"})
    desk.run("override", "hw", "ann", 75, "--reason", "Appeal.")
    assert (desk.column("question:total"), desk.column("total")) == ({"ann": "20"}, {"ann": "75"})


def test_several_questions_are_marked_by_hand(desk):
    desk.edit_course("written: 10", "written: {written: 10, proof: 5, survey: 0}")
    desk.grade({"ann.ipynb": work(written="So.", proof="So.", survey="Fine.")})
    mark(desk, "So.", 7)
    row = desk.rows()["ann"]
    assert [row[name] for name in ("question:written", "proof", "total")] == ["7", "", ""]
    desk.run("override", "hw", "ann", 4, "--question", "proof", "--reason", "Seen on paper.")
    row = desk.rows()["ann"]
    assert [row[name] for name in ("proof", "survey", "written", "total")] == [
        "4",
        "0",
        "11",
        "101",
    ]


def test_an_assignment_may_be_marked_wholly_by_hand(desk):
    desk.edit_course("questions: {first: 40, second: 50}", "")
    desk.grade({"ann.ipynb": work(written="So."), "bob.ipynb": work()})
    mark(desk, "So.", 7)
    assert desk.column("total") == {"ann": "7", "bob": "0"}


def test_a_mark_stays_with_work_that_a_regrade_gives_another_key(desk, monkeypatch):
    desk.grade({"ann.ipynb": work(written="See the plot.")})
    mark(desk, "See the plot.", 7)
    monkeypatch.setattr("tests.desk.hand_answer", lambda text: HandAnswer(text, "with picture"))
    desk.set_checks(second=50)
    assert "Look at it again" in desk.run("regrade", "hw")
    assert desk.column("total") == {"ann": "97"}
