"""Personal sign-in links: make them, list them, and end them."""

import csv
import io
from datetime import timedelta
from typing import Any

import msgspec
from sqlalchemy import Connection

from autograder.errors import UserError
from autograder.gradebook import tokens
from autograder.gradebook.accounts import accounts_of, open_accounts
from autograder.gradebook.database import Gradebook
from autograder.gradebook.roster import Person
from autograder.reports.spreadsheet import as_text

LINK_LIFE = timedelta(days=365)
# In the gradebook's folder: the address at which the server last ran.
LAST_URL = ".url"


class Visitor(msgspec.Struct, frozen=True):
    """What a link or a session stands for."""

    # "student" or "staff".
    role: str
    name: str
    # A student's.
    account: str = ""
    # Came from the LMS, and not by a link.
    launched: bool = False
    lms_course: int | None = None
    lms_user: str | None = None
    # Other staff are TAs.
    is_instructor: bool = False
    # Came by the link that the server prints, which is not the site's to withdraw.
    is_host: bool = False
    # The owner who made their link, and so has seen it.
    made_by: str = ""

    @property
    def owner(self) -> str:
        """The key under which one person's links and sessions are ended together."""
        is_lms_staff = self.launched and self.role == "staff"
        kind = "host" if self.is_host else "lms staff" if is_lms_staff else self.role
        return f"{kind}:{self.account or self.name}"


def make_links(
    db: Connection, url: str, visitors: list[Visitor], life: timedelta = LINK_LIFE
) -> list[str]:
    meanings = [(visitor.owner, msgspec.to_builtins(visitor)) for visitor in visitors]
    return [f"{url}/signin/{token}" for token in tokens.issue_many(db, "link", life, meanings)]


def students_links(db: Connection, url: str, made_by: str = "", *, replace: bool = False) -> str:
    """A new link for everyone in the class, as CSV."""
    if not (people := open_accounts(db)):
        raise UserError("The roster is empty. Add the class with `autograder roster add FILE`.")
    if replace:
        tokens.end_where(db, lambda each: each["role"] == "student" and not each.get("launched"))
    visitors = [Visitor("student", p.name or id, id, made_by=made_by) for id, p in people.items()]
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["student", "name", "email", "link"])
    for (account, person), link in zip(people.items(), make_links(db, url, visitors), strict=True):
        email = dict(person.aliases).get("email", "")
        table.writerow([*map(as_text, (account, person.name, email)), link])
    return text.getvalue()


def replace_students_link(db: Connection, url: str, person: Person, made_by: str) -> str:
    if person.dropped:
        raise UserError(f"{person.name or person.label} was dropped, so gets no link.")
    open_accounts(db)
    accounts = accounts_of(db, [person.id])
    for account in accounts:
        tokens.withdraw(db, Visitor("student", "", account).owner)
    visitor = Visitor("student", person.name or accounts[0], accounts[0], made_by=made_by)
    return make_links(db, url, [visitor])[0]


def link_holders(db: Connection) -> list[Visitor]:
    """One for each link that still works."""
    return [Visitor(**each) for each in tokens.live_links(db)]


def make_instructor(db: Connection, name: str) -> None:
    """Their link and their sessions go on working."""

    def promoted(visitor: dict[str, Any]) -> dict[str, Any]:
        return visitor if visitor.get("launched") else visitor | {"is_instructor": True}

    tokens.rewrite(db, Visitor("staff", name).owner, promoted)


def links_made_by(links: list[Visitor], owner: str) -> list[Visitor]:
    """The links that someone made, or that were made through those."""
    makers = {owner}
    while more := {v.owner for v in links if v.made_by in makers and v.role == "staff"} - makers:
        makers |= more
    return [each for each in links if each.made_by in makers and each.owner != owner]


def withdraw_staff(db: Connection, name: str, *, with_those_made: bool, but: Visitor) -> None:
    """End someone's links. `but` keeps their own, even if that person made it."""
    owner = Visitor("staff", name).owner
    if with_those_made:
        others = [each for each in link_holders(db) if each.owner != but.owner]
        makers = {owner} | {v.owner for v in links_made_by(others, owner) if v.role == "staff"}
        tokens.end_where(
            db, lambda each: each.get("made_by") in makers and Visitor(**each).owner != but.owner
        )
    tokens.withdraw(db, owner)


def last_url(book: Gradebook) -> str:
    path = book.folder / LAST_URL
    return path.read_text() if path.is_file() else ""
