import random
import re

import pytest

from autograder.demo.notebooks import Writer, as_bytes, as_script
from autograder.reports.passages import CourseText
from autograder.reports.similarity import ComparedWork, similar_pairs
from classkit.reading.cells import read_cells
from tests.support import COURSE, LOGISTIC, WRITER, cell_of, solved

TEXT = CourseText(LOGISTIC)
ODD_CODE = """
def gradient_descent(X, y, w, b, learning_rate, steps, l2=0.0):
    trail = {"losses": [], "left": int(steps)}
    packed = np.concatenate([np.array(w, dtype=float), [b]])
    while trail["left"] > 0:
        slopes = np.hstack(log_loss_gradient(X, y, packed[:-1], packed[-1], l2))
        packed = packed + (-1) * learning_rate * slopes
        trail["losses"] += [log_loss(X, y, packed[:-1], packed[-1], l2)]
        trail["left"] -= 1
    return packed[:-1], packed[-1], trail["losses"]
"""
ESSAY = (
    "Squared error goes flat once the model is confidently wrong, so the weights hardly move, "
    "while the other loss keeps pushing until every point is on its proper side."
)
# Two plain ways through the assignment, neither taken from the course's samples.
APART = [
    {
        "sigmoid": "def sigmoid(z):\n    # compute the sigmoid function\n"
        "    return 1 / (1 + np.exp(-z))",
        "log_loss": """
        def log_loss(X, y, w, b, l2=0.0):
            n = X.shape[0]
            # compute the predicted probabilities
            p = sigmoid(X @ w + b)
            loss = -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))
            # add the regularization term
            return loss + l2 / (2 * n) * np.sum(w ** 2)""",
        "log_loss_gradient": """
        def log_loss_gradient(X, y, w, b, l2=0.0):
            n = X.shape[0]
            p = sigmoid(X @ w + b)
            # gradient with respect to the weights
            dw = X.T @ (p - y) / n + l2 / n * w
            db = np.mean(p - y)
            return dw, db""",
        "predict": "def predict(X, w, b, threshold=0.5):\n    p = sigmoid(X @ w + b)\n"
        "    return (p >= threshold).astype(int)",
    },
    {
        "sigmoid": "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))",
        "log_loss": """
        def log_loss(X, y, w, b, l2=0.0):
            m = len(y)
            probs = sigmoid(X @ w + b)
            ce = -np.mean(y * np.log(probs) + (1 - y) * np.log(1 - probs))
            # add the regularization term
            penalty = l2 / (2 * m) * np.sum(w ** 2)
            return ce + penalty""",
        "log_loss_gradient": """
        def log_loss_gradient(X, y, w, b, l2=0.0):
            m = X.shape[0]
            probs = sigmoid(X @ w + b)
            # gradient with respect to the weights
            dw = X.T @ (probs - y) / m + (l2 / m) * w
            db = np.mean(probs - y)
            return dw, db""",
        "predict": "def predict(X, w, b, threshold=0.5):\n    probs = sigmoid(X @ w + b)\n"
        "    return (probs >= threshold).astype(int)",
    },
]


def work(label, notebook, written="", team=None, text=TEXT):
    cells = read_cells("work.ipynb", as_bytes(notebook))
    return ComparedWork(label, team or label, text.own_passages(cells, written))


def renamed(code):
    return re.sub(r"\b(trail|packed|slopes|X|w|z|history)\b", r"my_\1", code)


def pairs_among(*works, text=TEXT):
    return {(pair.left.label, pair.right.label) for pair in similar_pairs(works, text)}


@pytest.fixture(scope="module")
def others():
    return [work(student, WRITER.notebook(own)) for student, own in WRITER.class_of(30)]


def test_renamed_variables_are_seen_through_and_only_shared_text_is_marked(others):
    copy = renamed(ODD_CODE).replace("    while", "\n    # all my very own idea\n    while")
    first, second = solved(gradient_descent=ODD_CODE), solved(gradient_descent=copy, predict=None)
    works = work("a", first), work("b", second)
    [pair] = similar_pairs([*others, *works], TEXT)
    [(left, right)] = pair.side_by_side()
    left, right = ("".join(text for shared, text in side if shared) for side in (left, right))
    assert "packed = packed + (-1)" in left
    assert "my_packed = my_packed + (-1)" in right
    assert "def gradient" not in left


@pytest.mark.parametrize(
    "shared",
    [
        {"notebook": solved("# dont touch this, grandma swears it works lol")},
        {"notebook": solved(ODD_CODE.replace("gradient_descent", "helper"))},
        {"notebook": solved(), "written": ESSAY},
    ],
    ids=["odd comment", "helper", "written answer"],
)
def test_rare_text_makes_a_pair_but_not_in_a_team_or_when_many_have_it(others, shared):
    assert pairs_among(work("a", **shared), *others, work("b", **shared)) == {("a", "b")}
    assert not pairs_among(*others, *(work(name, team="blue", **shared) for name in "ab"))
    assert not pairs_among(*others, *(work(name, **shared) for name in "abcdefghijkl"))


def test_a_renamed_and_reordered_copy_of_ordinary_answers_is_a_pair(others):
    answers = dict(WRITER.class_of(30))["s004"]
    copy = WRITER.notebook({name: renamed(code) for name, code in answers.items()})
    copy["cells"].reverse()
    [pair] = similar_pairs([*others, work("copy", copy)], TEXT)
    assert (pair.left.label, pair.right.label, pair.same_code) == ("s004", "copy", True)


def test_two_students_alone_are_not_a_pair_for_natural_answers():
    first, second = (solved(**answers) for answers in APART)
    assert not pairs_among(
        work("a", first, "The log-loss is convex, so gradient descent finds the global minimum."),
        work("b", second, "Because the log-loss is convex, gradient descent cannot get stuck."),
    )
    assert not pairs_among(*(work(name, solved(), "It is convex.") for name in "ab"))


def test_the_handout_is_nobodys_own_however_it_is_saved():
    blank = WRITER.notebook(dict.fromkeys(LOGISTIC.points))
    for name in LOGISTIC.points:
        cell = cell_of(blank, name)
        cell["source"] = re.sub(r"(?m)^", "# ", cell["source"])
    for cell in blank["cells"]:
        cell["cell_type"] = "code"
    assert not pairs_among(work("a", blank), work("b", blank))
    script = read_cells("work.py", as_script(solved()).encode())
    assert not pairs_among(
        *(ComparedWork(name, name, TEXT.own_passages(script, "")) for name in "ab")
    )


@pytest.mark.parametrize("assignment", COURSE.notebook_assignments(), ids=lambda each: each.id)
def test_a_class_that_worked_apart_has_no_pairs(assignment):
    writer, text = Writer(assignment), CourseText(assignment)
    works = [work(s, writer.notebook(own), text=text) for s, own in writer.class_of(60, seed=3)]
    assert not pairs_among(*works, text=text)


def test_a_pair_must_stand_out_where_everyone_shares_some_rare_idioms():
    chance = random.Random(0)
    terms = ["x", "w[0]", "np.sum(x)", "X.T", "len(y)", "np.exp(z)", "2", "(a - b)", "X[:, 1]"]
    idioms = [[" + ".join(chance.choices(terms, k=7)) for _ in range(10)] for _ in range(8)]
    cells = [[chance.choice(ways) for ways in idioms] for _ in range(40)]
    works = [work(f"s{n}", solved(*own)) for n, own in enumerate(cells)]
    assert pairs_among(*works, work("copy", solved(*cells[0], predict=None))) == {("s0", "copy")}
