"""The format as a JSON Schema, for editors. Run as a module, this prints it."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from linkspec.spec.format import Spec
from linkspec.spec.values import Record


class _ForEditors(GenerateJsonSchema):
    """A key is left out, never set to null, and its name is its title."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def spec_schema(record: type[Record] = Spec) -> dict[str, Any]:
    schema = record.model_json_schema(schema_generator=_ForEditors)
    return {"$schema": _ForEditors.schema_dialect, **schema}


if __name__ == "__main__":
    print(json.dumps(spec_schema(), indent=1))
