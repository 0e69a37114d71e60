"""What all the tables share."""

import functools
from datetime import UTC, datetime
from typing import Any, TypeVar, cast

import msgspec
from sqlalchemy import (
    Column,
    DateTime,
    Dialect,
    ForeignKey,
    MetaData,
    TypeDecorator,
)

Stored = TypeVar("Stored")


class Damaged(Exception):
    """A row does not hold what we wrote there."""


@functools.cache
def _decoder(shape: Any) -> Any:
    return msgspec.json.Decoder(shape)


def decode(data: str | bytes, shape: type[Stored]) -> Stored:
    try:
        found: Stored = _decoder(cast(Any, shape)).decode(data)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Damaged(error) from None
    return found


class Moment(TypeDecorator[datetime]):
    """Stored in UTC, since SQLite drops a time's zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def required(name: str, kind: Any, *constraints: ForeignKey) -> Column[Any]:
    return Column(name, kind, *constraints, nullable=False)


# Named constraints, because SQLite cannot alter one that has no name.
metadata = MetaData(
    naming_convention={"pk": "pk_%(table_name)s", "fk": "fk_%(table_name)s_%(column_0_name)s"}
)
