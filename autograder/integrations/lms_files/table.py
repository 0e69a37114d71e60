"""Read a CSV file however it was saved, and write it back the same way."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from autograder.errors import UserError

MAX_MB = 100
MAX_TITLE_ROWS = 20
BOM = "\ufeff"
# The first that fits is right: Windows-1252 can read almost any bytes.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def heading_key(heading: str) -> str:
    """`E-mail Address` and `email_address` are one heading."""
    return re.sub(r"[\W_]", "", heading.casefold())


def id_in(cell: str) -> str:
    """Without what guards its zeros (#007, '007 or ="007"), or the .0 that pandas may add."""
    return re.sub(r"^(\d+)\.0$", r"\1", cell.strip().lstrip("#'=").strip('"'))


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    # By their number in a spreadsheet. None is empty or shorter than the header.
    rows: dict[int, list[str]]
    encoding: str
    delimiter: str
    newline: str
    quotes_all: bool

    def encode(self, rows: Iterable[Sequence[str]], columns: Sequence[int] = ()) -> bytes:
        """With only `columns`, if any are named."""
        text = io.StringIO()
        csv.writer(
            text,
            delimiter=self.delimiter,
            lineterminator=self.newline,
            quoting=csv.QUOTE_ALL if self.quotes_all else csv.QUOTE_MINIMAL,
        ).writerows([row[n] for n in columns] or row for row in (self.header, *rows))
        # Only our own comments, which are HTML, can hold what the file's encoding cannot.
        return text.getvalue().encode(self.encoding, "xmlcharrefreplace")


def read_table(path: Path, headings: Collection[str]) -> Table:
    """The header is the row near the top that holds most of `headings`, which are keys."""
    if not path.is_file() or path.stat().st_size > MAX_MB << 20:
        raise UserError(f"{path} is missing, or over {MAX_MB} MB. Name the LMS's CSV file.")
    data = path.read_bytes()
    readings = from_bytes(data, cp_isolation=ENCODINGS, threshold=1)
    decoded = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    if decoded is None or data.startswith((b"PK\3\4", b"\xd0\xcf")):
        raise UserError(f"{path} is a workbook or an archive, not CSV text. Save it as CSV UTF-8.")
    text = str(decoded).removeprefix(BOM).replace("\0", "")
    lines = io.StringIO(text, newline="").readlines()
    try:
        hits, start, delimiter = max(
            (
                (sum(heading_key(cell) in headings for cell in cells), -number, delimiter)
                for number, line in enumerate(lines[:MAX_TITLE_ROWS])
                for delimiter in ",;\t|"
                for cells in csv.reader([line], delimiter=delimiter)
            ),
            key=lambda candidate: candidate[:2],
            default=(0, 0, ","),
        )
        if not hits:
            raise UserError(
                f"{path} has no header with a column such as id, username or email. "
                "Add one, or download the file with the LMS set to English."
            )
        reader = csv.reader(lines[-start:], delimiter=delimiter, strict=True)
        header, *body = reader
    except csv.Error as error:
        raise UserError(f"{path} is not valid CSV ({error}). Download or save it again.") from None
    rows = {}
    for number, row in enumerate(body, 2 - start):
        if "".join(row[len(header) :]).strip():
            raise UserError(
                f"{path}, row {number}: there are more cells than headings. "
                f"Put quotes around any text that holds {delimiter!r}."
            )
        if "".join(row).strip() and row != header:
            rows[number] = row + [""] * (len(header) - len(row))
    first = lines[-start]
    return Table(
        path,
        header,
        rows,
        encoding="utf_8_sig" if decoded.bom and decoded.encoding == "utf_8" else decoded.encoding,
        delimiter=delimiter,
        newline=first[len(first.rstrip("\r\n")) :] or "\r\n",
        quotes_all=all(cell.startswith('"') for cell in first.split(delimiter)),
    )
