"""Accidents that happen to the whole process leave a sound gradebook."""

import random
import resource
import sqlite3
import time
from contextlib import closing
from functools import partial

import pytest

from tests.desk import work, write_tree
from tests.programs import Program

SIZE = 60


def hand_in(desk, round=0):
    files = {f"s{n}.ipynb": work((n + round) % 40, padding="x" * 7000) for n in range(SIZE)}
    write_tree(desk.folder / "in", files)


def start(desk, **options):
    """The imports are done already, so all that it does is the gradebook's work."""
    return Program("desk", "grade", "hw", "in", cwd=desk.folder, **options)


def assert_finished(desk, round=0):
    with closing(sqlite3.connect(desk.out / "gradebook.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("SELECT count(*) FROM attempts").fetchone() == (SIZE * (round + 1),)
    expected = {f"s{n}": 50 + (n + round) % 40 for n in range(SIZE)}
    assert {student: float(score) for student, score in desk.column("score").items()} == expected
    assert {student: desk.result(student)["score"] for student in expected} == expected
    assert all(desk.page(student).rstrip().endswith("</html>") for student in expected)


def test_sigkill_at_20_random_moments(desk):
    hand_in(desk)
    program, began = start(desk), time.monotonic()
    program.wait()
    duration, rng = time.monotonic() - began, random.Random(0)
    for round in range(1, 21):
        hand_in(desk, round)
        program = start(desk)
        time.sleep(rng.uniform(0, duration))
        program.process.kill()
        program.wait()
        desk.run("grade", "hw", "in")
        assert_finished(desk, round)


@pytest.mark.parametrize("share", [0.03, 0.5, 0.99])
def test_a_full_disk(desk, share):
    """A limit on file size fails writes as a full disk does, and needs no privilege."""
    hand_in(desk)
    desk.run("grade", "hw", "in", "--out", "roomy")
    limit = (int(share * (desk.folder / "roomy/gradebook.db").stat().st_size),) * 2
    done = start(desk, prepare=partial(resource.setrlimit, resource.RLIMIT_FSIZE, limit)).wait()
    assert (done.returncode, done.stderr[:6]) == (1, "Error:")
    desk.run("grade", "hw", "in")
    assert_finished(desk)


def test_two_tas_at_once(desk):
    hand_in(desk)
    desk.out.mkdir()
    with closing(sqlite3.connect(desk.out / "gradebook.db")) as gate:
        gate.execute("BEGIN EXCLUSIVE")
        programs = [start(desk), start(desk)]
    assert [(done.stderr, done.returncode) for done in map(Program.wait, programs)] == [("", 0)] * 2
    assert_finished(desk)
