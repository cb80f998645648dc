"""Passes and camera matrices, against geometry and closed forms."""

import numpy as np
import OpenEXR
import pytest

import tyndall
from support.pictures import shot
from support.rooms import BULB, HAZE, PANEL, room, wall
from tyndall.jobs.progressive import Progressive

FOG = {"type": "uniform", "density": [0.1, 0.2, 0.3]}
RED = {"red": {"type": "diffuse", "color": [0.8, 0.2, 0.1]}}


def facing_a_wall(fog=FOG, **camera):
    """It is 5 m away, and fills the middle of the picture."""
    tables = {"objects": [wall([0, 0, -5], [0, 0, 1], 4, "red")], "materials": RED, "fog": [fog]}
    return shot([0, 0, 0], [0, 0, -1], size=(30, 20), camera={"fov": 90} | camera, lights=[BULB], **tables)


@pytest.mark.parametrize("camera", [{}, {"aperture": 2, "focus_distance": 1}], ids=["pinhole", "blurred"])
def test_a_wall_in_even_fog(camera):
    passes = tyndall.render(facing_a_wall(**camera), spp=1, passes="all").passes
    x, y = np.meshgrid((np.arange(30) - 14.5) / 10, (np.arange(20) - 9.5) / 10)
    seen = np.maximum(abs(x), abs(y)) < 0.4
    distance = np.where(seen, 5 * np.sqrt(1 + x**2 + y**2), np.inf)
    np.testing.assert_allclose(passes["depth"], np.where(seen, 5, np.inf), rtol=1e-6)
    np.testing.assert_allclose(passes["distance"], distance, rtol=1e-6)
    np.testing.assert_allclose(passes["normal"], seen[..., None] * [0, 0, 1], atol=1e-6)
    np.testing.assert_allclose(passes["albedo"], seen[..., None] * [0.8, 0.2, 0.1], rtol=1e-6)
    np.testing.assert_allclose(passes["transmittance"], np.exp(-distance[..., None] * FOG["density"]), atol=1e-5)
    assert {values.dtype for values in passes.values()} == {np.dtype(np.float32)}


def test_a_grids_transmittance():
    ramp = np.broadcast_to(np.linspace(0, 1, 8), (2, 2, 8))
    grid = {"type": "grid", "values": ramp, "size": [9, 9, 2], "position": [0, 0, -2], "density": 1}
    passes = tyndall.render(facing_a_wall(grid, fov=1), spp=1, passes=["transmittance"]).passes
    np.testing.assert_allclose(passes["transmittance"], np.exp(-1), rtol=1e-3)


@pytest.mark.parametrize("method", ["path", "whitted"])
def test_the_picture_is_the_clear_one_dimmed_plus_the_fogs_light(method):
    """Koschmieder's law. The fog only glows, and the wall only emits."""
    scene = facing_a_wall(FOG | {"albedo": 0, "emission": 2}, fov=1)
    scene = scene.updated({"lights": [], "materials.red.color": 0, "materials.red.emission": 7})
    frame = tyndall.render(scene, spp=16, method=method, passes=["fog", "clear"])
    through = np.exp(-5 * np.array(FOG["density"]))
    np.testing.assert_allclose(frame.passes["clear"], 7, rtol=1e-5)
    np.testing.assert_allclose(frame.passes["fog"].mean((0, 1)), 2 * (1 - through), rtol=0.01)
    np.testing.assert_allclose((frame.pixels - frame.passes["fog"]).mean((0, 1)), 7 * through, rtol=0.01)


@pytest.mark.parametrize("method", ["path", "whitted", "forward"])
def test_before_black_walls_all_light_is_the_fogs_even_a_caustic(method):
    spot = {"type": "spot", "position": [0, 3, -3], "direction": [0, -1, 0], "outer_angle": 10, "intensity": 100}
    ball = {"type": "sphere", "position": [0, 2, -3], "radius": 0.5, "material": "glass"}
    changes = {"materials.red.color": 0, "materials.glass": {"type": "glass"}, "objects.1": ball, "lights": [spot]}
    scene = facing_a_wall(fov=30).updated(changes)
    frame = tyndall.render(scene, spp=4, method=method, passes=["fog"])
    assert frame.pixels.any() or method == "whitted"
    np.testing.assert_allclose(frame.passes["fog"], frame.pixels, rtol=1e-4, atol=1e-7)
    np.testing.assert_array_equal(frame, tyndall.render(scene, spp=4, method=method))


