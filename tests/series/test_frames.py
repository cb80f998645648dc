import av
import numpy as np
import pytest
from PIL import Image

from tyndall import InputError, InputWarning, render, render_frames
from tyndall.scene import Camera, Diffuse, GridFog, Keyframes, Rect, Scene, Sky
from tyndall.series.video import write_video
from tyndall.staging import complete

FILM = Scene(
    camera=Camera(position=(0, 0, 5), look_at=(0, 0, 0), fov=1),
    render={"size": (9, 6), "spp": 1},
    materials={"glow": Diffuse(color=0, emission=1)},
    objects=[Rect(direction=(0, 0, 1), material="glow")],
    keyframes=[Keyframes(key="materials.glow.emission", frames=(1, 4), values=(1, 4), interpolation="linear")],
)


def shoot(output, scene=FILM, **options):
    return render_frames(scene, output, denoise=False, **options)[:2]


def pictures(folder):
    return [np.asarray(Image.open(path), float) for path in sorted(folder.glob("*.png"))]


def test_numbered_frames_brighten_at_one_exposure_however_they_are_split(tmp_path):
    assert shoot(tmp_path / "whole/a.png") == (4, 0)
    assert [path.name for path in sorted((tmp_path / "whole").glob("a*"))] == [f"a_000{n}.png" for n in (1, 2, 3, 4)]
    assert (np.diff([picture.mean() for picture in pictures(tmp_path / "whole")]) > 3).all()
    for frames in ("3-4", 1, range(2, 3)):
        shoot(tmp_path / "parts/##.png", frames=frames)
    assert np.array_equal(pictures(tmp_path / "parts"), pictures(tmp_path / "whole"))


def test_raw_frames_hold_the_keyed_values_at_the_rate_asked_for(tmp_path):
    import OpenEXR

    by_time = FILM.updated({"keyframes.0.times": (0, 1)})
    assert shoot(tmp_path / "#.exr", by_time, fps=2) == (3, 0)
    means = [OpenEXR.File(str(tmp_path / f"{n}.exr")).channels()["RGB"].pixels.mean() for n in (1, 2, 3)]
    assert means == pytest.approx([1, 2.5, 4])


def test_passes_get_files_of_their_own(tmp_path):
    with pytest.warns(InputWarning, match="only frame 2.*1-2"):
        shoot([tmp_path / "a.png", tmp_path / "b.mp4"], frames=2, passes=["depth", "clear"])
    names = sorted(path.name for path in tmp_path.glob("[ab]*"))
    assert names == ["a_0002.clear.png", "a_0002.passes.exr", "a_0002.png", "b.clear.mp4", "b.mp4"]


def test_only_what_is_missing_damaged_or_changed_is_rendered_again(tmp_path):
    output, scene = tmp_path / "#.png", FILM.updated({"render.exposure": 2})
    shoot(output, scene)
    assert shoot(output, scene) == shoot(output, scene, resume=True) == (0, 4)
    (tmp_path / "1.png").unlink()
    (tmp_path / "3.png").write_bytes(b"cut off")
    assert shoot(output, scene, resume=True) == (2, 2)
    changed = scene.updated({"keyframes.0.values": (1, 5)})
    with pytest.raises(InputError, match=r"2\.png.*another scene"):
        shoot(output, changed, resume=True)
    assert shoot(output, changed) == (3, 1)
    assert shoot(output, changed, spp=2, resume=True) == (4, 0)


def test_an_interrupted_video_keeps_its_frames_and_then_plays(tmp_path):
    def interrupt(tally):
        if tally.rendered == 2:
            raise KeyboardInterrupt

    video = tmp_path / "film.mp4"
    with pytest.raises(KeyboardInterrupt):
        shoot(video, fps="30000/1001", progress=interrupt)
    assert not video.exists()
    assert shoot(video, fps="30000/1001", resume=True) == (2, 2)
    assert shoot(video, fps="30000/1001") == (0, 4) and not list(tmp_path.rglob("*.png"))
    data = video.read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    with av.open(video) as container:
        stream = container.streams.video[0]
        codec = stream.codec_context
        assert (codec.name, codec.profile, codec.pix_fmt) == ("h264", "High", "yuv420p")
        assert (codec.width, codec.height, str(stream.average_rate)) == (10, 6, "30000/1001")
        assert (np.diff([frame.to_ndarray(format="rgb24").mean() for frame in container.decode(stream)]) > 3).sum() == 3


def test_a_short_video_leaves_the_waiting_frames_of_a_longer_one(tmp_path):
    def interrupt(tally):
        if tally.rendered == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        shoot(tmp_path / "film.mp4", progress=interrupt)
    assert shoot(tmp_path / "film.mp4", frames="1-2") == (0, 2)
    assert shoot(tmp_path / "film.mp4", resume=True) == (1, 3)


def test_raw_frames_do_not_depend_on_the_exposure(tmp_path):
    shoot(tmp_path / "a.exr")
    assert shoot(tmp_path / "a.exr", FILM.updated({"render.exposure": 3}), resume=True) == (0, 4)
    assert shoot([tmp_path / "a.exr", tmp_path / "a.mp4"], resume=True) == (4, 0)


def test_video_colours_are_coded_as_they_are_tagged(tmp_path):
    Image.new("RGB", (16, 16), (255, 0, 0)).save(tmp_path / "red.png")
    write_video(tmp_path / "red.mp4", [tmp_path / "red.png"], (16, 16), 24)
    with av.open(tmp_path / "red.mp4") as container:
        frame = next(container.decode(video=0))
    # Pure red in limited-range BT.709.
    assert [bytes(plane)[0] for plane in frame.planes] == pytest.approx([63, 102, 240], abs=1)
    assert (frame.colorspace, frame.color_range) == (1, 1)


def test_bad_requests_are_refused_before_any_frame(tmp_path):
    for number in (1, 3):
        np.save(tmp_path / f"smoke{number}.npy", np.ones((2, 2, 2)))
    for output, scene, options, message in [
        ("a.png", FILM, {"frames": "9-2"}, "before it starts"),
        ("a.png", FILM, {"frames": "one"}, "such as 1-120"),
        ("a.png", FILM, {"frames": "1-10000000"}, "at most 999999"),
        ("a.png", FILM, {"fps": 0}, "fps"),
        ("a.tga", FILM, {}, "picture format"),
        ("a.MOV", FILM, {}, r"only video .* is `\.mp4`"),
        ("a.mp4", Scene(sky=Sky()), {}, "Nothing in this scene moves"),
        ("a.mp4", Scene(sky=Sky(), fog=[GridFog(file=tmp_path / "smoke#.npy")]), {}, r"smoke2\.npy"),
    ]:
        with pytest.raises(InputError, match=message):
            shoot(tmp_path / "out" / output, scene, **options)
    assert not list(tmp_path.glob("out/*"))
    with pytest.warns(InputWarning, match="all alike"):
        shoot(tmp_path / "a.exr", FILM.still(), frames=1)


def test_a_fade_from_black_gets_no_daylight():
    fade = FILM.updated({"keyframes.0.values": (0, 3), "materials.glow.color": 0.5, "camera.fov": 90})
    assert not np.asarray(render(complete(fade.at(0)))).any()


def test_a_single_picture_shows_the_scene_s_moment():
    assert np.asarray(render(FILM)).mean() == 1
    assert np.asarray(render(FILM.updated({"animation.time": 2 / 24}))).mean() == pytest.approx(3)
