import io

import numpy as np
from PIL import Image

from tyndall.bundle import materials
from tyndall.bundle.packing import Files
from tyndall.formats.model import Material, Texture


def textured(pixels):
    return Material(color_texture=Texture(pixels), normal_texture=Texture(pixels))


def test_every_field_of_a_material_reaches_the_viewer():
    assert materials.Material.model_fields.keys() == vars(Material()).keys()


def test_an_image_is_shrunk_and_stored_once_and_keeps_its_colour_where_alpha_is_zero():
    pixels, files = np.tile(np.array([200, 100, 50, 0], np.uint8), (300, 600, 1)), Files()
    described, images = materials.pack_materials([textured(pixels), textured(pixels)], 400, files)
    (name,) = images.files
    shrunk = np.asarray(Image.open(io.BytesIO(files[name]))).astype(int)
    assert shrunk.shape == (200, 400, 4)
    assert abs(shrunk - pixels[0, 0]).max() <= 4
    assert (described[1].color_texture.srgb, described[1].normal_texture.srgb) == (True, False)


def test_many_images_are_shrunk_until_they_fit_the_card(monkeypatch):
    monkeypatch.setattr(materials, "_GPU_BYTES", 4 << 20)
    many = [textured(np.zeros((512, 512, 4), np.uint8)) for _ in range(12)]
    assert 2 << 20 < materials.pack_materials(many, 2048, Files())[1].gpu_bytes <= 4 << 20
