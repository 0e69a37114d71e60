"""A quiz on the site: its clock, its saved answers, and what it keeps from the browser."""

import json
import os
import re
import time
from contextlib import ExitStack
from datetime import timedelta
from io import BytesIO
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from autograder.cli import app
from autograder.gradebook.attempts import read_attempts
from autograder.gradebook.schema.quiz import sitting_answers
from autograder.gradebook.schema.server import tokens
from autograder.web import quiz_pages, sessions
from autograder.web.quiz_clock import LAST_TICK, collect_overdue
from tests.web.harness import due, eventually, hours_from_now, on_both_databases, words
from tests.web.small_quiz import (
    QUIZ,
    STAFF_QUIZ,
    keys,
    let_pass,
    quiz_server,
    saved,
    send,
    start,
    take,
    write_course,
)

PRACTICE = f"{QUIZ}/practice"
LATE = "late: {percent_per_day: 10, charged_by: autograder}"


@pytest.fixture
def course(tmp_path):
    return tmp_path / "course"


@pytest.fixture
def serve(course, book, nothing_is_sent_unasked):
    with ExitStack() as stack:
        yield lambda *rules, **more: stack.enter_context(quiz_server(course, book, *rules, **more))


def collected(server):
    """The attempts, after the server has looked at the clock."""
    collect_overdue(server.site.classroom, server.site.queue)
    eventually(lambda: not server.site.queue.backlog)
    with server.book.reading() as db:
        return read_attempts(db, "short")


def close(server):
    server.staff().post(f"{STAFF_QUIZ}/opening", data={"open": "no"})


def show_answers(server):
    staff = server.staff()
    staff.press(staff.get(STAFF_QUIZ), "Show the answers")


def start_again(student):
    """From a page that was drawn before their first start."""
    return student.post(f"{QUIZ}/sittings", data={"after": ""}).raise_for_status()


def autosave(student, paper, question, text, *replaces):
    form = {f"answer {question}": text, f"replaces {question}": json.dumps(replaces)}
    return student.post(f"{paper.url.path}/answers", data=form).json()


@on_both_databases
def test_a_quiz_is_one_ordinary_attempt_however_often_buttons_are_pressed(server):
    student = server.student()
    paper = start(student)
    assert start_again(student).url == paper.url

    for _ in "12":
        receipt = student.finished(send(student, paper, "hand in", **keys(server) | {"odds": "9"}))

    assert "6 of 10" in words(receipt) and len(collected(server)) == 1
    assert start_again(student).url == student.get(paper.url).url == receipt.url
    assert "used all your attempts" in words(student.post(f"{QUIZ}/sittings", data={"after": "1"}))
    assert re.search(r"s1,.*,6\b", server.ta().get(f"{STAFF_QUIZ}/grades.csv").text)


def test_a_second_attempt_has_new_numbers_and_a_blank_one_counts(serve):
    server = serve("attempts: 2")
    student = server.student()
    take(server, student)
    assert "replaces your last" in words(student.get(QUIZ))

    receipt = student.finished(send(student, start(student), "hand in anyway"))

    assert keys(server, 1) != keys(server, 2)
    assert "Attempt 2" in words(receipt) and "0 attempts left" in words(student.get(QUIZ))


def test_an_unreadable_or_blank_answer_is_pointed_out_before_it_is_handed_in(server):
    student, markup = server.student(), '"><img src=x>'
    paper = start(student)
    typed = keys(server) | {"odds": markup, "step": "1/2; 3", "slope": ""}

    paper = send(student, paper, "hand in", **typed)

    assert "Question 1 cannot be read. Question 3 has no answer." in words(paper)
    assert "Read as (0.5, 3)" in words(paper) and not collected(server)
    receipt = student.finished(send(student, paper, "hand in anyway"))
    assert "2 of 10" in words(receipt)
    for page in paper, receipt, server.ta().get(f"{STAFF_QUIZ}/student?student=s1"):
        assert "&lt;img src=x" in page.text and "<img src=x" not in page.text


def test_time_that_runs_out_hands_in_what_was_saved(server):
    student = server.student()
    paper = start(student)
    let_pass(server, 19.9)
    paper = send(student, paper, odds=keys(server)["odds"], step="1 m")
    assert not collected(server)

    let_pass(server, 0.3)
    receipt = student.finished(send(student, paper, "hand in", **keys(server)))

    assert "4 of 10" in words(receipt) and "ended before your last change" in words(receipt)
    assert "Time was up" in words(receipt)
    assert "an answer to step that cannot be read" in words(server.ta().get("/staff"))


