"""Each fault that people report, on pages whose text is known."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scipy import ndimage

from numpy_sobel_mlp import Dataset, InputError, read_text, train_recipe
from numpy_sobel_mlp.reader.habits import second_look
from numpy_sobel_mlp.reader.judge import bundled_model
from numpy_sobel_mlp.reader.lattice import Found
from numpy_sobel_mlp.reader.training.models import samples_of
from numpy_sobel_mlp.reader.training.pages import KINDS, make_page
from numpy_sobel_mlp.reader.training.paper import photograph
from numpy_sobel_mlp.reader.training.writing import FONTS

SANS = next(str(font) for font in FONTS if font.name == "DejaVuSans.ttf")


def page(text, size=(520, 260), at=(50, 50), height=56, font=SANS, **options):
    picture = Image.new("L", size, 230)
    ImageDraw.Draw(picture).text(at, text, 40, ImageFont.truetype(str(font), height), **options)
    return picture


def drawing(*strokes, size=(300, 220), pen=5):
    picture = Image.new("L", size, 255)
    for stroke in strokes:
        ImageDraw.Draw(picture).line(stroke, 0, pen, "curve")
    return picture


@pytest.mark.parametrize(
    "text",
    ["38", "3.14", "-5", "1,250.75", "555-0142", "12:30", "+44 20", "(020) 7946", "111", "1"],
)
def test_order_punctuation_and_spaces(text):
    assert read_text(page(text)).text == text


@pytest.mark.parametrize("text", ["12/05/2026", "3/11/27", "1210512026"])
def test_the_slashes_of_a_date_are_not_ones(text):
    assert read_text(page(text)).text == text


def test_letters():
    assert read_text(page("HELLO\nWORLD", spacing=20), alphabet="letters").text == "HELLO\nWORLD"


@pytest.mark.parametrize("degrees", [-18, -4, 0, 9, 20])
def test_tilted_lines_come_in_order_with_boxes_on_the_ink(degrees):
    picture = page("204867\n935", (500, 400), (120, 120), spacing=30)
    picture = picture.rotate(degrees, Image.Resampling.BILINEAR, fillcolor=230)
    reading = read_text(picture)
    assert reading.text == "204867\n935"
    assert [glyph.line for glyph in reading.glyphs] == [0] * 6 + [1] * 3
    patches = ndimage.find_objects(ndimage.label(np.asarray(picture) < 135, np.ones((3, 3)))[0])
    boxes = np.array([(x.start, y.start, x.stop, y.stop) for y, x in patches])
    for glyph in reading.glyphs:
        assert np.abs(boxes - glyph.box).max(axis=1).min() <= 3
        assert 0.5 < glyph.confidence <= 1


def test_size_place_and_polarity_do_not_matter():
    corner = page("7", (900, 700), (870, 660), height=30)
    tight = page("2", height=150)
    tight = tight.crop(tight.point(lambda shade: shade < 200).getbbox())
    for picture, text in ((corner, "7"), (tight, "2"), (page("46", at=(-3, -12)), "46")):
        assert read_text(picture).text == text
        assert read_text(255 - np.asarray(picture)).text == text


def test_tiny_glyphs(few):
    answers = [read_text(image).text for image in few.images[::10]]
    assert np.mean(np.array(answers) == np.array(few.classes)[few.labels[::10]]) > 0.95


def test_a_five_and_a_four_in_two_strokes_are_one_digit_each():
    five = [(48, 62), (44, 105), (75, 100), (95, 120), (88, 150), (60, 160), (38, 150)]
    four = [(170, 55), (155, 120), (198, 120)], [(210, 70), (208, 165)]
    assert read_text(drawing(five, [(60, 56), (105, 52)], *four)).text.replace(" ", "") == "54"


def test_touching_digits_are_cut():
    picture = Image.new("L", (300, 140), 230)
    for place, digit in enumerate("2058"):
        ImageDraw.Draw(picture).text((50 + 29 * place, 30), digit, 40, ImageFont.truetype(SANS, 64))
    assert ndimage.label(np.asarray(picture) < 135, np.ones((3, 3)))[1] < 3
    assert read_text(picture).text == "2058"


def test_a_loose_stroke_does_not_set_the_size_of_touching_digits():
    picture = Image.new("L", (300, 160), 230)
    for place, digit in enumerate("2058"):
        ImageDraw.Draw(picture).text((50 + 29 * place, 50), digit, 40, ImageFont.truetype(SANS, 64))
    ImageDraw.Draw(picture).line([(215, 30), (217, 42)], 40, 3)
    assert read_text(picture).text == "2058"


def test_a_plates_screws_are_not_points():
    plate = page("365", at=(90, 80))
    for x in (60, 220):
        ImageDraw.Draw(plate).ellipse((x, 107, x + 9, 116), 40)
    assert read_text(255 - np.asarray(plate)).text == "365"


def test_a_tail_that_reaches_the_next_line_is_parted():
    picture = page("2973\n5608", spacing=4)
    ImageDraw.Draw(picture).line([(135, 100), (136, 119)], 40, 4)
    assert read_text(picture).text == "2973\n5608"


@pytest.mark.parametrize("shade", [60, 150, 190])
@pytest.mark.parametrize("squared", [False, True])
def test_rules_through_the_writing_are_ignored(shade, squared):
    paper = Image.new("L", (520, 260), 230)
    for place in range(12, 520, 46):
        ImageDraw.Draw(paper).line([(0, place), (520, place + 5)], shade, 2)
        if squared:
            ImageDraw.Draw(paper).line([(place, 0), (place - 2, 260)], shade, 2)
    assert read_text(np.minimum(paper, page("273.59", at=(60, 56)))).text == "273.59"


def test_boxes_and_rings_are_not_digits():
    boxed = page("4  7  2", at=(65, 60))
    for left in (45, 117, 189):
        ImageDraw.Draw(boxed).rectangle((left, 50, left + 72, 135), None, 40, 2)
    assert read_text(boxed).text.replace(" ", "") == "472"
    ringed = page("365", at=(90, 80))
    ImageDraw.Draw(ringed).ellipse((50, 55, 240, 170), None, 40, 4)
    assert read_text(ringed).text == "365"


def test_the_feet_of_printed_digits_are_no_rule():
    for font in FONTS:
        if font.name.startswith("DejaVuSerif"):
            assert read_text(page("22222222", font=font)).text == "22222222"


def test_an_unreadable_mark_in_a_line_is_a_question_mark():
    picture = page("25    36")
    for corners in ([(135, 60), (180, 102)], [(180, 60), (135, 102)], [(132, 81), (183, 81)]):
        ImageDraw.Draw(picture).line(corners, 40, 5)
    assert read_text(picture).text.replace(" ", "") == "25?36"


def test_blank_and_noisy_pages_give_no_text(rng):
    nothing = np.zeros((200, 300), np.uint8)
    noise = Image.fromarray(rng.normal(150, 40, nothing.shape).clip(0, 255).astype(np.uint8))
    pages = [nothing, nothing + 255, nothing[:1, :1], nothing[:1], rng.random(nothing.shape) > 0.01]
    pages += [photograph(nothing, 40, rng, paper) for paper in ("plain", "lined", "squared")]
    pages += [noise, noise.filter(ImageFilter.GaussianBlur(2)), Image.new("RGBA", (90, 90))]
    for picture in pages:
        reading = read_text(picture)
        assert (reading.text, reading.glyphs) == ("", [])


def test_noise_in_a_thumbnail_gives_no_text():
    rng = np.random.default_rng(5)
    for _ in range(12):
        assert read_text(rng.integers(0, 256, (28, 28)).astype(np.uint8)).text == ""


def test_a_page_of_too_many_marks_is_refused():
    dots = np.tile(np.pad(np.zeros((4, 4), np.uint8), 4, constant_values=255), (110, 110))
    with pytest.raises(InputError, match="Crop it"):
        read_text(dots)


@pytest.mark.parametrize("recipe", ["templates", "svm"])
def test_another_model_names_the_same_glyphs(recipe, few):
    shifted = Dataset(few.images, (few.labels + 1) % 10, few.classes)
    model = train_recipe(recipe, shifted, verbose=False).model
    ours, theirs = read_text(page("30.03")), read_text(page("30.03"), model)
    assert theirs.text == "41.14"
    assert [glyph.box for glyph in theirs.glyphs] == [glyph.box for glyph in ours.glyphs]
    assert all(0 <= glyph.confidence <= 1 for glyph in theirs.glyphs)


def test_a_model_of_other_symbols_finds_its_own_glyphs(few):
    symbols = Dataset(few.images, few.labels, list("αβγδεζηθικ"))
    assert read_text(page("303"), train_recipe("svm", symbols, verbose=False).model).text == "δαδ"


def test_a_doubtful_glyph_follows_the_sure_one_that_it_resembles():
    def hook(drop):
        return read_text(drawing([(110, 40 + drop), (160, 40), (140, 170)])).stages.lines[0][0].mark

    model, shapes = bundled_model("digits"), [hook(drop) for drop in range(0, 80, 4)]
    scores = model.scores(np.stack([mark.glyph for mark in shapes]))
    between = int(np.abs(scores[:, 1] - scores[:, 7]).argmin())
    unlike = {digit: read_text(page(digit)).stages.lines[0][0].mark for digit in "17"}
    for sure, first_guess in ("17", "71"):
        line = [Found(shapes[between - 1], sure, 0.99), Found(shapes[between], first_guess, 0.5)]
        assert second_look([line], model)[0][1].character == first_guess  # nothing to compare
        line.append(Found(unlike[first_guess], first_guess, 0.99))
        assert second_look([line], model)[0][1].character == sure


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_made_up_pages_of_each_kind(kind, sample, rng):
    samples = samples_of("digits", [sample])
    pages = [make_page(kind, samples, rng) for _ in range(8)]
    exact = sum(read_text(grey).text.replace(" ", "") == text for grey, text in pages)
    assert exact >= (3 if kind in ("touching", "shadow") else 5)
