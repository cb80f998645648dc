"""TypeScript's types for the JSON that Python sends, from its pydantic models.

`python -m tyndall.bundle.typescript > web/src/viewer/manifest.ts` writes the bundle's.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

Schema = dict[str, Any]

_SIMPLE = {"string": "string", "number": "number", "integer": "number", "boolean": "boolean", "null": "null"}


def typescript(roots: Mapping[str, Any], command: str) -> str:
    """A module that declares each root by its name, and every model that they hold. `command` is what writes it."""
    adapters: list[Any] = [(name, "serialization", TypeAdapter(root)) for name, root in roots.items()]
    schemas, shared = TypeAdapter.json_schemas(adapters)
    models = {_name(name): schema for name, schema in shared.get("$defs", {}).items()}
    aliases = {name: schema for (name, _), schema in schemas.items() if name not in models}
    lines = [f"// Written by `{command}`. Edit the Python models instead."]
    for name, schema in (models | aliases).items():
        lines += ["", *_comment(schema, ""), f"export type {name} = {_type(schema)};"]
    return "\n".join(lines) + "\n"


def _name(reference: str) -> str:
    return re.sub(r"[\W_]", "", reference.rpartition("/")[2])


def _comment(schema: Schema, indent: str) -> list[str]:
    return [f"{indent}/** {' '.join(schema['description'].split())} */"] if "description" in schema else []


def _type(schema: Schema | bool) -> str:
    if isinstance(schema, bool) or not schema.keys() - {"title", "description", "default"}:
        return "unknown"
    if "$ref" in schema:
        return _name(schema["$ref"])
    if choices := schema.get("enum") or ([schema["const"]] if "const" in schema else None):
        return " | ".join(map(json.dumps, choices))
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(dict.fromkeys(map(_type, options)))
    if "prefixItems" in schema:
        return f"[{', '.join(map(_type, schema['prefixItems']))}]"
    if schema["type"] == "array":
        item = _type(schema["items"])
        return f"({item})[]" if " | " in item else f"{item}[]"
    return _object(schema) if schema["type"] == "object" else _SIMPLE[schema["type"]]


def _object(schema: Schema) -> str:
    if "properties" not in schema:
        return f"Record<string, {_type(schema.get('additionalProperties', True))}>"
    fields = (
        line
        for name, field in schema["properties"].items()
        for line in [*_comment(field, "  "), f"  {name}: {_type(field)};"]
    )
    return "\n".join(["{", *fields, "}"])


def manifest_types() -> str:
    from tyndall.bundle.geometry.levels import GeometryPack
    from tyndall.bundle.manifest import Manifest

    return typescript({"Manifest": Manifest, "GeometryPack": GeometryPack}, "python -m tyndall.bundle.typescript")


if __name__ == "__main__":
    print(manifest_types(), end="")
