"""YAML checked against a settings class.

It is walked beside the settings' types, rather than loaded first and checked after. That way every
complaint has its line, and a zone called `no` or a token of digits stays text.
"""

import difflib
import re
from collections.abc import Iterable, Iterator
from types import UnionType
from typing import Annotated, Any, Literal, TypeAlias, Union, get_args, get_origin

import msgspec
import yaml

from tracker.analytics.settings import parse_lines, parse_zones
from tracker.options import Options, Polygon

Changes: TypeAlias = dict[str, Any]
"""Checked values for some of the settings, nested as in the file."""

_NULL, _INT, _FLOAT = (f"tag:yaml.org,2002:{name}" for name in ("null", "int", "float"))
_BARE_VARIABLE = re.compile(rb"""(?<!\$)\{[^'"}\n]*\$\{""")
_SHAPE_CHECKS = {"lines": parse_lines, "zones": parse_zones}
_PLAIN_WORDS = {
    "`float`": "a number",
    "`int`": "a whole number",
    "`bool`": "true or false",
    "`str`": "text",
    "`str | null`": "text",
    "`array`": "a list",
    "`object`": "keys and values",
    "`null`": "nothing",
    "Invalid enum value": "there is no choice",
    "Expected": "expected",
}


class MistakeError(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


class _Loader(yaml.SafeLoader):
    """Numbers are decimal. YAML 1.1 would read 030 as 24, and 1:30 as 90."""

    def construct_number(self, node: yaml.ScalarNode) -> int | float | str:
        if ":" in node.value:  # minutes and seconds, or hours and minutes?
            return str(node.value)
        if re.fullmatch(r"[-+]?[0-9_]+", node.value):
            return int(node.value.replace("_", ""))
        return self.construct_yaml_int(node) if node.tag == _INT else self.construct_yaml_float(node)


_Loader.add_implicit_resolver(_INT, re.compile(r"[-+]?[0-9]+$"), list("-+0123456789"))  # 080 is no octal
_Loader.add_constructor(_INT, _Loader.construct_number)
_Loader.add_constructor(_FLOAT, _Loader.construct_number)


def check_document(content: bytes, kind: type[Options]) -> Changes:
    """What a whole file changes. Raises `MistakeError`."""
    return _Checker(kind).section(_compose(content), kind, ())


def check_setting(key: str, value: str, kind: type[Options]) -> Changes:
    """What one value changes, given its dotted name. Raises `MistakeError`."""
    node = _compose(value.encode(errors="replace")) or _text("", _NULL)
    for name in reversed(key.split(".")):
        node = yaml.MappingNode("", [(_text(name), node)], node.start_mark)
    return _Checker(kind).section(node, kind, ())


def _compose(content: bytes) -> yaml.Node | None:
    """Parse the YAML. The parser's own messages quote the line, which may hold a password."""
    try:
        node: yaml.Node | None = yaml.compose(content, _Loader)
    except yaml.reader.ReaderError as error:
        line = content[: error.position].count(b"\n")
        raise MistakeError(line, "this is not UTF-8 text; save the file as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        problem = f"not valid YAML: {error.problem}"
        if "'\\t'" in problem:
            problem = "YAML does not allow tabs; use spaces"
        elif "\N{NO-BREAK SPACE}".encode() in content:
            problem += "; the text has no-break spaces, which YAML does not take for spaces"
        elif _BARE_VARIABLE.search(content):
            problem = "between { and }, a value with ${NAME} in it needs quotes"
        elif error.context and error.context_mark:
            problem += f" ({error.context} from line {error.context_mark.line + 1})"
        raise MistakeError(error.problem_mark.line if error.problem_mark else 0, problem) from None
    except RecursionError:
        raise MistakeError(0, "the brackets are nested too deeply") from None
    return node


class _Checker:
    """Turns YAML nodes into values of the types that the settings classes declare."""

    def __init__(self, root: type[Options]) -> None:
        self._root = root
        self._constructor = _Loader("")

    def section(self, node: yaml.Node | None, kind: type[Options], path: tuple[str, ...]) -> Changes:
        fields = {field.name: field.type for field in msgspec.structs.fields(kind)}
        entries = self._entries(node, path)
        for key, _ in entries:
            if not re.fullmatch(r"[\w .-]*", key.value):  # not repeated: it may be a piece of a password
                problem = "a value is taken for a key: put a space after the colon, and the value in quotes"
                raise MistakeError(key.start_mark.line, problem)
        changes: Changes = {}
        for key, value in entries:
            if key.value not in fields:
                raise MistakeError(key.start_mark.line, self._unknown(key.value, path, fields))
            if key.value == "exclude" and "exclude_names" in fields:
                changes = self._excluded(value, fields[key.value]) | changes
            else:
                changes[key.value] = self._value(value, fields[key.value], (*path, key.value))
        return changes

    def _excluded(self, node: yaml.Node, kind: Any) -> Changes:
        """Excluded areas are listed or named. The tracker takes a list, so their names go beside it."""
        if not isinstance(node, yaml.MappingNode):
            return {"exclude": self._value(node, kind, ("exclude",)), "exclude_names": ()}
        named = self._value(node, dict[str, Polygon], ("exclude",))
        return {"exclude": tuple(named.values()), "exclude_names": tuple(named)}

    def _value(self, node: yaml.Node, kind: Any, path: tuple[str, ...]) -> Any:
        bare = _bare(kind)
        if is_section(bare):
            return self.section(node, bare, path)
        if get_origin(bare) is dict:
            item = get_args(bare)[1]
            return {
                key.value: self._named(key, value, item, path) for key, value in self._entries(node, path)
            }
        value: Any = None
        try:
            is_text = bare is str and isinstance(node, yaml.ScalarNode) and node.tag != _NULL
            value = node.value if is_text else self._constructor.construct_document(node)
            if value is None and get_args(bare)[1:] == (...,):  # a list whose items are all commented out
                value = ()
            return msgspec.to_builtins(msgspec.convert(value, kind, strict=False))
        except (msgspec.ValidationError, yaml.YAMLError, ValueError) as error:
            problem = _complaint(error, value, bare)
            raise MistakeError(node.start_mark.line, f"{_dotted(path)}: {problem}") from None

    def _named(self, name: yaml.Node, node: yaml.Node, kind: Any, path: tuple[str, ...]) -> Any:
        """One entry of a mapping whose keys are the user's own names."""
        value = self._value(node, kind, (*path, name.value))
        try:
            if check := _SHAPE_CHECKS.get(path[-1]):
                check({name.value: value})
        except ValueError as error:
            raise MistakeError(name.start_mark.line, str(error)) from None
        return value

    def _entries(self, node: yaml.Node | None, path: tuple[str, ...]) -> list[tuple[yaml.Node, yaml.Node]]:
        if node is None or node.tag == _NULL:
            return []
        name = _dotted(path) or "the settings"
        if not isinstance(node, yaml.MappingNode):
            raise MistakeError(node.start_mark.line, f"expected `key: value` lines for {name}")
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise MistakeError(key.start_mark.line, f"expected a name in {name}")
            if key.value in seen:
                raise MistakeError(key.start_mark.line, f"{_dotted((*path, key.value))} is given twice")
            seen.add(key.value)
        try:
            self._constructor.flatten_mapping(node)  # `<<: *anchor`
        except yaml.MarkedYAMLError as error:
            raise MistakeError(node.start_mark.line, f"{name}: {error.problem}") from None
        return list(node.value)

    def _unknown(self, key: str, path: tuple[str, ...], siblings: Iterable[str]) -> str:
        name = _dotted((*path, key))
        known = list(_names(self._root))
        elsewhere = [other for other in known if other == name or other.endswith(f".{key}")]
        if name in elsewhere:
            return f"write {name} as nested keys, each on its own line"
        hint = suggestion(key, siblings) or (f" Did you mean {elsewhere[0]}?" if elsewhere else "")
        return f"there is no setting {name}.{hint or suggestion(name, known)}"


def _complaint(error: Exception, value: Any, kind: Any) -> str:
    """The validator's message in the user's words, with the choices where there are some."""
    if isinstance(error, yaml.MarkedYAMLError):
        return str(error.problem)
    problem = str(error).replace(" - at `$", " at `")
    for term, words in _PLAIN_WORDS.items():
        problem = problem.replace(term, words)
    choices = next((get_args(k) for k in (kind, *get_args(kind)) if get_origin(k) is Literal), ())
    if not choices:
        return problem
    wrong = next((v for v in (value if isinstance(value, list) else [value]) if v not in choices), None)
    names = [str(choice) for choice in choices]
    return f"{problem}.{suggestion(str(wrong), names)} The choices are {', '.join(names)}."


def _dotted(path: tuple[str, ...]) -> str:
    """A setting's name for a message. An address that was typed in place of a name is left out."""
    return ".".join("..." if "://" in name else name for name in path)


def suggestion(word: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(word.lower(), list(known), n=1)
    return f" Did you mean {nearest[0]}?" if nearest else ""


def _names(kind: type[Options], prefix: str = "") -> Iterator[str]:
    """The dotted name of every section and setting."""
    for field in msgspec.structs.fields(kind):
        yield prefix + field.name
        if is_section(field.type):
            yield from _names(field.type, f"{prefix}{field.name}.")


def is_section(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Options)


def _bare(kind: Any) -> Any:
    """A type without its constraints and without `| None`."""
    if get_origin(kind) is Annotated:
        return _bare(get_args(kind)[0])
    if get_origin(kind) in (Union, UnionType):
        members = [member for member in get_args(kind) if member is not type(None)]
        return _bare(members[0]) if len(members) == 1 else kind
    return kind


def _text(value: str, tag: str = "tag:yaml.org,2002:str") -> yaml.Node:
    return yaml.ScalarNode(tag, value, yaml.Mark("", 0, 0, 0, None, 0))
