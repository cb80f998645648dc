"""What the viewer reads first. Positions are relative to `origin`, but for those of poses and fog tables."""

from typing import Any, Generic, Literal, TypeVar, get_args

from pydantic import BaseModel

from tyndall.bake.cards.layout import CardLayout
from tyndall.bake.light import LightDescription
from tyndall.bake.voxels.layout import VoxelLayout
from tyndall.bundle.description import Description, Triple
from tyndall.bundle.geometry.levels import Geometry
from tyndall.bundle.lights import Light
from tyndall.bundle.materials import Images, Material
from tyndall.bundle.panoramas import Panoramas
from tyndall.bundle.sky import Sky

Technique = Literal["realtime", "analytic", "froxel", "voxel", "shafts", "billboard"]
TECHNIQUES: tuple[Technique, ...] = get_args(Technique)

Bake = TypeVar("Bake", bound=BaseModel)
FogTable = dict[str, Any]


class Part(Description, Generic[Bake]):
    """Something baked."""

    folder: str
    """Put before each file name in the description. It changes whenever one of the files does."""
    description: Bake


class Pose(Description):
    """A camera, by the keys of a scene file and in its coordinates."""

    type: Literal["perspective", "orthographic"]
    position: Triple
    look_at: Triple
    up: Triple
    fov: float
    height: float | None
    shift: tuple[float, float]


class View(Description):
    name: str
    pose: Pose


class Look(Description):
    ev100: float
    white_balance: tuple[float, ...]
    """3 x 3, row by row."""
    max_bounces: int


class Surfaces(Description):
    geometry: Geometry
    materials: tuple[Material, ...]
    images: Images


class Manifest(Description):
    format: Literal[1] = 1
    title: str
    techniques: tuple[Technique, ...]
    """Those whose data is here. The viewer starts with the first."""
    origin: Triple
    bounds: tuple[Triple, Triple] | None
    """The low and high corners of all that ends."""
    camera: Pose
    size: tuple[int, int]
    """Of the scene's own picture."""
    views: tuple[View, ...]
    look: Look
    lights: tuple[Light, ...]
    fog: tuple[FogTable, ...]
    """The `[[fog]]` tables that are no grids."""
    surfaces: Surfaces
    sky: Part[Sky] | None
    light: Part[LightDescription] | None
    grids: Part[VoxelLayout] | None
    """The grids alone."""
    voxels: Part[VoxelLayout] | None
    """All the fog as grids, for the `voxel` technique."""
    cards: Part[CardLayout] | None
    fit: str | None
    """A gzipped JSON list of analytic volumes that stand in for all the fog."""
    panoramas: Part[Panoramas] | None
    poster: str | None
    sizes: dict[str, int]
    """The bytes in each file."""
