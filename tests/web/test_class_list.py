"""Who the LMS's users are on the roster, and what happens when they leave."""

import pytest

from autograder.gradebook import people
from autograder.gradebook.attempts import save_attempts
from autograder.gradebook.roster import RosterRow
from autograder.intake.submission import File, Origin, Submission
from tests.integrations.lti.stand_ins import LEARNER, RESULT, ROSTER, SCORE, TEACHER, TEST_USER
from tests.web.harness import ASSIGNMENT, CLASS, RIGHT, WRONG, on_both_databases, secret, words

pytestmark = pytest.mark.usefixtures("nothing_is_sent_unasked")
BOTH = ["Student One", "Student Two"]


def by_link(server, staff, student):
    browser = server.client()
    browser.get(secret(staff.post("/staff/links/student", data={"student": student})))
    return browser


@on_both_databases
def test_a_student_who_drops_loses_all_access(serve, canvas):
    server = serve(groups=True)
    server.add_to_roster(
        *(RosterRow(n, {"id": f"n-{u}"}, "Team") for u, n in canvas.students.items())
    )
    staff = server.connect(canvas)
    linked, framed = by_link(server, staff, "n-u2"), server.launched(canvas, "u2")
    server.launched(canvas).hand_in()
    notebook = f"{ASSIGNMENT}/attempts/1/0"
    assert framed.get(notebook).is_success and linked.get(notebook).is_success
    del canvas.students["u2"]

    preview = staff.preview_class_list()
    assert "Student Two n-u2 has left" in words(preview) and server.roster() == BOTH
    assert framed.get(notebook).status_code == 401
    done = staff.press(preview, "Update the roster")
    server.send()

    assert "Student Two, logistic: 90 before marks →" in words(done)
    for browser in framed, linked:
        assert (browser.get(notebook).status_code, browser.upload(WRONG).status_code) == (401, 401)
    assert canvas.grades == {"u1": 90} and server.roster() == ["Student One"]
    assert "dropped" in words(staff.post("/staff/links/student", data={"student": "n-u2"}))
    assert "n-u2" not in staff.post("/staff/links/students").text


@pytest.mark.parametrize("way", ["launch", "class list"])
def test_a_student_who_comes_back_finds_their_work(server, lms, way):
    staff = server.connect(lms)
    server.launched(lms).hand_in()
    name = lms.students.pop("u1")
    staff.take_class_list()
    lms.students["u1"] = name

    server.launched(lms) if way == "launch" else staff.take_class_list()
    server.send()

    assert server.roster() == BOTH and lms.grades == {"u1": 90}


def test_someone_whom_staff_dropped_stays_out_though_the_lms_has_them(server, canvas):
    staff, student = server.connect(canvas), server.launched(canvas)
    with server.book.writing() as db:
        people.drop(db, 1, "ta")

    assert student.get("/").status_code == 401
    assert "was dropped here" in words(staff.preview_class_list())
    staff.take_class_list()
    assert student.launch(canvas).status_code == 403 and server.roster() == ["Student Two"]


@pytest.mark.parametrize("roles_now", [None, [LEARNER]])
def test_a_removed_tas_open_frame_changes_nothing(server, canvas, roles_now):
    staff = server.connect(canvas)
    canvas.others["t2"] = [TEACHER]
    teacher, ta = (server.launched(canvas, user, [TEACHER]) for user in ("t1", "t2"))
    server.launched(canvas)
    form = ta.get(f"{CLASS}/student?student=n-u1")
    canvas.others = {"t1": [TEACHER]} | ({"t2": roles_now} if roles_now else {})

    staff.preview_class_list()

    assert ta.decide("n-u1", form, kind="excuse").status_code == 401
    assert teacher.get(CLASS).is_success and staff.get(CLASS).is_success


@pytest.mark.parametrize("roles_now", [[], [LEARNER]])
def test_a_launch_in_another_role_ends_the_sessions_of_the_old_one(server, canvas, roles_now):
    server.connect(canvas)
    ta = server.launched(canvas, "t2", [TEACHER])

    server.client().launch(canvas, "t2", roles_now)

    assert ta.get(CLASS).status_code == 401


def test_changing_sections_is_not_leaving(server, canvas):
    canvas.sections = {"a": {"u1": "Student One"}, "b": {}}
    staff = server.connect(canvas, "a", "b")
    server.launched(canvas, "t1", [TEACHER], course="b", column=2)
    server.launched(canvas, course="a", column=1).hand_in()
    canvas.sections = {"a": {}, "b": {"u1": "Student One"}}

    staff.take_class_list()
    server.send()

    assert server.roster() == ["Student One"]
    assert (canvas.columns[1], canvas.columns[2]) == ({}, {"u1": 90})


@pytest.mark.parametrize("reply", [(200, {"members": []}, {}), (404, "", {})])
def test_a_list_that_cannot_be_read_drops_nobody(server, canvas, reply):
    canvas.sections = {"b": {"u2": "Student Two"}}
    staff, student = server.connect(canvas, "a", "b"), server.launched(canvas, course="a")
    canvas.faults = [reply]

    preview = staff.preview_class_list()
    staff.press(preview, "Update the roster")

    assert "Machine Learning a was not read" in words(preview)
    assert server.roster() == BOTH and student.get("/").is_success


def test_someone_who_was_never_in_the_lms_is_dropped_only_if_staff_say_so(server, canvas):
    auditor, staff = server.student("s9", "An Auditor"), server.connect(canvas)

    staff.take_class_list()
    assert auditor.get("/").is_success
    staff.take_class_list(flip=["An Auditor"])

    assert auditor.get("/").status_code == 401


