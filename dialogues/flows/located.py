"""YAML in which every value knows its line, and scalars stay as typed: `no`, `12:30` and `3.10` are text."""

import re
from itertools import count
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from ruamel import yaml

from dialogues.flows.errors import BadYaml

# A few lines of aliases can stand for billions of values.
MOST_VALUES = 500_000
CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
QUOTE_IT = "Put text in quotes if it starts with { or [, or holds a colon or a #."


class Text(str):
    line = 1
    is_bare = False


class Items(list[Any]):
    line = 1


class Fields(dict[Any, Any]):
    line = 1


STRICT = ConfigDict(extra="forbid")

Model = TypeVar("Model", bound=BaseModel)


def load(source: str, guard_hashes: bool = False) -> Any:
    """With `guard_hashes`, the unquoted `order #12` is refused, where YAML would drop the number as a comment."""
    source = source.replace("\xa0", " ")  # Pasted from a web page, it looks like a space but would not indent.
    budget = count(MOST_VALUES, -1)

    def built(node: yaml.Node) -> Any:
        line = node.start_mark.line + 1
        if next(budget) <= 0:
            raise BadYaml(line, f"The file has more than {MOST_VALUES:,} values.")
        made: Text | Items | Fields
        if isinstance(node, yaml.ScalarNode):
            # An escaped emoji arrives as two surrogates.
            made = Text(node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", ""))
            made.is_bare = node.style is None
            if guard_hashes and made.is_bare and re.compile(r" +#[\d{]").match(source, node.end_mark.index):
                raise BadYaml(line, f"The rest of this line would be lost as a comment. {QUOTE_IT}")
        elif isinstance(node, yaml.SequenceNode):
            made = Items(map(built, node.value))
        else:
            made = _fields([(built(key), built(value)) for key, value in node.value])
        made.line = line
        return made

    try:
        root = yaml.YAML(typ="base", pure=True).compose(source)
        return Fields() if root is None else built(root)
    except yaml.error.MarkedYAMLError as error:
        mark = error.context_mark if "scanning" in (error.context or "") else None
        mark = mark or error.problem_mark
        cause = f"This is not valid YAML ({error.problem}). Indent with spaces. {QUOTE_IT}"
        raise BadYaml(mark.line + 1 if mark else 1, cause) from None
    except yaml.reader.ReaderError as error:
        raise BadYaml(source.count("\n", 0, error.position) + 1, "Remove the control character.") from None
    except RecursionError:
        raise BadYaml(1, "The file is nested too deeply.") from None


def typed(node: Any) -> Any:
    """Plain data, with YAML 1.2's numbers, booleans and nulls."""
    if isinstance(node, dict):
        return {str(key): typed(value) for key, value in node.items()}
    if isinstance(node, list):
        return [typed(each) for each in node]
    if isinstance(node, Text) and node.is_bare:
        if re.fullmatch(r"-?(0|[1-9]\d{0,17})(\.\d+)?", node):
            return float(node) if "." in node else int(node)
        return CONSTANTS.get(node.lower(), str(node))
    return str(node) if isinstance(node, str) else node


def checked(model: type[Model], node: Any) -> Model:
    try:
        return model.model_validate(node)
    except ValidationError as error:
        problem, line, name = error.errors()[0], node.line, "this"
        for part in problem["loc"]:
            if isinstance(node, Fields) and part in node:
                line, name, node = next(key.line for key in node if key == part), f"'{part}'", node[part]
            elif isinstance(node, Items) and isinstance(part, int):
                line, node = node[part].line, node[part]
        causes = {
            "missing": f"'{problem['loc'][-1] if problem['loc'] else ''}' is missing.",
            "extra_forbidden": f"Unknown key {name}.",
            "string_type": f"{name} must be text. {QUOTE_IT}",
            "model_type": f"Expected keys and values, such as '{next(iter(model.model_fields))}:'.",
            "value_error": problem["msg"].removeprefix("Value error, "),
        }
        raise BadYaml(line, causes.get(problem["type"], f"{name}: {problem['msg']}.")) from None


def _fields(pairs: list[tuple[Any, Any]]) -> Fields:
    fields = Fields()
    for key, value in pairs:
        if not isinstance(key, Text):
            raise BadYaml(key.line, f"A key must be text. {QUOTE_IT}")
        if key in fields:
            raise BadYaml(key.line, f"'{key}' is given twice. Is a dash missing?")
        fields[key] = value
    return fields
