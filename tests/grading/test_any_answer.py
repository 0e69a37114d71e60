"""A check is ordinary pytest, about anything that a notebook binds."""

import pytest

from autograder.actions.upload import holds_no_answers
from autograder.errors import CourseError
from autograder.intake.submission import File, Submission
from tests.support import question

VECTOR = """
class f:
    def __init__(self, x): self.x = x
    def __add__(self, other): return f(self.x + other.x)
    def __mul__(self, k): return f(self.x * k)
    def __eq__(self, other): return self.x == other.x
    def __lt__(self, other): return self.x < other.x
"""
# The solution, a near miss, and the check's parameters and body.
CASES = {
    "complex": ("f = 2j", "f = 2", "student): assert_matches(student.f, 2j)"),
    "large integer": ("f = 832040", "f = 832045", "student): assert_matches(student.f, 832040)"),
    "any exception": (
        "def f(): 1 / 0",
        "def f(): pass",
        "student):\n with pytest.raises(Exception): student.f()",
    ),
    "a library's exception": (
        "import numpy as np\ndef f(): np.linalg.inv([[0]])",
        "def f(): raise ValueError",
        "student):\n with pytest.raises(np.linalg.LinAlgError): student.f()",
    ),
    "an exception's own fields": (
        "class E(KeyError): pass\ndef f(): e = E(1); e.left = 5; raise e",
        "class E(KeyError): pass\ndef f(): e = E(1); e.left = 6; raise e",
        "student):\n with pytest.raises(KeyError) as e: student.f()\n assert e.value.left == 5",
    ),
    "a warning": (
        "import warnings\ndef f(): warnings.warn('old', DeprecationWarning)",
        "def f(): pass",
        "student):\n with pytest.warns(DeprecationWarning, match='old'): student.f()",
    ),
    "typed input": (
        "def f(): return int(input('n? ')) + 1",
        "def f(): return int(input())",
        "student, monkeypatch):\n monkeypatch.setattr('builtins.input', lambda *_: '4')\n"
        " assert student.f() == 5",
    ),
    "must call a helper": (
        "def g(): return 1\ndef f(): return g()",
        "def g(): return 1\ndef f(): return 1",
        "student, monkeypatch):\n monkeypatch.setattr(student, 'g', lambda: 7)\n"
        " assert student.f() == 7\n monkeypatch.undo()\n assert student.f() == 1",
    ),
    "a deleted helper": (
        "def g(): return 1\ndef f(): return g()",
        "def g(): return 1\ndef f(): return 1",
        "student, monkeypatch):\n monkeypatch.delattr(student, 'g')\n"
        " with pytest.raises(NameError): student.f()",
    ),
    "files": (
        "def f(path): path.with_name('b').write_text(path.read_text() * 2)",
        "def f(path): pass",
        "student, tmp_path):\n (tmp_path / 'a').write_text('x')\n student.f(tmp_path / 'a')\n"
        " assert (tmp_path / 'b').read_text() == 'xx'",
    ),
    "a seed": (
        "import numpy as np\ndef f(): return np.random.rand()",
        "import numpy as np\ndef f(): return np.random.randn()",
        "student, reference):\n np.random.seed(3); got = student.f()\n"
        " np.random.seed(3); assert got == reference.f()",
    ),
    "a generator of numbers": (
        "def f(rng): return rng.normal()",
        "def f(rng): return rng.random()",
        "student, reference, rng):\n assert student.f(rng) == reference.f(rng)",
    ),
    "operators": (
        VECTOR,
        VECTOR.replace("+ other", "- other"),
        "student):\n f = student.f\n assert (f(1) + f(2)) * 2 == f(6) != f(5)\n"
        " assert f(1).__lt__(f(2)) and type(f(1)).__name__ == 'f' and 'x' in dir(f(1))",
    ),
    "a dataclass": (
        "import dataclasses\n@dataclasses.dataclass\nclass f:\n x: float\n y: int = 0",
        "import dataclasses\n@dataclasses.dataclass\nclass f:\n x: float\n y: int = 1",
        "student, reference): assert_matches(student.f(0.5), reference.f(0.5))",
    ),
    "identity": (
        "class f:\n def fit(self): return self",
        "class f:\n def fit(self): return f()",
        "student):\n model = student.f()\n assert model.fit() is model",
    ),
    "a new list": (
        "def f(items): return items[:]",
        "def f(items): return items",
        "student):\n items = [1]\n assert student.f(items) == items\n"
        " assert student.f(items) is not items",
    ),
    "a decorator": (
        "import functools\ndef f(g):\n return functools.wraps(g)(lambda x: 2 * g(x))",
        "def f(g): return lambda x: 2 * g(x)",
        "student):\n def up(x): return x + 1\n"
        " assert (student.f(up)(1), student.f(up).__name__) == (4, 'up')",
    ),
    "the check's own object": (
        "def f(node): node.value += node.step()",
        "def f(node): node.value = node.step()",
        "student):\n class Node:\n  def step(self): return 2\n"
        " node = Node(); node.value = 1\n student.f(node)\n assert node.value == 3",
    ),
    "an iterator passed in": (
        "def f(items): return next(items)",
        "def f(items): return list(items)[0]",
        "student):\n items = iter([1, 2])\n assert (student.f(items), next(items)) == (1, 2)",
    ),
    "a generator that is a value": (
        "f = (n * n for n in range(9))",
        "f = (n + n for n in range(9))",
        "student, reference): assert_matches(student.f, reference.f)",
    ),
    "a closure that is a value": (
        "def make():\n n = []\n return lambda: n.append(1) or len(n)\nf = make()",
        "f = lambda: 1",
        "student, reference): assert [student.f(), student.f()] == [reference.f(), reference.f()]",
    ),
    "a context manager": (
        "import contextlib\ndef f(): return contextlib.suppress(KeyError)",
        "import contextlib\ndef f(): return contextlib.suppress(OSError)",
        "student):\n with student.f(): {}[1]",
    ),
    "an array changed in place": (
        "def f(a): a *= 2",
        "def f(a): a = a * 2",
        "student):\n a = np.ones(2); student.f(a); student.f(a)\n assert a.tolist() == [4, 4]",
    ),
    "both sides in place": (
        "def f(a):\n a.pop()\n return a",
        "def f(a): return a",
        "student, reference):\n a = [1, 2, 3]\n assert_matches(student.f(a), reference.f(a))",
    ),
    "an argument left alone": (
        "def f(a): return a * 2",
        "def f(a):\n a *= 2\n return a * 1",
        "student):\n a = np.ones(2)\n assert student.f(a).sum() == 4 and a.sum() == 2",
    ),
    "an Axes passed in": (
        "def f(ax): ax.bar([1, 2], [3, 4]); ax.set_ylabel('n')",
        "def f(ax): ax.bar([1, 2], [3, 5]); ax.set_ylabel('n')",
        "student):\n import matplotlib.pyplot as plt\n _, ax = plt.subplots(); student.f(ax)\n"
        " assert [bar.get_height() for bar in ax.patches] == [3, 4] and ax.get_ylabel()",
    ),
    "an order of its own": (
        VECTOR,
        VECTOR.replace("x < other", "x > other"),
        "student): assert [v.x for v in sorted(map(student.f, [2, 3, 1]))] == [1, 2, 3]",
    ),
    "a Figure": (
        "from pylab import subplots\ndef f():\n a, b = subplots(2); b[1].plot([1, 2]); return a",
        "from pylab import subplots\ndef f():\n a, b = subplots(2); b[0].plot([1, 2]); return a",
        "student, reference): assert_matches(student.f(), reference.f())",
    ),
    "a frame that holds objects": (
        "import pandas as pd\nclass P:\n n = 1\nf = pd.DataFrame({'p': [P()]})",
        "import pandas as pd\nclass P:\n n = 2\nf = pd.DataFrame({'p': [P()]})",
        "student): assert student.f['p'][0].n == 1",
    ),
    "a large array": (
        "import numpy as np\ndef f(): return np.arange(10**6)",
        "import numpy as np\ndef f(): return np.arange(10**6) % 999_999",
        "student, reference): assert_matches(student.f(), reference.f())",
    ),
}


