"""Rebuild the bundled sample: `python -m numpy_sobel_mlp.data.sample`.

It is 600 images of each digit, drawn at random from MNIST's training file (LeCun, Cortes
and Burges; CC BY-SA 3.0). None comes from the test file.
"""

import numpy as np

from ..command import run
from ..files import atomic_write
from ..npz import write_npz
from .loading import SAMPLE, load_dataset

PER_CLASS = 600


def main() -> None:
    mnist = load_dataset("mnist")
    labels = mnist.labels[: -mnist.official_test]
    order = np.random.default_rng(0).permutation(len(labels))
    rows = np.sort(np.concatenate([order[labels[order] == c][:PER_CLASS] for c in range(10)]))
    with atomic_write(SAMPLE) as file:
        arrays = {"images": mnist.images[rows], "labels": labels[rows].astype(np.uint8)}
        write_npz(file, arrays, compress=True)
    print(f"Wrote {len(rows):,} images to {SAMPLE}")


if __name__ == "__main__":
    run(main)
