"""Open the gradebook, keep its format current, and give out transactions."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Self

import msgspec
import sqlalchemy as sql
from sqlalchemy.exc import ArgumentError, DatabaseError, OperationalError

from autograder.errors import UserError
from autograder.gradebook import schema
from autograder.gradebook.schema.base import Damaged, decode

URL_VARIABLE = "AUTOGRADER_DATABASE_URL"
LOCK_WAIT_SECONDS = 120
POSTGRES_LOCK = 0x6772616465

version = sql.Table(
    "alembic_version", sql.MetaData(), sql.Column("version_num", sql.String(32), primary_key=True)
)


class Gradebook:
    """The record in `folder`, or at the URL in AUTOGRADER_DATABASE_URL. Threads may share it."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        file = folder / "gradebook.db"
        url = os.environ.get(URL_VARIABLE)
        self.name = f"The database in {URL_VARIABLE}" if url else str(file)
        if not (url or file.exists()):
            self._refuse_lost_record()
        if not (url or create or file.is_file()):
            raise UserError(
                f"There is no gradebook in {folder}. Run `autograder grade` first, "
                "or name the gradebook's folder with --out."
            )
        _make_private(folder)
        if not (url or file.exists()):
            file.touch(mode=0o600)
        self.is_read_only = not all(os.access(p, os.W_OK) for p in ([] if url else [folder, file]))
        self.engine = _engine(url or sql.URL.create("sqlite", database=str(file)))
        # Threads queue here. At SQLite's lock they would sleep and retry, and some would starve.
        self._writer = threading.Lock()
        self._migrate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.engine.dispose()

    def reading(self) -> AbstractContextManager[sql.Connection]:
        """One consistent view. Keep it short: on SQLite, writers wait for it."""
        return self._transaction("BEGIN", "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")

    @contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        """All or nothing, and one writer at a time, so what it reads stays true until it ends."""
        if self.is_read_only:
            raise UserError(
                f"{self.name} or its folder is read-only, and this needs to change it. "
                "Allow writing to both, or work on a copy."
            )
        lock = f"SELECT pg_advisory_xact_lock({POSTGRES_LOCK})"
        with self._writer, self._transaction("BEGIN IMMEDIATE", lock) as db:
            yield db

    @contextmanager
    def _transaction(self, sqlite: str, postgres: str) -> Iterator[sql.Connection]:
        try:
            with _ctrl_c_deferred(), self.engine.begin() as db:
                db.exec_driver_sql(sqlite if db.dialect.name == "sqlite" else postgres)
                yield db
        except DatabaseError as error:
            # The other subclasses, such as IntegrityError, would be our own bugs.
            if type(error) not in (DatabaseError, OperationalError):
                raise
            raise UserError(
                f"{self.name} cannot be used: {error.orig}. What was recorded before is unchanged. "
                "Fix that, then run the command again."
            ) from None
        except Damaged as error:
            raise UserError(
                f"{self.name} has a damaged row ({error}). Put its last backup in its place."
            ) from None

    def _refuse_lost_record(self) -> None:
        """Going on with an empty record would wipe the only grades that are left."""
        if stamps := next(self.folder.glob("*/.stamps.json"), None):
            raise UserError(
                f"{self.name} is missing or empty, though {stamps.parent} holds grades from it. "
                f"Nothing was changed. Put its last backup in its place, check {URL_VARIABLE}, "
                "or start afresh in another folder with --out."
            )

    def _migrate(self) -> None:
        with self.reading() as db:
            if _revision(db) == schema.REVISION:
                return
        with self.writing() as db:
            found = _revision(db)
            if not sql.inspect(db).get_table_names():
                self._refuse_lost_record()
                # The same tables as the migrations give, without the time to import Alembic.
                schema.metadata.create_all(db)
                version.create(db)
                db.execute(version.insert().values(version_num=schema.REVISION))
            elif found is None or len(found) != len(schema.REVISION):
                raise UserError(
                    f"{self.name} holds another program's tables, perhaps nbgrader's. "
                    "Choose another folder with --out."
                )
            elif found > schema.REVISION:
                raise UserError(f"{self.name} is from a newer autograder. Upgrade this one.")
            elif found < schema.REVISION:
                upgrade(db, self.folder)


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """A statement that is cut short keeps its lock, which blocks saving the finished results."""
    usual = signal.default_int_handler
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not usual:
        yield
        return
    pressed = []
    signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if pressed:
        raise KeyboardInterrupt


def upgrade(db: sql.Connection, folder: Path | None = None) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db, "folder": folder})
    config.set_main_option("script_location", "autograder.gradebook:migrations")
    command.upgrade(config, "head")


def _revision(db: sql.Connection) -> str | None:
    return db.scalar(version.select()) if sql.inspect(db).has_table(version.name) else None


def _engine(url: str | sql.URL) -> sql.Engine:
    try:
        is_sqlite = sql.make_url(url).get_backend_name() == "sqlite"
        # SQLite keeps its rollback journal: unlike WAL, that is sound on a shared drive.
        options = {"timeout": LOCK_WAIT_SECONDS, "isolation_level": None} if is_sqlite else {}
        return sql.create_engine(
            url,
            connect_args=options,
            json_serializer=lambda value: msgspec.json.encode(value).decode(),
            json_deserializer=lambda text: decode(text, object),
        )
    except (ArgumentError, ImportError) as error:
        raise UserError(
            f"{URL_VARIABLE} cannot be used ({error}). It should look like "
            "postgresql+psycopg://user@host/name, with the psycopg package installed."
        ) from None


def _make_private(folder: Path) -> None:
    """Take over a new or empty folder. One that holds the user's other files stays as it is."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        if folder.stat().st_uid == os.getuid():
            folder.chmod(0o700)
        (folder / ".gitignore").write_text("*\n")
