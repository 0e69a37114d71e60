"""List the files of a folder, a zip or a tar file alike, without writing anything to disk."""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from autograder.intake.submission import File, script_name

MAX_FILE_MB = 64
MAX_SUBMISSION_MB = 128
MAX_FILES = 1000
MAX_ZIP_DEPTH = 3
MAX_NAME_LENGTH = 500
CLUTTER = re.compile(
    r"\..*(?<!\.ipynb)(?<!\.py)|\._.*|~\$.*|.*\.otter|.*:Zone\.Identifier|__MACOSX|__pycache__"
    r"|__zip_filename__|Thumbs\.db|desktop\.ini|classkit|venv|site-packages"
)
UTF8_NAME_FLAG = 0x800
# Canvas calls a second hw.tar.gz hw.tar-1.gz, and a browser may call it hw.tar(1).gz.
TAR = re.compile(r"\.(tgz|tar|tar(-\d+| ?\(\d+\))?\.(gz|bz2|xz))$", re.IGNORECASE)
COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
# Clutter included, such as a virtual environment.
MAX_TAR_MEMBERS = 20_000


class Refused(Exception):
    """Why one entry is not read. The message follows the entry's name."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A file, or an empty folder if its last part is empty."""

    parts: tuple[str, ...]
    read: Callable[[], bytes]
    # The date that a zip gives it, as digits that sort in order. It has no time zone.
    packed: str = ""

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    def inside(self, depth: int) -> "Entry":
        return Entry(self.parts[depth:], self.read, self.packed)


def clean(name: str) -> str:
    """One spelling for a name, whichever system saved it, that any database can hold."""
    text = name.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", text)


def file_entry(path: Path) -> Entry:
    return Entry((clean(path.name),), partial(_read_file, str(path.resolve())))


def folder_entries(folder: str, skip: Path, above: tuple[str, ...] = ()) -> Iterator[Entry]:
    try:
        with os.scandir(folder) as listing:
            found = [item for item in listing if not CLUTTER.fullmatch(item.name)]
    except OSError as error:
        yield Entry((*above, "*"), partial(_refuse, f"cannot be read: {error.strerror}"))
        return
    if above and not found:
        yield Entry((*above, ""), bytes)
    for item in found:
        parts = (*above, clean(item.name))
        if not item.is_dir(follow_symlinks=False):
            yield Entry(parts, partial(_read_file, item.path))
        elif item.path != str(skip):
            yield from folder_entries(item.path, skip, parts)


