"""Bound the one folder in which student code may write."""

import contextlib
import os

MAX_FILES = 1000


def empty(folder: str) -> None:
    for name in os.listdir(folder):
        # The file may be gone already. Only unconfined code can make a folder.
        with contextlib.suppress(OSError):
            os.unlink(os.path.join(folder, name))


def keep_within(folder: str, megabytes: int) -> None:
    """Empty a folder that is too full. To stop the code could blame the wrong step."""
    sizes = []
    for entry in list(os.scandir(folder)):
        with contextlib.suppress(FileNotFoundError):
            sizes.append(entry.stat(follow_symlinks=False).st_size)
    if len(sizes) > MAX_FILES or sum(sizes) > megabytes * 2**20:
        empty(folder)
