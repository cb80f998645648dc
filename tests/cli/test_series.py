import av


def test_a_tour_goes_to_a_video_and_numbered_files_and_is_not_made_twice(tyndall, tmp_path):
    command = ("render", "wall.toml", "--tour", "--frames", "1-3", "--fps", "10", "--spp", "1", "--no-denoise")
    first = tyndall(*command, "-o", "tour.mp4", "-o", "out/a.exr")
    assert first.status == 0 and "out/a_####.exr: rendered 3 frames" in first.err.replace("\\", "/")
    assert sorted(path.name for path in tmp_path.glob("out/a*")) == ["a_0001.exr", "a_0002.exr", "a_0003.exr"]
    with av.open(tmp_path / "tour.mp4") as video:
        assert (video.streams.video[0].frames, video.streams.video[0].average_rate) == (3, 10)
    assert "skipped 3" in tyndall(*command, "-o", "tour.mp4", "--resume").err
    assert tyndall(*command).status == 0 and (tmp_path / "wall.mp4").exists()


def test_bad_frames_are_bad_input(tyndall):
    outcome = tyndall("render", "wall.toml", "--frames", "1to9")
    assert outcome.status == 2 and "such as 1-120" in outcome.err
