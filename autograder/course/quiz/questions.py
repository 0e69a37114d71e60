"""One question with one student's numbers. Its kind says how an answer is read and compared."""

import ast
import contextlib
import functools
import re
from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any

import numpy as np
from msgspec import Struct

from autograder.course.quiz.typed import (
    named_vectors_in,
    numbers_in,
    tidied,
    vectors_in,
    with_decimal_points,
    without_unit,
)
from autograder.course.quiz.writing import decimal, tex
from autograder.words import count
from classkit.choices import letters_in
from classkit.diagnosis.wording import listed
from classkit.formula import FormulaError, evaluate, parse
from classkit.notation import unreadable

MAX_PLACES = 6
# Far above a float's error, and far below any precision that is asked for.
NOISE = 1e-9
POINTS = 16
LOOSE_EXPONENT = re.compile(r"(?<![A-Za-z])e\^([-−]?[0-9.]+[^\W\d]\w*)(?![\w^(])")


class Question(Struct, kw_only=True, tag=True, omit_defaults=True):
    # These two are Markdown, with LaTeX between dollar signs.
    prompt: str
    answer: Any
    worked: str
    # Wrong answers, each with its cause.
    wrong: list[tuple[Any, str]] = []
    # The ids of the listed mistakes that may be named. None for all of them.
    mistakes: list[str] | None = None
    # The prompt says how a tie is broken, so a variant may hold one.
    allows_ties: bool = False
    # The assignment whose solution the worked one gives away. Found, if `reference` shows it.
    gives_away: str = ""
    # It uses an assignment's formula, but its worked solution prints only values.
    safe_to_show: bool = False

    # The engine sets the rest. The options of a choice are in the order of their letters.
    options: list[str] = []
    seed: str = ""
    # Whether the key gives that assignment away too. A number that its formula yields does not.
    hides_key: bool = False

    def __post_init__(self) -> None:
        self.answer = self.plain(self.answer)
        self.wrong = [(self.plain(value), cause) for value, cause in self.wrong]

    def plain(self, value: Any) -> Any:
        """An author's value, as it is stored."""
        raise NotImplementedError

    @property
    def instruction(self) -> str:
        """What the student is told about the answer's form."""
        raise NotImplementedError

    @property
    def several(self) -> bool:
        return False

    def readings(self, typed: str) -> list[Any]:
        """The values that the text may mean, the likeliest first. Raises FormulaError."""
        raise NotImplementedError

    def is_same(self, given: Any, value: Any) -> bool:
        raise NotImplementedError

    def as_typed(self, value: Any) -> str:
        """In a form that a spreadsheet leaves as it is."""
        raise NotImplementedError

    def as_shown(self, value: Any) -> str:
        """In Markdown."""
        return f"`{self.as_typed(value)}`"

    def as_read(self, typed: str) -> str:
        """How the text is understood. That never depends on the key."""
        return self.as_typed(self.readings(typed)[0])

    def gives(self, typed: str, value: Any) -> bool:
        return any(self.is_same(given, value) for given in self.readings(typed))

    def flaws(self) -> Iterator[str]:
        """Why these numbers make a poor question."""
        for value, cause in self.wrong:
            if self.gives(self.as_typed(value), self.answer) or self.is_same(value, self.answer):
                yield f"a wrong answer passes for the key ({cause})"

    def asks_the_same(self, other: "Question") -> bool:
        mine, theirs = ((q.prompt, q.instruction, q.options) for q in (self, other))
        return mine == theirs


