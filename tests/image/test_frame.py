import io

import numpy as np
import OpenEXR
import pytest
from PIL import Image

from tyndall import Frame, InputError
from tyndall.colorimetry import linear_from_srgb
from tyndall.image import denoiser, files

RAMP = (np.linspace(0.2, 1, 64)[:, None, None] * np.ones((1, 48, 1)) * (1, 0.8, 0.6)).astype(np.float32)


def noisy(scale=1.0):
    return (scale * RAMP * np.random.default_rng(1).gamma(8, 1 / 8, (64, 48, 1))).astype(np.float32)


def test_an_array_or_an_exr_is_the_raw_pixels(tmp_path):
    pixels = noisy(1e6)
    frame = Frame(pixels, exposure=3, white_balance=3000)
    frame.save(tmp_path / "é raw.EXR")
    frame.display()
    assert np.array_equal(OpenEXR.File(str(tmp_path / "é raw.EXR")).channels()["RGB"].pixels, noisy(1e6))
    assert np.asarray(frame) is pixels


@pytest.mark.parametrize(("name", "kind", "loss"), [("a.png", "PNG", 0), ("a.JPG", "JPEG", 2), ("a.webp", "WEBP", 2)])
def test_a_picture_file_holds_the_display(tmp_path, name, kind, loss):
    frame = Frame(RAMP)
    frame.save(tmp_path / "new folder" / name)
    with Image.open(tmp_path / "new folder" / name) as saved:
        assert saved.format == kind
        assert np.abs(np.asarray(saved, float) - frame.display()).mean() <= loss
    assert [path.name for path in (tmp_path / "new folder").iterdir()] == [name]


def test_a_notebook_shows_the_display():
    frame = Frame(RAMP)
    assert np.array_equal(Image.open(io.BytesIO(frame._repr_png_())), frame.display())


@pytest.mark.parametrize("scale", [1e-4, 1, 1e5])
@pytest.mark.parametrize("guide", [None, np.float16, np.float32])
@pytest.mark.parametrize("spp", [2, 64])
def test_denoising_nears_the_truth_in_any_units(scale, guide, spp):
    pytest.importorskip("pyoidn")
    guides = (
        {"albedo": np.full(RAMP.shape, 0.5, guide), "normal": np.full(RAMP.shape, (0, 0, 1), guide)} if guide else {}
    )
    clean = np.asarray(Frame(noisy(scale), spp=spp, **guides).denoised()) / scale
    assert np.abs(clean - RAMP).mean() < 0.2 * np.abs(noisy() - RAMP).mean()
    assert clean.mean() == pytest.approx(RAMP.mean(), rel=0.05)


def test_without_the_denoiser_the_picture_is_noisy_and_says_so(monkeypatch):
    monkeypatch.setattr(denoiser, "find_spec", lambda name: None)
    with pytest.warns(UserWarning, match="keeps its noise"):
        assert np.array_equal(Frame(noisy()).display(), Frame(noisy()).display(denoise=False))


@pytest.mark.parametrize("scale", [1e-3, 1e4])
def test_unlit_colours_are_shown_as_they_are_at_any_exposure(scale):
    unlit, lit = np.zeros_like(RAMP), scale * RAMP
    unlit[:32], lit[:32] = linear_from_srgb(np.array([200, 100, 50]) / 255), 0
    shown = Frame(lit + unlit, unlit=unlit).display()
    assert shown[:24].mean(axis=(0, 1)) == pytest.approx([200, 100, 50], abs=1)
    assert 100 < shown[40:].mean() < 240


@pytest.mark.parametrize("failure", [OSError("No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_earlier_picture_and_no_litter(tmp_path, monkeypatch, failure):
    def fail_halfway(image, file, **options):
        file.write(b"half")
        raise failure

    (tmp_path / "a.png").write_bytes(b"earlier")
    monkeypatch.setattr(Image.Image, "save", fail_halfway)
    with pytest.raises(type(failure)):
        Frame(RAMP).save(tmp_path / "a.png")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]


def test_saving_through_a_link_keeps_the_link(tmp_path):
    (tmp_path / "latest.png").symlink_to("take-2.png")
    Frame(RAMP).save(tmp_path / "latest.png")
    assert (tmp_path / "latest.png").is_symlink()
    assert (tmp_path / "take-2.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("name", "words"),
    [("a.pgn", "did you mean `.png`"), ("folder.png", "is a folder"), ("file/a.png", "cannot be"), ("a.webp", "16383")],
)
def test_a_path_that_cannot_be_written_is_refused(tmp_path, name, words):
    (tmp_path / "folder.png").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=words):
        files.check_picture_path(tmp_path / name, (16384, 1))


@pytest.mark.parametrize("fast", [False, True])
def test_denoising_leaves_the_rim_of_an_even_picture_as_bright_as_its_middle(fast):
    even = np.ones((24, 32, 3), np.float32)
    frame = Frame(even, albedo=even / 2, normal=even * (0, 0, 1), spp=4)
    assert np.asarray(frame.denoised(fast=fast)) == pytest.approx(1, rel=0.04)
