"""Put a stub in the place of each solution region."""

import ast
import re
import textwrap
from typing import NamedTuple

from classkit.choices import letters_in
from classkit.reading.statements import parse

REGION = re.compile(r"(?m)^([ \t]*)#.*BEGIN SOLUTION.*\n((?:.*\n)*?).*END SOLUTION.*$")
DEFINITION = re.compile(r"(?m)^(?:async def|def|class) +(\w+)")
OPTION = re.compile(r"(?m)^ *(?:[-*+] +)?\**\(?([A-Za-z])[.):]\** +(\S.*)")


class ChoiceKey(NamedTuple):
    # Each letter, with its text.
    options: dict[str, str]
    key: set[str]
    several: bool


def choice_in(prose: str, code: str, name: str) -> ChoiceKey | None:
    """If the answer in the code names some of the lettered options in the prose above it."""
    options = {letter.upper(): text.strip() for letter, text in OPTION.findall(prose)}
    written = literal_in(code, name)
    key = letters_in(written)
    if len(options) > 1 and key and key <= set(options):
        return ChoiceKey(options, key, len(key) > 1 or not isinstance(written, str))
    return None


def is_closed(code: str) -> bool:
    return len(REGION.findall(code)) == code.count("BEGIN SOLUTION") == code.count("END SOLUTION")


def names_to_write(code: str) -> list[str]:
    """What the statements that hold a solution region, or lie in one, define or work on."""
    spans = [(_line(code, r.start()), _line(code, r.end())) for r in REGION.finditer(code)]
    statements = [each for each in parse(code).statements if each.kind != "import"] if spans else []
    written = [
        each
        for each in statements
        if any(
            each.line <= last and first <= each.line + each.text.count("\n")
            for first, last in spans
        )
    ]
    # As where the cell gives `ax`, and the student draws on it.
    is_loose = any(each.kind == "other" and not each.binds for each in written)
    return [name for each in (statements if is_loose else written) for name in sorted(each.binds)]


def _line(code: str, offset: int) -> int:
    return code.count("\n", 0, offset) + 1


def literal_in(code: str, name: str) -> object:
    """The last literal that is assigned to the name, if there is one."""
    for statement in reversed(parse(code).statements):
        if name in statement.binds:
            try:
                return ast.literal_eval(vars(ast.parse(statement.text).body[0])["value"])
            except (KeyError, ValueError):
                break
    return None


def with_stubs(code: str, questions: list[str], prose: str = "") -> str:
    """`prose` is the text cell above, which may list a choice's options."""

    def stub(region: re.Match[str]) -> str:
        indent, solution = region[1], textwrap.dedent(region[2])
        above = [line for line in code[: region.start()].split("\n") if re.match(r"[^\s#)]", line)]
        if indent and (inside := DEFINITION.match("".join(above[-1:]))):
            is_in_class_body = inside[0].startswith("class") and len(indent.expandtabs(4)) <= 4
            unwritten = f'raise NotImplementedError("Write {inside[1]}, then run this cell again.")'
            return indent + ("...  # Write this part." if is_in_class_body else unwritten)
        bound = {name for each in parse(solution).statements for name in each.binds}
        lines = [_assignment(name, solution, prose) for name in questions if name in bound]
        return textwrap.indent("\n".join(lines) or "...  # Write this part.", indent)

    return REGION.sub(stub, code)


def _assignment(name: str, solution: str, prose: str) -> str:
    if (choice := choice_in(prose, solution, name)) and choice.several:
        return f'{name} = ...  # A list of all the letters that apply, as in ["X", "Y"].'
    if choice:
        return f'{name} = ...  # One letter, as in "X".'
    return f'{name} = ""' if isinstance(literal_in(solution, name), str) else f"{name} = ..."
