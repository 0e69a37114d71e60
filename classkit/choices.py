"""Read which options an answer to a choice names."""

import re
from collections.abc import Mapping
from typing import Any

from classkit.compare import as_data

# An option's letter, as it stands before the option's text.
LABEL = re.compile(r"(?:^|[,;] *| AND )\(?([A-Z])[.):](?= )")


def letters_in(value: Any, options: Mapping[str, str] = {}) -> set[str]:
    """As in "b", "(B)", "B. Owls", "A and C" or ["a", "c"]; or "owls", given each letter's text."""
    value = as_data(value)
    parts = value if isinstance(value, (list, tuple, set, frozenset)) else [value]
    named = [_named_by(part, options) for part in parts]
    return set().union(*named) if all(named) else set()


def _named_by(part: Any, options: Mapping[str, str]) -> set[str]:
    letters = _letters_in_text(part.upper().strip()) if isinstance(part, str) else set()
    is_one_letter = len(letters) == 1 and letters <= options.keys()
    if is_one_letter or not isinstance(part, (str, int, float)):
        return letters
    quoted = {letter for letter, text in options.items() if _plain(text) == _plain(str(part))}
    return quoted if len(quoted) == 1 else letters


def _letters_in_text(text: str) -> set[str]:
    words = re.findall(r"[^\s,;&+/().:'\"\[\]]+", text)
    words = [word for word in words if word not in ("AND", "OPTION", "OPTIONS")]
    is_spelt_out = LABEL.match(text) and any(len(word) > 1 for word in words)
    return set(LABEL.findall(text) if is_spelt_out else "".join(words))


def _plain(text: str) -> str:
    """Without what Markdown hides, and what nobody would copy exactly."""
    return re.sub(r"^[\s*_]*(the|an?) |[\s`$]", "", text.casefold()).strip("*_.")
