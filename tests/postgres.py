"""A PostgreSQL of the tests' own, which listens only on a socket in a private folder."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support import need


@contextmanager
def postgres_server():
    """Gives a function that makes an empty database, and returns its URL."""
    debian = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    programs = Path(need(debian or shutil.which("initdb"), "PostgreSQL")).resolve().parent
    # It refuses to run as root.
    user = "nobody" if os.getuid() == 0 else None
    numbers = itertools.count()
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [programs / program, *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, capture_output=True)

        def new_database():
            name = f"test{next(numbers)}"
            run("createdb", "-h", folder, "-U", "test", name)
            return f"postgresql+psycopg://test@/{name}?host={folder}"

        if user:
            shutil.chown(folder, user)
        run("initdb", "-D", "data", "-U", "test", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "-D", "data", "-l", "log", "-o", f"-F -h '' -k {folder}", "start")
        try:
            yield new_database
        finally:
            run("pg_ctl", "-D", "data", "-m", "immediate", "stop")
