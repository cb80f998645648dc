"""The largest values that a scene may state. They keep the renderer's 32-bit arithmetic finite."""

LENGTH = 1e9
"""Metres, for coordinates and sizes; also the largest scale."""
SMALLEST = 1e-9
"""The smallest size or scale."""
BRIGHTNESS = 1e15
"""Candela, lux or nits."""
DENSITY = 1e9
"""Extinction per metre."""
PICTURE_SIDE = 16384
SAMPLES = 2**24
BOUNCES = 2**20
SECONDS = 1e9
FRAME = 999_999
FPS = 1000
MIST_CELLS = 512
"""Along a side."""
SCENE_FILE_BYTES = 32 * 2**20
