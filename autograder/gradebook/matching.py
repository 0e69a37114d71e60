"""Say whose each hand-in is, from the ids and names on the roster."""

from collections import Counter
from collections.abc import Iterable

from autograder.gradebook.attempts import Attempt
from autograder.gradebook.roster import Person, Roster, alias_kind, name_key
from autograder.intake.download_formats import BLACKBOARD

# These number their users themselves, so their 7001 is not the student whose number is 7001.
NUMBERING_SOURCES = ("canvas", "moodle", "brightspace")


def owners_of(roster: Roster, hand_ins: Iterable[Attempt]) -> dict[str, list[Person]]:
    """For each id on a hand-in: its student, its team's members, or nobody if in doubt."""
    if not roster.people:
        return {}
    # An LMS knows more about an id than the name of a corrected file does.
    ordered = sorted(hand_ins, key=lambda attempt: attempt.source != "files")
    handed = {attempt.student: attempt for attempt in ordered}
    names = Counter(name_key(attempt.name or student) for student, attempt in handed.items())
    spellings = Counter(student.casefold() for student in handed)
    return {
        student: _owners(
            roster,
            attempt,
            name_is_unique=names[name_key(attempt.name or student)] == 1,
            id_is_unique=spellings[student.casefold()] == 1,
        )
        for student, attempt in handed.items()
    }


def _owners(
    roster: Roster, hand_in: Attempt, name_is_unique: bool, id_is_unique: bool
) -> list[Person]:
    student, source = hand_in.student, hand_in.source
    kind = alias_kind(source, roster.assignment)
    name = name_key(hand_in.name or student)
    linked = roster.by_alias.get((kind, student))
    if source == "blackboard":
        linked = linked or _by_attempt_name(roster, hand_in)
    team = roster.by_group.get(name, [])
    named = (roster.by_canvas_name if source == "canvas" else roster.by_name).get(name, set())
    if source == "moodle" and linked and (team or (named and linked not in named)):
        # A team's folder carries the group's number, which may also be a participant's.
        return team
    if linked:
        return [linked]
    if source == "brightspace" and not named:
        named = _by_username(roster, hand_in.name)
    same_id = roster.by_value.get(student.casefold(), set())
    if source in NUMBERING_SOURCES:
        # Someone who has another id in this LMS is someone else.
        named = {person for person in named if not person.has(kind)}
        same_id = same_id & named
    elif not id_is_unique:
        same_id = {p for p in same_id if any(student == value for _, value in p.aliases)}
    found = same_id or (named if name_is_unique else set())
    return list(found) if len(found) == 1 else team


def _by_attempt_name(roster: Roster, hand_in: Attempt) -> Person | None:
    """With no receipt, only the roster can tell where Blackboard's TITLE_USERNAME divides."""
    found = None if hand_in.name else BLACKBOARD.match(hand_in.entry)
    words = found[1].split("_") if found else []
    usernames = [*("_".join(words[n:]) for n in range(1, len(words))), hand_in.student]
    return next(filter(None, (roster.by_alias.get(("login", u)) for u in usernames)), None)


def _by_username(roster: Roster, text: str) -> set[Person]:
    """Brightspace may put the username before the name."""
    username, _, name = text.partition(" ")
    found = roster.by_value.get(username.casefold(), ())
    return {p for p in found if name_key(p.name) in ("", name_key(name.lstrip("- ")))}
