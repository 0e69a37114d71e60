"""The reference stands in for functions that draw, read variables or use files."""

import pytest

from tests.grading.test_values_in_steps import checks_of, graded, lost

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
    given = f"{GIVEN}\nPRICES = [3, 4]\nlog = []\nIDS = dict()"
    bodies = {
        "plain": "return x + rate",
        "looks_up": "out = []; out.append(PRICES[x]); return out",
        "logs": "log.append(x); return x",
        "draws": "return x + 0 * rng.normal()",
        "calls_one": "return draws(x)",
        "numbers": "return IDS.setdefault(x, len(IDS))",
    }
    answers = {name: f"def {name}(x): {body}" for name, body in bodies.items()}
    answers["counts"] = "def counts(x, seen=[]): seen.append(x); return x"
    checks = "".join(on(name, 1) for name in answers)
    mixed = small(answers, checks, given, public={name: [(0,)] for name in answers})

    assert mixed.suite.pure_functions.keys() == {"plain", "looks_up"}


def test_a_function_that_only_sets_a_variable_is_charged_once(small):
    setter = "def set_rate(p):\n    global rate\n    rate = p / {}\n    return p / {}"
    answers = {"set_rate": setter.format(100, 100), "cost": "set_rate(5)\ncost = 200 * rate"}
    costs = small(answers, on("set_rate", 3) + checks_of(["cost"]), GIVEN, has_prose=True)

    assert lost(costs, set_rate=setter.format(10, 10)) == {"set_rate"}


@pytest.mark.parametrize("given", ["", "share = 0"])
def test_a_function_that_reads_an_answer(small, given):
    answers = {
        "share": "share = 1 / 16",
        "interest": "def interest(x): return x * share",
        "grow": "def grow(x): return x + interest(x)",
    }
    checks = checks_of(["share"]) + on("interest", 3.0) + on("grow", 7.0)
    public = {"interest": [(32.0,), (48.0,)], "grow": [(32.0,), (48.0,)]}
    bank = small(answers, checks, given, has_prose=True, public=public)
    wrong = {"share": "share = 5", "interest": "def interest(x): return x / 2"}

    assert lost(bank, **wrong) == {"share", "interest"}
    *_, grow = graded(bank, **wrong, grow="def grow(x): return interest(1)")
    assert "`interest`" in grow.feedback and "0.0625" not in grow.feedback


def test_a_renamed_parameter_reaches_a_stand_in_that_serves_while_loading(small):
    answers = {"double": "def double(x): return 2 * x", "six": "six = double(3)"}
    checks = on("double", 7) + checks_of(["six"])
    doubling = small(answers, checks, has_prose=True, public={"double": [(1,), (2,)]})

    assert lost(doubling, double="def double(n): return n", six="six = double(n=3)") == {"double"}


def test_a_lent_object_or_class_reads_a_variable_that_the_handout_changes(small):
    meter = "class Meter:\n    n = 0\n    def tick(self): self.n += {} * rate"
    answers = {
        "Meter": meter.format(2),
        "first": "meter = Meter()\nmeter.tick()\nfirst = meter.n",
        "second": "rate = 5\nmeter.tick()\nsecond = meter.n",
    }
    checks = (
        "def test_meter(student):\n    m = student.Meter()\n    m.tick()\n    assert m.n == 10\n"
    )
    meters = small(answers, checks + checks_of(["first", "second"]), GIVEN, has_prose=True)
    idle = "meter = Meter()\nfirst = meter.n"

    assert lost(meters, Meter=meter.format(3)) == {"Meter"}
    for first in idle, "", "meter = Meter()\nfor i in 1, 2: meter.tick()\nfirst = meter.n":
        assert lost(meters, first=first) == {"first"}
    assert lost(meters, first=idle, second="meter.tick()\nsecond = meter.n") >= {"first", "second"}


def test_a_fault_is_followed_through_a_file_that_an_answer_writes(small):
    answers = {
        "keep": "def keep(path, text): open(path, 'w').write(text)",
        "word": "word = 'ab' * rate",
        "size": "keep('word.txt', word)\nsize = len(open('word.txt').read())",
        "last": "last = open('word.txt').read()[-1]",
    }
    checks = (
        "def test_keep(student, tmp_path):\n    student.keep(str(tmp_path / 'a'), 'x')\n"
        "    assert (tmp_path / 'a').read_text() == 'x'\n"
    ) + checks_of(["word", "size", "last"])
    words = small(answers, checks, GIVEN, has_prose=True)

    assert lost(words, word="word = 'abc'") == {"word"}
    for size in "", "keep('word.txt', 'xyz')\nsize = 3":
        assert lost(words, size=size) == {"size"}
        assert lost(words, size=size, last="last = open('word.txt').read()[0]") == {"size", "last"}
    for keep in "", "def keep(path, text): print(text, file=open(path, 'w'))":
        assert lost(words, keep=keep) == {"keep"}
