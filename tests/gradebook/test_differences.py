"""What is listed when an LMS no longer holds today's grades."""

import pytest

from autograder.course.layout import load_course
from autograder.gradebook.database import Gradebook
from autograder.gradebook.differences import accept, differences
from autograder.gradebook.grades import read_grades
from autograder.gradebook.lms_log import LmsEntry, cell_of, person_id_of, save_lms_entries
from tests.desk import work

LATE = "late: {percent_per_day: 10, charged_by: autograder}"


@pytest.fixture
def tell(desk):
    desk.roster("id,name\nann,Ann A\nbo,Bo B\ncy,Cy C\n")
    desk.grade({"ann.ipynb": work(), "bo.ipynb": work(first=20)})

    def save(student, points, user=None, **details):
        course = load_course(desk.folder)
        with Gradebook(desk.out) as book, book.writing() as db:
            grades = {g.student: g for g in read_grades(db, course, course.assignment("hw"))}
            who = {"lms_user": user or student, "person_id": person_id_of(grades[student])}
            cell = cell_of(points)
            save_lms_entries(
                db, [LmsEntry(assignment="hw", route="lti", cell=cell, **who, **details)]
            )

    return save


def listed(desk, accepting=False):
    with Gradebook(desk.out) as book, book.writing() as db:
        found = differences(db, load_course(desk.folder))
        if accepting:
            accept(db, found, "ta")
    return {each.name: each.kind for each in found}


def test_a_course_with_no_lms_has_nothing_to_send(desk, tell):
    assert listed(desk) == {}


def test_a_grade_is_listed_until_it_is_sent_and_again_when_it_changes(desk, tell):
    tell("ann", 9, out_of=10)
    assert listed(desk) == {"Bo B": "unsent"}
    tell("bo", 70)
    assert listed(desk) == {}
    desk.run("override", "hw", "ann", 30, "--question", "first", "--reason", "r")
    desk.run("excuse", "hw", "bo")
    tell("cy", 50)
    assert listed(desk) == {"Ann A": "changed", "Bo B": "excused", "Cy C": "withdrawn"}


def test_an_accepted_difference_returns_when_the_grade_changes_again(desk, tell):
    tell("ann", 80)
    assert listed(desk, accepting=True) == {"Ann A": "changed", "Bo B": "unsent"}
    assert listed(desk) == {}
    desk.run("override", "hw", "ann", 35, "--question", "first", "--reason", "r")
    assert listed(desk) == {"Ann A": "changed"}
    # The TA may have typed 90 into the LMS, so the 80 on record proves nothing.
    desk.run("override", "hw", "ann", 30, "--question", "first", "--reason", "r")
    assert listed(desk) == {"Ann A": "changed"}


def test_results_that_are_hidden_again_and_an_assignment_that_is_gone(desk, tell):
    tell("ann", 90)
    desk.set_course(hw="show_results: after_release")
    assert listed(desk) == {"Ann A": "hidden"}
    settings = desk.folder / "course.yml"
    settings.write_text(settings.read_text().replace("  hw:", "  renamed:"))
    assert listed(desk, accepting=True) == {"Ann A": "removed"}
    assert listed(desk) == {}


def test_a_score_left_in_a_course_that_the_student_moved_from(desk, tell):
    tell("bo", 70)
    tell("ann", 60, "section-a")
    tell("ann", 90, "section-b")
    assert listed(desk, accepting=True) == {"Ann A": "moved"}
    assert listed(desk) == {}


def test_a_dropped_student_is_listed_and_a_merged_one_follows_their_grade(desk, tell):
    tell("ann", 90)
    tell("bo", 70)
    desk.run("roster", "merge", "cy", "ann")
    assert listed(desk) == {}
    desk.run("roster", "drop", "bo")
    assert listed(desk) == {"Bo B": "dropped"}
    desk.run("lms", "accept", "hw", "bo")
    assert listed(desk) == {}


def test_held_grades_share_one_next_step_and_are_listed_once_a_regrade_lets_them_go(desk, tell):
    tell("ann", 90)
    tell("bo", 70)
    desk.set_course(policy=LATE, hw="due: 2020-01-01")
    for student in "ann", "bo":
        desk.run("submitted", "hw", student, "2020-01-02 12:00")
    desk.set_course(policy=LATE.replace("10", "20"), hw="due: 2020-01-01")
    assert desk.status()[0].count("Deal with the hold") == 1
    differs = desk.run("regrade", "hw", "--apply").partition("The LMS now differs")[2]
    assert "has 90, but the grade is 70" in differs and "has 70, but the grade is 50" in differs
