"""The scene file format as a JSON Schema."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from tyndall.scene.scene import Scene


class _ForToml(GenerateJsonSchema):
    """TOML has no null, and a file must state the `type` that a Python class implies."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        if schema.get("default") is None:
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        described = super().model_schema(schema)
        if "const" in described["properties"].get("type", {}):
            described["required"] = ["type"]
        return described

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema() -> dict[str, Any]:
    described = Scene.model_json_schema(schema_generator=_ForToml)
    return {"$schema": _ForToml.schema_dialect, **described, "title": "Tyndall scene"}
