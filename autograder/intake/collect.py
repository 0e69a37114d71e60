"""Turn the paths that a TA names into submissions."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from autograder.intake import layouts
from autograder.intake.entries import Entry, clean, file_entry, folder_entries, unpack, zip_entries
from autograder.intake.layouts import Claim, Context
from autograder.intake.submission import Origin, Submission

CODE = (".ipynb", ".py", ".zip")
STAFF_FILE = re.compile(r"readme(\..*)?|.*\.(csv|tsv|xlsx?|ya?ml|db|log)", re.IGNORECASE)
SUFFIXES = re.compile(r"(?<=.)(\.(ipynb|py))?\.\w+$", re.IGNORECASE)

# The source, the place and the claim.
Found = tuple[str, str, Claim]


def collect(
    paths: Sequence[Path], context: Context, *, skip: Path, note: Callable[[str], None]
) -> Iterator[tuple[Submission, Origin]]:
    """Read one submission at a time. `note` hears of what belongs to nobody.

    All that one id handed in at one time is one submission, even from several paths, so that
    grading sees both of two rival notebooks and neither silently replaces the other.
    """
    attempts: dict[tuple[str, datetime | None], list[Found]] = defaultdict(list)
    with ExitStack() as archives:
        for place, entries in _listings(paths, context, skip.resolve(), archives):
            for source, claim in _claims(entries, context, note):
                if claim.student:
                    attempts[claim.student, claim.time].append((source, place, claim))
        for key in sorted(attempts, key=lambda key: key[0]):
            yield _submission(attempts.pop(key))


def _submission(found: list[Found]) -> tuple[Submission, Origin]:
    # Canvas returns feedback under the name of one file: prefer the notebook.
    found.sort(key=lambda item: (not item[2].entry.name.endswith(".ipynb"), item[2].entry.parts))
    source, place, first = found[0]
    claims = [claim for _, _, claim in found]
    files, refused = unpack(claim.entry for claim in claims if claim.is_work)
    problems = {claim.problem for claim in claims if claim.problem}
    names = sorted({claim.name for claim in claims if claim.name})
    if len(names) > 1:
        files = ()
        problems.add(f"{' and '.join(names)} have the same id. Grade their files by other names.")
    return (
        Submission(first.student, files, first.name, first.time, (*sorted(problems), *refused)),
        Origin(source, place, first.entry.parts[0], any(claim.late for claim in claims)),
    )


def _listings(
    paths: Sequence[Path], context: Context, skip: Path, archives: ExitStack
) -> Iterator[tuple[str, list[Entry]]]:
    """Each download's entries, under its own name. Loose files count as their folder's."""
    loose: dict[Path, list[Entry]] = defaultdict(list)
    for path in dict.fromkeys(paths):
        real = path.resolve()
        if path.is_dir():
            entries = list(folder_entries(str(real), skip, (clean(real.name),)))
            if len(entries) == 1:
                # The folder that an LMS's zip was downloaded to.
                inner = _class_zip(real.joinpath(*entries[0].parts[1:]), context, archives)
                entries = inner if _recognise(inner, context) else entries
            yield clean(str(real)), entries
        elif entries := _class_zip(path, context, archives):
            yield clean(str(real)), entries
        else:
            loose[path.parent.resolve()].append(_under("", file_entry(path)))
    for folder, entries in loose.items():
        yield clean(str(folder)), entries


def _class_zip(path: Path, context: Context, archives: ExitStack) -> list[Entry]:
    """The entries of a zip that holds a class. Empty for any other file, or one student's zip."""
    if path.suffix.lower() != ".zip":
        return []
    with ExitStack() as opened:
        try:
            archive = opened.enter_context(zipfile.ZipFile(path))
        except Exception:  # Unpacking it as one student's work reports the damage.
            return []
        entries = [_under(clean(path.stem), entry) for entry in zip_entries(archive)]
        if not _recognise(entries, context):
            *_, (_, top) = _levels(entries)
            ids = {_plain_id(entry) for entry in top if entry.name.lower().endswith(CODE)}
            if len(ids - {context.assignment}) < 2:
                return []
            entries = [_under("", entry) for entry in top]
        archives.push(opened.pop_all())
        return entries


def _under(folder: str, entry: Entry) -> Entry:
    return Entry((folder, *entry.parts), entry.read)


def _levels(entries: list[Entry]) -> Iterator[tuple[str, list[Entry]]]:
    """Step into each folder that wraps all the entries, and give its name and contents."""
    while len({entry.parts[0] for entry in entries}) == 1 and len(entries[0].parts) > 1:
        wrapper = entries[0].parts[0]
        entries = [entry.inside(1) for entry in entries if entry.parts[1:] not in ((), ("",))]
        yield wrapper, entries
    if not entries:
        yield "", []


def _recognise(
    entries: list[Entry], context: Context
) -> tuple[str, list[Claim], list[Entry]] | None:
    """The system whose download this is, its claims, and the entries that it does not know."""
    for wrapper, level in _levels(entries):
        stamped = any(entry.parts[2:] == ("timestamp.txt",) for entry in level)
        nested = all(len(entry.parts) != 2 or not entry.parts[1] for entry in level)
        is_nbgrader = stamped or (wrapper == "submitted" and nested)
        tops = {entry.parts[0] for entry in level if not STAFF_FILE.fullmatch(entry.name)}
        for layout in (layouts.nbgrader,) if is_nbgrader else layouts.LAYOUTS:
            claims = list(layout(level, context))
            claimed = {claim.entry.parts[0] for claim in claims}
            # One student's odd file name must not decide how the class is read.
            if any(claim.student for claim in claims) and 2 * len(claimed) > len(tops):
                return layout.__name__, claims, [e for e in level if e.parts[0] not in claimed]
    return None


def _claims(
    entries: list[Entry], context: Context, note: Callable[[str], None]
) -> Iterator[tuple[str, Claim]]:
    if download := _recognise(entries, context):
        source, claims, rest = download
        yield from ((source, claim) for claim in claims)
    else:
        rest = [entry.inside(1) for entry in entries if entry.parts[1]]
    yield from (("files", claim) for claim in _plain(rest, note))


def _plain(entries: list[Entry], note: Callable[[str], None]) -> Iterator[Claim]:
    """A file is its stem's work, and a folder its name's."""
    code = [entry for entry in entries if entry.name.lower().endswith(CODE)]
    folders_with_code = {entry.parts[0] for entry in code if len(entry.parts) > 1}
    mostly_files = sum(len(entry.parts) == 1 for entry in code) > len(folders_with_code)
    ignored = set()
    for entry in entries:
        top, problem = entry.parts[0], ""
        if len(entry.parts) == 1:
            belongs = not STAFF_FILE.fullmatch(top)
        else:
            belongs = not mostly_files or top in folders_with_code
            if mostly_files:
                problem = "A folder among loose files: check that its name is a student's id."
        if belongs:
            yield Claim(entry, _plain_id(entry), problem=problem)
        else:
            ignored.add(top)
    for top in sorted(ignored):
        note(f"{top} does not look like a student's work, so it was passed over.")


def _plain_id(entry: Entry) -> str:
    return entry.parts[0] if len(entry.parts) > 1 else SUFFIXES.sub("", entry.parts[0])
