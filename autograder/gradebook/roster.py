"""The people in the class, and the ids by which each system knows them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache

from sqlalchemy import Connection, func, select

from autograder.errors import UserError
from autograder.gradebook.groups import set_groups
from autograder.gradebook.schema.record import aliases, memberships, people

# Ids that are the same in every system. Letter case means nothing in them.
SHARED_KINDS = ("id", "login", "email")
# What a person had before a rename or a merge. Their earlier work may be known by it.
FORMER, FORMER_NAME = "former", "former name"
# Which id labels a person, best first. None stands for every other kind.
RANKS = {kind: n for n, kind in enumerate((*SHARED_KINDS, "canvas", None, FORMER, FORMER_NAME))}
NOT_IN_FILE_NAMES = re.compile(r"""[&<>"'`\u2019|:\\/*?]""")


@dataclass(eq=False)
class Person:
    id: int
    name: str
    # (kind, value) pairs.
    aliases: set[tuple[str, str]] = field(default_factory=set)
    group: str = ""
    dropped_at: datetime | None = None
    # They chose the name themselves, so nothing is matched by it.
    self_named: bool = False

    @property
    def dropped(self) -> bool:
        return self.dropped_at is not None

    @property
    def label(self) -> str:
        """The id that staff know best."""
        ranked = ((RANKS.get(kind, RANKS[None]), kind, value) for kind, value in self.aliases)
        return min(ranked, default=(0, "", self.name))[2]

    def takes_part(self, assignment: str) -> bool:
        """False for another assignment's anonymous participant, who is on the roster twice."""
        scopes = (kind.partition(":")[2] for kind, _ in self.aliases)
        return bool(self.name) or any(scope in ("", assignment) for scope in scopes)

    def has(self, kind: str) -> bool:
        return any(kind == own for own, _ in self.aliases)


@dataclass(frozen=True)
class RosterRow:
    """A row of a roster file."""

    name: str
    ids: dict[str, str]
    # None where the file has no such column.
    group: str | None = None

    @property
    def label(self) -> str:
        return Person(0, self.name, set(self.ids.items())).label


def alias_kind(source: str, assignment: str) -> str:
    """Moodle's participant numbers and file names are ids within one assignment only."""
    return f"{source}:{assignment}" if source in ("moodle", "files") else source


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    """`Exämple, Zoë` and `zoë exämple` are one name, as are `O'Neil` and `ONeil`."""
    plain = NOT_IN_FILE_NAMES.sub("", unicodedata.normalize("NFKC", name))
    last, _, first = plain.casefold().partition(",")
    return " ".join(f"{first} {last}".replace("_", " ").split())


@lru_cache(maxsize=1 << 16)
def _canvas_key(name: str) -> str:
    """Canvas puts the last name first, and keeps only letters and digits."""
    words = name.split()
    return re.sub(r"\W", "", (name if "," in name else "".join(words[-1:] + words[:-1])).lower())


class Roster:
    def __init__(self, db: Connection, assignment: str = "") -> None:
        self.assignment = assignment
        row = people.c
        listed = select(row.id, row.name, row.dropped_at, row.self_named).order_by(row.id)
        self.people = {
            id: Person(id, name, dropped_at=dropped_at, self_named=self_named)
            for id, name, dropped_at, self_named in db.execute(
                listed.where(row.merged_into.is_(None))
            )
        }
        self.by_alias: dict[tuple[str, str], Person] = {}
        self.by_value: dict[str, set[Person]] = defaultdict(set)
        self.by_name: dict[str, set[Person]] = defaultdict(set)
        self.by_canvas_name: dict[str, set[Person]] = defaultdict(set)
        self.by_group: dict[str, list[Person]] = defaultdict(list)
        former = []
        for kind, value, person_id in db.execute(select(aliases)):
            person = self.by_alias[kind, value] = self.people[person_id]
            person.aliases.add((kind, value))
            if kind == FORMER_NAME:
                former.append((value, person))
            elif kind.partition(":")[2] in ("", assignment):
                self.by_value[value.casefold()].add(person)
        chosen = select(memberships).where(memberships.c.assignment.in_(("", assignment)))
        for person_id, _, group in db.execute(chosen.order_by(memberships.c.assignment)):
            self.people[person_id].group = group
        for person in self.people.values():
            if person.name and not person.self_named:
                self.by_name[name_key(person.name)].add(person)
                self.by_canvas_name[_canvas_key(person.name)].add(person)
            if person.group:
                self.by_group[name_key(person.group)].append(person)
        # A name that someone has today is theirs alone.
        for name, person in [pair for pair in former if name_key(pair[0]) not in self.by_name]:
            self.by_name[name_key(name)].add(person)
            self.by_canvas_name[_canvas_key(name)].add(person)

    @property
    def active(self) -> dict[int, Person]:
        return {id: person for id, person in self.people.items() if not person.dropped}

    def unique_label(self, person: Person) -> str:
        """Two systems' numbers may coincide. Whoever came first keeps the plain one."""
        label = person.label
        return label if self._first_with_label[label] is person else f"{label}~{person.id}"

    @cached_property
    def _first_with_label(self) -> dict[str, Person]:
        return {person.label: person for person in reversed(self.people.values())}

    def find(self, text: str) -> set[Person]:
        """Everyone who has this id or, failing that, has or had this name."""
        key = name_key(text)
        named = (person for person in self.people.values() if key and name_key(person.name) == key)
        return self.by_value.get(text.casefold()) or set(named) or self.by_name.get(key, set())


