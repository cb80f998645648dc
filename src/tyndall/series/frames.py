"""From an animated scene to numbered pictures, or a video."""

import os
import shutil
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tyndall.atomic import check_writable, replacing
from tyndall.errors import InputError, InputWarning
from tyndall.image.files import check_picture_path, files_for, is_raw, is_video
from tyndall.jobs.fingerprint import digest, scene_digest
from tyndall.jobs.progress import Progress
from tyndall.jobs.request import Request
from tyndall.rendering import render_each
from tyndall.scene import Scene
from tyndall.scene.numbered import as_pattern, with_number
from tyndall.series import ledger
from tyndall.series.encoding import File, encoded
from tyndall.series.ledger import Recipe
from tyndall.series.options import checked_options
from tyndall.series.shooting import Frames, planned, steadily_exposed
from tyndall.series.tally import Tally
from tyndall.series.video import PHONE_PIXELS, write_video
from tyndall.staging import complete

Output = str | os.PathLike[str]

_OTHER_VIDEOS = (".avi", ".gif", ".m4v", ".mkv", ".mov", ".mpg", ".webm", ".wmv")


def render_frames(
    scene: Scene,
    output: Output | Sequence[Output],
    *,
    frames: Frames | None = None,
    fps: float | str | None = None,
    tour: bool = False,
    size: tuple[int, int] | None = None,
    denoise: bool = True,
    resume: bool = False,
    cluster: Any = None,
    progress: Callable[[Tally], None] | None = None,
    **options: Any,
) -> Tally:
    """Render an animation, at one exposure. Frames that are there already, and would come out the same, are skipped.

    Args:
        scene: What to render.
        output: An `.mp4`, or a picture's name, in which `####` stands for the frame's number. May be a list.
        frames: Such as `"1-120"`, `(1, 120)` or a `range`. By default the scene's, or as long as anything moves.
        fps: Frames per second, in place of the scene's.
        tour: Whether the camera glides through the scene's views.
        size: Width and height, in place of the scene's.
        denoise: Whether pictures for looking at are denoised.
        resume: Go on from the checkpoint of an unfinished frame, and refuse to replace frames of another scene.
        cluster: A Dask client, its address, or `"local"`. Each worker takes whole frames.
        progress: Called now and then with how far it has got.
        options: As for `render`, for each frame. All frames have the same seed, so still parts do not shimmer.

    Raises:
        InputError: If the scene, an output or an option cannot be used.
    """
    if not isinstance(scene, Scene):
        raise InputError(f"`render_frames` takes a Scene, not {scene!r:.80}. Read a file with `tyndall.load` first.")
    request = checked_options(options | {"resume": resume})
    paths = [Path(each) for each in ([output] if isinstance(output, str | os.PathLike) else output)]
    scene, numbers = planned(scene if size is None else scene.updated({"render.size": size}), frames, fps, tour)
    files = _checked_files(paths, request, numbers[0], scene.render.size)
    if len(numbers) == 1 and numbers[0] > 1 and any(map(is_video, paths)):
        message = f"The video holds only frame {numbers[0]}. For that many frames, ask for 1-{numbers[0]}."
        warnings.warn(message, InputWarning, stacklevel=2)
    if not all(map(is_raw, paths)):
        scene = steadily_exposed(scene, request.threads)
    shoot = _Shoot(scene, numbers, request, denoise, progress or (lambda _: None))
    # A video's frames wait in files, so that they outlast a crash.
    stills = {
        path: (path.parent / ledger.FOLDER / path.name / "####.png", is_clear)
        for path, is_clear in files
        if is_video(path) and not shoot.has_finished(path)
    }
    shoot.render([file for file in files if not is_video(file[0])] + list(stills.values()), cluster)
    for video, (pattern, _) in stills.items():
        pictures = [with_number(pattern, number) for number in numbers]
        write_video(video, pictures, scene.render.size, scene.animation.fps / numbers.step)
        ledger.record(video, shoot.whole_recipe())
        # Other frames there are those of a longer video that has yet to be finished.
        if set(pattern.parent.glob("*.png")) <= set(pictures):
            shutil.rmtree(pattern.parent)
    return shoot.tally


