"""The part of glTF's JSON that bears on a picture, with the specification's defaults."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, AliasPath, BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError
from pydantic.alias_generators import to_camel

from tyndall.errors import InputError

Item = TypeVar("Item")
Index = NonNegativeInt
Number = Annotated[float, Field(ge=-1e30, le=1e30)]
# Exporters write 1.0000001 and worse, and viewers clamp.
Fraction = Annotated[float, AfterValidator(lambda value: min(max(value, 0.0), 1.0))]
Amount = Annotated[float, AfterValidator(lambda value: min(max(value, 0.0), 1e30))]
Color = tuple[Fraction, Fraction, Fraction]
Vector = tuple[Number, Number, Number]
WHITE = (1.0, 1.0, 1.0)


def _in(extension: str, *keys: str) -> AliasPath:
    return AliasPath("extensions", extension, *keys)


class _Object(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, allow_inf_nan=False, defer_build=True, coerce_numbers_to_str=True
    )


class Buffer(_Object):
    uri: str | None = None
    byte_length: NonNegativeInt


class Meshopt(_Object):
    buffer: Index
    byte_offset: NonNegativeInt = 0
    byte_length: NonNegativeInt
    byte_stride: NonNegativeInt
    count: NonNegativeInt
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class BufferView(_Object):
    buffer: Index
    byte_offset: NonNegativeInt = 0
    byte_length: NonNegativeInt
    byte_stride: int = Field(0, ge=0, le=65_536)
    ext_meshopt: Meshopt | None = Field(None, validation_alias=_in("EXT_meshopt_compression"))
    khr_meshopt: Meshopt | None = Field(None, validation_alias=_in("KHR_meshopt_compression"))


class SparseValues(_Object):
    buffer_view: Index
    byte_offset: NonNegativeInt = 0


class SparseIndices(SparseValues):
    component_type: Literal[5121, 5123, 5125]


class Sparse(_Object):
    count: NonNegativeInt
    indices: SparseIndices
    values: SparseValues


class Accessor(_Object):
    buffer_view: Index | None = None
    byte_offset: NonNegativeInt = 0
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    normalized: bool = False
    count: NonNegativeInt
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    sparse: Sparse | None = None


class Image(_Object):
    name: str | None = None
    uri: str | None = None
    buffer_view: Index | None = None


class Sampler(_Object):
    mag_filter: int | None = None
    wrap_s: Literal[10497, 33071, 33648] = 10497
    wrap_t: Literal[10497, 33071, 33648] = 10497


class Texture(_Object):
    sampler: Index | None = None
    source: Index | None = None
    webp: Index | None = Field(None, validation_alias=_in("EXT_texture_webp", "source"))
    avif: Index | None = Field(None, validation_alias=_in("EXT_texture_avif", "source"))
    basisu: Index | None = Field(None, validation_alias=_in("KHR_texture_basisu", "source"))


class TextureTransform(_Object):
    offset: tuple[Number, Number] = (0.0, 0.0)
    rotation: Number = 0.0
    scale: tuple[Number, Number] = (1.0, 1.0)
    tex_coord: int | None = Field(None, ge=0, lt=32)


class TextureUse(_Object):
    index: Index
    tex_coord: int = Field(0, ge=-1, lt=32)
    scale: Number = 1.0
    transform: TextureTransform | None = Field(None, validation_alias=_in("KHR_texture_transform"))


class MetallicRoughness(_Object):
    base_color_factor: tuple[Fraction, Fraction, Fraction, Fraction] = (*WHITE, 1.0)
    base_color_texture: TextureUse | None = None
    metallic_factor: Fraction = 1.0
    roughness_factor: Fraction = 1.0
    metallic_roughness_texture: TextureUse | None = None


class Transmission(_Object):
    transmission_factor: Fraction = 0.0
    transmission_texture: TextureUse | None = None


class Volume(_Object):
    thickness_factor: Amount = 0.0
    attenuation_distance: Amount | None = None
    attenuation_color: Color = WHITE


class Specular(_Object):
    specular_factor: Fraction = 1.0
    specular_texture: TextureUse | None = None
    specular_color_factor: tuple[Amount, Amount, Amount] = WHITE
    specular_color_texture: TextureUse | None = None


class Clearcoat(_Object):
    clearcoat_factor: Fraction = 0.0
    clearcoat_texture: TextureUse | None = None
    clearcoat_roughness_factor: Fraction = 0.0
    clearcoat_roughness_texture: TextureUse | None = None
    clearcoat_normal_texture: TextureUse | None = None


class Material(_Object):
    name: str | None = None
    pbr_metallic_roughness: MetallicRoughness = Field(default_factory=MetallicRoughness)
    normal_texture: TextureUse | None = None
    occlusion_texture: TextureUse | None = None
    emissive_texture: TextureUse | None = None
    emissive_factor: tuple[Amount, Amount, Amount] = (0.0, 0.0, 0.0)
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: Amount = 0.5
    emissive_strength: Amount = Field(1.0, validation_alias=_in("KHR_materials_emissive_strength", "emissiveStrength"))
    ior: Amount = Field(1.5, validation_alias=_in("KHR_materials_ior", "ior"))
    unlit: dict[str, object] | None = Field(None, validation_alias=_in("KHR_materials_unlit"))
    transmission: Transmission = Field(default_factory=Transmission, validation_alias=_in("KHR_materials_transmission"))
    volume: Volume = Field(default_factory=Volume, validation_alias=_in("KHR_materials_volume"))
    specular: Specular = Field(default_factory=Specular, validation_alias=_in("KHR_materials_specular"))
    clearcoat: Clearcoat = Field(default_factory=Clearcoat, validation_alias=_in("KHR_materials_clearcoat"))


class Draco(_Object):
    buffer_view: Index
    attributes: dict[str, Index]


class Primitive(_Object):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: int = Field(4, ge=0, le=6)
    targets: tuple[dict[str, Index], ...] = ()
    draco: Draco | None = Field(None, validation_alias=_in("KHR_draco_mesh_compression"))


class Mesh(_Object):
    primitives: tuple[Primitive, ...] = ()
    weights: tuple[Number, ...] = ()


class Skin(_Object):
    joints: tuple[Index, ...] = Field(min_length=1)
    inverse_bind_matrices: Index | None = None


class Perspective(_Object):
    yfov: Number
    aspect_ratio: Number | None = None


class Orthographic(_Object):
    xmag: Number
    ymag: Number


class Camera(_Object):
    name: str | None = None
    type: Literal["perspective", "orthographic"]
    perspective: Perspective | None = None
    orthographic: Orthographic | None = None


class Spot(_Object):
    inner_cone_angle: Amount = 0.0
    outer_cone_angle: Amount = 0.7853981633974483


class Light(_Object):
    type: Literal["point", "spot", "directional"]
    color: tuple[Amount, Amount, Amount] = WHITE
    intensity: Amount = 1.0
    range: Amount | None = None
    spot: Spot = Field(default_factory=Spot)


class Node(_Object):
    name: str | None = None
    children: tuple[Index, ...] = ()
    matrix: Annotated[tuple[Number, ...], Field(min_length=16, max_length=16)] | None = None
    translation: Vector = (0.0, 0.0, 0.0)
    rotation: tuple[Number, Number, Number, Number] = (0.0, 0.0, 0.0, 1.0)
    scale: Vector = (1.0, 1.0, 1.0)
    mesh: Index | None = None
    skin: Index | None = None
    camera: Index | None = None
    weights: tuple[Number, ...] = ()
    light: Index | None = Field(None, validation_alias=_in("KHR_lights_punctual", "light"))
    instances: dict[str, Index] | None = Field(None, validation_alias=_in("EXT_mesh_gpu_instancing", "attributes"))
    visible: bool = Field(True, validation_alias=_in("KHR_node_visibility", "visible"))


class AnimationSampler(_Object):
    input: Index
    output: Index
    interpolation: Literal["LINEAR", "STEP", "CUBICSPLINE"] = "LINEAR"


class ChannelTarget(_Object):
    node: Index | None = None
    path: str = ""


class Channel(_Object):
    sampler: Index
    target: ChannelTarget


class Animation(_Object):
    name: str | None = None
    channels: tuple[Channel, ...] = ()
    samplers: tuple[AnimationSampler, ...] = ()


class Scene(_Object):
    nodes: tuple[Index, ...] = ()


class Asset(_Object):
    version: str


class Header(_Object):
    """What says whether the rest can be read."""

    asset: Asset
    extensions_used: tuple[str, ...] = ()
    extensions_required: tuple[str, ...] = ()


class Document(_Object):
    """A whole file. Types and ranges are checked here, and indices by `pick` as they are followed."""

    scene: Index = 0
    scenes: tuple[Scene, ...] = ()
    nodes: tuple[Node, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    skins: tuple[Skin, ...] = ()
    cameras: tuple[Camera, ...] = ()
    materials: tuple[Material, ...] = ()
    textures: tuple[Texture, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    images: tuple[Image, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    animations: tuple[Animation, ...] = ()
    lights: tuple[Light, ...] = Field((), validation_alias=_in("KHR_lights_punctual", "lights"))


Parsed = TypeVar("Parsed", Header, Document)


def parse(kind: type[Parsed], tree: object) -> Parsed:
    """Check decoded JSON against `kind`."""
    try:
        return kind.model_validate(tree)
    except ValidationError as error:
        first = error.errors()[0]
        raise invalid(f"{'.'.join(map(str, first['loc'])) or 'its JSON'}: {first['msg'].lower()}") from None


def pick(items: Sequence[Item], index: int, name: str) -> Item:
    """Item `index` of the top-level list called `name`."""
    if index >= len(items):
        raise invalid(f"it refers to {name}.{index}, but has only {len(items)} {name}")
    return items[index]


def invalid(cause: str) -> InputError:
    """The error for a file that breaks the specification."""
    return InputError(f"{cause}. It is not valid glTF: export it again.")
