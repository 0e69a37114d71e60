"""Secrets that stand for something until they expire. Only their hashes are kept."""

import secrets
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, select

from autograder.gradebook.schema.server import tokens

Kind = Literal[
    "link", "session", "launch", "choice", "invitation", "course", "class list", "notice", "file"
]
SIGNS_IN = tokens.c.kind.in_(("link", "session"))
READ = select(tokens.c.data).where(
    tokens.c.hash == bindparam("hash"), tokens.c.expires_at > bindparam("now")
)


def _hash(kind: Kind, token: str) -> str:
    return sha256(f"{kind}:{token}".encode()).hexdigest()


def _store(db: Connection, kind: Kind, life: timedelta, new: dict[str, tuple[str, Any]]) -> None:
    now = datetime.now(UTC)
    db.execute(tokens.delete().where(tokens.c.expires_at < now))
    common = {"kind": kind, "expires_at": now + life}
    rows = [common | {"hash": _hash(kind, t), "owner": o, "data": d} for t, (o, d) in new.items()]
    if rows:
        db.execute(tokens.insert(), rows)


def issue_many(
    db: Connection, kind: Kind, life: timedelta, meanings: Sequence[tuple[str, Any]]
) -> list[str]:
    """A token for each owner and what it stands for."""
    new = {secrets.token_urlsafe(24): meaning for meaning in meanings}
    _store(db, kind, life, new)
    return list(new)


def issue(db: Connection, kind: Kind, life: timedelta, owner: str, data: Any) -> str:
    return issue_many(db, kind, life, [(owner, data)])[0]


def read_token(db: Connection, kind: Kind, token: str) -> Any:
    """What it stands for, or None."""
    return db.scalar(READ, {"hash": _hash(kind, token), "now": datetime.now(UTC)})


def prolong(db: Connection, kind: Kind, token: str, life: timedelta) -> None:
    known = tokens.update().where(tokens.c.hash == _hash(kind, token))
    db.execute(known.values(expires_at=datetime.now(UTC) + life))


def take(db: Connection, kind: Kind, token: str) -> Any:
    """Read it for the last time."""
    data = read_token(db, kind, token)
    db.execute(tokens.delete().where(tokens.c.hash == _hash(kind, token)))
    return data


def spend(db: Connection, nonce: str, life: timedelta) -> bool:
    """True only the first time."""
    if read_token(db, "launch", nonce):
        return False
    _store(db, "launch", life, {nonce: ("", True)})
    return True


def withdraw(db: Connection, owner: str, but_session: str = "") -> None:
    """End all of someone's links and sessions."""
    others = tokens.c.hash != _hash("session", but_session)
    db.execute(tokens.delete().where(tokens.c.owner == owner, others))


def end_where(db: Connection, ends: Callable[[Any], bool]) -> None:
    """`ends` is asked about what each link and session stands for."""
    rows = db.execute(select(tokens.c.hash, tokens.c.data).where(SIGNS_IN))
    if ended := [{"ended": hash} for hash, data in rows if ends(data)]:
        db.execute(tokens.delete().where(tokens.c.hash == bindparam("ended")), ended)


def rewrite(db: Connection, owner: str, change: Callable[[Any], Any]) -> None:
    """Change what someone's links and sessions stand for."""
    theirs = select(tokens.c.hash, tokens.c.data).where(SIGNS_IN, tokens.c.owner == owner)
    for hash, data in db.execute(theirs).all():
        db.execute(tokens.update().where(tokens.c.hash == hash).values(data=change(data)))


def live_links(db: Connection) -> list[Any]:
    live = tokens.c.kind == "link", tokens.c.expires_at > datetime.now(UTC)
    return list(db.scalars(select(tokens.c.data).where(*live).order_by(tokens.c.owner)))
