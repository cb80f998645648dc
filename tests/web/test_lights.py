"""The library's light table and shadow atlas, asked about single points and checked against geometry."""

import numpy as np
import pytest

ILLUMINANCE = "tyIlluminance(light, p, toLight, reach)"
SHADOW = "tyShadow(light, p, n)"
SUN = {"light": "DirectionalLight", "position": [0, 10, 0]}
ABOVE = {
    "sun": SUN,
    "spot": {"light": "SpotLight", "position": [0, 10, 0]},
    "wide spot": {"light": "SpotLight", "position": [0, 10, 0], "set": {"angle": 1.5}},
    "point": {"light": "PointLight", "position": [0, 10, 0]},
}
TILE = {"shape": "Box", "size": [1, 0.1, 1], "position": [0, 1, 0]}


@pytest.fixture(scope="module")
def page(pages):
    page = pages.open("lights/page.ts")
    yield page
    page.close()


def ask(page, expression, points, vectors=0.0, lights=0, fitted=False):
    points = np.atleast_2d(points)
    rows = np.c_[points, np.broadcast_to(lights, len(points)), np.broadcast_to(vectors, points.shape)]
    return page.call("ask", expression, rows.tolist(), fitted).reshape(-1, 4)[:, :3]


def lit(page, *points):
    return ask(page, SHADOW, points)[:, 0].round(3).tolist()


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.mark.parametrize("fitted", [False, True])
def test_lights_fall_off_as_three_and_gltf_state(page, fitted):
    spot = {"light": "SpotLight", "look_at": [0, 0, -1]}
    cone = {"angle": 0.6, "penumbra": 0.5}
    page.call("build", [
        {"light": "PointLight", "color": [1, 0.5, 0], "set": {"intensity": 100}},
        {"light": "PointLight", "set": {"distance": 4, "decay": 1}},
        spot | {"set": cone},
        spot | {"set": cone | {"userData": {"falloff": "gltf"}}},
        SUN | {"set": {"intensity": 7}},
    ])  # fmt: skip
    point = 2 * np.array([np.sin(0.5), 0, -np.cos(0.5)])
    inside = (np.cos(0.5) - np.cos(0.6)) / (np.cos(0.3) - np.cos(0.6))
    got = ask(page, ILLUMINANCE, [point] * 5, lights=np.arange(5), fitted=fitted)
    assert got[0] == pytest.approx([25, 12.5, 0], rel=1e-4)
    expected = [(1 - 0.5**4) ** 2 / 2, inside**2 * (3 - 2 * inside) / 4, inside**2 / 4, 7]
    assert got[1:, 0] == pytest.approx(expected, rel=2e-3)


def test_a_ray_is_clipped_to_where_the_light_reaches(page):
    page.call("build", [
        {"light": "SpotLight", "look_at": [1, 2, 0], "set": {"angle": angle, "distance": 5}} for angle in (0.3, 1.5)
    ])  # fmt: skip
    random = np.random.default_rng(0)
    origins, directions = random.normal(0, 2, (400, 3)), unit(random.normal(size=(400, 3)))
    spans = ask(page, "vec3(tyClipToLight(light, p, n, vec2(0, 8)), 0)", origins, directions, np.arange(400) % 2)
    along = np.linspace(0, 8, 4001)
    points = origins[:, None] + directions[:, None] * along[:, None]
    edge = np.cos(np.tile([0.3, 1.5], 200))[:, None]
    reached = (unit(points) @ unit(np.array([1, 2, 0])) > edge) & (np.linalg.norm(points, axis=-1) < 5)
    clipped = (along > spans[:, :1]) & (along < spans[:, 1:2])
    assert reached.any(1).sum() > 100
    assert (reached != clipped).sum(1).max() <= 2


def test_hidden_dark_and_broken_lights_are_left_out(page):
    point = {"light": "PointLight"}
    spoilt = [{"visible": False}, {"intensity": 0}, {"intensity": "NaN"}]
    page.call("build", [point, point | {"layer": 3}, *(point | {"set": keys} for keys in spoilt)])
    assert page.call("update")["count"] == 1


def test_ambient_and_hemisphere_lights_are_radiance(page):
    sky = {"light": "HemisphereLight", "position": [0, 5, 0], "color": [3, 3, 3]}
    page.call("build", [{"light": "AmbientLight", "set": {"intensity": 2}}, sky])
    got = ask(page, "tyAmbient(n)", np.zeros((3, 3)), [[0, 1, 0], [0, -1, 0], [0, 0, 0]])
    assert got[:, 0] == pytest.approx(np.array([5, 3, 4]) / np.pi)