@pytest.mark.parametrize(("right", "wrong", "check"), CASES.values(), ids=CASES)
def test_the_right_answer_earns_full_marks_and_a_near_miss_does_not(small, right, wrong, check):
    assignment = small({"f": right}, f"def test_it({check}")
    assert [assignment.lost(f=code) for code in (right, wrong, right)] == [set(), {"f"}, set()]


@pytest.mark.parametrize(
    ("solution", "check", "settings", "why"),
    [
        (
            "def f(): return open('/etc/passwd').read(1)",
            "assert student.f()",
            "",
            "PermissionError",
        ),
        ("def f(): return sorted([1])", "assert student.f()", "banned: [sorted]", "is banned"),
        (
            "def f(): return len(bytes(10**8) * 2)",
            "assert student.f()",
            "limits: {memory_mb: 64}",
            "memory_mb",
        ),
        ("def f(x): return 1", "student.f(__import__('threading').Lock())", "", "cannot be passed"),
        (VECTOR, "assert student.f(1) < 2", "", "not supported"),
    ],
)
def test_what_cannot_be_judged_is_refused_with_its_address(small, solution, check, settings, why):
    with pytest.raises(
        CourseError, match=rf"(?s)(solution.py: the solution to 'f'|test_it).*{why}"
    ):
        small({"f": solution}, f"def test_it(student): {check}", settings=settings)


