import re
import time

import pytest

from autograder.demo.notebooks import as_bytes
from autograder.web import app, student_pages
from tests.integrations.lti.stand_ins import LEARNER, SPEC, TEACHER
from tests.support import WRITER
from tests.web.harness import ASSIGNMENT, CLASS, field, secret, words

MARKUP = "<img src=x onerror=alert(1)>"


# All that a TA may do. Any other staff page is an instructor's.
FOR_TAS = re.compile(
    r"GET /staff(|/|/totals.csv|/requests|/undelivered)|POST /staff/(requests/1|undelivered.*)"
    rf"|GET {CLASS}(|/report|/preview|/grades.csv|/student|/attempts/.*|/marks|/marking.*)"
    rf"|POST {CLASS}/(student|marking/.*)"
)


def addresses(*modules):
    for route in (route for pages in modules for route in pages.routes.routes):
        [method] = route.methods
        yield method, re.sub("{.*?}", "1", route.path.replace("{assignment_id}", "logistic"))


def test_every_staff_page_is_for_those_whose_job_it_is(server, canvas):
    server.connect(canvas)
    assistant = [TEACHER, TEACHER.replace("#Instructor", "/Instructor#TeachingAssistant")]
    others = server.client(), server.student()
    tas = server.ta(), server.launched(canvas, "t2", assistant)
    launched = server.launched(canvas, "t1", [TEACHER])
    every = [*addresses(*app.STAFF_PAGES)]
    assert len(every) > 50

    for method, path in every:
        assert path.startswith("/staff")
        assert [who.request(method, path).status_code for who in others] == [401, 403], path
        is_refused = not FOR_TAS.fullmatch(f"{method} {path}")
        assert {ta.request(method, path).status_code == 403 for ta in tas} == {is_refused}, path
        if is_refused:
            gives_access = path.startswith(("/staff/links", "/staff/lms"))
            assert (launched.request(method, path).status_code == 403) == gives_access, path


def test_moodle_cannot_say_who_is_an_instructor(server, moodle):
    server.connect(moodle)

    teacher = server.launched(moodle, "t1", [TEACHER])

    assert [teacher.get(path).status_code for path in (CLASS, "/staff/roster")] == [200, 403]


def test_every_students_page_is_for_that_student(server):
    server.student("s1").hand_in()
    stranger, other, ta = server.client(), server.student("s2"), server.ta()

    for method, path in addresses(student_pages):
        path = path.replace("attempts/1/1", "attempts/1/0")
        assert stranger.request(method, path).status_code == 401, path
        if path not in ("/", f"{ASSIGNMENT}/handout"):
            assert ta.request(method, path).status_code == 403, path
        if "attempts/1" in path:
            assert other.request(method, path).status_code == 404, path


def test_only_staff_learn_which_staff_pages_exist(server):
    visitors = server.client(), server.student(), server.staff()

    for method, path in ("GET", "/staff/x/y"), ("HEAD", "/staff"), ("PUT", "/staff/links"):
        assert [who.request(method, path).status_code for who in visitors] == [401, 403, 404]


def test_the_public_keys_hold_nothing_private(server):
    [key] = server.client().get("/lti/jwks").json()["keys"]

    assert key.keys() == {"kty", "kid", "alg", "use", "n", "e"}


def test_a_student_cannot_see_anothers_work(server):
    receipt, other = server.student("s1").hand_in().url, server.student("s2")

    for address in receipt, f"{receipt}/0", f"{receipt}/0?student=s1":
        assert other.get(address).status_code == 404
        assert server.client().get(address).status_code == 401
    assert server.client().upload().status_code == 401


