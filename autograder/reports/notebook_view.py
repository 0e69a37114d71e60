"""Show any cells of a student's notebook, with their outputs and pictures, as inert HTML."""

import base64
import mimetypes
import re
import textwrap
from collections.abc import Iterable
from itertools import groupby
from pathlib import PurePosixPath

from markupsafe import Markup

from autograder.intake.submission import File
from autograder.reports.safe_html import SVG, Fragment, gap, picture, svg_picture
from autograder.reports.typeset import highlighted, typeset
from autograder.words import count
from classkit.reading.cells import Cell
from classkit.reading.outputs import DATA_URL, Forms, attachments_of, has_picture, outputs_of
from classkit.reading.written import without_pictures

# Formatting is slow, so past these a page goes on in plain text. Pasted pictures do not count.
MAX_FORMATTED_CHARACTERS = 200_000
MAX_FORMATTED_AT_ONCE = 30_000
MAX_HTML_TAGS = 20_000
MAX_OUTPUTS = 2_000
MAX_PLAIN_CHARACTERS = 200_000
MAX_FILES_MB = 48
MAX_TERMINAL_CHARACTERS = 8_000
COLOUR = re.compile(r"\x1b\[[0-9;]{0,30}[a-zA-Z]")
# pandas adds a style to each table, and Colab adds buttons and scripts.
MACHINERY = re.compile(r"(?is)<(script|style|button)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)")


def cells_as_html(cells: Iterable[Cell], handout: Iterable[Cell] = ()) -> Markup:
    """For a page that has `work_style`. The handout's cells are folded, unless they drew a plot."""
    view, given, parts = _View(), {cell.text.strip() for cell in handout}, []
    for is_given, run in groupby(cells, lambda c: c.text.strip() in given and not has_picture(c)):
        shown = [*map(view.cell, run)]
        fold = Markup("<details><summary>{} from the handout</summary>{}</details>")
        joined = Markup("\n").join(shown)
        parts.append(fold.format(count(len(shown), "cell"), joined) if is_given else joined)
    return Markup('<div class="work">{}</div>').format(Markup().join(parts))


def cells_as_text(cells: Iterable[Cell]) -> tuple[str, bool]:
    """For a terminal, and whether that is all of it."""
    parts, is_whole = [], True
    for cell in cells:
        is_whole &= not has_picture(cell)
        if not cell.is_code:
            parts.append(without_pictures(cell.text))
            continue
        parts.append(textwrap.indent(cell.text, ">>> "))
        for forms in outputs_of(cell):
            is_whole &= forms.keys() == {"text/plain"}
            parts.append("[picture]" if picture(forms) else printed(forms.get("text/plain", "")))
    text = "\n\n".join(parts)
    return text[:MAX_TERMINAL_CHARACTERS], is_whole and len(text) <= MAX_TERMINAL_CHARACTERS


def files_as_html(files: Iterable[File]) -> Markup:
    """Each as a download, and pictures and scripts in full as well."""
    parts, room, view = [], MAX_FILES_MB << 20, _View()
    for file in files:
        name = PurePosixPath(file.name).name
        if len(file.data) > room:
            parts.append(Markup("<p>{}</p>").format(gap(f"{name} is too large for this page")))
            continue
        room -= len(file.data)
        data = base64.b64encode(file.data).decode()
        link = '<p><a download="{0}" href="data:application/octet-stream;base64,{1}">{0}</a></p>'
        parts += Markup(link).format(name, data), picture({_kind_of(name): data}) or Markup()
        if name.lower().endswith(".py"):
            parts.append(view.cell(Cell(True, file.data.decode(errors="replace"), name)))
    return Markup('<div class="work">{}</div>').format(Markup().join(parts)) if parts else Markup()


def _kind_of(name: str) -> str:
    return mimetypes.guess_type(name)[0] or ""


def printed(text: str) -> str:
    """As a notebook shows it: a progress bar is only its last state."""
    lines = COLOUR.sub("", text).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines).strip("\n")


def _plain(text: str) -> Markup:
    if (over := len(text) - MAX_PLAIN_CHARACTERS) <= 0:
        return Markup("<pre>{}</pre>").format(text)
    half, left_out = MAX_PLAIN_CHARACTERS // 2, gap(f"{over:,} characters are left out")
    return Markup("<pre>{}</pre>{}<pre>{}</pre>").format(text[:half], left_out, text[-half:])


class _View:
    def __init__(self) -> None:
        self.characters_left, self.tags_left = MAX_FORMATTED_CHARACTERS, MAX_HTML_TAGS
        self.outputs_left = MAX_OUTPUTS

    def cell(self, cell: Cell) -> Markup:
        if not cell.is_code:
            return self._text(cell.text, attachments_of(cell))
        fits = self._spend(cell.text)
        parts = [
            Markup("<pre>{}</pre>").format(highlighted(cell.text)) if fits else _plain(cell.text)
        ]
        outputs = outputs_of(cell)
        shown = outputs[: self.outputs_left]
        self.outputs_left -= len(shown)
        drawn = [*map(self._output, shown)]
        if len(shown) < len(outputs):
            drawn.append(gap(f"{len(outputs) - len(shown):,} more outputs are left out"))
        parts += (Markup('<div class="output">{}</div>').format(each) for each in drawn)
        return Markup().join(parts)

    def _spend(self, text: str) -> bool:
        fits = len(text) <= min(self.characters_left, MAX_FORMATTED_AT_ONCE)
        self.characters_left -= len(text) * fits
        return fits

    def _text(self, text: str, attachments: dict[str, Forms]) -> Markup:
        fragment = Fragment(attachments)
        words = DATA_URL.sub(fragment.paste, text)
        if self._spend(words):
            return typeset(text, attachments)
        return _plain(words) + fragment.finish("")

    def _output(self, forms: Forms) -> Markup:
        if shown := picture(forms) or self._html(forms.get("text/html", "")):
            return shown
        if text := forms.get("text/markdown") or forms.get("text/latex"):
            return self._text(text, {})
        text = printed(forms.get("text/plain") or forms.get("application/json", ""))
        others = [kind for kind in forms if kind != "text/plain" and kind != "application/json"]
        missing = gap(f"An output that this page cannot show: {', '.join(others)[:200]}")
        return _plain(text) + (missing if others else "")

    def _html(self, markup: str) -> Markup | None:
        """None if there is too much of it, or if it is nothing without its scripts."""
        fragment, bare = Fragment({}), MACHINERY.sub("", markup)
        bare = re.sub(SVG, lambda svg: fragment.hold(svg_picture(svg[0])), bare)
        bare = DATA_URL.sub(fragment.paste, bare)
        if not bare or bare.count("<") > self.tags_left:
            return None
        self.tags_left -= bare.count("<")
        shown = fragment.finish(fragment.plain_tags(bare, show_others=False))
        return shown if "<img" in shown or re.sub(r"<[^<>]*>", "", shown).strip() else None
