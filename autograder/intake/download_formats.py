"""Whose work is each entry of a download? One function for each way of naming entries.

A format gets the entries at the top of a download, and returns a claim for each that it knows.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, tzinfo

import yaml

from autograder.errors import UserError
from autograder.intake.dates import read_time
from autograder.intake.entries import Entry, Refused


@dataclass(frozen=True)
class ClassContext:
    assignment: str
    # For times that name no zone.
    zone: tzinfo
    # Canvas's user ids on the roster, which settle a name that can be read in two ways.
    canvas_ids: Collection[str] = ()
    # Every id on the roster, in lower case.
    roster_ids: Collection[str] = ()
    # For each id that has handed in this assignment, where its first hand-in came from.
    places: Mapping[str, str] = field(default_factory=dict)
    # The names of the files that were released beside the handout. They name no student.
    given: Collection[str] = ()


@dataclass(frozen=True, slots=True)
class Claim:
    """An entry is this student's. With no student, it is known and belongs to nobody."""

    entry: Entry
    student: str = ""
    name: str = ""
    time: datetime | None = None
    late: bool = False
    problem: str = ""
    # False for a receipt, which tells of an attempt and is no part of the work.
    is_work: bool = True
    # Where the student's own name for the file starts, if the LMS has put its ids in front.
    own_name_at: int = 0


Format = Callable[[Sequence[Entry], ClassContext], Iterator[Claim]]

CANVAS_IDS = re.compile(
    r"(?P<late>_LATE)?_(?P<user>[1-9]\d*)_(?:(?P<file>[1-9]\d\d+)_(?=.)|(?:text|link)\.html$)"
)
CANVAS_ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]{5})_(?:\d+_(?=.)|(?:text|link)\.html$)")
MOODLE = re.compile(r"(.*?)_(\d*)_?assignsubmission_[a-z]+(?:_|$)")
BLACKBOARD = re.compile(
    r"(.+?_.+?)_[^\W\d_]+_(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)(\.txt$|_(?=.))"
)
BLACKBOARD_NAME = re.compile(r"[^:]*: *(.*) \((.+)\)\s*")
BRIGHTSPACE = re.compile(
    r"(\d+)-\d+ ?- (.+?) ?- ([^-]*\d{4}[^-]*|\d{4}-\d\d-\d\d[^-]*)(?: - (.+))?"
)
BRIGHTSPACE_UNDERSCORES = re.compile(
    r"(\d+)-\d+ ?- (.+?)_([^_]*\b\d{4},? \d\d?[:_]?\d\d(?:\s?[AaPp][Mm])?)(?:_(.+))?"
)
# Year, month and day, perhaps with a time, once the underscore between Canvas's ids is gone.
DATE_IN_NAME = re.compile(r"20[1-5]\d(0[1-9]|1[0-2])[0-3]\d([0-2]\d[0-5]\d([0-5]\d)?)?")


def canvas(entries: Sequence[Entry], context: ClassContext) -> Iterator[Claim]:
    claims, named, dates = [], [], 0
    for entry in entries:
        if found := CANVAS_ANONYMOUS.match(entry.parts[0]):
            claims.append(Claim(entry, found[2], late=bool(found[1]), own_name_at=found.end()))
        elif readings := _canvas_readings(entry.parts[0]):
            named.append((entry, readings))
    certain = [readings[0] for _, readings in named if len(readings) == 1]
    user_widths = {len(found["user"]) for found in certain}
    file_widths = {0, *(len(found["file"] or "") for found in certain)}

    def fit(found: re.Match[str]) -> tuple[bool, int]:
        user, file = found["user"], found["file"] or ""
        return user in context.canvas_ids, (len(user) in user_widths) + (len(file) in file_widths)

    for entry, readings in named:
        best = max(map(fit, readings))
        likely = [found for found in readings if fit(found) == best]
        # A number below 100 is more often a group's than a user's.
        found = min(likely, key=lambda found: len(found["user"]) < 3)
        doubt = (
            f"The name {found.string} may give the user id "
            f"{' or '.join(each['user'] for each in likely)}. Check that {found['user']} is right."
        )
        name, late = found.string[: found.start()], bool(found["late"])
        problem = doubt if len(likely) > 1 else ""
        is_date = DATE_IN_NAME.fullmatch(f"{found['user']}{found['file']}")
        dates += bool(is_date and not late and found["user"] not in context.canvas_ids)
        claims.append(
            Claim(entry, found["user"], name, late=late, problem=problem, own_name_at=found.end())
        )
    # Names such as alice_2026_10_final.ipynb give many people one "id". And Canvas has no folders.
    ids, names = {claim.student for claim in claims}, {claim.name for claim in claims}
    has_files = any(len(claim.entry.parts) == 1 for claim in claims)
    if 2 * len(ids) > len(names) and has_files and dates < len(claims):
        yield from claims


def _canvas_readings(name: str) -> list[re.Match[str]]:
    """The group team_7, or the file 7_final.ipynb, puts a third number beside Canvas's two."""
    found = CANVAS_IDS.search(name)
    if not found or re.search(r"[\s.]", name[: found.start()]):
        return []
    readings = [found]
    while not found["late"] and (found := CANVAS_IDS.match(name, found.end("user"))):
        readings.append(found)
    return readings