@dataclass
class Preview:
    """What adding a file to the roster would do."""

    matched: list[tuple[RosterRow, Person]] = field(default_factory=list)
    # Those of the matched who share no id with their row.
    by_name: list[tuple[RosterRow, Person]] = field(default_factory=list)
    new: list[RosterRow] = field(default_factory=list)
    # In the class, but not in the file.
    gone: list[Person] = field(default_factory=list)
    # In the file, though they were dropped. They stay so.
    dropped: list[Person] = field(default_factory=list)

    @property
    def namesakes(self) -> list[tuple[RosterRow, Person]]:
        """The new rows that have the name of someone who is gone."""
        gone = {name_key(person.name): person for person in self.gone if person.name}
        return [(row, gone[key]) for row in self.new if (key := name_key(row.name)) in gone]


def preview(db: Connection, rows: Sequence[RosterRow], assignment: str = "") -> Preview:
    roster, found = Roster(db, assignment), Preview()
    for row, person in zip(rows, _match(roster, rows), strict=True):
        if person is None:
            found.new.append(row)
            continue
        found.matched.append((row, person))
        if not any(person in roster.by_value.get(id.casefold(), ()) for id in row.ids.values()):
            found.by_name.append((row, person))
        if person.dropped:
            found.dropped.append(person)
    listed = {person for _, person in found.matched}
    found.gone = [p for p in roster.active.values() if p not in listed and p.takes_part(assignment)]
    return found


def enrol(db: Connection, rows: Sequence[RosterRow], assignment: str = "") -> list[int]:
    """Add a file's students to the roster, and return each row's person."""
    roster = Roster(db, assignment)
    next_id = (db.scalar(select(func.max(people.c.id))) or 0) + 1
    ids: list[int] = []
    new_people, new_aliases, groups = [], {}, {}
    for row, person in zip(rows, _match(roster, rows), strict=True):
        if person is None:
            person, next_id = Person(next_id, row.name), next_id + 1
            new_people.append({"id": person.id, "name": row.name})
        elif row.name and person not in roster.by_name.get(name_key(row.name), ()):
            set_name(db, person, row.name)
        ids.append(person.id)
        for alias in row.ids.items():
            if alias in roster.by_alias:
                if roster.by_alias[alias] is not person:
                    link(db, *alias, person)
            elif alias[0] not in SHARED_KINDS or (FORMER, alias[1]) not in person.aliases:
                new_aliases[alias] = person.id
        if row.group is not None:
            groups[person.id] = row.group
    linked = [{"kind": k, "value": v, "person_id": id} for (k, v), id in new_aliases.items()]
    for table, added in (people, new_people), (aliases, linked):
        if added:
            db.execute(table.insert(), added)
    set_groups(db, groups, assignment)
    return ids


def _match(roster: Roster, rows: Sequence[RosterRow]) -> list[Person | None]:
    names = Counter(name_key(row.name) for row in rows)
    found = [same_person(roster, row, names[name_key(row.name)] == 1) for row in rows]
    for person, times in Counter(found).items():
        if person and times > 1:
            raise UserError(f"Two rows are both {person.name} ({person.label}). Remove one.")
    return found


def same_person(roster: Roster, row: RosterRow, name_is_unique: bool) -> Person | None:
    namesakes = roster.by_name.get(name_key(row.name), set())
    found: set[Person] = set()
    for kind, value in row.ids.items():
        for person in roster.by_value.get(value.casefold(), ()):
            kinds = {own for own, known in person.aliases if known.casefold() == value.casefold()}
            # A plain roster's "id" may be any system's, and two systems' numbers may coincide.
            shared = kind in SHARED_KINDS and kinds & {*SHARED_KINDS, FORMER}
            # An id that was given by mistake, and corrected since, may be a classmate's real one.
            is_reused = kind == "id" and kinds.isdisjoint(SHARED_KINDS)
            is_number = value.isdigit() and FORMER not in kinds
            doubtful = row.name and person.name and (is_number or is_reused)
            if kind in kinds or person in namesakes or (shared and not doubtful):
                found.add(person)
    if not found:
        for person in namesakes:
            _refuse_lost_zeros(person, row)
    # Anonymous marking lists people without names. A later file says who they are.
    known = {person for person in found if person.name}
    if not known and name_is_unique and len(namesakes) == 1:
        known = {person for person in namesakes if not any(map(person.has, row.ids))}
    if len(known or found) > 1:
        raise UserError(
            f"The ids of {row.name or 'one row'} ({', '.join(row.ids.values())}) belong to "
            f"different students: {' and '.join(sorted(p.label for p in known or found))}. "
            "Correct the file. If they are one person, use `autograder roster merge`."
        )
    return next(iter(known or found), None)


def _refuse_lost_zeros(person: Person, row: RosterRow) -> None:
    for kind, known in person.aliases:
        if known.startswith("0") and known.lstrip("0") == row.ids.get(kind):
            raise UserError(
                f"{row.name} has the id {row.ids[kind]} here, but {known} on the roster. "
                "A spreadsheet has dropped the leading zeros: use the file as it was downloaded."
            )


def set_name(db: Connection, person: Person, name: str) -> None:
    keep_former_name(db, person, person)
    db.execute(people.update().where(people.c.id == person.id).values(name=name, self_named=False))


def keep_former_name(db: Connection, was: Person, now: Person) -> None:
    if was.name and not was.self_named:
        link(db, FORMER_NAME, was.name, now)


def link(db: Connection, kind: str, value: str, person: Person) -> None:
    db.execute(aliases.delete().where(aliases.c.kind == kind, aliases.c.value == value))
    db.execute(aliases.insert().values(kind=kind, value=value, person_id=person.id))


def canvas_ids(db: Connection) -> set[str]:
    return set(db.scalars(select(aliases.c.value).where(aliases.c.kind == "canvas")))


def all_ids(db: Connection) -> set[str]:
    return {value.casefold() for value in db.scalars(select(aliases.c.value))}
