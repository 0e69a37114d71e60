"""A gradebook that the first release wrote opens whole. `released/make.py` made the files."""

import csv
import multiprocessing
import os
import shutil
import signal
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sql

from autograder.course.layout import load_course
from autograder.gradebook import tokens
from autograder.gradebook.database import URL_VARIABLE, Gradebook
from autograder.gradebook.differences import differences
from autograder.gradebook.results import load_result
from tests.desk import at, write_tree

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(params=["sqlite", "postgresql"])
def url(desk, request, monkeypatch):
    shutil.copy(RELEASED / "course.txt", desk.folder / "course.yml")
    views = {f"{id}/grades.csv": (RELEASED / f"{id}.csv").read_bytes() for id in ("hw", "later")}
    write_tree(desk.out, views)
    dump = (RELEASED / f"{request.param}.sql").read_text()
    if request.param == "sqlite":
        with closing(sqlite3.connect(desk.out / "gradebook.db")) as db:
            db.executescript(dump)
        return f"sqlite:///{desk.out}/gradebook.db"
    url = request.getfixturevalue("postgres")()
    with psycopg.connect(url.replace("+psycopg", "")) as db:
        db.execute(dump)
    monkeypatch.setenv(URL_VARIABLE, url)
    return url


def contents(url):
    tables = sql.MetaData()
    with sql.create_engine(url, poolclass=sql.NullPool).connect() as db:
        tables.reflect(db)
        return {
            name: [row._asdict() for row in db.execute(table.select().order_by(*table.primary_key))]
            for name, table in tables.tables.items()
        }


def released_totals(assignment):
    rows = csv.DictReader((RELEASED / f"{assignment}.csv").read_text().splitlines())
    return {row["student"]: row["total"] for row in rows}


def test_only_the_totals_that_were_wrong_move_and_they_are_reported_and_held(desk, url):
    said = desk.run("roster", "show")
    # An extension that the deadline had overtaken, and the deadline's own minute.
    assert [line.strip() for line in said.splitlines() if "->" in line] == [
        "cy: 60 -> 90 (+30): late penalty 30 -> 0",
        "dee: 80 -> 90 (+10): late penalty 10 -> 0",
    ]
    assert desk.column("total") == released_totals("hw") | {"cy": "90", "dee": "90"}
    assert desk.column("total", "later") == released_totals("later")
    assert [who for who, why in desk.column("attention").items() if why] == ["cy", "dee"]
    assert "Good start." in desk.page("bob")
    assert "Approved 2 moves" in desk.run("approve")


def test_a_view_that_was_saved_with_semicolons_still_shows_the_moves(desk, url):
    view = desk.out / "hw" / "grades.csv"
    rows = list(csv.reader(view.read_text().splitlines()))
    with view.open("w", newline="") as file:
        cells = ([f"{cell},0" if cell.isdigit() else cell for cell in row] for row in rows)
        csv.writer(file, delimiter=";").writerows(cells)
    assert "Approved 2 moves" in desk.run("approve")


def test_every_row_is_kept(desk, url):
    before = contents(url)
    with Gradebook(desk.out) as book, book.reading() as db:
        assert tokens.read_token(db, "link", "anns-link")["account"] == "ann"
        answer = load_result(db, 1).by_hand["written"]
    assert (answer.text, answer.key) == ("It is convex.", before["marks"][0]["answer"])
    after = contents(url)
    rewritten = {"results": ("answer", "body"), "decisions": ("question",), "tokens": ("data",)}
    for name in before.keys() - {"alembic_version"}:
        for old, new in zip(before[name], after.get(name, []), strict=True):
            kept = old.keys() - set(rewritten.get(name, ()))
            assert {column: new[column] for column in kept} == {c: old[c] for c in kept}
    assert all(before[name] for name in ("marks", "platforms", "lms_users", "line_items"))


def test_it_takes_new_work_and_a_regrade_disturbs_no_mark_or_override(desk, url):
    desk.run("approve")
    before = desk.column("total")
    desk.set_checks(first=39)
    desk.grade(at("gus", "03-02-09-00"))
    desk.set_checks()
    assert "No score moves" not in desk.run("regrade", "hw", "--apply")
    assert desk.column("total") == before | {"gus": "90"}
    assert not any(desk.column("attention").values())
    desk.edit_course("written: 10", "written: 20")
    assert "ann: 96 of 100 -> 102 of 110" in desk.run("approve")


def die_in_the_upgrade(folder, words):
    @sql.event.listens_for(sql.Engine, "after_cursor_execute")
    def die(db, cursor, statement, *_):
        if words in statement:
            os.kill(os.getpid(), signal.SIGKILL)

    Gradebook(folder)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_an_interrupted_upgrade_loses_nothing(desk, url):
    before = contents(url)
    for words in ("UPDATE results", "DROP COLUMN", "INSERT INTO seen", "version_num='0005'"):
        fork = multiprocessing.get_context("fork")
        process = fork.Process(target=die_in_the_upgrade, args=(desk.out, words))
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        assert contents(url) == before
    assert "cy: 60 -> 90" in desk.run("roster", "show")


def test_what_lti_delivered_is_known_afterwards(desk, url):
    def delivery(person, state, points, announced):
        parcel = {"line_item": "column", "user_id": f"u{person}", "points": points, "out_of": 100}
        parcel |= {"course_id": 1, "provisional": False, "submitted_at": None, "attempt": 0}
        parcel["problem"] = ""
        when = datetime(2026, 3, 12)
        return {
            **{"assignment": "hw", "person_id": person, "course_id": 1, "parcel": parcel},
            **{"digest": "", "state": state, "problem": "", "tries": 0, "next_try": when},
            **{"stamped_at": None if announced is None else when, "announced": announced},
        }

    with sql.create_engine(url, poolclass=sql.NullPool).begin() as db:
        db.execute(
            sql.Table("deliveries", sql.MetaData(), autoload_with=db).insert(),
            [
                delivery(1, "sent", 96, 1),
                delivery(2, "sent", 55, 2),
                delivery(5, "waiting", 80, None),
                # Excused after a score had gone, and that score was overwritten.
                delivery(6, "held", None, 0),
                delivery(7, "sent", 90, 7),
            ],
        )
    desk.run("approve")
    with Gradebook(desk.out) as book, book.reading() as db:
        found = differences(db, load_course(desk.folder), only=["hw"])
    assert {each.student: (each.kind, str(each.told.cell)) for each in found} == {
        "bob": ("changed", "55"),
        **dict.fromkeys(["cy", "dee", "eve"], ("unsent", "no grade")),
        "fay": ("excused", "an unknown score"),
    }
