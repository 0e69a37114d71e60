"""Any number of questions marked by hand; the lives of people and attempts; totals last seen."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import context, op

revision = "0002"
down_revision = "0001"

ROWS_AT_ONCE = 500


def upgrade() -> None:
    for table, column in (
        ("attempts", sa.Column("proposed_id", sa.Integer)),
        ("attempts", sa.Column("packed", sa.Text, nullable=False, server_default="")),
        ("results", sa.Column("answers", sa.JSON, nullable=False, server_default="{}")),
        ("results", sa.Column("points", sa.JSON, nullable=False, server_default="{}")),
        ("marks", sa.Column("question", sa.Text, nullable=False, server_default="written")),
        ("marks", sa.Column("student", sa.Text, nullable=False, server_default="")),
        ("marks", sa.Column("out_of", sa.Double)),
        ("decisions", sa.Column("out_of", sa.Double)),
        ("decisions", sa.Column("attempt_id", sa.Integer)),
        ("people", sa.Column("self_named", sa.Boolean, nullable=False, server_default=sa.false())),
        ("people", sa.Column("dropped_at", sa.DateTime)),
        ("people", sa.Column("merged_into", sa.Integer)),
    ):
        op.add_column(table, column)
    _name_the_written_question()
    op.drop_column("results", "answer")
    op.execute("UPDATE decisions SET question = '' WHERE question = 'total'")
    op.create_table(
        "roster_changes",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("person_id", sa.Integer, nullable=False),
        sa.Column("what", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("made_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_roster_changes"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_roster_changes_person_id"),
    )
    op.create_table(
        "moves",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("assignment", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("what", sa.Text, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("made_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_moves"),
    )
    op.create_index("ix_moves_owner", "moves", ["assignment", "owner"])
    seen = op.create_table(
        "seen",
        sa.Column("assignment", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("student", sa.Text, nullable=False),
        sa.Column("total", sa.LargeBinary, nullable=False),
        sa.Column("rules", sa.Text, nullable=False),
        sa.Column("waits_for", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("assignment", "owner", name="pk_seen"),
    )
    folder: Path | None = context.config.attributes.get("folder")
    for path in folder.glob("*/grades.csv") if folder else ():
        # Totals were not stored, so these views are the only word on what staff last saw.
        op.bulk_insert(seen, list({row["owner"]: row for row in _totals_in(path)}.values()))


def _name_the_written_question() -> None:
    db, last = op.get_bind(), 0
    results = sa.table(
        "results",
        sa.column("id", sa.Integer),
        sa.column("answer", sa.Text),
        sa.column("body", sa.LargeBinary),
        sa.column("answers", sa.JSON),
        sa.column("points", sa.JSON),
    )
    query = sa.select(results.c.id, results.c.answer, results.c.body).order_by(results.c.id)
    while rows := db.execute(query.where(results.c.id > last).limit(ROWS_AT_ONCE)).all():
        changed = []
        for id, key, body in rows:
            # A damaged body is named when someone reads it, and must not lock up the rest.
            points = {}
            with suppress(ValueError):
                result = json.loads(body)
                text = result["written"]
                result["by_hand"] = {"written": {"text": text, "key": text and key}}
                points = {each["id"]: each["max_score"] for each in result["questions"]}
                body = json.dumps(result).encode()
            changed.append({"row": id, "answers": {"written": key}, "points": points, "body": body})
        db.execute(results.update().where(results.c.id == sa.bindparam("row")), changed)
        last = rows[-1].id


def _totals_in(path: Path) -> Iterator[dict[str, Any]]:
    """A row that a spreadsheet has made unreadable gives nothing to compare with."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        lines = [line.replace("\0", "") for line in file]
    # A spreadsheet that separates with semicolons writes decimal commas.
    if lines and lines[0].count(";") > lines[0].count(","):
        rows = csv.DictReader((re.sub(r"(?<=\d),(?=\d)", ".", x) for x in lines), delimiter=";")
    else:
        rows = csv.DictReader(lines)
    for row in rows:
        with suppress(KeyError, ValueError, TypeError):
            student, penalty = row["student"].removeprefix("'"), float(row["late_penalty"])
            points = float(row["total"]) if row["total"] else None
            if points is None and row["score"] and row["status"] == "graded":
                points = max(0, float(row["score"]) - penalty)
            parts = {"automatic points": float(row["score"] or 0), "late penalty": penalty}
            total = {"points": points, "complete": bool(row["total"]), "parts": parts}
            yield {
                "assignment": path.parent.name,
                "owner": f"id:{student}",
                "student": student,
                "total": json.dumps(total).encode(),
                "rules": "",
                "waits_for": "",
            }
