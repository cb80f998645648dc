/** Names that only the library sees, and which its script may therefore shorten. A name left out costs only bytes. */

const words = (text) => text.trim().split(/\s+/);

/** Properties that no app, file, browser or three.js reads or writes, and that are never looked up by a string. */
export const OWN_PROPERTIES = words(`
  begin bounded busy camera choose claim close cuts draw endless enter evenlyLit extent extinction eye fitted follow
  freePath froxelGrids froxels gather glare glass glow hasPanes hasSource header heldLamps heldSuns holds idle known
  lamp lastSlot layer level lighting lightScale listeners live mesh nextBranch nextSlot noisy number onlyKeys
  orthographic pane path plain prefers program rasterise refuse renderer resize row rows scene seen show
  shown span stamp standIn startAtNearPlane store summed sunlit suns sunScale techniques tile tiles triple unhook
  upload vectors view volumes weight worldFromLocal worldFromTile write zoom
`);

/** What the script and the shaders of its own passes share. Each is replaced wherever it stands, even in a message. */
export const OF_PASSES = words(`
  liveLights liveSuns liveCount panel placeX placeY placeZ extinctionAndForm scatteringAndAnisotropy ambientAndFade
  directedAndAnisotropy lightFrom KINDS BOUNDED DENSE GREY FITTED SOURCE AMBIENT BOUNCED LIVE ONE_VOLUME BAKED SUNS LAMPS
  Stretch Sweep
`);
