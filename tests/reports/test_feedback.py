import base64
import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright

from autograder.reports.answer_figure import BOTTOM, TOP, figure_markup
from autograder.reports.feedback import feedback_page
from autograder.reports.hand_marks import HandMark
from classkit.report import Plot
from tests.support import COURSE, WRITER, cell_of, chromium, solved

MARKUP = "<img src=x onerror=alert(1)>"
FALLING = "def sigmoid(z): return 1 / (1 + np.exp(z))"


def test_what_students_wrote_stays_text(grade):
    notebook = solved(
        f"raise ValueError({MARKUP!r})",
        loss_slope=f"loss_slope = {MARKUP!r}",
        log_loss=f"def log_loss(*args): return {MARKUP!r}",
        predict=f"def predict(*args): raise ValueError('`' + {MARKUP!r} + '`')",
    )
    cell_of(notebook, "written")["source"] += MARKUP
    page = feedback_page(
        COURSE,
        grade(notebook, f"{MARKUP}.ipynb"),
        remarks=[MARKUP],
        marks=[HandMark("written", 10, 1, comment=MARKUP)],
    )
    assert MARKUP not in page
    assert page.count("&lt;img src=x") >= 8


def test_ungraded_work_shows_no_score(grade):
    page = feedback_page(COURSE, grade(b"%PDF", "work.pdf"))
    assert "not a zero" in page
    assert "points" not in page


@pytest.mark.parametrize(
    "theirs", [[0.0, 0.0, 0.0], [None, 1e12, -1e12], [1e-300, None, 2.0], [0.1, 0.5, 0.9]]
)
def test_a_curve_stays_inside_its_figure(theirs):
    plot = Plot("A curve", MARKUP, "y", [-1, 0, 1], [], theirs, [0.0, 0.0, 0.0])
    image = ElementTree.fromstring(base64.b64decode(re.search('64,(.*?)"', figure_markup(plot))[1]))
    curve = next(part for part in image if part.get("stroke-dasharray") == "none")
    heights = [float(y) for y in re.findall(r"[ML]\S+ ([\d.-]+)", curve.get("d"))[1:]]
    assert len(heights) == sum(value is not None for value in theirs)
    assert all(TOP < height < BOTTOM for height in heights)
    assert MARKUP in [part.text for part in image]


@pytest.mark.parametrize("width", [360, 1200])
def test_the_page_in_a_browser(grade, tmp_path, width):
    flipped = "def predict(X, w, b, threshold=0.5): return X @ w < 0"
    result = grade(solved(sigmoid=FALLING, predict=flipped, loss_slope="loss_slope = 'y - p'"))
    (tmp_path / "page.html").write_text(feedback_page(COURSE, result))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium()).new_page()
        page.set_viewport_size({"width": width, "height": 800})
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "page.html").as_uri())
        assert [url for url in requests if not re.match("file:|data:", url)] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("section").count() == len(WRITER.solutions)
        assert page.locator("math").first.bounding_box()["width"] > 20
        images = page.evaluate("[...document.images].map(i => i.naturalWidth > 0 && i.alt)")
        assert len(images) == 2
        assert all(images)
