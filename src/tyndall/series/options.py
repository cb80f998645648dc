"""The keywords of `render`, checked once for a whole series."""

import dataclasses
from typing import Any

from tyndall.errors import InputError
from tyndall.jobs.options import check_choice
from tyndall.jobs.request import Request


def checked_options(options: dict[str, Any]) -> Request:
    for name in options:
        check_choice("option", name, tuple(field.name for field in dataclasses.fields(Request)))
    if options.get("checkpoint"):
        raise InputError("`checkpoint` names the file of one render. Leave it out: each keeps its own in the cache.")
    return Request(**options).checked()
