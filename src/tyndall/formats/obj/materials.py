"""What an MTL material means physically. MTL describes Phong shading, and each exporter bends it in its own way."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from PIL import Image

from tyndall.formats.model import Material, Rgb, Texture
from tyndall.formats.textures import Pixels

MAPS = ("map_kd", "map_ks", "map_ke", "map_d", "map_pr", "map_pm", "norm", "map_bump")
_BLENDER_MAPS = {"map_pr": "map_ns", "map_pm": "map_refl"}
_KEYS = {"kd", "ks", "ke", "ns", "ni", "d", "tr", "tf", "illum", "pr", "pm", "pc", "pcr", "-bm"}
_AMBIENT_KEYS = {"ka", "map_ka", "sharpness"}
"""These stand in for light that is traced, so nothing is lost without them."""
_WHITE, _BLACK = (1.0, 1.0, 1.0), (0.0, 0.0, 0.0)


@dataclass
class Definition:
    """One `newmtl` block. Keywords are in lower case."""

    name: str
    folder: Path
    from_blender: bool
    values: dict[str, list[float]] = field(default_factory=dict)
    map_lines: dict[str, str] = field(default_factory=dict)
    maps: dict[str, Texture] = field(default_factory=dict)
    """Those of `map_lines` that were loaded."""

    def reads(self, keyword: str) -> bool:
        """Whether a map of this kind is used."""
        return keyword in MAPS or (self.from_blender and keyword in _BLENDER_MAPS.values())

    def number(self, keyword: str, default: float, most: float = 1.0) -> float:
        """A value's first number, held between 0 and `most`."""
        return min(max((self.values.get(keyword) or [default])[0], 0.0), most)

    def color(self, keyword: str, default: Rgb, most: float = 1.0) -> Rgb:
        """One number stands for grey."""
        red, green, blue = (min(max(part, 0.0), most) for part in ((self.values.get(keyword) or [*default]) * 3)[:3])
        return red, green, blue

    def pbr_map(self, keyword: str) -> Texture | None:
        """A roughness or metalness map, under its own keyword or the one that Blender borrows for it."""
        return self.maps.get(keyword) or self.maps.get(_BLENDER_MAPS[keyword])


def to_material(mtl: Definition, ignored: list[str]) -> Material:
    """The nearest physical material."""
    unused = {key for key, numbers in mtl.values.items() if not numbers or (key not in _KEYS and any(numbers))}
    unused |= {key for key in mtl.map_lines if not mtl.reads(key)}
    ignored += [f"The MTL statement `{key[:20]}` is not used." for key in sorted(unused - _AMBIENT_KEYS)]
    glow = mtl.color("ke", _BLACK, 1e30)
    if "map_ke" in mtl.map_lines:
        glow = _BLACK if "map_ke" not in mtl.maps else glow if any(glow) else _WHITE
    return replace(
        _scattering(mtl),
        emission=glow,
        emission_texture=mtl.maps.get("map_ke"),
        normal_texture=_normal_map(mtl, ignored),
        normal_scale=mtl.number("-bm", 1.0, 100.0),
    )


def _scattering(mtl: Definition) -> Material:
    """`illum` 3, 5 and 8 ask for traced reflections, 6 and 7 for refraction too, and 4 and 9 for thin glass."""
    model, ior = round(mtl.number("illum", 2, 10)), mtl.number("ni", 1.5, 10)
    diffuse, specular = max(mtl.color("kd", _BLACK)), max(mtl.color("ks", _BLACK))
    painted = "map_kd" in mtl.map_lines or "map_d" in mtl.map_lines
    if model in (3, 5, 8) and specular > 2 * diffuse and not painted and not mtl.from_blender:
        return Material(mtl.name, "mirror", mtl.color("ks", _WHITE))
    # Blender writes 6 for any see-through metal, and Maya writes 4, with an index of 1, for everything.
    refracts = model in (6, 7) and not mtl.from_blender
    if not painted and (refracts or (model in (4, 9) and ior > 1 and diffuse < 0.1 and not mtl.from_blender)):
        return Material(mtl.name, "glass", _glass_tint(mtl), ior=ior if ior > 1 else 1.5, thin=not refracts)
    surface = _glossy(mtl, model, _matte(mtl))
    if mtl.from_blender:
        surface = replace(surface, ior=max(ior, 1.0), transmission=mtl.number("tf", 0) if "pr" in mtl.values else 0.0)
    opacity = _opacity(mtl, model, ior)
    if "map_d" in mtl.maps:
        cut_out = _with_alpha(surface.color_texture, mtl.maps["map_d"])
        return replace(surface, color_texture=cut_out, alpha=opacity or 1.0, alpha_mode="blend")
    if opacity < 1 and model in (4, 9) and ior > 1 and not mtl.from_blender:
        return replace(surface, kind="pbr", ior=ior, transmission=1 - opacity)
    return replace(surface, alpha=opacity, alpha_mode="blend") if opacity < 1 else surface


