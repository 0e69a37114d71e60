"""What the LMS shows after a grade is taken back, an outage, or a teacher's own change there."""

import pytest

from autograder.course.settings import LatePolicy
from autograder.gradebook.attempts import save_attempts
from autograder.gradebook.decisions import Decision, save_decisions
from autograder.intake.submission import File, Origin, Submission
from autograder.web.grading_queue import Job
from tests.integrations.lti.stand_ins import LOST_REPLY, RESULT, TEACHER
from tests.web.harness import (
    CLASS,
    RIGHT,
    WRONG,
    WRONG_SCORE,
    hours_from_now,
    on_both_databases,
    words,
)

pytestmark = pytest.mark.usefixtures("nothing_is_sent_unasked")
MAINTENANCE = "<html><body><h1>Back soon</h1></body></html>"
NONE = "There are none"
ONE = "Student One"


def override(staff, points, student=ONE):
    return staff.decide(student, kind="override", question="total", points=points, reason="Asked")


def press(staff, button):
    return staff.press(staff.get("/staff/undelivered"), button)


def graded(server, lms, work=RIGHT):
    """Staff and a student, whose grade has reached the LMS."""
    staff, student = server.connect(lms), server.launched(lms)
    student.hand_in(work)
    server.send()
    return staff, student


def test_a_withdrawn_override_of_no_work_empties_the_cell(server, lms):
    staff = server.connect(lms)
    server.launched(lms)
    override(staff, 50)
    server.send()
    assert lms.grades == {"u1": 50}

    staff.decide(ONE, kind="override", question="total", withdraw="")
    assert "The LMS has 50, but there is no grade here" in staff.undelivered()
    server.send()

    assert lms.grades == {"u1": None} and not getattr(lms, "attempts", 0)
    assert NONE in staff.undelivered() and not server.differences()


def test_hiding_results_takes_them_out_of_the_lms_until_they_are_released_again(serve, lms):
    server = serve(show_results="after_release")
    staff, _ = graded(server, lms)
    shown = []

    for choice in "yes", "no", "yes":
        staff.post(f"{CLASS}/release", data={"shown": choice})
        server.send()
        shown.append(lms.grades["u1"])

    assert shown == [90, None, 90] and getattr(lms, "attempts", 1) == 1


def test_an_extension_takes_back_a_result_that_waits_for_the_deadline(serve, canvas):
    late = LatePolicy(percent_per_day=10, charged_by="autograder")
    server = serve({"late": late}, show_results="after_deadline", due=hours_from_now(-2))
    staff, _ = graded(server, canvas)
    assert canvas.grades == {"u1": 80}

    staff.decide(ONE, kind="extension", until=hours_from_now(5).isoformat())
    server.send()

    assert canvas.grades == {"u1": None}


def test_a_score_whose_reply_was_lost_is_cleared_too(server, lms):
    staff = server.connect(lms)
    server.launched(lms)
    lms.faults = [LOST_REPLY]
    override(staff, 50)
    server.send()

    staff.decide(ONE, kind="override", question="total", withdraw="")
    server.send(hours_later=1)

    assert lms.grades == {"u1": None}


@on_both_databases
def test_an_excuse_empties_the_cell_and_is_listed_until_it_is_dealt_with(server, canvas):
    staff, _ = graded(server, canvas)
    staff.decide(ONE, kind="excuse")
    server.send()
    assert canvas.grades == {"u1": None} and "excuse the student" in staff.undelivered()

    page = staff.get("/staff/undelivered")
    for _ in "12":
        staff.press(page, "Dealt with")
    server.send()
    assert NONE in staff.undelivered() and not server.differences()

    staff.decide(ONE, kind="excuse", withdraw="")
    server.send()
    assert canvas.grades == {"u1": 90} and NONE in staff.undelivered()


