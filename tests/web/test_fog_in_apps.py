"""The library in someone's own three.js app, and the faults that users of other engines' fog report."""

from math import exp

import numpy as np
import pytest

from support.fog_stage import from_srgb, halo, linear, picture, shown
from support.pages import SOURCE

WHITE = (1, 1, 1)
INK = {"density": 0.1, "albedo": 0}
GLOW = INK | {"emission": 0.5}
WALL = {"shape": "plane", "size": (40, 40), "color": WHITE}
BEAMS = {
    "fog": {"density": 0.1},
    "things": [{"position": (0.3, 0.6, 0), "size": (0.6, 0.2, 0.6), "kind": "MeshLambertMaterial", "color": WHITE}],
    "lights": [{"type": "spot", "position": (0, 2, 0), "intensity": 200}],
}


@pytest.fixture(scope="module")
def page(pages):
    return pages.open("fog/app.ts")


def middle(image):
    return image[15:17, 15:17].mean((0, 1))


def call(page, name, setting, *extra):
    return picture(page.call(name, setting, *extra), setting)


def test_nothing_trails_a_moving_camera_light_or_caster(page):
    still = linear(page, **BEAMS)
    assert still.max() > 0.1
    np.testing.assert_allclose(call(page, "afterMoving", BEAMS), still, rtol=0.01, atol=1e-4)


def test_objects_and_lights_added_later_take_part(page):
    np.testing.assert_array_equal(call(page, "addedLater", BEAMS), linear(page, **BEAMS))


def test_a_resized_canvas_is_fogged_like_a_new_one(page):
    np.testing.assert_array_equal(call(page, "resized", BEAMS), shown(page, **BEAMS))


def test_the_picture_returns_after_the_context_is_lost(page):
    before, after = page.call("afterContextLoss", BEAMS)
    np.testing.assert_array_equal(after, before)


def test_dispose_frees_everything_and_restores_the_picture(page):
    before, during, after = page.call("disposal", BEAMS)
    assert during["live"] > before["live"] == after["live"]
    assert not after["hooked"]
    np.testing.assert_array_equal(after["pixels"], before["pixels"])


def test_the_apps_hooks_run_once_and_shape_the_depth(page):
    seen = page.call("hooked", {"fog": GLOW, "things": [WALL | {"color": (0, 0, 0)}]})
    assert seen["calls"] == {"compile": 1, "scene": 1, "object": 1}
    assert seen["kept"]
    assert seen["children"] == 1
    clear = exp(-0.7)
    assert middle(picture(seen["pixels"], {})) == pytest.approx(0.5 * (1 - clear) + np.array([0, clear, 0]), rel=0.01)


def test_fog_is_tone_mapped_alike_over_surfaces_and_the_background(page):
    half = {"shape": "plane", "size": (20, 40), "position": (10, 0, 0)}
    seen = from_srgb(call(page, "toneMapped", {"fog": GLOW | {"density": 5, "emission": 3}, "things": [half]}))
    assert seen == pytest.approx(3 / (1 + 3), rel=0.015)


@pytest.mark.parametrize("mapping", ["UVMapping", "EquirectangularReflectionMapping"])
def test_a_textured_background_is_fogged(page, mapping):
    seen = call(page, "overTexture", {"fog": INK | {"type": "box", "size": 4}}, mapping)
    assert middle(seen) == pytest.approx(exp(-0.4), rel=0.01)


def test_a_material_shared_with_a_clear_scene_is_clear_there(page):
    seen = [middle(picture(pixels, {}))[0] for pixels in page.call("sharedMaterial", {"fog": INK, "things": [WALL]})]
    assert seen == pytest.approx([exp(-0.5), 1, exp(-1)], rel=0.01)


def test_instances_sprites_points_and_custom_shaders_are_fogged(page):
    seen = call(page, "oddObjects", {"fog": INK, "height": 4})
    assert seen[16, [4, 12, 20, 28], 0] == pytest.approx(exp(-0.5), rel=0.02)