def test_a_restart_keeps_the_quiz_and_gives_back_the_time_that_it_was_down(course, book):
    with quiz_server(course, book, due(1)) as server:
        student = server.student()
        paper = send(student, start(student), step="1, 2")
        collected(server)
    let_pass(server, 15 + 90)
    os.utime(book.folder / LAST_TICK, (time.time() - 90 * 60,) * 2)

    for _ in "12":
        with quiz_server(course, book, due(-0.75)) as server:
            again = server.client()
            again.cookies = student.cookies
            assert "Read as (1, 2)" in words(again.get(paper.url.path))
            assert 240 < autosave(again, paper, "odds", "", "")["secondsLeft"] <= 301

    with quiz_server(course, book, due(-0.75)) as server:
        let_pass(server, 6)
        [attempt] = collected(server)
    assert attempt.submitted_at < hours_from_now(-0.7)


def test_extra_time_holds_in_mid_quiz_for_that_student_alone(server):
    one, two, ta = server.student("s1"), server.student("s2"), server.ta()
    paper, _ = start(one), start(two)
    extra = {"assignment": "short", "kind": "extra_time"}
    assert "minutes as a number" in words(ta.decide("s1", minutes="ten", **extra))

    ta.decide("s1", minutes="10", **extra).raise_for_status()
    let_pass(server, 25)

    assert [attempt.student for attempt in collected(server)] == ["s2"]
    assert 280 < autosave(one, paper, "odds", "1", "")["secondsLeft"] <= 300
    assert "taking it +10 min" in (table := words(ta.get(STAFF_QUIZ))) and "Missing" not in table
    assert "taking it now: 1" in words(ta.get("/staff"))
    ta.decide("s1", withdraw="yes", **extra)
    assert len(collected(server)) == 2


def test_no_command_calls_a_student_in_mid_quiz_missing(server, course):
    start(server.student("s1")), server.student("s2")

    for command in ("regrade", "short"), ("roster", "show", "short"), ("status",):
        where = "--course", str(course), "--out", str(server.book.folder)
        said = CliRunner().invoke(app, [*command, *where], catch_exceptions=False).output
        assert "1 missing" in said and ("s1" in said) == (command == ("status",))


def test_an_edit_can_lengthen_a_running_quiz_and_cannot_shorten_it(server, course):
    student = server.student()
    paper = start(student)

    for minutes, left in (30, 30), (5, 20):
        write_course(course, quiz=f"minutes: {minutes}")
        news = autosave(student, paper, "odds", "", "")
        assert news["secondsLeft"] == pytest.approx(60 * left, abs=20)


@pytest.mark.parametrize("policy", ["", LATE])
def test_a_quiz_that_is_begun_on_time_ends_on_time(serve, course, policy):
    server = serve(due(0.1), policy=policy)
    one, two, ta = server.student("s1"), server.student("s2"), server.ta()
    assert "you have only" in words(one.get(QUIZ))
    ta.decide("s2", assignment="short", kind="extra_time", minutes="30")
    papers = start(one), start(two)

    let_pass(server, 12)
    write_course(course, due(-0.1), policy=policy)

    server.follow()
    assert [each.student for each in collected(server)] == ["s1"]
    receipt = two.finished(send(two, papers[1], "hand in", **keys(server, 2)))
    assert "10 of 10" in words(receipt) and "late" not in words(receipt).lower()
    assert ("Start the quiz" in server.student("s3").get(QUIZ).text) == bool(policy)


@pytest.mark.parametrize(("quiz", "ended"), [("minutes: 20", 0), ("", 1)])
def test_closing_stops_new_starts_and_ends_only_a_quiz_with_no_limit(serve, quiz, ended):
    server = serve(quiz=quiz)
    one, two = server.student("s1"), server.student("s2")
    start(one)

    close(server)

    assert len(collected(server)) == ended
    assert ("Continue" in words(one.get(QUIZ))) != ended
    assert two.post(f"{QUIZ}/sittings").status_code == 403


def test_a_quiz_is_collected_from_a_student_who_was_merged_or_dropped(server):
    staff, students = server.staff(), [server.student(f"s{n}") for n in (1, 2, 3)]
    start(students[0]), start(students[1])
    staff.post("/staff/roster/1", data={"kind": "merge", "into": "s3", "confirmed": "3"})
    staff.post("/staff/roster/2", data={"kind": "drop"})
    assert "Continue" in words(students[2].get(QUIZ))

    let_pass(server, 21)

    assert len(collected(server)) == 2


