import base64
import json

import numpy as np
import pytest

import tyndall
from tyndall.contents import gather
from tyndall.errors import InputError
from tyndall.scene import Mesh, Scene, Sky
from tyndall.staging import complete, load


def gltf(folder, *, lamp=False, cameras=(), emission=0):
    """One triangle, with a camera 3, 4, 5... m in front of it for each name."""
    data = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)], "<f4").tobytes()
    nodes = [{"mesh": 0}, *({"camera": n, "translation": [0, 0, 3 + n]} for n in range(len(cameras)))]
    nodes += [{"translation": [0, 0, 2], "extensions": {"KHR_lights_punctual": {"light": 0}}}] * lamp
    document = {
        "asset": {"version": "2.0"},
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 40}]}},
        "scenes": [{"nodes": list(range(len(nodes)))}],
        "nodes": nodes,
        "cameras": [{"name": name, "type": "perspective", "perspective": {"yfov": 1, "znear": 1}} for name in cameras],
        "materials": [{"emissiveFactor": [emission] * 3}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [
            {"byteLength": 36, "uri": f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"}
        ],
    }
    (folder / "Model.GLTF").write_text(json.dumps(document))
    return folder / "Model.GLTF"


def test_a_model_keeps_its_own_camera_and_light(tmp_path):
    path = gltf(tmp_path, lamp=True, cameras=["near", "far"])
    scene = load(path)
    assert scene.sky is None and [light.intensity for light in gather(scene).lights] == [40]
    assert (scene.camera.position, scene.camera.fov) == ((0, 0, 3), pytest.approx(np.degrees(1)))
    assert load(path, camera="far").camera.position == (0, 0, 4)


def test_a_mesh_brings_its_camera_and_light_to_where_it_is_put(tmp_path):
    scene = Scene(objects=[Mesh(file=gltf(tmp_path, lamp=True, cameras=["near"]), position=(10, 0, 0))], sky=Sky())
    assert (complete(scene).camera.position, gather(scene).lights[0].position) == ((10, 0, 3), (10, 0, 2))
    assert gather(scene.updated({"objects.0.lights": False})).lights == ()


def test_daylight_does_not_drown_a_models_glowing_details(tmp_path):
    assert load(gltf(tmp_path)).lights[0].intensity > 10_000
    assert load(gltf(tmp_path, emission=1)).lights[0].intensity / np.pi == pytest.approx(1, rel=0.2)


@pytest.mark.parametrize("value", [1e-4, 1, 500])
def test_a_bare_volume_is_as_thick_whatever_its_values(tmp_path, value):
    np.save(tmp_path / "block.npy", np.full((30, 30, 30), value))
    assert 5 < load(tmp_path / "block.npy").fog[0].extinction[0] * value < 15


def test_a_bare_volume_stands_out_from_its_sky(tmp_path):
    np.save(tmp_path / "ball.npy", np.linalg.norm(np.indices((24, 24, 24)) - 11.5, axis=0) < 10)
    pixels = np.asarray(tyndall.render(load(tmp_path / "ball.npy"), size=(16, 16), spp=32))[..., 0]
    assert pixels[6:10, 6:10].mean() > 2 * pixels[::15, ::15].mean() > 0


def test_up_stands_a_bare_file_upright_and_is_refused_for_a_scene(tmp_path):
    assert load(gltf(tmp_path), up="z").objects[0].up == "z"
    with pytest.raises(InputError, match="set `up` on the mesh"):
        load("balls", up="z")


def test_a_scene_file_comes_back_as_it_is(tmp_path):
    (tmp_path / "empty.toml").write_text("[[objects]]\ntype = 'sphere'\n")
    assert load(tmp_path / "empty.toml") == Scene(objects=[{"type": "sphere"}])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("forrest", "did you mean `forest`"),
        ("emty.npy", "did you mean `empty.npy`"),
        ("nowhere/x.glb", "no such file"),
        (".", "is a folder"),
        ("room.blend", r"does not read.*\.glb"),
        ("empty.npy", "nothing to show"),
    ],
)
@pytest.mark.filterwarnings("ignore::tyndall.errors.InputWarning")
def test_what_cannot_be_loaded_is_refused_with_a_remedy(tmp_path, monkeypatch, name, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "room.blend").write_text("BLENDER")
    np.save("empty.npy", np.zeros((2, 2, 2)))
    with pytest.raises(InputError, match=message):
        load(name)
