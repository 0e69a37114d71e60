"""Assignments open and close, and the server follows the course."""

import shutil

import pytest

from autograder.course.layout import load_course
from autograder.errors import CourseError
from autograder.gradebook import openings
from autograder.grading.pool import GraderPool
from autograder.web.course_rules import RESULT_TIMES
from tests.desk import LATE
from tests.web.harness import HW, due, eventually, hours_from_now, running, words

OWN = "/assignments/hw"


def test_an_assignment_is_closed_until_it_is_opened(serve_desk):
    server = serve_desk(opened=False)
    student, staff = server.student(), server.staff()
    assert "No assignment is open" in words(student.get("/"))
    refused = student.get(OWN), student.get(f"{OWN}/handout"), student.states()
    assert [page.status_code for page in refused] == [403] * 3

    page = staff.press(staff.get(HW), "Open now")
    assert student.states().is_success and "Homework two" not in words(student.get("/"))

    staff.press(page, "Close")
    assert "90 of 100" in words(student.get(OWN)) and student.states(first=1).status_code == 403
    assert server.student("s2").get(OWN).status_code == 403


def test_it_opens_at_its_time_even_if_it_was_tried_and_closed_before(serve_desk):
    server = serve_desk(hw=due(1, "opens"), later=due(-1, "opens"), opened=False)
    student, staff = server.student(), server.staff()
    assert "Coming Homework one · opens" in words(student.get("/"))
    assert (student.states().status_code, student.states("later").status_code) == (403, 200)

    staff.press(staff.press(staff.get(HW), "Open now"), "Close")

    with server.book.reading() as db:
        then = [openings.read_openings(db, server.site.course, hours_from_now(h)) for h in (0, 2)]
    assert [each["hw"].is_open for each in then] == [False, True]


def test_a_day_alone_opens_at_its_start(desk):
    desk.set_course(hw="opens: 2027-03-01\n    due: 2027-03-01")

    settings = load_course(desk.folder).assignment("hw").settings

    assert (settings.opens.hour, settings.due.hour) == (0, 23)


def test_an_lmss_link_opens_it_for_whoever_follows_it(serve_desk, canvas):
    server = serve_desk(opened=False)
    staff = server.connect(canvas)

    student = server.launched(canvas, custom={"assignment": "hw"})

    assert (student.states().status_code, student.states("later").status_code) == (200, 403)
    assert server.student("s2").states().status_code == 403
    page = staff.press(staff.get(HW), "Close")
    assert student.states(first=1).status_code == 403
    staff.press(page, "Leave it to the LMS")
    assert student.states(first=1).is_success


def test_an_lmss_link_does_not_open_it_before_its_time(serve_desk, canvas):
    server = serve_desk(hw=due(1, "opens"), opened=False)
    server.connect(canvas)

    page = server.client().launch(canvas, custom={"assignment": "hw"})

    assert page.status_code == 403 and page.url.path == "/launched/assignments/hw"


def test_results_after_the_deadline_cannot_be_improved_on(serve_desk, desk):
    rule = "show_results: after_deadline\n    "
    server = serve_desk(LATE, hw=rule + due(1))
    early, late = server.student("s1"), server.student("s2")
    assert "your work cannot be replaced" in words(early.get(OWN))
    assert "of 100" not in words(early.states(first=1)) + words(early.states(first=2))

    # As if the old deadline had passed.
    (desk.out / RESULT_TIMES).unlink()
    desk.set_course(LATE, hw=rule + due(-1))

    assert "Auto-graded 52 of 90" in words(early.get(OWN))
    assert "can no longer be replaced" in words(early.states())
    assert "your first attempt is final" in words(late.get(OWN))
    assert [late.states(first=n).status_code for n in (1, 40)] == [200, 403]


def test_a_deadline_mistyped_to_the_past_shows_no_results(serve_desk, desk):
    rule = "show_results: after_deadline\n    "
    server = serve_desk(hw=rule + due(5))
    student, staff = server.student("s1"), server.staff()
    student.states(first=2)

    desk.set_course(hw=rule + due(-24))

    assert "52" not in words(student.get(OWN)).split() and student.states(first=3).is_success
    assert "would see their results at once" in words(staff.get(HW))
    with pytest.raises(CourseError, match="Correct the date"):
        serve_desk(hw=rule + due(-24))

    desk.set_course(hw="show_results: after_release\n    " + due(-24))
    staff.press(staff.get(HW), "Release results")
    assert "Auto-graded 53 of 90" in words(student.get(OWN))