def zip_entries(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for info in archive.infolist():
        name = info.filename[:MAX_NAME_LENGTH]
        if not info.flag_bits & UTF8_NAME_FLAG:
            # macOS and Info-ZIP write UTF-8 names without saying so.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        packed = "".join(f"{number:02}" for number in info.date_time)
        yield from _member(name, partial(_read_member, archive, info), packed)


def _member(name: str, read: Callable[[], bytes], packed: str = "") -> Iterator[Entry]:
    path = clean(name.replace("\\", "/")).split("/")
    parts = (*(part for part in path[:-1] if part not in ("", ".", "..")), path[-1])
    if any(CLUTTER.fullmatch(part) for part in parts) or parts == ("",):
        return
    if ".." in path or re.fullmatch(r"|[A-Za-z]:", path[0]):
        yield Entry(parts, partial(_refuse, "has a path that leaves the archive"))
    else:
        yield Entry(parts, read, packed)


def read_tar(entry: Entry) -> bytes:
    """A tar file without its compression. It has no index, so all of it has to be unpacked."""
    data = entry.read()
    if method := next((m for start, m in COMPRESSIONS.items() if data.startswith(start)), None):
        try:
            data = method.open(io.BytesIO(data)).read((MAX_FILE_MB << 20) + 1)
        except Exception:  # Each method has its own errors.
            raise Refused("is a damaged archive") from None
    if len(data) > MAX_FILE_MB << 20:
        raise Refused(f"is over {MAX_FILE_MB} MB when unpacked")
    return data


def tar_entries(data: bytes) -> list[Entry]:
    try:
        archive = tarfile.TarFile(fileobj=io.BytesIO(data), encoding="utf-8")
        members = list(islice(archive, MAX_TAR_MEMBERS + 1))
    except Exception:
        raise Refused("is a damaged archive") from None
    if len(members) > MAX_TAR_MEMBERS:
        raise Refused(f"holds over {MAX_TAR_MEMBERS:,} files")

    def read(info: tarfile.TarInfo) -> bytes:
        _check_kind_and_size(
            stat.S_IFREG if info.isfile() and not info.issparse() else stat.S_IFLNK, info.size
        )
        return data[info.offset_data : info.offset_data + info.size]

    return [
        entry
        for info in members
        for entry in _member(info.name[:MAX_NAME_LENGTH] + "/" * info.isdir(), partial(read, info))
    ]


def unpack(entries: Iterable[Entry]) -> tuple[tuple[File, ...], tuple[str, ...]]:
    """One student's files, with archives opened and copies dropped, and what was refused."""
    files: list[File] = []
    problems: list[str] = []
    waiting = [(entry, 0) for entry in sorted(entries, key=lambda e: e.parts, reverse=True)]
    size = count = 0
    while waiting:
        entry, depth = waiting.pop()
        if not entry.parts[-1]:
            continue
        count += 1
        try:
            data = read_tar(entry) if TAR.search(entry.name) else entry.read()
            size += len(data)
            if entry.name.lower().endswith(".zip") or TAR.search(entry.name):
                waiting += [(inner, depth + 1) for inner in _open_inner(entry, data, depth)]
            elif size <= MAX_SUBMISSION_MB << 20:
                files.append(File(entry.name, data))
        except Refused as why:
            problems.append(f"{entry.name} {why}, so it was left out.")
        if size > MAX_SUBMISSION_MB << 20 or count > MAX_FILES:
            # Which files came before the limit is chance, so none of them is graded.
            return (), (f"The hand-in is over {MAX_SUBMISSION_MB} MB or {MAX_FILES} files.",)
    return _without_copies(files), tuple(dict.fromkeys(problems))


def _without_copies(files: list[File]) -> tuple[File, ...]:
    """Keep the first of the files that are alike.

    A script is imported by its name, so there only a name that extends another's is a copy's, as
    `words copy.py` does `words.py`.
    """
    alike: dict[bytes, dict[str, File]] = defaultdict(dict)
    for file in files:
        alike[file.data].setdefault(script_name(file.name), file)
    return tuple(
        file
        for named in alike.values()
        for name, file in named.items()
        if not any(other != name and other in name for other in named if other)
    )


def _open_inner(entry: Entry, data: bytes, depth: int) -> list[Entry]:
    if depth >= MAX_ZIP_DEPTH:
        raise Refused(f"is an archive inside {depth} others")
    inner = tar_entries(data) if TAR.search(entry.name) else _in_zip(data)
    return [Entry(entry.parts + member.parts, member.read) for member in reversed(inner)]


def _in_zip(data: bytes) -> list[Entry]:
    try:
        return list(zip_entries(zipfile.ZipFile(io.BytesIO(data))))
    except Exception:  # zipfile raises many kinds of error on damaged bytes.
        raise Refused("is a damaged zip") from None


def _refuse(why: str) -> bytes:
    raise Refused(why)


def _check_kind_and_size(mode: int, size: int) -> None:
    if stat.S_IFMT(mode) not in (0, stat.S_IFREG):
        raise Refused("is a link or a special file")
    if size > MAX_FILE_MB << 20:
        raise Refused(f"is over {MAX_FILE_MB} MB")


def _read_file(path: str) -> bytes:
    try:
        status = os.lstat(path)
        _check_kind_and_size(status.st_mode, status.st_size)
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError as error:
        raise Refused(f"cannot be read ({error.strerror})") from None


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    _check_kind_and_size(info.external_attr >> 16, info.file_size)
    if len(info.filename) > MAX_NAME_LENGTH:
        raise Refused(f"has a name of over {MAX_NAME_LENGTH} characters")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile puts no bound on what the other methods expand to.
        raise Refused("is not compressed in the usual way (deflate)")
    try:
        with archive.open(info) as member:
            return member.read(info.file_size + 1)
    except Exception:
        raise Refused("is damaged or has a password") from None
