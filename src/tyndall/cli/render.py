"""The `render` command."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from tyndall.cli import series
from tyndall.cli.messages import stopping_as_on_ctrl_c, without_dask_logs
from tyndall.cli.options import Camera, Changes, Fog, Quiet, Size, Source, Threads, Up
from tyndall.cli.series import Fps, Frames, Tour
from tyndall.errors import InputError

Method = Annotated[
    Literal["path", "whitted", "forward", "realtime", "analytic", "froxel", "voxel", "shafts", "billboard"],
    Option(
        metavar="M", help="path, whitted or forward; in a browser realtime, analytic, froxel, voxel, shafts, billboard."
    ),
]
Passes = Annotated[
    list[str] | None,
    Option(metavar="NAMES", help="Also save depth, distance, normal, albedo, transmittance, fog, clear, or all."),
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Render on a Dask cluster: its address or scheduler file, or `local`.")
]
Resume = Annotated[bool, Option("--resume", help="Go on with a render that was cut short, or add samples to one.")]
Checkpoint = Annotated[Path | None, Option(metavar="FILE", help="Keep the checkpoint here, not beside the output.")]


def render(
    scene: Source,
    output: Annotated[
        list[Path] | None,
        Option("-o", "--output", metavar="FILE", help="A .png, .jpg, .webp, .mp4, or raw .exr or .npz. Repeatable."),
    ] = None,
    spp: Annotated[int | None, Option(metavar="N", help="Samples per pixel; by default the scene's, or 64.")] = None,
    time: Annotated[str | None, Option(metavar="DURATION", help="Render for this long, such as 30s or 5m.")] = None,
    size: Size = None,
    fog: Fog = None,
    camera: Camera = None,
    up: Up = None,
    changes: Changes = None,
    exposure: Annotated[float | None, Option(metavar="EV100", help="Higher is darker; by default automatic.")] = None,
    no_denoise: Annotated[bool, Option("--no-denoise", help="Keep the noise.")] = False,
    seed: Annotated[int, Option(metavar="N", help="Another seed gives other noise.")] = 0,
    method: Method = "path",
    device: Annotated[Literal["auto", "cpu", "cuda"], Option(help="`auto` takes a GPU if one works.")] = "auto",
    threads: Threads = None,
    cluster: Cluster = None,
    resume: Resume = False,
    checkpoint: Checkpoint = None,
    passes: Passes = None,
    frames: Frames = None,
    fps: Fps = None,
    tour: Tour = False,
    quiet: Quiet = False,
) -> None:
    """Make a picture of a scene, a model or a volume.

    Without -o it goes to a new PNG named after SCENE. Ctrl-C saves the picture so far as NAME.partial.EXT.
    A long render saves checkpoints by itself, for --resume.
    """
    from tyndall.cli import arguments, pictures
    from tyndall.jobs.request import pass_names

    length, animated = arguments.duration(time, spp), series.is_wanted(output, frames, fps, tour)
    if animated and checkpoint:
        raise InputError("--checkpoint is for one picture. An animation keeps those of its frames in the cache.")
    outputs = [] if animated else arguments.picture_paths(output, scene)
    names = pass_names(",".join(passes or ()))
    staged = arguments.scene(scene, size, fog, camera, up, changes, spp=spp, exposure=exposure)
    job: dict[str, Any] = {
        "spp": spp,
        "time": length,
        "seed": seed,
        "method": method,
        "device": device,
        "threads": threads,
    }
    job |= {"passes": names}
    showing = {"denoise": not no_denoise, "quiet": quiet}
    with stopping_as_on_ctrl_c(), without_dask_logs(cluster is not None):
        if animated:
            timing: dict[str, Any] = {"frames": frames, "fps": fps, "tour": tour}
            series.make(staged, scene, job, output, **timing, cluster=cluster, resume=resume, **showing)
        else:
            earlier = arguments.last_checkpoint(scene) if resume and not output else None
            job |= {"cluster": cluster, "resume": resume, "checkpoint": checkpoint or earlier}
            pictures.make(staged, scene, job, outputs, **showing)
