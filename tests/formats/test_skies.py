"""Radiance and OpenEXR panoramas."""

import numpy as np
import OpenEXR
import pytest
from numpy.testing import assert_array_equal

from tyndall.errors import InputError
from tyndall.formats import read_sky, sky_from_array

RGBE = np.uint8([[[128, 64, 32, 129]] * 8, [[128 + x, 0, 0, 137] for x in range(7)] + [[9, 9, 9, 0]]])
SKY = np.float32([[[1, 0.5, 0.25]] * 8, [[256 + 2 * x, 0, 0] for x in range(7)] + [[0, 0, 0]]])
RUNS = b"\2\2\0\x08" + b"\x88\x80\x88\x40\x88\x20\x88\x81"
PLAIN = b"\2\2\0\x08" + b"".join(b"\x08" + channel.tobytes() for channel in RGBE[1].T)


@pytest.fixture
def hdr(tmp_path):
    def read(size, body):
        (tmp_path / "a.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n" + size.encode() + b"\n" + body)
        return read_sky(tmp_path / "a.hdr")

    return read


@pytest.mark.parametrize(
    ("size", "body"),
    [
        ("-Y 2 +X 8", RUNS + PLAIN),
        ("+Y 2 +X 8", PLAIN + RUNS),
        ("-Y 2 +X 8", RGBE.tobytes()),
        ("-Y 2 +X 8", RGBE[0, 0].tobytes() + b"\1\1\1\7" + RGBE[1].tobytes()),
        ("-X 8 -Y 2", RGBE.transpose(1, 0, 2)[::-1].tobytes()),
    ],
    ids=["coded", "bottom first", "flat", "old runs", "by columns"],
)
def test_every_layout_of_hdr(hdr, size, body):
    assert_array_equal(hdr(size, body), SKY)


@pytest.mark.parametrize(
    ("size", "body", "message"),
    [
        ("-Y 2 +X 8", RUNS + PLAIN[:-1], "row 1 of 2"),
        ("-Y 2 +X 8", RUNS[:-2] + b"\x89\x81" + PLAIN, "row 0 of 2"),
        ("-Y 8000 +X 16000", RGBE.tobytes(), "cut off"),
        ("-Y 99999 +X 99999", RUNS, "limit"),
        ("2 by 8", RUNS, "header"),
    ],
    ids=range(5),
)
def test_a_bad_hdr_is_refused(hdr, size, body, message):
    with pytest.raises(InputError, match=message):
        hdr(size, body)


@pytest.fixture
def exr(tmp_path):
    def written(channels, **header):
        planes = {name: np.ascontiguousarray(plane) for name, plane in channels.items()}
        OpenEXR.File(header, planes).write(str(tmp_path / "a.exr"))
        return tmp_path / "a.exr"

    return written


@pytest.mark.parametrize("layer", ["", "ViewLayer.Combined."])
@pytest.mark.parametrize("kind", [np.float16, np.float32])
def test_exr(exr, layer, kind):
    channels = {name + letter: SKY[..., 0] * 0 for name in ("Albedo.", layer) for letter in "RGBA"}
    channels |= {layer + letter: SKY[..., index].astype(kind) for index, letter in enumerate("RGB")}
    assert_array_equal(read_sky(exr(channels)), SKY)


def test_a_bad_exr_is_refused_with_one_message(exr, capfd):
    with pytest.raises(InputError, match="channels Z"):
        read_sky(exr({"Z": SKY[..., 0]}))
    with pytest.raises(InputError, match="cube map"):
        read_sky(exr({"RGB": SKY}, envmap=OpenEXR.ENVMAP_CUBE))
    path = exr({"RGB": SKY})
    whole = path.read_bytes()
    for length in (10, len(whole) - 5):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="cut off"):
            read_sky(path)
    assert capfd.readouterr() == ("", "")


def test_values_that_cannot_be_light_are_mended(tmp_path):
    np.save(tmp_path / "a.npy", [[np.nan, -1, np.inf, 7]])
    assert_array_equal(read_sky(tmp_path / "a.npy")[0], np.repeat([[0], [0], [7], [7]], 3, axis=1))
    with pytest.raises(InputError, match="height x width x 3"):
        sky_from_array(np.ones((4, 4, 5)))
