"""Every move of a total is reported, and one that nobody asked for is held until approved."""

import json

import pytest

from autograder.course.layout import load_course
from autograder.gradebook import moves, seen_totals
from autograder.gradebook.attempts import digest
from autograder.gradebook.database import Gradebook
from autograder.gradebook.decisions import Conflict, Decision, save_decisions
from autograder.gradebook.grade_inputs import OneStudent
from autograder.gradebook.grades import read_grades
from autograder.gradebook.seen_totals import Total
from tests.desk import DUE, LATE, at, work

SLIP = LATE.replace("{", "{slip_days: 2, ")
LATER = "due: 2026-03-10 23:59"


def held(desk, assignment="hw"):
    with Gradebook(desk.out) as book, book.reading() as db:
        course = load_course(desk.folder)
        return {
            g.student for g in read_grades(db, course, course.assignment(assignment)) if g.holds
        }


@pytest.fixture
def late(desk):
    desk.set_course(LATE, DUE)
    desk.grade(at("ann", "03-02-20-00") | at("bob", "03-04-09-00"))
    return desk


def test_a_decision_says_what_it_moves_and_holds_nothing(late):
    said = late.run("extend", "hw", "bob", "2026-03-03")
    assert "bob: 70 -> 80 (+10): late penalty 20 -> 10" in said
    assert "ann" not in said
    assert not held(late)
    assert "total 70 -> 80 (+10): late penalty 20 -> 10 [an extension" in late.run(
        "history", "hw", "bob"
    )


def test_an_edited_course_holds_just_those_it_moves_until_approved(late):
    late.set_course(LATE, "due: 2026-03-03 23:59")
    assert held(late) == {"bob"}
    assert "bob: 70 -> 80 (+10)" in late.run("roster", "show")
    assert late.column("total") == {"ann": "90", "bob": "80"}
    assert "autograder approve" in late.column("attention")["bob"]
    assert "Held until you approve: 1 grade" in late.run("excuse", "hw", "ann")
    assert held(late) == {"bob"}
    assert "bob: 70 -> 80" in late.run("approve", "--by", "Prof")
    assert (held(late), late.column("attention")["bob"]) == (set(), "")
    assert "[approved, Prof]" in late.run("history", "hw", "bob")
    assert "No move waits" in late.run("approve")


def test_undoing_the_edit_lifts_the_hold(late):
    late.set_course("", DUE)
    late.run("roster", "show")
    late.set_course(LATE, DUE)
    assert "bob: hw is 70 again" in late.run("roster", "show")
    assert (held(late), late.column("attention")["bob"]) == (set(), "")


def test_undoing_the_edit_lifts_the_hold_although_new_work_came_in(late):
    late.set_course(LATE, "due: 2026-03-20 23:59")
    late.grade(at("bob", "03-04-10-00", first=35))
    late.set_course(LATE, DUE)
    assert not held(late)
    assert "bob: 70 -> 65" in late.run("roster", "show")
    assert "No move waits" in late.run("approve")


def test_undoing_the_edit_does_not_approve_what_a_roster_moved_meanwhile(desk):
    desk.set_course(LATE, f"{DUE}\n    groups: true")
    desk.roster("id,group\nann,A\nbob,B\n")
    desk.grade(at("bob", "03-04-09-00") | at("ann", "03-04-10-00", first=10))
    desk.edit_course("03-02", "03-20")
    desk.roster("id,group\nann,A\nbob,A\n", "--assignment", "hw")
    desk.edit_course("03-20", "03-02")
    assert held(desk) == {"bob"}


def test_a_second_edit_is_measured_from_the_approved_total(late):
    for due, total in ("03", 80), ("04", 90):
        late.set_course(LATE, f"due: 2026-03-{due} 23:59")
        assert f"bob: 70 -> {total}" in late.run("roster", "show")


def test_new_work_does_not_lift_a_hold_but_an_override_of_the_total_does(late):
    late.set_course("", DUE)
    late.grade(at("bob", "03-05-09-00", first=35))
    assert held(late) == {"bob"}
    assert "-> 60" in late.run("override", "hw", "bob", 60, "--reason", "Agreed.")
    assert not held(late)


def test_an_old_override_of_the_total_approves_nothing(late):
    late.run("override", "hw", "bob", 50, "--reason", "Agreed.")
    for old, new in ("10", "20"), ("20", "10"):
        late.run("approve")
        late.edit_course(f"written: {old}", f"written: {new}")
        late.run("roster", "show")
        late.run("roster", "show")
        assert "bob" in held(late)


