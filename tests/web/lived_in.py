"""A site in the middle of a term, and the way to each of its pages."""

import io
import re
from contextlib import contextmanager
from unittest.mock import patch

from autograder.course.settings import LatePolicy
from autograder.demo.notebooks import as_bytes
from autograder.gradebook.database import Gradebook
from autograder.gradebook.decisions import Decision, save_decisions
from autograder.gradebook.moves import holding_moves
from autograder.web import student_pages
from autograder.web.grading_runs import GradingRun
from tests.integrations.lti.stand_ins import SPEC, TEACHER, Canvas, Moodle
from tests.support import WRITER
from tests.web import small_quiz
from tests.web.harness import (
    ASSIGNMENT,
    CLASS,
    ONE_SLIP,
    RIGHT,
    WRONG,
    course_with,
    due,
    hours_from_now,
    running,
    secret,
)
from tests.web.small_quiz import QUIZ, STAFF_QUIZ

MATHS = r"""Here $L(w) = -\frac{1}{n}\sum_{i=1}^{n} \log \sigma(y_i\, w^\top x_i)$ is **convex**:

$$\nabla^2 L = \frac{1}{n} X^\top \begin{pmatrix} s_1 & 0 \\ 0 & s_n \end{pmatrix} X \succeq 0$$
"""
LONG_NAME = "Student" + "withaverylongname" * 5
GRADES = (
    "Student,ID,SIS User ID,Section,logistic (7)\nPoints Possible,,,,100\nStudent s1,41,s1,A,\n"
)
LATE = LatePolicy(percent_per_day=10, max_percent=50, slip_days=1, charged_by="autograder")


def _use(server, lms):
    staff = server.connect(lms)
    one, two, three = server.student("s1"), server.student("s2", LONG_NAME), server.student("s3")
    server.student("s4")
    server.launched(lms)
    one.hand_in(WRONG)
    one.hand_in(b"%PDF-1.7", "work.pdf")
    one.hand_in(ONE_SLIP)
    three.hand_in(RIGHT)
    staff.mark(item1="on", comment="Say why $\\eta$ matters.")
    two.hand_in(as_bytes(WRITER.notebook({}, MATHS)))
    for question in "sigmoid", "predict":
        one.post(f"{ASSIGNMENT}/requests", data={"question": question, "text": "Is it not right?"})
    staff.post("/staff/requests/1", data={"reply": "It has full marks already."})
    staff.decide("s1", kind="override", question="predict", points="3", reason="Nearly")
    with server.book.writing() as db:
        extension = {"kind": "extension", "person_id": 3, "moment": hours_from_now(1)}
        with holding_moves(db, server.site.course, "the roster"):
            save_decisions(db, [Decision(assignment="logistic", author="ta", **extension)])
    server.send()
    return staff, one


def _pages(server, lms, staff, student):
    """Each page's name, and a response that is that page."""
    files, roster = staff.get(f"{CLASS}/files"), staff.get("/staff/roster")
    own = staff.get(f"{CLASS}/student?student=s1")
    marking, links = staff.get(f"{CLASS}/marking"), staff.get("/staff/links")
    unconnected = server.client().launch(lms, "t2", [TEACHER], course="other")
    table = io.BytesIO(b"id,name\ns1,Student s1\ns9,Student s9\n")
    return {
        "signed out": server.client().get("/"),
        "home": student.get("/"),
        "assignment": student.get(ASSIGNMENT),
        "feedback": student.get(f"{ASSIGNMENT}/attempts/3"),
        "unreadable": student.get(f"{ASSIGNMENT}/attempts/2"),
        "filled": staff.press(files, "Fill it in", file=("Grades.csv", GRADES)),
        **{name: staff.get(f"/staff/{name}") for name in ("requests", "undelivered", "lms")},
        **{name: staff.get(f"{CLASS}/{name}") for name in ("marks", "grade", "approve", "report")},
        "files": staff.get(f"{CLASS}/files"),
        "term": staff.get("/staff"),
        "class": staff.get(CLASS),
        "record": own,
        "refused": staff.send_form(own, "Override", question="sigmoid", points="99", reason="So"),
        "marking": marking,
        "notebook": staff.follow(marking, "The whole notebook"),
        "roster": roster,
        "roster preview": staff.press(roster, "Preview", file=("class.csv", table)),
        "person": (person := staff.get("/staff/roster/1")),
        "merge": staff.press(person, "Merge", into="s3"),
        "link": staff.press(links, "Make a staff link", name="Second TA"),
        "access": staff.get("/staff/links"),
        "class list": staff.preview_class_list(),
        "unconnected": unconnected,
        "connect": staff.post("/staff/lms/courses", data={"code": secret(unconnected)}),
        "marked": staff.mark(item2="on"),
    }


