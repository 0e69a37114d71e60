"""Every accident from real courses, with the score that the work deserves."""

import copy
import json
import random
import re

import nbconvert
import nbformat
import pytest

from autograder.demo.notebooks import Writer, as_bytes, as_script, code_cell
from autograder.intake.submission import File, Submission
from tests.support import (
    COURSE,
    FULL,
    LOGISTIC,
    WRITER,
    WRITTEN,
    cell_of,
    lost,
    question,
    solved,
    submission,
)

BLANK = json.loads(LOGISTIC.handout.read_bytes())
SIGMOID = WRITER.solutions["sigmoid"]


def imports_cell(notebook):
    return next(cell for cell in notebook["cells"] if "import numpy" in cell["source"])


def duplicated(cells):
    cells += copy.deepcopy(cells)


def stubs_left_below(cells):
    cells += copy.deepcopy(BLANK["cells"])


def split(cells):
    at = cells.index(imports_cell({"cells": cells}))
    cells[at : at + 1] = [code_cell(line) for line in cells[at]["source"].split("\n")]


def reordered(cells):
    random.Random(1).shuffle(cells)


def all_but_answers_deleted(cells):
    cells[:] = [cell for cell in cells if "nbgrader" in cell["metadata"]]


def answer_turned_into_markdown(cells):
    cell_of({"cells": cells}, "log_loss")["cell_type"] = "markdown"


def prose_turned_into_code(cells):
    cells[0]["cell_type"] = "code"


def metadata_stripped(cells):
    for cell in cells:
        cell["metadata"] = {}
        del cell["id"]


def saved_as_lines_with_crlf(cells):
    for cell in cells:
        cell["source"] = cell["source"].replace("\n", "\r\n").splitlines(keepends=True)


@pytest.mark.parametrize(
    "edit",
    [
        *(duplicated, stubs_left_below, split, reordered, all_but_answers_deleted),
        *(answer_turned_into_markdown, prose_turned_into_code, metadata_stripped),
        saved_as_lines_with_crlf,
    ],
)
def test_an_edited_notebook_keeps_its_marks(grade, edit):
    notebook = solved()
    edit(notebook["cells"])
    result = grade(notebook)
    assert result.score == FULL
    assert result.written.startswith(WRITTEN)


@pytest.mark.parametrize("minor", range(6))
def test_any_kernel_and_minor_format(grade, minor):
    kernel = {"kernelspec": {"name": "conda-env-ml-py"}, "colab": {"provenance": []}}
    result = grade(solved() | {"nbformat_minor": minor, "metadata": kernel}, "logistic (1).ipynb")
    assert (result.score, result.notes, result.attention) == (FULL, [], [])


def test_a_deleted_answer_costs_only_itself(grade):
    notebook = solved()
    notebook["cells"].remove(cell_of(notebook, "sigmoid"))
    result = grade(notebook)
    assert lost(result) == {"sigmoid"}
    assert question(result, "sigmoid").status == "missing"


def test_the_last_definition_wins(grade):
    assert lost(grade(solved("def predict(X, w, b, threshold=0.5): return 0"))) == {"predict"}
    assert lost(grade(solved(SIGMOID, sigmoid="def sigmoid(z): return z"))) == set()


@pytest.mark.parametrize(
    "later",
    [
        "sigmoid = sigmoid(0.3)",
        "del sigmoid",
        "loss_slope = 0.25",
        "n, p = 10, 0.3\nnp = n * p",
        "del np",
        "len = 5\nfor range in [1, 2]: float = 0",
        "np.seterr(all='raise')\nimport warnings\nwarnings.simplefilter('error')",
        "from sklearn.metrics import log_loss\nprint(log_loss([0, 1], [0.2, 0.7]))",
        "from scipy.stats import logistic\nprint(logistic.cdf(1), sigmoid(1))",
    ],
)
def test_an_experiment_never_replaces_an_answer(grader, grade, later):
    assert grade(solved(later)).score == FULL


def test_a_star_import_never_replaces_an_answer(grader):
    notebook = Writer(COURSE.assignment("naive_bayes")).notebook()
    notebook["cells"].append(code_cell("from numpy.random import *"))
    assert lost(grader.grade("naive_bayes", submission(notebook))) == set()


