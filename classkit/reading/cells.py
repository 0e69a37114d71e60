"""A file's bytes become cells, whichever editor saved it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from classkit.plain import clean
from classkit.reading.statements import parse

MAX_FILE_MB = 64
MAX_CODE_CHARACTERS = 1_000_000
MAX_CODE_LINES = 20_000
MAX_CELLS = 5_000
# How many unindented lines one bracket or string may span in a script, and all of them together.
MAX_JOINED, MAX_JOINS = 200, 2_000
FOREIGN = {b"%PDF": "a PDF", b"PK\3\4": "a zip or Word file", b"{\\rtf": "a rich-text document"}
SAVE_AGAIN = "Save the notebook (.ipynb) again, and hand that in."

BLOCK_START = re.compile(r"(?![\s#)\]}]|(?:else|elif|except|finally)\b).")
CONTINUED = re.compile(r"[^#]*\\")
TEXT_BLOCK = re.compile(r"[rR]?(\"\"\"|''')(.*?)\1[ \t]*(?:\n|\Z)", re.DOTALL)
CELL_MARKER = re.compile(r"(?m)^# ?(%%( .*)?|In ?\[.*\]:?|<\w+cell>|[+-])\s*$")
NEW_CELL = re.compile(r"# ?(%%( .*)?|In ?\[.*\]:?)\s*")
COLAB_MAGIC = re.compile(r"(?m)^# Commented out IPython magic.*\n# %%(\w*)(.*)\n((?:#.*\n?)*)")
COLAB_LINE_MAGIC = re.compile(r"(?m)^# (?=%(pylab|run|time)\b)")


class Unreadable(Exception):
    """Says why a file is not a notebook or a script."""


class OtherAssignment(Unreadable):
    """The file can be read, but was not written for this assignment."""


class Cell(NamedTuple):
    is_code: bool
    text: str
    # "cell 7" in a notebook, "line 120" in a script.
    place: str


class NotebookCell(Cell):
    """Keeps what the editor saved with it (id, metadata, outputs, attachments), unchecked."""

    saved: dict[str, Any]


class CellStart(Cell):
    """In an exported script, the first block of code after the mark of a new cell."""


def saved_with(cell: Cell) -> dict[str, Any]:
    return cell.saved if isinstance(cell, NotebookCell) else {}


def notebook_cell(is_code: bool, text: str, place: str, saved: dict[str, Any]) -> Cell:
    cell = NotebookCell(is_code, text, place)
    cell.saved = saved
    return cell


def trimmed_lines(text: str) -> tuple[str, ...]:
    """For comparing code: without blank lines or trailing spaces, but with its indentation."""
    return tuple(line.rstrip() for line in text.split("\n") if line.strip())


def read_cells(name: str, data: bytes) -> list[Cell]:
    if len(data) > MAX_FILE_MB * 2**20:
        raise Unreadable(f"It is over {MAX_FILE_MB} MB. Clear its outputs, and hand it in again.")
    for signature, kind in FOREIGN.items():
        if data.startswith(signature):
            raise Unreadable(f"It is {kind}, not a notebook or a script. {SAVE_AGAIN}")
    text = data.decode(json.detect_encoding(data), errors="replace")
    start = text[:1000].lstrip()[:1]
    if start == "{":
        cells = _notebook_cells(text)
    elif name.lower().endswith(".py") or not text.strip():
        cells = script_cells(text)
        code = [cell for cell in cells if cell.is_code]
        if code and not any(parse(cell.text).statements for cell in code):
            raise Unreadable(f"None of it reads as Python. {SAVE_AGAIN}")
    else:
        raise Unreadable(f"It is not a notebook or a Python script. {SAVE_AGAIN}")
    if not cells:
        raise Unreadable(f"It is empty. {SAVE_AGAIN}")
    return cells


def _tidy(text: str) -> str:
    return clean(text).replace("\r\n", "\n").replace("\r", "\n")


def _refuse_oversize(code: str, cells: int) -> None:
    lines = code.count("\n") + code.count(";")
    if len(code) > MAX_CODE_CHARACTERS or lines > MAX_CODE_LINES or cells > MAX_CELLS:
        raise Unreadable(
            f"It holds more than {MAX_CELLS:,} cells, or code of more than {MAX_CODE_LINES:,} "
            f"lines or {MAX_CODE_CHARACTERS:,} characters. Remove pasted data or output, and "
            "hand it in again."
        )


def _notebook_cells(text: str) -> list[Cell]:
    try:
        listed = json.loads(text, strict=False)["cells"]
        _refuse_oversize("", len(listed))
        cells = [
            notebook_cell(cell.get("cell_type") == "code", _source(cell), f"cell {number}", cell)
            for number, cell in enumerate(listed, 1)
        ]
    except (ValueError, RecursionError):
        raise Unreadable(f"The notebook is cut off or damaged. {SAVE_AGAIN}") from None
    except (LookupError, TypeError, AttributeError):
        raise Unreadable(f"It is not a Jupyter notebook of format 4. {SAVE_AGAIN}") from None
    _refuse_oversize("\n".join(cell.text for cell in cells if cell.is_code), 0)
    return [cell for cell in cells if cell.text.strip() or saved_with(cell).get("outputs")]


def _source(cell: dict[str, Any]) -> str:
    source = cell.get("source") or ""
    return _tidy(source if isinstance(source, str) else "".join(source))


def _uncomment(text: str) -> str:
    return re.sub(r"(?m)^# ?", "", text)


def _colab_magic(found: re.Match[str]) -> str:
    magic, line, body = found[1], found[2], _uncomment(found[3])
    if magic != "writefile":
        return "\n\n" + body
    call = f"get_ipython().run_cell_magic({magic!r}, {line!r}, {body!r})"
    return call + "\n" * found[0].count("\n")


def script_cells(text: str) -> list[Cell]:
    """Each top-level block is a cell, so that a syntax error loses that block alone."""
    _refuse_oversize(text, 0)
    # Colab's export comments out each magic, and the whole of a cell that begins with one.
    is_export = "# Commented out IPython magic" in text
    text = COLAB_MAGIC.sub(_colab_magic, _tidy(text))
    text = COLAB_LINE_MAGIC.sub("", text) if is_export else text
    lines = text.split("\n")
    cells: list[Cell] = []
    start, joins, is_new = 0, iter(range(MAX_JOINS)), False
    while start < len(lines):
        _refuse_oversize("", len(cells))
        is_code, body, end = _next_block(lines, start, joins)
        if body.strip():
            kind = CellStart if is_code and is_new else Cell
            cells.append(kind(is_code, body, f"line {start + 1}"))
        is_new = not is_code and (is_new or any(map(NEW_CELL.fullmatch, lines[start:end])))
        start = end
    return cells


def _is_prose(line: str) -> bool:
    return line.startswith("#") or not line.strip()


def _next_block(lines: list[str], start: int, joins: Iterator[int]) -> tuple[bool, str, int]:
    """Whether the block at `start` is code, its text, and the line after it."""
    if _is_prose(lines[start]):
        end = next((i for i in range(start, len(lines)) if not _is_prose(lines[i])), len(lines))
        return False, _uncomment(CELL_MARKER.sub("", "\n".join(lines[start:end]))), end
    # Colab's export writes text cells as bare strings, whose LaTeX is often not valid Python.
    if lines[start].lstrip("rR").startswith(('"""', "'''")):
        quoted = TEXT_BLOCK.match("\n".join(lines[start : start + 500]))
        if quoted and quoted[1] not in quoted[2]:
            return False, quoted[2], start + quoted[0].rstrip("\n").count("\n") + 1
    end = first_end = _block_end(lines, start)
    for _ in range(MAX_JOINED):
        parsed = parse("\n".join(lines[start:end]))
        if not parsed.unfinished or end == len(lines) or next(joins, None) is None:
            break
        end = _block_end(lines, end)
    if parsed.error:
        end = first_end
    return True, "\n".join(lines[start:end]), end


def _block_end(lines: list[str], start: int) -> int:
    """The line after the block's last line of code."""
    last, opening = None, ""
    for number in range(start, len(lines)):
        line = lines[number]
        if last is not None and line.startswith(("# %%", "#%%", "# In[")):
            break
        if BLOCK_START.match(line):
            if last is not None and not (opening == "@" or CONTINUED.fullmatch(lines[last])):
                break
            opening = line[0]
        if not _is_prose(line):
            last = number
    return len(lines) if last is None else last + 1
