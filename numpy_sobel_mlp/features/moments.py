"""Taking a writer's habits out of a glyph: its place, its slant and its size."""

import numpy as np

from ..nn import Array, Layer
from .warp import GRID, SIDE, Warp, even_grid

_X, _Y = GRID
_POWERS = np.stack([np.ones_like(_X), _X, _Y, _X * _X, _X * _Y, _Y * _Y], axis=1)


class Straighten(Layer):
    """Centre the ink, shear its slant away, and scale it to a standard spread.

    All three are read off the ink's moments: its mean and covariance. An axis is scaled
    by the geometric mean of its own spread and the larger one, so a 1 stays narrow.
    """

    def __init__(self, spread: float = 6.0, side: int = SIDE) -> None:
        super().__init__()
        self.spread = spread
        self.side = side
        self.grid = even_grid(side)  # a distorted grid here distorts the glyph at no extra cost

    def forward(self, x: Array, training: bool = False) -> Array:
        """(N, 28, 28) -> (N, side, side). `spread` is in 28ths of the side."""
        sums = x.reshape(len(x), -1) @ _POWERS
        _, mx, my, xx, xy, yy = (sums / (sums[:, :1] + 1e-6)).T
        var_y = yy - my * my + 0.25  # even a single pixel has some extent
        slant = (xy - mx * my) / var_y
        var_x = xx - mx * mx + 0.25 - slant * slant * var_y  # what is left once upright
        larger = np.maximum(var_x, var_y)
        sx, sy = (np.stack([var_x, var_y]) * larger) ** 0.25 / self.spread
        matrix = np.stack([sx, slant * sy, 0 * sx, sy], axis=1).reshape(-1, 2, 2)
        self.warp = Warp(matrix @ self.grid + np.stack([mx, my], axis=1)[:, :, None])
        return self.warp.forward(x)

    def backward(self, dy: Array) -> Array:
        """For saliency. The warp is held fixed, though more ink would move it a little."""
        return self.warp.backward(dy)
