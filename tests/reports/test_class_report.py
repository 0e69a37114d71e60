import html
import re

import msgspec
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from autograder.actions.class_report import class_report
from autograder.gradebook.attempts import save_attempts
from autograder.gradebook.database import Gradebook
from autograder.gradebook.decisions import Decision, save_decisions
from autograder.gradebook.results import save_results
from autograder.gradebook.roster import RosterRow, enrol
from autograder.intake.submission import Origin
from tests.integrations.importing.support import Imported, answer, cell, graded, write
from tests.support import COURSE, LOGISTIC, WRITER, autograder, chromium, solved, submission

MISTAKE = next(sample for sample in WRITER.mistakes if sample.question == "log_loss")
ODD_COMMENT = "# <script>alert(1)</script> grandma swears this voodoo works lol"
ODD_ERROR = "def squared_error(X, y, w, b):\n    return float(np.cos(np.sum({})) ** 2 / 3)"
WORKS = {
    "right": solved(),
    "mistaken": solved(log_loss=MISTAKE.code),
    "odd": solved(squared_error=ODD_ERROR.format("X @ w + b - y")),
    "odd too": solved(squared_error=ODD_ERROR.format("np.dot(X, w) + b - y"), predict=None),
    "copied": solved(ODD_COMMENT),
    "unreadable": b"%PDF-1.7",
}


@pytest.fixture(scope="module")
def results(grade):
    return {kind: grade(work) for kind, work in WORKS.items()}


@pytest.fixture
def book(tmp_path):
    with Gradebook(tmp_path, create=True) as opened:
        yield opened


@pytest.fixture
def report(book, results):
    def of(*kinds):
        with book.writing() as db:
            for number, kind in enumerate(kinds, 1):
                save_attempts(
                    db, "logistic", [(submission(WORKS[kind], student=f"s{number}"), Origin())]
                )
                result = msgspec.structs.replace(results[kind], student=f"s{number}")
                save_results(db, "", [(number, result)])
        return class_report(book, COURSE, LOGISTIC)

    return of


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.partition("<main>")[2])).split())


@pytest.mark.parametrize(
    ("kinds", "said"),
    [
        ([], "No work has a score yet."),
        (["unreadable"], "No work has a score yet. Not counted: 1 unreadable."),
        (["right"], "90 of 90 auto-graded points is the median of 1 student."),
        (["right", "unreadable", "right"], "median of 2 students. Mean 90, lowest 90,"),
        (["right"] * 6, "log_loss 100% 100% 0% 0% –"),
    ],
)
def test_tiny_and_uniform_classes(report, kinds, said):
    page = report(*kinds)
    assert said in words(page)
    assert "<mark>" not in page and not re.search(r"\bnan\b", words(page))


def test_the_figures_agree_with_numpy(report, results):
    kinds = ["right", "mistaken", "odd", "odd too", "mistaken", "right", "mistaken"]
    text = words(report(*kinds, "unreadable"))
    scores = np.array([[answer.score for answer in results[kind].questions] for kind in kinds])
    own = scores[:, list(LOGISTIC.points).index("log_loss")]
    correlation = np.corrcoef(own, scores.sum(axis=1) - own)[0, 1]
    assert f"{np.median(scores.sum(axis=1)):g} of 90" in text
    row = f"log_loss {own.mean() / 15:.0%} 57% {np.mean(own == 0):.0%} 0% {correlation:.2f}"
    assert row in text
    assert "predict 86% 86% 14% 14%" in text


def test_mistakes_come_with_hints_and_the_unexplained_are_grouped(report):
    text = words(report("mistaken", "odd too", "odd", "mistaken"))
    assert f"2 students (50%) in log_loss : {MISTAKE.id} {MISTAKE.hint[:20]}" in text
    assert "2 students in squared_error s2, s3 def squared_error" in text
    assert "X @ w + b - y" in text and "np.dot(X, w)" not in text


def test_excused_work_is_left_out_and_overrides_count(report, book):
    made = {"assignment": "logistic", "author": "ta"}
    excuse = Decision(kind="excuse", student="s1", **made)
    override = Decision(kind="override", student="s2", question="log_loss", points=15, **made)
    with book.writing() as db:
        save_decisions(db, [excuse, override])
    text = words(report("odd", "mistaken"))
    assert "90 of 90 auto-graded points is the median of 1 student." in text
    assert "Not counted: 1 excused." in text


def test_a_group_is_one_side_of_a_pair_and_never_both(report, book):
    with book.writing() as db:
        enrol(db, [RosterRow("", {"id": f"s{n}"}, "Blue" if n < 5 else "") for n in range(1, 6)])
    page = report(*["copied"] * 5)
    assert re.findall(r"<summary><b>(.*?)</b> and <b>(.*?)</b>", page) == [("s1, s2, s3, s4", "s5")]


def test_the_command_writes_a_page_that_fits_a_phone_and_needs_nothing_else(report, book):
    report("copied", "mistaken", "odd", "copied", "right")
    done = autograder("report", "logistic", "--out", book.folder)
    path = book.folder / "logistic" / "report.html"
    assert (done.returncode, done.stdout) == (0, f"Report: {path}\n")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium())
        page, fetched = browser.new_page(viewport={"width": 360, "height": 700}), []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("[document.scripts.length, document.images[0].naturalWidth > 0]") == [
            0,
            True,
        ]
        assert "alert(1)</script> grandma" in page.locator("mark").last.inner_text()
    assert fetched == [path.as_uri()]


def imported_report(folder, cells, **answers):
    hw = Imported(folder, write(folder / "old", {"hw.ipynb": cells}))
    work = write(folder / "work", {f"s{n}.ipynb": hw.solved(**answers) for n in (1, 2)})
    for command in ("grade", hw.name, work), ("report", hw.name):
        assert autograder(*command, "--course", hw.root, "--out", folder / "out").returncode == 0
    return words((folder / "out" / hw.name / "report.html").read_text())


def test_work_that_is_only_marked_by_hand_is_summed_up_and_compared(tmp_path):
    why = cell("Because.", "markdown", grade_id="why", grade=True, solution=True, points=3)
    copied = " ".join(f"word{number}" for number in range(40))
    text = imported_report(tmp_path, [why], why=copied)
    assert "0 marked. 2 to mark" in text and "s1 and s2" in text


def test_an_imported_assignment_is_not_told_to_list_mistakes(tmp_path):
    """The file would do nothing there, and would be released with the handout."""
    text = imported_report(
        tmp_path, [answer("n", "n = 1"), graded("one", "assert n == 1")], n="n=7"
    )
    assert "fail the same tests" in text and "mistakes.py" not in text
