"""Sending a scene's contents to workers, each large part only once.

A parcel is a small pickle, which names its assets: large arrays, and the `Shapes`. The scheduler holds each asset as a
task's result, so it reaches a worker once and outlives any of them. On a worker, what was one object on the client is
one object again, so whatever was built from it is reused.
"""

import dataclasses
import io
import pickle
import threading
import uuid
import warnings
import weakref
from collections import OrderedDict, deque
from typing import Any, NamedTuple

import numpy as np

from tyndall.contents.parts import Shapes
from tyndall.jobs.fingerprint import array_digest, is_lasting

_LARGE = 1 << 16
_BYTES_KEPT = 1 << 30
"""Of the assets of earlier parcels, which stay on the cluster in case they are wanted again."""

_names: "weakref.WeakKeyDictionary[Any, str]" = weakref.WeakKeyDictionary()
_packed_shapes: "weakref.WeakKeyDictionary[Shapes, tuple[bytes, dict[str, Any]]]" = weakref.WeakKeyDictionary()
_sent: dict[Any, OrderedDict[str, tuple[Any, int]]] = {}
_arrived: "weakref.WeakValueDictionary[str, Any]" = weakref.WeakValueDictionary()
_latest: deque[Any] = deque(maxlen=2)
_lock = threading.RLock()


class Parcel(NamedTuple):
    data: bytes
    assets: dict[str, Any]
    """Futures on the client, which Dask turns into their values on a worker."""


def send(client: Any, thing: Any) -> Parcel:
    with _lock, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        for closed in [other for other in _sent if other.status == "closed"]:
            del _sent[closed]
        (data, assets), sent = _pack(thing), _sent.setdefault(client, OrderedDict())
        for key, asset in assets.items():
            # Dask sends nothing for a key that this client still holds.
            sent[key] = client.submit(_itself, asset, key=key), memoryview(asset).nbytes
            sent.move_to_end(key)
        spare = sum(size for key, (_, size) in sent.items() if key not in assets)
        while spare > _BYTES_KEPT or len(sent) > len(assets) + 4096:
            spare -= sent.popitem(last=False)[1][1]
        return Parcel(data, {key: sent[key][0] for key in assets})


def receive(data: bytes, assets: dict[str, Any]) -> Any:
    with _lock:
        thing = _Unpacker(data, assets).load()
        _latest.append(thing)
        return thing


def _itself(asset: Any) -> Any:
    return asset


def _name_of(thing: Any) -> str:
    if thing not in _names:
        _names[thing] = f"tyndall-{type(thing).__name__.lower()}-{uuid.uuid4().hex}"
    return _names[thing]


def _pack(thing: Any) -> tuple[bytes, dict[str, Any]]:
    file = io.BytesIO()
    packer = _Packer(file, thing)
    packer.dump(thing)
    return file.getvalue(), packer.assets


class _Packer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, root: Any) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._root, self.assets = root, dict[str, Any]()

    def persistent_id(self, thing: Any) -> str | None:
        if isinstance(thing, np.ndarray) and thing.nbytes >= _LARGE:
            key = f"tyndall-array-{array_digest(thing).hex()[:32]}"
            self.assets[key] = thing
            return key
        if isinstance(thing, Shapes) and thing is not self._root:
            if thing not in _packed_shapes:
                _packed_shapes[thing] = _pack(thing)
            data, arrays = _packed_shapes[thing]
            self.assets |= arrays | {_name_of(thing): data}
            return _name_of(thing)
        return None

    def reducer_override(self, thing: Any) -> Any:
        if not is_lasting(thing):
            return NotImplemented
        fields = {field.name: getattr(thing, field.name) for field in dataclasses.fields(thing) if field.init}
        return _known_or_made, (_name_of(thing), type(thing), fields)


def _known_or_made(name: str, kind: type, fields: dict[str, Any]) -> Any:
    return _arrived.get(name) or _arrived.setdefault(name, kind(**fields))


class _Unpacker(pickle.Unpickler):
    def __init__(self, data: bytes, assets: dict[str, Any]) -> None:
        super().__init__(io.BytesIO(data))
        self._assets = assets

    def persistent_load(self, key: str) -> Any:
        asset = self._assets[key]
        return asset if isinstance(asset, np.ndarray) else _arrived.get(key) or _Unpacker(asset, self._assets).load()
