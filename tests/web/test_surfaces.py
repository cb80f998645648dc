"""The viewer's surfaces and sky, against the path tracer and closed forms. No light is baked."""

import numpy as np
import pytest

import tyndall
from support.gltf_files import Gltf, encoded
from tyndall.image.tone import developed, white_balance_matrix

PANE = 0.96 / 1.04
FLOOR = {"type": "rect", "size": 40, "material": "white"}
WHITE = {"white": {"type": "diffuse", "color": 1}}
SUN = {"type": "sun", "intensity": np.pi}
FROM_ABOVE = {"type": "orthographic", "position": (0, 1, 0), "look_at": (0, 0, 0), "up": (0, 0, -1)}


@pytest.fixture(autouse=True)
def no_bake(monkeypatch):
    monkeypatch.setattr("tyndall.bundle.building.bake_light", lambda *_, **__: None)


def scene_of(size=(16, 16), bounces=1, **tables):
    return tyndall.Scene(render={"size": size, "max_bounces": bounces, "exposure": 0}, **tables)


def drawn(scene):
    return np.asarray(tyndall.render(scene, method="realtime"), float)


def traced(scene, spp=16):
    return np.asarray(tyndall.render(scene, spp=spp), float)


def middles(picture, count):
    """The mean colour about the middle of each of a row of squares."""
    side = picture.shape[1] // count
    return picture.reshape(-1, count, side, 3)[2:-2, :, 2:-2].mean((0, 2))


def swatches(materials, height=0.0):
    """A row of 1 m squares that fills the picture of `FROM_ABOVE` with a `height` of 1."""
    return [
        {"type": "rect", "position": (number + 0.5 - len(materials) / 2, height, 0), "material": name}
        for number, name in enumerate(materials)
    ]


@pytest.mark.parametrize(("kelvin", "unlit"), [(None, 0.0), (3200, 0.3)])
def test_the_tone_curve_is_the_offline_one(pages, kelvin, unlit):
    nits = np.r_[10 ** np.random.default_rng(0).uniform(-2, 3, (200, 3)), [[0] * 3, [1e12, 0, 0]]].astype(np.float32)
    exposed_from_nits = 0.05 * white_balance_matrix(kelvin)
    shown = pages.open("shading/tone.ts").call(
        "develop", nits.tolist(), exposed_from_nits.ravel().tolist(), [unlit] * 3
    )
    many = np.tile(nits, (1024, 1, 1))
    offline = developed(many, 0.05, kelvin, np.full_like(many, unlit))
    # Only with dither does the mean of whole numbers come this close.
    assert shown.reshape(64, -1, 4)[..., :3].mean(0) == pytest.approx(offline.mean(0), abs=0.15)


def test_materials_scatter_as_they_do_offline():
    red = (0.8, 0.3, 0.1)
    materials = {
        "matte": {"type": "diffuse", "color": red, "emission": 0},
        "paint": {"type": "pbr", "color": red, "roughness": 0.5},
        "dull": {"type": "pbr", "color": 0.05, "roughness": 0.7, "ior": 2, "specular": 0.5},
        "metal": {"type": "pbr", "color": red, "metallic": 1, "roughness": 1},
        "half": {"type": "pbr", "color": red, "metallic": 0.5, "roughness": 0.35},
        "coated": {"type": "pbr", "color": red, "clearcoat": 1, "clearcoat_roughness": 0.4},
        "frosted": {"type": "glass", "color": red, "thin": True, "roughness": 0.6},
    }
    lights = [
        SUN | {"direction": (0.2, -0.5, 0.8)},
        {"type": "point", "position": (0, 2, 1), "intensity": 20},
        {"type": "spot", "position": (3, -3, -3), "look_at": (3, 0, 0), "intensity": 50},
    ]
    camera = FROM_ABOVE | {"position": (0, 1, 1.5), "height": 0.5}
    scene = scene_of((112, 8), camera=camera, materials=materials, objects=swatches(materials), lights=lights)
    assert middles(drawn(scene), 7) == pytest.approx(middles(traced(scene), 7), rel=0.02)


def test_textures_normal_maps_and_alpha_match_the_offline_ones(tmp_path):
    model = Gltf()
    flat = lambda *rgba: model.texture(encoded(np.full((4, 4, 4), rgba, np.uint8)))  # noqa: E731
    matte = {"metallicFactor": 0}
    model.painted(pbrMetallicRoughness=matte | {"baseColorTexture": {"index": flat(200, 120, 40, 255)}})
    model.painted(pbrMetallicRoughness=matte, normalTexture={"index": flat(190, 70, 220, 255)})
    model.painted(pbrMetallicRoughness={"metallicRoughnessTexture": {"index": flat(0, 150, 200, 255)}})
    holed = matte | {"baseColorTexture": {"index": flat(255, 255, 255, 100)}}
    model.painted(pbrMetallicRoughness=holed, alphaMode="MASK")
    model.painted(pbrMetallicRoughness=holed, alphaMode="BLEND")
    model.painted(pbrMetallicRoughness={"baseColorFactor": [0.2, 0.4, 0.6, 1]}, extensions={"KHR_materials_unlit": {}})
    for number, node in enumerate(model.tree["nodes"]):
        node["translation"] = [number, 0, 0]
    (tmp_path / "row.glb").write_bytes(model.glb())
    scene = scene_of(
        (48, 8),
        camera={"type": "orthographic", "position": (3, 0.5, 5), "look_at": (3, 0.5, 0), "height": 1},
        objects=[{"type": "mesh", "file": tmp_path / "row.glb"}],
        lights=[SUN | {"direction": (-0.5, 0.3, -1)}],
    )
    expected = middles(traced(scene, 64), 6)
    assert (expected.max(1) > 0.05).tolist() == [True, True, True, False, True, True]
    assert middles(drawn(scene), 6) == pytest.approx(expected, rel=0.03, abs=1e-3)


