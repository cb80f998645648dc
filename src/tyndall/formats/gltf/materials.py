"""glTF's materials and their textures."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal
from urllib.parse import unquote

from tyndall.formats.gltf import document as gltf
from tyndall.formats.gltf.document import pick
from tyndall.formats.gltf.storage import Storage, embedded
from tyndall.formats.model import Material, Rgb, Texture, Wrap
from tyndall.formats.textures import Encoded, Pixels, decode_all, read_texture

_WRAPS: dict[int, Wrap] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_ALPHA_MODES: dict[str, Literal["opaque", "mask", "blend"]] = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}
_NEAREST = 9728
_HIGHEST_IOR = 1000.0


def read_materials(storage: Storage, indices: Iterable[int], ignored: list[str]) -> dict[int, Material]:
    """The materials with these indices. Only the images that they show are decoded."""
    document = storage.document
    sources = {index: pick(document.materials, index, "materials") for index in indices}
    uses = {index: _texture_uses(source, ignored) for index, source in sources.items()}
    shown = {use.index: _image_of(document, use.index, ignored) for slots in uses.values() for use in slots.values()}
    wanted = sorted({image for image in shown.values() if image is not None})
    images = decode_all({image: _encoded(storage, image, ignored) for image in wanted}, ignored)
    pixels = {texture: images[image] for texture, image in shown.items() if image is not None and image in images}
    materials = {}
    for index, source in sources.items():
        textures: dict[str, Any] = {
            slot: _texture(document, use, pixels[use.index]) for slot, use in uses[index].items() if use.index in pixels
        }
        material = replace(_untextured(source, index), **textures)
        # The factor of a lost emission texture is usually white, and would light up the whole surface.
        lost_glow = source.emissive_texture is not None and material.emission_texture is None
        materials[index] = replace(material, emission=(0.0, 0.0, 0.0)) if lost_glow else material
    return materials


def _untextured(source: gltf.Material, index: int) -> Material:
    base = source.pbr_metallic_roughness
    flat = Material(
        name=source.name or f"material {index}",
        color=base.base_color_factor[:3],
        alpha=base.base_color_factor[3],
        alpha_mode=_ALPHA_MODES[source.alpha_mode],
        alpha_cutoff=source.alpha_cutoff,
    )
    if source.unlit is not None:
        return replace(flat, unlit=True)
    red, green, blue = (min(part * source.emissive_strength, 1e30) for part in source.emissive_factor)
    solid = source.transmission.transmission_factor > 0 and source.volume.thickness_factor > 0
    return replace(
        flat,
        kind="pbr",
        metallic=base.metallic_factor,
        roughness=base.roughness_factor,
        # KHR_materials_ior writes an infinite index as 0.
        ior=min(max(source.ior, 1.0), _HIGHEST_IOR) if source.ior > 0 else _HIGHEST_IOR,
        specular=source.specular.specular_factor,
        specular_color=source.specular.specular_color_factor,
        transmission=source.transmission.transmission_factor,
        thin=not solid,
        absorption=_absorption(source.volume) if solid else (0.0, 0.0, 0.0),
        clearcoat=source.clearcoat.clearcoat_factor,
        clearcoat_roughness=source.clearcoat.clearcoat_roughness_factor,
        emission=(red, green, blue),
        normal_scale=source.normal_texture.scale if source.normal_texture else 1.0,
    )


def _absorption(volume: gltf.Volume) -> Rgb:
    """Beer's law, solved for the coefficient that leaves `attenuation_color` after `attenuation_distance`."""
    distance = max(volume.attenuation_distance or math.inf, 1e-9)
    red, green, blue = (math.log(1 / max(part, 1e-30)) / distance for part in volume.attenuation_color)
    return red, green, blue


def _texture_uses(source: gltf.Material, ignored: list[str]) -> dict[str, gltf.TextureUse]:
    """By the field of `Material` that each one fills."""
    slots = {"color_texture": source.pbr_metallic_roughness.base_color_texture}
    if source.unlit is None:
        slots |= {
            "metallic_roughness_texture": source.pbr_metallic_roughness.metallic_roughness_texture,
            "normal_texture": source.normal_texture,
            "emission_texture": source.emissive_texture,
            "transmission_texture": source.transmission.transmission_texture,
            "specular_texture": source.specular.specular_texture,
            "specular_color_texture": source.specular.specular_color_texture,
            "clearcoat_texture": source.clearcoat.clearcoat_texture,
            "clearcoat_roughness_texture": source.clearcoat.clearcoat_roughness_texture,
        }
    if source.occlusion_texture:
        ignored.append("Occlusion textures are not used: shadows are traced from the geometry.")
    if source.clearcoat.clearcoat_normal_texture:
        ignored.append("A clear coat's own normal map is not used.")
    return {slot: use for slot, use in slots.items() if use}


def _image_of(document: gltf.Document, index: int, ignored: list[str]) -> int | None:
    """KTX2 comes last, since it is the lossiest and needs an extra."""
    texture = pick(document.textures, index, "textures")
    for image in (texture.webp, texture.source, texture.avif, texture.basisu):
        if image is not None:
            return image
    ignored.append("Textures with no image that Tyndall reads are left out.")
    return None


def _encoded(storage: Storage, index: int, ignored: list[str]) -> Encoded | None:
    image = pick(storage.document.images, index, "images")
    name = image.name or f"images.{index}"
    if image.buffer_view is not None:
        return Encoded(name, bytes(storage.view(image.buffer_view)))
    if image.uri is None:
        return read_texture(name, None, ignored)
    if image.uri.startswith("data:"):
        return Encoded(name, embedded(image.uri))
    return read_texture(unquote(image.uri), storage.find(image.uri), ignored)


def _texture(document: gltf.Document, use: gltf.TextureUse, pixels: Pixels) -> Texture:
    # Blender writes -1 for a mesh with no UV map.
    texture = Texture(pixels, uv_set=max(use.tex_coord, 0))
    if (index := document.textures[use.index].sampler) is not None:
        sampler = pick(document.samplers, index, "samplers")
        wrap = (_WRAPS[sampler.wrap_s], _WRAPS[sampler.wrap_t])
        texture = replace(texture, wrap=wrap, nearest=sampler.mag_filter == _NEAREST)
    if moved := use.transform:
        cos, sin = math.cos(moved.rotation), math.sin(moved.rotation)
        (across, down), (left, top) = moved.scale, moved.offset
        texture = replace(
            texture,
            transform=(cos * across, sin * down, left, -sin * across, cos * down, top),
            uv_set=texture.uv_set if moved.tex_coord is None else moved.tex_coord,
        )
    return texture
