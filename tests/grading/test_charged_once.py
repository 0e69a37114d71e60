"""An earlier fault is charged once; a banned library costs only the answer that calls it."""

import pytest

from tests.support import FULL, lost, question, solved

WRONG_SIGMOID = "def sigmoid(t, clip=30):\n    return 1 / (1 + np.exp(t))"


@pytest.mark.parametrize("sigmoid", [WRONG_SIGMOID, None, "def sigmoid(z): return"])
def test_later_answers_lose_nothing_and_say_so(grade, sigmoid):
    result = grade(solved(sigmoid=sigmoid))
    assert lost(result) == {"sigmoid"}
    assert "standing in" in question(result, "squared_error").feedback


@pytest.mark.parametrize(
    ("before", "call"),
    [
        ("alias = sigmoid", "alias(X @ w + b)"),
        ("each = np.vectorize(sigmoid)", "each(X @ w + b)"),
        ("def helper(z, f=sigmoid): return f(z)", "helper(X @ w + b)"),
        ("", "sigmoid(t=X @ w + b, clip=9)"),
        ("", "sigmoid(X @ w + b, 9)"),
        ("", "np.array([sigmoid(row @ w + b) for row in X])"),
        ("", "sigmoid(list(X @ w + b))"),
    ],
)
@pytest.mark.parametrize("sigmoid", [WRONG_SIGMOID])
def test_however_the_earlier_answer_is_called(grade, sigmoid, before, call):
    code = f"{before}\ndef squared_error(X, y, w, b):\n    return np.mean(({call} - y) ** 2)"
    assert lost(grade(solved(sigmoid=sigmoid, squared_error=code))) == {"sigmoid"}


@pytest.mark.parametrize(
    "sigmoid",
    [
        None,
        "@np.vectorize\ndef sigmoid(z): return z",
        "def logged(f): return lambda z: f(z)\n@logged\ndef sigmoid(z): return z",
    ],
)
def test_an_alias_of_a_missing_or_decorated_answer(grade, sigmoid):
    code = "each = np.vectorize(sigmoid)\ndef squared_error(X, y, w, b):\n    "
    code += "return np.mean((each(X @ w + b) - y) ** 2)"
    assert lost(grade(solved(sigmoid=sigmoid, squared_error=code))) == {"sigmoid"}


@pytest.mark.parametrize("style", ["p.tolist()", "p[:, None] if p.ndim == 1 else p"])
def test_an_accepted_style_does_not_cost_a_later_answer(grade, style):
    sigmoid = f"def sigmoid(z):\n    p = np.asarray(1 / (1 + np.exp(-z)))\n    return {style}"
    caller = "def squared_error(X, y, w, b): return np.mean((1 - sigmoid(-X @ w - b) - y) ** 2)"
    assert grade(solved(sigmoid=sigmoid, squared_error=caller)).score == FULL


def test_its_own_fault_is_still_charged_and_named(grade):
    summed = "def squared_error(X, y, w, b):\n    return np.sum((sigmoid(X @ w + b) - y) ** 2)"
    alone = question(grade(solved(squared_error=summed)), "squared_error")
    both = question(grade(solved(sigmoid=WRONG_SIGMOID, squared_error=summed)), "squared_error")
    assert (both.score, both.mistakes) == (alone.score, alone.mistakes)
    assert alone.mistakes


def test_an_answer_that_makes_up_for_one_fault_and_suffers_another(grade):
    result = grade(
        solved(
            sigmoid=WRONG_SIGMOID,
            log_loss="def log_loss(X, y, w, b, l2=0.0): return 0.0",
            gradient_descent="""
            def gradient_descent(X, y, w, b, rate, steps, l2=0.0):
                history = []
                for _ in range(steps):
                    error = 1 - sigmoid(X @ w + b) - y
                    w, b = w - rate * (X.T @ error + l2 * w) / len(y), b - rate * error.mean()
                    history.append(log_loss(X, y, w, b, l2))
                return w, b, history
            """,
        )
    )
    assert lost(result) == {"sigmoid", "log_loss"}