@pytest.mark.parametrize(
    ("material", "answer"),
    [
        ({"opacity": 0.5}, 0.5 * (exp(-0.2) + 0.5 * (1 - exp(-0.2))) + 0.5 * 0.5 * (1 - exp(-1.5))),
        ({"blending": 2}, exp(-0.2) + 0.5 * (1 - exp(-1.5))),
    ],
    ids=["blended", "added"],
)
def test_a_transparent_object_is_fogged_at_its_own_depth(page, material, answer):
    pane = WALL | {"position": (0, 0, 3), "material": material | {"transparent": True}}
    seen = linear(page, fog=GLOW, things=[pane, WALL | {"position": (0, 0, -10), "color": (0, 0, 0)}])
    assert middle(seen) == pytest.approx(answer, rel=0.01)


def test_fog_before_clear_glass_is_not_counted_twice(page):
    clear = {"transmission": 1, "roughness": 0, "ior": 1, "specularIntensity": 0}
    glass = WALL | {"kind": "MeshPhysicalMaterial", "material": clear}
    seen = linear(page, fog=GLOW, things=[glass, WALL | {"position": (0, 0, -5), "color": (0, 0, 0)}])
    assert middle(seen) == pytest.approx(0.5 * (1 - exp(-1)), rel=0.02)


def test_fog_dims_a_lamp_on_its_way_to_a_surface(page):
    lamp = {"type": "point", "position": (0, 0, 2), "intensity": 4 * np.pi}
    seen = linear(page, fov=1, fog=INK, things=[WALL | {"kind": "MeshLambertMaterial"}], lights=[lamp])
    assert middle(seen) == pytest.approx(exp(-0.7), rel=0.01)


@pytest.mark.parametrize("light", ["sun", "point", "spot"])
def test_no_light_comes_through_walls(page, light):
    room = {"size": (4, 4, 4), "material": {"side": 2}}
    setting = {"position": (0.3, 0.2, 0.1), "look_at": (2, 2, 2), "fov": 100, "fog": {"density": 0.1}}
    lights = [{"type": light, "position": (2.6, 3, 1.5), "intensity": 100}]
    assert (
        linear(page, **setting, things=[room], lights=lights).max()
        < 1e-4 * linear(page, **setting, lights=lights).mean()
    )


def test_window_glass_lets_the_sun_in(page):
    setting = {"fog": {"density": 0.05}, "lights": [{"type": "sun", "position": (0, 1, 0), "intensity": 10}]}
    glass = {"kind": "MeshPhysicalMaterial", "color": WHITE, "material": {"transmission": 1}}
    roof = {"size": (400, 0.02, 400), "position": (0, 3, 0)}
    open_air, glazed, roofed = (
        middle(linear(page, **setting, things=things)) for things in ([], [roof | glass], [roof])
    )
    assert (glazed > 0.85 * open_air).all()
    assert (roofed < 0.02 * open_air).all()


def test_a_dark_gradient_is_dithered_into_no_bands(page):
    setting = {"size": (96, 64), "fog": GLOW | {"type": "height", "emission": 0.003, "falloff": 0.5}, "fov": 50}
    exact = 255 * 12.92 * linear(page, **setting).mean((1, 2))
    dark = exact < 10
    assert np.ptp(exact[dark]) > 2
    assert np.abs(shown(page, **setting).mean((1, 2)) - exact)[dark].max() < 0.1


def test_a_lamp_close_by_does_not_flicker_as_the_camera_creeps(page):
    lamp = {"type": "point", "position": (0.05, 0, 0), "intensity": 1}
    for z in np.linspace(0.1, 0.3, 6):
        seen = linear(page, fov=0.1, position=(0, 0, z), lights=[lamp], fog={"density": 0.1, "albedo": 1})
        answer = halo(np.degrees(np.arctan2(0.05, z)), np.hypot(0.05, z), 0.1, 0.6)
        assert seen.mean() == pytest.approx(answer, rel=0.02)
        assert seen.std() < 0.02 * answer


