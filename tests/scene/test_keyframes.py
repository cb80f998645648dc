from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tyndall import InputError
from tyndall.scene import (
    Animation,
    Box,
    BoxFog,
    Camera,
    Diffuse,
    Keyframes,
    MistFog,
    PointLight,
    Scene,
    UniformFog,
    read_scene,
)
from tyndall.scene.curves import interpolated
from tyndall.scene.numbered import numbered_files, with_number


def keyed(key, values, **keys):
    return Scene(
        camera=Camera(position=(0, 0, 5)),
        materials={"paint": Diffuse()},
        objects=[Box(material="paint")],
        lights=[PointLight()],
        fog=[UniformFog(), BoxFog(visibility=10)],
        keyframes=[Keyframes(key=key, values=values, **keys or {"times": (1, 3)})],
    )


@pytest.mark.parametrize(
    ("how", "expected"),
    [("linear", (2, 2, 4, 6, 10, 10)), ("step", (2, 2, 2, 2, 10, 10)), ("smooth", (2, 2, 3.25, 6, 10, 10))],
)
def test_values_between_and_beyond_keyframes(how, expected):
    scene = keyed("lights.0.intensity", (2, 10), times=(1, 3), interpolation=how)
    assert [scene.at(time).lights[0].intensity for time in (0, 1, 1.5, 2, 3, 9)] == pytest.approx(expected)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(0.1, 5), st.floats(0, 1)), min_size=3, max_size=6))
def test_a_smooth_curve_meets_its_keyframes_with_no_overshoot_and_no_kink(keys):
    times, values = np.cumsum([step for step, _ in keys]), np.array([value for _, value in keys])
    for time, value in zip(times, values, strict=True):
        before, at, after = (interpolated(times, values, time + step, "smooth") for step in (-1e-5, 0, 1e-5))
        assert at == pytest.approx(value)
        assert (after - at) / 1e-5 == pytest.approx((at - before) / 1e-5, abs=0.02)
    assert all(values.min() <= interpolated(times, values, t, "smooth") <= values.max() for t in np.linspace(0, 31))


def test_a_step_lands_on_its_very_frame_at_any_rate():
    scene = keyed("lights.0.intensity", list(range(50)), frames=list(range(1, 51)), interpolation="step")
    for fps in (24, 25, "30000/1001"):
        clock = Animation(fps=fps)
        moments = (scene.updated({"animation": clock}).at(clock.time_of(frame)) for frame in range(1, 51))
        assert [moment.lights[0].intensity for moment in moments] == list(range(50))
        assert [clock.frame_at(clock.time_of(frame)) for frame in range(2000)] == list(range(2000))


def test_vectors_their_parts_colours_and_whole_numbers():
    assert keyed("camera.position", [(0, 0, 4), (2, 4, 6)]).at(2).camera.position == (1, 2, 5)
    assert keyed("camera.position.1", [0, 4]).at(2).camera.position == (0, 2, 5)
    assert keyed("materials.paint.color", ["#000", 1]).at(2).materials["paint"].color == (0.5, 0.5, 0.5)
    assert keyed("render.spp", [1, 10]).at(1.9).render.spp == 5
    assert keyed("fog.1.density", [0, 1]).at(2).fog[1].extinction == (0.5, 0.5, 0.5)


def test_a_still_has_the_values_of_its_time_and_marks_what_moves():
    scene = keyed("objects.0.rotation.1", [0, 90])
    still = scene.updated({"animation.time": 2}).still()
    assert still.objects[0].rotation == (0, 45, 0) and still.objects[0].moves and not still.keyframes
    assert scene.at(9).at(2) == scene.at(2)


@pytest.mark.parametrize(
    "change", [{"fog.1.density": 7}, {"fog.1.visibility": 3.912 / 7}, {"fog.1": BoxFog(density=7)}]
)
def test_setting_a_key_ends_its_keyframes(change):
    assert keyed("fog.1.density", [0, 1]).updated(change).at(2).fog[1].extinction[0] == pytest.approx(7)


def test_keyframes_follow_their_table_along_its_list():
    scene = keyed("fog.1.density", [0, 1])
    for change in ({"fog.0": None}, {"fog": scene.fog[1:]}, {"fog.1.albedo": 0.5}):
        assert scene.updated(change).at(2).fog[-1].extinction[0] == 0.5


@pytest.mark.parametrize(
    ("key", "values", "message"),
    [
        ("fog.1.densty", [0, 1], "keyframes.0.key.*did you mean `density`"),
        ("fog.2.density", [0, 1], "no `fog.2`"),
        ("sky.intensity", [0, 1], "has no `sky`"),
        ("fog.1.density", [0, -1], "keyframes.0.values.*at least 0"),
        ("camera.position", [0, 1], "3 numbers"),
        ("camera.position.1", ["up", 1], "single numbers"),
        ("camera.name", ["a", "b"], "not a number"),
        ("objects.0", [0, 1], "not a number"),
        ("objects.0.moves", [False, True], "not a number"),
        ("render.size", [(8, 8), (9, 9)], "cannot change"),
        ("camera.fov", [30], "as many as the 2"),
    ],
)
def test_bad_keyframes_are_refused_at_once(key, values, message):
    with pytest.raises(InputError, match=message):
        keyed(key, values)


def test_times_must_rise():
    with pytest.raises(InputError, match="1 follows 2"):
        Keyframes(key="camera.fov", times=(2, 1), values=(30, 40))


def test_an_animation_is_saved_and_read_back(tmp_path):
    scene = keyed("lights.0.color", ["3200K", np.ones(3)]).updated({"animation.frames": "5-9", "fog.0": MistFog()})
    for comments in (False, True):
        scene.save(tmp_path / "film.toml", comments=comments)
        assert read_scene(tmp_path / "film.toml") == scene


@pytest.mark.parametrize(("text", "frames"), [("1-120", (1, 120)), ("7", (7, 7)), (7, (7, 7)), ("0..3", (0, 3))])
def test_frame_ranges(text, frames):
    assert Animation(frames=text).frames == frames


def test_humidity_in_percent_is_not_guessed():
    assert MistFog(humidity="85 %").humidity == 0.85
    with pytest.raises(InputError, match=r'Write 0\.85, or "85%"'):
        MistFog(humidity=85)


@pytest.mark.parametrize("pattern", ["v2_####.vdb", "v2_%04d.vdb", "v2_$F4.vdb", "v2_${F4}.vdb", "v2.vdb"])
def test_numbered_names(pattern, tmp_path):
    assert with_number(Path(pattern), 12) == Path("v2_0012.vdb")
    for name in ("v2_0009.vdb", "v2_10000.vdb", "v2_0009.vdb.bak", "xv2_0001.vdb"):
        (tmp_path / name).touch()
    assert list(numbered_files(tmp_path / pattern)) == ([] if pattern == "v2.vdb" else [9, 10000])
