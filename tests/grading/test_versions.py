"""What passes on a student's computer earns full marks here, or is held."""

import re
import sys
import tomllib
from importlib import metadata
from importlib.util import find_spec

import msgspec
import pytest

from classkit.versions import DROPPED, INSTALLABLE, LIBRARIES, OLDEST_PYTHON
from tests.support import COURSE, lost, question, solved

BODY = "    return np.exp(-np.logaddexp(0, -np.asarray(z, float)))\n"
ABSENT = next(name for name in ("numba", "jax", "xarray", "cvxopt") if not find_spec(name))


def sigmoid(inside="pass", above=""):
    return f"{above}\ndef sigmoid(z):\n    {inside}\n{BODY}"


def test_the_kit_knows_what_every_install_pins():
    project = tomllib.loads((COURSE.root / "pyproject.toml").read_text())["project"]
    assert project["requires-python"] == ">={}.{}".format(*OLDEST_PYTHON)
    for module, series in LIBRARIES.items():
        assert f"{INSTALLABLE[module]}=={series}.*" in project["dependencies"]
        assert metadata.version(INSTALLABLE[module]).startswith(f"{series}.")


@pytest.mark.parametrize("name", DROPPED)
@pytest.mark.filterwarnings("ignore")
def test_a_name_listed_as_dropped_is_gone(name):
    scope = {}
    exec("import numpy, scipy.linalg, scipy.integrate", scope)
    with pytest.raises(AttributeError):
        eval(name.replace("ndarray", "ones(1)"), scope)


WORKS = {
    "a column's square as a float": sigmoid("w = np.ones((3, 1)); float(w.T @ w)"),
    "nested quotes": sigmoid('d = {"k": 1}; print(f"{d["k"]}")') + 'print(f"{"done"}")',
    "type parameters": sigmoid(above="type Z = float").replace("sigmoid(z)", "sigmoid[T](z: T)"),
    "a newer print beside it": sigmoid() + 'print(t"{sigmoid(0)}")',
    "newer functions": sigmoid(
        "assert [*batched('abc', 2)][1] == ('c',) and math.sumprod([2], [3]) == math.fma(2, 2, 2)",
        "import math\nfrom itertools import batched",
    ),
    "chained assignment": sigmoid(
        "t = pd.DataFrame({'a': [1]}); t['a'][0] = 2; assert t.a[0] == 2", "import pandas as pd"
    ),
    "a bar by hand": sigmoid(
        "with tqdm(total=2) as bar: bar.update(2); bar.set_description('a'); "
        "bar.set_postfix(a=1); tqdm.write('b'); assert bar.n == 2",
        "from tqdm import tqdm",
    ),
    "a notebook's bar": sigmoid(
        "[*tqdm.notebook.tqdm([1]), *trange(2), *auto([1], leave=False), *tenumerate('a')]",
        "import tqdm.notebook\nfrom tqdm.notebook import trange\n"
        "from tqdm.auto import tqdm as auto\nfrom tqdm.contrib import tenumerate",
    ),
    "pylab": "%pylab inline\ndef sigmoid(z): return exp(-logaddexp(0, -asarray(z, float)))",
    "an optional library": sigmoid(
        "numba", f"try:\n    import {ABSENT} as numba\nexcept ImportError:\n    numba = None"
    ),
    "an unused library": sigmoid(above=f"import {ABSENT}\nfrom google.colab import drive"),
}


@pytest.mark.parametrize("case", WORKS)
def test_work_from_colab_earns_full_marks(grade, case):
    assert lost(grade(solved(sigmoid=WORKS[case]))) == set()


@pytest.mark.parametrize(
    "answer",
    [
        "import helpers\ndef sigmoid(z): return helpers.sigmoid(z)",
        "from helpers import sigmoid",
        "%run helpers.py",
    ],
)
def test_a_helper_that_the_notebook_writes_can_be_imported(grade, answer):
    helper = "%%writefile helpers.py\nimport numpy as np\n" + sigmoid()
    assert lost(grade(solved(first=helper, sigmoid=answer))) == set()


def test_colabs_export_keeps_its_magics(grade):
    note = "# Commented out IPython magic to ensure Python compatibility.\n"
    script = (
        f"{note}# %pylab inline\n\n{note}# %%writefile helpers.py\n# ZERO = 0\n\nimport helpers\n"
        "def sigmoid(z): return exp(-logaddexp(helpers.ZERO, -asarray(z, float)))\n"
    )
    assert question(grade(script, "logistic.py"), "sigmoid").status == "correct"


