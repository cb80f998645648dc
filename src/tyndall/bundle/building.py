"""From a scene to a bundle. Every slow part is cached by content, so only what an edit touches is made again."""

import gzip
import json
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from tyndall.bake.cards import bake_cards
from tyndall.bake.light import bake_light
from tyndall.bake.pieces import Baked
from tyndall.bake.voxels import bake_voxels
from tyndall.bundle.lights import describe_lights
from tyndall.bundle.manifest import TECHNIQUES, Look, Manifest, Pose, Technique, View
from tyndall.bundle.packing import Files
from tyndall.bundle.panoramas import bake_panoramas
from tyndall.bundle.sky import bake_sky
from tyndall.bundle.stills import exposure_of, poster_of
from tyndall.bundle.surfaces import Budget, pack_surfaces
from tyndall.contents import gather
from tyndall.contents.extent import fog_outline
from tyndall.contents.parts import Contents
from tyndall.fitting import quick_fit
from tyndall.image.tone import white_balance_matrix
from tyndall.scene import Camera, Scene
from tyndall.staging import complete
from tyndall.trace.passes import Run
from tyndall.world.assembly import assemble

SlowPart = Literal["light", "fit", "voxels", "cards", "poster", "views"]

_bake_sky = lru_cache(maxsize=1)(bake_sky)


@dataclass(frozen=True, eq=False)
class Bundle:
    manifest: Manifest
    files: dict[str, bytes]
    """By the names in the manifest, each of which holds a hash of its content."""


def build(
    scene: Scene,
    techniques: Sequence[Technique] = TECHNIQUES,
    *,
    title: str = "Tyndall",
    budget: Budget | None = None,
    effort: float = 1.0,
    previous: Bundle | None = None,
    without: Collection[SlowPart] = (),
    progress: Callable[[str], object] | None = None,
    run: Run | None = None,
) -> Bundle:
    """Make what those techniques need to draw a scene.

    Args:
        effort: The share of the usual time that baking takes.
        without: Parts that are not made. Each is taken over from `previous` as it is, or is absent.
        progress: Told what is made next, and how far the views have got, as in "views 35%". It may raise to stop.
        run: Does the jobs of the voxels, cards, fit and views, and may likewise raise; by default on every core.
    """
    scene = complete(scene)
    contents = gather(scene)
    origin = assemble(contents.shapes).origin
    maker = _Maker(previous, without, progress or (lambda _: None))
    maker.report("surfaces")
    surfaces = pack_surfaces(contents.shapes, budget or Budget())
    maker.files.update(surfaces.files)
    ev100 = exposure_of(scene)
    parts = _slow_parts(scene, contents, techniques, ev100, effort, run, maker)
    sky = maker.stored("sky", _bake_sky(contents.sky))
    manifest = Manifest(
        title=title,
        techniques=tuple(techniques),
        origin=origin.tolist(),
        bounds=_bounds(contents, surfaces.outline, origin),
        camera=_pose(scene.camera),
        size=scene.render.size,
        views=tuple(View(name=view.name, pose=_pose(_completed(view, scene))) for view in scene.views),
        look=Look(
            ev100=ev100,
            white_balance=white_balance_matrix(scene.render.white_balance).ravel().tolist(),
            max_bounces=scene.render.max_bounces,
        ),
        lights=tuple(describe_lights(contents.lights, origin)),
        fog=tuple(_table(volume.fog) for volume in contents.volumes if volume.grid is None),
        surfaces=surfaces.description,
        sky=sky,
        sizes={name: len(content) for name, content in maker.files.items()},
        **parts,
    )
    return Bundle(manifest, maker.files)


def needs_light(contents: Contents, techniques: Sequence[Technique] = TECHNIQUES) -> bool:
    """Whether anything takes its light from the bake. Grids bring their own, and so may a fitted volume."""
    own_light_shows = set(techniques) <= {"analytic", "realtime"}
    analytic = (volume for volume in contents.volumes if volume.grid is None)
    fog_needs_it = any(not (own_light_shows and getattr(volume.fog, "light", None)) for volume in analytic)
    return bool(contents.shapes.parts or contents.shapes.balls) or fog_needs_it