def test_the_environment_lights_fog_too(page):
    page.call("build", [SUN])
    page.call("surround", [4, 2, 1], 10)
    up, down, mean = ask(page, "tyAmbient(n)", np.zeros((3, 3)), [[0, 1, 0], [0, -1, 0], [0, 0, 0]])
    assert mean == pytest.approx([20, 10, 5], rel=0.05)
    assert up[0] > 35
    assert down[0] < 5


@pytest.mark.parametrize("kind", ABOVE)
def test_a_shadow_follows_its_caster_in_the_same_frame(page, kind):
    page.call("build", [ABOVE[kind], TILE])
    assert lit(page, [0, 0, 0], [2, 0, 0], [0, 2, 0]) == [0, 1, 1]
    page.call("move", 1, [2, 1, 0])
    assert lit(page, [0, 0, 0], [2, 0, 0]) == [1, 0]


@pytest.mark.parametrize("keys", [{"instances": [[0, 0, 0], [-2, 0, 0]]}, {"skinned": True}])
def test_instances_and_skins_cast_where_they_are(page, keys):
    page.call("build", [SUN, TILE | keys])
    assert lit(page, [0, 0, 0], [2, 0, 0], [-2, 0, 0]) == [0, 1, "skinned" in keys]
    page.call("move", 1, [2, 0, 0])
    assert lit(page, [0, 0, 0], [2, 0, 0]) == [1, 0]


def test_only_what_three_would_shadow_is_shadowed(page):
    unseen = [
        {"set": {"castShadow": False}},
        {"set": {"visible": False}},
        {"layer": 2},
        {"material": {"visible": False}},
    ]
    page.call("build", [SUN, *(TILE | keys for keys in unseen)])
    assert lit(page, [0, 0, 0]) == [1]
    page.call("build", [SUN | {"set": {"castShadow": False}}, TILE])
    assert lit(page, [0, 0, 0]) == [1]


def test_holes_in_a_texture_let_light_through(page):
    leaf = {"shape": "Plane", "size": [2, 2], "map": [255] * 7 + [0], "material": {"alphaTest": 0.5}}
    page.call("build", [SUN | {"position": [0, 0, 10]}, leaf])
    assert lit(page, [-0.5, 0, -1], [0.5, 0, -1]) == [0, 1]


@pytest.mark.parametrize(("degrees", "face"), [(0, 0.04), (60, 0.0892)])
def test_a_pane_tints_and_dims_what_lies_behind_it(page, degrees, face):
    pane = {"shape": "Plane", "size": [4, 4], "color": [1, 0.5, 0.1], "material": {"transmission": 1}}
    toward = np.array([np.sin(np.radians(degrees)), 0, np.cos(np.radians(degrees))])
    page.call("build", [SUN | {"position": toward.tolist()}, pane])
    behind, before = ask(page, SHADOW, [-toward, toward])
    assert behind == pytest.approx(np.array([1, 0.5, 0.1]) * (1 - face) / (1 + face), rel=0.005)
    assert before == pytest.approx(1)


def walls(thickness=0):
    return [
        {"shape": "Box", "size": (4 + 2 * thickness - (4 + thickness) * abs(axis)).tolist()}
        | {"position": ((2 + thickness / 2) * axis).tolist()}
        for axis in np.r_[np.eye(3), -np.eye(3)]
    ]


def on_walls(random):
    """Points on the inside of those walls, most of them close to an edge, and the normals there."""
    points = np.sign(random.normal(size=(2000, 3))) * (2 - 2 * random.random((2000, 3)) ** 8 - 1e-5)
    faces = np.eye(3)[random.integers(3, size=2000)]
    return np.where(faces, 2 * np.sign(points), points), -faces * np.sign(points)


@pytest.mark.parametrize("fitted", [False, True])
@pytest.mark.parametrize("kind", ["sun", "spot", "point"])
def test_no_light_enters_a_sealed_room(page, kind, fitted):
    """Walls of 5 cm let none in, even at a corner. With no thickness, only texels on the outline are in doubt."""
    points, normals = on_walls(np.random.default_rng(1))
    facing = ((np.array([4, 8, 3]) - points * (kind != "sun")) * normals).sum(1) > 0
    light = ABOVE[kind] | {"position": [4, 8, 3]}
    page.call("build", [light, *walls(0.05)], {}, 2048, 1024)
    assert ask(page, SHADOW, points[facing], normals[facing], fitted=fitted).max() < 0.02
    page.call("build", [light, *walls()], {}, 2048, 1024)
    facing &= np.sort(abs(points))[:, 1] < 1.95
    assert ask(page, SHADOW, points[facing], normals[facing], fitted=fitted).max() < 0.02
    assert ask(page, SHADOW, np.random.default_rng(2).uniform(-2, 2, (2000, 3))).mean() < 1e-3