def test_a_proof_is_remembered(small, monkeypatch):
    assignment = small({"f": "f = 1"}, "def test_it(student): assert student.f == 1")
    monkeypatch.setattr("autograder.grading.notebook_suite.prove", lambda *_: 1 / 0)
    assert type(assignment.grader)(assignment.grader.sandbox).suite(assignment.id).checks
    assignment.assignment.hidden_checks.write_text("def test_it(student): assert student.f > 0")
    with pytest.raises(ZeroDivisionError):
        type(assignment.grader)(assignment.grader.sandbox).suite(assignment.id)


CHAIN = {
    "mean": "def mean(xs): return sum(xs) / len(xs)",
    "centre": "centre = mean(data)",
    "spread": "spread = max(data) - centre",
    "Box": "class Box:\n def __init__(self, n): self.n = n\n def size(self): return self.n",
    "boxed": "def boxed(n): return Box(n).size() + spread",
}
CHAIN_CHECKS = """
def test_mean(student): assert student.mean([1, 3]) == 2
def test_centre(student): assert student.centre == 4321.5
def test_spread(student): assert student.spread == 1000
def test_box(student): assert student.Box(3).size() == 3
def test_boxed(student): assert student.boxed(3) == 1003
"""


@pytest.fixture(scope="module")
def chain(small):
    return small(CHAIN, CHAIN_CHECKS, given="data = [3321.5, 5321.5]")


@pytest.mark.parametrize(
    "fault",
    [
        {"mean": "def mean(xs): return sum(xs)"},
        {"mean": None},
        {"centre": "centre = data[0]"},
        {"centre": "centre = ..."},
        {"Box": CHAIN["Box"].replace("return self.n", "return -self.n")},
        {"centre": "centre = 0", "boxed": "def boxed(n): return Box(n).size() - spread"},
    ],
)
def test_a_fault_in_a_value_or_a_class_is_charged_once(chain, fault):
    assert chain.lost(**fault) == set(fault)


def test_a_value_that_stood_in_is_never_shown(chain):
    telling = "open('seen', 'w').write(str(centre))\nraise ValueError(centre)\nspread = 1"
    reading = "def boxed(n): raise ValueError(centre, open('seen').read())"
    result = chain.grade(centre="centre = 1", spread=telling, boxed=reading)
    assert "ValueError: 1" in result.notes[0]
    assert "4321" not in repr(result)