def test_a_session_does_not_end_in_mid_quiz(server, monkeypatch):
    monkeypatch.setattr(sessions, "SESSION_LIFE", timedelta(minutes=5))
    student = server.student()

    start(student)

    with server.book.reading() as db:
        [session] = db.execute(tokens.select().where(tokens.c.kind == "session"))
    assert session.expires_at > hours_from_now(1)


def test_a_stale_tab_overwrites_no_newer_answer(server):
    student = server.student()
    stale = start(student)
    send(student, stale, odds="0.1", convex="A")

    send(student, stale, step="1, 2").raise_for_status()
    clash = send(student, stale, "hand in anyway", odds="0.2")

    assert saved(server) == {"odds": "0.1", "convex": "A", "step": "1, 2"}
    assert clash.status_code == 409 and "Here you had: 0.2" in words(clash)
    assert not collected(server)
    send(student, clash, odds="0.2")
    assert saved(server)["odds"] == "0.2"


def test_a_lost_reply_is_no_clash_and_a_delayed_save_undoes_nothing(server):
    student = server.student()
    paper = start(student)
    autosave(student, paper, "odds", "1", "")

    assert not autosave(student, paper, "odds", "1/4", "", "1")["refused"]
    news = autosave(student, paper, "odds", "1", "")

    assert news["answers"]["odds"] == {"text": "1/4", "readAs": "0.25", "fault": ""}


def test_no_key_reaches_a_browser_while_anyone_can_take_the_quiz(serve, course):
    server = serve(f"due: {(deadline := hours_from_now(1)).isoformat()}")
    one, two, ta = server.student("s1"), server.student("s2"), server.ta()
    paper, running = start(one), start(two)
    key, news = keys(server)["odds"], one.post(f"{paper.url.path}/answers")
    receipt = one.finished(send(one, paper, "hand in anyway", odds="7"))
    addresses = "/", QUIZ, receipt.url, f"{receipt.url}/0", PRACTICE, f"{QUIZ}/handout"

    def is_hidden():
        pages = paper, news, *map(one.get, addresses)
        return not any(key in page.text or "Solve for it" in page.text for page in pages)

    assert is_hidden() and "0 of 10" in words(receipt)
    assert key in words(ta.get(f"{STAFF_QUIZ}/student?student=s1"))
    assert keys(server, 2)["odds"] in words(ta.get(f"{STAFF_QUIZ}/student?student=s2"))
    until = hours_from_now(2).isoformat(timespec="minutes")
    ta.decide("s2", assignment="short", kind="extension", until=until).raise_for_status()
    send(two, running, "hand in anyway")
    let_pass(server, 120)
    write_course(course, f"due: {(deadline - timedelta(hours=2)).isoformat()}")
    assert is_hidden()

    ta.decide("s2", assignment="short", kind="extension", withdraw="yes")

    assert key in words(page := one.get(receipt.url)) and "Solve for it" in words(page)
    assert one.get(f"{receipt.url}/0").status_code == 404


def test_closing_between_two_sections_shows_no_answers(server):
    one, two, staff = server.student("s1"), server.student("s2"), server.staff()
    receipt = take(server, one).url

    close(server)
    assert "Solve for it" not in one.get(receipt).text
    assert "not shown the right answers: 1" in words(staff.get("/staff"))
    show_answers(server)
    assert "Solve for it" in one.get(receipt).text

    reopened = staff.post(f"{STAFF_QUIZ}/opening", data={"open": "yes"})
    assert "right answers have been read by 1 student" in words(reopened)
    take(server, two, 2)
    close(server)
    assert "Solve for it" not in one.get(receipt).text


def test_answers_are_hidden_again_when_course_yml_reopens_the_quiz(serve):
    server = serve(due(-1, "opens"))
    one, two = server.student("s1"), server.student("s2")
    receipt = take(server, one).url
    close(server)
    show_answers(server)

    server.staff().post(f"{STAFF_QUIZ}/opening", data={"open": ""})
    take(server, two, 2)
    close(server)
    assert "Solve for it" not in one.get(receipt).text


