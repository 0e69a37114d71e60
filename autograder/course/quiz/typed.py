"""Read numbers and vectors as people type them. The text is never run as code."""

import contextlib
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from classkit.formula import FormulaError, evaluate
from classkit.notation import unreadable

MAX_TYPED = 300
EQUALS = re.compile(r"[=≈]|\\approx")
# As in `p > 0.3` for a threshold, or a times sign before a factor.
LEAD_IN = re.compile(r"^(?:[A-Za-z]\w*\s*)?[>≥](?!.*[<>])|^×")
SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789", "_")
UNIT_WORDS = {"percent": "%", "degree": "°", "deg": "°", "ohm": "Ω"}
PLAIN = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)")
MIXED = re.compile(r"([+−-]?)([0-9]+)(?: +([0-9]+/[0-9]+)| *([¼-¾⅐-⅞]))")
GROUPED = re.compile(r"[+−-]?[1-9][0-9]{0,2}([,.'\s])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?")
OPENING, CLOSING = "([{<⟨〈", ")]}>⟩〉"
WRAPPING = re.compile(
    r"\\(?:left|right)|\$|(?:np\.|numpy\.)?array(?=\()|\\[ ,;]"
    r"|(?:\^\{?(?:T|t|\\top)\}?|ᵀ|\.T|['′])\s*$"
)
SCALED = re.compile(r"([^,;]*?)\s*[*·×]?\s*([(\[][^()\[\]]*[)\]])(?:\s*/\s*([^,;\s]+))?")
# In the order in which they are tried. With decimal commas, one of the others separates entries.
SEPARATORS = [re.compile(each) for each in (r"[;|\n&]", r",(?![0-9])", ",", r"\s")]


def tidied(typed: str) -> str:
    if len(typed) > MAX_TYPED:
        raise unreadable(f"An answer has at most {MAX_TYPED} characters.")
    # An apostrophe in front tells a spreadsheet that a cell is text.
    return typed.strip().removeprefix("'").strip()


def without_unit(typed: str, unit: str) -> str:
    """`9.8 m/s²`, `9.8 m / s**2` and `9.8 m/s2.` all end with the unit m/s^2."""
    wanted, text = _unit_folded(unit), tidied(typed)
    ends = (at for at in range(1, len(text)) if _unit_folded(text[at:]) == wanted)
    return text[: next(ends, len(text))]


def _unit_folded(text: str) -> str:
    folded = re.sub(r"[\s^*·\\]|\.$", "", unicodedata.normalize("NFKC", text.replace("º", "°")))
    return UNIT_WORDS.get(folded.lower().removesuffix("s"), folded)


def numbers_in(typed: str) -> list[float]:
    """What it may mean, the likeliest first. Only one such as 1,250 has two readings."""
    text = LEAD_IN.sub("", EQUALS.split(tidied(typed))[-1].strip(" $")).strip()
    if PLAIN.fullmatch(text):
        return [float(text)]
    percent = re.fullmatch(r"(.*?)\s*(?:\\?%|per ?cent)\.?", text, re.IGNORECASE)
    text = percent[1] if percent else text
    if mixed := MIXED.fullmatch(text):
        text = f"{mixed[1]}({mixed[2]} + {mixed[3] or mixed[4]})"
    spellings = [text, *with_decimal_points(text)]
    if grouped := GROUPED.fullmatch(text):
        spellings.append(text.replace(grouped[1], "").replace(",", "."))
    found = []
    for spelling in spellings:
        with contextlib.suppress(FormulaError):
            found.append(float(evaluate(spelling)) / (100 if percent else 1))
    if not found:
        raise unreadable(
            "This is not a number. Write one such as 0.25, 1/4 or 1/(1 + e^-2), and leave out any "
            "unit or words."
        )
    # With a decimal comma, log(0,5) also reads as the logarithm of 0 to base 5.
    if not (finite := [*filter(math.isfinite, found)]):
        raise unreadable("This has no finite value.")
    return finite


def with_decimal_points(text: str) -> list[str]:
    """The text with its decimal commas as points. Empty if it has none."""
    changed = re.sub(r"(?:,|\{,\})(?=[0-9])", ".", text)
    return [changed] * (changed != text)


