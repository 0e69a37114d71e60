"""Find the assignments in what the instructor names, and add each to the course."""

import filecmp
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Literal

from autograder.authoring.scaffold import add_entry, refuse_packaged
from autograder.course.layout import Assignment, Course
from autograder.course.settings import AssignmentSettings
from autograder.errors import CourseError, needs_extra
from autograder.integrations.bundles import write_files
from autograder.integrations.importing.building import build_imported, kind_of
from autograder.integrations.importing.drafts import (
    HANDOUT,
    STUDENT_FILES,
    all_text_of,
    file_names_in,
    mentioned,
    read_notebook,
)

MAX_UNPACKED_MB = 2000
ID = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]*")
# What the tools write for themselves beside the sources.
MADE_BY_TOOLS = ("dist", "release", "submitted", "autograded", "feedback")


@dataclass
class FoundAssignment:
    name: str
    tool: Literal["nbgrader", "otter"]
    # Where the instructor has it, and each file by its name among the assignment's sources.
    folder: Path
    files: dict[str, Path]


def _beside(notebook: Path) -> dict[str, Path]:
    """The notebook and the files that it names. Its folder may hold much else."""
    folder, text = notebook.parent, all_text_of(read_notebook(notebook))
    # Folders are opened only if they are named, or if a script might name them.
    scripts = "\n".join(p.read_text("utf-8", "replace") for p in folder.glob("*.py"))
    names = []
    for top in (path.name for path in folder.glob("[!.]*") if path.suffix != ".ipynb"):
        if (folder / top).is_file():
            names.append(top)
        elif top in text + scripts:
            names += (f"{top}/{name}" for name in file_names_in(folder / top))
    return {name: folder / name for name in [notebook.name, *mentioned(names, text, folder)]}


def _nbgrader(name: str, folder: Path, files: dict[str, Path]) -> FoundAssignment:
    with needs_extra("nbgrader"):
        from autograder.integrations.nbgrader.reading import files_from_course
    return FoundAssignment(name, "nbgrader", folder, files | files_from_course(folder))


def _in_notebook(path: Path) -> FoundAssignment:
    read_notebook(path)
    kind, folder = kind_of(path), path.parent
    if kind == "nbgrader":
        return _nbgrader(path.stem, folder, _beside(path))
    if not kind:
        raise CourseError(
            f"{path} has no nbgrader test cell and no otter question. If it is for otter 3 or "
            "earlier, import the autograder zip that otter made of it."
        )
    with needs_extra("otter"):
        from autograder.integrations.otter.reading import listed_files
    files = _beside(path)
    for listed in listed_files(path) if kind == "master" else ["tests"]:
        if not (folder / listed).resolve().is_relative_to(folder):
            raise CourseError(f"{path}: its settings list {listed}. Move that into {folder}.")
        inside = [f"{listed}/{name}" for name in file_names_in(folder / listed)]
        for name in inside if (folder / listed).is_dir() else [listed] * (folder / listed).exists():
            files[PurePosixPath(name).as_posix()] = folder / name
    return FoundAssignment(path.stem, "otter", folder, files)


def _in_zip(path: Path, scratch: Path) -> FoundAssignment:
    unpacked: dict[str, bytes] = {}
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB << 20:
                raise CourseError(f"{path} holds more than {MAX_UNPACKED_MB} MB. Make it smaller.")
            for name in archive.namelist():
                wanted = re.fullmatch(r"files/(.*[^/])|(tests/[^/]+\.py|otter_config\.json)", name)
                if wanted and not re.search(r"^/|(^|/)\.\.(/|$)", own := wanted[1] or wanted[2]):
                    unpacked[own] = archive.read(name)
    except zipfile.BadZipFile as error:
        raise CourseError(f"{path} is damaged ({error}). Make it again with otter.") from None
    if not any(name.startswith("tests/") for name in unpacked):
        raise CourseError(f"{path} has no tests/ folder, so it is not an otter autograder zip.")
    write_files(scratch, unpacked)
    files = {name: scratch / name for name in unpacked}
    name = re.sub(r"-?autograder.*", "", path.stem)
    # `otter assign` leaves the solved notebook beside the zip, and the scripts that students write.
    beside = path.with_name(f"{name}.ipynb")
    if beside.is_file() and kind_of(beside) == "generated":
        files[beside.name], given = beside, path.parent.with_name("student")
        for each in filter(Path.is_file, [given / beside.name, *given.glob("tests/*.py")]):
            files[f"{HANDOUT}/{each.relative_to(given).as_posix()}"] = each
        tests = "\n".join(
            data.decode(errors="replace") for data in unpacked.values() if len(data) < 2**20
        )
        scripts = [each.name for each in path.parent.glob("*.py") if each.name not in files]
        for script in mentioned(scripts, tests, path.parent):
            files[f"{STUDENT_FILES}/{script}"] = path.with_name(script)
    return FoundAssignment(name or path.parent.name, "otter", path.parent, files)