def _checked_files(outputs: list[Path], request: Request, first: int, size: tuple[int, int]) -> list[File]:
    """The videos and numbered names to write, with those that the passes need."""
    if not outputs:
        raise InputError("An animation needs an output, such as film.mp4 or frame_####.png.")
    for path in outputs:
        if path.suffix.lower() in _OTHER_VIDEOS:
            raise InputError(f"{path}: the only video that Tyndall writes is `.mp4`. Use that, or numbered pictures.")
    files = files_for([path if is_video(path) else as_pattern(path) for path in outputs], tuple(request.passes))
    for path, _ in files:
        if not is_video(path):
            check_picture_path(with_number(path, first), size)
            continue
        check_writable(path)
        if size[0] * size[1] > PHONE_PIXELS:
            warnings.warn(f"{path}: phones play no video larger than 4096 x 2304.", InputWarning, stacklevel=3)
    return files


class _Shoot:
    def __init__(
        self, scene: Scene, numbers: range, request: Request, denoise: bool, report: Callable[[Tally], None]
    ) -> None:
        self.scene, self.numbers, self.request, self.denoise, self.report = scene, numbers, request, denoise, report
        self.tally = Tally(total=len(numbers))
        self._recipes: dict[tuple[int, bool], Recipe] = {}

    def render(self, files: list[File], cluster: Any) -> None:
        """Writes each frame under each of the numbered names."""
        waiting: deque[int] = deque()

        def is_finished(number: int) -> bool:
            paths = (with_number(pattern, number) for pattern, _ in files)
            resume = self.request.resume
            return False not in [ledger.is_finished(path, self._recipe(number, is_raw(path)), resume) for path in paths]

        def unfinished() -> Iterator[tuple[Scene, dict[str, Any]]]:
            for number in self.numbers:
                if is_finished(number):
                    self._count(skipped=1)
                else:
                    waiting.append(number)
                    yield self._moment(number), vars(self.request)

        def report(now: Progress) -> None:
            self.report(self.tally._replace(current=now))

        finish = partial(encoded, files=files, denoise=self.denoise)
        for contents in render_each(
            unfinished(), cluster=cluster, threads=self.request.threads, finish=finish, progress=report
        ):
            number = waiting.popleft()
            for pattern, data in contents.items():
                with replacing(path := with_number(pattern, number)) as draft:
                    draft.write_bytes(data)
                ledger.record(path, self._recipe(number, is_raw(path)))
            self._count(rendered=1)

    def has_finished(self, video: Path) -> bool:
        # Its recipe takes every frame's, so it is worked out only if there is a video to compare with.
        return ledger.recipe_of(video) is not None and ledger.is_finished(video, self.whole_recipe(), False)

    def whole_recipe(self) -> Recipe:
        recipes = [self._recipe(number, False) for number in self.numbers]
        return Recipe(digest([each.scene for each in recipes], self.scene.animation.fps), recipes[0].finish)

    def _moment(self, number: int) -> Scene:
        return complete(self.scene.at(self.scene.animation.time_of(number)))

    def _recipe(self, number: int, raw: bool) -> Recipe:
        if (number, raw) not in self._recipes:
            moment, request = self._moment(number), self.request
            unused = ("spp", "exposure", "white_balance") if raw else ("spp",)
            content = scene_digest(moment.updated({f"render.{key}": None for key in unused}))
            self._recipes[number, raw] = Recipe(
                digest(content, request.seed, request.method),
                digest(request.time, request.spp or moment.render.spp, sorted(request.passes), raw or self.denoise),
            )
        return self._recipes[number, raw]

    def _count(self, rendered: int = 0, skipped: int = 0) -> None:
        self.tally = Tally(self.tally.rendered + rendered, self.tally.skipped + skipped, self.tally.total)
        self.report(self.tally)
