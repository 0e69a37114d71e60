"""Make HTML from students harmless: no script, style, link, form or address is left in it."""

import base64
import html
import re
from collections.abc import Mapping
from urllib.parse import unquote

import nh3
from markupsafe import Markup

from classkit.reading.outputs import Forms

TAGS = {
    *("p", "br", "hr", "div", "span", "center", "blockquote", "pre", "code", "tt", "kbd"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "dl", "dt", "dd"),
    *("b", "i", "u", "s", "em", "strong", "del", "ins", "mark", "small", "sub", "sup", "font"),
    *("table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td", "figure", "figcaption"),
}
SPANS = {"colspan", "rowspan"}
# The best first. In an <img>, a browser runs none of an SVG's scripts, and fetches nothing for it.
PICTURE_KINDS = [f"image/{kind}" for kind in ("png", "jpeg", "jpg", "gif", "webp", "avif", "bmp")]
PICTURE_KINDS.append("image/svg+xml")
TAG = re.compile(r"<(/?)([a-zA-Z][\w-]{0,30})((?:[\s/][^<>]{0,2000})?)>|<")
SOURCE = re.compile(r"""\bsrc\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.I)
SPAN = re.compile(r"""\b(colspan|rowspan)\s*=\s*["']?(\d{1,3})""", re.I)
SVG = r"(?i:<svg\b(?:(?!<svg\b)[\s\S])*?</svg>)"
# From Unicode's private area, so that neither Markdown nor HTML gives them a meaning.
HELD = re.compile("\ue000([0-9]{1,9})\ue001")

_cleaner = nh3.Cleaner(
    tags=TAGS,
    attributes={"*": set(), "td": SPANS, "th": SPANS, "ol": {"start"}},
    attribute_filter=lambda tag, name, value: value if value.isdecimal() else None,
)


def gap(what: str) -> Markup:
    """Says that something is not shown, so that nobody takes the rest for the whole."""
    return Markup('<span class="gap">[{}]</span>').format(what)


def picture(forms: Forms) -> Markup | None:
    for kind in PICTURE_KINDS:
        data = forms.get(kind, "").strip()
        is_markup = data.startswith("<")
        data = base64.b64encode(data.encode()).decode() if is_markup else unquote(data)
        if data := "".join(data.split()):
            return Markup('<img alt="A picture" src="data:{};base64,{}">').format(kind, data)
    return None


def svg_picture(markup: str) -> Markup:
    """In a page an SVG needs no namespace, but as a picture it does."""
    for name, address in ("xmlns", "2000/svg"), ("xmlns:xlink", "1999/xlink"):
        if f"{name}=" not in markup.partition(">")[0]:
            markup = f'<svg {name}="http://www.w3.org/{address}"{markup[4:]}'
    return picture({"image/svg+xml": markup}) or Markup()


class Fragment:
    """One cell or output on its way to a page.

    Markup of our own, such as a formula or a picture, is held back while the rest is cleaned.
    """

    def __init__(self, pictures: Mapping[str, Forms]) -> None:
        self._pictures = dict(pictures)
        self._unseen = dict(pictures)
        self._held: dict[int, Markup] = {}

    def hold(self, markup: Markup) -> str:
        self._held[len(self._held)] = markup
        return f"\ue000{len(self._held) - 1}\ue001"

    def paste(self, data_url: re.Match[str]) -> str:
        """Give a data: URL a short address, as if it were an attachment."""
        name = f"pasted-{len(self._pictures)}"
        self._pictures[name] = self._unseen[name] = {data_url[1].lower(): data_url[2]}
        return f"attachment:{name}"

    def picture_at(self, address: str) -> str | None:
        """None if the picture is not in the notebook."""
        name = address.removeprefix("attachment:")
        name = name if name in self._pictures else unquote(name)
        if name not in self._pictures:
            return None
        forms = self._unseen.pop(name, None)
        return self.hold(gap("The same picture again") if forms is None else _pasted(forms))

    def plain_tags(self, markup: str, show_others: bool) -> str:
        """Keep the tags that only format, without their attributes."""

        def plain(tag: re.Match[str]) -> str:
            name, attributes = (tag[2] or "").lower(), tag[3] or ""
            # In "if a<b and c>d", nothing is bold.
            if name in TAGS and (
                "=" in attributes or not attributes.strip(" /") or not show_others
            ):
                spans = SPAN.findall(attributes) if name in ("td", "th") else []
                return f"<{tag[1]}{name}{''.join(f' {key}={size}' for key, size in spans)}>"
            source = SOURCE.search(attributes)
            address = html.unescape("".join(source.groups(""))) if source else ""
            if name == "img" and (held := self.picture_at(address)):
                return held
            if show_others or not name:
                return html.escape(tag[0])
            return self.hold(gap(f"Not in the notebook: {address[:200]}")) if address else ""

        return TAG.sub(plain, markup)

    def finish(self, markup: str) -> Markup:
        """Clean the markup and put ours back. Pictures that it never names go at the end."""
        cleaned = HELD.sub(lambda held: self._held.pop(int(held[1]), ""), _cleaner.clean(markup))
        rest = [*self._held.values(), *map(_pasted, self._unseen.values())]
        return Markup(cleaned) + Markup().join(Markup("<p>{}</p>").format(each) for each in rest)


def _pasted(forms: Forms) -> Markup:
    return picture(forms) or gap(f"An attachment that a page cannot show: {', '.join(forms)[:100]}")