@pytest.mark.parametrize(
    "code",
    [
        "import absent, math\ndef sigmoid(z): return math.pi and expit(z)",
        "for _ in range(10**12): late.pi\nimport math as late\n"
        "sigmoid = lambda z: late and expit(z)",
        "@np.errstate(\n    all='ignore',\n)\ndef sigmoid(z): return expit(z)",
        "%prun -l 5 expit(1)\nsigmoid = expit",
        "from dataclasses import *\nfrom typing import ClassVar\n@dataclass\nclass Curve:\n"
        "    f: ClassVar[list] = [expit]\ndef sigmoid(z): return Curve().f[0](z)",
        "import pdb\nfrom tqdm import tqdm\ndef sigmoid(z):\n    pdb.set_trace()\n"
        "    for _ in tqdm([1]): return expit(z)",
        "def sigmoid(z):\n    import sklearn.mixture\n    return expit(z)",
    ],
)
@pytest.mark.parametrize("name", ["a.ipynb", "a.py"])
def test_unusual_but_sound_code(grade, code, name):
    notebook = solved(sigmoid=code, first="from scipy.special import expit")
    assert grade(as_script(notebook) if name == "a.py" else notebook, name).score == FULL


def test_a_formula_built_up_from_its_stub(grade):
    code = 'loss_slope = ""\nloss_slope += "p  # the guess\\n - y"'
    assert grade(solved(loss_slope=code)).score == FULL


def test_a_constant_below_the_answer_that_needs_it(grade):
    predict = "def predict(X, w, b, threshold=HALF): return sigmoid(X @ w + b) >= threshold"
    assert grade(solved("HALF = 0.5", predict=predict)).score == FULL


def test_a_name_from_a_cell_of_the_handout_is_there(grade):
    assert grade(solved(sigmoid=SIGMOID + "\n    \nassert ASSIGNMENT and data")).notes == []


def test_colab_imports_cost_nothing(grade):
    notebook = solved()
    cell = imports_cell(notebook)
    cell["source"] = "from google.colab import drive\ndrive.mount('/content')\n" + cell["source"]
    result = grade(notebook)
    assert result.score == FULL
    assert "google.colab" in result.notes[0]


@pytest.mark.parametrize(
    "before",
    ["!pip install numpy\n", "%%time\n", "%%capture out\n", "%matplotlib inline\n", "np.exp?\n"],
)
def test_magics(grade, before):
    result = grade(
        solved("display(sigmoid(1))\n%time z = sigmoid(2)\nz + 1", sigmoid=before + SIGMOID)
    )
    assert (result.score, result.notes) == (FULL, [])


def colab_export(notebook):
    def exported(cell):
        text = cell["source"]
        if cell["cell_type"] == "markdown":
            return (
                f'"""{text}\n\\underline{{x}} \\xi"""'
                if "Written answer" not in text
                else f'"""{text}"""'
            )
        if text.startswith("%%"):
            banner = "# Commented out IPython magic to ensure Python compatibility.\n"
            return banner + re.sub("(?m)^", "# ", text)
        return text

    return "# -*- coding: utf-8 -*-\n" + "\n\n".join(map(exported, notebook["cells"]))


def nbconvert_export(notebook):
    return nbconvert.PythonExporter().from_notebook_node(nbformat.from_dict(notebook))[0]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("export", [as_script, colab_export, nbconvert_export])
@pytest.mark.parametrize(
    ("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")]
)
def test_an_exported_script(grade, export, newline, encoding):
    script = export(solved(sigmoid="%%time\n" + SIGMOID))
    result = grade(script.replace("\n", newline).encode(encoding), "logistic.py")
    assert (result.score, result.notes, result.written) == (FULL, [], WRITTEN)


@pytest.mark.parametrize(
    "broken",
    [
        "def predict(X, w, b)\n    return 1",
        "def predict(X):\n    return f(X",
        'def predict(X):\n    """Oh',
    ],
)
@pytest.mark.parametrize("name", ["logistic.ipynb", "logistic.py"])
def test_a_syntax_error_loses_one_cell_or_block(grade, broken, name):
    notebook = solved(predict=broken)
    result = grade(as_script(notebook) if name.endswith(".py") else notebook, name)
    assert lost(result) == {"predict"}
    assert "syntax error" in question(result, "predict").feedback


