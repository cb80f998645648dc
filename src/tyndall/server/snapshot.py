"""The bundle with the light so far in it, as an export has it, for a viewer that cannot open a WebSocket."""

from tyndall.bake.light import LightDescription
from tyndall.bundle import Bundle
from tyndall.bundle.manifest import Part
from tyndall.bundle.packing import Files
from tyndall.server.light import Light


def with_light(bundle: Bundle, light: Light | None) -> Bundle:
    """Only the light's files come with it."""
    files = Files()
    if light is None or light.layout is None or not light.chunks:
        return Bundle(bundle.manifest, files)
    listed = [chunk for chunk in light.layout.chunks if chunk.file in light.chunks]
    folder = files.add_folder("light", {chunk.file: light.chunks[chunk.file].data for chunk in listed})
    part = Part[LightDescription](folder=folder, description=light.layout.model_copy(update={"chunks": listed}))
    sizes = bundle.manifest.sizes | {name: len(data) for name, data in files.items()}
    return Bundle(bundle.manifest.model_copy(update={"light": part, "sizes": sizes}), files)
