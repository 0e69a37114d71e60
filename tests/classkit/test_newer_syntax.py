import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classkit.reading.newer_syntax import in_older_syntax
from classkit.reading.statements import parse
from tests.support import FUZZ


@pytest.mark.parametrize(
    ("newer", "value"),
    [
        ('f"{d["k"]}"', "1.5"),
        ("f'{d['k']:.2f} {{d}} {d['k']!r:>{len('four')}}'", "1.50 {d}  1.5"),
        ('f"{"\\n".join(["a", "b"])}" "{c}"', "a\nb{c}"),
        ('f"{"it\'s" if d["k"] != 0 else "#"}"', "it's"),
        ('f"<{f"[{f"{d["k"]:.{3}f}"}\\t{"x"!r}]"}>"', "<[1.500\t'x']>"),
        ('f"{d["k"]  # the key\n    + 1}"', "2.5"),
        ('f"""{"""a"""}\n{d["k"]}"""', "a\n1.5"),
        ('rf"\\d{d["k"]}" + f"\\N{BULLET}{ {"a": b"x"}["a"] }"', "\\d1.5•b'x'"),
    ],
)
def test_f_strings_keep_their_value(newer, value):
    assert eval(in_older_syntax(newer), {"d": {"k": 1.5}}) == value


def test_the_usual_case_stays_as_a_person_would_write_it():
    assert in_older_syntax('print(f"{d["k"]}")  # it\'s') == "print(f\"{d['k']}\")  # it's"


def test_type_parameters_aliases_and_bare_exception_lists():
    scope = {}
    source = (
        "type Pair[T] = tuple[T, Later]\n"
        "class Box[T: (int, str)]: pass\n"
        "def first[T](items: list[T]) -> T:\n"
        "    try: return items[0]\n"
        "    except KeyError, IndexError: return None\n"
        "!echo it's here\n"
    )
    for statement in parse(source).statements[:-1]:
        exec(f"from __future__ import annotations\n{statement.text}", scope)
    assert (scope["first"]([3]), scope["first"]([])) == (3, None)


@pytest.mark.parametrize(
    "typo", ['f"{d["k"]"', 'print(f"{d["k"]}"', "def f[x]:\n  pass", 'f"{"a}"']
)
def test_a_typo_stays_a_syntax_error(typo):
    assert parse(typo).error


@pytest.mark.filterwarnings("ignore:.*invalid escape")
@FUZZ
@given(st.lists(st.sampled_from([*"f\"'{}:!#\\\n x(", 'f"', '"""', "{x}", "rb"])).map("".join))
def test_any_text_is_parsed_or_refused_and_older_code_means_the_same(text):
    parse(text)
    try:
        before = ast.dump(ast.parse(text))
    except SyntaxError:
        return
    assert ast.dump(ast.parse(in_older_syntax(text))) == before


def test_code_that_was_pasted_with_no_break_spaces_is_read():
    pasted = parse("import\u00a0math\ndef f(x):\n\u00a0\u00a0return x")
    assert [each.text for each in pasted.statements] == ["import math", "def f(x):\n  return x"]
