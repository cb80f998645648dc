// Written by `python -m tyndall.bundle.typescript`. Edit the Python models instead.

export type Attribute = {
  /** As three.js calls it. */
  name: string;
  /** The first gives 32-bit floats, and the second four signed fractions. */
  filter: "EXPONENTIAL" | "OCTAHEDRAL";
  stride: number;
  block: number;
};

/** A trapezium that turns about its axis to face the eye, and stands for the lit fog around that axis. */
export type Card = {
  start: [number, number, number];
  end: [number, number, number];
  radii: [number, number];
  across: [number, number, number];
  color: [number, number, number];
  anisotropy: number;
  is_halo: boolean;
};

/** The file holds each card's pictures, a byte for each texel: the cube root of its share of `color`. */
export type CardLayout = {
  format: 1;
  file: string;
  bytes: number;
  size: [number, number, number];
  bounds: [number, number, number][];
  cards: Card[];
};

export type FinerGeometry = {
  file: string;
  low: [number, number, number];
  /** With `low`, a box around where its shapes are drawn. */
  high: [number, number, number];
};

export type Geometry = {
  first: string;
  finer: FinerGeometry[];
  /** How many are drawn at the finest level. */
  triangles: number;
  gpu_bytes: number;
};

/** The header of a geometry file. Only the first file has placements. */
export type GeometryPack = {
  shapes: Shape[];
  placements: Placement[];
};

export type Images = {
  /** A pack with a small WebP of each image, in order. */
  previews: string | null;
  /** Each image at its largest, unless its preview is that already. */
  files: (string | null)[];
  gpu_bytes: number;
};

export type Light = {
  type: "point" | "spot" | "sun" | "rect";
  /** Times the intensity: candela for a point or a spot, lux for the sun, nits for a rect. */
  color: [number, number, number];
  position: [number, number, number];
  /** The way that it shines, as a unit vector. */
  direction: [number, number, number];
  inner_angle: number;
  /** In degrees from the axis: a spot's edge, or the rim of the sun's disc. */
  outer_angle: number;
  /** A rect's two edges. */
  sides: [[number, number, number], [number, number, number]] | null;
};

export type LightChunk = {
  file: string;
  level: number;
  centre: [number, number, number];
  radius: number;
};

export type LightDescription = {
  corner: [number, number, number];
  side: number;
  slots: number;
  chunks: LightChunk[];
};

export type Look = {
  ev100: number;
  /** 3 x 3, row by row. */
  white_balance: number[];
  max_bounces: number;
};

export type Manifest = {
  format: 1;
  title: string;
  /** Those whose data is here. The viewer starts with the first. */
  techniques: ("realtime" | "analytic" | "froxel" | "voxel" | "shafts" | "billboard")[];
  origin: [number, number, number];
  /** The low and high corners of all that ends. */
  bounds: [[number, number, number], [number, number, number]] | null;
  camera: Pose;
  /** Of the scene's own picture. */
  size: [number, number];
  views: View[];
  look: Look;
  lights: Light[];
  /** The `[[fog]]` tables that are no grids. */
  fog: Record<string, unknown>[];
  surfaces: Surfaces;
  sky: PartSky | null;
  light: PartLightDescription | null;
  /** The grids alone. */
  grids: PartVoxelLayout | null;
  /** All the fog as grids, for the `voxel` technique. */
  voxels: PartVoxelLayout | null;
  cards: PartCardLayout | null;
  /** A gzipped JSON list of analytic volumes that stand in for all the fog. */
  fit: string | null;
  panoramas: PartPanoramas | null;
  poster: string | null;
  /** The bytes in each file. */
  sizes: Record<string, number>;
};

/** The fields mean what they do in `formats.model.Material`. */
export type Material = {
  name: string;
  kind: "diffuse" | "mirror" | "glass" | "pbr";
  color: [number, number, number];
  metallic: number;
  roughness: number;
  ior: number;
  specular: number;
  specular_color: [number, number, number];
  transmission: number;
  thin: boolean;
  absorption: [number, number, number];
  clearcoat: number;
  clearcoat_roughness: number;
  emission: [number, number, number];
  unlit: boolean;
  alpha: number;
  alpha_mode: "opaque" | "mask" | "blend";
  alpha_cutoff: number;
  normal_scale: number;
  color_texture: Texture | null;
  metallic_roughness_texture: Texture | null;
  normal_texture: Texture | null;
  emission_texture: Texture | null;
  transmission_texture: Texture | null;
  specular_texture: Texture | null;
  specular_color_texture: Texture | null;
  clearcoat_texture: Texture | null;
  clearcoat_roughness_texture: Texture | null;
};

