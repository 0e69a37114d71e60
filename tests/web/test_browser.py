"""The whole journey in Chromium, inside the frame of an LMS that others wrote."""

import json
from contextlib import contextmanager, suppress

import pytest
from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect

from autograder.course.rubrics import written_questions
from autograder.web import student_pages
from tests.support import LOGISTIC, chromium
from tests.web.harness import RIGHT, eventually
from tests.web.independent_lms import IndependentLms

BLOCK = 2


@contextmanager
def browser(playwright, profile, no_cookies_for):
    """Third-party cookies are blocked. Under `no_cookies_for`, partitioned ones are too."""
    rules = {f"*,{site}": {"setting": BLOCK} for site in no_cookies_for}
    settings = {"cookie_controls_mode": 1, "content_settings": {"exceptions": {"cookies": rules}}}
    (profile / "Default").mkdir(parents=True)
    (profile / "Default" / "Preferences").write_text(json.dumps({"profile": settings}))
    with playwright.chromium.launch_persistent_context(profile, executable_path=chromium()) as tabs:
        yield tabs.pages[0]


def new_window(frame):
    """Input to a cross-site frame that has just loaded can be lost, so press until it opens."""
    button = frame.get_by_role("button", name="Open in a new window")
    expect(button).to_be_visible()
    for _ in range(4):
        with suppress(BrowserTimeout):
            with frame.page.context.expect_page(timeout=10_000) as opened:
                button.press("Enter")
            return opened.value
    pytest.fail("No window opened.")


@pytest.mark.parametrize("way", ["partitioned cookie", "platform storage", "new window"])
def test_from_deep_link_to_the_score_in_the_lms(playwright, server, tmp_path, monkeypatch, way):
    monkeypatch.setattr(student_pages, "SHORT_WAIT_SECONDS", 0.01)
    staff = server.staff()
    strict = [] if way == "partitioned cookie" else ["localhost"]
    with (
        IndependentLms(server.url, storage=way == "platform storage") as lms,
        browser(playwright, tmp_path / "profile", strict) as page,
    ):

        def tool_as(user):
            page.goto(f"{lms.url}/course?user={user}")
            frame = page.frame("tool")
            return new_window(frame) if way == "new window" else frame

        staff.post("/staff/lms/platforms", data=lms.settings)
        code = tool_as("teacher").locator("#secret").inner_text()
        staff.post("/staff/lms/courses", data={"code": code, "confirmed": "yes"})
        tool_as("teacher").get_by_role("button", name=LOGISTIC.settings.title).press("Enter")
        # An LMS takes the choice only in its own frame, wherever it was made.
        expect(page.frame("tool").locator("body")).to_have_text("The link is saved.")
        assert lms.item["lineItem"]["scoreMaximum"] == 100

        tool = tool_as("student")
        notebook = {"name": "logistic.ipynb", "mimeType": "application/json", "buffer": RIGHT}
        tool.get_by_label("Choose your notebook").set_input_files(notebook)
        with server.site.versions.current.pool.pause:
            tool.get_by_role("button", name="Hand in").press("Enter")
            expect(tool.get_by_role("status")).to_contain_text("is being graded")
        expect(tool.locator(".score")).to_have_text("90 of 100, provisional")
        assert ("/in/" in tool.url) == (way == "platform storage")
        [score] = eventually(lambda: lms.scores)
        assert (score["userId"], score["scoreGiven"], score["scoreMaximum"]) == ("student", 90, 100)

        tool = tool_as("teacher")
        tool.get_by_role("link", name="Marking").press("Enter")
        tool.wait_for_url("**/marking/*")
        for key in "1", "Enter":
            tool.get_by_role("checkbox").last.press(key)
        expect(tool.get_by_role("heading", level=2)).to_have_text("Nothing is left to mark")
        [final] = eventually(lambda: lms.scores[1:])
        assert final["scoreGiven"] == 90 + written_questions(LOGISTIC)["written"].rubric[0].points
        tool.get_by_role("button", name="Sign out").press("Enter")
        expect(tool.get_by_role("heading", name="You are signed out")).to_be_visible()
