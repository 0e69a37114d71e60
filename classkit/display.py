"""Show verdicts: as cards in a notebook, as text anywhere else."""

import sys
import textwrap
from collections.abc import Sequence

from classkit.render import STYLE, as_html, as_text, prose
from classkit.report import Report
from classkit.selfcheck import Verdict


def show_verdicts(verdicts: list[Verdict], warnings: Sequence[str] = ()) -> None:
    text, cards = [], []
    for verdict in verdicts:
        status, report = verdict
        # In the overview, a question that passes takes one line.
        if status == "correct" and len(verdicts) > 1:
            report = Report(report.question)
        said = f"Your formula: {report.formula}\n" * bool(report.formula) + as_text(report)
        text += [f"{report.question}: {verdict.summary}", textwrap.indent(said.rstrip(), "    ")]
        cards.append(as_html(report, status, verdict.summary))
    if len(verdicts) > 1:
        passing = sum(verdict.passes for verdict in verdicts)
        text.append(f"{passing} of {len(verdicts)} answers pass the public checks.")
        if unjudged := sum(verdict.status == "answered" for verdict in verdicts):
            text[-1] += f" For {unjudged} of those, only grading can tell whether it is right."
        cards.append(f"<p><b>{text[-1]}</b></p>")
    for warning in warnings:
        text.append(f"Warning: {warning}")
        cards.append(f'<section class="ck partial"><b>Warning:</b> {prose(warning)}</section>')
    plain = "\n".join(filter(None, text))
    ipython = sys.modules.get("IPython")
    if ipython is None or ipython.get_ipython() is None:
        print(plain)
    else:
        page = f"<style>{STYLE}</style>{''.join(cards)}"
        ipython.display.display({"text/html": page, "text/plain": plain}, raw=True)
