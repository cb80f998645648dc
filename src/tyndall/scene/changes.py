"""Dotted keys such as `fog.0.density`, applied to a table."""

from collections.abc import Mapping
from typing import Any

from tyndall.errors import InputError
from tyndall.scene.table import Table


class _Opened(dict[str, Any]):
    """The stated keys of a table that is being changed."""

    def __init__(self, table: Table) -> None:
        super().__init__(table.stated())
        self.table = table


def changed(table: Table, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The table's keys with the changes made, yet to be validated. The tables that none touches stay as they are."""
    keys: dict[str, Any] = _Opened(table)
    for path, value in changes.items():
        try:
            keys = _with(keys, path.split("."), value)
        except LookupError as error:
            raise InputError(f"`{path}`: {error.args[0]}") from None
    return keys


def original(item: Any) -> Any:
    """The table that some changed keys came from; anything else as it is."""
    return item.table if isinstance(item, _Opened) else item


def _with(holder: Any, steps: list[str], value: Any) -> Any:
    """`holder` with `value` at the end of `steps`."""
    if not steps:
        return value
    if isinstance(holder, list | tuple):
        return _list_with(list(holder), steps, value)
    if isinstance(holder, Table):
        holder = _Opened(holder)
    elif not isinstance(holder, _Opened):
        if holder is None and steps[0].isdecimal():
            return _list_with([], steps, value)
        if not isinstance(holder, Mapping | None):
            raise LookupError(f"`{steps[0]}` is looked for in a plain value, which has no parts. Set it whole.")
        holder = dict(holder or {})
    key = steps[0]
    inner = holder.get(key)
    if isinstance(holder, _Opened):
        inner = holder.table.__dict__.get(key) if inner is None else inner
        _drop_alternatives(holder, key, value)
    holder[key] = _with(inner, steps[1:], value)
    misspelt = isinstance(holder, _Opened) and key not in holder.table.__dict__  # Left in, to be refused by name.
    if holder[key] is None and not misspelt:
        del holder[key]
    return holder


def _drop_alternatives(keys: _Opened, key: str, value: Any) -> None:
    for group in keys.table.alternatives:
        if key in group and value is not None:
            for other in group:
                keys.pop(other, None)


def _list_with(items: list[Any], steps: list[str], value: Any) -> list[Any]:
    if not steps[0].isdecimal():
        raise LookupError(f"a list needs a number, from 0, in front of `{steps[0]}`.")
    index = int(steps[0])
    if index > len(items):
        raise LookupError(f"the list has {len(items)}, numbered from 0. Set it whole, or add number {len(items)}.")
    item = _with(items[index] if index < len(items) else None, steps[1:], value)
    items[index : index + 1] = [] if item is None else [item]
    return items
