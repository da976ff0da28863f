import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from numpy_sobel_mlp import InputError
from numpy_sobel_mlp.features.glyph import glyph_from_picture, to_glyph


def ring(size, pen):
    canvas = Image.new("L", (size * 2 // 3, size))
    ImageDraw.Draw(canvas).ellipse((0, 0, canvas.width - 1, size - 1), outline=255, width=pen)
    return np.asarray(canvas)


def likeness(a, b):
    return np.corrcoef(*(ndimage.gaussian_filter(x / 1, 1.5).ravel() for x in (a, b)))[0, 1]


@pytest.mark.parametrize(("size", "pen"), [(12, 1), (60, 2), (60, 7), (600, 2), (600, 60)])
def test_any_size_and_pen_gets_mnists_frame_and_weight(size, pen):
    glyph = to_glyph(ring(size, pen))
    assert glyph.dtype == np.uint8
    assert 19 <= (glyph > 64).any(axis=1).sum() <= 22
    assert np.allclose(ndimage.center_of_mass(glyph), 14, atol=1)
    assert 1.5 < glyph[14].sum() / 255 / 2 < 3.2  # the middle row crosses the ring twice


def test_mnist_glyphs_come_through_unharmed_in_either_polarity(few):
    for image in few.images:
        assert np.array_equal(glyph_from_picture(image), image)
        assert np.array_equal(glyph_from_picture(255 - image), image)


@pytest.mark.parametrize("light_ink", [False, True])
def test_a_photo_of_a_digit_gives_that_digit_back(few, light_ink, tmp_path):
    for image in few.images[::30]:
        ink = np.pad(Image.fromarray(image).resize((140, 140)), ((20, 120), (200, 10)))
        ink[250, 20] = 255  # a speck
        photo = (np.linspace(120, 230, ink.shape[1]) * (1 - ink / 400)).astype(np.uint8)
        Image.fromarray(255 - photo if light_ink else photo).save(tmp_path / "digit.png")
        assert likeness(glyph_from_picture(tmp_path / "digit.png"), image) > 0.85


def test_a_blank_picture_gives_a_black_glyph():
    assert not glyph_from_picture(np.full((90, 70), 200, np.uint8)).any()


def test_an_unreadable_file_is_named(tmp_path):
    (tmp_path / "notes.png").write_text("not a picture")
    with pytest.raises(InputError, match="notes.png"):
        glyph_from_picture(tmp_path / "notes.png")