@pytest.mark.parametrize("rules", [(), (due(48),)], ids=["no deadline", "a deadline"])
@pytest.mark.parametrize("hours", [-24, -1], ids=["before their start", "after it"])
def test_a_mistyped_deadline_ends_no_quiz_and_shows_no_key(serve, course, rules, hours):
    server = serve(*rules, quiz="minutes: 200")
    student = server.student()
    paper = start(student)
    let_pass(server, 120)

    write_course(course, due(hours), quiz="minutes: 200")
    server.follow()

    assert not collected(server)
    receipt = student.finished(send(student, paper, "hand in", **keys(server)))
    assert "Solve for it" not in receipt.text
    assert "stay hidden until an instructor" in words(server.ta().get(STAFF_QUIZ))


def test_a_mistyped_extension_shows_no_key(serve, course):
    server = serve(f"due: {(deadline := hours_from_now(1)).isoformat()}")
    student, ta = server.student("s1"), server.ta()
    server.student("s2")
    receipt = take(server, student).url
    let_pass(server, 180)
    write_course(course, f"due: {(deadline - timedelta(hours=3)).isoformat()}")

    until = hours_from_now(-1).isoformat(timespec="minutes")
    ta.decide("s2", assignment="short", kind="extension", until=until).raise_for_status()

    assert "Solve for it" not in student.get(receipt).text


def test_an_edit_that_fails_a_quizs_proof_is_not_taken_up(server, course):
    templates = course / "solutions/short/quiz.py"
    templates.write_text(templates.read_text().replace("{2 * k}x$", "{3 * k}x$"))

    server.follow()

    assert re.search("not in use.*slope", words(server.ta().get("/staff")))


def test_no_feedback_goes_to_an_lms_in_a_file_while_the_quiz_is_open(server):
    take(server, server.student())
    staff = server.staff()
    table = "Student,ID,SIS User ID,Section,short (7)\nPoints Possible,,,,10\nStudent s1,4,s1,A,\n"

    def export():
        return words(staff.post(f"{STAFF_QUIZ}/files", files={"file": ("Grades.csv", table)}))

    assert "can still take short" in export()
    close(server)
    assert "nothing was sent" in export()
    show_answers(server)
    assert "Filled in 1 grade" in export()


def test_practice_names_the_cause_at_once_and_records_nothing(serve):
    server = serve(due(24, "opens"), opened=False)
    student = server.student()
    assert "A short quiz" in words(student.get("/")) and "Practise" in words(student.get(QUIZ))
    page = student.get(PRACTICE)
    a, b = re.findall(r"<mn>(\d{3})</mn>", page.text)

    def check(typed):
        return words(student.get(page.url.copy_add_param("answer odds", typed)))

    assert "not a number" in check("oops") and "Solve for it" not in check("oops") + words(page)
    assert "Those are the odds" in check(f"{a}/{b}") and "Solve for it" in check(f"{a}/{b}")
    assert "4 of 4" in check(f"{a}/({a}+{b})")
    assert words(student.get(PRACTICE)) != words(page)
    assert student.post(f"{QUIZ}/sittings").status_code == 403 and not collected(server)


@pytest.mark.parametrize(
    ("practice", "offered"),
    [("null", [False, False, True]), ("true", [True, False, True]), ("false", [False] * 3)],
)
def test_practice_is_paused_while_the_quiz_is_given(serve, practice, offered):
    server = serve(quiz=f"practice: {practice}")
    student = server.student()

    def is_offered():
        [found] = {student.get(path).is_success for path in (PRACTICE, f"{QUIZ}/handout")}
        return found

    found, paper = [is_offered()], start(student)
    found.append(is_offered())
    send(student, paper, "hand in anyway")
    close(server)
    assert is_offered() == (practice == "true")
    show_answers(server)

    assert [*found, is_offered()] == offered


def test_a_quiz_is_taken_through_an_lms_and_its_grade_goes_back(serve, canvas):
    server = serve(opened=False)
    server.connect(canvas)
    other = server.student("s9")
    student = server.client()
    page = student.launch(canvas, custom={"assignment": "short"})
    paper = student.press(page, "Start the quiz")

    receipt = send(student, paper, "hand in", **keys(server))
    server.send()

    assert receipt.url.path.startswith("/launched/") and canvas.grades == {"u1": 100}
    assert other.get(QUIZ).status_code == 403


