import numpy as np
import pytest
from PIL import Image

from numpy_sobel_mlp import Dataset, InputError, load_model
from numpy_sobel_mlp.reader import PICTURES
from numpy_sobel_mlp.reader.judge import ALPHABETS, MODELS, bundled_model
from numpy_sobel_mlp.reader.training.models import make_examples, samples_of
from numpy_sobel_mlp.reader.training.samples import SAMPLES, make_sample


def test_the_bundled_models_are_small_and_can_refuse():
    assert sum(path.stat().st_size for path in MODELS.iterdir()) <= 2_000_000
    for name, alphabet in ALPHABETS.items():
        assert set(bundled_model(name).classes) == {*alphabet, "?"}


def test_test_sets_are_never_learnt_from(few):
    data = Dataset(few.images, few.labels, few.classes, official_test=15)
    assert sum(map(len, samples_of("digits", [data]).values())) == len(few) - 15
    with pytest.raises(InputError, match="no images of A"):
        samples_of("letters", [few])


def test_examples_carry_the_right_names(few, rng):
    glyphs, names = make_examples("digits", samples_of("digits", [few]), 20, rng)
    model = bundled_model("digits")
    assert 0.3 < np.mean(names == "?") < 0.7
    assert np.mean(np.array(model.classes)[model.predict(glyphs)] == names) > 0.9


@pytest.mark.parametrize("name", SAMPLES)
def test_the_sample_pictures_are_what_the_program_makes(name):
    assert np.abs(make_sample(name) / 1 - Image.open(PICTURES / name)).mean() < 6


@pytest.mark.slow
def test_the_training_command(command, few_file, tmp_path):
    arguments = "digits", "--data", few_file, "--lines", 15, "--out", "models"
    assert command("reader.training", *arguments).returncode == 0
    assert load_model(tmp_path / "models" / "digits.npz").classes == list("0123456789?")
    assert "--overwrite" in command("reader.training", *arguments).stderr
