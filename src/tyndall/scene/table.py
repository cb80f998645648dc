"""What every table of a scene has in common."""

from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from tyndall.scene.problems import KeyProblem, explained
from tyndall.spelling import suggestion

_OTHER_WORDS = {
    "target": "look_at",
    "location": "position",
    "center": "position",
    "centre": "position",
    "translation": "position",
    "strength": "intensity",
    "power": "intensity",
    "samples": "spp",
    "resolution": "size",
    "path": "file",
    "g": "anisotropy",
    "volumes": "fog",
    "world": "sky",
    "environment": "sky",
}
"""What other programs call our keys."""


class Table(BaseModel):
    """A frozen, validated and hashable set of keys. Arrays and trimesh objects in it compare by identity."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, arbitrary_types_allowed=True, defer_build=True
    )

    alternatives: ClassVar[tuple[tuple[str, ...], ...]] = ()
    """Groups of keys that say one thing in different ways, so that at most one of each may be given."""

    if not TYPE_CHECKING:

        def __init__(self, /, **keys):
            try:
                super().__init__(**keys)
            except ValidationError as error:
                raise explained(error, type(self).__name__) from None

        # Tables inside a table are then validated directly, and their errors keep the whole path.
        __init__.__pydantic_base_init__ = True

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, keys: Any) -> Any:
        if not isinstance(keys, dict):
            return keys
        for key in keys:
            if key not in cls.model_fields:
                word = _OTHER_WORDS[key] if _OTHER_WORDS.get(key) in cls.model_fields else str(key)
                raise KeyProblem(str(key), f"unknown key; {suggestion(word, cls.model_fields)}")
        for group in cls.alternatives:
            if len(rivals := [key for key in group if keys.get(key) is not None]) > 1:
                raise KeyProblem(rivals[1], f"cannot be given together with `{rivals[0]}`. Keep one of them.")
        return {key: value for key, value in keys.items() if value is not None}

    def stated(self) -> dict[str, Any]:
        """The keys that were given, rather than left to their defaults, after the `type` that picks this class."""
        fields = type(self).model_fields
        keys = [key for key in fields if key in self.model_fields_set or (key == "type" and self._is_tagged())]
        return {key: self.__dict__[key] for key in sorted(keys, key=lambda key: key != "type")}

    def _is_tagged(self) -> bool:
        return len(getattr(type(self).model_fields["type"].annotation, "__args__", ())) == 1

    def _identity(self) -> Hashable:
        return tuple(value if isinstance(value, _PLAIN) else _stand_in(value) for value in self.__dict__.values())

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is type(self) and self._identity() == other._identity())

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return [(key, value) for key, value in self.stated().items() if key != "type" or not self._is_tagged()]


_PLAIN = (tuple, float, str, int, type(None), Path, Table)


def _stand_in(value: object) -> Hashable:
    return frozenset(value.items()) if isinstance(value, Mapping) else id(value)
