"""Generates the JSON Schemas of specs and rubrics, for editors. `linkspec schema` prints them."""

import ast
import inspect
import textwrap
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from linkspec.spec.foreign import spec_record
from linkspec.spec.format import FORMATS, Spec
from linkspec.spec.matrix import axis_schema
from linkspec.spec.values import CAPITALS, Record

_WORD = {"type": "string", "pattern": f"^{CAPITALS}$"}


def _docstrings(record: type) -> dict[str, str]:
    """Read the docstrings of a record's fields.

    pydantic can do this too, but it would then parse the source at the start of every command."""
    found = {}
    for base in reversed(record.__mro__):
        if issubclass(base, Record) and inspect.get_annotations(base):
            (definition,) = ast.parse(textwrap.dedent(inspect.getsource(base))).body
            assert isinstance(definition, ast.ClassDef)
            for statement, following in pairwise([*definition.body, None]):
                match statement, following:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        found[name] = inspect.cleandoc(text)
                    case ast.AnnAssign(ast.Name(name)), _:
                        found[name] = ""
    return found


class _ForEditors(GenerateJsonSchema):
    """A schema generator that omits null values, defaults and titles, which a spec never uses."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        described = super().model_schema(schema)
        docstrings = _docstrings(schema["cls"])
        for name, field in schema["cls"].model_fields.items():
            if (text := docstrings.get(name)) and not field.description:
                described["properties"][field.alias or name]["description"] = text
        for key in getattr(schema["cls"], "LACKS", ()):
            described["properties"].pop(key, None)
        return described

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def _with_words(node: Any) -> Any:
    """Also allow a word of `matrix` or `vary` wherever a number, a flag or a keyword is
    expected."""
    if isinstance(node, list):
        return [*map(_with_words, node)]
    if not isinstance(node, dict):
        return node
    is_keyword = "enum" in node and not any(str(word).isupper() for word in node["enum"])
    if is_keyword or "pattern" in node or node.get("type") in ("integer", "boolean"):
        said = {key: node[key] for key in ("description",) if key in node}
        return {**said, "anyOf": [{k: v for k, v in node.items() if k not in said}, _WORD]}
    return {key: _with_words(value) for key, value in node.items()}


def spec_schema(record: type[Record] = Spec) -> dict[str, Any]:
    if record is Spec:
        schema = _of_format("elf")
        for name in FORMATS[1:]:
            is_named = {"properties": {"format": {"const": name}}, "required": ["format"]}
            schema = {"if": is_named, "then": _of_format(name), "else": schema}
    else:
        schema = record.model_json_schema(schema_generator=_ForEditors)
    return {"$schema": _ForEditors.schema_dialect, **schema}


def _of_format(name: str) -> dict[str, Any]:
    """Return one format's schema. It has its own `$id`, against which its references resolve."""
    schema = _with_words(spec_record(name).model_json_schema(schema_generator=_ForEditors))
    schema["properties"]["matrix"]["items"] = axis_schema(schema["properties"])
    return {"$id": f"urn:linkspec:{name}", **schema}