def test_emitters_show_both_sides_and_rect_lights_one():
    panel = {"type": "rect", "intensity": 7}
    scene = scene_of(
        (24, 8),
        camera=FROM_ABOVE | {"height": 1},
        materials={"glow": {"type": "diffuse", "color": 0, "emission": (1, 2, 3)}},
        objects=[{"type": "rect", "position": (-1, 0, 0), "direction": (0, -1, 0), "material": "glow"}],
        lights=[panel | {"direction": (0, 1, 0)}, panel | {"position": (1, 0, 0)}],
        sky={"color": 1},
    )
    assert middles(drawn(scene), 3) == pytest.approx(np.array([[1, 2, 3], [7, 7, 7], [0, 0, 0]]), abs=0.01)


def test_glass_tints_the_sun_and_the_view_but_blocks_neither():
    amber = np.array([1, 0.6, 0.2])
    glass = {"pane": {"type": "glass", "thin": True}, "amber": {"type": "glass", "thin": True, "color": amber}}
    slab = {"type": "box", "position": (1, 0.5, 0), "size": (1, 0.02, 1), "material": "solid"}
    scene = scene_of(
        (24, 8),
        camera=FROM_ABOVE | {"height": 1},
        materials=WHITE | glass | {"solid": {"type": "glass", "color": amber}},
        objects=[FLOOR, *swatches([*glass, "solid"], 0.5)[:2], slab],
        lights=[SUN],
    )
    once = PANE * np.array([[1, 1, 1], amber, amber])
    assert middles(drawn(scene), 3) == pytest.approx(once**2, rel=0.01)
    assert middles(drawn(scene.updated({"camera.position": (0, 0.2, 0)})), 3) == pytest.approx(once, rel=0.01)


def test_fog_dims_light_on_its_way_to_a_surface():
    ink = {"type": "box", "position": (0, 3, 0), "size": (9, 2, 9), "density": (0.1, 0.5, 1), "albedo": 0}
    lamp = {"type": "point", "position": (0, 3, 0), "intensity": 9 * np.pi}
    camera = FROM_ABOVE | {"height": 0.01}
    scene = scene_of(camera=camera, materials=WHITE, objects=[FLOOR], lights=[SUN, lamp], fog=[ink])
    density = np.array(ink["density"])
    assert drawn(scene).mean((0, 1)) == pytest.approx(np.exp(-2 * density) + np.exp(-density), rel=0.01)


def test_many_lamps_lose_little_to_culling():
    places = np.random.default_rng(0).uniform((-18, 0.5, -18), (18, 3, 18), (70, 3))
    lamps = [{"type": "point", "position": place, "intensity": 10} for place in places]
    picture = drawn(
        scene_of((36, 36), camera=FROM_ABOVE | {"height": 36}, materials=WHITE, objects=[FLOOR], lights=lamps)
    )
    z, x = np.mgrid[-17.5:18, -17.5:18]
    offsets = places - np.stack([x, 0 * x, z], -1)[:, :, None]
    expected = (10 / np.pi * places[:, 1] / np.linalg.norm(offsets, axis=-1) ** 3).sum(-1)
    assert np.mean(abs(picture[..., 0] / expected - 1)) < 0.03


@pytest.mark.parametrize("rows", [8, 128])
def test_a_sky_picture_lies_as_it_does_offline(rows):
    down, across = np.mgrid[0 : np.pi : rows * 1j, 0 : 2 * np.pi : 2 * rows * 1j]
    image = np.exp(np.stack([3 * np.sin(across), 2 * np.cos(across), 2 * down], -1)).astype(np.float32)
    scene = scene_of(
        (32, 32),
        camera={"position": (0, 0, 0), "look_at": (-1, 0.2, 0.3), "fov": 80},
        sky={"image": image, "intensity": 1e5, "rotation": (10, 40, 20)},
    )
    assert np.mean(abs(drawn(scene) / traced(scene) - 1)) < 0.015


def test_mirrors_and_glass_balls_show_the_scene():
    """Left of the camera is red and right is green. A mirror keeps them there, and a ball lens swaps them."""
    walls = {"red": {"type": "diffuse", "color": 0, "emission": (1, 0, 0)}}
    walls["green"] = {"type": "diffuse", "color": 0, "emission": (0, 1, 0)}
    cards = [
        {"type": "rect", "position": (x, 0, z), "direction": (0, 0, 1), "size": 20, "material": name}
        for x, name in zip((-10, 10), walls, strict=True)
        for z in (-9, 9)
    ]
    shiny = {"mirror": {"type": "mirror", "color": 0.8}, "glass": {"type": "glass"}}
    camera = {"position": (0, 0, 5), "look_at": (0, 0, 0), "fov": 10}
    for thing, left in [
        ({"type": "rect", "direction": (0, 0, 1), "size": 2, "material": "mirror"}, (0.8, 0, 0)),
        ({"type": "sphere", "radius": 2, "material": "mirror"}, (0.8, 0, 0)),
        ({"type": "sphere", "radius": 1, "material": "glass"}, (1 - PANE, PANE, 0)),
    ]:
        picture = drawn(scene_of((32, 32), 8, camera=camera, materials=walls | shiny, objects=[*cards, thing]))
        assert picture[16, 6] == pytest.approx(left, abs=0.03)
        assert picture[16, 25] == pytest.approx(np.array(left)[[1, 0, 2]], abs=0.03)