def test_a_form_from_another_site_changes_nothing(server):
    student, ta = server.student(), server.staff()
    origins = [{"Origin": origin} for origin in ("http://localhost", "null")]

    for headers in *origins, {"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}:
        assert student.upload(headers=headers).status_code == 403
        assert ta.post("/staff/links/staff", data={"name": "x"}, headers=headers).status_code == 403

    assert "Not handed in" in words(student.get("/"))
    assert student.upload(headers={"Origin": server.url}).status_code == 200
    assert "frame-ancestors 'none'" in ta.get("/staff").headers["Content-Security-Policy"]


def test_odd_addresses_get_a_plain_refusal(server):
    ta, student = server.staff(), server.student()

    for path in (
        "/assignments/x",
        f"{ASSIGNMENT}/attempts/x",
        f"{ASSIGNMENT}/attempts/{9**40}",
        "/in/x/",
    ):
        assert student.get(path).status_code in (400, 401, 404)
    for path in f"{CLASS}/student?student=%00", f"{CLASS}/student?student=x", f"{CLASS}/marking/x":
        assert ta.get(path).status_code in (400, 404)
    assert ta.post(f"/staff/requests/{9**40}").status_code == 400


def test_markup_stays_text(server):
    student, ta = server.student(name=MARKUP), server.staff(MARKUP)
    failing = f"def predict(*_): raise ValueError({MARKUP!r})"
    receipt = student.hand_in(
        as_bytes(WRITER.notebook({"predict": failing}, MARKUP)), f"{MARKUP}.ipynb"
    )
    student.post(f"{ASSIGNMENT}/requests", data={"question": "predict", "text": MARKUP})
    pages = [
        receipt,
        student.get(ASSIGNMENT),
        ta.get(f"{CLASS}/marking"),
        ta.get("/staff/requests"),
    ]
    ta.mark(comment=MARKUP, points="1")
    pages += [
        ta.decide("s1", kind="override", question="total", points="1", reason=MARKUP),
        ta.post("/staff/links/student", data={"student": MARKUP + " Jr"}),
        student.get(receipt.url),
        student.post("/lti/launch", data={"error": MARKUP}),
        *(ta.get(CLASS + page) for page in ("", "/attempts/1?student=s1", "/marks")),
        *(ta.get(f"/staff/{page}") for page in ("roster", "roster/1", "links")),
        ta.decide("s1", kind="override", points=MARKUP, reason=f'">{MARKUP}'),
        ta.post("/staff/requests/1", data={"reply": MARKUP}),
        ta.post("/staff/roster/preview", files={"file": ("a.csv", f"id,name\n7,A {MARKUP}")}),
        ta.post(f"{CLASS}/files", files={"file": (MARKUP, "id\n1")}),
    ]

    assert f"ValueError: {MARKUP}" in words(receipt) and f"{MARKUP}.ipynb" in words(receipt)
    for page in pages:
        assert MARKUP in words(page) and "<img src=x" not in page.text, page.url
    assert "<img src=x" not in ta.get(f"{CLASS}/report").text
    assert student.get(f"{receipt.url}/0").headers["Content-Disposition"].startswith("attachment")


def test_a_bad_launch_signs_nobody_in(server, canvas):
    server.connect(canvas)
    browser = server.client()

    for changes, status in [
        ({"key": "forger"}, 400),
        ({"exp": time.time() - 300}, 400),
        ({"aud": "another-tool"}, 400),
        ({"deployment_id": "another"}, 403),
        ({"roles": []}, 403),
    ]:
        assert browser.launch(canvas, **changes).status_code == status
        assert browser.get("/").status_code == 401
    assert browser.launch(canvas).url.path.endswith(ASSIGNMENT)


def test_a_launch_works_once_and_in_the_browser_that_began_it(server, canvas):
    server.connect(canvas)
    browser, other = server.client(), server.client()
    state = browser.begin_login(canvas)["state"]
    form = {"id_token": canvas.id_token(state), "state": state}
    [(name, kept)] = browser.cookies.items()
    from_lms = {"Origin": canvas.url}

    assert "did not begin" in words(other.post("/lti/launch", data=form))
    assert "did not begin" in words(
        other.post("/lti/launch", data=form | {"secret": kept}, headers=from_lms)
    )
    assert browser.post("/lti/launch", data=form, headers=from_lms).status_code == 200
    replay = other.post("/lti/launch", data=form, headers={"Cookie": f"{name}={kept}"})

    assert replay.status_code == 401 and "used already" in words(replay)


def test_a_session_in_the_address_cannot_be_pasted(server, canvas):
    server.connect(canvas)
    browser = server.client()
    state = browser.begin_login(canvas)["state"]
    [kept] = browser.cookies.values()
    browser.cookies.clear()

    page = browser.post(
        "/lti/launch", data={"id_token": canvas.id_token(state), "state": state, "secret": kept}
    )

    assert page.status_code == 200 and not browser.cookies
    assert browser.get(page.url, headers={"Sec-Fetch-Site": "none"}).status_code == 401


def test_a_role_holds_for_its_own_course_only(server, canvas):
    server.connect(canvas)
    teacher, outsider, student = (server.client() for _ in range(3))
    choosing = {
        "message_type": "LtiDeepLinkingRequest",
        SPEC + "lti-dl/claim/deep_linking_settings": {"deep_link_return_url": canvas.url},
    }

    assert teacher.launch(canvas, "t1", [TEACHER]).url.path.endswith(CLASS)
    assert teacher.get("/staff/links").status_code == 403
    code = secret(outsider.launch(canvas, "t2", [TEACHER], context={"id": "another"}))
    assert outsider.get("/staff").status_code == 401
    assert outsider.post("/staff/lms/courses", data={"code": code}).status_code == 401
    assert student.launch(canvas, "u1", [LEARNER], **choosing).status_code == 403
    assert field(teacher.launch(canvas, "t1", [TEACHER], **choosing), "choice")


def test_a_changed_name_or_number_opens_nobody_elses_work(server, moodle):
    receipt = server.student("n-u1", "Student One").hand_in().url
    server.connect(moodle)
    browser = server.client()

    assert "Not handed in" in words(browser.launch(moodle, "u1"))
    assert browser.get(receipt).status_code == 404


@pytest.mark.parametrize("number", ["$Person.sourcedId", "given-twice"])
def test_two_lms_users_never_share_an_account(server, canvas, number):
    server.connect(canvas)
    one, two, claim = server.client(), server.client(), {"person_sourcedid": number}
    one.launch(canvas, "u1", lis=claim)
    receipt = one.hand_in().url

    assert "Not handed in" in words(two.launch(canvas, "u2", lis=claim))
    assert two.get(receipt).status_code == 404
    assert "$" not in words(server.staff().get(CLASS))


def test_only_staff_start_a_registration(server, lms):
    ta, administrator = server.staff(), server.client()
    query = {
        "openid_configuration": f"{lms.url}/configuration",
        "registration_token": "registration-token",
    }

    assert administrator.get("/lti/register/guess", params=query).status_code == 403
    assert lms.registration is None
    address = secret(ta.post("/staff/lms/invitation"))
    assert [administrator.get(address, params=query).status_code for _ in "12"] == [200, 403]

    assert lms.registration["redirect_uris"] == [f"{server.url}/lti/launch"]
    assert lms.issuer in words(ta.get("/staff/lms"))
    assert "already registered" in words(ta.post("/staff/lms/platforms", data=lms.settings))
    assert lms.issuer not in words(ta.post("/staff/lms/platforms/1/remove"))
