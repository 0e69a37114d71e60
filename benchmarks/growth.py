"""Time and peak memory of the whole `grade` command, from 1,000 submissions to 10,000."""

import tempfile
from pathlib import Path

from common import COURSE, peak_memory, time_grading, write_class


def main() -> None:
    for size in (1_000, 10_000):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_class(COURSE.assignment("logistic"), folder / "class", size, seed=size)
            with peak_memory() as peak:
                first = time_grading("logistic", folder / "class", folder / "out")
            again = time_grading("logistic", folder / "class", folder / "out")
            stored = sum(path.stat().st_size for path in (folder / "out").rglob("*")) / 2**20
        print(
            f"{size:,}: {first:.1f} s, {1000 * first / size:.1f} ms each, peak {peak[0]:.0f} MB, "
            f"{stored:.0f} MB on disk; unchanged rerun {again:.2f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
