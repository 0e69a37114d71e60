"""The built form of an imported assignment: all that grading needs of the author's notebooks."""

import hashlib
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, structs

from autograder.course.settings import AssignmentSettings, Limits, OwnLimits
from autograder.errors import CourseError

BUILT = "autograder-built.json"
# Raise it when the built form changes its meaning, so that older ones are built again.
VERSION = 4
# A larger file is data, and every command would pay for reading it.
MAX_HASHED_BYTES = 2**22


class Slot(Struct, omit_defaults=True):
    """One cell of the handout, and the place for the student's version of it."""

    is_code: bool
    text: str
    # A "locked" cell always runs as it was given. A student's copy of a "test" never runs.
    role: Literal["given", "locked", "answer", "test"] = "given"
    # The author's version of an answer.
    solution: str = ""
    grade_id: str = ""
    cell_id: str = ""


class ImportedCase(Struct, omit_defaults=True):
    """The smallest part of a test that earns points."""

    points: float
    # A notebook's cell, a doctest, or the name of a function in the test's file.
    kind: Literal["cell", "doctest", "function"]
    source: str
    name: str = ""
    hidden: bool = False
    # In a cell of which students see the rest.
    hidden_lines: list[int] = []
    # The author's words for a student who fails it.
    message: str = ""


class NameOrigins(Struct, omit_defaults=True):
    """Where each name that a test mentions comes from. Any other is the notebook's."""

    # The author's statement that makes it: an import, a helper or a constant.
    trusted: dict[str, str] = {}
    # Those of them that the student has to import too.
    asked: list[str] = []
    # What the solution has made so far. It hides builtins, and what earlier tests made.
    solved: list[str] = []
    rebound: list[str] = []
    # The solution reads these, so it must see what the test does to them.
    shared: list[str] = []
    # The test passes these to an answer, which may as well read them as globals.
    inputs: list[str] = []
    # Earlier tests made these, so the notebook has no say in them.
    private: list[str] = []
    # What the test may ask the notebook for.
    needed: list[str] = []
    # The libraries' attributes that the test replaces, as `module:name`.
    patched: list[str] = []
    # Whether it asks if two names hold one and the same object.
    asks_identity: bool = False
    # The modules whose random generator it may share with the notebook.
    generators: list[str] = []


class Learnt(Struct, omit_defaults=True):
    """What a test did when it ran on the solution. Students' runs are held to it."""

    forms: dict[str, Literal["data", "container", "object"]] = {}
    requests: int = 0
    raised: bool = False
    tells_apart: bool = False
    # The notebook's values changed while it ran, so copies of them must be kept up to date.
    live: bool = False
    # Digests of the states in which the solution left those generators.
    states: list[str] = []
    # NumPy's, where the solution has changed them.
    print_options: dict[str, int | float | str | bool | None] = {}
    # Its cell ends with the points earned, with True, or with None.
    ends_with: Literal["", "points", "truth", "nothing"] = ""
    # It needs the very helpers and classes that the notebook's code uses.
    their_helpers: bool = False
    # It shares files with the notebook, so it runs in the notebook's folder.
    their_files: bool = False


class Test(Struct, omit_defaults=True):
    """One question that is scored automatically."""

    id: str
    # It sees the notebook as it stands after the slot with this number.
    after: int
    cases: list[ImportedCase]
    all_or_nothing: bool = False
    # The file that defines the cases, if they are functions.
    file: str = ""
    # Its name in `grader.check(...)`.
    checked_as: str = ""
    # The slots that answer it.
    answers: list[int] = []
    origins: NameOrigins = msgspec.field(default_factory=NameOrigins)
    learnt: Learnt = msgspec.field(default_factory=Learnt)

    @property
    def points(self) -> float:
        return round(sum(case.points for case in self.cases), 6)


class Manual(Struct, omit_defaults=True):
    """One question that a person marks."""

    id: str
    points: float
    # Empty if the answer may be anywhere.
    answers: list[int]
    prompt: str = ""
    model_answer: str = ""
    # Why its test cannot be used, if it has one.
    reason: str = ""


class Sheet(Struct, omit_defaults=True):
    """One notebook of the assignment."""

    name: str
    slots: list[Slot]
    tests: list[Test] = []
    manual: list[Manual] = []
    # Before each cell, the random generators or else this variable are set to the seed.
    seed: int | None = None
    seed_variable: str = ""
    # What the solution passes without: "examples" are given code, and include the drawing.
    skips: Literal["examples", "drawing", "nothing"] = "examples"

    @property
    def answers(self) -> dict[str, list[int]]:
        """The slots that answer each question."""
        return {t.id: t.answers for t in self.tests} | {m.id: m.answers for m in self.manual}


class Built(Struct, omit_defaults=True):
    sheets: list[Sheet]
    # Beside the notebook: for everyone, and for the grader alone.
    files: list[str] = []
    secret_files: list[str] = []
    # The author's versions of the scripts that students write.
    answer_files: list[str] = []
    # An otter zip may come without one.
    has_solution: bool = True
    # What the solution imports, what the tests import, and what is not installed.
    libraries: list[str] = []
    test_libraries: list[str] = []
    missing: list[str] = []
    limits: OwnLimits = OwnLimits()
    max_bytes: int = 0
    built_from: str = ""

    @property
    def tests(self) -> list[Test]:
        return [test for sheet in self.sheets for test in sheet.tests]


def digest_of(folder: Path, files: list[Path]) -> str:
    found = hashlib.sha256(str(VERSION).encode())
    for path in files:
        if path.name != BUILT:
            size = path.stat().st_size
            is_data = size > MAX_HASHED_BYTES and path.suffix != ".ipynb"
            content = str(size).encode() if is_data else path.read_bytes().replace(b"\r\n", b"\n")
            found.update(msgspec.msgpack.encode([path.relative_to(folder).as_posix(), content]))
    return found.hexdigest()[:32]


def read_built(folder: Path) -> Built | None:
    try:
        return msgspec.json.decode((folder / BUILT).read_bytes(), type=Built)
    except (OSError, msgspec.DecodeError):
        return None


def is_current(built: Built | None, folder: Path, files: list[Path]) -> bool:
    if built is None or any(map(find_spec, built.missing)):
        return False
    return built.built_from == digest_of(folder, files)


def rebuild(root: Path, name: str) -> str:
    """Build it again, and give the report. Their tool and the tests get a process of their own."""
    command = [sys.executable, "-P", "-m", "autograder.integrations.importing", str(root), name]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        raise CourseError(done.stderr.strip())
    return done.stdout.strip()


def with_questions(own: AssignmentSettings, built: Built, usual: Limits) -> AssignmentSettings:
    """What course.yml leaves out is as the notebooks have it."""
    automatic = {test.id: test.points for test in built.tests}
    by_hand = {each.id: each.points for sheet in built.sheets for each in sheet.manual}
    for name, points in own.questions.items():
        if name not in automatic and name not in by_hand:
            raise ValueError(f"its notebooks have no question {name!r}")
        (automatic if name in automatic else by_hand)[name] = points
    needed = structs.asdict(built.limits).items()
    limits = {key: value for key, value in needed if value and value > getattr(usual, key)}
    limits |= {key: value for key, value in structs.asdict(own.limits).items() if value}
    return structs.replace(
        own,
        questions={name: automatic[name] for name in automatic if name not in own.by_hand},
        by_hand=by_hand | own.by_hand,
        limits=OwnLimits(**limits),
    )
