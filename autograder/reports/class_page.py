"""The class report: one file that needs no network and no script."""

import base64
import io
import statistics
import threading
from collections import Counter
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from autograder.course.layout import Assignment, Course
from autograder.gradebook.grades import Grade
from autograder.reports.hand_tally import summarise_by_hand
from autograder.reports.pages import templates
from autograder.reports.passages import without_docstring
from autograder.reports.similarity import SimilarPair
from autograder.reports.tally import MIN_FOR_DISCRIMINATION, Tally, summarise_questions
from classkit.figures import COLOURS

BANDS, BLUE = 10, COLOURS[0]
MAX_MISTAKES = 10
MAX_GROUPS = 15
MAX_SIDE_BY_SIDE = 20
# matplotlib's settings are global, and a server draws from several threads.
_drawing = threading.Lock()


def is_counted(grade: Grade) -> bool:
    return grade.automatic is not None and grade.status != "excused"


def class_page(
    course: Course,
    assignment: Assignment,
    grades: Sequence[Grade],
    tally: Tally,
    pairs: Sequence[SimilarPair],
) -> str:
    counted = [grade for grade in grades if is_counted(grade)]
    scores = [grade.automatic or 0 for grade in counted if assignment.max_score]
    shown, listed = _split(pairs)
    return templates.get_template("class_report.html").render(
        course=course.settings.title,
        assignment=assignment,
        scores=scores,
        median=statistics.median(scores or [0]),
        left_out=Counter(grade.status for grade in grades if not is_counted(grade)),
        histogram=_histogram(scores, assignment.max_score) if scores else None,
        questions=summarise_questions(assignment, counted),
        by_hand=summarise_by_hand(assignment, counted),
        min_for_discrimination=MIN_FOR_DISCRIMINATION,
        tally=tally,
        max_mistakes=MAX_MISTAKES,
        max_groups=MAX_GROUPS,
        without_docstring=without_docstring,
        shown_pairs=shown,
        listed_pairs=listed,
    )


def _split(pairs: Sequence[SimilarPair]) -> tuple[list[SimilarPair], list[SimilarPair]]:
    """Show a pair only if it brings in someone new, so that one ring does not fill the page."""
    shown: list[SimilarPair] = []
    listed: list[SimilarPair] = []
    seen: set[str] = set()
    for pair in pairs:
        labels = {pair.left.label, pair.right.label}
        (listed if labels <= seen or len(shown) == MAX_SIDE_BY_SIDE else shown).append(pair)
        seen |= labels
    return shown, listed


def _histogram(scores: list[float], out_of: float) -> tuple[str, str]:
    """The figure's address, and the same in words."""
    edges = np.linspace(0, out_of, BANDS + 1).round(6)
    counts, _ = np.histogram(np.clip(scores, 0, edges[-1]), edges)
    # Text that stays text is quick and small.
    with _drawing, matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "autograder"}):
        figure = Figure(figsize=(5.2, 2.5), layout="constrained")
        axes = figure.subplots()
        bars = axes.bar(edges[:-1], counts, edges[1], align="edge", color=BLUE, edgecolor="white")
        axes.bar_label(bars, [f"{count:,}" if count else "" for count in counts])
        axes.set(xlabel="auto-graded points", ylabel="students", xticks=edges, xlim=(0, out_of))
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.margins(y=0.12)
        axes.spines[["top", "right"]].set_visible(False)
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    address = "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
    bands = (f"{n} from {low:g}" for n, low in zip(counts, edges, strict=False) if n)
    return address, f"Students in each band of {edges[1]:g} points: {', '.join(bands)}."
