import contextlib
import re
import runpy
import tomllib
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from tyndall import InputError
from tyndall.scene import GridFog, Mesh, Scene, Sky, read_scene
from tyndall.scene.schema import json_schema

EVERYTHING = """
format = 1
camera = {position = [0, 1, 5], look_at = [0, 1, 0], aperture = 0.01, shift = [0, 0.1]}
views = [{name = "plan \\"A\\"", type = "orthographic", height = 4}]
render = {size = "64x32", spp = 3, exposure = -1.5, white_balance = "3200K", max_bounces = 7}
sky = {color = "#8ab4ff", horizon = 1, intensity = 1e-7, rotation = 30}
materials.clay = {type = "diffuse", color = 0.1, emission = "1900K"}
materials."vitrail n.1" = {type = "glass", ior = 1.33, thin = true}
materials.tin = {type = "mirror"}
materials.paint = {type = "pbr", clearcoat = 1}
objects = [
    {type = "sphere", radius = 2, scale = [1, 2, 3], material = "clay"},
    {type = "box", size = 2, rotation = [10, 20, 30]},
    {type = "rect", direction = [0, 0, 1], size = [2, 1]},
    {type = "mesh", file = "modèles/tree top.OBJ", up = "z", materials = {"Glass.001" = "vitrail n.1"}, smooth = false},
]
lights = [
    {type = "point", intensity = 100, color = "2700K"},
    {type = "spot", look_at = [1, 0, 0], inner_angle = 10, outer_angle = 10},
    {type = "sun", direction = [1, -1, 0], angle = 0.53},
    {type = "rect", size = [1, 2]},
]
fog = [
    {type = "uniform", visibility = 300},
    {type = "height", density = [0.1, 0.2, 0.3], falloff = 0.5, base_height = -1},
    {type = "sphere", softness = 1}, {type = "box"}, {type = "cylinder", height = 2}, {type = "cone", radius = 2},
    {type = "grid", file = "smoke.vdb", grid = "density", temperature = "heat", kelvin = 1800},
]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    (folder / "modèles").mkdir()
    (folder / "modèles" / "tree top.OBJ").touch()
    (folder / "smoke.vdb").touch()
    return folder


def read(folder, text):
    (folder / "scene.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_scene(folder / "scene.toml")


@pytest.mark.parametrize("comments", [False, True])
def test_a_saved_scene_reads_back_the_same_from_another_folder(folder, comments):
    scene = read(folder, EVERYTHING)
    scene.save(folder / "copies" / "copy.toml", comments=comments)
    again = read_scene(folder / "copies" / "copy.toml")
    assert again == scene
    assert again.camera.stated() == scene.camera.stated()
    assert '"../smoke.vdb"' in (folder / "copies" / "copy.toml").read_text("utf-8")


def test_each_default_in_the_comments_can_be_uncommented(folder):
    scene = read(folder, EVERYTHING)
    scene.save(folder / "commented.toml", comments=True)
    lines = (folder / "commented.toml").read_text("utf-8").splitlines()
    opened = [line.removeprefix("# ") if re.match(r"# \w+ = [^.]", line) else line for line in lines]
    assert opened != lines
    assert read(folder, "\n".join(opened)) == scene


@pytest.mark.parametrize(
    "as_saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace('"modèles/tree top.OBJ"', r"'modèles\tree top.OBJ'"),
        lambda text: text.replace("modèles/", r".\\modèles\\"),
        lambda text: text.replace("modèles/", "modèles\\"),  # TOML reads this "\t" as a tab.
    ],
)
def test_a_file_as_windows_saves_it_is_the_same_scene(folder, as_saved):
    assert read(folder, as_saved(EVERYTHING)) == read(folder, EVERYTHING)


def test_arrays_are_saved_beside_the_scene_and_never_over_those_of_another(tmp_path):
    values, image = np.arange(24).reshape(2, 3, 4), np.full((2, 4, 3), 0.5)
    meshes = [Mesh(vertices=np.eye(3), faces=[[0, 1, 2]]), Mesh(trimesh=trimesh.creation.box((1, 2, 3)))]
    Scene(objects=meshes, fog=[GridFog(values=values)], sky=Sky(image=image)).save(tmp_path / "a.toml")
    saved = read_scene(tmp_path / "a.toml")
    Scene(fog=[GridFog(values=values + 1)]).save(tmp_path / "a.toml")
    assert np.array_equal(np.load(saved.fog[0].file), values)
    assert np.array_equal(np.load(saved.sky.file), image)
    assert np.array_equal(np.load(saved.objects[0].file)["vertices"], np.eye(3))
    assert tuple(trimesh.load(saved.objects[1].file).extents) == (1, 2, 3)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[[fog]]\ntype = "box"\ndensty = 1', "`fog.0.densty`: unknown key; did you mean `density`?"),
        ('[[fog]]\ntype = "Hieght"', "did you mean `height`?"),
        ('[[fog]]\ntype = "box"\ndensity = -1', "`fog.0.density`: should be at least 0, not -1."),
        ('[[fog]]\ntype = "box"\ndensity = nan', "`fog.0.density`: should be a finite number"),
        ('[[fog]]\ntype = "box"\ndensity = true', "should be a number, not true"),
        ('[[fog]]\ntype = "box"\ndensity = 1\nvisibility = 2', "Keep one"),
        ('[[fog]]\ntype = "box"\nanisotropy = 1', "should be below 1"),
        ('[fog]\ntype = "box"', "[[fog]], in double brackets"),
        ("[[fog]]\ndensity = 1", "has no `type`"),
        ("[[camera]]\nfov = 1", "[camera], in single brackets"),
        ("[[light]]", "did you mean `lights`?"),
        ("spp = 4", "belongs under [render]"),
        ('[[lights]]\ntype = "sun"\ndirection = [0, 0, 0]', "`lights.0.direction`: is zero"),
        ('[[lights]]\ntype = "sun"\nstrength = 1', "did you mean `intensity`?"),
        ('[[lights]]\ntype = "sun"\ncolor = 3200', '"3200K"'),
        ('[[lights]]\ntype = "sun"\ncolor = [255, 217, 160]', '"#ffd9a0"'),
        ('[[lights]]\ntype = "sun"\ncolor = #ffd9a0', "Put a hex colour in quotes"),
        ('[[lights]]\ntype = "spot"\ninner_angle = 50', "at most `outer_angle`"),
        ('[[objects]]\ntype = "box"\nposition = [1, 2]', "3 numbers"),
        ('[[objects]]\ntype = "box"\nposition = [1e30, 0, 0]', "at most 1000000000"),
        ('[[objects]]\ntype = "box"\nscale = [1, 0, 1]', "should not be zero"),
        ("[[objects]]\ntype = box", "Put text in quotes"),
        ('materials.clay.type = "diffuse"\nobjects = [{type = "box", material = "cly"}]', "did you mean `clay`?"),
        ('[[fog]]\ntype = "grid"\nfile = "Smoke.VDB"', "did you mean `smoke.vdb`?"),
        ('[[fog]]\ntype = "grid"\nfile = "caches\\smoke.vdb"', "in single quotes"),
        ('sky.file = "https://example.invalid/sky.hdr"', "opens none"),
        ("camera = {position = [1, 1, 1], look_at = [1, 1, 1]}", "`camera.look_at`"),
        ("camera.fov = 0,5", "decimals with a point"),
        ("[[views]]\nfov = 20", "`views.0.name`"),
        ("render.size = [100000, 10]", "at most 16384"),
        ("format = 2\nmist = 1", "reads format 1"),
        ('format = "1"', "`format`: should be 1, not '1'"),
        ("format =\u00a01", "non-breaking space"),
        ("camera.position = [1, 2", "cut off"),
        ("a = " + "[" * 5000, "nest too deeply"),
        ("a = " + "1" * 5000, "not valid TOML"),
        ("[camera]".encode("utf-16"), "Save it as UTF-8"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_mistake_is_told_with_its_file_key_and_remedy(folder, text, words):
    with pytest.raises(InputError) as error:
        read(folder, text)
    assert str(error.value).startswith(str(folder / "scene.toml"))
    assert words in str(error.value)
    assert "problems" not in str(error.value)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    at=st.integers(0, len(EVERYTHING)),
    dropped=st.integers(0, 12),
    put=st.sampled_from(
        ["", "-", "0", "nan", "1e999", "[]", "{}", '""', "true", "[[1]]", "\\u0000", "1979-05-27", "9" * 400]
    ),
)
def test_a_damaged_file_gives_a_scene_or_an_input_error(folder, at, dropped, put):
    with contextlib.suppress(InputError):
        assert isinstance(read(folder, EVERYTHING[:at] + put + EVERYTHING[at + dropped :]), Scene)


def test_any_value_for_any_key_gives_a_scene_or_an_input_error(folder):
    scene = read(folder, EVERYTHING)
    tables = {
        "camera": scene.camera,
        "render": scene.render,
        "sky": scene.sky,
        "materials.paint": scene.materials["paint"],
    }
    for name in ("objects", "lights", "fog"):
        tables |= {f"{name}.{index}": table for index, table in enumerate(getattr(scene, name))}
    keys = [*Scene.model_fields, *(f"{path}.{key}" for path, table in tables.items() for key, _ in table)]
    for key in keys:
        for value in (
            float("nan"),
            10**400,
            "",
            "a\0",
            "x" * 300,
            [],
            [[1], 2, 3],
            {"a": 1},
            True,
            np.ones(2),
            object(),
        ):
            with contextlib.suppress(InputError):
                assert hash(scene.updated({key: value})) is not None


def test_the_schema_accepts_a_full_scene_and_rejects_mistakes():
    validator = jsonschema.Draft202012Validator(json_schema())
    validator.check_schema(json_schema())
    validator.validate(tomllib.loads(EVERYTHING))
    for mistake in (
        'fog = [{type = "box", densty = 1}]',
        "fog = [{density = 1}]",
        "camera.fov = 200",
        'sky.color = "x"',
    ):
        assert not validator.is_valid(tomllib.loads(mistake))


def test_the_manual_names_every_key():
    docs = Path(__file__).parents[2] / "docs"
    manual = (docs / "keys.md").read_text("utf-8")
    assert manual == runpy.run_path(str(docs / "keys.py"))["page"](), "run docs/keys.py"
    keys = {key for table in json_schema()["$defs"].values() for key in table["properties"]}
    assert [key for key in keys if f"`{key}`" not in manual] == []