def test_the_reference_never_stands_in_for_the_question_itself(grade):
    code = "def predict(*args):\n    sigmoid(0.0)\n    return __stand_in__('predict', *args)"
    assert question(grade(solved(sigmoid=None, predict=code)), "predict").score == 0


def test_a_costly_stand_in_is_charged_to_its_caller(grade):
    code = """
    def predict(X, w, b, threshold=0.5):
        gradient_descent(X, np.ones(len(X)), w, b, 0.1, 10**12)
        return sigmoid(X @ w + b) >= threshold
    """
    assert lost(grade(solved(gradient_descent=None, predict=code))) == {
        "gradient_descent",
        "predict",
    }
    assert lost(grade(solved(sigmoid=None))) == {"sigmoid"}


@pytest.mark.parametrize(
    "code",
    [
        "from scipy.stats import logistic\ndef sigmoid(z): return logistic.cdf(z)",
        "def sigmoid(z):\n    import scipy.stats as s\n    return s.logistic.cdf(z)",
        "from scipy import stats\nfrozen = stats.logistic()\nsigmoid = lambda z: frozen.cdf(z)",
        "import scipy\ndef helper(z): return scipy.stats.logistic.cdf(z)\nsigmoid = helper",
    ],
)
def test_a_banned_library_scores_zero_and_says_why(grade, code):
    result = grade(solved(sigmoid=code))
    assert lost(result) == {"sigmoid"}
    assert (question(result, "sigmoid").score, question(result, "sigmoid").mistakes) == (
        0,
        ["banned_library"],
    )


def test_a_banned_library_that_is_not_installed(grade):
    code = "from sklearn.absent import expit\ndef sigmoid(z): return expit(z)"
    assert question(grade(solved(sigmoid=code)), "sigmoid").mistakes == ["banned_library"]


def test_scipy_special_is_allowed(grade):
    assert grade(solved(sigmoid="from scipy.special import expit as sigmoid")).score == FULL


SPREADS = {
    "spread": "def spread(x): return max(x) - min(x)",
    "extremes": "def extremes(x): return min(x), max(x)",
    "scaled": "def scaled(x): return [each / spread(x) for each in x]",
}


@pytest.fixture(scope="module")
def spreads(small):
    check = "def test_{0}(student, reference): assert student.{0}(X) == reference.{0}(X)\n"
    checks = "X = [2, 9, 1, 4]\n" + "".join(map(check.format, SPREADS))
    return small(SPREADS, checks, public={name: [([1, 4, 2],)] for name in SPREADS})


def test_a_fault_in_a_later_answer_is_charged_once_too(spreads):
    answers = {
        "spread": "def spread(x): return extremes(x)[1] - extremes(x)[0]",
        "extremes": "def extremes(x): return x[0], max(x)",
    }
    assert spreads.lost(**answers) == {"extremes"}
    assert "standing in" in question(spreads.grade(**answers), "spread").feedback
    assert spreads.lost(**answers | {"extremes": ""}) == {"spread", "extremes"}


def test_a_later_answer_whose_solution_holds_this_one_never_stands_in(spreads):
    answers = {"spread": "def spread(x): return x[0] / scaled(x)[0]"}
    assert spreads.lost(**answers, scaled="def scaled(x): return x") == {"spread", "scaled"}


def test_a_method_is_not_taken_for_the_answer_of_the_same_name(small):
    answers = {
        "mean": "def mean(x): return x.sum() / len(x)",
        "centre": "def centre(x): return x - x.sum() / len(x)",
    }
    check = "def test_{0}(student, reference): assert_matches(student.{0}(X), reference.{0}(X))\n"
    checks = "X = np.array([1.0, 5, 9, 2])\n" + "".join(map(check.format, answers))
    means = small(answers, checks)

    def told(mean, body):
        return means.grade(mean=mean, centre=f"def centre(x): return {body}").questions[1].feedback

    for mean in "", "def mean(x): return x.sum()":
        assert "`mean`" not in told(mean, "x + x.mean()")
    assert "`mean`, which you have not written" in told("", "x - mean(x)")
    assert "`mean`, which you have not finished" in told("def mean(x): return 4", "x - mean(x)")
