"""Spell LaTeX, Unicode and NumPy's maths in plain text, and cut that into numbers and names."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

from classkit.compare import Mismatch

GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
GREEK |= {name.capitalize(): letter.upper() for name, letter in GREEK.items()}
# Parts two names without being a space, as the backslash does in `h\log\theta`.
JOINT = "\u2062"
SIGNS = {
    **dict.fromkeys("−–—‐", "-"),
    **dict.fromkeys("×·⋅∙•∗", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys("$&~`", " "),
    **dict.fromkeys("\u200b\u2061", JOINT),
    "√": f"{JOINT}sqrt{JOINT}",
    "≔": "=",
}
SPELLINGS = str.maketrans(SIGNS | {letter: f"\\{name}{JOINT}" for name, letter in GREEK.items()})
COMMANDS = {
    **dict.fromkeys(["cdot", "times", "ast"], "*"),
    **dict.fromkeys(["frac", "dfrac", "tfrac", "cfrac"], r"\frac"),
    **dict.fromkeys(["vert", "lvert", "rvert", "mid"], "|"),
    **dict.fromkeys(["quad", "qquad", "displaystyle", "textstyle"], " "),
    **dict.fromkeys(["left", "right", "mleft", "mright"], ""),
    **{
        f"{size}{side}": ""
        for size in ("big", "Big", "bigg", "Bigg")
        for side in ("", "l", "r", "m")
    },
    **{"div": "/", "lbrack": "[", "rbrack": "]", "lbrace": "{", "rbrace": "}", "coloneqq": "="},
}
RENAMED = {"ell": "l", **{f"var{name}": name for name in GREEK}}
FONT = r"\\(?:text|textrm|textit|math(?:rm|it|bf|sf|cal)|boldsymbol|operatorname)"
# In a string without an r in front, Python has turned the start of these into a control character.
ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\v": "v", "\r": "r", "\t": "t", "\n": "n"}
ESCAPED = re.compile(r"[\a\b\f\v]|\r(?=ight|ho|vert|brac)|\t(?=heta|imes|ext|frac|au|an)|\n(?=u)")
LIBRARY = re.compile(r"(?<![A-Za-z_.])(?:np|numpy|math|sp|sym|sympy|torch)\.(?=[A-Za-z])")
# A name's letters, then its index: after an underscore, or as bare digits.
INDEXED = re.compile(r"([^\W\d_]+)(?:_(\w+)|(\d+))")
TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)|(?P<name>[^\W\d_]\w*)"
    r"|(?P<sign>\*\*|\\[A-Za-z]+|.)"
)


class FormulaError(Mismatch):
    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause


def unreadable(why: str) -> FormulaError:
    return FormulaError("unreadable_formula", why)


class Token(NamedTuple):
    # "number", "name", "sign" or "end"
    kind: str
    text: str
    after_space: bool = False


def with_backslashes(text: str, symbols: Collection[str]) -> str:
    """The text as it was typed."""

    def typed(found: re.Match[str]) -> str:
        is_new_line = found[0] == "\n" and not any(name.startswith("nu") for name in symbols)
        return "\n" if is_new_line else "\\" + ESCAPES[found[0]]

    return ESCAPED.sub(typed, text)


def _form(character: str) -> str:
    """Such as "<super>" for ², "<sub>" for ₁ and "<fraction>" for ½."""
    return unicodedata.decomposition(character).partition(" ")[0]


def _without_unicode(text: str) -> str:
    # Raised or lowered characters side by side are one exponent, or one index.
    around = {"<super>": "^({})", "<sub>": "_{{{}}}", "<fraction>": "({})"}
    text = re.sub(r"(?<![\w.^])(\d+)([¼-¾⅐-⅞])", r"(\1+\2)", text)
    runs = (
        around.get(form, "{}").format(unicodedata.normalize("NFKC", "".join(run)))
        for form, run in itertools.groupby(text, _form)
    )
    return "".join(runs).translate(SPELLINGS)


def _without_latex(text: str, functions: Collection[str]) -> str:
    def command(found: re.Match[str]) -> str:
        r"""One that is not known keeps its backslash, so \hat is never h times a times t."""
        name = RENAMED.get(found[1], found[1])
        is_name = name in (*GREEK, "l", *functions)
        return JOINT + (name if is_name else COMMANDS.get(name, found[0])) + JOINT

    text = re.sub(r"\\(?:begin|end)\{\w+\*?\}|\\[()\[\],;:!\s\\]|\\$", " ", text)
    text = re.sub(r"\\([{}_])", r"\1", text)
    text = re.sub(rf"_\s*{FONT}\s*(\{{\w+\}})", r"_\1", text)
    text = re.sub(rf"{FONT}\s*\{{\s*(\w*)\s*\}}", rf"{JOINT}\1{JOINT}", text)
    text = re.sub(rf"{FONT}(?![A-Za-z])|\\boxed", "", text)
    text = re.sub(r"\\([A-Za-z]+)", command, text)
    text = re.sub(rf"[\s{JOINT}]*_\{{[\s{JOINT}]*(\w+)[\s{JOINT}]*\}}", rf"_\1{JOINT}", text)
    # \mu^2_1 is \mu_1^2.
    text = re.sub(r"(\^(?:[0-9]|[{(][0-9]+[})]))(_[0-9]+|_[A-Za-z]+)", r"\2\1", text)
    # An index stays with its Greek letter, as in μ0. A function's digits do not: \log2 is log(2).
    return re.sub(rf"({'|'.join([*GREEK, 'l'])}){JOINT}+(?=[0-9])|[\s{JOINT}]+(?=_)", r"\1", text)


def _right_hand_side(text: str) -> str:
    """What follows the last = sign. What comes before the first must only name the result."""
    sides, outside, depth = [""], [""], 0
    for character in text:
        depth -= character in ")]}"
        if character == "=" and depth == 0:
            sides.append("")
            outside.append("")
        else:
            sides[-1] += character
            outside[-1] += character * (depth == 0)
        depth += character in "([{"
    if len(sides) == 1:
        return text
    label = re.sub(rf"[\s{JOINT}]", "", outside[0])
    # The chain rule, as in dl/dp * dp/dz, names the result too.
    label = "" if re.fullmatch(r"[d∂]\w+/[d∂]\w+(?:\*[d∂]\w+/[d∂]\w+)*", label) else label
    does_arithmetic = re.search(r"\+|(?<!^log)-(?!log|ln)|^[0-9]|(?<!\*)\*\w|/[0-9]", label)
    if does_arithmetic or re.search(r"[<>!]", "".join(outside)):
        raise unreadable(
            "Only a name may stand to the left of the = sign. Give the right-hand side alone."
        )
    return sides[-1]


@functools.lru_cache(maxsize=1024)
def _spelling(name: str) -> re.Pattern[str]:
    """`p1` may be written `p_1`, and `c_fp` may be written `cfp` or `c_FP`."""
    indexed = INDEXED.fullmatch(name)
    if indexed is None:
        return re.compile(re.escape(name))
    return re.compile(rf"{indexed[1]}_?(?i:{indexed[2] or indexed[3]})")


def _names_in(word: str, names: Collection[str], functions: Collection[str]) -> list[str]:
    """The names that were run together to make a word, longest first. Else the word alone."""
    if word in names or word in GREEK:
        return [word]
    spellings = {name: _spelling(name) for name in sorted(names, key=len, reverse=True)}
    # How the rest of the word reads, from each place at which it does.
    rests: dict[int, list[str]] = {len(word): []}
    for start in reversed(range(len(word))):
        for name, spelling in spellings.items():
            if (found := spelling.match(word, start)) is None:
                continue
            digits = re.split("[^0-9]", word[found.end() :])[0] * (name in functions)
            if (end := found.end() + len(digits)) in rests:
                rests[start] = [name, *filter(None, [digits]), *rests[end]]
                break
    return rests.get(0, [word])


def tokens(
    text: str, symbols: Collection[str], functions: Collection[str], constants: Collection[str]
) -> Iterator[Token]:
    text = re.sub("#.*", "", with_backslashes(text, symbols))
    text = _without_latex(_without_unicode(LIBRARY.sub(JOINT, text)), functions)
    text = _right_hand_side(text).rstrip(f" \t\r\n{JOINT}.,;")
    after_space = False
    for found in TOKEN.finditer(re.sub(r"\s", " ", text)):
        parts = [Token(str(found.lastgroup), "^" if found[0] == "**" else found[0])]
        if found[0] in (" ", JOINT):
            after_space |= found[0] == " "
            continue
        if found.lastgroup == "name":
            # Inside a word, e is the constant only as the base of a power: `heat` is no product.
            is_base = text[found.end() :].lstrip().startswith(("^", "**"))
            known = [*symbols, *functions, *(c for c in constants if is_base or len(c) > 1)]
            is_capitalised = found[0].lower() in functions and found[0] not in known
            names = _names_in(found[0].lower() if is_capitalised else found[0], known, functions)
            parts = [Token("number" if name.isdigit() else "name", name) for name in names]
        yield parts[0]._replace(after_space=after_space)
        yield from parts[1:]
        after_space = False
    yield Token("end", "")