def test_an_upgrade_that_moves_a_total_holds_it(late, monkeypatch):
    monkeypatch.setattr(seen_totals, "_code_digest", lambda: "newer")
    monkeypatch.setattr("autograder.gradebook.attempt_score.penalty", lambda *_: 5)
    assert "upgraded, and these totals move:\n  bob: 70 -> 85" in late.run("roster", "show")
    assert held(late) == {"bob"}


def test_a_move_that_no_command_reported_is_reported_by_the_next(late):
    with Gradebook(late.out) as book, book.writing() as db:
        save_decisions(db, [Decision(assignment="hw", kind="excuse", student="bob", author="ta")])
    assert "bob: 70 -> excused" in late.run("roster", "show")
    assert "bob" not in late.run("roster", "show")


def test_only_the_moves_that_were_shown_are_approved(late):
    late.set_course("", DUE)
    with Gradebook(late.out) as book:
        shown = digest(moves.waiting_moves(book, load_course(late.folder)))
        late.set_course(LATE, "due: 2026-03-01 23:59")
        with pytest.raises(Conflict):
            moves.approve(book, load_course(late.folder), None, "ta", shown)


def test_a_late_time_moves_another_assignment_and_the_lms_is_then_wrong(desk):
    desk.set_course(SLIP, DUE, LATER)
    desk.grade({"ann_LATE_41_901_hw.ipynb": work()})
    desk.grade({"ann_LATE_41_905_hw.ipynb": work()}, "later", place="later")
    desk.run("submitted", "later", "41", "2026-03-12 09:00")
    lms = "Student,ID,SIS User ID,Section,later (7)\nPoints Possible,,,,100\nAnn,41,s1,A,\n"
    desk.run("export", "canvas", "later", desk.file("g.csv", lms))
    said = desk.run("submitted", "hw", "41", "2026-03-04 09:00")
    assert "in later:\n  41: 90 -> 70 (-20)" in said
    assert "had 90, but the grade is 70" in said
    assert "had 90, but the grade is 70" in desk.status()[0]


def test_one_students_view_covers_teammates_and_other_assignments(desk):
    desk.set_course(SLIP, f"{DUE}\n    groups: true", LATER)
    desk.roster("id,group\nann,Blue\nbob,Blue\ncy,Red\n")
    desk.grade({"ann.ipynb": work(), "cy.ipynb": work()})
    desk.grade(at("bob", "03-12-09-00"), "later", place="later")
    course = load_course(desk.folder)
    moment = course.settings.local(course.assignment("hw").settings.due.replace(day=3))
    time = Decision(assignment="hw", kind="time", student="ann", moment=moment, author="ta")
    with Gradebook(desk.out) as book:
        with (
            moves.watching(book, course, "ta", "a time", OneStudent(1)) as moved,
            book.writing() as db,
        ):
            save_decisions(db, [time])
        assert [(m.assignment, m.student, m.after.points) for m in moved] == [("later", "bob", 80)]
        assert moves.review(book, course).moves == []


def test_changed_points_move_nothing_until_the_regrade_is_approved(desk):
    desk.grade({"ann.ipynb": work(), "bob.ipynb": work(first=10)})
    desk.edit_course("{first: 40, second: 50}", "{first: 30, second: 60}")
    assert held(desk) == {"ann", "bob"}
    desk.run("regrade", "hw")
    assert "ann: 90 -> 80" in desk.grade({"cy.ipynb": work()}, place="late")
    assert desk.column("total") == {"ann": "90", "bob": "60", "cy": "80"}
    assert held(desk) == {"ann"}
    desk.run("approve", "hw")
    assert (desk.column("total")["ann"], held(desk)) == ("80", set())


def test_checks_that_are_changed_back_leave_nothing_to_approve(desk):
    desk.grade({"ann.ipynb": work()})
    desk.set_checks(first=30)
    desk.run("regrade", "hw")
    desk.set_checks()
    assert "No move waits" in desk.run("approve")
    assert (desk.column("total"), desk.column("attention")) == ({"ann": "90"}, {"ann": ""})


