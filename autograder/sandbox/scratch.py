"""The one folder in which a child may write. Links in it lead to the assignment's files."""

import contextlib
import os
import shutil
from pathlib import Path

MAX_FILES = 1000
# Student code never has the second.
SCRATCH, SOLUTIONS_SCRATCH = "scratch", "apart"


def _files_in(folder: str) -> list[str]:
    found = (os.path.join(at, name) for at, _, names in os.walk(folder) for name in names)
    return [path for path in found if not os.path.islink(path)]


def empty(folder: str) -> None:
    for entry in list(os.scandir(folder)):
        # It may be gone already.
        with contextlib.suppress(OSError):
            (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)


def link_files(folder: Path, files: Path) -> None:
    for name in os.listdir(files):
        with contextlib.suppress(FileExistsError):
            (folder / name).symlink_to(files / name)


def keep_within(folder: str, megabytes: int) -> None:
    """Delete the files if there are too many. To stop the code could blame the wrong step."""
    paths, size = _files_in(folder), 0
    for path in paths:
        with contextlib.suppress(FileNotFoundError):
            size += os.lstat(path).st_size
    for path in paths if len(paths) > MAX_FILES or size > megabytes * 2**20 else ():
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
