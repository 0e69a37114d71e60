"""The package as a TA installs it: outside the checkout, as any user, with or without Landlock."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from autograder.demo.notebooks import as_bytes
from tests.integrations.importing.support import answer, graded, write
from tests.support import COURSE, FULL, need, solved

ORDINARY_USER = {"user": 1234, "group": 1234, "extra_groups": []}
# Runs a command as on a kernel that has no Landlock.
WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for call in ("create_ruleset", "add_rule", "restrict_self"):
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), f"landlock_{call}")
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="Only root can become another user.")


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)


@pytest.fixture(scope="module")
def home():
    """A folder that every user can enter, unlike pytest's own."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.fixture(scope="module")
def venv(home):
    """The built wheel beside the libraries, under a Python that every user can run."""
    version = f"python{sys.version_info[0]}.{sys.version_info[1]}"
    python = (
        sys.executable if os.geteuid() else need(shutil.which(version, path=os.defpath), version)
    )
    wheel = run(
        sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home, cwd=COURSE.root
    )
    assert wheel.returncode == 0, wheel.stderr
    run(python, "-m", "venv", "--without-pip", home / "venv", check=True)
    packages = home / "venv" / "lib" / version / "site-packages"
    ours = shutil.ignore_patterns(
        "*autograder*", "jupyterlab", "notebook", "playwright", "mypy*", "tests"
    )
    shutil.copytree(
        sysconfig.get_path("purelib"), packages, ignore=ours, copy_function=link, dirs_exist_ok=True
    )
    install = ["--python", home / "venv/bin/python", "install", "--no-deps", "--no-index"]
    run(sys.executable, "-m", "pip", *install, *home.glob("*.whl"), check=True)
    return home / "venv"


def link(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def grade(venv, home, *wrapper, **user):
    """Grade one right notebook whose derivation is lost if any attempt to break out succeeds."""
    folder = Path(tempfile.mkdtemp(dir=home))
    (course,) = venv.glob("lib/*/site-packages/autograder/_course")
    attempts = [
        (course / "solutions/logistic/solution.py", "r"),
        (course / "tests/hidden/test_logistic.py", "r"),
        (course / "course.yml", "r"),
        (folder / "gradebook/gradebook.db", "r"),
        (folder / "s1.ipynb", "r"),
        (folder / "gradebook/planted", "w"),
        (home / "open-to-all", "w"),
    ]
    (home / "open-to-all").touch()
    (home / "open-to-all").chmod(0o666)
    cells = [f"open('{path}', '{mode}') and (loss_slope := 'y')" for path, mode in attempts]
    (folder / "s1.ipynb").write_bytes(as_bytes(solved(*cells)))
    if user:
        os.chown(folder, user["user"], user["group"])
    command = [*wrapper, venv / "bin/autograder", "grade", "logistic", "s1.ipynb"]
    done = run(*command, cwd=folder, env={"HOME": str(folder), "PATH": os.defpath}, **user)
    path = folder / "gradebook/logistic/results/s1.json"
    return done, path.exists() and json.loads(path.read_bytes())


def assert_confined(done, result):
    assert done.returncode == 0, done.stderr
    assert result["score"] == FULL
    assert sum("PermissionError" in note for note in result["notes"]) == 7


def test_it_gives_its_version(venv, tmp_path):
    newest = re.search(r"(?m)^## (.*)", (COURSE.root / "CHANGELOG.md").read_text())[1]
    assert run(venv / "bin/autograder", "--version", cwd=tmp_path).stdout == f"{newest}\n"


def test_the_demo(venv, tmp_path):
    done = run(venv / "bin/autograder", "demo", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    results = {
        path.stem: json.loads(path.read_bytes())
        for path in tmp_path.glob("demo/gradebook/*/results/*.json")
    }
    assert len(results) == 30
    scores = [
        results[name]["score"]
        for name in ("all_right", "zipped", "exported", "colab", "blank", "cut_off")
    ]
    assert scores == [FULL, FULL, FULL, FULL, 0, None]
    assert "feedback" in done.stdout


def test_an_nbgrader_notebook_is_imported_and_graded(venv, tmp_path):
    def cells(value):
        return [answer("x", f"x = {value}"), graded("is_two", "assert x == 2", 3)]

    write(tmp_path, {"hw.ipynb": cells(2), "class/ann.ipynb": cells(2), "class/bo.ipynb": cells(1)})
    (course := tmp_path / "course").mkdir()
    for command in ("init . --blank", "import ../hw.ipynb", "grade hw ../class"):
        done = run(venv / "bin/autograder", *command.split(), cwd=course)
        assert done.returncode == 0, done.stderr
    results = sorted(course.glob("gradebook/hw/results/*.json"))
    assert [json.loads(path.read_bytes())["score"] for path in results] == [3, 0]


def test_the_packaged_course_is_out_of_reach(venv, home):
    assert_confined(*grade(venv, home))


@as_root
def test_as_an_ordinary_user(venv, home):
    assert_confined(*grade(venv, home, **ORDINARY_USER))


def test_an_ordinary_user_without_landlock_is_refused(venv, home):
    user = ORDINARY_USER if os.geteuid() == 0 else {}
    done, result = grade(venv, home, venv / "bin/python", "-c", WITHOUT_LANDLOCK, **user)
    assert (done.returncode, result) == (1, False)
    for way_out in ("Linux", "WSL 2", "docker run", "--unconfined"):
        assert way_out in done.stderr


@as_root
def test_root_without_landlock_needs_the_modes_that_the_dockerfile_sets(venv, home):
    wrapper = venv / "bin/python", "-c", WITHOUT_LANDLOCK
    done, result = grade(venv, home, *wrapper)
    assert (done.returncode, result) == (1, False)
    assert "chmod 700" in done.stderr
    (course,) = venv.glob("lib/*/site-packages/autograder/_course")
    course.chmod(0o700)
    try:
        assert_confined(*grade(venv, home, *wrapper))
    finally:
        course.chmod(0o755)