@pytest.mark.parametrize(
    ("code", "is_banned"),
    [
        ("def f(a): return sorted(a)", True),
        ("def g(a):\n a = a[:]; a.sort(); return a\ndef f(a): return g(a)", True),
        ("def f(a): return list(map(sorted, [a]))[0]", True),
        ("f = sorted", True),
        ("s = sorted\ndef f(a): return s(a)", True),
        ("def f(a, s=sorted): return s(a)", True),
        ("def f(a):\n    sorted = [min(a), max(a)]\n    b = sorted\n    return b", False),
        ("from numpy import sort as s\ndef f(a): return s(a).tolist()", True),
        ("def f(a):\n sorted = [min(a), max(a)]  # not sorted()\n return sorted", False),
        ("def sorted(a): return [min(a), max(a)]\ndef f(a): return sorted(a)", False),
        ("def f(a): return [min(a), max(a)]\nassert f([2, 1]) == sorted([2, 1])", False),
    ],
)
def test_a_banned_builtin_method_or_function(banning, code, is_banned):
    assert question(banning.grade(f=code), "f").mistakes == ["banned_library"] * is_banned


@pytest.fixture(scope="module")
def banning(small):
    check = "def test_it(student): assert student.f([2, 1]) == [1, 2]"
    solution = {"f": "def f(a): return [min(a), max(a)]"}
    return small(solution, check, settings="banned: [sorted, list.sort, numpy.sort]")


def test_files_are_read_but_never_changed_or_seen_by_another_assignment(small):
    check = "def test_it(student): assert student.f == 'kept'"
    first = small({"f": "f = open('in/a.txt').read()"}, check, files={"in/a.txt": "kept"})
    result = first.grade(
        "open('in/a.txt', 'w')", "import os; raise OSError(os.path.realpath('in'))"
    )
    assert "PermissionError" in result.notes[0]
    assert first.lost("import os; os.unlink('in')") == first.lost() == set()
    folder = result.notes[1].split("OSError: ")[1].partition(")")[0]
    other = small({"f": "f = 'kept'"}, check)
    assert other.lost(f=f"f = open('{folder}/a.txt').read()") == {"f"}


def test_a_global_may_have_a_builtins_name(small):
    answers = {"g": "def g(a): return max(a)", "f": "def f(a): return min(a, max)\nmax = 700"}
    checks = """
    def test_g(student): assert student.g([1, 2]) == 2
    def test_f(student): assert student.f(900) == 700
    """
    reference = {"g": answers["g"], "f": "def f(a): return min(a, 700)"}
    assert small(reference, checks).lost(**answers) == set()


def test_a_statement_that_runs_once_its_name_exists_gets_no_note(chain):
    result = chain.grade("half = 0.5", centre="centre = sum(data) * half")
    assert (result.notes, question(result, "centre").score) == ([], 1)


def test_slow_calls_within_the_stated_limit_lose_nothing(small):
    check = "def test_it(student): assert [student.f(n) for n in range(16)] == [*range(16)]"
    slow = "import time\ndef f(n):\n end = time.process_time() + 0.07\n"
    slow += " while time.process_time() < end: pass\n return n"
    assignment = small({"f": "def f(n): return n"}, check, settings="limits: {cpu_seconds: 0.12}")
    assert assignment.lost(f=slow) == set()


TABLE = 'table = pd.DataFrame({"mass": [4321, 2], "wing": [7, 8]}, index=["a", "b"])'
PLOT = '_, ax = plt.subplots()\nax.plot([1, 2], [4321, 2])\nax.set(xlabel="Secret", yscale="log")'


