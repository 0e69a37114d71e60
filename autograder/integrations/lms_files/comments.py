"""Put our feedback in a comment that people write in too, and lose none of their words."""

import html
import re
from hashlib import sha256

SIGNATURE = "Autograder: "
# Plain words, since an LMS's editor rewrites the tags and its download may strip them.
OUR_PART = re.compile(
    rf"{SIGNATURE.strip()}((?:(?!{SIGNATURE.strip()}).)*?)\[End of automatic feedback (\w+)\]",
    re.DOTALL,
)
TAG = re.compile(r"</?(?:br|p|div|span)\b[^<>]*>", re.IGNORECASE)


def _code(markup: str) -> str:
    """Changes with the words, but not with the spacing or the tags."""
    words = re.sub(r"[\W_]", "", html.unescape(TAG.sub("", markup)))
    return sha256(words.encode()).hexdigest()[:4]


def with_feedback(comment: str, feedback: str) -> str:
    """Our earlier part is replaced only if it is still as we wrote it."""
    text = html.escape(feedback, quote=False).replace(SIGNATURE.strip(), "Autograder")
    body = "<br>".join(text.splitlines())
    ours = f"{SIGNATURE}{body}<br>[End of automatic feedback {_code(body)}]"
    earlier = [*OUR_PART.finditer(comment)][-1:]
    for part in earlier:
        if part[2] == _code(part[1]):
            return comment[: part.start()] + ours + comment[part.end() :]
        if part[2] == _code(body):
            return comment
    theirs, signed, unended = comment.partition(SIGNATURE)
    if signed and _code(unended) == _code(body):
        return theirs + ours
    return f"{comment.strip()}<br>{ours}" if comment.strip() else ours


def repeats_feedback(comment: str) -> bool:
    return comment.count(SIGNATURE.strip()) > 1
