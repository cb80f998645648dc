"""Converged pictures to measure against. The `path` method makes each when it is first needed, and the cache keeps it.

Pictures from elsewhere take their place if they lie beside the scene's file. NAME.reference.npz then holds `halves`,
two independent pictures, and NAME.views.npz holds `cameras`, pairs of a position and a point looked at, and `pictures`.
"""

import sys

import numpy as np
import scenes

import tyndall
from tyndall.atomic import replacing
from tyndall.image.difference import mean_error
from tyndall.jobs.fingerprint import scene_digest

NOISE = 1.0
"""What a reference aims for, in percent, by the likeness measure."""
_TRIAL_SPP, _MOST_SPP = 64, 4096
_SEEDS = (1001, 1002)
"""Far from those of any picture that is measured."""


def _converged(scene):
    def pair(spp):
        return np.array([tyndall.render(scene, spp=spp, seed=seed, device="cpu", checkpoint=False) for seed in _SEEDS])

    path = scenes.FOLDER / "references" / f"{scene_digest(scene)}.npy"
    if not path.exists():
        # The mean of two halves is off by half of their difference, and noise falls as the root of the samples.
        needed = _TRIAL_SPP * max(mean_error(*pair(_TRIAL_SPP)) / 2 / NOISE, 2) ** 2
        spp = min(2 ** round(np.log2(needed)), _MOST_SPP)
        print(f"Making a reference of 2 x {spp} samples; ", end="", file=sys.stderr, flush=True)
        pictures = pair(spp)
        print(f"its noise is {mean_error(*pictures) / 2:.1f}%.", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft, draft.open("wb") as file:
            np.save(file, pictures)
    return np.load(path).astype(float)


def halves(path, size=None):
    """Two independent converged pictures of a scene file, at its own size unless another is given."""
    scene, beside = tyndall.load(path), path.with_suffix(".reference.npz")
    size = tuple(size or scene.render.size)
    if beside.exists() and (found := np.load(beside)["halves"]).shape[2:0:-1] == size:
        return found.astype(float)
    return _converged(scene.updated({"render.size": size}))


def views(path):
    """For a scene file's own camera and each further one: the changes that lead to it, and its converged picture."""

    def move(position, look_at):
        return {"camera.position": position, "camera.look_at": look_at}

    yield {}, halves(path).mean(0)
    if (beside := path.with_suffix(".views.npz")).exists():
        stored = np.load(beside)
        for camera, picture in zip(stored["cameras"].tolist(), stored["pictures"], strict=True):
            yield move(*camera), picture.astype(float)
    else:
        for camera in scenes.VIEWS.get(path.stem, ()):
            yield move(*camera), _converged(tyndall.load(path).updated(move(*camera))).mean(0)