export type Panorama = {
  view: string;
  file: string;
};

export type Panoramas = {
  pictures: Panorama[];
};

export type PartCardLayout = {
  /** Put before each file name in the description. It changes whenever one of the files does. */
  folder: string;
  description: CardLayout;
};

export type PartLightDescription = {
  /** Put before each file name in the description. It changes whenever one of the files does. */
  folder: string;
  description: LightDescription;
};

export type PartPanoramas = {
  /** Put before each file name in the description. It changes whenever one of the files does. */
  folder: string;
  description: Panoramas;
};

export type PartSky = {
  /** Put before each file name in the description. It changes whenever one of the files does. */
  folder: string;
  description: Sky;
};

export type PartVoxelLayout = {
  /** Put before each file name in the description. It changes whenever one of the files does. */
  folder: string;
  description: VoxelLayout;
};

export type Placement = {
  shape: number;
  material: number;
  /** The block that holds its instances' matrices, as 32-bit floats in three.js's order. */
  matrices: number | null;
};

/** A camera, by the keys of a scene file and in its coordinates. */
export type Pose = {
  type: "perspective" | "orthographic";
  position: [number, number, number];
  look_at: [number, number, number];
  up: [number, number, number];
  fov: number;
  height: number | null;
  shift: [number, number];
};

/** A mesh in a pack. */
export type Shape = {
  number: number;
  vertices: number;
  triangles: number;
  /** Of its indices. */
  block: number;
  attributes: Attribute[];
};

export type Sky = {
  /** A gzip stream of RGBA half floats, equirectangular, top row first. */
  base: string;
  width: number;
  height: number;
  /** Takes `base` to nits. */
  scale: number;
  /** A WebP. A level n multiplies `base` by 2 to the power of sinh((n - 128) / 32) / 2. */
  detail: string | null;
  /** 3 x 3, row by row. */
  world_from_sky: number[];
};

export type Surfaces = {
  geometry: Geometry;
  materials: Material[];
  images: Images;
};

export type Texture = {
  image: number;
  uv_set: number;
  transform: [number, number, number, number, number, number];
  wrap: ["repeat" | "clamp" | "mirror", "repeat" | "clamp" | "mirror"];
  nearest: boolean;
  srgb: boolean;
};

export type View = {
  name: string;
  pose: Pose;
};

/** A box of cells in the atlas. Its planes follow each other in the file, X running fastest. */
export type VoxelBlock = {
  kind: "density" | "color" | "lobe";
  corner: [number, number, number];
  size: [number, number, number];
  planes: VoxelPlane[];
};

/** One box of fog, as the rows that the shaders read. */
export type VoxelLattice = {
  unit_from_world: number[];
  reach: [[number, number, number], [number, number, number]];
  fog: [number, number, number, number][];
  fields: [number, number, number][];
};

/** Fog and its light as 3D textures. */
export type VoxelLayout = {
  format: 1;
  grids: number;
  whole: boolean;
  glows: boolean;
  drifts: boolean;
  brightest: number;
  bounds: [[number, number, number], [number, number, number]];
  thin: boolean;
  keys: VoxelLight[];
  held: VoxelLight[];
  levels: VoxelLevel[];
};

/** One file, which fills one 3D texture. */
export type VoxelLevel = {
  file: string;
  bytes: number;
  unzipped_bytes: number;
  size: [number, number, number];
  light_unit: number;
  blocks: VoxelBlock[];
  lattices: VoxelLattice[];
};

/** A light as it was when baked, so that the device can tell whether it has changed. */
export type VoxelLight = {
  place: [number, number, number, number];
  aim: [number, number, number];
  color: [number, number, number];
};

/** One channel of a block, a byte for each cell. A byte b stands for `scale` x expm1(`rate` x b). In a lobe the rate is 0, and b is signed, and stands for `scale` x b. */
export type VoxelPlane = {
  scale: number;
  rate: number;
};
