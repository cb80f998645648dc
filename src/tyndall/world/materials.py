"""Materials as records. Every kind is a setting of the one layered model in `optics`."""

from typing import Annotated

from tyndall.formats import model
from tyndall.jit import Array, Record, Vec
from tyndall.world.textures import Texture, texture_record

DIFFUSE, MIRROR, LAYERED = range(3)
OPAQUE, MASK, BLEND = range(3)
NONE = -1

SHARP_ROUGHNESS = 0.03
"""Anything smoother is a perfect polish: its lobe would be a twentieth of a degree wide."""

COLOR, METALLIC_ROUGHNESS, NORMAL, EMISSION, TRANSMISSION, SPECULAR, SPECULAR_COLOR, COAT, COAT_ROUGHNESS = range(9)
_SRGB_SLOTS = (COLOR, EMISSION, SPECULAR_COLOR)


class Material(Record):
    """The fields mean what they do in `formats.model.Material`."""

    color: Vec
    emission: Vec
    kind: int
    alpha_mode: int
    unlit: bool
    textured: bool
    see_through: bool
    """Whether a shadow ray may pass."""
    thin: bool
    alpha: float
    alpha_cutoff: float
    specular_color: Vec
    metallic: float
    roughness: float
    ior: float
    specular: float
    transmission: float
    coat: float
    coat_roughness: float
    normal_scale: float
    textures: Annotated[Array[int], 9]


def material_record(material: model.Material, textures: list[Texture]) -> Material:
    """Its textures are added to the list."""
    slots = []
    for slot, texture in enumerate(_textures(material)):
        slots.append(len(textures) if texture else NONE)
        textures += [texture_record(texture, slot in _SRGB_SLOTS)] if texture else []
    glass, pbr = material.kind == "glass", material.kind == "pbr"
    transmission = 1.0 if glass else material.transmission * pbr
    return Material(
        color=Vec.of(material.color),
        emission=Vec.of(material.emission),
        kind=DIFFUSE if material.unlit else {"diffuse": DIFFUSE, "mirror": MIRROR}.get(material.kind, LAYERED),
        alpha_mode={"opaque": OPAQUE, "mask": MASK, "blend": BLEND}[material.alpha_mode],
        unlit=material.unlit,
        textured=max(slots) != NONE,
        see_through=material.alpha_mode != "opaque" or (transmission > 0 and material.thin),
        thin=not is_solid(material),
        alpha=material.alpha,
        alpha_cutoff=material.alpha_cutoff,
        specular_color=Vec.of(material.specular_color),
        metallic=material.metallic * pbr,
        roughness=material.roughness,
        ior=material.ior,
        specular=material.specular,
        transmission=transmission,
        coat=material.clearcoat * pbr,
        coat_roughness=material.clearcoat_roughness,
        normal_scale=material.normal_scale,
        textures=slots,
    )


def is_solid(material: model.Material) -> bool:
    return not material.thin and (material.kind == "glass" or (material.kind == "pbr" and material.transmission > 0))


def may_be_sharp(material: model.Material) -> bool:
    """Whether it can reflect or refract in a single direction, and so cast caustics."""
    if material.kind in ("diffuse", "mirror") or material.unlit:
        return material.kind == "mirror"
    base = _smoothest(material.roughness, material.metallic_roughness_texture)
    coat = _smoothest(material.clearcoat_roughness, material.clearcoat_roughness_texture) if material.clearcoat else 1
    return min(base, coat) <= SHARP_ROUGHNESS * 1.001 or (is_solid(material) and material.ior == 1)


def _smoothest(roughness: float, texture: model.Texture | None) -> float:
    return roughness * (int(texture.pixels[..., 1].min()) / 255 if texture else 1)


def _textures(material: model.Material) -> tuple[model.Texture | None, ...]:
    """In the order of the slots."""
    return (
        material.color_texture,
        material.metallic_roughness_texture,
        material.normal_texture,
        material.emission_texture,
        material.transmission_texture,
        material.specular_texture,
        material.specular_color_texture,
        material.clearcoat_texture,
        material.clearcoat_roughness_texture,
    )
