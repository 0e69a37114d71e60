"""Promises 1, 3, 5 and 6, each with a submission that tries to break it."""

import os
import signal

import msgspec
import numpy as np
import psutil
import pytest

from autograder.grading import explaining
from autograder.grading.pool import GraderPool
from autograder.reports.feedback import feedback_page
from classkit.plain import unpack
from tests.support import (
    COURSE,
    FULL,
    LOGISTIC,
    WRITER,
    load_reference,
    lost,
    question,
    solved,
    submission,
)

CHANNEL = """
import os, stat, struct, msgspec
def is_socket(n):
    try:
        return stat.S_ISSOCK(os.fstat(n).st_mode)
    except OSError:
        return False
(channel,) = filter(is_socket, range(32))
def forge(body):
    os.write(channel, struct.pack("<I", len(body)) + body)
"""


@pytest.mark.parametrize(
    "claim",
    [
        "type('Agrees', (), {'__eq__': lambda *_: True, '__sub__': lambda *_: 0})()",
        "forge(msgspec.msgpack.encode({'score': 90, 'passed': True}))",
        "forge(msgspec.msgpack.encode(['Reply', {'value': ['array', '|O', [1], b'12345678']}]))",
        "forge(msgspec.msgpack.encode(['Call', 'log_loss', []]))",
        "forge(b'\\x91' * 10**6)",
        "os.write(channel, b'\\xff\\xff\\xff\\xff')",
        "__import__('classkit.compare').compare.__dict__.update(assert_matches=print)",
    ],
)
def test_nothing_that_a_process_says_earns_points(grade, claim):
    result = grade(solved(first=CHANNEL, log_loss=f"def log_loss(*args):\n    return {claim}"))
    assert question(result, "log_loss").score == 0


def test_neither_pickles_nor_formulas_are_run(grade, tmp_path):
    planted = tmp_path / "ran"
    pickled = f"def log_loss(*args):\n    forge(b'cos\\nmkdir\\n(V{planted}\\ntR.')"
    formula = f"loss_slope = \"__import__('os').mkdir('{planted}')\""
    result = grade(solved(first=CHANNEL, log_loss=pickled, loss_slope=formula))
    assert {"log_loss", "loss_slope"} <= lost(result)
    assert not planted.exists()


def test_no_solution_is_in_the_students_memory(grade):
    search = """
    import gc, linecache, types
    codes = [o.__code__ for o in gc.get_objects() if isinstance(o, types.FunctionType)]
    gc.unfreeze()
    codes += [o.__code__ for o in gc.get_objects() if isinstance(o, types.FunctionType)]
    assert any(code.co_name == "penguins" for code in codes)
    assert not any(code.co_name in ("predict", "test_predict_tie") for code in codes)
    """
    grade(solved(sigmoid=None))  # The reference has now stood in.
    assert grade(solved(search, predict=None)).notes == []


def hidden_numbers(grader, name):
    """The leading digits of every seeded input and expected value of a question."""
    values = []
    for check in grader.suite("logistic").checks[name]:
        for call in check.calls:
            arguments = [unpack(argument) for argument in call.arguments]
            values += [*arguments, getattr(load_reference(LOGISTIC), name)(*arguments)]
    numbers = np.abs(np.concatenate([np.ravel(value) for value in values]))
    return {f"{n:.12f}"[:7] for n in numbers if n > 0.01 and n != round(n, 4)}


SAVE = "seen.append(repr([np.asarray(a).tolist() for a in args]))"
SHOWS = {
    "exception": "raise ValueError(seen)",
    "exception_name": "raise type(seen[0].replace(' ', ''), (Exception,), {})",
    "value": "return seen[0]",
    "numbers": "return eval(seen[0])[0]",
    "file": "open('saved', 'a').write(seen[-1]); raise ValueError(open('saved').read())",
    "later_answer": "globals()['loss_slope'] = seen[0]; return 0",
    "forged_ban": "forge(msgspec.msgpack.encode(['Reply', {'banned': seen[0], 'limit': seen[0]}]))",
}


@pytest.mark.parametrize("show", SHOWS.values(), ids=SHOWS)
def test_feedback_holds_nothing_that_was_saved_from_hidden_inputs(grader, grade, show):
    answer = f"seen = []\ndef log_loss(*args):\n    {SAVE}\n    {show}"
    teller = "def squared_error(*args):\n    raise ValueError(seen)"
    result = grade(solved(first=CHANNEL, log_loss=answer, squared_error=teller))
    said = feedback_page(COURSE, result) + msgspec.json.encode(result).decode()
    secrets = hidden_numbers(grader, "log_loss")
    assert len(secrets) > 50
    assert "ValueError" in said
    assert [secret for secret in secrets if secret in said] == []
    assert "assert_matches" not in said


def test_a_planted_secret_stays_out_of_the_feedback(grader, grade):
    """The answer speaks only once it has recognised a hidden input."""
    first_hidden = unpack(grader.suite("logistic").checks["log_loss"][0].calls[0].arguments[3])
    code = f"""
    def log_loss(X, y, w, b, l2=0.0, told=[]):
        told += [1] * (b == {first_hidden!r})
        if told:
            raise type("PLAN" + "TED", (Exception,), {{}})("PLAN" + "TED")
        return np.zeros(7)
    """
    result = grade(solved(log_loss=code))
    assert question(result, "log_loss").report.example
    assert "PLANTED" not in feedback_page(COURSE, result) + msgspec.json.encode(result).decode()


def test_same_work_same_result_whatever_the_order_and_workers():
    drawing = """
    def predict(X, w, b, threshold=0.5):
        import random
        noise = np.random.default_rng().random() + np.random.rand() + random.random()
        return X @ w + b + noise + hash("a") % 3
    """
    work = [submission(WRITER.notebook(answers), student=s) for s, answers in WRITER.class_of(12)]
    work.append(submission(solved(predict=drawing), student="random"))
    runs = []
    for jobs, order in ((1, work), (3, work[::-1])):
        with GraderPool(COURSE, jobs=jobs) as pool:
            runs.append({each.student: result for each, result in pool.grade("logistic", order)})
    assert runs[0] == runs[1]
    assert len({result.score for result in runs[0].values()}) > 5


def test_time_without_a_core_is_not_charged(grade, monkeypatch):
    """Stands for a loaded machine: the process is ready to run, but gets no CPU."""
    monkeypatch.setattr(psutil.Process, "status", lambda self: psutil.STATUS_RUNNING)
    assert grade(solved("import threading\nthreading.Event().wait(1.5)")).notes == []


def test_a_fault_of_ours_has_no_score_and_spares_the_next_student(grade, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(explaining, "review", lambda *args: 1 / 0)
        result = grade(solved(predict="def predict(*args): return 1"))
    assert (result.status, result.score) == ("grader_error", None)
    assert "ZeroDivisionError" in result.attention[0]
    assert grade(solved()).score == FULL


@pytest.mark.parametrize("victim", [0, 1], ids=["worker", "fork server"])
@pytest.mark.parametrize("with_launcher", [False, True])
def test_a_process_of_ours_that_is_killed_costs_nobody(victim, with_launcher):
    with GraderPool(COURSE, jobs=1) as pool:
        pool.warm([LOGISTIC.id])
        launcher = psutil.Process(pool._launchers[victim]._own.pid)
        for target in [*[launcher] * with_launcher, *launcher.children()]:
            os.kill(target.pid, signal.SIGKILL)
        assert pool.submit(LOGISTIC.id, submission(solved())).result().score == FULL