@pytest.mark.parametrize("fitted", [False, True])
def test_a_lamp_in_the_room_lights_every_wall_without_acne(page, fitted):
    page.call("build", [{"light": "PointLight", "position": [1.2, -1.5, 0.3]}, *walls()])
    random = np.random.default_rng(3)
    faces, points = np.eye(3)[random.integers(3, size=2000)], random.uniform(-1.6, 1.6, (2000, 3))
    normals = -faces * np.sign(points)
    assert ask(page, SHADOW, np.where(faces, 2 * np.sign(points), points), normals, fitted=fitted).min() > 0.98


def test_a_caster_with_corners_level_with_the_lamp_is_not_lost(page):
    page.call("build", [{"light": "PointLight"}, {"shape": "Box", "size": [4, 0.1, 4], "position": [2, -1, 2]}])
    assert lit(page, [6, -2, 1], [6, -2, 5], [1, -2, 6], [-6, -2, 1]) == [0, 0, 0, 1]


def test_a_torch_is_shadowed_by_a_finger_in_front_of_it(page):
    finger = {"shape": "Box", "size": [0.01, 0.1, 0.01], "position": [0, 0, -0.03]}
    page.call("build", [{"light": "SpotLight", "look_at": [0, 0, -1]}, finger])
    assert lit(page, [0, 0, -0.02], [0, 0, -0.04], [0, 0, -500], [0.03, 0, -0.1]) == [1, 0, 0, 1]


def test_sun_shadows_are_sharp_about_the_viewer_in_a_wide_scene(page):
    ground = {"shape": "Box", "size": [2000, 1, 2000], "position": [0, -0.5, 0]}
    page.call("build", [SUN, ground, TILE | {"position": [700, 1, 0], "size": [0.2, 0.1, 4]}], {}, 2048, 512)
    page.call("move", None, [703, 2, 0])
    got = ask(page, SHADOW, [[700 + x, 0, 0] for x in (-0.16, -0.04, 0.04, 0.16)], [0, 1, 0])
    assert got[:, 0] == pytest.approx([1, 0, 0, 1], abs=0.01)


def test_64_shadowed_lights_fit_the_smallest_device(page):
    kinds = ["PointLight", "SpotLight"] * 32
    lamps = [{"light": kind, "position": [10 * n, 2, 0], "look_at": [10 * n, 0, 0]} for n, kind in enumerate(kinds)]
    tiles = TILE | {"instances": [[10 * n, 0, 0] for n in range(64)]}
    page.call("build", [*lamps[:63], SUN, tiles], {}, 2048, 1024)
    state = page.call("update")
    assert state["count"] == 64
    assert max(state["atlas"]) <= 2048
    under = np.c_[10 * np.arange(64), np.zeros((64, 2))]
    assert ask(page, SHADOW, under[:63], lights=np.arange(63)).max() == 0
    assert ask(page, SHADOW, under + np.array([2, 0, 0]), lights=np.arange(64)).min() == 1
    assert ask(page, SHADOW, under[0], lights=63).max() < 0.5


def test_only_the_tiles_that_show_a_change_are_drawn_again(page):
    far = {"light": "SpotLight", "position": [50, 10, 0], "look_at": [50, 0, 0], "set": {"angle": 0.3}}
    page.call("build", [ABOVE["spot"], far, TILE])
    assert page.call("update")["tiles"] == 2
    assert page.call("update")["tiles"] == 0
    page.call("move", 2, [1, 1, 0])
    assert page.call("update")["tiles"] == 1


@pytest.mark.parametrize("option", ["logarithmicDepthBuffer", "reversedDepthBuffer"])
def test_shadows_hold_with_any_depth_buffer(page, option):
    page.call("build", [SUN, ABOVE["point"], TILE, TILE | {"position": [0, -3, 0]}], {option: True})
    points = [[0, 0, 0], [2, 0, 0], [0, 2, 0]] * 2
    assert ask(page, SHADOW, points, lights=[0, 0, 0, 1, 1, 1])[:, 0].tolist() == [0, 1, 1] * 2


def test_shadows_come_back_with_a_lost_context(page):
    page.call("build", [SUN, TILE], {"alpha": True})
    assert lit(page, [0, 0, 0], [2, 0, 0]) == [0, 1]
    page.call("loseContext")
    assert lit(page, [0, 0, 0], [2, 0, 0]) == [0, 1]


def test_disposal_frees_everything(page):
    page.call("build", [SUN, TILE], {"stencil": True})
    during, after = page.call("leftAfterDisposal")
    assert during > 0
    assert after == 0


def test_the_oldest_three_draws_the_same_shadows(pages):
    page = pages.open("lights/page.ts", swaps=("three=three-oldest",))
    pane = TILE | {"position": [-2, 1, 0], "material": {"transparent": True, "opacity": 0.5}}
    page.call("build", [ABOVE["point"], TILE | {"skinned": True}, pane])
    assert lit(page, [0, 0, 0], [2, 0, 0], [-2.2, 0, 0]) == [0, 1, 0.25]
