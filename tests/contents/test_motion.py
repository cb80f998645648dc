import numpy as np
import pytest

from support.gltf_files import SQUARE, Gltf, corners
from support.vdb_files import Grid, vdb
from tyndall import InputError, InputWarning
from tyndall.contents import gather
from tyndall.scene import Box, GridFog, Keyframes, Mesh, Scene, Sphere
from tyndall.world.assembly import assemble
from tyndall.world.probe import cast

QUARTER_TURN = (0, 0, 0.5**0.5, 0.5**0.5)


def animate(gltf, node, path, values, times=(0, 2), name="", **sampler):
    sampler |= {"input": gltf.accessor(times), "output": gltf.accessor(values)}
    channel = {"sampler": 0, "target": {"node": node, "path": path}}
    gltf.add("animations", name=name, samplers=[sampler], channels=[channel])


def square(**node):
    gltf = Gltf()
    gltf.add("nodes", mesh=gltf.mesh(), **node)
    return gltf


def staged(gltf, folder, **keys):
    (folder / "model.glb").write_bytes(gltf.glb())
    return Scene(objects=[Mesh(file=folder / "model.glb", **keys)])


def corner(scene, time):
    """Where the first square's corner (1, 0, 0) is."""
    return corners(gather(scene.at(time)).shapes)[0, 1]


@pytest.mark.parametrize(
    ("path", "values", "how", "expected"),
    [
        ("translation", [(0, 0, 0), (0, 8, 0)], "LINEAR", (1, 2, 0)),
        ("translation", [(0, 1, 0), (0, 8, 0)], "STEP", (1, 1, 0)),
        ("scale", [(1, 1, 1), (5, 5, 5)], "LINEAR", (2, 0, 0)),
        ("rotation", [(0, 0, 0, 1), QUARTER_TURN], "LINEAR", (np.cos(np.pi / 8), np.sin(np.pi / 8), 0)),
        ("rotation", [(0, 0, 0, -1), QUARTER_TURN], "LINEAR", (np.cos(np.pi / 8), np.sin(np.pi / 8), 0)),
        # y = t + t³, given by its slopes and values at 0 and 2.
        ("translation", [(0, y, 0) for y in (99, 0, 1, 13, 10, 99)], "CUBICSPLINE", (1, 0.625, 0)),
    ],
)
def test_a_node_follows_its_channel(path, values, how, expected, tmp_path):
    animate(gltf := square(), 0, path, values, interpolation=how)
    assert corner(staged(gltf, tmp_path), 0.5) == pytest.approx(expected, abs=1e-6)


def test_parents_joints_and_morph_weights_move_meshes(tmp_path):
    child, skinned, morphed = square(), Gltf(), Gltf()
    child.add("nodes", children=[0])
    bound = {"JOINTS_0": np.zeros((4, 4), np.uint8), "WEIGHTS_0": np.float32([[1, 0, 0, 0]] * 4)}
    skinned.add("nodes", mesh=skinned.mesh(bound), skin=skinned.add("skins", joints=[1]))
    skinned.add("nodes")
    for gltf in (child, skinned):
        animate(gltf, 1, "translation", [(0, 0, 0), (4, 0, 0)])
    morphed.add("nodes", mesh=morphed.mesh(targets=[{"POSITION": morphed.accessor(4 * SQUARE)}]))
    animate(morphed, 0, "weights", [0, 1])
    for number, gltf in enumerate((child, skinned, morphed)):
        (folder := tmp_path / str(number)).mkdir()
        scene = staged(gltf, folder)
        assert [corner(scene, time)[0] for time in (0, 1, 2)] == pytest.approx([1, 3, 5])


def test_choosing_offsetting_and_looping_animations(tmp_path):
    gltf = square(translation=(0, 0, 7))
    animate(gltf, 0, "translation", [(0, 0, 0), (0, 0, 2)], name="Walk")
    animate(gltf, 0, "translation", [(0, 0, 0), (0, 0, 20)], name="Run")
    animate(gltf, 0, "scale", [(3, 3, 3), (3, 3, 3)], name="Grow")
    scene = staged(gltf, tmp_path)
    assert corners(gather(scene).shapes)[0, 1].tolist() == [1, 0, 7]
    for keys, time, expected in [
        ({}, 1, [3, 0, 1]),
        ({}, 5, [3, 0, 2]),
        ({"loop": True}, 5, [3, 0, 1]),
        ({"animation": "Run", "time": 0.5}, 1, [1, 0, 15]),
        ({"animation": 1}, 1, [1, 0, 10]),
        ({"animation": False}, 1, [1, 0, 7]),
    ]:
        assert corner(scene.updated({f"objects.0.{key}": keys[key] for key in keys}), time).tolist() == expected
    with pytest.raises(InputError, match="did you mean `Walk`"):
        gather(scene.updated({"objects.0.animation": "walk"}))