@pytest.mark.parametrize(
    ("outage", "reason"),
    [
        ((503, MAINTENANCE, {}), "is down (status 503)"),
        ((200, MAINTENANCE, {}), "answered with a web page"),
        ((302, "", {"Location": "/maintenance"}), "answered with a web page"),
    ],
)
def test_an_outage_lists_every_waiting_grade_and_loses_none(server, canvas, outage, reason):
    canvas.students = {f"u{number}": f"Student {number}" for number in range(31)}
    staff = server.connect(canvas)
    staff.take_class_list()
    server.launched(canvas)
    given = {"assignment": "logistic", "kind": "override", "points": 70, "author": "ta"}
    with server.book.writing() as db:
        save_decisions(db, [Decision(person_id=number + 1, **given) for number in range(31)])
    canvas.outage = outage

    server.send()
    page = staff.undelivered()
    assert page.count(reason) == 31 and "Back soon" not in page
    assert "31 grades did not reach" in words(staff.get("/staff"))

    canvas.outage = None
    server.send(hours_later=1)
    assert list(canvas.grades.values()) == [70] * 31 and NONE in staff.undelivered()


def test_every_kind_of_row_can_be_cleared(server, canvas):
    staff = server.connect(canvas)
    server.launched(canvas).hand_in()
    server.launched(canvas, "u2").hand_in(b"not a notebook")
    server.student("s9").hand_in()
    canvas.concluded = True
    server.send()
    assert "3 grades" in staff.undelivered()

    for _ in range(3):
        press(staff, "Dealt with")
    server.send()

    assert NONE in staff.undelivered() and not server.differences()


def test_all_grades_can_be_sent_again_to_an_lms_that_lost_them(server, lms):
    staff, _ = graded(server, lms)
    server.launched(lms, "u2").hand_in()
    server.send()
    del lms.grades["u1"]
    lms.teacher_sets("u2", 55)

    press(staff, "Send all grades again")
    server.send()

    assert lms.grades == {"u1": 90, "u2": 55} and getattr(lms, "attempts", 2) == 2
    assert len(lms.comments["u1"]) == 1 and "The LMS has 55" in staff.undelivered()


@pytest.mark.parametrize("theirs", [75, 0, None])
def test_a_grade_that_a_teacher_changed_in_the_lms_is_held(server, lms, theirs):
    staff, student = graded(server, lms, WRONG)
    lms.teacher_sets("u1", theirs)

    student.hand_in()
    server.send()
    press(staff, "Try again")
    server.send()

    assert lms.grades == {"u1": theirs} and len(lms.scores) == 1
    said = "no grade" if theirs is None else theirs
    assert f"The LMS has {said}, and we have 90" in staff.undelivered()
    assert server.differences() == [f"The LMS has {said}, but the grade is 90."]


def test_a_grade_that_was_entered_before_our_first_is_held_too(server, canvas):
    canvas.teacher_sets("u1", 0)

    staff, _ = graded(server, canvas)

    assert canvas.grades == {"u1": 0} and "changed in the LMS" in staff.undelivered()


def test_a_column_with_other_points_is_not_taken_for_a_change(server, lms):
    lms.maximum = 7
    staff, _ = graded(server, lms)

    for points in 33.333, 0, 100:
        override(staff, points)
        server.send()

    assert lms.grades == {"u1": 7} and NONE in staff.undelivered()


@on_both_databases
def test_staff_choose_whose_grade_stands(server, canvas):
    staff, student = graded(server, canvas, WRONG)
    canvas.teacher_sets("u1", 75)
    student.hand_in()
    server.send()

    press(staff, "Keep the LMS")
    server.send()
    assert canvas.grades == {"u1": 75} and NONE in staff.undelivered() and not server.differences()

    staff.mark(points="7")
    server.send()
    press(staff, "Send ours")
    canvas.teacher_sets("u1", 76)
    server.send()
    assert canvas.grades == {"u1": 76}

    press(staff, "Send ours")
    server.send()
    assert (canvas.grades, canvas.attempts) == ({"u1": 97}, 2) and not server.differences()


def test_the_same_change_on_both_sides_needs_nobody(server, canvas):
    staff, _ = graded(server, canvas)
    canvas.teacher_sets("u1", 75)

    override(staff, 75)
    server.send()

    assert NONE in staff.undelivered() and not server.differences()


def test_moodle_keeps_an_overridden_grade_and_staff_are_told(server, moodle):
    staff, student = graded(server, moodle, WRONG)
    moodle.teacher_sets("u1", 75)
    student.hand_in()
    server.send()

    press(staff, "Send ours")
    server.send()

    assert moodle.grades == {"u1": 75} and "untick Overridden" in staff.undelivered()