def moodle(entries: Sequence[Entry], context: ClassContext) -> Iterator[Claim]:
    for entry in entries:
        if found := MOODLE.match(entry.parts[0]):
            # The default team has no number.
            yield Claim(entry, found[2] or found[1], found[1], own_name_at=found.end())


def blackboard(entries: Sequence[Entry], context: ClassContext) -> Iterator[Claim]:
    named = [(entry, found) for entry in entries if (found := BLACKBOARD.match(entry.parts[0]))]
    # Both the title and the username may hold "_". A receipt's first line tells them apart.
    people: dict[str, tuple[str, str]] = {}
    for entry, found in named:
        if found[6] == ".txt":
            line = BLACKBOARD_NAME.fullmatch(_text(entry).partition("\n")[0][:300])
            if line and found[1].endswith(f"_{line[2]}"):
                people[found[1]] = line[2], line[1]
    titles = [start.removesuffix(username) for start, (username, _) in people.items()]
    shared = os.path.commonprefix(titles or [found[1] for _, found in named])  # noqa: RUF071
    title = shared[: shared.rfind("_") + 1]
    for entry, found in named:
        start = found[1]
        rest = start.removeprefix(title) if title else start.rpartition("_")[2]
        username, name = people.get(start, (rest, ""))
        time = read_time("{} {}:{}:{}".format(*found.groups()[1:5]), context.zone)
        yield Claim(
            entry, username, name, time, is_work=found[6] != ".txt", own_name_at=found.end()
        )


def brightspace(entries: Sequence[Entry], context: ClassContext) -> Iterator[Claim]:
    for entry in entries:
        if found := brightspace_name(entry.parts[0]):
            name = found[2].replace("_", " ") if found.re is BRIGHTSPACE_UNDERSCORES else found[2]
            time = read_time(found[3], context.zone)
            yield Claim(entry, found[1], name, time, own_name_at=found.start(4) if found[4] else 0)
        elif entry.parts == ("index.html",):
            yield Claim(entry)


def brightspace_name(name: str) -> re.Match[str] | None:
    """The groups are the user id, the student's name, the time and, in a flat zip, the file."""
    return BRIGHTSPACE_UNDERSCORES.fullmatch(name) or BRIGHTSPACE.fullmatch(name)


def gradescope(entries: Sequence[Entry], context: ClassContext) -> Iterator[Claim]:
    metadata = next((e for e in entries if e.parts == ("submission_metadata.yml",)), None)
    if metadata is None:
        return
    yield Claim(metadata)
    try:
        # The base loader keeps every value as text, so an id keeps its leading zeros.
        records = yaml.load(metadata.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        names = Counter(
            _field(person, ":name")
            for record in records.values()
            for person in record.get(":submitters", ())
        )
        for entry in entries:
            record = records.get(entry.parts[0], {})
            time = read_time(_field(record, ":created_at"), context.zone)
            for person in record.get(":submitters", ()):
                name = _field(person, ":name")
                unique_name = name if name and names[name] == 1 else f"{entry.parts[0]} {name}"
                student = _field(person, ":sid") or _field(person, ":email") or unique_name.strip()
                yield Claim(entry, student, name, time)
    except (yaml.YAMLError, Refused, AttributeError, TypeError):
        raise UserError(
            "submission_metadata.yml is damaged, so nobody's work can be told apart. "
            "Export the submissions from Gradescope again."
        ) from None


def _field(record: dict[str, object], key: str) -> str:
    value = record.get(key)
    return value.strip() if isinstance(value, str) and value not in ("null", "~") else ""


def nbgrader(entries: Sequence[Entry], context: ClassContext) -> Iterator[Claim]:
    """Claims <student>/<assignment>/<file>. The caller knows that the tree is nbgrader's."""
    nested = [entry for entry in entries if len(entry.parts) > 2]
    names = sorted({entry.parts[1] for entry in nested})
    if len(names) > 1 and context.assignment not in names:
        raise UserError(
            f"The nbgrader tree holds {', '.join(names[:10])}, but no {context.assignment}. "
            "Name its folders as the assignment is named in course.yml."
        )
    wanted = context.assignment if context.assignment in names else "".join(names)
    stamps = {e.parts[:2]: _text(e) for e in nested if e.parts[1:] == (wanted, "timestamp.txt")}
    for entry in nested:
        stamp = stamps.get(entry.parts[:2], "").strip()
        time = read_time(stamp, context.zone)
        yield Claim(
            entry,
            entry.parts[0] if entry.parts[1] == wanted else "",
            time=time,
            problem="timestamp.txt holds no time that is certain." if stamp and not time else "",
            is_work=entry.parts[2] != "timestamp.txt",
        )


def _text(entry: Entry) -> str:
    with suppress(Refused):
        return entry.read().decode("utf-8-sig", "replace")
    return ""


# Gradescope's manifest is the surest sign, and Canvas's names are the weakest.
FORMATS: tuple[Format, ...] = (gradescope, moodle, blackboard, brightspace, canvas)
