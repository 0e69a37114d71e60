"""A hash of everything but the submission that decides a result."""

import functools
import hashlib
import os
import platform
import re
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

import msgspec

from autograder.course.kit import INSTALLED
from autograder.course.layout import PACKAGE, Assignment, Course
from classkit.versions import INSTALLABLE

# Ends the fingerprint of a result that was graded with no sandbox.
UNCONFINED = "-unconfined"
# What answers use, or pytest runs them with, whether or not the course's own code does.
USUAL_LIBRARIES = (*INSTALLABLE, "pytest")
# Also inside a notebook's JSON. A word that is no library adds nothing.
IMPORT = re.compile(rb"\bfrom +(\w+)[\w.]* +import\b|\bimport +(\w[\w., ]*)")
# What follows `judges` or `from .`: a module's name, or a list of names.
JUDGE_IMPORT = re.compile(rb"(?:judges|from \.)(\.?\w+| +import +(?:\([^)]*|.*))")
CLUTTER = re.compile(r"\..*|__pycache__|.*~|.*\.py[co]")


def _files(folder: Path) -> list[Path]:
    found = []
    for above, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not CLUTTER.fullmatch(name)]
        found += [Path(above, name) for name in names if not CLUTTER.fullmatch(name)]
    return found


def _contents(root: Path, paths: Iterable[Path]) -> list[tuple[str, bytes]]:
    """Names are relative, so that a course may move."""
    found = sorted(path for path in set(paths) if path.is_file())
    return [(repr(path.relative_to(root).as_posix()), _hash(path)) for path in found]


def _hash(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def short_digest(*parts: object) -> str:
    return hashlib.blake2b(msgspec.msgpack.encode(parts), digest_size=16).hexdigest()


@functools.cache
def engine() -> str:
    folders = (PACKAGE / name for name in ("grading", "sandbox", "course"))
    own = [path for folder in folders for path in _files(folder)]
    kit = _contents(INSTALLED, _files(INSTALLED))
    return short_digest(_contents(PACKAGE, own), kit, platform.python_version())


def libraries_imported(code: bytes) -> set[str]:
    """From the text alone, so a word after "import" in a comment is among them too."""
    names: set[str] = set()
    for module, listed in IMPORT.findall(code):
        parts = [module] if module else listed.split(b",")
        names |= {re.split(r"[. ]", part.decode().strip())[0] for part in parts}
    return names - sys.stdlib_module_names - {"", "autograder", "classkit"}


def imported_in(paths: Iterable[Path]) -> set[str]:
    code = (path for path in paths if path.suffix in (".py", ".ipynb") and path.is_file())
    return {name for path in code for name in libraries_imported(path.read_bytes())}


def _versions(modules: set[str]) -> list[str]:
    """Installers name a folder for each library and version. Reading their metadata is slow."""
    found = []
    for folder in filter(os.path.isdir, sys.path):
        for name in os.listdir(folder):
            if name.endswith(".dist-info") and modules & _modules_of(os.path.join(folder, name)):
                found.append(name.lower())
    return sorted(set(found))


@functools.cache
def _modules_of(dist_info: str) -> set[str]:
    record = Path(dist_info, "RECORD")
    own = {Path(dist_info).name.partition("-")[0].lower()}
    listed = record.read_text(errors="replace") if record.is_file() else ""
    return own | set(re.findall(r"\n(\w+)(?:/__init__)?\.py,", f"\n{listed}"))


def surroundings(assignment: Assignment, given: Iterable[str]) -> str:
    """Of what an imported assignment's code runs in, with these of its files beside it."""
    folder = assignment.sources
    libraries = _versions({*USUAL_LIBRARIES, *imported_in(_files(folder))})
    files = _contents(folder, (folder / name for name in given))
    return short_digest(engine(), files, libraries, assignment.limits)


def _borrowed(judges: list[Path], files: list[Path]) -> list[Path]:
    """Those of other assignments' `judges` that these files import, directly or not."""
    if not judges:
        return []
    scripts = (path.read_bytes() for path in files if path.suffix == ".py" and path.is_file())
    imports = b" ".join(line for code in scripts for line in JUDGE_IMPORT.findall(code))
    words = set(re.findall(r"\w+", imports.decode(errors="replace")))
    found = [path for path in judges if path.stem in words]
    return found and found + _borrowed([path for path in judges if path not in found], found)


def kit_sources(assignment: Assignment) -> list[Path]:
    """The course's data and modules, and this assignment's judges: its examples may use them."""
    kit = assignment.public_checks.parent.parent
    return [
        path
        for path in sorted(_files(kit))
        if (folder := path.relative_to(kit).parts[0]) not in ("checks", "figures")
        if folder != "judges" or path.stem == assignment.id
    ]


def _deciding_files(course: Course, assignment: Assignment) -> list[Path]:
    checks, others = assignment.hidden_checks, set(course.settings.assignments) - {assignment.id}
    files = [assignment.handout, checks]
    # Right answers written in other ways test the checks, and decide no student's result.
    files += [path for path in _files(assignment.sources) if path.name != "alternatives.py"]
    files += [p for p in _files(checks.parent) if not re.fullmatch(r"test_.*\.py", p.name)]
    other_judges = []
    for path in _files(course.kit):
        folder = path.relative_to(course.kit).parts[0]
        if folder == "judges" and path.stem in others:
            other_judges.append(path)
        elif folder not in ("checks", "figures"):
            files.append(path)
    files += _borrowed(other_judges, files)
    for other in course.built_on(assignment):
        files += [other.solution, other.sources / "mistakes.py", *other.files]
    return files


def digest_without(course: Course, assignment: Assignment, left_out: Collection[Path]) -> str:
    """Of all that decides a result, apart from the points and the text of these files."""
    files, quiz = _deciding_files(course, assignment), assignment.settings.quiz
    rules = (
        quiz and (quiz.builds_on, quiz.reveals_solutions),
        str(course.settings.seed),
        assignment.limits,
        assignment.banned,
        assignment.settings.banned_in,
    )
    libraries = _versions({*USUAL_LIBRARIES, *imported_in(files)})
    read = [path for path in files if path not in left_out]
    return short_digest(engine(), _contents(course.root, read), libraries, rules)


def fingerprint(course: Course, assignment: Assignment, unconfined: bool = False) -> str:
    questions = assignment.points, sorted(assignment.settings.by_hand)
    suffix = UNCONFINED * (unconfined and not assignment.settings.quiz)
    return short_digest(digest_without(course, assignment, ()), questions) + suffix
