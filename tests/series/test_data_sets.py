import json
import os
from collections.abc import Sequence

import numpy as np
import pytest

from tyndall import InputError, InputWarning, render, render_frames, render_many
from tyndall.scene import BoxFog, Camera, Diffuse, Keyframes, Rect, Scene

WALL = Scene(
    camera=Camera(position=(0, 0, 5), look_at=(0, 0, 0), fov=10),
    render={"size": (8, 6), "spp": 2},
    materials={"glow": Diffuse(color=0, emission=2)},
    objects=[Rect(direction=(0, 0, 1), size=9, material="glow")],
    fog=[BoxFog(size=20)],
)


def scenes(count=5):
    for index in range(count):
        yield WALL.updated({"fog.0.density": index / 10}), {"density": np.float64(index / 10)}


def pixels(folder):
    return {path.parent.name: np.load(path)["image"].tolist() for path in folder.glob("*/image.npz")}


def test_an_item_holds_its_pictures_passes_and_parameters(tmp_path):
    assert render_many(scenes(3), tmp_path, passes=["depth", "clear"], seed=10, denoise=False)[:2] == (3, 0)
    assert sorted(os.listdir(tmp_path)) == ["000000", "000001", "000002"]
    assert sorted(os.listdir(tmp_path / "000002")) == ["clear.png", "image.npz", "image.png", "item.json"]
    item, arrays = json.loads((tmp_path / "000002/item.json").read_text()), np.load(tmp_path / "000002/image.npz")
    assert (item["seed"], item["spp"], item["parameters"]) == (12, 2, {"density": 0.2})
    assert np.allclose(arrays["depth"], 5) and np.allclose(arrays["clear"], 2) and item["camera"]
    assert np.array_equal(arrays["image"], render(Scene(**item["scene"]), seed=item["seed"]))


def test_shards_and_restarts_give_the_items_of_one_run(tmp_path):
    render_many(scenes(), tmp_path / "whole", formats="npz")
    assert render_many(scenes(), tmp_path / "parts", formats="npz", shard=(1, 3))[:2] == (2, 0)
    assert sorted(pixels(tmp_path / "parts")) == ["000001", "000004"]
    assert render_many(list(scenes()), tmp_path / "parts", formats="npz")[:3] == (3, 2, 5)
    assert pixels(tmp_path / "parts") == pixels(tmp_path / "whole")


def test_a_cluster_gives_the_items_and_frames_of_one_machine(tmp_path):
    distributed = pytest.importorskip("distributed")
    film = WALL.updated({"keyframes.0": Keyframes(key="objects.0.position.2", frames=(1, 3), values=(0, 2))})
    with distributed.Client(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        for name, cluster in (("here", None), ("there", client)):
            render_many(scenes(), tmp_path / name, formats="npz", cluster=cluster)
            render_frames(film, tmp_path / name / "#.npz", cluster=cluster)
    assert pixels(tmp_path / "there") == pixels(tmp_path / "here")
    for name in ("1.npz", "2.npz", "3.npz"):
        assert np.array_equal(np.load(tmp_path / "there" / name)["image"], np.load(tmp_path / "here" / name)["image"])


def test_only_a_shard_s_scenes_are_asked_of_a_sequence(tmp_path):
    asked = []

    class Many(Sequence):
        def __len__(self):
            return 50_000

        def __getitem__(self, index):
            asked.append(index)
            return WALL

    render_many(Many(), tmp_path, formats="npz", shard=(7, 25_000))
    assert asked == [7, 25_007]


def test_a_full_disk_leaves_no_part_of_an_item(tmp_path, monkeypatch):
    def fill_the_disk(tally):
        monkeypatch.setattr("pathlib.Path.rename", full)

    def full(*_):
        raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        render_many(scenes(), tmp_path, formats="npz", progress=fill_the_disk)
    assert os.listdir(tmp_path) == ["000000"]


def test_finished_items_of_other_scenes_are_kept_with_a_warning(tmp_path):
    render_many([WALL], tmp_path, formats="npz")
    before = pixels(tmp_path)
    with pytest.warns(InputWarning, match="another `scene`"):
        render_many([WALL.updated({"fog": None})], tmp_path, formats="npz")
    assert pixels(tmp_path) == before


@pytest.mark.parametrize(
    ("items", "options", "message"),
    [
        (WALL, {}, "list or a generator"),
        ([WALL, "hall.toml"], {}, "Item 1 should be a Scene"),
        ([(WALL, {"how": print})], {}, "Item 0: .*JSON"),
        ([Scene(sky={}, fog=[{"type": "uniform"}])], {}, "Item 0: .*hides the sun"),
        ([WALL], {"formats": "png", "passes": ["depth"]}, "Add one of them"),
        ([WALL], {"spd": 4}, "no option `spd`"),
        ([WALL], {"shard": (3, 3)}, "from 0 to 2"),
        ([WALL], {"formats": ["tiff"]}, "no format `tiff`"),
    ],
)
def test_bad_input_is_named(items, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        render_many(items, tmp_path, **{"formats": "npz"} | options)
