from msgspec.structs import replace
from sqlalchemy import func, select

from autograder.actions.roster import confirm_link
from autograder.course.layout import Course
from autograder.course.settings import LatePolicy
from autograder.gradebook import grade_refresh
from autograder.gradebook.accounts import open_accounts
from autograder.gradebook.attempts import save_attempts
from autograder.gradebook.decisions import Decision, Mark, save_decisions, save_mark
from autograder.gradebook.grades import read_grades
from autograder.gradebook.results import save_results
from autograder.gradebook.roster import RosterRow, enrol
from autograder.gradebook.schema.record import attempts
from autograder.grading.result import HandAnswer, Result
from autograder.intake.submission import File, Origin, Submission
from autograder.web.classroom import Classroom
from tests.desk import work
from tests.support import COURSE, LOGISTIC
from tests.web.harness import ASSIGNMENT, CLASS, HW, WRONG, hours_from_now, on_both_databases, words


@on_both_databases
def test_one_students_grades_are_those_in_the_class_table(book):
    """With teams, slip days, marks, decisions, and a hand-in that is matched by name."""
    assignments = {
        "sigmoid": replace(LOGISTIC.settings, due=hours_from_now(-40)),
        "logistic": replace(LOGISTIC.settings, due=hours_from_now(-30), groups=True),
    }
    late = LatePolicy(percent_per_day=10, slip_days=3, charged_by="autograder")
    course = Course(COURSE.root, replace(COURSE.settings, assignments=assignments, late=late))
    with book.writing() as db:
        enrol(db, [RosterRow(f"Name {n}", {"id": f"s{n}"}, f"Team {n // 2}") for n in range(5)])
        accounts = open_accounts(db)
        for name, student, source in [
            ("sigmoid", "s0", "web"),
            ("sigmoid", "s4", "web"),
            ("logistic", "s1", "web"),
            ("logistic", "Name 3", "files"),
        ]:
            work = Submission(student, (File("a.py", b""),), submitted_at=hours_from_now(0))
            save_attempts(db, name, [(work, Origin(source))])
            result = Result(
                student, name, "graded", 80, 90, by_hand={"written": HandAnswer("So.", "key")}
            )
            save_results(db, "checks", [(db.scalar(select(func.max(attempts.c.id))), result)])
        save_mark(db, Mark(assignment="logistic", answer="key", points=6, author="ta"), None)
        excuse = Decision(assignment="logistic", kind="excuse", person_id=5, author="ta")
        save_decisions(db, [excuse])
    classroom = Classroom(book, course)
    logistic = course.assignment("logistic")

    with book.reading() as db:
        own = [classroom.access_of(db, account, [logistic])[0].grade for account in accounts]
        whole = sorted(read_grades(db, course, logistic), key=lambda grade: grade.record.person.id)

    assert [g.total() for g in own] == [g.total() for g in whole] == [76, 86, 86, 86, None]
    assert [(g.status, g.attempt) for g in own] == [(g.status, g.attempt) for g in whole]


def test_a_change_rereads_only_its_students_and_gives_the_same_table(serve_desk, monkeypatch):
    monkeypatch.setattr(grade_refresh, "COST_OF_ONE", 0)
    server = serve_desk("attempt_that_counts: best", hw="groups: true")
    one, _, three, gone = (server.student(f"s{n}", group="AABC"[n - 1]) for n in (1, 2, 3, 4))
    server.student("s5")
    staff, room = server.staff(), server.site.classroom
    hw = room.course.assignment("hw")
    gone.states()
    staff.press(staff.get("/staff/roster/4"), "Drop")

    def mark():
        page = staff.get(f"{HW}/marking")
        staff.post(page.url, data={"replaces": "", "points": "6"}).raise_for_status()

    def facts(grades):
        return [(g.student, g.person, g.attempt, g.as_total(), g.holds) for g in grades]

    for change in (
        lambda: one.states(first=0, written="So."),
        lambda: three.states(written="So."),
        mark,
        lambda: one.states(first=10, written="So."),
        lambda: staff.decide("s2", assignment="hw", kind="discard", number="2"),
        lambda: staff.decide("s3", assignment="hw", kind="excuse"),
    ):
        before = room.grades(hw)
        change()
        after = room.grades(hw)
        with server.book.reading() as db:
            assert facts(before) != facts(after) == facts(read_grades(db, room.course, hw))
        assert after[-1] is before[-1]


def take_in(server, student):
    """As `autograder grade` does, while the server runs."""
    with server.book.writing() as db:
        save_attempts(db, "logistic", [(Submission(student, (File("a.ipynb", WRONG),)), Origin())])


def test_a_file_that_is_linked_to_someone_else_goes_to_them_at_once(server):
    one, two = server.student("s1"), server.student("s2")
    take_in(server, "s1")

    def who_can_read():
        return [who.get(f"{ASSIGNMENT}/attempts/1/0").is_success for who in (one, two)]

    assert who_can_read() == [True, False]
    confirm_link(server.book, LOGISTIC, "s1", "s2")
    assert who_can_read() == [False, True]


def test_an_upload_leaves_a_file_that_was_matched_by_name_with_its_student(server):
    student = server.student("s1", "Ann Example")
    take_in(server, "Ann Example")

    assert "Receipt for attempt 2" in words(student.hand_in())
    assert "1 student · 1 handed in" in words(server.staff().get(CLASS))


def test_an_id_that_is_also_another_students_account_stays_with_its_owner(server):
    one, two = server.student("s1"), server.student("s2")
    take_in(server, "s1")
    confirm_link(server.book, LOGISTIC, "s1", "s2")

    assert "Receipt for attempt 1" in words(one.hand_in())
    readers = [who.get(f"{ASSIGNMENT}/attempts/1/0").is_success for who in (one, two)]
    assert readers == [False, True]
    assert "2 students · 2 handed in" in words(server.staff().get(CLASS))


def test_an_override_stays_with_its_student_when_that_account_hands_in(serve_desk, desk):
    server = serve_desk()
    one, two = server.student("s1"), server.student("s2")
    desk.grade({"s1.ipynb": work(first=0)})
    desk.run("roster", "link", "hw", "s1", "s2")
    desk.run("override", "hw", "s2", 7, "--reason", "Copied")

    one.states()
    server.send()

    assert desk.column("total") == {"s1": "90", "s1~": "7"}
    assert "90 of 100" in words(one.get("/")) and "7 of 100" in words(two.get("/"))


def test_linking_a_misnamed_file_gives_nobodys_account_away(serve_desk, desk):
    server = serve_desk()
    one, two = server.student("s1"), server.student("s2")
    one.states()
    server.send()
    assert "signed in" in desk.refusal("roster", "link", "hw", "s1", "s2")
    desk.grade({"s1.ipynb": work(first=0)})

    desk.run("roster", "link", "hw", "s1", "s2")
    assert "90 of 100" in words(one.get("/")) and "50 of 100" in words(two.get("/"))

    desk.run("discard", "hw", "s2", 1)
    desk.run("roster", "link", "hw", "s1~", "Student s1")
    assert desk.column("total") == {"s1": "90", "s2": ""}
