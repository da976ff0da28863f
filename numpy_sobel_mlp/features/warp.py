"""Moving pixels about: the one resampling step behind normalising and distorting."""

import math

import numpy as np

from ..nn import Array, Layer

SIDE = 28
CENTRE = (SIDE - 1) / 2


def even_grid(side: int) -> Array:
    """(2, side * side): the x and y of points that cover the image, measured from its middle."""
    steps = np.indices((side, side))[::-1].reshape(2, -1) - (side - 1) / 2
    return (steps * SIDE / side).astype(np.float32)


GRID = even_grid(SIDE)  # the pixels themselves


class Warp:
    """Read each output pixel from anywhere in the input, between its four nearest pixels.

    `points` is (N, 2, side * side): for each image and output pixel, the (x, y) to read, measured
    like GRID. Outside the image there is only black.
    """

    ROW = SIDE + 3  # a frame of black: one pixel before the image, and two after

    def __init__(self, points: Array) -> None:
        points = (points + (CENTRE + 1)).clip(0, SIDE + 1)
        whole = np.floor(points)
        self.fraction = points - whole
        self.corner = (whole[:, 1] * self.ROW + whole[:, 0]).astype(np.intp)
        self.corner += np.arange(len(points))[:, None] * self.ROW**2

    def forward(self, images: Array) -> Array:
        """(N, 28, 28) -> (N, side, side)."""
        framed = np.zeros((len(images), self.ROW, self.ROW), images.dtype)
        framed[:, 1:-2, 1:-2] = images
        a, b, c, d = (framed.ravel()[step:].take(self.corner, mode="wrap") for step in self._steps)
        right, down = self.fraction[:, 0], self.fraction[:, 1]
        top = a + right * (b - a)
        bottom = c + right * (d - c)
        side = math.isqrt(top.shape[1])
        return (top + down * (bottom - top)).reshape(-1, side, side)

    def backward(self, dy: Array) -> Array:
        """Hand each output's gradient back to the four pixels that it was read from."""
        right, down = self.fraction[:, 0], self.fraction[:, 1]
        shares = [v * h for v in (1 - down, down) for h in (1 - right, right)]
        framed = np.zeros((len(dy), self.ROW, self.ROW), dy.dtype)
        for step, share in zip(self._steps, shares, strict=True):
            np.add.at(framed.ravel(), self.corner + step, share * dy.reshape(share.shape))
        return framed[:, 1:-2, 1:-2]

    _steps = (0, 1, ROW, ROW + 1)  # from the top left neighbour to each of the four


class Resample(Layer):
    """Read the middle share `zoom` of an image at side x side even points."""

    def __init__(self, side: int = SIDE, zoom: float = 1.0) -> None:
        super().__init__()
        self.side = side
        self.zoom = zoom
        self.grid = even_grid(side)  # a distorted grid here distorts the glyph at no extra cost

    def points(self, x: Array) -> Array:
        """Where to read each image."""
        return np.broadcast_to(self.zoom * self.grid, (len(x), 2, self.side**2))

    def forward(self, x: Array, training: bool = False) -> Array:
        """(N, 28, 28) -> (N, side, side)."""
        self.warp = Warp(self.points(x))
        return self.warp.forward(x)

    def backward(self, dy: Array) -> Array:
        """For saliency. The points are held fixed, even if more ink would move them."""
        return self.warp.backward(dy)
