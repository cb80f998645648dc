"""From a ray's hit to the `Point` there."""

from typing import NamedTuple

from tyndall.jit import Vec, device, greatest, maximum, minimum, outlined, sqrt, where
from tyndall.optics.point import AIR, Point
from tyndall.optics.vectors import BLACK, WHITE, Ray, along, dot, into, place, turn, turn_transposed, unit
from tyndall.world import materials
from tyndall.world.attributes import Spot, color_and_coverage, emission_at, mapped_normal, smooth_normal, texel
from tyndall.world.geometry import BALL, MESH, NOTHING, Geometry, Hit, Part, block_of, part_of, shape_of
from tyndall.world.materials import DIFFUSE, LAYERED, NONE, OPAQUE, SHARP_ROUGHNESS, Material
from tyndall.world.solids import Interior, index_of_refraction, medium, medium_beyond
from tyndall.world.triangles import corner, corner_weights, face_normal

ROUNDING = 6e-7
"""A bound on the error of a surface's position, relative to the size of its coordinates."""


class Identity(NamedTuple):
    """What a path needs to know of a surface beside how it scatters."""

    lamp: int
    solid: int
    unlit: Vec


@device
def clearance(normal: Vec, magnitude: Vec) -> float:
    """Only the error along the normal counts, so a level floor stays exact however wide it is."""
    return ROUNDING * dot(abs(normal), magnitude) + 1e-9 * greatest(magnitude) + 1e-12


@device
def spot_of(geometry: Geometry, hit: Hit, ray: Ray) -> Spot:
    """For a hit on a mesh."""
    block, lane = block_of(geometry, hit), hit.slot & 7
    own = ray if hit.instance == NOTHING else into(geometry.instances[hit.instance].local_from_world, ray)
    second, third = corner_weights(block, lane, along(own, hit.distance))
    return Spot(part_of(geometry, hit), block.triangles[lane], second, third)


@device
def describe(geometry: Geometry, ray: Ray, hit: Hit, interior: Interior, point: Point) -> Identity:
    """Fill in the point."""
    point.in_fog, point.finished, point.lamp_reach, point.emission = False, False, 0.0, BLACK
    point.medium = point.far_medium = medium(interior)
    shape = shape_of(geometry, hit)
    if shape == MESH:
        spot = _on_triangle(geometry, ray, hit, point)
    elif shape == BALL:
        spot = Spot(part_of(geometry, hit), 0, 0.0, 0.0)
        _on_ball(spot.part, along(ray, hit.distance), ray.direction, point)
    else:
        panel = geometry.instances[hit.instance]
        normal = unit(turn_transposed(panel.local_from_world, Vec(0.0, 0.0, 1.0)))
        _settle(point, along(ray, hit.distance), normal, ray.direction, abs(along(ray, hit.distance)))
        point.matte = BLACK
        return Identity(panel.index, AIR, BLACK)

    part = spot.part
    material = geometry.materials[part.material]
    color, coverage = color_and_coverage(geometry, spot, material)
    if part.solid != AIR:
        point.far_medium = medium_beyond(interior, part.solid)
    point.matte = where(material.unlit, BLACK, color)
    if material.kind != DIFFUSE or coverage < 1.0:
        _finish(geometry, spot, material, coverage, point)
    lamp = NOTHING
    if part.first_lamp != NOTHING:
        lamp, point.emission = part.first_lamp + spot.triangle, emission_at(geometry, spot)
    return Identity(lamp, part.solid, where(material.unlit, color * coverage, BLACK))


@device
def _settle(point: Point, position: Vec, normal: Vec, direction: Vec, magnitude: Vec) -> None:
    point.position, point.clearance = position, clearance(normal, magnitude)
    point.normal = point.shading = where(dot(normal, direction) > 0.0, -normal, normal)


@device
def _on_ball(part: Part, near: Vec, direction: Vec, point: Point) -> None:
    placed = part.world_from_local
    own = unit(turn(part.local_from_world, near - placed.origin))
    magnitude = abs(placed.origin) + 2.0 * (abs(placed.x) + abs(placed.y) + abs(placed.z))
    _settle(point, place(placed, own), unit(turn_transposed(part.local_from_world, own)), direction, magnitude)


