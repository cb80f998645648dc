"""Split a file into its JSON and its binary chunk, and see that it needs nothing that Tyndall lacks."""

import json
import struct

from tyndall.errors import InputError
from tyndall.formats.gltf.document import Document, Header, invalid, parse

EXTENSIONS = frozenset(
    {
        "EXT_mesh_gpu_instancing",
        "EXT_meshopt_compression",
        "EXT_texture_avif",
        "EXT_texture_webp",
        "KHR_draco_mesh_compression",
        "KHR_lights_punctual",
        "KHR_materials_clearcoat",
        "KHR_materials_emissive_strength",
        "KHR_materials_ior",
        "KHR_materials_specular",
        "KHR_materials_transmission",
        "KHR_materials_unlit",
        "KHR_materials_volume",
        "KHR_mesh_quantization",
        "KHR_meshopt_compression",
        "KHR_node_visibility",
        "KHR_texture_basisu",
        "KHR_texture_transform",
    }
)


def unpack(data: bytes, ignored: list[str]) -> tuple[Document, memoryview | None]:
    """The document, and a GLB's binary chunk. The content decides which kind of file it is, not the suffix."""
    chunks = _chunks(memoryview(data)) if data.startswith(b"glTF") else {b"JSON": memoryview(data)}
    try:
        tree = json.loads(str(chunks.get(b"JSON", b""), "utf-8-sig", "replace").rstrip("\0"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is cut off, or is not glTF (its JSON: {error}). Export or copy it again.") from None
    header = parse(Header, tree)
    if header.asset.version.split(".")[0] != "2":
        raise _wrong_version(header.asset.version)
    if lacking := sorted(set(header.extensions_required) - EXTENSIONS):
        raise InputError(f"it requires {', '.join(lacking)}, which Tyndall does not support. Export it without that.")
    ignored += [f"The extension {name} is not supported." for name in header.extensions_used if name not in EXTENSIONS]
    return parse(Document, tree), chunks.get(b"BIN\0")


def _chunks(data: memoryview) -> dict[bytes, memoryview]:
    version, length = struct.unpack_from("<II", data, 4) if len(data) >= 12 else (2, 12)
    if version != 2:
        raise _wrong_version(version)
    if length > len(data):
        raise InputError(f"it is cut off: it has {len(data):,} of its {length:,} bytes. Export or copy it again.")
    chunks: dict[bytes, memoryview] = {}
    start = 12
    while start + 8 <= length and len(chunks) < 2:
        size, kind = struct.unpack_from("<I4s", data, start)
        if start + 8 + size > length or kind in chunks:
            raise invalid(f"the chunk at byte {start} is repeated, or runs past the end of the file")
        chunks[kind] = data[start + 8 : start + 8 + size]
        start += 8 + size
    return chunks


def _wrong_version(version: object) -> InputError:
    return InputError(f"it is glTF version {version}, and Tyndall reads version 2. Export it as glTF 2.0.")