def _of_kind(kinds: dict[Path, str], kind: str) -> list[Path]:
    return [path for path in kinds if kinds[path] == kind]


def _in_folder(folder: Path, depth: int = 2) -> Iterator[Callable[[], FoundAssignment]]:
    if (folder / "source").is_dir():
        folder = folder / "source"
    kinds = {path: kind_of(path) for path in sorted(folder.glob("[!.]*.ipynb"))}
    inside = [
        p for p in sorted(folder.glob("[!.]*/")) if p.is_dir() and p.name not in MADE_BY_TOOLS
    ]
    if "nbgrader" in kinds.values() and not (folder.name == "source" and inside):
        names = [n for n in file_names_in(folder) if n.partition("/")[0] not in MADE_BY_TOOLS]
        yield partial(_nbgrader, folder.name, folder, {name: folder / name for name in names})
    elif own := _of_kind(kinds, "master") or _of_kind(kinds, "generated"):
        yield from (partial(_in_notebook, path) for path in own)
    else:
        yield from (found for each in inside if depth for found in _in_folder(each, depth - 1))


def find_assignments(source: Path, scratch: Path) -> list[Callable[[], FoundAssignment]]:
    """Each is read only when it is called, so that a damaged one stops no other."""
    if source.is_dir():
        if found := list(_in_folder(source)):
            return found
        for path in source.glob("*.ipynb"):
            read_notebook(path)
        raise CourseError(f"{source} holds no notebook with nbgrader's or otter's questions.")
    if not source.exists():
        raise CourseError(f"There is no {source}. Name a notebook, a folder or an otter zip.")
    is_zip = source.suffix.lower() == ".zip"
    return [partial(_in_zip, source, scratch) if is_zip else partial(_in_notebook, source)]


def import_assignments(
    course: Course, source: Path, name: str | None, say: Callable[[str], None]
) -> list[str]:
    """Gives the ids. One that cannot be imported changes nothing, and stops no other."""
    refuse_packaged(course)
    done: list[str] = []
    faults = []
    with tempfile.TemporaryDirectory(prefix="autograder-import-") as stage:
        found = find_assignments(source.resolve(), Path(stage, "unpacked"))
        if name and len(found) > 1:
            raise CourseError(f"{source} holds {len(found)} assignments, so leave out --as.")
        for find in found:
            try:
                each = find()
                own = name or re.sub(r"[^A-Za-z0-9_-]+", "_", each.name).strip("-")
                if own not in done and _is_imported(course, own, each):
                    say(f"{own}: already imported, and unchanged.")
                    done.append(own)
                    continue
                _refuse_id(course, own, done)
                staged = Assignment(Path(stage), own, AssignmentSettings(imported=each.tool))
                say("\n".join(_import(course, each, staged)))
                done.append(own)
            except CourseError as error:
                faults.append(str(error))
    if faults:
        rest = f"Only these were imported: {', '.join(done)}." if done else "Nothing was imported."
        raise CourseError("\n".join([*faults, rest]))
    return done


def _import(course: Course, found: FoundAssignment, staged: Assignment) -> list[str]:
    for target, path in found.files.items():
        (staged.sources / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, staged.sources / target)
    try:
        report = build_imported(course, staged)
    except CourseError as error:
        raise CourseError(str(error).replace(str(staged.sources), str(found.folder))) from None
    for made in filter(Path.exists, (staged.sources, staged.handouts)):
        shutil.copytree(made, course.root / made.relative_to(staged.root), dirs_exist_ok=True)
    add_entry(course, staged.id, [f"imported: {found.tool}"])
    return report


def _is_imported(course: Course, name: str, found: FoundAssignment) -> bool:
    ours = course.root / "solutions" / name
    return name in course.settings.assignments and all(
        (ours / target).is_file() and filecmp.cmp(path, ours / target, shallow=False)
        for target, path in found.files.items()
    )


def _refuse_id(course: Course, name: str, others: list[str]) -> None:
    if not ID.fullmatch(name) or name == "classkit":
        raise CourseError(f"{name!r} cannot be an id. Give --as one of letters, digits, _ and -.")
    taken = {each.lower() for each in (*course.settings.assignments, *others)}
    if name.lower() in taken or (course.root / "solutions" / name).exists():
        raise CourseError(
            f"The course already has an assignment {name!r}, whose files differ. To change it, "
            f"edit or replace those in {course.root / 'solutions' / name}. To add another, give "
            "--as a new id."
        )