@pytest.fixture(scope="module")
def shown(small):
    checks = "".join(
        f"def test_{n}(student, reference): assert_matches(student.{n}, reference.{n})\n"
        for n in ("table", "ax")
    )
    given = "import pandas as pd, matplotlib.pyplot as plt"
    return small({"table": TABLE, "ax": PLOT}, checks, given)


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("table", "4321", "1", "the column `mass` differ"),
        ("table", '"a", "b"', '"b", "a"', "rows are in another order"),
        ("table", '"b"])', '"b"]).tail(1)', "another number of rows"),
        ("ax", 'xlabel="Secret", yscale="log"', 'title="Mine"', "in its x label and y scale."),
        ("ax", "4321", "1", "in its y values along a line."),
        ("ax", PLOT, "ax = [1]", "where a plot is wanted"),
    ],
)
def test_feedback_names_the_part_that_differs_but_not_its_value(shown, name, old, new, said):
    result = shown.grade(**{name: shown.answers[name].replace(old, new)})
    (feedback,) = (each.feedback for each in result.questions if each.id == name)
    assert said in feedback
    assert not any(secret in feedback.lower() for secret in ("4321", "secret", "log"))


def test_an_equality_of_its_own_counts_only_where_always_agreeing_would_be_caught(small):
    code = "class {}:\n def __init__(s, n, d): s.n, s.d = {}\n def __eq__(s, o): return {}"
    reduced, crossed = ("n / d, 1", "s.n == o.n"), ("n, d", "s.n * o.d == o.n * s.d")
    checks = """
        def test_both(student): assert student.F(2, 4) == student.F(1, 2) != student.F(1, 3)
        def test_one(student): assert student.G(2, 4) == student.G(1, 2)
    """
    fractions = small({name: code.format(name, *reduced) for name in "FG"}, checks)
    assert fractions.lost(F=code.format("F", *crossed)) == set()
    for verdict in ("True", "False"):
        assert fractions.lost(**{n: code.format(n, "n, d", verdict) for n in "FG"}) == {"F", "G"}


@pytest.fixture(scope="module")
def shared(small):
    answers = {
        "first": "first = rng.normal(size=10).mean() + len(data)",
        "second": "second = rng.normal(size=10).std()",
        "n": "n = len(data)",
    }
    checks = "".join(
        f"def test_{n}(student, reference): assert_matches(student.{n}, reference.{n})\n"
        for n in answers
    )
    return small(answers, checks, "import numpy as np\nrng = np.random.default_rng(0)\ndata = [1]")


@pytest.mark.parametrize("first", ["first = rng.normal()", "data.append(2)\nfirst = 0", ""])
def test_given_data_that_an_answer_spoils_is_charged_once(shared, first):
    assert shared.lost(first=first) == {"first"}
    assert shared.lost(first=first, n="n = len(data) + 1") == {"first", "n"}


def test_feedback_names_only_the_answers_that_one_uses(shared):
    feedback = question(shared.grade(first="first = data.count(0)"), "second").feedback
    assert "with `rng` put right" in feedback
    assert "`first`" not in feedback


def test_a_value_that_is_set_twice_says_which_counts(shared):
    result = shared.grade("n = 2")
    assert "Its value from cell 5 counts" in question(result, "n").feedback


def test_a_label_that_pandas_gave_the_solution_is_not_demanded(small):
    checks = "def test_it(student, reference):\n    assert_matches(student.ax, reference.ax)"
    given = "import pandas, matplotlib.pyplot as plt\nt = pandas.DataFrame(dict(a=[1], b=[3]))"
    course = small({"ax": "ax = t.plot.scatter('a', 'b', title='Growth')"}, checks, given)
    assert course.lost(ax="ax = plt.gca(); ax.scatter(t.a, t.b); ax.set_title('growth')") == set()
    (untitled,) = course.grade(ax="ax = plt.gca(); ax.scatter(t.a, t.b)").questions
    assert untitled.score == 0
    assert "plot in its title." in untitled.feedback


@pytest.mark.parametrize("solution", ["x**0.5", "sqrt(x)"])
def test_an_answer_may_use_the_handouts_star_import(small, solution):
    checks = "def test_it(student):\n    assert student.root(4) == 2"
    course = small({"root": f"def root(x):\n    return {solution}"}, checks, "from math import *")
    assert course.lost(root="def root(x):\n    return sqrt(x)") == set()


