"""Any bytes, text or tree gives a result or a clear refusal."""

import contextlib
import json

import msgspec
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from autograder.demo.notebooks import as_script
from autograder.sandbox import process, wire
from classkit.calling import Outcome
from classkit.diagnosis.review import review, review_formula
from classkit.facts import Facts
from classkit.plain import pack, unpack
from classkit.public import installed
from classkit.reading.cells import Unreadable, read_cells
from classkit.reading.plan import plan
from classkit.reading.written import written_answers
from classkit.render import as_html
from tests.support import FUZZ, solved

PUBLIC = installed()["logistic"]
QUESTIONS = [q for public in installed().values() for q in public.questions.values() if q.cases]
SCRIPT = as_script(solved())
TOKENS = st.sampled_from(
    [
        *(
            "def f():",
            "class A:",
            "\n",
            "\n    ",
            "\t",
            '"""',
            "'",
            "(",
            ")",
            "\\",
            "@d",
            "#",
            ";",
            "=",
        ),
        *(
            "%%time\n",
            "%time ",
            "!ls",
            "?",
            "x",
            "return",
            "await y",
            "else:",
            "\0",
            "\x0c",
            "\r",
            "é",
        ),
        *("# Written answer", "# %%", "sigmoid", "from __future__ import x", "import *", "\ud800"),
    ]
)
CODE = st.lists(TOKENS | st.text(max_size=3), max_size=25).map("".join)
SCALARS = (
    st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.floats() | st.text(max_size=4)
)
ARRAYS = arrays(
    st.sampled_from([float, int, bool]), st.lists(st.integers(0, 3), max_size=3).map(tuple)
)
VALUES = st.recursive(
    SCALARS | ARRAYS,
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner),
    max_leaves=6,
)
TAGS = st.sampled_from(
    ["array", "scalar", "list", "set", "dict", "opaque", "<f8", "|b1", "<f1", "|O"]
)
TREES = st.recursive(
    SCALARS | TAGS | st.binary(max_size=16), lambda inner: st.lists(inner, max_size=4)
)


def read(name, data):
    try:
        cells = read_cells(name, data)
    except Unreadable as refusal:
        assert str(refusal).endswith(".")
        return
    program = plan(cells, PUBLIC.questions, PUBLIC.handout)
    written = written_answers(cells, PUBLIC.handout, ["written"])["written"].text
    texts = [written, *program.notes, *(step.statement.text for step in program.steps)]
    assert b"\\u0000" not in msgspec.json.encode(texts).replace(b"\\\\", b"")


@FUZZ
@given(st.binary(), st.sampled_from(["a.py", "a.ipynb"]))
def test_any_bytes(data, name):
    read(name, data)


@FUZZ
@given(
    st.lists(
        st.fixed_dictionaries(
            {"cell_type": st.sampled_from(["code", "raw"]), "source": CODE | SCALARS}
        )
    )
)
def test_any_notebook(cells):
    read("a.ipynb", json.dumps({"cells": cells}).encode())


@FUZZ
@given(st.integers(0, len(SCRIPT)), st.integers(0, 200), CODE)
def test_any_damage_to_a_script(at, cut, inserted):
    read("a.py", (SCRIPT[:at] + inserted + SCRIPT[at + cut :]).encode(errors="replace"))


@FUZZ
@given(VALUES)
def test_plain_values_cross_the_boundary_unchanged(value):
    frame = wire.frame(wire.Reply(Outcome(pack(value))))
    arrived = unpack(process.decode(frame[wire.HEADER.size :]).outcome.value)
    assert repr(arrived) == repr(value)


@FUZZ
@given(st.binary() | TREES.map(lambda tree: wire.encode(["Reply", {"value": tree}])))
def test_any_frame(body):
    with contextlib.suppress(*process.GARBLED):
        reply = process.decode(body)
        assert isinstance(reply, wire.Call) or pack(unpack(reply.outcome.value)) != ["failed"]


@FUZZ
@given(st.sampled_from(QUESTIONS), st.data())
def test_any_results_get_feedback(question, data):
    def nearly(case):
        parts = case.expected if isinstance(case.expected, tuple) else ()
        shaped = arrays(float, np.shape(case.expected)) if not parts else st.nothing()
        mixed = st.tuples(*(st.just(p) | VALUES | arrays(float, np.shape(p)) for p in parts))
        return VALUES | shaped | mixed | st.just(case.expected)

    def ask(calls):
        cases = (
            question.cases if len(calls) == len(question.cases) else question.cases[:1] * len(calls)
        )
        kind = (lambda case: st.floats()) if question.kind == "formula" else nearly
        return [Outcome(pack(data.draw(kind(case)))) for case in cases]

    assert "<section" in as_html(
        review(question, ask, None if question.kind == "formula" else Facts), "wrong", ""
    )


@FUZZ
@given(st.lists(st.sampled_from([*"py()+-*/^.,0129e <&", "log(", "sqrt(", "1e308"])).map("".join))
def test_any_formula_gets_feedback(formula):
    report = review_formula(PUBLIC.questions["loss_slope"], formula)
    assert report.causes or report.example or all(c.outcome == "passed" for c in report.checks)
    assert "<&" not in as_html(report, "wrong", "")