def test_removing_a_question_is_one_edit(desk):
    desk.grade({"ann.ipynb": work()})
    desk.run("override", "hw", "ann", 35, "--question", "first", "--reason", "Appeal.")
    desk.edit_course("{first: 40, second: 50}", "{second: 50}")
    assert "ann: 85 of 100 -> 50 of 60" in desk.run("approve")
    assert (desk.column("total"), held(desk)) == ({"ann": "50"}, set())


def test_a_removed_question_leaves_the_feedback_page(desk):
    desk.grade({"ann.ipynb": work(first=10)})
    desk.edit_course("{first: 40, second: 50}", "{second: 50}")
    desk.run("approve")
    assert "<b>50</b> of 50" in desk.page("ann") and "q-first" not in desk.page("ann")


def test_an_overridden_question_can_become_one_that_is_marked_by_hand(desk):
    desk.grade({"ann.ipynb": work()})
    desk.run("override", "hw", "ann", 35, "--question", "first", "--reason", "Appeal.")
    desk.edit_course("{first: 40, second: 50}", "{second: 50}")
    desk.edit_course("written: 10", "written: {written: 10, first: 40}")
    assert "Its questions or points have changed" in desk.status()[0]


def test_a_regrade_that_can_read_the_last_attempt_waits_for_approval(desk, monkeypatch):
    desk.grade(at("ann", "03-01-10-00"))
    unreadable = at("ann", "03-01-11-00", first=10) | at("bob", "03-01-11-00")
    desk.grade({name: f"{text}?" for name, text in unreadable.items()})
    loads = json.loads
    monkeypatch.setattr(json, "loads", lambda text: loads(text[:-1] if text[-1:] == b"?" else text))
    desk.set_checks(reads_more=True)
    assert "ann: 90 -> 60" in desk.run("regrade", "hw")
    assert (desk.column("total"), held(desk)) == ({"ann": "90", "bob": "90"}, {"ann"})
    desk.run("approve")
    assert desk.column("total")["ann"] == "60"


def test_points_with_decimals_add_up_as_written(desk):
    desk.edit_course("{first: 40, second: 60}", "{first: 0.7, second: 0.1}")
    desk.grade({"ann.ipynb": work()}, "later")
    assert "total 0.8 of 0.8" in desk.run("override", "later", "ann", 0.8, "--reason", "Appeal.")
    assert not Total(0.8, True, 0.7 + 0.1).differs(Total(0.8, True, 0.8))


def test_removing_an_assignment_is_one_edit_and_loses_nothing(late):
    whole = (late.folder / "course.yml").read_text()
    late.file("course.yml", whole[: whole.index("  hw:")] + whole[whole.index("  later:") :])
    assert "bob: 70 -> no total" in late.run("totals")
    said = late.status()[0]
    assert "hw: no longer in course.yml" in said and "->" not in said
    late.file("course.yml", whole)
    assert "total 70" in late.run("history", "hw", "bob")


def test_marks_and_overrides_keep_their_share_of_changed_points(desk):
    desk.grade({"ann.ipynb": work(written="So."), "bob.ipynb": work(first=0)})
    desk.run("marking", "start", "hw", typed="all\n\n")
    desk.run("override", "hw", "bob", 30, "--question", "first", "--reason", "Appeal.")
    desk.edit_course(
        "first: 40, second: 50}\n    written: 10", "first: 20, second: 50}\n    written: 20"
    )
    assert held(desk) == {"ann", "bob"}
    desk.run("regrade", "hw", "--apply")
    assert (desk.column("total"), held(desk)) == ({"ann": "90", "bob": "65"}, set())


def test_no_total_is_above_the_assignments_points(desk):
    desk.grade({"ann.ipynb": work()})
    desk.edit_course("first: 40, second: 50", "first: 10, second: 50")
    desk.run("roster", "show")
    assert (desk.column("total"), held(desk)) == ({"ann": "70"}, {"ann"})


def test_unconfined_grading_leaves_a_trace_and_is_done_again(desk):
    desk.file("in/ann.ipynb", work())
    desk.run("grade", "hw", "in", "--unconfined")
    assert "--unconfined" in desk.column("attention")["ann"]
    assert "--unconfined" in desk.status()[0]
    assert "Graded 1 now" in desk.run("regrade", "hw")
    assert desk.column("attention") == {"ann": ""}
    assert "unconfined: 90" in desk.run("history", "hw", "ann")
    assert "Nothing new" in desk.run("regrade", "hw", "--unconfined")


