"""A regrade or a resubmission repeats no search for a line, and gives what a fresh run gives."""

import msgspec
import pytest

from autograder.grading.imported import function_search
from autograder.intake.submission import File, Submission
from tests.integrations.importing.support import Imported, answer, graded, notebook, write

SLIPS = {"double": "def double(x):\n    return 3 * x", "half": "def half(x):\n    return x / 3"}
# Of the two tests.
VERSIONS = {
    "first": ("assert double(2) == 4", "assert half(4) == 2"),
    "other input": ("assert double(2) == 4", "assert half(6) == 3 and half(1) == 0.5"),
    "now passed": ("assert double(0) == 0", "assert half(4) == 2"),
}


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    made = {}
    for name, (of_double, of_half) in VERSIONS.items():
        cells = [
            *(answer("double", "def double(x):\n    return 2 * x"), graded("t1", of_double)),
            *(answer("half", "def half(x):\n    return x / 2"), graded("t2", of_half)),
        ]
        folder = tmp_path_factory.mktemp("version")
        made[name] = Imported(folder, write(folder / "hw", {"hw.ipynb": cells}))
    return made


@pytest.fixture
def searched(monkeypatch):
    names, search = [], function_search.repairs

    def noting(code, *args, **kwargs):
        names.append(code.split()[1].partition("(")[0])
        return search(code, *args, **kwargs)

    monkeypatch.setattr(function_search, "repairs", noting)
    return names


def in_a_new_worker(version, answers, earlier=None):
    with version as hw:
        file = File("hw.ipynb", notebook(hw.solved(**answers)).encode())
        stored = msgspec.json.encode(earlier) if earlier else b""
        return hw.grader.grade(hw.name, Submission("s1", (file,), earlier=stored))


def test_only_what_changed_is_searched_again(versions, searched):
    first = in_a_new_worker(versions["first"], SLIPS)
    assert searched == ["double", "half"] and all(each.repair for each in first.questions)
    rewritten = SLIPS | {"double": "def double(x):\n    return x + 1"}
    for version, answers, again in [
        ("other input", SLIPS, ["half"]),
        ("now passed", SLIPS, ["half"]),
        ("first", rewritten, ["double"]),
    ]:
        searched.clear()
        result = in_a_new_worker(versions[version], answers, first)
        assert searched == again
        assert result == in_a_new_worker(versions[version], answers)
