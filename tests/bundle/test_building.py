import io
from pathlib import Path

import pytest
from PIL import Image

import tyndall
from tyndall import bundle
from tyndall.bundle.typescript import manifest_types

SLOW = ("light", "fit", "voxels", "cards", "poster", "views")
SCENE = tyndall.Scene(
    camera=tyndall.Camera(position=(0, 1, 4), look_at=(0, 0, 0)),
    render=tyndall.RenderSettings(size=(16, 9), spp=1, max_bounces=1, exposure=2),
    objects=[tyndall.Box()],
    lights=[tyndall.PointLight(position=(0, 2, 2), intensity=20)],
    fog=[tyndall.UniformFog(visibility=40)],
)


def test_the_typescript_types_are_those_of_the_models():
    written = Path(__file__).parents[2] / "web" / "src" / "viewer" / "manifest.ts"
    assert written.read_text() == manifest_types(), "Run the command in the file's first line."


def test_an_edit_keeps_the_files_that_it_does_not_touch():
    first = bundle.build(SCENE, ["froxel"])
    second = bundle.build(SCENE.updated({"fog.0.density": 0.2}), ["froxel"], previous=first, without=SLOW)
    assert first.manifest.fog == ({"type": "uniform", "visibility": 40},)
    assert second.manifest.fog == ({"type": "uniform", "density": [0.2] * 3},)
    assert second.files == first.files
    assert second.manifest.sizes == {name: len(content) for name, content in second.files.items()}


def test_less_effort_makes_smaller_panoramas_and_their_progress_is_told(monkeypatch):
    monkeypatch.setattr("tyndall.bundle.panoramas.cached", lambda kind, scene, settings, make: make())
    scene = SCENE.updated({"views": [{"name": name, "position": (0, 1, z)} for name, z in (("a", 3), ("b", 4))]})
    for effort, size in ((1, (48, 24)), (0.25, (24, 12))):
        steps = []
        files = bundle.build(scene, effort=effort, without=set(SLOW) - {"views"}, progress=steps.append).files
        assert [Image.open(io.BytesIO(data)).size for name, data in files.items() if "view-" in name] == [size] * 2
        assert "views 50%" in steps


def test_only_what_the_techniques_need_is_made():
    made = []
    bundle.build(SCENE, ["froxel", "shafts", "analytic"], progress=made.append)
    assert made == ["surfaces", "light", "poster"]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"techniques": "froxl"}, "froxel"),
        ({"techniques": []}, "at least one"),
        ({"triangles": 0}, "triangles"),
        ({"texture_size": 1e9}, "texture_size"),
        ({"effort": float("nan")}, "effort"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_written(tmp_path, options, complaint):
    with pytest.raises(tyndall.InputError, match=complaint):
        tyndall.export(SCENE, tmp_path / "site", **options)
    assert not (tmp_path / "site").exists()
