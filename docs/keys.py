"""Write docs/keys.md, the reference of every scene key, from the models that check them."""

import json
from pathlib import Path
from typing import Any

from tyndall.scene.schema import json_schema

PAGE = Path(__file__).with_suffix(".md")
INTRODUCTION = """# Scene keys

<!-- Written by docs/keys.py. Edit the models in src/tyndall/scene instead. -->

Every table and key of a [scene file](scene.md), with its class in [Python](python.md#scenes).
"""
TABLES = {
    "camera": "`[camera]` and `[[views]]`",
    "render": "`[render]`",
    "sky": "`[sky]`",
    "materials": "`[materials.NAME]`",
    "objects": "`[[objects]]`",
    "lights": "`[[lights]]`",
    "fog": "`[[fog]]`",
    "animation": "`[animation]`",
    "keyframes": "`[[keyframes]]`",
}


def rows(keys: dict[str, Any]) -> str:
    def written(value: Any) -> str:
        return json.dumps(value).replace(".0,", ",").replace(".0]", "]").removesuffix(".0")

    lines = ["| key | default | |", "|---|---|---|"]
    for key, about in keys.items():
        default = f"`{written(about['default'])}`" if "default" in about else ""
        choices = f" One of {', '.join(f'`{choice}`' for choice in about['enum'])}." if "enum" in about else ""
        lines.append(f"| `{key}` | {default} | {' '.join(about.get('description', '').split())}{choices} |")
    return "\n".join(lines) + "\n" if keys else ""


def section(heading: str, about: dict[str, Any], models: dict[str, Any]) -> list[str]:
    """Keys that most of a table's types have alike are given once."""
    inner = about.get("items") or about.get("additionalProperties") or about
    names = [each["$ref"].rpartition("/")[2] for each in inner.get("oneOf", [inner])]
    if len(names) == 1:
        model = models[names[0]]
        return [f"## {heading}\n", f"`{names[0]}`. {model['description']}\n", rows(model["properties"])]
    tables = [models[name]["properties"] for name in names]
    keys = [(key, own) for table in tables for key, own in table.items()]
    shared = {key: own for key, own in keys if 2 * keys.count((key, own)) > len(names)}
    parts = [f"## {heading}\n", "Each has a `type`, and these keys unless it says otherwise.\n", rows(shared)]
    for name, table in zip(names, tables, strict=True):
        lacking = ", ".join(f"`{key}`" for key in shared if key not in table)
        own = {key: about for key, about in table.items() if key != "type" and shared.get(key) != about}
        text = f"`{name}`. {models[name]['description']}" + (f" It has no {lacking}." if lacking else "")
        parts += [f'### `type = "{table["type"]["const"]}"`\n', text + "\n", rows(own)]
    return parts


def page() -> str:
    schema = json_schema()
    tables = {heading: schema["properties"][key] for key, heading in TABLES.items()}
    tables["`[fog.light]`"] = {"$ref": "BakedLight"}
    parts = [part for heading, about in tables.items() for part in section(heading, about, schema["$defs"])]
    return "\n".join(filter(None, [INTRODUCTION, *parts]))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
