"""Hashing what a scene holds, by content: the same in any process, and wherever its files lie."""

import dataclasses
import hashlib
import weakref
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import BaseModel

from tyndall.contents import gather
from tyndall.scene import Scene

_PLAIN = (str, bytes, int, float, bool, type(None))
_known: "weakref.WeakKeyDictionary[Any, bytes]" = weakref.WeakKeyDictionary()
_known_arrays: dict[int, bytes] = {}
_LARGE = 1 << 16


def digest(*things: Any) -> str:
    """Of numbers, text, arrays, tables, dataclasses and collections of them.

    Paths count for nothing, so give what was read from them. Frozen dataclasses that compare by identity, such as
    `Shapes`, are hashed once, and so are large arrays that they hold.
    """
    return _hashed(things, False).hex()[:32]


def scene_digest(scene: Scene) -> str:
    """Of a scene's keys and of all that its files hold."""
    contents = gather(scene)
    return digest(scene.camera, scene.render, contents.shapes, contents.lights, contents.volumes, contents.sky)


def is_lasting(thing: Any) -> bool:
    """Whether it is a frozen dataclass that compares by identity, so that what is made from it can be kept."""
    options = getattr(type(thing), "__dataclass_params__", None)
    return options is not None and options.frozen and not options.eq


def _hashed(thing: Any, frozen: bool) -> bytes:
    if isinstance(thing, np.generic):
        thing = thing.item()
    if isinstance(thing, _PLAIN):
        return _of_bytes(repr(thing).encode())
    if isinstance(thing, np.ndarray):
        return array_digest(thing) if frozen and thing.nbytes >= _LARGE else _of_array(thing)
    if isinstance(thing, tuple | list):
        return _of_bytes(b"[", *(_hashed(item, frozen) for item in thing))
    if isinstance(thing, Mapping):
        return _of_bytes(b"{", *sorted(_hashed(item, frozen) for item in thing.items()))
    if isinstance(thing, BaseModel):
        return _hashed((type(thing).__name__, dict(thing)), frozen)
    if dataclasses.is_dataclass(thing):
        return _of_dataclass(thing, frozen)
    if hasattr(thing, "__fspath__"):
        return _of_bytes(b"path")
    raise TypeError(f"a {type(thing).__name__} has no digest")


def _of_dataclass(thing: Any, frozen: bool) -> bytes:
    lasting = is_lasting(thing)
    if lasting and thing in _known:
        return _known[thing]
    values = [getattr(thing, field.name) for field in dataclasses.fields(thing)]
    hashed = _hashed((type(thing).__name__, values), frozen or lasting)
    if lasting:
        _known[thing] = hashed
    return hashed


def array_digest(array: np.ndarray[Any, Any]) -> bytes:
    """Of an array that never changes."""
    if id(array) not in _known_arrays:
        _known_arrays[id(array)] = _of_array(array)
        weakref.finalize(array, _known_arrays.pop, id(array), None)
    return _known_arrays[id(array)]


def _of_array(array: np.ndarray[Any, Any]) -> bytes:
    return _of_bytes(repr((array.dtype.str, array.shape)).encode(), np.ascontiguousarray(array).ravel().view(np.uint8))


def _of_bytes(*pieces: Any) -> bytes:
    hasher = hashlib.sha256()
    for piece in pieces:
        hasher.update(piece)
    return hasher.digest()