class Numeric(Question, kw_only=True):
    # 0 asks for whole numbers, exactly.
    places: int = 2

    @property
    def precision(self) -> str:
        return f"to {count(self.places, 'decimal place')}, or as a fraction or an expression"

    def is_close(self, given: float, value: float) -> bool:
        """Rounding either way passes, since steps that are worked by hand are rounded too."""
        return abs(given - value) < (10.0**-self.places - NOISE if self.places else NOISE)

    def as_read(self, typed: str) -> str:
        """Each reading that could count: 1,250 is 1.25 or 1250, but only one of those is whole."""
        readings = [np.ravel(each) for each in self.readings(typed)]
        whole = [each for each in readings if not (self.places or (each % 1).any())]
        texts = (
            ", ".join(f"{each + 0.0:.{self.places + 6}g}" for each in given)
            for given in whole or readings
        )
        return " or ".join(f"({text})" if "," in text else text for text in dict.fromkeys(texts))

    def as_shown(self, value: Any) -> str:
        return f"${tex(value, self.places)}$"

    def flaws(self) -> Iterator[str]:
        values = [abs(each) for each in np.ravel(self.answer).tolist()]
        if not 0 <= self.places <= MAX_PLACES:
            yield f"`places` is not between 0 and {MAX_PLACES}"
        elif not all(each * 10**self.places < 1e8 for each in values):
            yield "the answer is not finite, or has too many digits to work by hand"
        elif not self.places and any(abs(each - round(each)) > NOISE for each in values):
            yield "`places=0` asks for whole numbers, but the answer is not whole"
        elif self.places and any(NOISE < each < 2 * 10.0**-self.places for each in values):
            yield "the answer is too near 0 for its `places`"
        else:
            # A wrong answer with no finite value is no flaw: nobody can type it.
            self.wrong = [each for each in self.wrong if np.isfinite(each[0]).all()]
            yield from super().flaws()


class Number(Numeric, kw_only=True):
    # A student may write it after the number.
    unit: str = ""

    def plain(self, value: Any) -> float:
        return float(np.asarray(value, dtype=float).item())

    @property
    def instruction(self) -> str:
        form = f"Give a number {self.precision}." if self.places else "Give a whole number."
        return f"{form} The unit is {self.unit}." if self.unit else form

    def readings(self, typed: str) -> list[Any]:
        return numbers_in(without_unit(typed, self.unit) if self.unit else typed)

    def is_same(self, given: float, value: float) -> bool:
        return self.is_close(given, value)

    def as_typed(self, value: float) -> str:
        return decimal(value, self.places)


class Vector(Numeric, kw_only=True):
    # What each entry is called. An answer that uses these names may be in any order.
    names: list[str] = []

    def plain(self, value: Any) -> list[float]:
        parts = value if isinstance(value, (list, tuple)) else [value]
        return [float(each) for part in parts for each in np.ravel(part)]

    @property
    def instruction(self) -> str:
        if not self.places:
            return f"Give {len(self.answer)} whole numbers, with commas between them."
        return f"Give {len(self.answer)} numbers with commas between them, each {self.precision}."

    def readings(self, typed: str) -> list[Any]:
        if self.names:
            return named_vectors_in(typed, self.names)
        return vectors_in(typed, len(self.answer))

    def is_same(self, given: list[float], value: list[float]) -> bool:
        return len(given) == len(value) and all(map(self.is_close, given, value))

    def as_typed(self, value: list[float]) -> str:
        return f"[{', '.join(decimal(each, self.places) for each in value)}]"

    def flaws(self) -> Iterator[str]:
        if self.names and len(self.names) != len(self.answer):
            yield "`names` needs one name for each entry of the answer"
        yield from super().flaws()


@functools.cache
def _points(ranges: tuple[tuple[str, float, float], ...]) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    return {name: rng.uniform(low, high, POINTS) for name, low, high in ranges}


@functools.lru_cache(maxsize=4096)
def _at_points(formula: str, ranges: tuple[tuple[str, float, float], ...]) -> Any:
    return evaluate(formula, **_points(ranges))


class Formula(Question, kw_only=True):
    # Each symbol, with the range in which the formula is tried.
    symbols: dict[str, tuple[float, float]]

    def plain(self, value: Any) -> str:
        return str(value)

    @property
    def instruction(self) -> str:
        return f"Give a formula in {listed([f'`{name}`' for name in self.symbols])}."

    def _values(self, formula: str) -> Any:
        ranges = tuple((name, low, high) for name, (low, high) in self.symbols.items())
        return _at_points(formula, ranges)

    def readings(self, typed: str) -> list[Any]:
        text = tidied(typed)
        spellings = [text, *with_decimal_points(text)]
        # A phone puts a capital first, and handwriting hardly tells x from X.
        if "".join(self.symbols).islower():
            spellings += [each.lower() for each in spellings]
        errors = []
        for spelling in spellings:
            try:
                self._values(spelling)
                # Strictly, e^9m is e^9 times m. On one line, hardly anyone means that.
                loosely = LOOSE_EXPONENT.sub(r"e^(\1)", spelling)
                self._values(loosely)
                return list(dict.fromkeys([loosely, spelling]))
            except FormulaError as error:
                errors.append(error)
        raise errors[0]

    def is_same(self, given: str, value: str) -> bool:
        theirs, right = self._values(given), self._values(value)
        return bool((abs(theirs - right) <= 1e-6 * abs(right) + 1e-12).all())

    def as_typed(self, value: str) -> str:
        text = ast.unparse(parse(value, self.symbols)).replace(" ** ", "^")
        return f"({text})" if text.startswith(("-", "+")) else text

    def flaws(self) -> Iterator[str]:
        values = self._values(self.answer)
        if not np.isfinite(values).all():
            yield "the formula has no value somewhere in the ranges of its `symbols`"
        elif np.ptp(values) < NOISE:
            yield "the formula is constant"
        else:
            yield from super().flaws()