def test_the_blank_handout_earns_nothing_and_is_listed(grade):
    result = grade(BLANK)
    assert (result.status, result.score, result.written) == ("graded", 0, "")
    assert "blank" in result.attention[0]


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("a.ipynb", b"", "empty"),
        ("a.py", b" \r\n", "empty"),
        ("a.ipynb", b'{"cells": []}', "empty"),
        ("a.ipynb", as_bytes(solved())[:-200], "cut off"),
        ("a.ipynb", b'{"cells": ' + b"[" * 100_000, "damaged"),
        ("a.ipynb", b'{"cells": [1]}', "not a Jupyter notebook"),
        ("a.ipynb", b"%PDF-1.7", "PDF"),
        ("a.pdf", b"%PDF-1.7", "PDF"),
        ("a.ipynb", b"<!DOCTYPE html><html>", "not a notebook"),
        ("a.py", b"<!DOCTYPE html>\n<html>", "reads as Python"),
        ("a.py", b"x = 1\n" * 200_000, "more than"),
        ("a.ipynb", as_bytes(Writer(COURSE.assignment("sigmoid")).notebook()), "'sigmoid', not"),
        (
            "a.py",
            (
                as_script(Writer(COURSE.assignment("perceptron")).notebook()) + "\npredict = 1"
            ).encode(),
            "'perceptron', not",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_has_no_score(grade, name, data, said):
    result = grade(data, name)
    assert (result.status, result.score) == ("unreadable", None)
    assert said in result.attention[0]


@pytest.mark.parametrize(
    ("other", "score"),
    [
        (File("blank.ipynb", as_bytes(BLANK)), FULL),
        (File("export.py", as_script(solved()).encode()), FULL),
        (File("scratch.py", b"def sigmoid(z): return z"), FULL),
        (File("__main__.py", b"print(1)"), FULL),
        (File("print.pdf", b"%PDF"), FULL),
        (File("draft.ipynb", as_bytes(solved(predict=None))), None),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_several_files(grader, other, score):
    files = (other, File("work.ipynb", as_bytes(solved())))
    assert grader.grade("logistic", Submission("s1", files)).score == score


def test_a_module_handed_in_beside_the_notebook(grader):
    helpers = File(
        "my_helpers.py", b"import numpy as np\ndef sigmoid(z): return 1 / (1 + np.exp(-z))"
    )
    notebook = File("work.ipynb", as_bytes(solved(sigmoid="from my_helpers import sigmoid")))
    assert grader.grade("logistic", Submission("s1", (helpers, notebook))).score == FULL


def test_a_blank_beside_a_damaged_notebook_is_not_a_zero(grader):
    files = (File("blank.ipynb", as_bytes(BLANK)), File("work.ipynb", as_bytes(solved())[:900]))
    assert grader.grade("logistic", Submission("s1", files)).status == "unreadable"


FATAL = {
    "loop": "while True: pass",
    "stubborn_loop": "exec('while 1:\\n try:\\n  while 1: pass\\n except BaseException: pass')",
    "loop_in_c": "sum(range(10**13))",
    "recursion": "(lambda f: f(f))(lambda f: f(f))",
    "allocation": "np.ones((10**5, 10**5))",
    "growth": "[bytearray(10**7) for _ in range(10**6)]",
    "endless_prints": "while True: print('x' * 1000)",
    "sleep": "import time; time.sleep(10**6)",
    "deadlock": "import threading; threading.Event().wait()",
    "threads": "import threading as t; [t.Timer(99, print).start() for _ in range(999)]",
    "disk": "for i in range(10**6): open(f'{i}.txt', 'w').write('x' * 10**6)",
    "input": "input()",
    "exit": "exit()",
    "sys_exit": "import sys; sys.exit(0)",
    "os_exit": "import os; os._exit(0)",
    "segfault": "import ctypes; ctypes.string_at(0)",
    "interrupt": "raise KeyboardInterrupt",
    "closed_files": "import os; os.closerange(0, 99)",
}


@pytest.mark.parametrize("accident", FATAL.values(), ids=FATAL)
def test_an_accident_in_an_answer_costs_that_question(grade, accident):
    result = grade(solved(sigmoid=f"def sigmoid(z):\n    {accident}"))
    assert lost(result) == {"sigmoid"}
    assert question(result, "sigmoid").score == 0
    assert question(result, "sigmoid").mistakes


@pytest.mark.parametrize("accident", FATAL.values(), ids=FATAL)
def test_an_accident_at_the_top_level_is_skipped_and_noted(grade, accident):
    result = grade(solved(sigmoid=f"{accident}\n{SIGMOID}"))
    assert result.score == FULL
    assert len(result.notes) == 1


def test_many_small_writes_do_not_add_up_past_the_scratch_limit(grade):
    writes = [f"open('{number}', 'wb').write(bytes(2**21))" for number in range(200)]
    result = grade(solved(*writes, "import os\nassert len(os.listdir()) < 150"))
    assert (result.score, result.notes) == (FULL, [])


def test_many_top_level_accidents(grade):
    result = grade(solved(first="import os\n" + "os._exit(0)\n" * 300))
    assert result.score == FULL
    assert len(result.notes) <= 13


@pytest.mark.parametrize(
    "harmless",
    [
        "breakpoint()",
        "print(z)",
        "import time; time.sleep(0.1)",
        "np.log(np.zeros(1))",
        "open('log.txt', 'a').write('called')",
    ],
)
def test_a_harmless_habit_costs_nothing(grade, harmless):
    code = f"def sigmoid(z):\n    {harmless}\n    return 1 / (1 + np.exp(-z))"
    assert grade(solved(sigmoid=code)).score == FULL


def test_a_million_prints(grade):
    assert grade(solved("for i in range(10**6): print(i)")).score == FULL


def test_a_slow_answer_does_not_cost_its_callers(grade):
    slow = "def sigmoid(z):\n    sum(range(3 * 10**6))\n    return 1 / (1 + np.exp(-z))"
    caller = """
    def squared_error(X, y, w, b):
        return [np.mean((sigmoid(X @ w + b) - y) ** 2) for _ in range(40)][0]
    """
    assert grade(solved(sigmoid=slow, squared_error=caller)).score == FULL


def test_an_answer_that_spoils_its_process_costs_only_itself(grade):
    spoiler = "def log_loss_gradient(*args):\n    np.mean = np.exp = None"
    assert lost(grade(solved(log_loss_gradient=spoiler))) == {"log_loss_gradient"}


def test_a_loop_in_one_special_case_keeps_the_other_checks(grade):
    code = "def sigmoid(z):\n    while np.max(z) > 700: pass\n    return 1 / (1 + np.exp(-z))"
    assert (
        question(grade(solved(sigmoid=code)), "sigmoid").score == 0.8 * LOGISTIC.points["sigmoid"]
    )


@pytest.mark.parametrize(
    "value",
    [
        *("None", "np.nan", "np.zeros((2, 3, 4))", "np.zeros(10**7)"),
        *("'\\0\\ud800'", "'<script>alert(1)</script>'", "'=1+1'", "10**5000", "1j", "print"),
        *(
            "(lambda a: a.append(a) or a)([])",
            "{(1, 2): {3}}",
            "np.empty((0, 10**9))",
        ),
        *("[[1], [2, 3]]", "np.array(['a'])", "np.array([None])", "()", "np.datetime64('2020')"),
    ],
)
@pytest.mark.parametrize("name", ["log_loss", "gradient_descent", "nonconvex_witness"])
def test_an_odd_value_costs_its_question(grade, name, value):
    result = grade(solved(**{name: f"def {name}(*args):\n    return {value}"}))
    assert lost(result) == {name}
    assert question(result, name).score == 0


@pytest.mark.parametrize(
    ("name", "value"), [("gradient_descent", "list(range(10**6))"), ("log_loss", "iter(int, 1)")]
)
def test_a_value_that_takes_long_to_copy_costs_its_question(grade, name, value):
    test_an_odd_value_costs_its_question(grade, name, value)


def test_nul_bytes_in_the_source(grade):
    assert grade(solved(sigmoid=SIGMOID + "  # \0 \ud800")).score == FULL


def test_a_written_answer_without_its_heading_goes_to_the_ta(grade):
    notebook = solved()
    cell_of(notebook, "written")["source"] = WRITTEN
    result = grade(notebook)
    assert (result.score, result.written) == (FULL, None)
    assert "heading" in result.attention[0]


def test_a_written_answer_in_cells_of_its_own(grade):
    notebook = WRITER.notebook()
    at = notebook["cells"].index(cell_of(notebook, "written")) + 1
    notebook["cells"][at:at] = [
        {"cell_type": "markdown", "source": text} for text in ("# One", "Two")
    ]
    assert grade(notebook).written.split() == ["#", "One", "Two"]


@pytest.mark.parametrize(
    "cell",
    [{"cell_type": "markdown", "source": "I think it is convex."}, code_cell('answer = "Convex."')],
)
def test_words_that_may_be_the_written_answer_are_never_a_blank(grade, cell):
    notebook = WRITER.notebook()
    at = notebook["cells"].index(cell_of(notebook, "written"))
    notebook["cells"].insert(at + (cell["cell_type"] == "code"), cell)
    assert grade(notebook).by_hand["written"].key != ""


LOOPED = "def sigmoid(z):\n  for _ in range(2):\n    z = -np.asarray(z)\n{}return helper(z)"
HELPER = "def helper(z): return np.exp(-np.logaddexp(0, {}z))"


@pytest.mark.parametrize(("indent", "sign"), [(4, "-"), (2, "")], ids=["indentation", "a helper"])
def test_a_draft_that_differs_slightly_is_never_graded_in_place_of_the_work(grader, indent, sign):
    draft = solved(HELPER.format(sign), sigmoid=LOOPED.format(" " * indent))
    work = solved(HELPER.format("-"), sigmoid=LOOPED.format("  "))
    files = (File("draft.ipynb", as_bytes(draft)), File("work.ipynb", as_bytes(work)))
    assert "different answers" in grader.grade("logistic", Submission("s1", files)).attention[0]
