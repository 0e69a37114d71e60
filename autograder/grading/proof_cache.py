"""Remember what has been proven, by fingerprint: an empty file each, in the user's cache."""

import contextlib
import os
from pathlib import Path


def _path(fingerprint: str) -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(cache, "autograder", "proven", fingerprint)


def is_proven(fingerprint: str) -> bool:
    return os.path.exists(_path(fingerprint))


def remember_proof(fingerprint: str) -> None:
    # Without a cache, it is only proven again.
    with contextlib.suppress(OSError):
        _path(fingerprint).parent.mkdir(parents=True, exist_ok=True)
        _path(fingerprint).touch()
