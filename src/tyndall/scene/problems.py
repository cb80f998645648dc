"""Validation failures as one message that names the file, the key and the remedy."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tyndall.errors import InputError
from tyndall.spelling import suggestion

_MOST_TOLD = 5
_LISTS = ("objects", "lights", "fog", "views", "keyframes")
_SINGLE = ("camera", "render", "sky", "animation")
_TAGGED = ("objects", "lights", "fog", "materials")
_BOUNDS = {
    "greater_than": "above",
    "greater_than_equal": "at least",
    "less_than": "below",
    "less_than_equal": "at most",
}


class KeyProblem(ValueError):  # noqa: N818
    """Raised by a table's own checks, to blame one of its keys."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def explained(error: ValidationError, source: str) -> InputError:
    """`source` is the file or the class that the values were for, if there is one to name."""
    start = f"{source}: " if source else ""
    lines = list(dict.fromkeys(_line(details) for details in error.errors()))
    if len(lines) == 1:
        return InputError(start + lines[0])
    more = [f"... and {len(lines) - _MOST_TOLD} more."] if len(lines) > _MOST_TOLD else []
    return InputError("\n  ".join([f"{start}{len(lines)} problems:", *lines[:_MOST_TOLD], *more]))


def _line(details: ErrorDetails) -> str:
    steps = list(details["loc"])
    if len(steps) > 2 and steps[0] in _TAGGED:
        del steps[2]  # pydantic puts the table's type here.
    if steps and isinstance(steps[-1], int) and not (len(steps) == 2 and steps[0] in _LISTS):
        steps.pop()  # One number may have been spread over three; the message gives the value.
    if isinstance(cause := details.get("ctx", {}).get("error"), KeyProblem):
        steps.append(cause.key)
    key = ".".join(map(str, steps))
    return f"`{key}`: {reason(details, key)}" if key else reason(details, key)


def reason(details: ErrorDetails, key: str) -> str:
    kind, context, value = details["type"], details.get("ctx", {}), details["input"]
    shown = f"{value:g}" if isinstance(value, float) else f"{value!r:.60}"
    if kind == "value_error":
        return str(context["error"])
    if kind in _BOUNDS:
        return f"should be {_BOUNDS[kind]} {next(iter(context.values())):.10g}, not {shown}."
    if kind == "union_tag_invalid":
        return f"unknown `type` {context['tag']!r:.60}; {suggestion(context['tag'], _quoted(context['expected_tags']))}"
    if kind == "union_tag_not_found":
        return 'has no `type`. Add one, such as type = "' + _usual_type(key) + '".'
    if kind == "literal_error" and isinstance(value, str) and _quoted(context["expected"]):
        return f"cannot be {shown}; {suggestion(value, _quoted(context['expected']))}"
    if kind == "missing":
        return "is missing, and has no default. Add it."
    if kind == "tuple_type" and key in _LISTS:
        return f"should be a list of tables. In a file, start each one with [[{key}]], in double brackets."
    if kind in ("model_type", "model_attributes_type", "dict_type"):
        return f"should be a table of keys, not {shown}. {_usual_heading(key)}".strip()
    if kind == "string_type" and key.endswith("material"):
        return 'should be a name. From Python: Scene(materials={"ice": Glass()}, objects=[Box(material="ice")]).'
    if kind in ("float_parsing", "float_type"):
        return f"should be a number such as 0.5, not {shown}."
    return f"{details['msg'].removeprefix('Input ')}, not {shown}."


def _quoted(listing: str) -> list[str]:
    return listing.split("'")[1::2]


def _usual_type(key: str) -> str:
    return {"materials": "diffuse", "lights": "point"}.get(key.partition(".")[0], "box")


def _usual_heading(key: str) -> str:
    if key.startswith("materials"):
        return "In a file, start each material with [materials.NAME]."
    return f"In a file, start it with [{key}], in single brackets." if key in _SINGLE else ""
