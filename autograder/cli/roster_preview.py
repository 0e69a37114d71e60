"""Say what a roster file would change, and what to do about the doubtful cases."""

import shlex
from typing import TYPE_CHECKING

from autograder.cli.printing import say, say_cases

if TYPE_CHECKING:
    from autograder.gradebook.roster import Person, Preview


def say_preview(found: "Preview", drop_missing: bool) -> None:

    say(f"{len(found.matched):,} matched, {len(found.new):,} new, {len(found.gone):,} gone.")
    if not (found.matched or found.gone):
        return
    by_name = ((row.label, f"{row.name}, who is {person.label}") for row, person in found.by_name)
    say_cases("Matched by name alone:", by_name)
    say_cases("New:", ((row.label, row.name or "no name") for row in found.new))
    fate = "so they are dropped" if drop_missing else "but kept. To drop them, add --drop-missing"
    say_cases(f"Not in the file, {fate}:", named(found.gone))
    say_cases("Dropped earlier. `roster drop ID --withdraw` brings one back:", named(found.dropped))
    twice = (
        (row.name, roster_command("merge", old.label, row.label)) for row, old in found.namesakes
    )
    say_cases("New, with the name of someone who is gone. If that is one person, then run:", twice)
    other_id = (
        (person.name or person.label, roster_command("rename", person.label, "--id", row.ids["id"]))
        for row, person in found.matched
        if person.has("id") and row.ids.get("id") not in (None, *(id for _, id in person.aliases))
    )
    say_cases("Given a second id. If it corrects the first, then run:", other_id)


def named(people: "list[Person]") -> list[tuple[str, str]]:
    return [(person.label, person.name or "no name") for person in people]


def roster_command(*words: str) -> str:
    return shlex.join(["autograder", "roster", *words])