def vectors_in(typed: str, size: int) -> list[list[float]]:
    """What it may mean, the likeliest first. `0,5 -2` is (0, 3) or (0.5, -2)."""
    entries = tidied(typed).strip("[]()").split(", ")
    if len(entries) == size and all(map(PLAIN.fullmatch, entries)):
        return [[float(entry) for entry in entries]]
    text = re.sub(r"\\begin\{\w+\}|\\langle", "(", tidied(typed))
    text = re.sub(r"\\end\{\w+\}|\\rangle", ")", text).replace("\\\\", ";")
    text = WRAPPING.sub(" ", text.strip(" $")).strip().removesuffix(".")
    whole, (*labels, last) = text, EQUALS.split(text)
    # In `a = 1, b = 2`, each entry has a label of its own.
    if len(labels) == 1 or _unwrapped(last) != last.strip():
        text = last
    found = []
    for inside, times, over in _scalings(text.strip()):
        for separator in SEPARATORS:
            if len(parts := _split(_unwrapped(inside), separator)) == size:
                with contextlib.suppress(FormulaError):
                    factor = numbers_in(f"({times})/({over})")[0]
                    found.append([factor * numbers_in(part)[0] for part in parts])
    for parts in () if found else map(_flattened, (text, whole)):
        if len(parts) == size:
            with contextlib.suppress(FormulaError):
                return [[numbers_in(part)[0] for part in parts]]
    if found:
        return found
    like = ", ".join(map(str, range(1, size + 1)))
    raise unreadable(f"This is not a list of {size} numbers. Write one such as ({like}).")


def named_vectors_in(typed: str, names: Sequence[str]) -> list[list[float]]:
    """As `vectors_in`, where the text may give the entries by their names, in any order."""
    # For w1, w2 and b: w1 is the first place, and w is the first two.
    places: dict[str, list[int]] = {}
    for place, name in enumerate(map(_folded, names)):
        for label in {name, name.rstrip("0123456789") or name}:
            places.setdefault(label, []).append(place)
    # In `(b, w) = (1, 2, 3)`, all the names come first.
    heading = _unwrapped(EQUALS.split(_folded(tidied(typed)))[0]).split(",")
    order = [place for label in heading for place in places.get(label.strip(), ())]
    if len(heading) == 1 or sorted(order) != [*range(len(names))]:
        return vectors_in(_in_order(typed, places, len(names)), len(names))
    found = vectors_in(typed, len(names))
    return [[entry for _, entry in sorted(zip(order, each, strict=True))] for each in found]


def _folded(text: str) -> str:
    """`W_1`, `w_{1}` and `w₁` are all `w1`."""
    return re.sub(r"_\{(\w+)\}", r"\1", text).translate(SUBSCRIPTS).casefold()


def _in_order(typed: str, places: Mapping[str, list[int]], size: int) -> str:
    """`b = 1, w = (2, 3)` becomes `(2, 3); 1`, if the entries' names are w1, w2 and b."""
    # The longest first, so that `row 1` is not taken for `row`.
    known = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
    # A name may be dressed up, as in θ_MAP, b' or b_new.
    label = rf"(?<!\w)(?:θ|theta)?({known})(?:['′]|new)?(?:\s*[=≈:]|\s(?=\s*[-−(\[.0-9]))"
    lead, *rest = re.split(label, _folded(_unwrapped(tidied(typed).strip("$"))))
    pieces = [(places[name][0], text) for name, text in zip(rest[::2], rest[1::2], strict=True)]
    if lead.strip():
        pieces.append((min({*range(size + 1)} - {place for place, _ in pieces}), lead))
    if not (rest and all(re.search(r"(?<![a-z])\d", text) for _, text in pieces)):
        return typed
    ordered = (text for _, text in sorted(pieces, key=lambda piece: piece[0]))
    return "; ".join(text.strip().removesuffix("and").strip(" ,;") for text in ordered)


def _flattened(text: str) -> list[str]:
    """The entries of lists within lists, such as `w = (1, 2), b = 3` or a matrix's rows."""
    text = _unwrapped(re.sub(r"^[^=,;(\[]*=", "", text))
    for separator in SEPARATORS:
        if len(parts := _split(text, separator)) > 1:
            return [entry for part in parts for entry in _flattened(part)]
    return [text]


def _scalings(text: str) -> Iterator[tuple[str, str, str]]:
    """As it is, then as a list with a factor before it or a divisor after it."""
    yield text, "1", "1"
    if scaled := SCALED.fullmatch(text):
        yield scaled[2], {"": "1", "-": "-1"}.get(scaled[1], scaled[1]), scaled[3] or "1"


def _depths(text: str) -> Iterator[int]:
    depth = 0
    for character in text:
        depth += (character in OPENING) - (character in CLOSING)
        yield depth


def _unwrapped(text: str) -> str:
    """Without the brackets that enclose all of it."""
    text = text.strip()
    while len(text) > 1 and text[-1] in CLOSING and all(_depths(text[:-1])):
        text = text[1:-1].strip()
    return text


def _split(text: str, separator: re.Pattern[str]) -> list[str]:
    depths, parts, start = list(_depths(text)), [], 0
    for found in separator.finditer(text):
        if not depths[found.start()]:
            parts.append(text[start : found.start()])
            start = found.end()
    return [part for part in (*parts, text[start:]) if part.strip()]