@pytest.mark.parametrize("width", [0.3, 0.012], ids=["post", "wire"])
def test_no_halo_surrounds_an_edge_in_depth(page, width):
    """Columns are 8 pixels wide, and the wire is thinner than one."""
    quality = {"cell": 8, "columns": 1, "slices": 8, "steps": 32}
    post = {"shape": "plane", "size": (width, 9), "position": (0.013, 0, 4)}
    setting = {"size": (96, 96), "fov": 20, "things": [post, WALL | {"position": (0, 0, -15), "color": (0, 0, 0)}]}
    seen = linear(page, **setting, fog=GLOW, options={"quality": quality})[48, :, 0]
    covered = linear(page, **setting | {"things": [post]}, background=WHITE)[48, :, 0] == 0
    assert covered.any()
    assert seen == pytest.approx(0.5 * (1 - np.exp(np.where(covered, -0.1, -2))), abs=0.012)


def test_a_far_wire_is_fogged_beside_a_volume_that_has_only_light(page):
    quality = {"cell": 8, "columns": 1, "slices": 1, "steps": 32}
    wire = {"shape": "plane", "size": (0.5, 99), "position": (0.3, 0, -25)}
    fogs = [GLOW, {"type": "sphere", "position": (0, 50, 0), "density": 0, "light": {"ambient": 1}}]
    seen = linear(page, fov=20, fog=fogs, things=[wire], options={"technique": "froxel", "quality": quality})
    assert 0.35 < seen.min() < 0.49


@pytest.mark.parametrize("height", [None, 2], ids=["perspective", "orthographic"])
@pytest.mark.parametrize("renderer", [{}, {"logarithmicDepthBuffer": True}, {"reversedDepthBuffer": True}], ids=str)
def test_every_camera_and_depth_buffer_sees_the_same_fog(page, renderer, height):
    ball = GLOW | {"type": "sphere", "radius": 2, "density": 0.5}
    card = {"shape": "plane", "size": (2, 2), "position": (1, 0, 0)}
    setting = {"fov": 2, "height": height and 0.2, "renderer": renderer, "fog": ball, "things": [card]}
    assert linear(page, **setting)[16, [13, 18], 0] == pytest.approx(0.5 * (1 - np.exp([-2, -1])), rel=0.01)


def test_a_light_that_is_not_a_number_is_left_out(page):
    setting = BEAMS | {"things": []}
    np.testing.assert_allclose(call(page, "withBadLight", setting), linear(page, **setting), rtol=0.01)


def test_a_shader_that_meets_a_nan_loses_only_that_light(pages):
    page = pages.open("fog/app.ts", swaps=SOURCE)
    setting = BEAMS | {"things": [WALL], "options": {"technique": "froxel"}, "height": 1}
    assert call(page, "withBadAlbedo", setting) == pytest.approx(exp(-0.5), rel=0.01)


def test_a_point_hides_no_more_of_a_beam_than_it_covers(page):
    coarse = {"cell": 8, "columns": 1, "slices": 8, "steps": 32}
    setting = BEAMS | {"things": [], "size": (64, 64), "options": {"quality": coarse}}
    plain = linear(page, **setting)
    changed = np.abs(call(page, "withMote", setting) - plain).max(2) > 0.1 * plain[32, 32].max()
    assert 0 < changed[20:44, 20:44].sum() <= 4


@pytest.mark.parametrize("is_sorted", [True, False])
def test_the_fog_over_the_background_covers_nothing(page, is_sorted):
    setting = {"fog": INK, "things": [WALL], "height": 1, "background": (0, 0, 0)}
    assert call(page, "drawnFirst", setting, is_sorted) == pytest.approx(exp(-0.5), rel=0.01)


