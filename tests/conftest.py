import pytest

from autograder.grading.grader import Grader
from autograder.sandbox.host import Sandbox
from tests.desk import desk  # noqa: F401
from tests.postgres import postgres_server
from tests.support import submission, with_limits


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
