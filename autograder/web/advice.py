"""The actions word their advice for the command line. On the site, a command becomes its page."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from markupsafe import Markup, escape

from classkit.render import prose

FILES = "the LMS files page", "/files"
# For each command: what its page is called, and its address below the assignment's.
ON_ASSIGNMENT = {
    "approve": ("the approval page", "/approve"),
    "regrade|grade": ("the regrade page", "/grade"),
    "marking start": ("the marking page", "/marking"),
    "lms release": ("the class page", ""),
    "lms accept|lms check|export (?:canvas|moodle|blackboard|brightspace)": FILES,
}
FOR_TAS = "/marking", ""
# What is done there, where "open" would not say it.
OWN_VERBS = {
    "lms accept": "accept that on ",
    "lms check": "compare a download on ",
    "export": "use ",
}
ON_STUDENT = "override|extend|excuse|choose|discard|submitted|history|roster link"
OPTIONS = {
    " Add --reason.": "",
    "` on a new download": "` to fill in a new download",
    " -> ": " → ",
    "add --replace": "tick “Replace”",
    "add --individually": "tick “Individually”",
    "add --drafts": "tick “Drafts”",
    "Leave out --out-of": "Leave “Out of” empty",
    "--out-of": "“Out of”",
    "--column": "“Column”",
    "on the site that `autograder serve` runs": "on the student's page",
    "Keep `autograder serve` running, and see its": "See the",
    "keep `autograder serve` running, and see its": "see the",
}
COMMAND = re.compile(r"(?:\b([Rr]un|[Uu]se|[Ss]ee|with) )?<code>autograder (.*?)</code>")
VERBS = {"with": "on ", "run": "open ", "use": "open ", "see": "see ", None: ""}


@dataclass(frozen=True)
class Adviser:
    assignments: Collection[str]
    base: str
    is_instructor: bool

    def __call__(self, text: str) -> Markup:
        for option, words in OPTIONS.items():
            text = text.replace(option, words)
        return Markup(COMMAND.sub(self._translated, prose(text)))

    def _translated(self, found: re.Match[str]) -> str:
        if not (page := self._page_of(command := found[2])):
            return found[0]
        verb = VERBS[found[1] and found[1].lower()]
        if verb == "open ":
            verb = next((own for name, own in OWN_VERBS.items() if command.startswith(name)), verb)
        return (verb.capitalize() if found[0][0].isupper() else verb) + str(page)

    def _page_of(self, command: str) -> Markup | None:
        if re.match(rf"({ON_STUDENT})\b", command):
            return escape("the student's page")
        if command.startswith("roster"):
            return self._link("the roster page", "/roster", self.is_instructor)
        for pattern, (name, below) in ON_ASSIGNMENT.items():
            if found := re.match(rf"(?:{pattern})\b ?(\S*)", command):
                path = f"/assignments/{found[1]}{below}" if found[1] in self.assignments else ""
                return self._link(name, path, self.is_instructor or below in FOR_TAS)
        return None

    def _link(self, name: str, path: str, may_go: bool) -> Markup:
        if not may_go:
            return Markup("{} (an instructor's)").format(name)
        return Markup('<a href="{}/staff{}">{}</a>').format(self.base, path, name)
