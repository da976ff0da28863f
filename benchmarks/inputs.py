"""Real digits, as many as a benchmark asks for."""

import numpy as np

from numpy_sobel_mlp import load_dataset


def digits(n):
    """The first n of MNIST's images and labels, repeated if there are too few."""
    data = load_dataset("mnist")
    return np.resize(data.images, (n, 28, 28)), np.resize(data.labels, n)