def test_a_fitted_volume_takes_a_new_kind_of_light(page):
    cloud = {"type": "sphere", "density": 0.5, "light": {"ambient": 0}}
    lights = [*BEAMS["lights"], {"type": "point", "position": (0, -1.5, 0), "intensity": 200}]
    setting = {"fog": cloud, "lights": lights}
    np.testing.assert_allclose(call(page, "withLastLightLate", setting), linear(page, **setting), rtol=0.01, atol=1e-4)


@pytest.mark.parametrize("intensity", [1e-6, 1e9])
def test_no_brightness_leaves_the_range_of_half_floats(page, intensity):
    lamp = {"type": "point", "position": (1, 0, 0), "intensity": intensity}
    setting = {"fov": 0.1, "renderer": {"precision": "mediump"}, "lights": [lamp], "fog": {"density": 0.1, "albedo": 1}}
    answer = intensity * halo(np.degrees(np.arctan2(1, 5)), np.hypot(1, 5), 0.1, 0.6)
    assert linear(page, **setting).mean() == pytest.approx(answer, rel=0.02)


def test_a_device_that_cannot_filter_blend_or_draw_32_bit_floats_sees_the_same(page):
    missing = "OES_texture_float_linear|EXT_float_blend|EXT_color_buffer_float"
    assert np.abs(call(page, "without", BEAMS, missing) - shown(page, **BEAMS)).max() <= 1


@pytest.mark.parametrize(
    ("renderer", "fog", "options", "words"),
    [
        ({"isWebGPURenderer": True}, {}, {}, "WebGPURenderer is not supported"),
        (None, {"densty": 1}, {}, "densty"),
        (None, {}, {"technique": "fast"}, "one of realtime"),
        (None, {}, {"quality": "best"}, "one of lowest"),
        (None, {}, {"qualty": "low"}, "qualty"),
    ],
)
def test_bad_input_is_refused_with_its_cause(page, renderer, fog, options, words):
    assert words in page.call("refusal", renderer, fog, options)


def test_the_oldest_supported_three_draws_the_same(pages, page):
    oldest = pages.open("fog/app.ts", swaps=("three=three-oldest",))
    assert oldest.call("revision") == "170"
    pane = WALL | {"position": (0, 0, 3), "material": {"transparent": True, "opacity": 0.1}}
    setting = BEAMS | {"things": [*BEAMS["things"], pane]}
    np.testing.assert_allclose(linear(oldest, **setting), linear(page, **setting), rtol=0.02, atol=1e-3)
    before, _, after = oldest.call("disposal", BEAMS)
    np.testing.assert_array_equal(after["pixels"], before["pixels"])


def test_fog_goes_on_where_a_clipping_plane_cuts_a_wall_away(page):
    things = [WALL | {"color": (0, 0, 0)}, WALL | {"position": (-30, 0, -5)}]
    seen = call(page, "clipped", {"fog": GLOW, "things": things, "fov": 2})
    assert seen[16, [8, 24], 0] == pytest.approx([0.5 * (1 - exp(-0.5)), 0.5], rel=0.01)


def test_a_mirror_shows_the_fog_along_the_folded_ray_once(page):
    behind = WALL | {"position": (0, 0, 8), "material": {"side": 2}}
    assert middle(call(page, "mirrored", {"fog": INK, "things": [behind]})) == pytest.approx(exp(-1.3), rel=0.02)


@pytest.mark.parametrize(
    ("milliseconds", "settled"),
    [
        ({"lowest": 2, "low": 4, "medium": 8, "high": 12}, "high"),
        ({"lowest": 8, "low": 15, "medium": 40, "high": 90}, "low"),
        ({"lowest": 33, "low": 33, "medium": 33, "high": 33, "fixed": 1}, "high"),
    ],
    ids=["fast", "slow", "capped-at-30"],
)
def test_the_governor_settles_on_the_best_step_that_holds_the_rate(page, milliseconds, settled):
    assert page.call("governed", milliseconds, 120)[60:].count(settled) >= 58