def test_released_results_are_final_and_wait_for_an_extension(serve_desk):
    server = serve_desk(LATE, hw="show_results: after_release\n    " + due(-1))
    done, extended, staff = server.student("s1"), server.student("s2"), server.staff()
    staff.decide("s2", assignment="hw", kind="extension", until=hours_from_now(1).isoformat())
    for student in done, extended:
        student.states(first=1)

    staff.press(staff.get(HW), "Release results")

    assert done.states().status_code == 403
    assert "when your extension ends" in words(page := extended.states()) and page.is_success


def test_a_moved_deadline_holds_at_once_and_the_commands_agree(serve_desk, desk):
    server = serve_desk(LATE, hw=due(-1))
    student, staff = server.student(), server.staff()
    assert "80 of 100" in words(student.states())
    server.send()

    desk.set_course(LATE, hw=due(1))

    assert "90 of 100, provisional" in words(student.get("/"))
    assert "80 -> 90" in desk.status()[0]
    staff.press(staff.follow(staff.get(HW), "See the moves"), "Approve 1 move")
    assert "90 of 100" in (page := words(student.get("/"))) and "provisional" not in page


def test_new_checks_points_and_assignments_need_no_restart(serve_desk, desk):
    server = serve_desk()
    student, staff = server.student(), server.staff()
    student.states()

    desk.set_checks(first=30)
    desk.file("tests/hidden/test_extra.py", "{}")
    desk.file("solutions/extra/solution.py", "")
    shutil.copy(desk.folder / "assignments/hw.ipynb", desk.folder / "assignments/extra.ipynb")
    extra = f"assignments:\n  extra:\n    questions: {{first: 5}}\n    {due(-1, 'opens')}\n"
    desk.edit_course("assignments:\n", extra)
    desk.edit_course("second: 60", "second: 20")
    server.follow()

    assert "80 of 100" in words(server.student("s2").states())
    assert "60 of 60" in words(student.states("later"))
    assert "5 of 5" in words(student.states("extra"))
    assert "1 grade came from other checks" in words(staff.get(HW))
    desk.run("regrade", "hw", "--apply")
    assert "other checks" not in words(staff.get(HW)) and "80 of 100" in words(student.get("/"))


@pytest.mark.parametrize(
    ("file", "text", "why"),
    [
        ("course.yml", "colour: red", "colour"),
        ("tests/hidden/test_hw.py", "assert False", "test_hw.py: the solution fails"),
    ],
)
def test_a_broken_edit_keeps_the_last_good_course(serve_desk, desk, file, text, why):
    server = serve_desk()
    student, staff, good = server.student(), server.ta(), (desk.folder / file).read_text()

    desk.file(file, text)
    server.follow()

    assert "is not in use" in (page := words(staff.get("/staff"))) and why in page
    assert str(desk.folder / file) in page
    assert "90 of 100" in words(receipt := student.states()) and why not in receipt.text
    desk.file(file, good)
    server.follow()
    assert "is not in use" not in words(staff.get(HW))


def test_real_workers_take_up_a_new_check_only_if_the_solution_passes_it(small, book, tmp_path):
    check = '@pytest.mark.question("f")\ndef test_f(student):\n    """F"""\n    assert {}\n'
    made = small({"f": "def f(x):\n    return abs(x)"}, check.format("student.f(2) == 2"))
    course = load_course(shutil.copytree(made.course.root, tmp_path / "course"))
    checks = course.assignment(made.id).hidden_checks

    with running(course, book, lambda copy: GraderPool(copy, jobs=1)) as server:

        def grade_after(edit, student):
            versions = server.site.versions
            before = versions.error
            checks.write_text("import pytest\n" + check.format(edit))
            eventually(lambda: bool(versions.error) != bool(before))
            client, file = server.student(student), {"file": ("a.py", "def f(x):\n    return x")}
            page = client.post(f"/assignments/{made.id}/attempts", files=file)
            return words(client.finished(page))

        assert "Your grade 1 of 1" in grade_after("student.f(2) == 3", "s1")
        assert "is not in use" in words(server.staff().get("/staff"))
        assert "Your grade 0 of 1" in grade_after("student.f(-2) == 2", "s2")
        assert "is not in use" not in words(server.staff().get("/staff"))
        # It was never built, and is built for the download without touching the course.
        handout = server.staff().get(f"/assignments/{made.id}/handout").raise_for_status()
        assert f"{made.id}.ipynb".encode() in handout.content
        assert not course.assignment(made.id).public_checks.exists()


def test_points_that_no_longer_fit_the_rubric_are_refused_at_once(serve_desk, desk):
    server, settings = serve_desk(), desk.folder / "course.yml"
    settings.write_text(settings.read_text().replace("written: 10", "written: 12", 1))
    page = words(server.staff().get(HW))
    assert "the rubric adds up to 10" in page and ".course-in-use" not in page