@pytest.mark.parametrize(
    ("name", "matters"),
    [
        ("solutions/hw/files/data/points.csv", True),
        ("tests/hidden/data/expected.npy", True),
        ("assignments/classkit/data/penguins.csv", True),
        ("assignments/classkit/judges/hw.py", True),
        ("assignments/classkit/judges/later.py", False),
        ("solutions/later/solution.py", False),
        ("tests/hidden/test_later.py", False),
        ("tests/hidden/__pycache__/conftest.pyc", False),
    ],
)
def test_a_regrade_sees_the_files_that_decide_a_score(desk, name, matters):
    desk.grade({"ann.ipynb": work()})
    desk.file(name, "1")
    assert ("other checks" in desk.status()[0]) == matters
    assert ("Graded 1 now" in desk.run("regrade", "hw")) == matters


def test_a_regrade_sees_an_upgrade_of_a_library_that_the_solution_imports(desk, monkeypatch):
    desk.file("solutions/hw/examples.py", "import os, bayes.nets as nets\n")
    installed = desk.file("site/py_bayes-1.0.dist-info/RECORD", "bayes/__init__.py,,\n").parent
    monkeypatch.syspath_prepend(installed.parent)
    desk.grade({"ann.ipynb": work()})
    desk.file("site/unused-1.0.dist-info/RECORD", "unused/__init__.py,,\n")
    assert "Nothing new" in desk.run("regrade", "hw")
    installed.rename(installed.with_name("py_bayes-1.1.dist-info"))
    assert "Graded 1 now" in desk.run("regrade", "hw")


def test_a_decision_is_not_blamed_on_an_edit_that_waits(late):
    late.edit_course(DUE, "due: 2026-03-03 23:59")
    late.status()
    said = late.run("extend", "hw", "bob", "2026-03-05")
    assert "Totals moved in hw:\n  bob: 80 -> 90" in said
    assert held(late) == {"bob"}


def test_a_regrade_that_waits_does_not_ask_for_a_regrade(late):
    late.edit_course("first: 40, second: 50", "first: 30, second: 50")
    assert "Run `autograder regrade" not in late.run("regrade", "hw") + late.status()[0]
    assert held(late) == {"ann", "bob"}


def test_a_merge_names_each_of_the_two(late):
    late.roster("id,username\nS1,ann\nS2,bob\n")
    said = late.run("roster", "merge", "S1", "S2")
    assert "S1: 90 -> no total" in said


def test_withdrawing_an_excuse_that_was_sent_says_so(desk):
    desk.grade({"ann_1_901_hw.ipynb": work()})
    desk.run("excuse", "hw", "1")
    file = desk.file("Grades.csv", 'Student,ID,Section,hw (7)\n"A, Ann",1,ML,\n')
    desk.run("export", "canvas", "hw", file)
    assert "had excused, but the grade is 90" in desk.run("excuse", "hw", "1", "--withdraw")


def test_new_work_is_reported_beside_a_regrade_that_waits(desk):
    desk.set_course("attempt_that_counts: best")
    desk.grade(at("ann", "03-01-20-00", first=40, second=10))
    desk.set_checks(first=25)
    desk.run("regrade", "hw")
    said = desk.grade(at("ann", "03-02-20-00", first=20, second=50))
    assert "ann: 50 -> 70" in said


def test_a_corrected_file_is_still_listed_as_not_sent(desk):
    desk.grade({"ann_1_901_hw.ipynb": "cut off"})
    desk.grade({"1.ipynb": work()}, place="fixed")
    assert "not sent: 1" in desk.status()[0]


def test_a_difference_in_a_scaled_column_names_its_maximum(desk):
    desk.grade({"ann_1_901_hw.ipynb": work()})
    text = 'Student,ID,Section,hw (7)\nPoints Possible,,,50\n"A, Ann",1,ML,\n'
    desk.run("export", "canvas", "hw", desk.file("Grades.csv", text))
    said = desk.run("override", "hw", "1", 80, "--reason", "Appeal.")
    assert "had 45, but the grade is 40 of its 50" in said


def test_an_override_of_discarded_work_is_listed_as_not_sent(desk):
    desk.grade({"ann_1_901_hw.ipynb": work()})
    desk.run("discard", "hw", "1", 1)
    desk.run("override", "hw", "1", 0, "--reason", "Copied.")
    assert "not sent: 1" in desk.status()[0]