def test_a_damaged_animation_leaves_the_model_at_rest(tmp_path):
    animate(gltf := square(), 0, "translation", [(0, 0, 0), (0, 8, 0)], times=(0, 1, 2))
    with pytest.warns(InputWarning, match="2 values for 3 keyframes"):
        assert corner(staged(gltf, tmp_path), 1).tolist() == [1, 0, 0]


def test_a_moving_camera_and_lamp_rebuild_no_geometry(tmp_path):
    gltf = square()
    gltf.tree["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    camera = gltf.add("cameras", type="perspective", perspective={"yfov": 1})
    rig = gltf.add("nodes", camera=camera, extensions={"KHR_lights_punctual": {"light": 0}})
    animate(gltf, rig, "translation", [(0, 0, 4), (2, 0, 4)])
    scene = staged(gltf, tmp_path)
    first, second = gather(scene.at(0)), gather(scene.at(1))
    assert first.shapes is second.shapes
    assert second.cameras[0].position == second.lights[0].position == (1, 0, 4)


@pytest.mark.parametrize("by_keyframes", [False, True])
def test_what_moves_keeps_its_tree_and_so_does_the_rest(by_keyframes, tmp_path):
    gltf, way = square(), [(0, 0, 0), (0, 0, 2)]
    if not by_keyframes:
        animate(gltf, 0, "translation", way)
    tracks = [Keyframes(key="objects.0.position", times=(0, 2), values=way)] if by_keyframes else []
    rest = {"objects.1": Box(position=(5, 0, 0)), "objects.2": Sphere(position=(-5, 0, 0))}
    scene = staged(gltf, tmp_path).updated(rest | {"keyframes": tracks})
    shapes = [gather(scene.at(time)).shapes for time in (0, 1)]
    first, second = (assemble(each).geometry for each in shapes)
    assert first.fixed is second.fixed and first.trees[0] is second.trees[0]
    eyes, down = np.array([(0.5, 0.25, 9), (5, 0, 9), (-5, 0, 9)]), np.array([(0, 0, -1.0)] * 3)
    assert [cast(each, eyes, down).distance.tolist() for each in shapes] == [[9, 8.5, 8], [8, 8.5, 8]]


@pytest.fixture
def fire(tmp_path):
    """Files 11 to 13, whose density is their number. One voxel stays at 2, while the hottest runs 2, 4, 3."""
    active = np.ones((8, 8, 8), bool)
    for number, hottest in ((11, 2), (12, 4), (13, 3)):
        heat = np.full((8, 8, 8), 2.0)
        heat[7, 7, 7] = hottest
        grids = {"density": np.full((8, 8, 8), float(number)), "temperature": heat}
        data = vdb(*(Grid(name, {(0, 0, 0): (values, active)}) for name, values in grids.items()))
        (tmp_path / f"fire_{number:04}.vdb").write_bytes(data)
    return Scene(fog=[GridFog(file=tmp_path / "fire_####.vdb", temperature="temperature", kelvin=3000, frame=11)])


def test_each_frame_shows_its_file_and_the_ends_are_held(fire):
    assert [gather(fire.at(step / 24)).volumes[0].grid.values.max() for step in range(-1, 4)] == [11, 11, 12, 13, 13]
    assert gather(fire).volumes[0].grid.values.max() == 11


def test_a_gap_in_a_sequence_is_named(fire, tmp_path):
    (tmp_path / "fire_0012.vdb").unlink()
    with pytest.raises(InputError, match=r"fire_0012\.vdb: is missing"):
        gather(fire.at(1 / 24))


def test_a_steady_flame_does_not_flicker_with_the_hottest_voxel(fire):
    def red(volume):
        return np.interp(volume.heat.values[0, 0, 0, 0], np.linspace(0, 1, len(volume.glow)), volume.glow[:, 0])

    volumes = [gather(fire.at(step / 24)).volumes[0] for step in range(3)]
    assert [red(volume) for volume in volumes] == pytest.approx([red(volumes[0])] * 3, rel=0.01)
    assert volumes[1].glow[-1] @ (0.2126, 0.7152, 0.0722) == pytest.approx(10_000, rel=1e-3)
