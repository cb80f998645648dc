"""Loads a scene again whenever its file, or a file that it uses, is saved."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tyndall.server.editions import Editor
from tyndall.server.problems import Problems
from tyndall.server.sliders import Desk
from tyndall.server.stamps import Stamps, stamps_of

_LOOK_EVERY = 0.1
"""Seconds. A scene has few files, and polling also works on network drives and with editors that save by renaming."""
_RETRY_EVERY = 20
"""Looks. A scene may be broken for want of a file that is yet to come."""


class Source(NamedTuple):
    file: Path
    load: Callable[[], Desk]
    stamps: Stamps
    """From before it was first loaded."""


async def watch(source: Source, editor: Editor, problems: Problems) -> None:
    loaded = last_seen = source.stamps
    looks_while_broken = 0
    while True:
        await asyncio.sleep(_LOOK_EVERY)
        used = (editor.edition.sources if editor.edition else {}) | source.stamps
        loaded = {file: loaded.get(file, stamp) for file, stamp in used.items()}
        seen = await asyncio.to_thread(stamps_of, used)
        is_settled, last_seen = seen == last_seen, seen
        looks_while_broken += looks_while_broken > 0
        if is_settled and (seen != loaded or looks_while_broken > _RETRY_EVERY):
            loaded, looks_while_broken = seen, 1
            with problems.catching("scene file"):
                editor.reload(await asyncio.to_thread(source.load))
                looks_while_broken = 0
