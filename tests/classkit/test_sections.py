"""A value counts as it was set under its own question."""

import pytest

from classkit.reading.cells import Cell
from classkit.reading.plan import plan
from classkit.reading.runnable import runnables_of
from classkit.reading.workspace import Workspace

ASK, NEXT = "# Set n", "# Next"


def cells(*texts):
    return [Cell(text[0] != "#", text, f"cell {at}") for at, text in enumerate(texts, 1)]


@pytest.mark.parametrize(
    "texts",
    [
        (ASK, "n = 7", NEXT, "for n in range(3): pass"),
        (ASK, "n = 1", "check('n')", "n = 7", NEXT),
        ("n = 2", ASK, "n = ...", "check('n')", NEXT, "n = 7"),
        (ASK, "n = 1 / 0", NEXT, "n = 7"),
        ("n = 1", "n = 7"),
    ],
)
def test_the_value_that_counts(texts, monkeypatch):
    monkeypatch.setattr("classkit.reading.workspace._new_module", lambda name: {})
    program = plan(cells(*texts), ["n"], cells(ASK, "n = ...", NEXT), whole=True)
    workspace = Workspace(program.names({"n": "value"}, []))
    for runnable in runnables_of(program.steps):
        workspace.run(runnable)
    assert workspace.answers["n"] == 7