@pytest.mark.parametrize("launched_first", [False, True])
@pytest.mark.parametrize("kind", ["login", "email", "name alone"])
def test_the_class_list_doubles_nobody(server, lms, kind, launched_first):
    ids = {"login": "login-{}", "email": "{}@Example.EDU"}
    server.add_to_roster(
        *(
            RosterRow(name, {kind: ids[kind].format(user)} if kind in ids else {})
            for user, name in lms.students.items()
        )
    )
    staff = server.connect(lms)
    if launched_first:
        server.launched(lms).hand_in()

    preview = staff.preview_class_list()
    assert "and 0 new. 0 gone" in words(preview)
    for _ in "12":
        staff.press(preview, "Update the roster")

    assert server.roster() == BOTH
    assert "2 matched, 0 to check" in words(staff.preview_class_list())
    assert ("Your attempts" in words(server.client().launch(lms))) == launched_first


def test_staff_can_say_that_a_namesake_is_someone_else(server, canvas):
    server.add_to_roster(RosterRow("Student One", {"login": "other"}))
    staff = server.connect(canvas)

    staff.take_class_list(flip=["other"])

    assert server.roster() == ["Student One", *BOTH]


def test_a_namesake_with_another_number_is_not_suggested(server, canvas):
    server.add_to_roster(RosterRow("Student One", {"id": "n-other"}))
    staff = server.connect(canvas)
    server.launched(canvas)

    assert "0 to check and 1 new. 1 gone" in words(staff.preview_class_list())


def test_an_address_that_two_users_give_matches_neither(server, canvas, monkeypatch):
    usual = canvas.member
    monkeypatch.setattr(canvas, "member", lambda *who: usual(*who) | {"email": "two@example.edu"})
    server.add_to_roster(RosterRow("Student Two", {"email": "two@example.edu"}))

    preview = words(server.connect(canvas).preview_class_list())

    assert "1 to check" in preview and "n-u2 is Student Two" in preview


def test_a_merged_student_keeps_their_requests_and_their_cell(server, canvas):
    server.add_to_roster(RosterRow("Student One", {"login": "one"}))
    staff = server.connect(canvas)
    linked, framed = by_link(server, staff, "one"), server.launched(canvas)
    framed.hand_in()
    framed.post(f"{ASSIGNMENT}/requests", data={"question": "predict", "text": "Look again"})
    server.send()

    staff.take_class_list()
    server.send()

    assert framed.get("/").status_code == 401 and "Look again" in words(linked.get(ASSIGNMENT))
    assert len(canvas.scores) == 1 and not server.differences()


def test_users_with_one_number_stay_two_people(server, canvas, monkeypatch):
    usual = canvas.member
    monkeypatch.setattr(canvas, "member", lambda *who: usual(*who) | {"lis_person_sourcedid": "x"})
    server.add_to_roster(RosterRow("Student One", {"id": "x"}))

    server.connect(canvas).take_class_list()

    assert server.roster() == BOTH


@pytest.mark.parametrize(
    ("source", "student", "name"),
    [
        ("moodle", "5501", "Student One"),
        ("canvas", "4101", "onestudent"),
        ("files", "Student One", ""),
        ("files", "u1@example.edu", ""),
    ],
)
def test_a_launch_gets_no_work_by_what_its_user_can_edit(server, canvas, source, student, name):
    work = Submission(student, (File("a.ipynb", RIGHT),), name)
    with server.book.writing() as db:
        save_attempts(db, "logistic", [(work, Origin(source))])
    server.connect(canvas)

    namesake = server.launched(canvas, lis=None)
    if source == "moodle":
        server.add_to_roster(RosterRow(name, {"moodle:logistic": student}))

    assert "Not handed in" in words(namesake.get(ASSIGNMENT))
    assert namesake.get(f"{ASSIGNMENT}/attempts/1/0").status_code == 404


def test_a_moodle_launch_finds_its_row_by_username(server, moodle):
    server.add_to_roster(RosterRow("One, Student", {"login": "login-u1"}))
    server.connect(moodle)

    server.launched(moodle)

    assert server.roster() == ["One, Student"]


@pytest.mark.parametrize("way", ["launch first", "launch later", "unticked"])
def test_moodles_non_editing_teacher_is_not_enrolled(server, moodle, way):
    moodle.others["t2"], moodle.non_editing = [TEACHER], {"t2"}
    staff = server.connect(moodle)
    teacher = server.launched(moodle, "t2", [TEACHER]) if way == "launch first" else None

    staff.take_class_list(flip=["t2@"] if way == "unticked" else [])
    if way == "launch later":
        teacher = server.launched(moodle, "t2", [TEACHER])
    staff.take_class_list()

    assert server.roster() == BOTH
    assert teacher is None or teacher.get(CLASS).is_success


def test_a_student_who_becomes_a_ta_keeps_their_grades(server, canvas):
    server.connect(canvas)
    server.launched(canvas).hand_in()

    server.launched(canvas, "u1", [TEACHER])

    assert server.roster() == ["Student One"]


def test_canvass_test_student_is_not_enrolled(server, canvas):
    canvas.others["test"] = [LEARNER, TEST_USER]
    staff = server.connect(canvas)

    assert "test student" in words(server.client().launch(canvas, "test", [LEARNER, TEST_USER]))
    staff.take_class_list()

    assert server.roster() == BOTH


def test_an_lms_that_keeps_its_list_to_itself_says_so(server, canvas):
    canvas.scopes = [SCORE, RESULT]
    staff = server.connect(canvas)

    assert "invalid_scope" in words(staff.post("/staff/lms/class-list"))
    canvas.scopes.append(ROSTER)
    assert "2 students" in words(staff.preview_class_list())