def _pages_of_a_launch(server, lms, staff):
    choosing = {SPEC + "lti-dl/claim/deep_linking_settings": {"deep_link_return_url": lms.url}}
    teacher, framed = server.client(), {"Sec-Fetch-Dest": "iframe"}
    choose = teacher.launch(lms, "t1", [TEACHER], message_type="LtiDeepLinkingRequest", **choosing)
    login = {"iss": lms.issuer, "client_id": lms.client_id, "login_hint": "hint"}
    with Moodle() as other:
        offer = {"openid_configuration": f"{other.url}/configuration"}
        offer["registration_token"] = "registration-token"
        registered = teacher.get(secret(staff.post("/staff/lms/invitation")), params=offer)
    return {
        "choose": choose,
        "return": teacher.press(choose, "<b>"),
        "login": teacher.post("/lti/login", data=login, headers=framed),
        "registered": registered.raise_for_status(),
    }


def _pages_that_wait(server, pool, staff):
    run = GradingRun("logistic", "ta", "submissions.zip", done=120, total=300)
    with pool.pause, patch.object(student_pages, "SHORT_WAIT_SECONDS", 0):
        receipt = server.student("s4").upload()
    with patch.dict(server.site.runs.last, logistic=run):
        return {"being graded": receipt, "grading a download": staff.get(f"{CLASS}/grade")}


def _pages_of_a_quiz(folder):
    with (
        Gradebook(folder / "quiz", create=True) as book,
        small_quiz.quiz_server(folder / "course", book, due(2)) as server,
    ):
        one, two, staff = server.student("s1"), server.student("s2"), server.staff()
        pages = {"quiz": one.get(QUIZ), "quiz preview": staff.get(f"{STAFF_QUIZ}/preview")}
        receipt = small_quiz.take(server, one, odds="1/3", slope="")
        stale = small_quiz.start(two)
        small_quiz.send(two, stale, odds="1/3", step="one, two", convex="A")
        pages |= {
            "quiz receipt": receipt,
            "quiz paper": small_quiz.send(two, stale, "hand in"),
            "quiz paper in a second tab": small_quiz.send(two, stale, odds="0.5"),
            "quiz running": two.get(QUIZ),
            "quiz on paper": staff.get(f"{STAFF_QUIZ}/grade"),
            "quiz class": staff.get(STAFF_QUIZ),
            "quiz record": staff.get(f"{STAFF_QUIZ}/student?student=s2"),
        }
        small_quiz.send(two, stale, "hand in anyway")
        staff.post(f"{STAFF_QUIZ}/opening", data={"open": "no"})
        staff.press(staff.get(STAFF_QUIZ), "Show the answers")
        feedback, practice = one.get(receipt.url), one.get(f"{QUIZ}/practice")
        assert "Solve for it" in feedback.text and practice.is_success
        return pages | {
            "quiz feedback": feedback,
            "quiz practice": practice,
            "quiz practice checked": one.get(practice.url.copy_add_param("answer odds", "2")),
        }


@contextmanager
def every_page(folder, pool):
    course = course_with({"late": LATE}, due=hours_from_now(-30), attempts=5)
    with (
        Gradebook(folder, create=True) as book,
        Canvas() as lms,
        running(course, book, pool) as server,
    ):
        staff, student = _use(server, lms)
        pages = _pages(server, lms, staff, student) | _pages_of_a_launch(server, lms, staff)
        yield server, pages | _pages_that_wait(server, pool, staff) | _pages_of_a_quiz(folder)


def show(tab, server, response):
    """Open a page that a form may have given, so that it loads its styles as usual."""
    address = f"{server.url}/shown"
    # Those that only pass through are held still, as in a browser that stops them.
    still = re.sub(r'<script [^>]*/(lti|quiz).js"></script>| id="grading"', "", response.text)
    still = still.replace("<form hidden", "<form")
    tab.route(address, lambda route: route.fulfill(body=still, content_type="text/html"), times=1)
    tab.goto(address)
