"""The format as a JSON Schema, for editors. Run as a module, this prints it."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from linkspec.spec.format import Spec
from linkspec.spec.matrix import axis_schema
from linkspec.spec.values import CAPITALS, Record

_WORD = {"type": "string", "pattern": f"^{CAPITALS}$"}


class _ForEditors(GenerateJsonSchema):
    """A key is left out, never set to null, and its name is its title."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


class _WithWords(_ForEditors):
    """A word that `matrix` or `vary` replaces may stand for a number or a flag."""

    def int_schema(self, schema: core_schema.IntSchema) -> JsonSchemaValue:
        return {"anyOf": [super().int_schema(schema), _WORD]}

    def bool_schema(self, schema: core_schema.BoolSchema) -> JsonSchemaValue:
        return {"anyOf": [super().bool_schema(schema), _WORD]}


def spec_schema(record: type[Record] = Spec) -> dict[str, Any]:
    schema = record.model_json_schema(
        schema_generator=_WithWords if record is Spec else _ForEditors
    )
    if record is Spec:
        schema["properties"]["matrix"]["items"] = axis_schema()
    return {"$schema": _ForEditors.schema_dialect, **schema}


if __name__ == "__main__":
    print(json.dumps(spec_schema(), indent=1))
