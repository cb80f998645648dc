import numpy as np
import pytest

from tyndall import InputError
from tyndall.scene import Box, BoxFog, GridFog, Scene, Sky, SpotLight, Sun

SCENE = Scene(objects=[Box(size=2)], lights=[SpotLight(look_at=(1, 0, 0))], fog=[BoxFog(density=0.2, albedo=0.5)])


def test_a_change_makes_a_new_scene_that_shares_the_rest():
    thicker = SCENE.updated({"fog.0.density": 0.3})
    assert thicker.fog == (BoxFog(density=0.3, albedo=0.5),)
    assert SCENE.fog[0].density == (0.2, 0.2, 0.2)
    assert thicker.objects[0] is SCENE.objects[0]


def test_a_key_replaces_its_alternative():
    clearer = SCENE.updated({"fog.0.visibility": 391.2, "lights.0.direction": (0, 0, 1)})
    assert clearer.fog[0].extinction == pytest.approx((0.01,) * 3)
    assert tuple(clearer.lights[0].axis) == (0, 0, 1)
    assert clearer.updated({"fog.0.density": 0.2}).fog == SCENE.fog


def test_tables_and_vector_parts_can_be_added_changed_and_removed():
    changes = {
        "sky.color": 2,
        "lights.1.type": "sun",
        "lights.1.intensity": 5,
        "objects.0.position.1": 3,
        "fog.0": None,
    }
    assert SCENE.updated(changes) == Scene(
        sky=Sky(color=2), objects=[Box(size=2, position=(0, 3, 0))], lights=[*SCENE.lights, Sun(intensity=5)]
    )
    assert SCENE.updated({"fog.0.albedo": None}).fog == (BoxFog(density=0.2),)


def test_changes_are_checked_together():
    assert SCENE.updated({"objects.0.type": "sphere", "objects.0.size": None}).objects[0].radius == 1
    cone = SCENE.updated({"lights.0.inner_angle": 60, "lights.0.outer_angle": 70}).lights[0]
    assert (cone.inner_angle, cone.outer_angle) == (60, 70)


def test_a_grid_stays_the_same_array_so_that_what_is_built_from_it_is_kept():
    scene = Scene(fog=[GridFog(values=np.ones((2, 2, 2)))])
    assert scene.updated({"fog.0.density": 3}).fog[0].values is scene.fog[0].values


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"fog.0.densty": 1}, "did you mean `density`"),
        ({"fog.0.densty": None}, "did you mean `density`"),
        ({"fogs.0.density": 1}, "did you mean `fog`"),
        ({"fog.density": 1}, "needs a number"),
        ({"fog.5.density": 1}, "the list has 1"),
        ({"fog.1.density": 1}, "`fog.1`: has no `type`"),
        ({"camera.fov.x": 1}, "plain value"),
        ({"camera.position.1": 1}, "Set it whole"),
        ({"fog.0.density": -1}, "`fog.0.density`: should be at least 0"),
    ],
)
def test_a_bad_change_names_its_key(changes, words):
    with pytest.raises(InputError, match=words):
        SCENE.updated(changes)
