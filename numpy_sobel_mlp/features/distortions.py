"""More handwriting for free: the same glyphs, as another hand or pen might have made them."""

import functools
from dataclasses import dataclass

import numpy as np

from ..nn import Array
from .maps import Pool
from .warp import SIDE, Warp, even_grid


@dataclass(frozen=True)
class Distortion:
    """How much to vary a glyph. Each number is a standard deviation."""

    rotation: float = 0.0  # degrees
    stretch: float = 0.0  # of each axis, as a share of its length
    shear: float = 0.0  # pixels sideways for each pixel down
    shift: float = 0.0  # pixels
    elastic: float = 0.0  # pixels, as if the paper were rubber (Simard and others, 2003)
    thickness: float = 0.0  # pixels on each side of a stroke

    def grid(self, n: int, rng: np.random.Generator, side: int = SIDE) -> Array:
        """(n, 2, side * side): n different distortions of an even grid, for a Warp."""
        matrix = rotations(rng.normal(0, self.rotation, n))
        matrix *= np.exp(rng.normal(0, self.stretch, (n, 2, 1)))
        matrix[:, 0, 1] += rng.normal(0, self.shear, n)
        pushes = rng.normal(0, self.elastic, (n, 2, 25)).astype(np.float32)
        shift = rng.normal(0, self.shift, (n, 2, 1)).astype(np.float32)
        return matrix @ even_grid(side) + pushes @ _smoothing(side) + shift

    def pen(self, x: Array, rng: np.random.Generator) -> Array:
        """The images x, each with strokes of another thickness."""
        if not self.thickness:
            return x
        return thicken(x, rng.normal(0, self.thickness, len(x)).clip(-0.8, 1))

    def __call__(self, images: Array, rng: np.random.Generator) -> Array:
        """(N, 28, 28) -> (N, 28, 28) float32, on the same scale of brightness."""
        return Warp(self.grid(len(images), rng)).forward(self.pen(images.astype(np.float32), rng))


@functools.cache
def _smoothing(side: int) -> Array:
    """(25, side * side): spreads 5 x 5 independent pushes over a grid, keeping their size."""
    bumps = Pool(side, 5, sigma=side / 7).weights.T
    bumps = bumps / np.linalg.norm(bumps, axis=0)
    return np.kron(bumps, bumps)


def rotations(degrees: Array) -> Array:
    """(N,) angles -> (N, 2, 2) matrices."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.stack([cos, -sin, sin, cos], axis=1).reshape(-1, 2, 2).astype(np.float32)


def thicken(x: Array, amounts: Array) -> Array:
    """Grow each image's strokes by up to one pixel a side, or shrink them if its amount is < 0.

    Growing moves a pixel towards its brightest neighbour. Shrinking is growing the paper.
    """
    amounts = amounts.astype(x.dtype)[:, None, None]
    signed = x * np.sign(amounts)
    p = np.pad(signed, ((0, 0), (1, 1), (1, 1)), "edge")
    around = np.maximum(
        np.maximum(p[:, :-2, 1:-1], p[:, 2:, 1:-1]), np.maximum(p[:, 1:-1, :-2], p[:, 1:-1, 2:])
    )
    return x + amounts * (np.maximum(around, signed) - signed)
