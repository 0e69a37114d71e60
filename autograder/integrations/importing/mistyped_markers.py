"""Find the mistyped markers that nbgrader or otter would pass over, and so hand out a secret."""

import re
from difflib import get_close_matches

# A line that holds only words, after `#` or `===`.
MARKER = re.compile(r"(?m)^[ \t]*[#=]+\W*?([A-Za-z]+)[ _-]*(?:of )?([A-Za-z _-]*)[^\w\n]*$")
HAS_CODE = re.compile(r"(?m)^[ \t]*(?!pass\b|raise\b)\w")
AFTER_CODE = re.compile(r"(?m)^[ \t]*[^#\s].*(# *(\w+)( NO PROMPT)?) *$")
HIDING_KEY = re.compile(r"(?m)^(\w+): *[Tt]rue *$")


def _is_near(text: str, *phrases: str) -> bool:
    return bool(get_close_matches(text.strip().lower(), phrases, cutoff=0.8))


def left_by_nbgrader(text: str) -> str:
    """A marker in a cell of the handout, which should have none."""
    begun = None
    for found in MARKER.finditer(text):
        begins, ends = _is_near(found[1], "begin", "start"), _is_near(found[1], "end")
        if (begins or ends) and _is_near(found[2], "hidden tests", "hidden", "mark scheme"):
            return found[0].strip()
        if not _is_near(found[2], "solution"):
            continue
        # Around a gap, these two may be a word to the student.
        if ends and begun and HAS_CODE.search(text[begun.end() : found.start()]):
            return begun[0].strip()
        begun = found if begins else None
    return ""


def ends_unbegun(source: str, handout: str, begin: str, end: str) -> bool:
    """nbgrader drops an end that has no beginning, and hands out the lines above it."""
    regions = (region for region in source.split(end)[:-1] if begin not in region)
    last_lines = (re.findall(r"(?m)^[ \t]*\w.*", region)[-1:] for region in regions)
    return any(line in handout for lines in last_lines for line in lines)


def left_by_otter(code: str) -> str:
    """A marker after a line of code in the handout."""
    return next((m[1] for m in AFTER_CODE.finditer(code) if _is_near(m[2], "solution")), "")


def meant_to_hide(test: str) -> str:
    """A marker in a test cell that otter will show to students."""
    if re.match(r"(?i)\s*#+\s*hidden", test) or re.search(r"(?m)^hidden:", test):
        return ""
    alone = (m for m in MARKER.finditer(test) if not m[2].strip() or _is_near(m[2], "test"))
    found = (m for m in (*alone, *HIDING_KEY.finditer(test)) if _is_near(m[1], "hidden"))
    return next((m[0].strip() for m in found), "")
