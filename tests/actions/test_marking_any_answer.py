"""Several questions, with pictures and code, marked at a terminal."""

import html
import re
import webbrowser
from pathlib import Path

import pytest

from autograder.gradebook.attempts import digest
from autograder.grading import pool
from autograder.grading.by_hand import answers_by_hand
from autograder.grading.result import HandAnswer, Result
from classkit.reading.cells import read_cells
from tests.desk import StandIn
from tests.handouts import COURSE, SOLUTION, code, filled_file, make_assignment, pasted, plot, png

ESSAY = "One rate serves all."


class Reader(StandIn):
    """Reads the hand-marked answers as the engine does, and runs no code."""

    def result(self, assignment, submission):
        (file,) = submission.files
        handout = read_cells("hw.ipynb", assignment.handout.read_bytes())
        answers = answers_by_hand(assignment, read_cells(file.name, file.data), handout).answers
        if assignment.hidden_checks.read_text() == "words only":
            answers["why_scale"] = HandAnswer("A picture.", digest(["A", "picture."]))
        return Result(submission.student, "hw", "graded", 0, 10, file=file.name, by_hand=answers)


@pytest.fixture
def hand_in(desk, monkeypatch):
    monkeypatch.setattr(pool, "GraderPool", Reader)
    for setting in "DISPLAY", "WAYLAND_DISPLAY", "BROWSER":
        monkeypatch.delenv(setting, raising=False)
    hw = make_assignment(desk.folder)
    return lambda **students: desk.grade(
        {f"{name}.ipynb": filled_file(hw, **answers) for name, answers in students.items()}
    )


def start(desk, typed, *options):
    return desk.run("marking", "start", "hw", "--by", "ta", *options, typed=typed)


def pages_in(said):
    return [Path(path).read_text() for path in re.findall(r"/\S+\.html", said)]


def words(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def test_each_question_is_marked_and_explained_by_itself(desk, hand_in):
    hand_in(ann={"why_scale": ESSAY, "my_plot": [code("draw()")], "written": ESSAY, "hours": "3"})
    assert "left to mark: 2" in start(desk, "1\nMind $x^2$.\nq\n")
    assert desk.column("total") == {"ann": ""}
    assert "left to mark: 0" in start(desk, "3,5\n\nall\n\n")
    assert desk.column("total") == {"ann": "9.5"}
    page = words(desk.page("ann"))
    assert "4 of 6 points. Mind x 2" in page and "3.5 of 4 points." in page
    assert "Earned Names the rate η . 4 of 4 ✗ Missed Says what goes wrong. 0 of 2" in page
    start(desk, "none\nThanks!\n", "--question", "hours")
    assert "Thanks!" in desk.page("ann")
    for name in "mistakes", "alternatives":
        desk.file(f"solutions/hw/{name}.py", "")
    desk.run("report", "hw")
    assert "Says what goes wrong. 100%" in words((desk.out / "hw/report.html").read_text())


def test_an_answer_read_for_no_points_waits_once_the_question_has_some(desk, hand_in):
    hand_in(ann={"hours": "Three."})
    start(desk, "none\n\n", "--question", "hours")
    desk.file("course.yml", COURSE.replace("hours: 0", "hours: 2"))
    assert "left to mark: 0" in start(desk, "2\n\n")
    assert desk.column("written") == {"ann": "2"}


def test_no_item_is_called_missed_that_the_marker_did_not_pass_over(desk, hand_in):
    hand_in(ann={"why_scale": ESSAY}, bob={"why_scale": "Because."})
    start(desk, "=5\n\n1\n\n")
    desk.file("solutions/hw/solution.py", SOLUTION.replace("Names the", "Mentions the"))
    desk.run("marking", "list", "hw")
    assert sorted(desk.column("total").values()) == ["4", "5"]
    assert "Missed" not in desk.page("ann") + desk.page("bob")


def test_different_pictures_are_each_seen_and_marked(desk, hand_in):
    red, blue = {"why_scale": [pasted("red")]}, {"why_scale": [pasted("blue")]}
    hand_in(ann=red, bob=blue, cyd=red)
    said = start(desk, "all\n\nnone\n\n")
    assert desk.column("total") == {"ann": "6", "bob": "0", "cyd": "6"}
    first, second = pages_in(said)
    assert png("red") in first and png("blue") in second and png("red") not in second
    assert "Open this page in a browser" in said
    assert not re.search(r"\b(ann|bob|cyd)\b", words(first + second))


def test_a_page_opens_for_a_plot_and_on_request(desk, hand_in, monkeypatch):
    opened = []
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(webbrowser, "open", lambda address: not opened.append(address))
    hand_in(ann={"why_scale": ESSAY, "my_plot": [code("draw()", plot("red"))]})
    start(desk, "\n\n")
    assert ["my_plot" in address for address in opened] == [True]
    assert "def double" in words(pages_in(start(desk, "p\nq\n"))[0])


def test_an_answer_that_points_elsewhere_is_shown_with_its_own_notebook(desk, hand_in):
    def pointing(colour):
        return {"why_scale": "See my plot below.", "last": [code("draw()", plot(colour))]}

    hand_in(ann=pointing("red"), bob=pointing("blue"))
    pages = pages_in(start(desk, "1\n\nq\n", "--question", "why_scale"))
    assert sorted(png("red") in page for page in pages) == [False, True]
    assert "left to mark: 1" in start(desk, "q\n", "--question", "why_scale")


def test_with_no_terminal_the_marker_says_so(desk, hand_in):
    hand_in(ann={"why_scale": ESSAY})
    assert "docker run -it" in desk.refusal("marking", "start", "hw")
    assert "left to mark: 0" in start(desk, "all\n\n")
    assert "left to mark: 0" in start(desk, "")


def test_set_chooses_the_question_and_the_student(desk, hand_in):
    hand_in(ann={"why_scale": ESSAY, "written": ESSAY}, bob={"why_scale": ESSAY})
    command = "marking", "set", "hw", digest(ESSAY.split())[:8]
    assert "Choose one with --question" in desk.refusal(*command, "all")
    assert "Choose from: why_scale, my_plot" in desk.refusal(*command, "all", "--question", "x")
    desk.run(*command, "1.5", "--question", "written")
    desk.run(*command, "2", "--question", "why_scale", "--student", "bob", "--comment", "Hi Bob")
    assert "does not replace 1 mark" in desk.run(*command, "all", "--question", "why_scale")
    assert desk.column("total") == {"ann": "7.5", "bob": "2"}
    assert "Hi Bob" in desk.page("bob") and "Hi Bob" not in desk.page("ann")


def test_a_mark_given_to_the_words_alone_counts_until_the_picture_is_marked(desk, hand_in):
    desk.file("tests/hidden/test_hw.py", "words only")
    hand_in(ann={"why_scale": [pasted("red")]}, bob={"why_scale": [pasted("blue")]})
    start(desk, "1\n\n")
    desk.file("tests/hidden/test_hw.py", "{}")
    key = digest(["A", "picture."])
    assert "their work differs" in desk.refusal("marking", "set", "hw", key, "all")
    desk.run("regrade", "hw", "--apply")
    assert desk.column("total") == {"ann": "4", "bob": "4"}
    assert start(desk, "all\n\nnone\n\n").count("Before all of it was shown, marked 4") == 2
    assert sorted(desk.column("total").values()) == ["0", "6"]
