"""Values and rows as they go into a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence


def as_text(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_number(value: float | None, decimal_mark: str = ".", places: int = 4) -> str:
    if value is None:
        return ""
    return f"{value:.{places}f}".rstrip("0").rstrip(".").replace(".", decimal_mark)


def as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    # Excel needs a byte-order mark to read names in other scripts. Other readers trip on one.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")