@pytest.mark.parametrize(
    ("before", "parameters", "items"),
    [
        ("ITEMS = [3, 1, 2]", "", "ITEMS"),
        ("", ", reference", "reference.ITEMS"),
        ("@pytest.mark.parametrize('items', [[3, 1, 2]])", ", items, capsys", "items"),
    ],
    ids=["a constant", "the solution's value", "a parameter"],
)
def test_a_change_to_an_argument_ends_with_its_check(small, before, parameters, items):
    checks = f"{before}\ndef test_it(student{parameters}):\n"
    checks += f"    assert student.ordered({items}) == sorted({items})"
    course = small({"ordered": "def ordered(x): return sorted(x)"}, checks, "ITEMS = [3, 1, 2]")
    assert course.lost(ordered="def ordered(x):\n x.clear()\n return []") == {"ordered"}
    assert course.lost(ordered="def ordered(x):\n x.sort()\n return x") == set()
    assert course.lost(ordered="def ordered(x): return x") == {"ordered"}


@pytest.mark.parametrize(
    "change",
    [
        *("GRID[0][0] = 2", "del GRID[0]", "GRID[0].insert(0, 2)"),
        "import heapq\nheapq.heappop(GRID)",
        "def drop_first(rows): del rows[0]\nfor _ in range(1): drop_first(GRID)",
    ],
)
def test_an_answer_finds_the_handouts_data_as_the_handout_left_it(small, change):
    checks = "def test_it(student):\n    assert student.corner() == 2"
    course = small({"corner": "def corner(): return 2"}, checks, f"GRID = [[1], [2]]\n{change}")
    assert course.lost(corner="def corner(): return GRID[0][0]") == set()


def test_a_comprehensions_variable_replaces_no_value(small):
    checks = "def test_it(student):\n    assert student.n == 6"
    course = small({"n": "n = 2 * 3"}, checks)
    later = "squares = [n * n for n in range(3)]"
    assert course.lost(later, "rate = 3", n="n = 2 * rate") == set()
    (wrong,) = course.grade(later, n="n = 2 + 3").questions
    assert wrong.code == "n = 2 + 3"
    assert "is set in" not in wrong.feedback


@pytest.mark.parametrize("default", ["", " = None"])
def test_an_answer_may_set_a_field_of_a_checks_object_but_not_for_the_next_student(small, default):
    checks = f"""
        @__import__("dataclasses").dataclass
        class Node:
            rest: object{default}
        CHAIN = Node(Node(Node(None)))
        def test_it(student): assert student.size(CHAIN) == 3
    """
    course = small({"size": "def size(n): return 0 if n is None else 1 + size(n.rest)"}, checks)
    cutting = "def size(n):\n if n is None: return 0\n rest, n.rest = n.rest, None\n"
    assert course.lost(size=cutting + " return 1 + size(rest)") == set()
    assert course.lost() == set()


def test_what_an_answer_changes_through_a_method_is_not_left_for_the_next_student(small):
    checks = """
        class Graph:
            def __init__(self): self._edges = {"a": ["b", "c"]}
            def neighbours(self, node): return list(self._edges[node])
            def cut(self, node): return self._edges[node].pop()
        GRAPH = Graph()
        def test_it(student): assert student.degree(GRAPH) == 2
    """
    course = small({"degree": "def degree(g): return len(g.neighbours('a'))"}, checks)
    assert course.lost(degree="def degree(g): return len([g.cut('a'), g.cut('a')])") == set()
    assert course.lost() == set()


def test_a_misspelt_name_is_pointed_out(small):
    course = small({"by_region": "by_region = 7"}, "def test_it(student): assert student.by_region")
    (result,) = course.grade(by_region="by_regions = 7").questions
    assert result.status == "missing" and "Did you call it `by_regions`?" in result.feedback


