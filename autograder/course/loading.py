"""Read `course.yml`, and give each fault in it an address."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin
from zoneinfo import ZoneInfo, available_timezones

import msgspec
import yaml

from autograder.course.settings import NOT_A_NAME, Id, Section, Settings, parse_moment
from autograder.errors import CourseError

YAML_TAG = "tag:yaml.org,2002:"


def read_settings(path: Path) -> Settings:
    try:
        root = yaml.compose(path.read_bytes(), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise CourseError(
            f"{path}, line {line}: this is not YAML: {error.problem}. "
            "Indent with spaces, and put quotes around text that holds a colon."
        ) from None
    except (yaml.YAMLError, RecursionError):
        raise CourseError(f"{path} is not plain UTF-8 text. Save it as UTF-8.") from None
    if root is None:
        raise CourseError(f"{path} is empty. It needs a title, a seed and assignments.")
    settings: Settings = _Value(path, (), 1, root).read(Settings)
    return settings


@dataclass(frozen=True)
class _Value:
    """A node with its address. Text is read by the type it should have, so `title: 2027` works."""

    path: Path
    keys: tuple[str, ...]
    line: int
    node: yaml.Node
    # Whether it is a part of an imported assignment's entry.
    is_imported: bool = False

    def fault(self, what: str) -> CourseError:
        key = f", {'.'.join(self.keys)}" if self.keys else ""
        return CourseError(f"{self.path}, line {self.line}{key}: {what.rstrip('.')}.")

    def read(self, kind: Any) -> Any:
        bare = get_args(kind)[0] if get_origin(kind) is Annotated else kind
        try:
            if get_origin(bare) is dict:
                return self.entries(get_args(bare)[1])
            for each in bare, *get_args(bare):
                if isinstance(each, type) and issubclass(each, Section):
                    return self.section(each)
            return self.leaf(kind)
        except ValueError as error:
            raise self.fault(str(error)) from None

    def entries(self, kind: Any) -> dict[str, Any]:
        if self.keys[2:] == ("written",) and isinstance(self.node, yaml.ScalarNode):
            return {"written": points} if (points := self.read(kind)) else {}
        return {key: value.read(kind) for key, value in self.named()}

    def section(self, kind: type[Section]) -> Section:
        fields = {field.encode_name: field for field in msgspec.structs.fields(kind)}
        given = {}
        for key, value in self.children():
            if key not in fields:
                raise value.fault(f"There is no such setting. {_suggest(key, fields)}")
            if value.node.tag != YAML_TAG + "null":
                given[fields[key].name] = value.read(fields[key].type)
        if missing := [key for key in fields if fields[key].required and key not in given]:
            raise self.fault(f"Add a value for {' and '.join(missing)}")
        return kind(**given)

    def leaf(self, kind: Any) -> Any:
        node = self.node
        if isinstance(node, yaml.MappingNode):
            raise self.fault("Give a value here, with no keys under it")
        value = node.value if isinstance(node, yaml.ScalarNode) else [n.value for n in node.value]
        if self.keys[-1] == "builds_on" and isinstance(value, str):
            value = [value]
        if datetime in get_args(kind):
            return parse_moment(str(value), is_start=self.keys[-1] == "opens")
        if self.keys == ("time_zone",):
            _check_zone(str(value))
        if bool in (kind, *get_args(kind)) and node.tag == YAML_TAG + "bool":
            return yaml.SafeLoader.bool_values[str(value).lower()]
        try:
            return msgspec.convert(value, kind, strict=False)
        except msgspec.ValidationError as error:
            raise self.fault(f"{value!r} does not fit. {_expected(kind, error)}") from None

    def named(self) -> Iterator[tuple[str, "_Value"]]:
        for key, value in self.children():
            try:
                yield msgspec.convert(key, Id), value
            except msgspec.ValidationError:
                raise value.fault(NOT_A_NAME) from None
            if not (key.isidentifier() or self.is_imported or value.names_a_tool()):
                raise value.fault(NOT_A_NAME)

    def names_a_tool(self) -> bool:
        keys = self.node.value if isinstance(self.node, yaml.MappingNode) else ()
        return any(key.value == "imported" for key, _ in keys)

    def children(self) -> Iterator[tuple[str, "_Value"]]:
        if not isinstance(self.node, yaml.MappingNode):
            raise self.fault("Give `key: value` lines here")
        lines: dict[str, int] = {}
        for name, node in self.node.value:
            key = str(name.value)
            line, is_imported = name.start_mark.line + 1, self.is_imported or self.names_a_tool()
            child = _Value(self.path, (*self.keys, key), line, node, is_imported)
            if key in lines:
                raise child.fault(f"This key is on line {lines[key]} too. Remove one of them")
            lines[key] = child.line
            yield key, child


def _check_zone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        close = get_close_matches(name.title(), available_timezones(), n=1) or ["Europe/Berlin"]
        raise ValueError(f"{name!r} is not a time zone. Use a name such as {close[0]}") from None


def _suggest(key: str, known: Iterable[str]) -> str:
    close = get_close_matches(key.lower(), list(known), n=1)
    return f"Perhaps you meant {close[0]}" if close else f"Choose from: {', '.join(known)}"


def _expected(kind: Any, error: msgspec.ValidationError) -> str:
    info = msgspec.inspect.type_info(kind)
    for option in getattr(info, "types", [info]):
        if isinstance(option, msgspec.inspect.LiteralType):
            return f"Choose from: {', '.join(map(str, option.values))}"
    words = {
        "`float`": "a number (decimals after a point)",
        "`int`": "a whole number",
        "`bool`": "true or false",
        "`array`": "a list such as [a, b]",
        "`str`": "text",
    }
    message = str(error).partition(", got")[0]
    for name, meaning in words.items():
        message = message.replace(name, meaning)
    return message