def test_formulas_in_latex_and_sympy(grade):
    slope = (
        "import sympy as sp\ny, p = sp.symbols('y p')\n"
        "loss_slope = sp.expand(p * (1 - y) - y * (1 - p))"
    )
    loss = r'loss_one_line = "$\ell = -\left[ylogp + \frac{2-2y}{2} \log(1-p)\right]$"'
    result = grade(solved(loss_one_line=loss, loss_slope=slope))
    assert lost(result) == set()
    assert question(result, "loss_one_line").report.formula.startswith("-(y * log(p) + ")
    assert lost(grade(solved(loss_slope=f"{slope} + 1"))) == {"loss_slope"}


HELD = {
    "imported above": (sigmoid("lib.f(z)", f"import {ABSENT} as lib"), f"pip install {ABSENT}`"),
    "imported inside": (sigmoid(f"import {ABSENT}.core"), f"pip install {ABSENT}`"),
    "second in a list": (sigmoid(f"import math, {ABSENT}"), f"pip install {ABSENT}`"),
    "a decorator": (sigmoid(above=f"from {ABSENT} import njit\n@njit"), f"pip install {ABSENT}`"),
    "a star": (sigmoid("njit(z)", f"from {ABSENT} import *"), f"pip install {ABSENT}`"),
    "a dropped name": (sigmoid("np.product([1])"), "`np.prod`"),
    "a builtin's old alias": (sigmoid("np.zeros(1, np.int)"), "`int`"),
    "in a constant": (sigmoid("BIG", "BIG = np.Inf"), "`np.inf`"),
    "imported by name": (sigmoid("pi", "from numpy import NaN, pi"), "`np.nan`"),
    "a dropped method": (sigmoid("np.ones(2).ptp()"), "`np.ptp(array)`"),
    "on a rare input": (sigmoid("if np.max(z) > 100: np.Inf"), "`np.inf`"),
}
if sys.version_info < (3, 14):
    HELD["newer syntax"] = (sigmoid('t"{z}"'), "Python 3.14")


@pytest.mark.parametrize("case", HELD)
def test_what_the_grader_cannot_run_is_held(grade, case):
    code, remedy = HELD[case]
    result = grade(solved(sigmoid=code))
    held = question(result, "sigmoid")
    assert lost(result) == {"sigmoid"}
    assert (held.status, held.mistakes, held.report.checks) == ("held", [], [])
    assert "not a zero" in held.feedback
    assert result.attention == [held.hold] and remedy in held.hold


WRONG = "def sigmoid(z):\n    {}\n    return z"
NOT_HELD = {
    "a made-up library": sigmoid("import numpyy"),
    "a made-up name": sigmoid("np.Infinite"),
    "a typo": sigmoid("print(z"),
    "a banned library": sigmoid("from sklearn.absent import expit"),
    "a forged error": sigmoid(f"raise ModuleNotFoundError(\"No module named '{ABSENT}'\")"),
    "an unused import": f"import {ABSENT}\n" + WRONG.format("pass"),
    "a branch that never runs": WRONG.format(f"if z is None: import {ABSENT}; np.Inf"),
    "a typo before it": sigmoid("zz + np.Inf"),
    "a replaced definition": sigmoid("np.Inf") + WRONG.format("pass"),
    "no answer": f"import {ABSENT}\nnp.Inf",
}


@pytest.mark.parametrize("case", NOT_HELD)
def test_the_students_own_fault_is_not_held(grade, case):
    result = grade(solved(sigmoid=NOT_HELD[case]))
    assert "sigmoid" in lost(result)
    assert not any(each.hold for each in result.questions)
    assert ["`numpyy`" in line for line in result.attention] == [True] * (
        "numpyy" in NOT_HELD[case]
    )


def test_a_hold_says_nothing_that_the_answer_said(grade):
    code = sigmoid("if np.max(z) > 100: raise AttributeError(f'Inf secret{np.max(z)}'); np.Inf")
    result = grade(solved(sigmoid=code))
    assert question(result, "sigmoid").status == "held"
    assert not re.search(rb"secret\d", msgspec.json.encode(result))


def test_values_and_classes_are_held_too(small):
    course = small(
        {"total": "total = 6", "Box": "class Box:\n    def size(self): return 6"},
        """
        @pytest.mark.question("total")
        def test_total(student, reference):
            "Is right"
            assert_matches(student.total, reference.total)

        @pytest.mark.question("Box")
        def test_box(student):
            "Has a size"
            assert student.Box().size() == 6
        """,
        given="import numpy as np",
    )
    result = course.grade(
        total="total = 0\ntotal += np.product([2, 3])",
        Box="class Box:\n    def size(self): return np.product([2, 3])",
    )
    assert [each.status for each in result.questions] == ["held", "held"]
