"""Pick among the cameras that a scene and its models already have."""

from tyndall.contents import Contents, gather
from tyndall.errors import InputError
from tyndall.scene import Camera, Scene
from tyndall.spelling import suggestion
from tyndall.staging.timing import may_move


def with_camera(scene: Scene, name: str | None) -> Scene:
    """The scene seen by the camera of that name or number: its views come first, then its models' cameras."""
    if name is None or name == scene.camera.name:
        return scene
    cameras = scene.views + gather(scene).cameras
    by_name = {str(number): camera for number, camera in enumerate(cameras)}
    by_name |= {camera.name: camera for camera in reversed(cameras) if camera.name}
    if str(name) in by_name:
        return scene.updated({"camera": reference_to(by_name[str(name)], scene)})
    if not cameras:
        raise InputError(f"There is no camera called `{name}`: this scene has none to choose from. Leave --camera out.")
    names = [camera.name or str(number) for number, camera in enumerate(cameras)]
    raise InputError(f"There is no camera called `{name}`; {suggestion(str(name), dict.fromkeys(names))}")


def reference_to(camera: Camera, scene: Scene) -> Camera:
    """One of the scene's other cameras as its own: a copy, or just its name if a copy might be left behind."""
    return Camera(name=camera.name) if camera.name and may_move(scene) else camera


def inherited(scene: Scene, contents: Contents) -> Camera:
    """The scene's camera. With no position, the view or model's camera of its name, or the first, under its keys."""
    others = scene.views + contents.cameras
    if scene.camera.position is not None or not others:
        return scene.camera
    source = next((other for other in others if other.name == scene.camera.name), others[0])
    return Camera(**source.stated() | scene.camera.stated())
