"""A week in Chromium, behind a real HTTPS proxy, on PostgreSQL."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from autograder.course.rubrics import written_questions
from autograder.demo.notebooks import as_bytes
from tests.support import LOGISTIC, WRITER
from tests.web.harness import ONE_SLIP, WRONG, course_with, running
from tests.web.proxy import https_proxy

TITLE = LOGISTIC.settings.title
SECOND = written_questions(LOGISTIC)["written"].rubric[1].points


def press(tab, name, role="button"):
    tab.get_by_role(role, name=name).first.click()


def hand_in(tab, data):
    tab.get_by_role("link", name="Probabilistic").first.click()
    press(tab, TITLE, "link")
    file = {"name": "logistic.ipynb", "mimeType": "application/json", "buffer": data}
    tab.get_by_label("Choose your notebook").set_input_files(file)
    tab.get_by_role("button", name="Hand in").dblclick()
    expect(tab.locator("#receipt")).to_be_visible()


def keys(tab, *pressed):
    """The last of them leads to another page."""
    with tab.expect_navigation():
        for key in pressed:
            tab.keyboard.press(key)


@pytest.mark.parametrize("book", ["postgresql"], indirect=True)
def test_an_instructor_two_students_and_a_ta(book, shared_pool, browser, tmp_path):
    with ExitStack() as stack:

        def behind_proxy(address):
            return stack.enter_context(https_proxy(tmp_path, address))

        def tab_at(link):
            tab = stack.enter_context(browser.new_context(ignore_https_errors=True)).new_page()
            tab.on("pageerror", lambda error: errors.append(error))
            tab.goto(link)
            return tab

        errors = []
        server = stack.enter_context(
            running(course_with(attempts=3), book, shared_pool, opened=False, url=behind_proxy)
        )

        instructor = tab_at(server.link("staff", "Lead"))
        press(instructor, TITLE, "link")
        press(instructor, "Open now")
        press(instructor, "Roster", "link")
        roster = {"name": "class.csv", "mimeType": "text/csv", "buffer": b"id\ns1\ns2\n"}
        instructor.locator("[type=file]").set_input_files(roster)
        press(instructor, "Preview")
        instructor.get_by_role("button", name="Update the roster").dblclick()
        expect(instructor.get_by_role("status")).to_contain_text("Added 2")
        instructor.go_back()
        expect(instructor.get_by_text("2 students")).to_be_visible()
        press(instructor, "Access", "link")
        with instructor.expect_download() as links:
            press(instructor, "Download links.csv")
        rows = links.value.path().read_text().split()[1:]
        instructor.get_by_label("Name, as").fill("Assistant")
        press(instructor, "Make a staff link")
        link = instructor.locator("#secret").inner_text()
        instructor.reload()
        expect(instructor.locator("#secret")).to_have_text(link)

        student, other = (tab_at(row.rpartition(",")[2]) for row in rows)
        assert [(c["secure"], c["httpOnly"]) for c in student.context.cookies()] == [(True, True)]
        hand_in(student, WRONG)
        hand_in(student, ONE_SLIP)
        expect(student.get_by_role("heading", name="Since attempt 1")).to_be_visible()
        expect(student.locator("#q-predict mark")).to_contain_text("b + 1")
        press(student, "Hand in again", "link")
        expect(student.get_by_text("1 attempt left of 3")).to_be_visible()
        student.get_by_text("Ask the staff to look").click()
        student.get_by_label("Question").select_option("predict")
        student.get_by_label("What should").fill("It is nearly right.")
        student.get_by_role("button", name="Send the request").dblclick()
        expect(student.get_by_text("Waiting for a reply")).to_have_count(1)
        hand_in(other, as_bytes(WRITER.notebook({}, "The loss $x^2$ is convex.")))
        expect(other.locator(".score")).to_have_text("90 of 100, provisional")

        ta = tab_at(link)
        press(ta, TITLE, "link")
        press(ta, "Marking", "link")
        ta.wait_for_url("**/marking/*")
        keys(ta, "2", "Enter")
        keys(ta, "Enter")
        expect(ta.get_by_role("alert")).to_contain_text("Say what the answer earns")
        keys(ta, "p", "3", "Escape", "1", "c", *"Good.", "Control+Enter")
        expect(ta.get_by_role("heading", name="Nothing is left")).to_be_visible()
        keys(ta, "u")
        expect(ta.get_by_text("1 of 2 answers left")).to_be_visible()
        keys(ta, "1", "2", "0", "2", "Enter")
        press(ta, "Marks given", "link")
        expect(ta.locator("td.number b")).to_have_text([f"{SECOND:g}"] * 2)

        press(ta, "Requests", "link")
        press(ta, "Read the work", "link")
        expect(ta.locator("#work")).to_contain_text("b + 1")
        ta.get_by_role("textbox", name="Reply").fill("Agreed.")
        ta.get_by_label("New points").fill("6")
        ta.get_by_role("button", name="Reply and close").dblclick()
        expect(ta.get_by_role("status")).to_contain_text("Your reply is sent")

        press(student, "Probabilistic", "link")
        press(student, "New reply", "link")
        expect(student.locator(".score")).to_have_text(f"{88 + SECOND:g} of 100")
        expect(student.locator(".reply")).to_have_text("Agreed.")
        assert not errors