class _Maker:
    def __init__(self, previous: Bundle | None, without: Collection[SlowPart], report: Callable[[str], object]) -> None:
        self.previous, self.without, self.report = previous, without, report
        self.files = Files()

    def part(self, key: str, kind: SlowPart, make: Callable[[], Baked[Any] | tuple[str, bytes] | None]) -> Any:
        """The manifest's value for `key`: from a bake, from one named file, or from the previous bundle."""
        if kind in self.without:
            return self._taken_over(key)
        self.report(kind)
        made = make()
        return self.files.add(*made) if isinstance(made, tuple) else self.stored(key, made)

    def stored(self, key: str, baked: Baked[Any] | None) -> Any:
        return baked and {"folder": self.files.add_folder(key, baked.files), "description": baked.description}

    def _taken_over(self, key: str) -> Any:
        if self.previous is None or (old := getattr(self.previous.manifest, key)) is None:
            return None
        start = old if isinstance(old, str) else old.folder
        self.files.update({name: content for name, content in self.previous.files.items() if name.startswith(start)})
        return old


def _slow_parts(
    scene: Scene,
    contents: Contents,
    techniques: Sequence[Technique],
    ev100: float,
    effort: float,
    run: Run | None,
    maker: _Maker,
) -> dict[str, Any]:
    grids = [volume for volume in contents.volumes if volume.grid is not None]
    has_analytic = len(grids) < len(contents.volumes)
    is_fitted = not grids and any(volume.fog.light for volume in contents.volumes if hasattr(volume.fog, "light"))
    wants = set(techniques)
    # `analytic` has no 3D textures, so it draws a fit in place of grids.
    wants_fit = (grids and "analytic" in wants) or (contents.volumes and not is_fitted and "realtime" in wants)
    wants_whole = "voxel" in wants and has_analytic
    wants_grids = grids and wants - {"analytic"} - ({"voxel"} if wants_whole else set())
    plans: dict[str, tuple[SlowPart, object, Callable[[], Any]]] = {
        "light": ("light", needs_light(contents, techniques), lambda: bake_light(scene, effort=effort)),
        "grids": ("voxels", wants_grids, lambda: bake_voxels(scene, effort=effort, run=run)),
        "voxels": ("voxels", wants_whole, lambda: bake_voxels(scene, whole=True, effort=effort, run=run)),
        "cards": ("cards", "billboard" in wants and has_analytic, lambda: bake_cards(scene, run)),
        "fit": ("fit", wants_fit, lambda: _fit(scene, effort, run)),
        "poster": ("poster", True, lambda: ("poster.webp", poster_of(scene, ev100))),
        "panoramas": ("views", scene.views, lambda: _panoramas(scene, ev100, effort, run, maker.report)),
    }
    return {key: maker.part(key, kind, make) if wanted else None for key, (kind, wanted, make) in plans.items()}


def _panoramas(
    scene: Scene, ev100: float, effort: float, run: Run | None, report: Callable[[str], object]
) -> Baked[Any]:
    """Less effort makes them smaller, since they have few samples to spare."""

    def report_share(done: float) -> None:
        report("views")
        if percent := 5 * int(20 * done):
            report(f"views {percent}%")

    size = [math.ceil(side * math.sqrt(min(effort, 1))) for side in scene.render.size]
    return bake_panoramas(scene.updated({"render.size": size}), ev100, report_share, run)


def _fit(scene: Scene, effort: float, run: Run | None) -> tuple[str, bytes]:
    return "fit.bin", gzip.compress(json.dumps(quick_fit(scene, effort, run), separators=(",", ":")).encode(), mtime=0)


def _table(fog: Any) -> dict[str, Any]:
    return {"type": fog.type, **fog.model_dump(mode="json", exclude_unset=True, exclude_none=True)}


def _completed(view: Camera, scene: Scene) -> Camera:
    return view if view.position and view.look_at else complete(scene.updated({"camera": view})).camera


def _pose(camera: Camera) -> Pose:
    assert camera.position and camera.look_at
    _, top, back = camera.frame().T
    along_up = abs(back @ camera.up) > 0.999 * np.linalg.norm(camera.up)
    return Pose(
        type="orthographic" if camera.type == "orthographic" else "perspective",
        position=camera.position,
        look_at=camera.look_at,
        up=top.tolist() if along_up else camera.up,
        fov=camera.fov,
        height=camera.height,
        shift=camera.shift,
    )


def _bounds(contents: Contents, surfaces: np.ndarray, origin: np.ndarray) -> Any:
    panels = [light.corners() for light in contents.lights if light.type == "rect"]
    points = np.concatenate([surfaces, *panels, *map(fog_outline, contents.volumes)]) - origin
    return (points.min(axis=0).tolist(), points.max(axis=0).tolist()) if len(points) else None
