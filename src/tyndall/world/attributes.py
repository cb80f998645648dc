"""What varies across a triangle: vertex attributes and textures."""

from typing import NamedTuple

from tyndall.jit import Quad, Vec, device, outlined
from tyndall.optics.vectors import cross, dot, length, turn, turn_transposed, unit
from tyndall.world import materials
from tyndall.world.geometry import NOTHING, Geometry, Part, Vertices
from tyndall.world.materials import MASK, NONE, OPAQUE, Material
from tyndall.world.textures import look_up, transformed


class Spot(NamedTuple):
    """A place on a part: a triangle, and the weights of its second and third corner."""

    part: Part
    triangle: int
    second: float
    third: float


@device
def _corners(vertices: Vertices, triangle: int) -> tuple[int, int, int]:
    return vertices.triangles[3 * triangle], vertices.triangles[3 * triangle + 1], vertices.triangles[3 * triangle + 2]


@device
def _blend(spot: Spot, a: Quad, b: Quad, c: Quad) -> Quad:
    return a + (b - a) * spot.second + (c - a) * spot.third


@device
def _blend_vectors(spot: Spot, a: Vec, b: Vec, c: Vec) -> Vec:
    return _blend(spot, Quad(a.x, a.y, a.z, 0.0), Quad(b.x, b.y, b.z, 0.0), Quad(c.x, c.y, c.z, 0.0))


@device
def _corner_uv(vertices: Vertices, uv_set: int, vertex: int) -> Quad:
    if uv_set >= vertices.uv_sets:
        return Quad(0.0, 0.0, 1.0, 0.0)
    at = 2 * (uv_set * vertices.count + vertex)
    return Quad(vertices.uvs[at], vertices.uvs[at + 1], 1.0, 0.0)


@device
def _corner_uvs(vertices: Vertices, uv_set: int, triangle: int) -> tuple[Quad, Quad, Quad]:
    a, b, c = _corners(vertices, triangle)
    return _corner_uv(vertices, uv_set, a), _corner_uv(vertices, uv_set, b), _corner_uv(vertices, uv_set, c)


@outlined
def _textured(geometry: Geometry, spot: Spot, number: int) -> Quad:
    texture = geometry.textures[number]
    a, b, c = _corner_uvs(geometry.vertices[spot.part.vertices], texture.uv_set, spot.triangle)
    return look_up(texture, _blend(spot, a, b, c))


@device
def texel(geometry: Geometry, spot: Spot, material: Material, slot: int) -> Quad:
    """Ones, where there is no such texture."""
    if material.textures[slot] == NONE or spot.part.vertices == NOTHING:
        return Quad(1.0)
    return _textured(geometry, spot, material.textures[slot])


@device
def color_and_coverage(geometry: Geometry, spot: Spot, material: Material) -> tuple[Vec, float]:
    factor = texel(geometry, spot, material, materials.COLOR)
    if spot.part.vertices != NOTHING and geometry.vertices[spot.part.vertices].has_colors:
        vertices = geometry.vertices[spot.part.vertices]
        a, b, c = _corners(vertices, spot.triangle)
        factor *= _blend(spot, vertices.colors[a], vertices.colors[b], vertices.colors[c])
    coverage = 1.0 if material.alpha_mode == OPAQUE else min(max(material.alpha * factor.w, 0.0), 1.0)
    if material.alpha_mode == MASK:
        coverage = 1.0 if coverage >= material.alpha_cutoff else 0.0
    return material.color * factor, coverage


@outlined
def emission_at(geometry: Geometry, spot: Spot) -> Vec:
    material = geometry.materials[spot.part.material]
    emission = material.emission * texel(geometry, spot, material, materials.EMISSION)
    if material.alpha_mode == OPAQUE:
        return emission
    _, coverage = color_and_coverage(geometry, spot, material)
    return emission * coverage


@device
def smooth_normal(geometry: Geometry, spot: Spot, face: Vec) -> Vec:
    """On the side that the file calls outside. `face` is the normal that the corners' order gives in world space."""
    vertices = geometry.vertices[spot.part.vertices]
    if vertices.has_normals:
        a, b, c = _corners(vertices, spot.triangle)
        blended = _blend_vectors(spot, vertices.normals[a], vertices.normals[b], vertices.normals[c])
        normal = turn_transposed(spot.part.local_from_world, blended)
        if dot(normal, normal) > 1e-30:
            return unit(normal)
    return face * spot.part.handedness


@outlined
def mapped_normal(geometry: Geometry, spot: Spot, material: Material, normal: Vec, side_b: Vec, side_c: Vec) -> Vec:
    """The sides run from the triangle's first corner to the other two, in world space."""
    vertices, texture = geometry.vertices[spot.part.vertices], geometry.textures[material.textures[materials.NORMAL]]
    if vertices.has_tangents:
        a, b, c = _corners(vertices, spot.triangle)
        stored = _blend(spot, vertices.tangents[a], vertices.tangents[b], vertices.tangents[c])
        rightward, handedness = turn(spot.part.world_from_local, stored), stored.w * spot.part.handedness
    else:
        uv_a, uv_b, uv_c = _corner_uvs(vertices, texture.uv_set, spot.triangle)
        to_b, to_c = transformed(texture, uv_b - uv_a), transformed(texture, uv_c - uv_a)
        area = to_b.x * to_c.y - to_b.y * to_c.x
        rightward = (side_b * to_c.y - side_c * to_b.y) / area
        # A normal map's green points up the picture, and v runs down it.
        handedness = dot(cross(normal, rightward), side_b * to_c.x - side_c * to_b.x) / area
    rightward = unit(rightward - normal * dot(normal, rightward))
    upward = cross(normal, rightward) * (1.0 if handedness >= 0.0 else -1.0)
    lean = _textured(geometry, spot, material.textures[materials.NORMAL]) * 2.0 - 1.0
    bent = (rightward * lean.x + upward * lean.y) * material.normal_scale + normal * lean.z
    return unit(bent) if length(bent) > 1e-6 else normal  # Collapsed UVs give NaN, which fails the test too.
