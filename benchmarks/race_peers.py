"""The peers' half of `race.py`, run in their Python. Both are unbiased: no denoiser, clamp or glossy blur."""

import time
from pathlib import Path

import numpy as np
from processes import answer_call

MITSUBA = {"mitsuba": "scalar_rgb", "mitsuba-llvm": "llvm_ad_rgb"}
CYCLES = {"cycles": {}, "cycles-guided": {"use_guiding": True}, "cycles-marched": {"volume_biased": True}}


def renderer(name, path, size, folder):
    import peer_scene

    scene = peer_scene.load(path)
    scene["render"]["size"] = size
    if name in MITSUBA:
        import peer_mitsuba

        return peer_mitsuba.renderer(scene, MITSUBA[name])
    import peer_cycles

    return peer_cycles.renderer(scene, folder, **CYCLES[name])


def draw_pair(name, path, size, seconds, output):
    """Save two images, and return their samples and the seconds that one takes.

    The time is that of the quicker image, less all that does not grow with the samples.
    """
    render = renderer(name, Path(path), size, Path(output).parent)

    def timed(spp, seed):
        start = time.perf_counter()
        return render(spp, seed), time.perf_counter() - start

    def sampling(took):
        return min(took, (took - single) * spp / (spp - 1))

    spp, single = 2, min(timed(1, seed)[1] for seed in (0, 1))
    while True:
        first, took = timed(spp, 11)
        if sampling(took) >= seconds / 2:
            second, again = timed(spp, 12)
            if sampling(again) >= seconds / 4:
                np.save(output, [first, second])
                return spp, sampling(min(took, again))
        spp <<= int(np.clip(round(np.log2(seconds / max(sampling(took), 1e-3))), 1, 3))


if __name__ == "__main__":
    answer_call(globals())
