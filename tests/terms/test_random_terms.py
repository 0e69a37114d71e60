"""Random terms against an independent model: no total is wrong, and none moves or leaves unseen.

FUZZ_EXAMPLES=300 plays that many fresh terms. Add `-s` to see the counts.
"""

import csv
import io
import os
import re
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from autograder.integrations.canvas import client
from autograder.integrations.lti import services
from tests.desk import Desk
from tests.integrations.canvas.stand_in import TOKEN, Canvas
from tests.support import FUZZ
from tests.terms.lms import USERS
from tests.terms.model import ASSIGNMENTS, Grade
from tests.terms.ta import Ta, is_same

TERMS = settings(
    FUZZ,
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 3)),
    stateful_step_count=30,
    # A term's seed cannot be made simpler, and its notes show each command.
    phases=[Phase.generate],
)
# How often each action is taken.
ACTIONS = {
    **{"grade": 4, "grade_old_download": 2, "correct": 2, "mark": 3, "give_time": 2},
    **{"override": 2, "extend": 2, "excuse": 1, "withdraw": 3, "choose_or_discard": 3},
    **{"regroup": 2, "drop_or_restore": 1, "merge": 1, "rename": 1},
    **{"edit": 6, "regrade": 2, "approve": 3, "release": 1},
    **{"export": 6, "push": 3, "type_in_canvas": 1, "look_at_canvas": 2},
}
counts = Counter()


class Term(RuleBasedStateMachine):
    @initialize(seed=st.integers(0, 2**32))
    def begin(self, seed):
        self.stack = stack = ExitStack()
        folder = Path(stack.enter_context(TemporaryDirectory()))
        stack.enter_context(pytest.MonkeyPatch.context()).chdir(folder)
        canvas = Canvas()
        stack.callback(canvas.close)
        self.ta = ta = Ta(Desk(folder), canvas, Random(seed), stack)
        counts["terms"] += 1
        self.play(ta.regroup)
        for id in ASSIGNMENTS:
            self.play(lambda id=id: ta.grade(id))

    @rule()
    def step(self):
        (name,) = self.ta.rng.choices([*ACTIONS], ACTIONS.values())
        self.play(getattr(self.ta, name))

    def teardown(self):
        if hasattr(self, "stack"):
            self.stack.close()

    def play(self, action):
        ta, model = self.ta, self.ta.model
        before, ta.said = model.grades(), ""
        model.settle(before, model.policy(), unasked=action())
        counts["steps"] += 1
        after = model.grades()
        self.check_moves(before, after, ta.said)
        self.check_totals(after)
        self.check_status(after)
        assert not ta.canvas.breaches

    def names(self, person):
        """All that a command may call them."""
        user = USERS.get(person)
        own = {id for id, owner in self.ta.model.owner.items() if person in (id, owner)}
        return own | {self.ta.labels[person], f"{user}", f"5{user}"}

    def check_moves(self, before, after, said):
        reported, heading = [], ""
        for line in said.splitlines():
            if found := re.fullmatch(r"  (.+?): (?:(\w+) is (.+) again|.+? -> ([^(:]+).*)", line):
                id = found[2] or next((id for id in ASSIGNMENTS if id in heading), "")
                if re.search("[Tt]otals move|undone", heading):
                    reported += [(who, id, found[3] or found[4]) for who in found[1].split(", ")]
            elif not line.startswith(" "):
                heading = line
        for person, id in before | after:
            was, now = (grades.get((person, id), Grade()).total for grades in (before, after))
            if was != now:
                counts["moves"] += 1
                names = self.names(person)
                shown = [text.split()[0] for who, at, text in reported if who in names and at == id]
                ends = ("no", "excused") if now.points is None else (f"{now.points:g}",)
                assert set(shown) & set(ends), f"{person} in {id}: {was} -> {now} is not reported"

    def check_totals(self, grades):
        ta, model = self.ta, self.ta.model
        ta.run("totals")
        with (ta.desk.out / "totals.csv").open(encoding="utf-8-sig") as file:
            rows = {row["person"]: row for row in csv.DictReader(file)}
        assert rows.keys() == {ta.labels[person] for person in model.people}
        for (person, id), grade in grades.items():
            row = rows[ta.labels[person]]
            total = f"{grade.total.points:g}" if grade.total.complete else ""
            assert row[id] == ("excused" if grade.excused else total), (person, id)
            assert (f"{id}: held" in row["not_final"]) == grade.held, (person, id)
            spent = sum(grades[person, each].slip_days for each in ASSIGNMENTS)
            assert int(row["slip_days_left"]) == model.slip_days - spent, person

    def check_status(self, grades):
        """It lists each cell that the LMS has wrong, and no other that it has seen."""
        ta, id = self.ta, ""
        listed = {id: {} for id in ASSIGNMENTS}
        for line in ta.run("status", "--all").splitlines():
            if found := re.fullmatch(r"  (?:not sent|different in the LMS): (.*)", line):
                listed[id] |= dict(re.findall(r"(\w+)(?: \((.*?)\))?(?:, |$)", found[1]))
            elif not line.startswith(" "):
                id = line.partition(":")[0]
        for id in set(ASSIGNMENTS) - ta.unseen:
            for person, cell in ta.columns[id].cells().items():
                why = [why for who, why in listed[id].items() if who in self.names(person)]
                if not is_same(cell, ta.due_in_lms(person, id)):
                    counts["differences"] += 1
                    assert why or not ta.model.works[id], f"{person} in {id}: {cell} is not listed"
                else:
                    assert all("unknown" in each for each in why), (person, id, cell, why)


def test_random_terms(desk, monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    for module in client, services:
        monkeypatch.setattr(module, "sleep", lambda seconds: None)
    run_state_machine_as_test(Term, settings=TERMS)
    print(dict(counts))
    assert counts["moves"] and counts["differences"]
