"""How accuracy falls as the images get worse."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..classifiers.classifier import Classifier
from ..features.distortions import rotations, thicken
from ..features.maps import Pool
from ..features.warp import GRID, SIDE, Warp
from ..nn import Array


def _rotate(x: Array, degrees: float, rng: np.random.Generator) -> Array:
    return Warp(rotations(degrees * rng.choice([-1, 1], len(x))) @ GRID).forward(x)


def _shift(x: Array, pixels: float, rng: np.random.Generator) -> Array:
    directions = rotations(rng.uniform(0, 360, len(x)))[:, :, :1]
    return Warp(GRID + pixels * directions).forward(x)


def _add_noise(x: Array, sigma: float, rng: np.random.Generator) -> Array:
    return x + sigma * 255 * rng.standard_normal(x.shape, np.float32)


def _blur(x: Array, sigma: float, rng: np.random.Generator) -> Array:
    return Pool(SIDE, SIDE, sigma).forward(x) if sigma else x


def _thicken(x: Array, pixels: float, rng: np.random.Generator) -> Array:
    steps = int(np.ceil(abs(pixels)))
    for _ in range(steps):
        x = thicken(x, np.full(len(x), pixels / steps))
    return x


class Damage(NamedTuple):
    apply: Callable[[Array, float, np.random.Generator], Array]
    amounts: tuple[float, ...]
    unit: str


DAMAGES = {
    "rotation": Damage(_rotate, (0, 10, 20, 30, 45), "degrees, either way"),
    "shift": Damage(_shift, (0, 1, 2, 3, 5), "pixels, in any direction"),
    "noise": Damage(_add_noise, (0, 0.05, 0.1, 0.2, 0.4), "sigma, where white is 1"),
    "blur": Damage(_blur, (0, 0.5, 1, 1.5, 2.5), "sigma in pixels"),
    "thickness": Damage(_thicken, (-1, -0.5, 0, 1, 2), "pixels on each side"),
}


def damage(images: Array, kind: str, amount: float, rng: np.random.Generator) -> Array:
    """uint8 (N, 28, 28) images after one of DAMAGES."""
    damaged = DAMAGES[kind].apply(images.astype(np.float32), amount, rng)
    return damaged.clip(0, 255).round().astype(np.uint8)


def robustness(
    model: Classifier, images: Array, labels: Array, rng: np.random.Generator
) -> dict[str, dict[str, list[float]]]:
    """For each kind of damage, its `amounts` and the `accuracy` at each."""

    def accuracy(of: Array) -> float:
        return float((model.predict(of) == labels).mean())

    clean = accuracy(images)
    return {
        kind: {
            "amounts": list(amounts),
            "accuracy": [accuracy(damage(images, kind, a, rng)) if a else clean for a in amounts],
        }
        for kind, (_, amounts, _) in DAMAGES.items()
    }
