import os
import sys

import pytest

from autograder.course.kit import use_kit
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