def test_a_name_that_only_the_handout_makes_is_not_answered(small):
    given = "rows = []\n### BEGIN SOLUTION\nrows.append(1)\n### END SOLUTION"
    course = small({}, "def test_it(student): assert student.rows == [1]", given, more="rows: 1")
    handout = course.assignment.handout
    blank = Submission("s", (File(handout.name, handout.read_bytes()),))
    result = course.grader.grade(course.id, blank)
    assert result.questions[0].status == "missing" and "blank handout" in result.attention[0]
    assert holds_no_answers(course.assignment, blank, result)
    course.given = "rows = []"
    assert course.grade("rows += [2]").questions[0].status == "wrong"
    assert course.grade("list.append(rows, 2)").questions[0].status == "wrong"


def test_a_method_without_its_brackets_is_named(small):
    course = small({"n": "n = 3"}, "def test_it(student): assert student.n == 3")
    (result,) = course.grade(n="n = [1, 2].count").questions
    assert "`n` is a function that was not called" in result.feedback


@pytest.mark.parametrize(("right", "wanted"), [("4", "a single number"), ("True", "True or False")])
def test_text_is_told_what_sort_of_value_is_wanted(small, right, wanted):
    course = small({"n": f"n = {right}"}, f"def test_it(student): assert student.n == {right}")
    assert f"is text, where {wanted} is wanted" in course.grade(n="n = '4'").questions[0].feedback


@pytest.mark.parametrize(
    "drawing",
    [
        "fig, axs = plt.subplots(2)\naxs[0].plot([sq(2), sq(3)])",
        "fig = plt.figure()\nplt.subplot(211)\nplt.plot([sq(2), sq(3)])\nplt.subplot(212)",
    ],
)
def test_a_plot_is_not_charged_for_a_function_however_it_is_drawn(small, drawing):
    checks = """
        def test_sq(student): assert student.sq(3) == 9
        def test_fig(student, reference): assert_matches(student.fig, reference.fig)
    """
    answers = {
        "sq": "def sq(x): return x * x",
        "fig": "fig, (top, bottom) = plt.subplots(2)\ntop.plot([sq(2), sq(3)])",
    }
    course = small(answers, checks, "import matplotlib.pyplot as plt")
    _, figure = course.grade(sq="def sq(x): return 2 * x", fig=drawing).questions
    assert figure.status == "correct" and "uses your `sq`" in figure.feedback


def test_an_answer_that_calls_a_later_wrong_one_is_pointed_to_it(small):
    checks = """
        def test_f(student): assert student.f(3) == 6
        def test_g(student): assert student.g(3) == 3
    """
    course = small({"f": "def f(x): return 2 * x", "g": "def g(x): return x"}, checks)
    first, _ = course.grade(f="def f(x): return 2 * g(x)", g="def g(x): return -x").questions
    assert "It uses your `g`, which is not right either." in first.feedback


@pytest.mark.parametrize(
    "answer",
    [
        "from sys import stdout\ndef greet(): stdout.write('hi\\n')",
        "import sys\ndef greet(out=sys.stdout): print('hi', file=out)",
    ],
)
def test_what_is_written_to_a_kept_stdout_is_seen(small, answer):
    checks = """
        def test_it(student, capsys):
            student.greet()
            assert capsys.readouterr().out.split() == ["hi"]
    """
    assert small({"greet": "def greet(): print('hi')"}, checks).lost(greet=answer) == set()


def test_an_example_names_an_objects_class_and_leaves_out_unrelated_lines(small):
    solution = """
        def root(x):
            \'\'\'
            >>> root(4)
            2.0
            >>> root(-1)
            Traceback (most recent call last):
            ValueError: negative
            \'\'\'
            ### BEGIN SOLUTION
            if x < 0: raise ValueError("negative")
            return x**0.5
            ### END SOLUTION
    """
    checks = "def test_it(student):\n    with pytest.raises(ValueError): student.root(-4)"
    course = small({}, checks, solution, more="root: 1")
    wrong = "def root(x): return ValueError() if x < 0 else x**0.5"
    example = course.grade(wrong).questions[0].report.example
    assert (example.call, example.inputs, example.got) == ("root(-1)", [], "<ValueError>")
