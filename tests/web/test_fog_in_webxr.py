"""A hand-held torch in an emulated headset, against the path tracer."""

import numpy as np

import tyndall
from support.fog_stage import from_srgb, picture

HEAD, TORCH, AIM = (0, 1.6, 0), (0.06, 1.52, 0), (0, 1.3, -4)
FOG = {"type": "uniform", "density": 0.15, "albedo": 0.9, "anisotropy": 0.6}
BOXES = [
    {"position": (0, -0.1, 0), "size": (20, 0.2, 20)},
    {"position": (0, 2, -5), "size": (20, 4, 0.2)},
    {"position": (0.1, 1, -1), "size": (0.12, 2, 0.12)},
]
SIDE = 64


def traced(eye):
    scene = tyndall.Scene.model_validate(
        {
            "camera": {"position": eye, "look_at": (eye[0], eye[1], -9), "fov": 80},
            "render": {"max_bounces": 1},
            "materials": {"matte": {"type": "diffuse", "color": 0.2}},
            "objects": [box | {"type": "box", "material": "matte"} for box in BOXES],
            "lights": [
                {
                    "type": "spot",
                    "position": TORCH,
                    "look_at": AIM,
                    "intensity": 6,
                    "inner_angle": 25,
                    "outer_angle": 25,
                }
            ],
            "fog": [FOG],
        }
    )
    return np.asarray(tyndall.render(scene, spp=64, size=(SIDE, SIDE)))


def error(shown, truth):
    """Over 4 x 4 pixel blocks, in percent."""
    shown, truth = (image.reshape(SIDE // 4, 4, SIDE // 4, 4, 3).mean((1, 3)) for image in (shown, truth))
    return 100 * (abs(shown - truth) / (truth + 0.1 * truth.mean())).mean()


def test_a_moving_shadowed_torch_matches_the_path_tracer_in_both_eyes_with_no_lag(pages):
    setting = {
        "size": (2 * SIDE, SIDE),
        "fov": 80,
        "position": HEAD,
        "fog": FOG,
        "things": [box | {"kind": "MeshLambertMaterial", "color": (0.2, 0.2, 0.2)} for box in BOXES],
        "lights": [{"type": "spot", "position": TORCH, "look_at": AIM, "intensity": 6, "angle": 25}],
    }
    seen = pages.open("fog/xr.ts", size=setting["size"]).call("sweep", setting)
    halves = np.split(from_srgb(picture(seen["pixels"], setting)), 2, axis=1)
    truths = [np.minimum(traced(eye), 1) for eye in seen["eyes"]]
    errors = [error(half, truth) for half, truth in zip(halves, truths, strict=True)]
    print("error in each eye, percent:", np.round(errors, 1))
    assert max(errors) < 15
    assert error(halves[0], truths[1]) > 2 * errors[0]