def test_an_instructor_prints_papers_and_grades_their_sheet_on_the_site(server):
    student, staff = server.student(), server.staff()
    page = staff.get(f"{STAFF_QUIZ}/grade")
    sheet = ZipFile(BytesIO(staff.press(page, "Download the papers").content)).read("key.csv")

    staff.finished(staff.press(page, "Grade it", file=("answers.csv", sheet)))

    assert "10 of 10" in (own := words(student.get(QUIZ))) and "used all your attempts" in own
    assert "Solve for it" not in student.get(f"{QUIZ}/attempts/1").text

    header, *rows = sheet.splitlines()
    corrected = b"\n".join([header, *(row.partition(b",")[0] + b",-" for row in rows)])
    staff.finished(staff.press(page, "Grade it", file=("answers.csv", corrected)))
    assert "Replaced by a later copy" in (own := words(student.get(QUIZ))) and "failed" not in own


def test_a_second_download_from_one_page_has_a_paper_for_whoever_has_joined(server):
    page = (staff := server.staff()).get(f"{STAFF_QUIZ}/grade")
    for id in "s1", "s2":
        server.student(id)
        papers = ZipFile(BytesIO(staff.press(page, "Download the papers").content))
        assert f"\n{id}," in papers.read("key.csv").decode()


def test_a_sitting_is_its_students_alone(server):
    start(server.student("s1"))
    stranger, other, ta = server.client(), server.student("s2"), server.ta()
    edit = {"answer odds": "1", "replaces odds": '[""]', "then": "hand in anyway"}

    for route in quiz_pages.routes.routes:
        [method], path = route.methods, route.path.format(assignment_id="short", sitting_id=1)
        assert stranger.request(method, path, data=edit).status_code == 401, path
        assert ta.request(method, path, data=edit).status_code == (200 if path == PRACTICE else 403)
        if "sittings/1" in path:
            assert other.request(method, path, data=edit).status_code == 404, path

    assert not saved(server) and not collected(server)
    assert "Worked solution" in words(ta.get(f"{STAFF_QUIZ}/preview"))
    assert other.get(f"{STAFF_QUIZ}/preview").status_code == 403
    assert other.post(f"{QUIZ}/attempts", files={"file": ("quiz.json", b"{}")}).status_code == 403
    assert other.post(start(other).url, data={"replaces odds": "["}).status_code == 400


def test_in_a_browser_typing_is_saved_through_a_reload_a_second_tab_and_an_outage(server, browser):
    server.student()
    errors = []
    with browser.new_context() as tabs:
        tabs.on("weberror", lambda error: errors.append(error))
        tab = tabs.new_page()
        tab.goto(server.link("student", "Student s1", "s1"))
        tab.get_by_role("link", name="A short quiz").click()
        tab.get_by_role("button", name="Start the quiz").dblclick()
        odds, step = tab.get_by_label("Give a number"), tab.get_by_label("Give 2 whole")
        odds.fill("1/")
        odds.press("Enter")
        expect(tab.get_by_text("This is not a number")).to_be_visible()
        odds.fill("1/4")
        tab.get_by_label("Log-loss").check()
        tab.get_by_label("A perceptron", exact=False).last.check()
        tab.get_by_label("Logistic regression").check()
        expect(tab.get_by_text("Read as 0.25")).to_be_visible()
        expect(tab.get_by_role("timer")).to_contain_text("19:")

        tab.route("**/answers", lambda route: route.abort())
        step.fill(keys(server)["step"])
        expect(tab.get_by_role("status")).to_contain_text("Not saved")
        tab.reload()
        expect(step).to_have_value(keys(server)["step"])
        tab.unroute("**/answers")
        expect(tab.get_by_role("status")).to_have_text("All answers saved")

        second = tabs.new_page()
        second.goto(tab.url)
        second.get_by_label("Give a number").fill(keys(server)["odds"])
        eventually(lambda: saved(server)["odds"] == keys(server)["odds"])
        tab.get_by_label("Give a formula").fill("x")
        expect(odds).to_have_value(keys(server)["odds"])

        let_pass(server, 21)
        tab.get_by_label("Give a formula").press("Enter")
        expect(tab.locator(".score")).to_have_text("8 of 10")
    assert not errors


def test_a_restored_backup_gives_back_the_time_since_its_last_answer(course, book):
    with quiz_server(course, book, due(5)) as server:
        student = server.student()
        paper = send(student, start(student), step="1, 2")
    let_pass(server, 15 + 90)
    with book.writing() as db:
        db.execute(sitting_answers.update().values(saved_at=hours_from_now(-1.5)))
    (book.folder / LAST_TICK).unlink()

    with quiz_server(course, book, due(5)) as server:
        again = server.client()
        again.cookies = student.cookies
        assert 240 < autosave(again, paper, "odds", "", "")["secondsLeft"] <= 301
