"""How the paper's recipe grows with its data. The images are MNIST's, repeated."""

import tempfile
from pathlib import Path

import numpy as np

from numpy_sobel_mlp import Dataset, train_recipe

from .harness import Row, call, command
from .inputs import digits


def write_letters_sized(folder):
    images, labels = digits(145_600)
    np.savez(Path(folder, "data.npz"), images=images, labels=np.arange(len(labels)) % 26)
    return 0


def epoch(n):
    run = train_recipe("paper", Dataset(*digits(n), list("0123456789")), epochs=1, verbose=False)
    seconds = run.history["seconds"][0]
    return seconds, f"{1e6 * seconds / n:.0f} microseconds an image"


def rows():
    with tempfile.TemporaryDirectory() as folder:
        call(write_letters_sized, folder)
        result = command(
            "train", "--data", Path(folder, "data.npz"), "--epochs", 1, "--out", folder
        )
        yield Row("`train --epochs 1`", "145,600 images, 26 classes", result)
        yield Row("`evaluate`", "29,120 images, 26 classes", command("evaluate", folder))
    with tempfile.TemporaryDirectory() as folder:
        command("train", "--recipe", "directions", "--out", folder)
        yield Row("`evaluate`", "directions, the sample", command("evaluate", folder))
    for n in (7000, 70_000, 700_000):
        yield Row("paper, an epoch with validation", f"a set of {n:,}", call(epoch, n))
