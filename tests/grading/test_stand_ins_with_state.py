"""The reference stands in for functions that draw, read variables or use files."""

import pytest

from tests.grading.test_values_in_steps import checks_of, lost

GIVEN = "import random\nimport numpy as np\nrng = np.random.default_rng(1)\nrate = 2\ncount = 0"


def on(name, argument):
    calls = (f"{side}.{name}({argument})" for side in ("student", "reference"))
    return f"def test_{name}(student, reference): assert_matches({', '.join(calls)})\n"


@pytest.mark.parametrize(
    "draw", ["rng.integers(0, {})", "np.random.randint(0, {})", "random.randrange({})"]
)
def test_a_function_that_draws_gives_the_students_own_draws(small, draw):
    flips = f"def flips(n): return np.array([{draw} for _ in range(n)])"
    answers = {
        "flips": flips.format(2),
        "share": "def share(n): return np.mean([flips(1)[0] for _ in range(n)])",
        "first": "np.random.seed(3)\nrandom.seed(3)\nfirst = flips(40)",
        "second": f"second = flips(40) + {draw.format(1000)}",
    }
    checks = (
        "def test_flips(student): assert abs(student.flips(2000).mean() - 0.5) < 0.1\n"
        "def test_share(student): assert abs(student.share(100) - 0.5) < 0.25\n"
    ) + checks_of(["first", "second"])
    coins = small(answers, checks, GIVEN, has_prose=True, public={"flips": [(0,)]})

    for _ in range(2):
        assert lost(coins, flips=flips.format(1)) == {"flips"}
    assert lost(coins, flips="") == {"flips"}
    assert lost(coins, flips="", first=answers["first"] + "[::-1]") == {"flips", "first"}


@pytest.mark.parametrize("public", [None, {"scale": [(1.0,), (2.0,)]}])
def test_a_function_reads_a_variable_as_it_is_at_each_call(small, public):
    answers = {
        "scale": "def scale(x): return x * rate",
        "low": "low = scale(10.0)",
        "high": "rate = 5\nhigh = scale(10.0)",
    }
    checks = on("scale", 3.0) + checks_of(["low", "high"])
    rates = small(answers, checks, GIVEN, has_prose=True, public=public)
    wrong = "def scale(x): return x + rate"

    assert lost(rates, scale=wrong) == {"scale"}
    assert lost(rates, scale=wrong, high="rate = 4\nhigh = scale(10.0)") == {"scale", "high"}


def test_what_a_function_does_to_a_variable_reaches_the_notebook(small):
    halve = "def halve(n):\n    global count\n    count += {}\n    return n // {}"
    answers = {
        "halve": halve.format(1, 2),
        "steps": "n, count = 100, 0\nwhile n: n = halve(n)\nsteps = count",
    }
    checks = on("halve", 9) + checks_of(["steps"])
    counting = small(answers, checks, GIVEN, has_prose=True, public={"halve": [(4,)]})

    assert lost(counting, halve=halve.format(2, 3)) == {"halve"}


def test_a_function_reads_each_students_own_file(small):
    answers = {
        "size": "def size(path): return len(open(path).read())",
        "long": "with open('own.txt', 'w') as file: file.write('abcd')\nlong = size('own.txt')",
    }
    checks = on("size", "'given.txt'") + checks_of(["long"])
    public, files = {"size": [("given.txt",)]}, {"given.txt": "ab"}
    sizes = small(answers, checks, files=files, has_prose=True, public=public)
    wrong = "def size(path): return len(path)"

    assert lost(sizes, size=wrong) == {"size"}
    assert lost(sizes, size=wrong, long=answers["long"].replace("abcd", "a")) == {"size", "long"}


def test_a_file_that_the_solution_writes_is_out_of_reach(small):
    answers = {
        "double": "def double(x): return 2 * x",
        "secret": "secret = double(61.7)\nnp.savetxt('out.txt', [secret])",
    }
    checks = on("double", 7.0) + checks_of(["secret"])
    saving = small(answers, checks, GIVEN, has_prose=True, public={"double": [(2.0,), (3.0,)]})

    for path in "out.txt", "../apart/out.txt":
        taken = f"secret = double({len(path)}) * 0 + float(np.loadtxt({path!r}))"
        assert lost(saving, double="def double(x): return 0", secret=taken) == {*answers}


def test_only_a_function_with_no_state_is_served_to_the_whole_class(small):
    given = f"{GIVEN}\nPRICES = [3, 4]\nlog = []"
    bodies = {
        "plain": "return x + rate",
        "looks_up": "out = []; out.append(PRICES[x]); return out",
        "logs": "log.append(x); return x",
        "draws": "return x + 0 * rng.normal()",
        "calls_one": "return draws(x)",
    }
    answers = {name: f"def {name}(x): {body}" for name, body in bodies.items()}
    checks = "".join(on(name, 1) for name in answers)
    mixed = small(answers, checks, given, public={name: [(0,)] for name in answers})

    assert mixed.suite.pure_functions.keys() == {"plain", "looks_up"}
