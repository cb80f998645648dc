"""A bundle's files: named by their content, and packed so that one request brings many small things."""

import gzip
import hashlib
import struct
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from pydantic import BaseModel


class Files(dict[str, bytes]):
    def add(self, name: str, content: bytes) -> str:
        """Returns the name that it gets, which no other content has, so that a browser may keep it for ever."""
        path = PurePosixPath(name)
        name = f"data/{path.stem}-{hashlib.sha256(content).hexdigest()[:12]}{path.suffix}"
        self[name] = content
        return name

    def add_folder(self, name: str, contents: Mapping[str, bytes]) -> str:
        """Likewise for files that keep their names, and returns their folder's."""
        digest = hashlib.sha256()
        for file, content in sorted(contents.items()):
            digest.update(f"{file} {len(content)} ".encode() + content)
        folder = f"data/{name}-{digest.hexdigest()[:12]}/"
        self.update({folder + file: content for file, content in contents.items()})
        return folder


def pack(header: BaseModel, blocks: Sequence[bytes]) -> bytes:
    """One gzip stream of the number of blocks, their lengths and then the blocks, with the header's JSON last."""
    blocks = [*blocks, header.model_dump_json().encode()]
    lengths = struct.pack(f"<{len(blocks) + 1}I", len(blocks), *map(len, blocks))
    return gzip.compress(b"".join([lengths, *blocks]), compresslevel=6, mtime=0)
