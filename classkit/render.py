"""One look for feedback, in the notebook, in a terminal and on the feedback page."""

import functools
import re
from html import escape

from classkit.mathml import as_mathml
from classkit.report import Example, Listing, Report

MARKS = {"passed": "✓", "failed": "✗", "not run": "–"}
MOST_LINES, MAX_LINE = 60, 400
DOCSTRING = re.compile(r'(?s):[ \t]*\n[ \t]+r?("""(?:(?!""").)*""")[ \t]*(?=\n)')
# Cards set their own colours, so that they read the same in a dark editor.
STYLE = """
.ck{background:#fff;color:#1b1f24;border:1px solid #d0d7de;border-left:5px solid #b42318;
border-radius:6px;padding:.7em 1em;margin:.7em 0;max-width:48rem;line-height:1.45;
font-family:system-ui,sans-serif;overflow-wrap:anywhere}
.ck.correct{border-left-color:#1a7f37}.ck.partial{border-left-color:#b35c00}
.ck.answered,.ck.held{border-left-color:#0969da}.ck.missing{border-left-color:#6e7781}
.ck.ck h3{display:flex;flex-wrap:wrap;gap:0 1em;margin:0;
font-size:1.05em;font-weight:600}
.ck.ck h3::before,.ck.ck h3 a{display:none}
.ck.ck h3 span{font-weight:400;margin-left:auto}.ck.ck p{margin:.5em 0}
.ck.ck code,.ck.ck pre{font-family:ui-monospace,Menlo,Consolas,monospace;font-size:.93em;
background:none;color:inherit;padding:0}
.ck.ck pre{margin:0;white-space:pre-wrap}
.ck.ck ul{list-style:none;margin:.5em 0;padding:0}.ck.ck li{padding-left:1.4em;text-indent:-1.4em}
.ck li b{display:inline-block;width:1.4em;text-indent:0}
.ck .passed b{color:#1a7f37}.ck .failed b{color:#b42318}
.ck .hint{background:#fff4e0;border-radius:4px;padding:.5em .7em}
.ck.ck dl{display:grid;grid-template-columns:max-content minmax(0,1fr);gap:.25em .9em;
width:auto;float:none;margin:.5em 0;padding:.6em .7em;background:#f3f5f7;border-radius:4px}
.ck.ck dt,.ck.ck dd{margin:0;padding:0;float:none;width:auto}
.ck.ck dt{font-weight:400;color:#4b535c}
.ck .listing{margin:.5em 0;padding:.4em 0;background:#f3f5f7;border-radius:4px}
.ck.ck .listing pre{padding:0 .7em 0 3.6em;text-indent:-3.2em}
.ck .listing span{display:inline-block;width:3.2em;text-indent:0;color:#4b535c;user-select:none}
.ck.ck .listing pre.marked{background:#ffe08a}
.ck.ck .listing mark{background:none;color:inherit;padding:0}
.ck .formula{overflow-x:auto;padding:.3em 0}.ck math{font-size:1.15em}
"""


@functools.lru_cache(maxsize=4096)
def prose(text: str) -> str:
    """A sentence as HTML, with `backticks` as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def _rows(example: Example) -> list[tuple[str, str]]:
    rows = [
        ("Example", example.call),
        ("Input", "\n".join(example.inputs)),
        ("Yours", example.got),
        ("Where", example.traceback),
        ("Expected", example.expected),
        ("Because", "\n".join(example.scores)),
    ]
    return [(label, text) for label, text in rows if text]


def _numbered(listing: Listing) -> list[tuple[str, str, bool]]:
    """The label, text and mark of each line that is shown. Docstrings are left out."""
    lines, marked = listing.code.split("\n"), listing.marked
    hidden: set[int] = set()
    for found in DOCSTRING.finditer(listing.code):
        first = listing.code.count("\n", 0, found.start(1)) + 1
        hidden.update(range(first, first + found[1].count("\n") + 1))
    shown = [n for n in range(1, len(lines) + 1) if n not in hidden or n in marked]
    nearest = sorted(shown, key=lambda n: min(abs(n - at) for at in marked or [0]))[:MOST_LINES]
    return [
        (f"{'>' if n in marked else ' '}{n:>3} ", lines[n - 1][:MAX_LINE], n in marked)
        for n in sorted(nearest)
    ]


def listing_as_text(listing: Listing | None) -> str:
    if not listing:
        return ""
    lines = (f"{label} {text}".rstrip() for label, text, _ in _numbered(listing))
    return "\n".join([*lines, listing.caption]).rstrip()


def _listing_as_html(listing: Listing) -> str:
    rows = []
    for label, text, is_marked in _numbered(listing):
        opening, code = (
            ('<pre class="marked">', "<mark>{}</mark>") if is_marked else ("<pre>", "{}")
        )
        rows.append(f"{opening}<span>{escape(label)}</span>{code.format(escape(text))}</pre>")
    caption = f"<p>{prose(listing.caption)}</p>" if listing.caption else ""
    return (
        f'<div class="listing" role="group" aria-label="Your code">{"".join(rows)}</div>{caption}'
    )


def as_html(report: Report, status: str, verdict: str, figure: str = "") -> str:
    """One question's card. `figure` is markup of our own; all else is escaped."""
    name = escape(report.question)
    parts = [f'<h3 class="jp-toc-ignore"><code>{name}</code><span>{escape(verdict)}</span></h3>']
    if report.formula:
        shown = as_mathml(report.formula) or f"<code>{escape(report.formula)}</code>"
        parts.append(f'<p class="formula" tabindex="0">Your formula: {shown}</p>')
    parts += (f'<p class="hint">{prose(cause.hint)}</p>' for cause in report.causes)
    parts += [_listing_as_html(report.listing)] if report.listing else []
    parts += (f"<p>{prose(note)}</p>" for note in report.notes)
    if report.example:
        rows = (f"<dt>{a}</dt><dd><pre>{escape(b)}</pre></dd>" for a, b in _rows(report.example))
        parts.append(f"<dl>{''.join(rows)}</dl>")
    lines = (
        f'<li class="{check.outcome}"><b role="img" aria-label="{check.outcome}:">'
        f"{MARKS[check.outcome]}</b>{prose(check.sentence)}</li>"
        for check in report.checks
    )
    parts += [figure, f"<ul>{''.join(lines)}</ul>" if report.checks else ""]
    return f'<section class="ck {status}" id="q-{name}">{"".join(parts)}</section>'


def as_text(report: Report) -> str:
    """The same feedback without the checks that passed."""
    lines = [cause.hint for cause in report.causes]
    lines += filter(None, [listing_as_text(report.listing), *report.notes])
    if report.example:
        rows = _rows(report.example)
        lines += (
            f"{label + ':':<10}" + text.replace("\n", "\n" + " " * 10) for label, text in rows
        )
    lines += (f"Failed: {check.sentence}" for check in report.checks if check.outcome == "failed")
    return "\n".join(lines)