def _matte(mtl: Definition) -> Material:
    color = mtl.color("kd", _BLACK if "map_kd" in mtl.map_lines else (0.8, 0.8, 0.8))
    if "map_kd" in mtl.map_lines and (not any(color) or mtl.from_blender):
        # Maya writes a black `Kd` beside a map, and Blender one that the map replaces.
        color = _WHITE if "map_kd" in mtl.maps else Material().color
    return Material(mtl.name, color=color, color_texture=mtl.maps.get("map_kd"))


def _glossy(mtl: Definition, model: int, matte: Material) -> Material:
    rough_map, metal_map = mtl.pbr_map("map_pr"), mtl.pbr_map("map_pm")
    is_pbr = bool(rough_map or metal_map or mtl.values.keys() & {"pr", "pm", "pc"})
    highlight = mtl.color("ks", (0.5, 0.5, 0.5) if is_pbr or "map_ks" in mtl.maps else _BLACK)
    # Blender keeps metalness in `Ka`, and says so with `illum`.
    metallic = mtl.number("pm", mtl.number("ka", 1) if mtl.from_blender and model in (3, 6) else 0)
    if not (is_pbr or metallic) and (model < 2 or not any(highlight)):
        return matte
    exponent = mtl.number("ns", 10, 1e6)
    # A Phong lobe of exponent n is as wide as a microfacet lobe with alpha² = 2 / (n + 2).
    roughness = max(1 - math.sqrt(exponent / 1000), 0) if mtl.from_blender else (2 / (exponent + 2)) ** 0.25
    red, green, blue = (part / (max(highlight) or 1) for part in highlight)
    return replace(
        matte,
        kind="pbr",
        metallic=1.0 if metal_map else metallic,
        roughness=1.0 if rough_map else mtl.number("pr", roughness),
        specular=min(2 * max(highlight), 1.0),
        specular_color=(red, green, blue),
        clearcoat=mtl.number("pc", 0),
        clearcoat_roughness=mtl.number("pcr", 0),
        metallic_roughness_texture=_packed(rough_map, metal_map),
        specular_color_texture=mtl.maps.get("map_ks"),
    )


def _opacity(mtl: Definition, model: int, ior: float) -> float:
    if mtl.values.get("d"):
        return mtl.number("d", 1)
    if mtl.values.get("tr"):
        # Some exporters mean opacity by `Tr`, and nobody means a surface to vanish.
        return 1 - mtl.number("tr", 0) or 1.0
    # Maya's `Tf` is an opacity.
    return max(mtl.color("tf", _WHITE)) or 1.0 if model == 4 and ior == 1 else 1.0


def _glass_tint(mtl: Definition) -> Rgb:
    """Exporters differ on whether a grey `Tf` is what passes or what does not, so only a coloured one tints."""
    tint = mtl.color("tf", _WHITE)
    return tint if max(tint) > min(tint) else _WHITE


def _normal_map(mtl: Definition, ignored: list[str]) -> Texture | None:
    """`bump` should be a height, but often holds normals, which are blue on average."""
    if "norm" in mtl.maps or "map_bump" not in mtl.maps:
        return mtl.maps.get("norm")
    red, green, blue, _ = mtl.maps["map_bump"].pixels[::4, ::4].mean(axis=(0, 1))
    if blue > 1.3 * max(red, green):
        return mtl.maps["map_bump"]
    ignored.append("Bump maps that hold heights are not used. Bake them into normal maps.")
    return None


def _with_alpha(color: Texture | None, mask: Texture) -> Texture:
    """A mask is its image's alpha if that varies, and otherwise its grey level."""
    has_alpha = mask.pixels[..., 3].min() < 255
    if color and color.pixels is mask.pixels:
        return color
    base = color or replace(mask, pixels=np.full((1, 1, 4), 255, np.uint8))
    return replace(base, pixels=_merged(base.pixels, {3: mask.pixels[..., 3 if has_alpha else 1]}))


def _packed(roughness: Texture | None, metalness: Texture | None) -> Texture | None:
    """glTF keeps roughness in green and metalness in blue."""
    planes = {channel: each.pixels[..., channel] for channel, each in ((1, roughness), (2, metalness)) if each}
    either = roughness or metalness
    return replace(either, pixels=_merged(np.full((1, 1, 4), 255, np.uint8), planes)) if either else None


def _merged(base: Pixels, planes: dict[int, Pixels]) -> Pixels:
    """`base` with some channels replaced, at the size of the largest."""
    height, width = max((image.shape[:2] for image in (base, *planes.values())), key=math.prod)
    channels = [Image.fromarray(planes.get(channel, base[..., channel])) for channel in range(4)]
    return np.stack([np.asarray(each.resize((width, height), Image.Resampling.BILINEAR)) for each in channels], -1)
