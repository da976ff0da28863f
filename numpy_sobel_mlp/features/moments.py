"""Taking a writer's habits out of a glyph: its place, its slant and its size."""

import numpy as np

from ..nn import Array
from .warp import GRID, SIDE, Resample

_X, _Y = GRID
_POWERS = np.stack([np.ones_like(_X), _X, _Y, _X * _X, _X * _Y, _Y * _Y], axis=1)


class Straighten(Resample):
    """Centre the ink, shear its slant away, and scale it to a standard spread.

    All three are read off the ink's moments: its mean and covariance. An axis is scaled
    by the geometric mean of its own spread and the larger one, so a 1 stays narrow.
    """

    def __init__(self, spread: float = 6.0, side: int = SIDE) -> None:
        super().__init__(side)
        self.spread = spread  # in 28ths of the side

    def points(self, x: Array) -> Array:
        # A product for each image: one large one would wake BLAS's threads, to fight with ours.
        sums = (x.reshape(len(x), 1, -1) @ _POWERS)[:, 0]
        _, mx, my, xx, xy, yy = (sums / (sums[:, :1] + 1e-6)).T
        var_y = yy - my * my + 0.25  # even a single pixel has some extent
        slant = (xy - mx * my) / var_y
        var_x = xx - mx * mx + 0.25 - slant * slant * var_y  # what is left once upright
        larger = np.maximum(var_x, var_y)
        sx, sy = (np.array([var_x, var_y]) * larger) ** 0.25 / self.spread
        matrix = np.array([sx, slant * sy, 0 * sx, sy]).T.reshape(-1, 2, 2)
        return matrix @ self.grid + np.array([mx, my]).T[:, :, None]
