import gc
import warnings
import weakref

import numpy as np

from tyndall.contents import gather
from tyndall.scene import Box, Diffuse, GridFog, Mesh, Scene, Sky

TRIANGLE = "mtllib paint.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def triangle_scene(folder):
    (folder / "triangle.obj").write_text(TRIANGLE)
    return Scene(materials={"clay": Diffuse()}, objects=[Mesh(file=folder / "triangle.obj"), Box(material="clay")])


def test_changing_camera_and_fog_values_keeps_shapes_grid_and_sky():
    scene = Scene(objects=[Box()], fog=[GridFog(values=np.ones((2, 2, 2)))], sky=Sky(image=np.ones((2, 4, 3))))
    first = gather(scene)
    second = gather(scene.updated({"camera.fov": 20, "fog.0.density": 3, "sky.rotation": 40}))
    assert second.shapes is first.shapes
    assert second.volumes[0].grid is first.volumes[0].grid and second.volumes[0].density == (3, 3, 3)
    assert second.sky.image is first.sky.image


def test_changing_a_material_makes_new_shapes_from_the_same_mesh(tmp_path):
    (tmp_path / "paint.mtl").write_text("newmtl paint\n")
    scene = triangle_scene(tmp_path)
    first, second = gather(scene).shapes, gather(scene.updated({"materials.clay.color": 0.9})).shapes
    assert second.parts[1].material.color == (0.9, 0.9, 0.9)
    assert second.parts[0].mesh is first.parts[0].mesh


def test_a_missing_side_file_is_warned_of_once_and_read_when_it_appears(tmp_path):
    scene = triangle_scene(tmp_path)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        ignored = [gather(scene.updated({"camera.fov": fov})).ignored for fov in (20, 30)]
    assert ignored[0] == ignored[1] == tuple(str(warning.message) for warning in caught)
    assert "paint.mtl" in ignored[0][0]
    (tmp_path / "paint.mtl").write_text("newmtl paint\nKd 0 1 0\n")
    assert gather(scene).shapes.parts[0].material.color == (0, 1, 0)


def test_a_changed_file_is_read_again(tmp_path):
    np.save(tmp_path / "grid.npy", np.ones((2, 2, 2)))
    scene = Scene(fog=[GridFog(file=tmp_path / "grid.npy")])
    assert gather(scene).volumes[0].grid.values.max() == 1
    np.save(tmp_path / "grid.npy", np.full((2, 2, 3), 5))
    assert gather(scene).volumes[0].grid.values.max() == 5


def test_old_scenes_are_let_go():
    kept = [weakref.ref(gather(Scene(objects=[Box(size=size)])).shapes) for size in range(1, 20)]
    gc.collect()
    assert sum(shapes() is not None for shapes in kept) == 2
