"""Markdown with LaTeX, as notebooks have it, becomes HTML that needs no script and no network."""

import functools
import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element, tostring

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from autograder.reports.safe_html import SVG, Fragment, gap, svg_picture
from classkit.reading.outputs import DATA_URL, Forms

MAX_FORMULA_CHARACTERS = 5_000
# As in Jupyter, maths is taken out first, since _, * and | mean something else to Markdown.
NOT_MARKDOWN = re.compile(
    r"(?P<code>(?m:^ {0,8}(?P<fence>```|~~~)[^`\n]*\n[\s\S]*?(?:^ *(?P=fence)|\Z))"
    r"|(?<!`)(?P<ticks>`{1,3})[^`\n]+(?P=ticks)|\\\$)"
    r"|\$\$(?P<display>(?:[^$]|\$(?!\$)){1,5000})\$\$"
    r"|\\{1,2}\[(?P<bracketed>(?:(?!\\\[)[\s\S]){1,5000}?)\\{1,2}\]"
    r"|(?P<environment>\\begin\{(?P<name>[a-zA-Z*]{1,20})\}"
    r"(?:(?!\\begin\{(?P=name)\})[\s\S]){1,5000}?\\end\{(?P=name)\})"
    r"|\$(?P<inline>(?:\\.|[^$`\\\n]|\n(?!\s*\n)){1,1000})\$(?!\d)"
    r"|\\{1,2}\((?P<parenthesised>(?:(?!\\\().){1,1000}?)\\{1,2}\)"
    rf"|(?P<svg>{SVG})"
    # In 2*p*(1-p) and x**2, the stars are no emphasis.
    r"|(?P<times>(?<=[\w)])(?:\*(?=[\w(])|\*\*(?=\d)))"
)
# A few lines of macros can expand without end.
MACRO = re.compile(r"\\(def|let|\w*command|\w*environment|DeclareMathOperator)(?![a-zA-Z])")
MATH_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mfrac", "msqrt", "mroot"),
    *("msub", "msup", "msubsup", "mover", "munder", "munderover", "mtable", "mtr", "mtd"),
    *("mpadded", "menclose"),
}
MATH_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "width"),
    *("linethickness", "columnalign", "movablelimits", "minsize", "maxsize", "notation"),
}
# As latex2mathml spells them: the minus, and ( [ = , ≈ < > and a space.
MINUS = "&#x02212;"
BEFORE_A_SIGN = {f"&#x{ord(character):05X};" for character in "([=,≈<>\u00a0"}
_math_cleaner = nh3.Cleaner(tags=MATH_TAGS, attributes={"*": MATH_ATTRIBUTES})


def _mark_signs(element: Element) -> None:
    """In `w = -1` the minus belongs to the number, and would be spaced as a subtraction."""
    for parent in element.iter():
        for before, sign in itertools.pairwise(each for each in parent if each.tag != "mspace"):
            if sign.text == MINUS and before.text in BEFORE_A_SIGN:
                sign.set("form", "prefix")


def _space_functions(element: Element) -> None:
    """Or ln q reads as lnq."""
    for parent in list(element.iter("mrow")):
        for at, (name, after) in reversed(list(enumerate(itertools.pairwise(parent), 1))):
            if name.text in ("ln", "log", "exp") and after.tag != "mo":
                parent.insert(at, Element("mspace", width="0.17em"))


@functools.lru_cache(maxsize=4096)
def formula(latex: str, display: bool) -> Markup:
    """MathML, or the LaTeX itself if it cannot be read."""
    from latex2mathml.converter import convert_to_element

    as_typed = Markup("<code>{}</code>").format(latex)
    if len(latex) > MAX_FORMULA_CHARACTERS or MACRO.search(latex):
        return as_typed
    # It lines up align*, but not its twins. An equation's number would only be invented.
    latex = re.sub(r"(\\(?:begin|end))\{(?:align|aligned|eqnarray\*?)\}", r"\1{align*}", latex)
    # Students mean per cent. As a comment, it would hide the rest of the line.
    latex = re.sub(r"(?<!\\)%", r"\\%", latex)
    try:
        element = convert_to_element(latex, display="block" if display else "inline")
        _mark_signs(element)
        _space_functions(element)
        markup = tostring(element, encoding="unicode")
    except Exception:  # Its errors have no common base. A typo must not stop the marking.
        return as_typed
    # It spells symbols as character references, which `tostring` has escaped.
    return Markup(_math_cleaner.clean(markup.replace("&amp;#x", "&#x")))


def highlighted(code: str) -> Markup:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    spans = highlight(code, PythonLexer(), HtmlFormatter(nowrap=True, classprefix="py-"))
    return Markup(spans.rstrip("\n"))


def _raw_html(_: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    return str(env["fragment"].plain_tags(tokens[at].content, show_others=True))


def _image(_: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    address, fragment = str(tokens[at].attrs["src"]), env["fragment"]
    missing = gap(f"A picture that is not in the notebook: {address[:200]}")
    return str(fragment.picture_at(address) or fragment.hold(missing))


def _link_start(_: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    env["address"] = "" if tokens[at].markup == "autolink" else tokens[at].attrs["href"]
    return ""


def _link_end(_: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    return f" ({escape(env['address'][:200])})" if env["address"] else ""


@functools.cache
def _markdown(is_typed: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": not is_typed, "breaks": is_typed})
    parser.enable(["table", "strikethrough"])
    parser.add_render_rule("html_block", _raw_html)
    parser.add_render_rule("html_inline", _raw_html)
    parser.add_render_rule("image", _image)
    parser.add_render_rule("link_open", _link_start)
    parser.add_render_rule("link_close", _link_end)
    return parser


def _held_back(text: str, fragment: Fragment) -> str:
    def hold(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        if found["times"]:
            return fragment.hold(escape(found[0]))
        if found["svg"]:
            return fragment.hold(svg_picture(found[0]))
        block = found["display"] or found["bracketed"] or found["environment"]
        latex = block or found["inline"] or found["parenthesised"]
        return fragment.hold(formula(latex.strip(), bool(block)))

    return DATA_URL.sub(fragment.paste, NOT_MARKDOWN.sub(hold, text))


def typeset(text: str, attachments: Mapping[str, Forms] = {}) -> Markup:
    """A text cell, whoever wrote it."""
    fragment = Fragment(attachments)
    env = {"fragment": fragment}
    return fragment.finish(_markdown(False).render(_held_back(text, fragment), env))


@functools.lru_cache(maxsize=1024)
def typeset_line(text: str) -> Markup:
    """A comment or an item of a rubric: it keeps its line breaks, and HTML in it is text."""
    fragment = Fragment({})
    env = {"fragment": fragment}
    return fragment.finish(_markdown(True).renderInline(_held_back(text, fragment), env))
