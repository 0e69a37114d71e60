"""The search for a wrong line, in the student's own process."""

import ast
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classkit.calling import call
from classkit.plain import pack
from classkit.public import Case, Question
from classkit.repair.marked_line import HINTS
from classkit.repair.running import OUT_OF_STEPS, counting_steps, scope_with_candidate
from classkit.repair.search import edits_of, repairs
from classkit.repair.source import EditableCode
from classkit.repair.trying import tried_on
from tests.classkit.test_selfcheck import run
from tests.support import CUBED, FUZZ, WRITER, shows_the_line_and_not_the_fix

LISTS = [[3, 1, 4, 1, 5], [2, 7], [6, 6, 2, 9, 4, 4], [8], []]


def total_of_evens(items):
    return sum(item for item in items if item % 2 == 0)


def outcome_of(code, items, most_steps):
    answer = scope_with_candidate(code, {})["f"]
    return counting_steps(lambda: call(answer, [pack(items)]), {}, most_steps)


def search(code, right=total_of_evens, runs=None):
    def test_of(items):
        case = Case("", [pack(items)], pack(right(items)))

        def test(codes, most_steps):
            (runs if runs is not None else []).extend(codes)
            codes = [each if _compiles(each) else "f = None" for each in codes]
            question = Question("f", "function")
            return [tried_on(question, case, outcome_of(c, items, most_steps)) for c in codes]

        return test

    return next(repairs(textwrap.dedent(code).strip(), [*map(test_of, LISTS)]), None)


def _compiles(code):
    try:
        return compile(code, "", "exec")
    except SyntaxError:
        return None


RIGHT = """\
def f(items):
    total = 0  # Größe
    for at in range(len(items)):
        if items[at] % 2 == 0:
            total += items[at]
    return total"""


@pytest.mark.parametrize(
    ("old", "new", "slip", "line"),
    [
        ("== 0", "!= 0", "comparison", 4),
        ("total = 0", "total = 1", "constant", 2),
        ("+=", "=", "assignment", 5),
        ("+= items[at]", "+= at", "selection", 5),
        ("len(items))", "len(items) - 1)", "off_by_one", 3),
        ("range(len(items))", "len(items)", "type", 3),
        ("return total", "print(total)", "unused_result", 6),
        ("return total", "return totl", "name", 6),
        ("total +=", "totall +=", "name", 5),
        ("\n    return total", "", "missing_return", 5),
        ("    return total", "        return total", "inside_loop", 6),
    ],
)
def test_one_slip_is_found_on_its_line(old, new, slip, line):
    repair = search(RIGHT.replace(old, new))
    assert (repair.lines, repair.slips) == ([line], [(slip, [line])])
    assert "# Größe" in repair.code


def test_two_slips_are_both_found():
    repair = search(RIGHT.replace("== 0", "== 1").replace("return total", "total"))
    assert repair.lines == [4, 6]


def test_a_missing_case_for_empty_input():
    code = "def f(items):\n    return max(items)"
    assert search(code, lambda items: max(items, default=0)).slips == [("empty_input", [2])]


def test_a_loop_that_never_ends_is_repaired():
    code = """
    def f(items):
        at = total = 0
        while at < len(items):
            if items[at] % 2 == 0:
                total += items[at]
                at += 1
        return total
    """
    assert search(code).slips == [("indentation", [6])]


def test_a_hopeless_search_ends_after_the_same_candidates_every_time():
    first, second = [], []
    for runs in (first, second):
        assert search(RIGHT, lambda items: hash(tuple(items)) % 997, runs) is None
    assert first == second and 500 < len(first) < 10_000


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "while True:\n        try: items.append(1)\n        except: pass",
        "while True: items += items",
        "n = 3\n    while True: n *= n",
        "n = 3\n    while True: n = n ** n",
        "return sum(range(10 ** 15))",
        "return (n for n in iter(int, 1))",
    ],
)
def test_a_candidate_that_runs_away_is_stopped_by_a_count(body):
    assert outcome_of(f"def f(items):\n    {body}", [1], 5000).error == OUT_OF_STEPS


@settings(FUZZ, max_examples=25)
@given(st.sampled_from([each.code for each in WRITER.mistakes]), st.booleans())
def test_any_edit_can_be_made_and_named(code, numeric):
    source = EditableCode(code)
    edits = edits_of(source, numeric)
    for edit in edits:
        assert edit.slip in HINTS
        assert all(0 < line <= code.count("\n") + 1 for line in source.lines_of(edit))
    edited = [source.edited([edit]) for edit in edits[::20]]
    assert sum(not _compiles(each) for each in edited) <= len(edited) / 5
    assert ast.dump(ast.parse(source.edited([]))) == ast.dump(ast.parse(code))


def in_notebook(capsys, *cells):
    cells = [*WRITER.solutions.values(), *cells]
    return run(capsys, f"In = {cells!r}", *cells)


def test_check_marks_the_line(capsys):
    shown = in_notebook(capsys, CUBED, "check('squared_error')")
    assert shows_the_line_and_not_the_fix(shown)
    assert ">  3      return np.mean(misses ** 3)" in shown


def test_check_finds_the_line_in_a_helper_and_changes_nothing(capsys):
    helper = "def power(x):\n    calls.append(1)\n    return x ** 3"
    answer = "def squared_error(X, y, w, b):\n    return np.mean(power(sigmoid(X @ w + b) - y))"
    after = "print(power(2), len(calls) < 40)"
    shown = in_notebook(capsys, "calls = []", helper, answer, "check('squared_error')", after)
    assert ">  6      return x ** 3" in shown
    assert shown.endswith("8 True\n")


def test_check_never_runs_edits_of_code_that_touches_files(capsys, tmp_path):
    code = CUBED.replace(
        "    misses", f"    open({str(tmp_path / 'log')!r}, 'a').close()\n    misses"
    )
    assert "Line" not in in_notebook(capsys, code, "check('squared_error')")


def test_rows_that_are_one_list_are_named():
    code = """
    def f(items):
        rows = [[0] * 1] * len(items)
        for at, item in enumerate(items):
            rows[at][0] = item
        return rows
    """
    assert search(code, lambda items: [[item] for item in items]).slips == [("shared_rows", [2])]


def test_a_line_that_fell_out_of_its_block_is_the_one_marked():
    code = """
    def f(items):
        total = 0
        for item in items:
            if item % 2 == 0:
                total += item
            total += 1
        return total
    """
    assert search(code, lambda items: sum(i + 1 for i in items if i % 2 == 0)).lines == [6]


def test_a_missing_copy_is_marked_where_the_argument_is_changed():
    code = "def f(items):\n    out = []\n    first = items.pop(0)\n    return first"
    source = EditableCode(code)
    copies = [
        e for e in edits_of(source, False) if "items = list(items)" in (source.edited([e]) or "")
    ]
    assert [(each.slip, source.lines_of(each)) for each in copies] == [("in_place", [3])]