def test_clear_is_the_scene_without_fog_at_the_foggy_exposure():
    scene = room(lights=[BULB, PANEL], fog=[HAZE | {"density": 2, "albedo": 0.2}])
    frame, bare = tyndall.render(scene, spp=4, passes=["clear"]), tyndall.render(scene.updated({"fog": []}), spp=4)
    np.testing.assert_array_equal(frame.passes["clear"], bare)
    assert frame.clear.ev100 == frame.ev100 != bare.ev100
    np.testing.assert_array_equal(frame.clear.display(denoise=False), bare.display(denoise=False, exposure=frame.ev100))


@pytest.mark.parametrize(
    "lens", [{"fov": 40}, {"fov": 40, "shift": [0.1, -0.2]}, {"type": "orthographic", "height": 3}]
)
def test_depth_and_the_matrices_put_each_pixel_back_on_its_surface(lens):
    centre = np.array([100, 2, -30])
    ball = {"type": "sphere", "position": centre, "radius": 1}
    camera = {"up": [0.3, 1, 0]} | lens
    scene = shot(centre + np.array([3, 2, 1]), centre, size=(40, 30), camera=camera, objects=[ball], sky={})
    frame = tyndall.render(scene, spp=1, passes=["depth", "normal"])
    rows, columns = np.nonzero(np.isfinite(frame.passes["depth"]))
    depth = frame.passes["depth"][rows, columns]
    across = np.linalg.solve(frame.camera.intrinsics, [columns, rows, np.ones(len(rows))])[:2]
    own = [*(across if "type" in lens else across * depth), depth, np.ones(len(rows))]
    points = (frame.camera.world_from_camera @ own)[:3].T
    assert len(points) > 100
    np.testing.assert_allclose(points - centre, frame.passes["normal"][rows, columns], atol=1e-4)
    np.testing.assert_allclose(frame.camera.camera_from_world @ frame.camera.world_from_camera, np.eye(4), atol=1e-12)


def test_opencv_has_y_down_z_ahead_and_whole_numbers_at_pixel_centres():
    camera = tyndall.render(facing_a_wall(), spp=1).camera
    np.testing.assert_allclose(camera.intrinsics, [[10, 0, 14.5], [0, 10, 9.5], [0, 0, 1]])
    np.testing.assert_allclose(camera.camera_from_world @ [1, 2, -5, 1], [1, -2, 5, 1])


def test_a_panoramas_depth_is_its_distance():
    frame = tyndall.render(facing_a_wall(type="panorama"), spp=1, passes=["depth", "distance"])
    np.testing.assert_array_equal(frame.passes["depth"], frame.passes["distance"])
    assert frame.camera.as_dict()["intrinsics"] is None


def test_raw_files_hold_the_passes_and_the_camera(tmp_path):
    frame = tyndall.render(facing_a_wall(), spp=1, passes="all")
    for name in ("a.exr", "a.npz"):
        frame.save(tmp_path / name)
    exr, arrays = OpenEXR.File(str(tmp_path / "a.exr"), separate_channels=True), np.load(tmp_path / "a.npz")
    for name, letters in {"depth": "Z", "normal": "XYZ", "fog": "RGB", "clear": "RGB"}.items():
        planes = np.dstack([exr.channels()[f"{name}.{letter}"].pixels for letter in letters]).squeeze()
        np.testing.assert_array_equal([planes, arrays[name]], [frame.passes[name]] * 2)
    np.testing.assert_array_equal([exr.channels()["G"].pixels, arrays["image"][..., 1]], [frame.pixels[..., 1]] * 2)
    for name, matrix in frame.camera.matrices().items():
        np.testing.assert_array_equal([exr.header()[name], arrays[name]], [matrix] * 2)


@pytest.mark.parametrize(
    ("options", "words"),
    [({"passes": ["dept"]}, "did you mean `depth`"), ({"passes": 3}, "list"), ({"method": "froxel"}, "browser")],
)
def test_passes_that_cannot_be_had(options, words):
    with pytest.raises(tyndall.InputError, match=words):
        tyndall.render(room(), **{"passes": ["depth"]} | options)


def test_a_progressive_render_steps_to_the_same_picture(monkeypatch):
    def run(jobs):
        return [job() for job in jobs]

    monkeypatch.setattr("tyndall.jobs.progressive._PATHS_PER_STEP", 1000)
    scene = room(fog=[HAZE]).updated({"render.size": (50, 40)})
    render, steps = Progressive(scene, run), 0
    while render.samples < 5:
        render.step(run)
        steps += render.frame().spp < 5
    assert steps >= 9
    np.testing.assert_array_equal(render.frame(), tyndall.render(scene, spp=5, device="cpu"))
