"""Turn the paths that a TA names into submissions."""

import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from autograder.intake.download_formats import (
    FORMATS,
    MOODLE,
    Claim,
    ClassContext,
    brightspace_name,
    nbgrader,
)
from autograder.intake.entries import (
    TAR,
    Entry,
    clean,
    file_entry,
    folder_entries,
    read_tar,
    tar_entries,
    unpack,
    zip_entries,
)
from autograder.intake.submission import Origin, Submission

CODE = (".ipynb", ".py", ".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
STAFF_FILE = re.compile(r"\.[^.].*|readme(\..*)?|.*\.(csv|tsv|xlsx?|ya?ml|db|log)", re.IGNORECASE)
SUFFIXES = re.compile(r"(?<=.)(\.(ipynb|py))?(\.tar)?\.\w+$", re.IGNORECASE)
COMPANION = re.compile(r"(untitled|scratch|test|util|helper|plot)s?\d*\.\w+", re.IGNORECASE)
# Names that any student might give a file or a folder.
GENERIC = "hw|homework|assignment|lab|ps|pset|exercise|submission|solution|answers|notebook|final"

# The source, the place and the claim.
Found = tuple[str, str, Claim]


def collect(
    paths: Sequence[Path], context: ClassContext, *, skip: Path, note: Callable[[str], None]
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
    # Canvas returns feedback under the name of one file: prefer the notebook, then other code.
    found.sort(key=lambda item: (_rank(item[2].entry), item[2].entry.parts))
    source, place, first = found[0]
    claims = [claim for _, _, claim in found]
    files, refused = unpack(_importable(claim) for claim in claims if claim.is_work)
    problems = {claim.problem for claim in claims if claim.problem}
    names = sorted({claim.name for claim in claims if claim.name})
    if len(names) > 1:
        files = ()
        problems.add(f"{' and '.join(names)} have the same id. Grade their files by other names.")
    late = any(claim.late for claim in claims)
    packed = first.entry.packed if source == "moodle" else ""
    return (
        Submission(first.student, files, first.name, first.time, (*sorted(problems), *refused)),
        Origin(source, place, first.entry.parts[0], late, packed),
    )


def _importable(claim: Claim) -> Entry:
    """A script is imported by its name, so `ann_41_902_words.py` becomes `ann_41_902/words.py`."""
    entry, at = claim.entry, claim.own_name_at
    if not (at and len(entry.parts) == 1 and entry.name.endswith(".py")):
        return entry
    return Entry((entry.name[:at].rstrip("_- "), entry.name[at:]), entry.read, entry.packed)


def _rank(entry: Entry) -> list[bool]:
    return [not entry.name.lower().endswith(suffix) for suffix in CODE]


def _listings(
    paths: Sequence[Path], context: ClassContext, skip: Path, archives: ExitStack
) -> Iterator[tuple[str, list[Entry]]]:
    """Each download's entries, under its own name. Loose files count as their folder's."""
    folders: dict[Path, list[Entry]] = defaultdict(list)
    for path in dict.fromkeys(paths):
        real = path.resolve()
        if path.is_dir():
            entries = list(folder_entries(str(real), skip, (clean(real.name),)))
            if downloads := _downloads_in(real, entries, context, archives):
                yield from ((clean(str(real)), download) for download in downloads)
            else:
                folders[real] += entries
        elif entries := _class_archive(path, context, archives):
            yield clean(str(real)), entries
        else:
            parent = path.parent.resolve()
            folders[parent].append(_under(clean(parent.name), file_entry(path)))
    # `class/*` names the students' own folders, and `class/*/hw.ipynb` the files in them.
    classes = Counter(
        f.parent for f, entries in folders.items() if _is_one_students(entries, context)
    )
    for folder, entries in folders.items():
        is_lms = MOODLE.match(folder.name) or brightspace_name(folder.name)
        if is_lms or classes[folder.parent] > 1:
            yield clean(str(folder.parent)), [_under("", entry) for entry in entries]
        elif own := _students_folder(folder, entries, context, len(folders) > 1):
            named = (_under(clean(own.name), entry.inside(1)) for entry in entries)
            yield clean(str(own.parent)), [_under("", entry) for entry in named]
        else:
            yield clean(str(folder)), entries


def _students_folder(
    folder: Path, entries: list[Entry], context: ClassContext, among_others: bool
) -> Path | None:
    """The folder to name one student's work after, where its file's name says nothing of them."""
    inside = [entry.inside(1) for entry in entries if entry.name.lower().endswith(CODE)]
    ids = {_plain_id(entry) for entry in inside if not _is_companion(entry, context)}
    if any(_is_given_notebook(entry, context) for entry in inside):
        ids.add(context.assignment)
    if len(ids) != 1 or (stem := ids.pop()).casefold() in context.roster_ids:
        return None
    generic = re.compile(rf"(?i)({context.assignment}|{GENERIC})[\d\W_]*(Copy\d+)?")
    own = next((up for up in (folder, *folder.parents) if not generic.fullmatch(up.name)), folder)
    is_student = clean(own.name).casefold() in context.roster_ids
    if any(entry.name in context.given for entry in inside) and generic.fullmatch(stem):
        return own
    if not generic.fullmatch(stem):
        is_new = stem not in context.places and not _recognise(entries, context)
        return own if is_student and is_new else None
    is_taken = context.places.get(stem, clean(str(folder))) != clean(str(folder))
    return own if is_student or is_taken or among_others or own.name in context.places else None


def _downloads_in(
    folder: Path, entries: list[Entry], context: ClassContext, archives: ExitStack
) -> list[list[Entry]]:
    """The entries of each zip, if this is the folder that an LMS's files were downloaded to."""
    downloads = []
    for entry in entries:
        if not STAFF_FILE.fullmatch(entry.parts[-1]):
            downloads.append(_class_archive(folder.joinpath(*entry.parts[1:]), context, archives))
            if not _recognise(downloads[-1], context):
                return []
    return downloads


def _class_archive(path: Path, context: ClassContext, archives: ExitStack) -> list[Entry]:
    """The entries of an archive of a class. Empty for any other file, or one student's archive."""
    if path.suffix.lower() != ".zip" and not TAR.search(path.name):
        return []
    with ExitStack() as opened:
        try:
            if TAR.search(path.name):
                members, is_otter = tar_entries(read_tar(file_entry(path))), False
            else:
                archive = opened.enter_context(zipfile.ZipFile(path))
                members = [*zip_entries(archive)]
                is_otter = "__zip_filename__" in archive.namelist()
        except Exception:  # Unpacking it as one student's work reports the damage.
            return []
        entries = [_under(clean(path.stem.removesuffix(".tar")), entry) for entry in members]
        if not _recognise(entries, context):
            *_, (_, top) = _levels(entries)
            entries = [_under("", entry) for entry in top]
            code = (entry for entry in top if entry.name.lower().endswith(CODE))
            ids = {_plain_id(e) for e in code if len(e.parts) > 1 or e.name not in context.given}
            if (
                is_otter
                or _is_one_students(entries, context)
                or len(ids - {context.assignment}) < 2
            ):
                return []
        archives.push(opened.pop_all())
        return entries


def _is_one_students(entries: list[Entry], context: ClassContext) -> bool:
    """Whether a folder holds a file with the handout's name, and no other work."""
    code = [entry.inside(1) for entry in entries if entry.name.lower().endswith(CODE)]
    own = re.compile(rf"{context.assignment}( \(\d+\)|-Copy\d+)?\.(ipynb|py)", re.IGNORECASE)
    others = [e for e in code if not (own.fullmatch(e.name) or _is_given_notebook(e, context))]
    return len(others) < len(code) and all(_is_companion(entry, context) for entry in others)


def _is_given_notebook(entry: Entry, context: ClassContext) -> bool:
    return entry.name in context.given and entry.name.endswith(".ipynb")


def _is_companion(entry: Entry, context: ClassContext) -> bool:
    return entry.name in context.given or bool(COMPANION.fullmatch(entry.name))


def _under(folder: str, entry: Entry) -> Entry:
    return Entry((folder, *entry.parts), entry.read, entry.packed)


def _levels(entries: list[Entry]) -> Iterator[tuple[str, list[Entry]]]:
    """Step into each folder that wraps all the entries, and give its name and contents."""
    while len({entry.parts[0] for entry in entries}) == 1 and len(entries[0].parts) > 1:
        wrapper = entries[0].parts[0]
        entries = [entry.inside(1) for entry in entries if entry.parts[1:] not in ((), ("",))]
        yield wrapper, entries
    if not entries:
        yield "", []


def _recognise(
    entries: list[Entry], context: ClassContext
) -> tuple[str, list[Claim], list[Entry]] | None:
    """The system whose download this is, its claims, and the entries that it does not know."""
    for wrapper, level in _levels(entries):
        if tree := _submitted_folder(level, context):
            return _recognise(tree, context)
        stamped = any(entry.parts[2:] == ("timestamp.txt",) for entry in level)
        nested = all(len(entry.parts) != 2 or not entry.parts[1] for entry in level)
        named = any(entry.parts[1:2] == (context.assignment,) for entry in level)
        is_nbgrader = stamped or (wrapper == "submitted" and nested and named)
        tops = {entry.parts[0] for entry in level if not STAFF_FILE.fullmatch(entry.name)}
        for claims_in in (nbgrader,) if is_nbgrader else FORMATS:
            claims = list(claims_in(level, context))
            claimed = {claim.entry.parts[0] for claim in claims}
            # One student's odd file name must not decide how the class is read.
            if any(claim.student for claim in claims) and 2 * len(claimed) > len(tops):
                return claims_in.__name__, claims, [e for e in level if e.parts[0] not in claimed]
    return None


def _submitted_folder(entries: list[Entry], context: ClassContext) -> list[Entry]:
    """The hand-ins of an nbgrader course, without its `source` and `release` folders."""
    tree = [entry for entry in entries if entry.parts[0] == "submitted"]
    return tree if any(entry.parts[2:3] == (context.assignment,) for entry in tree) else []


def _claims(
    entries: list[Entry], context: ClassContext, note: Callable[[str], None]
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
    if len(folders_with_code) == 1 and not mostly_files and len(code) > 2:
        (only,) = folders_with_code
        note(f"{only} was read as one student's folder. If it holds the class, name it instead.")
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
