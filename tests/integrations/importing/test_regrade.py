"""A regrade or a resubmission repeats no test or search, and gives what a fresh run gives."""

import contextlib
import os
import random

import msgspec
import pytest

from autograder.grading.imported import function_search
from autograder.grading.imported.notebook_run import NotebookRun
from autograder.intake.submission import File, Submission
from tests.integrations.importing.support import Imported, answer, graded, notebook, write

SLIPS = {"double": "def double(x):\n    return 3 * x", "half": "def half(x):\n    return x / 3"}
HIDDEN = "### BEGIN HIDDEN TESTS\nassert double(5) == 10\n### END HIDDEN TESTS"
# Of the two tests.
VERSIONS = {
    "first": ("assert double(2) == 4", "assert half(4) == 2"),
    "other input": ("assert double(2) == 4", "assert half(6) == 3 and half(1) == 0.5"),
    "now passed": ("assert double(0) == 0", "assert half(4) == 2"),
    "passes on a name": ("four = double(2)\nassert four == 4", "assert half(four) == 2"),
    "hidden": (f"assert double(0) == 0\n{HIDDEN}", "assert half(4) == 2 and half(2) == 1"),
}
MORE = [
    answer("total", "total = sum(range(5))"),
    graded("t3", "assert total == 10"),
    answer("lines", "def lines(text):\n    return text.split()"),
    graded("t4", "assert lines('a b') == ['a', 'b']"),
]
OTHER_ANSWERS = [
    *SLIPS.items(),
    ("double", "def double(x):\n    return x + x"),
    ("double", "\n\n# Again.\ndef double(x):\n    return x[0]"),
    ("double", "calls = []\ndef double(x):\n    calls.append(x)\n    return 2 * x"),
    ("double", "def double(x):\n    global calls\n    calls = [x]\n    return 2 * x"),
    ("half", "def half(x):\n    return x / (1 + len(calls))"),
    ("half", "def half(x):\n    return double(x) / 4"),
    ("half", "def half(x):\n    return x * 0.5"),
    ("half", "def half(x):\n    return x / 2\nprint(missing)"),
    ("half", None),
    ("half", "def half(x:"),
    ("half", "import os\ndef half(x):\n    os._exit(1)"),
    ("total", "total = 10\n1 / 0"),
    ("total", "total = int(open('n.txt').read())"),
    ("lines", "def lines(text):\n    import numba"),
    *(("n.txt", text) for text in ("10", "11")),
]


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    made = {}
    for name, (of_double, of_half) in VERSIONS.items():
        cells = [
            *(answer("double", "def double(x):\n    return 2 * x"), graded("t1", of_double)),
            *(answer("half", "def half(x):\n    return x / 2"), graded("t2", of_half)),
        ]
        folder = tmp_path_factory.mktemp("version")
        notebooks = {"hw.ipynb": cells, "more.ipynb": MORE}
        made[name] = Imported(folder, write(folder / "hw", notebooks))
    return made


@pytest.fixture
def searched(monkeypatch):
    names, search = [], function_search.repairs

    def noting(code, *args, **kwargs):
        names.append(code.split()[1].partition("(")[0])
        return search(code, *args, **kwargs)

    monkeypatch.setattr(function_search, "repairs", noting)
    return names


def grade(hw, answers, earlier=None):
    texts = {"n.txt": answers.get("n.txt", "10")}
    for number, name in enumerate(["hw.ipynb", "more.ipynb"]):
        texts[name] = notebook(hw.solved(number, **answers))
    files = tuple(File(name, text.encode()) for name, text in texts.items())
    stored = msgspec.json.encode(earlier) if earlier else b""
    return hw.grader.grade(hw.name, Submission("s1", files, earlier=stored))


def in_a_new_worker(version, answers, earlier=None):
    with version as hw:
        return grade(hw, answers, earlier)


def test_only_what_changed_is_searched_again(versions, searched):
    first = in_a_new_worker(versions["first"], SLIPS)
    assert searched == ["double", "half"] and all(each.repair for each in first.questions[:2])
    rewritten = SLIPS | {"double": "def double(x):\n    return x + 1"}
    for version, answers, again in [
        ("other input", SLIPS, ["half"]),
        ("now passed", SLIPS, []),
        ("first", rewritten, ["double"]),
    ]:
        searched.clear()
        result = in_a_new_worker(versions[version], answers, first)
        assert searched == again
        assert result == in_a_new_worker(versions[version], answers)


def test_only_the_notebook_that_changed_runs_again(versions, monkeypatch):
    ran, go = set(), NotebookRun.go
    monkeypatch.setattr(NotebookRun, "go", lambda run: ran.add(run.sheet.name) or go(run))
    from_a_file = {"total": "total = int(open('n.txt').read())"}
    first = in_a_new_worker(versions["first"], from_a_file)
    for version, answers, again, score in [
        ("first", from_a_file, set(), 4),
        ("other input", from_a_file, {"hw.ipynb"}, 4),
        ("first", from_a_file | {"n.txt": "11"}, {"more.ipynb"}, 3),
    ]:
        with versions[version] as hw:
            hw.grader.prepare(hw.name)
            ran.clear()
            assert (grade(hw, answers, first).score, ran) == (score, again)


COUNTING = {
    "double": "calls = []\ndef double(x):\n    calls.append(x)\n    return 2 * x",
    "half": "def half(x):\n    return x / (1 + len(calls))",
}


@pytest.mark.parametrize(
    ("answers", "version", "changed", "again"),
    [
        ({}, "now passed", {}, {"t1"}),
        ({}, "other input", {}, {"t2"}),
        ({"double": SLIPS["double"]}, "other input", {}, {"t2"}),
        ({}, "first", {"half": SLIPS["half"]}, {"t2"}),
        (COUNTING, "other input", {}, {"t1", "t2"}),
        ({}, "passes on a name", {}, {"t1", "t2"}),
    ],
)
def test_a_test_runs_again_only_if_it_could_come_out_otherwise(
    versions, monkeypatch, answers, version, changed, again
):
    first, ran, go = in_a_new_worker(versions["first"], answers), set(), NotebookRun.go
    with versions[version] as hw:
        fresh = grade(hw, answers | changed)
        monkeypatch.setattr(
            NotebookRun, "go", lambda run: ran.update(t.id for _, t in run.plan.stops) or go(run)
        )
        assert grade(hw, answers | changed, first) == fresh
    assert ran == again


@pytest.mark.parametrize("seed", range(int(os.environ.get("REUSE_SEEDS", 1))))
def test_any_series_of_changes_gives_what_fresh_runs_give(versions, seed):
    chance, answers, result = random.Random(seed), {}, None
    with contextlib.ExitStack() as stack:
        hw, *_ = graders = [stack.enter_context(each) for each in versions.values()]
        for _ in range(20):
            if chance.random() < 0.3:
                hw = chance.choice(graders)
            else:
                answers = answers | dict([chance.choice(OTHER_ANSWERS)])
            result = grade(hw, answers, result)
            assert result.status == "graded"
            assert msgspec.json.encode(result) == msgspec.json.encode(grade(hw, answers))