@device
def _on_triangle(geometry: Geometry, ray: Ray, hit: Hit, point: Point) -> Spot:
    block, lane, part = block_of(geometry, hit), hit.slot & 7, part_of(geometry, hit)
    a, b, c, face = corner(block, lane, 0), corner(block, lane, 1), corner(block, lane, 2), face_normal(block, lane)
    magnitude = maximum(maximum(abs(a), abs(b)), abs(c))
    if hit.instance != NOTHING:
        placed = part.world_from_local
        magnitude = abs(placed.x) * magnitude.x + abs(placed.y) * magnitude.y + abs(placed.z) * magnitude.z
        magnitude = abs(placed.origin) + 3.0 * magnitude
        a, b, c = place(placed, a), place(placed, b), place(placed, c)
        face = unit(turn_transposed(part.local_from_world, face)) * part.handedness
    # Back onto the plane, since a long ray's error would be far more than the triangle's own.
    near = along(ray, hit.distance)
    _settle(point, near - face * dot(near - a, face), face, ray.direction, magnitude)

    material, vertices = geometry.materials[part.material], geometry.vertices[part.vertices]
    if not (material.textured or vertices.has_normals or vertices.has_colors):
        return Spot(part, block.triangles[lane], 0.0, 0.0)
    spot = spot_of(geometry, hit, ray)
    shading = smooth_normal(geometry, spot, face)
    facing = where(dot(shading, point.normal) < 0.0, -1.0, 1.0)
    if material.textures[materials.NORMAL] != NONE:
        shading = mapped_normal(geometry, spot, material, shading, b - a, c - a)
    if dot(shading, point.normal) * facing > 0.02:
        point.shading = shading * facing
    return spot


@device
def _alpha(roughness: float) -> float:
    return where(roughness < SHARP_ROUGHNESS, 0.0, roughness * roughness)


@outlined
def _finish(geometry: Geometry, spot: Spot, material: Material, coverage: float, point: Point) -> None:
    """The layers of a mirror, of a partly transparent matte surface, or of glTF's metallic-roughness model."""
    finish, color = point.finish, point.matte
    point.finished, finish.albedos, finish.coverage, finish.thin = True, geometry.albedos, coverage, material.thin
    finish.eta = material.ior
    if material.kind != LAYERED:
        finish.head_on = finish.grazing = finish.rebounding = where(material.kind == DIFFUSE, BLACK, color)
        finish.alpha = finish.base_head_on = finish.base_grazing = finish.glass = finish.coat = 0.0
        point.matte = color - finish.head_on
        return
    packed = texel(geometry, spot, material, materials.METALLIC_ROUGHNESS)
    metal, finish.alpha = material.metallic * packed.z, _alpha(material.roughness * packed.y)
    finish.glass = (1.0 - metal) * material.transmission * texel(geometry, spot, material, materials.TRANSMISSION).x
    opaque = max(1.0 - metal - finish.glass, 0.0)
    specular = material.specular * texel(geometry, spot, material, materials.SPECULAR).w
    contrast = (material.ior - 1.0) / (material.ior + 1.0)
    hue = material.specular_color * texel(geometry, spot, material, materials.SPECULAR_COLOR)
    head_on = minimum(hue * (contrast * contrast), 1.0) * specular
    finish.head_on, finish.grazing = head_on * opaque + color * metal, Vec(specular * opaque + metal)
    finish.rebounding = WHITE + (color - WHITE) * metal
    finish.base_head_on, finish.base_grazing, point.matte = greatest(head_on), specular, color * opaque
    finish.coat = material.coat * texel(geometry, spot, material, materials.COAT).x
    finish.coat_alpha = _alpha(material.coat_roughness * texel(geometry, spot, material, materials.COAT_ROUGHNESS).y)
    finish.tint = color
    if not material.thin:
        finish.eta = index_of_refraction(geometry, point.far_medium) / index_of_refraction(geometry, point.medium)
        # Light takes the colour once on its way through: half of it at each face.
        finish.tint = WHITE if point.far_medium == point.medium else sqrt(color)
        if abs(finish.eta - 1.0) < 1e-4:
            finish.alpha = 0.0


@outlined
def is_cut_away(geometry: Geometry, hit: Hit, ray: Ray) -> bool:
    """Whether a hit on a mesh falls in a hole that its alpha makes."""
    material = geometry.materials[part_of(geometry, hit).material]
    if material.alpha_mode == OPAQUE:
        return False
    _, coverage = color_and_coverage(geometry, spot_of(geometry, hit, ray), material)
    return coverage == 0.0