@pytest.mark.parametrize("from_the_start", [True, False])
def test_an_lms_that_will_not_show_results_still_gets_scores(server, canvas, from_the_start):
    if from_the_start:
        canvas.scopes.remove(RESULT)
    staff, student = graded(server, canvas, WRONG)
    if not from_the_start:
        canvas.scopes.remove(RESULT)

    student.hand_in()
    server.send()
    server.launched(canvas)

    assert [score["scoreGiven"] for score in canvas.scores] == [WRONG_SCORE, 90]
    assert "would be replaced" in words(staff.get("/staff/lms"))


@pytest.mark.parametrize(
    ("policy", "grade"),
    [
        ({"charged_by": "autograder"}, 70),
        ({"charged_by": "autograder", "slip_days": 2}, 90),
        ({"charged_by": "lms"}, 70),
    ],
)
def test_lateness_is_charged_once(serve, canvas, policy, grade):
    canvas.due = hours_from_now(-30)
    server = serve({"late": LatePolicy(percent_per_day=10, **policy)}, due=canvas.due)

    graded(server, canvas)

    assert canvas.after_late_policy("u1") == grade


def test_work_with_no_time_is_not_dated_to_the_day_it_was_sent(server, canvas):
    canvas.due = hours_from_now(-30)
    server.connect(canvas)
    server.launched(canvas)
    with server.book.writing() as db:
        save_attempts(db, "logistic", [(Submission("n-u1", (File("a.ipynb", RIGHT),)), Origin())])
    server.site.queue.add(Job(1, "logistic", "n-u1"))

    server.send()

    assert canvas.after_late_policy("u1") == 90


def test_comments_do_not_pile_up(server, lms):
    staff, student = graded(server, lms, WRONG)
    lms.faults = [LOST_REPLY]
    for step in student.hand_in, lambda: staff.mark(points="7"), lambda: override(staff, 99):
        step()
        server.send()
        server.send(hours_later=1)

    said = [comment.partition(":")[0] for comment in lms.comments["u1"]]
    assert said == (["Provisional", "Final"] if lms.product == "canvas" else ["Final"])
    assert lms.grades == {"u1": 99}


@on_both_databases
def test_a_grade_goes_to_the_section_that_the_student_last_launched_from(server, canvas):
    staff = server.connect(canvas, "a", "b")
    for course, column, points in ("a", 1, 10), ("b", 2, 20), ("a", 1, 30):
        server.launched(canvas, course=course, column=column)
        override(staff, points)
        server.send()

    assert (canvas.columns[1], canvas.columns[2]) == ({"u1": 30}, {"u1": 20})
    assert "has 20, but the grade now goes to another" in staff.undelivered()
    assert NONE in words(press(staff, "Dealt with"))


def test_a_lab_course_that_is_opened_later_does_not_take_the_lectures_grade(server, canvas):
    staff = server.connect(canvas, "lecture", "lab")
    server.launched(canvas, "t1", [TEACHER], course="lab", column=2)
    student = server.launched(canvas, course="lecture", column=1)
    server.launched(canvas, course="lab", column=None, custom={})
    staff.take_class_list()

    student.hand_in()
    server.send()

    assert (canvas.columns[1], canvas.columns[2]) == ({"u1": 90}, {})


def test_a_student_who_never_launched_is_graded_in_the_course_that_has_the_link(server, canvas):
    staff = server.connect(canvas, "lecture", "lab")
    server.launched(canvas, "t1", [TEACHER], course="lecture", column=1)
    staff.take_class_list()

    override(staff, 40)
    server.send()

    assert canvas.columns[1] == {"u1": 40}


@on_both_databases
def test_grades_move_to_another_column_only_when_staff_choose_it(server, canvas):
    graded(server, canvas)
    ta = server.launched(canvas, "t1", [TEACHER], column=8)
    server.launched(canvas, "u2", column=8).hand_in()
    server.send()
    assert (canvas.columns[7], canvas.columns[8]) == ({"u1": 90, "u2": 90}, {})

    page = ta.get(CLASS)
    assert "2 links" in words(page) and "Link 8" in words(page)
    for _ in "12":
        assert "2 links" not in words(ta.press(page, "Send them here instead"))
    server.send()

    assert canvas.columns[8] == {"u1": 90, "u2": 90} and NONE in ta.undelivered()