def _wording(text: str) -> str:
    return re.sub(r"[\s$`]", "", text.casefold().replace("−", "-")).rstrip(".")


@functools.lru_cache(maxsize=4096)
def _meaning(text: str) -> str | float:
    """Equal for two options that say the same, as 1/2 and 0.5 do."""
    if re.search(r"\d", text) and not re.search(r"[=,]\s|\s[a-z]{2}", text):
        with contextlib.suppress(FormulaError):
            return round(numbers_in(text)[0], 9)
    return _wording(text)


class Choice(Question, kw_only=True):
    """`answer` is the right option, or a list of all that apply. `wrong` has the others."""

    def __post_init__(self) -> None:
        self.answer = self.plain(self.answer)
        pairs = (each if isinstance(each, (tuple, list)) else (each, "") for each in self.wrong)
        self.wrong = [(str(option), cause) for option, cause in pairs]
        # Sorted, so that a key that is corrected later leaves each option under its letter.
        self.options = self.options or sorted([*_listed(self.answer), *(o for o, _ in self.wrong)])

    def plain(self, value: Any) -> str | list[str]:
        return list(map(str, value)) if isinstance(value, (list, tuple)) else str(value)

    @property
    def several(self) -> bool:
        return isinstance(self.answer, list)

    @property
    def instruction(self) -> str:
        return "Choose all that apply." if self.several else "Choose one."

    def readings(self, typed: str) -> list[Any]:
        text, letters = tidied(typed), dict(zip(ascii_uppercase, self.options, strict=False))
        chosen = self._spelt_out(text, letters) or [
            letters.get(letter, "") for letter in sorted(letters_in(text))
        ]
        if not (chosen and all(chosen)) or (len(chosen) > 1 and not self.several):
            wanted = "one or more" if self.several else "one"
            raise unreadable(f"Give {wanted} of {listed(list(letters), 'or')}.")
        return [chosen]

    def _spelt_out(self, text: str, letters: dict[str, str]) -> list[str]:
        """The options whose text it is, with or without their letters."""
        if text.upper() in letters:
            return []
        known = {_meaning(option): option for option in self.options}
        for letter, option in letters.items():
            forms = (f"{letter}.", f"{letter})", f"({letter})", f"{letter}:", f"{letter}-", letter)
            known = {_wording(form + option): option for form in forms} | known
        for parts in [text], text.split(";"), text.split(","):
            found = [known.get(_meaning(part), known.get(_wording(part), "")) for part in parts]
            if all(found):
                return found
        return []

    def is_same(self, given: Any, value: Any) -> bool:
        return set(_listed(given)) == set(_listed(value))

    def _lettered(self, value: Any) -> list[tuple[str, str]]:
        pairs = zip(ascii_uppercase, self.options, strict=False)
        return [(letter, option) for letter, option in pairs if option in _listed(value)]

    def as_typed(self, value: Any) -> str:
        return ", ".join(letter for letter, _ in self._lettered(value))

    def as_shown(self, value: Any) -> str:
        return " ".join(f"({letter}) {option}" for letter, option in self._lettered(value))

    def flaws(self) -> Iterator[str]:
        if not (self.answer and 2 <= len(self.options) <= 10):
            yield "a choice needs a right option, and 2 to 10 options in all"
        elif len({_meaning(option) for option in self.options}) < len(self.options):
            yield "two options are the same"
        elif any(re.fullmatch("[a-j]?", _wording(option)) for option in self.options):
            yield "an option is a letter, like those that name the options: write `class A`"


def _listed(value: str | list[str]) -> list[str]:
    return value if isinstance(value, list) else [value]
