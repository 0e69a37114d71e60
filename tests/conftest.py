import functools
import gc
import os
import sys

import pytest
import sqlalchemy as sql
import typer.testing

from autograder.course.kit import use_kit
from autograder.gradebook import database
from autograder.grading.grader import Grader
from autograder.sandbox.host import Sandbox
from tests.desk import desk  # noqa: F401
from tests.postgres import postgres_server
from tests.small_course import sample, small  # noqa: F401
from tests.support import COURSE, submission, with_limits

# The tests start hundreds of interpreters. With no cached bytecode, each compiles the package.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# BLAS's threads spin while they wait for work, in every one of them.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"


def pytest_collection_finish():
    """All that is imported by now stays alive, so sweeping it again and again finds nothing."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def commands_share_their_set_up():
    """A real command builds its parser and compiles its SQL once. Here there are thousands."""
    make_engine, compiled = database._engine, {}
    with make_engine("sqlite://").connect() as first:
        dialect = first.dialect

    def engine(url):
        made = make_engine(url)
        if made.name == "sqlite":
            made.dialect = dialect
            made.update_execution_options(compiled_cache=compiled)
            # No test cuts the power.
            sql.event.listen(made, "connect", lambda db, _: db.execute("PRAGMA synchronous = OFF"))
        return made

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "_engine", engine)
        patch.setattr(typer.testing, "_get_command", functools.cache(typer.testing._get_command))
        yield


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp().parent / "cache"))
        yield


@pytest.fixture(autouse=True)
def own_kit():
    """A test that loads another course leaves that course's kit in use."""
    use_kit(COURSE.kit)


@pytest.fixture(scope="session")
def grader():
    """Short limits keep the runaway cases quick."""
    with Sandbox(with_limits(cpu_seconds=0.5, wall_seconds=1)) as sandbox:
        yield Grader(sandbox)


@pytest.fixture(scope="session")
def grade(grader):
    return lambda work, name="logistic.ipynb": grader.grade("logistic", submission(work, name))


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as new_database:
        yield new_database
