"""The Sobel operator: how fast brightness changes across an image, and down it."""

import numpy as np

from ..nn import Array, Layer
from .convolution import Convolution, as_float

SOBEL_X = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])
SOBEL_Y = SOBEL_X.T


class Sobel(Layer):
    """Two edge maps: the image under the kernels SOBEL_X and SOBEL_Y.

    Each kernel is a difference (-1, 0, 1) along one axis and a smoothing (1, 2, 1) along
    the other.
    """

    def forward(self, x: Array, training: bool = False) -> Array:
        """(N, H, W) -> (N, 2, H, W): Gx, then Gy.

        Gx is positive where the image gets brighter to the right, and Gy where it gets
        brighter downwards. The border is np.pad's "reflect". Integer images give floats.
        """
        padded = np.pad(as_float(x), ((0, 0), (1, 1), (1, 1)), "reflect")
        across = padded[:, :, 2:] - padded[:, :, :-2]
        down = padded[:, 2:, :] - padded[:, :-2, :]
        gx = across[:, :-2, :] + 2 * across[:, 1:-1, :] + across[:, 2:, :]
        gy = down[:, :, :-2] + 2 * down[:, :, 1:-1] + down[:, :, 2:]
        return np.stack([gx, gy], axis=1)

    def backward(self, dy: Array) -> Array:
        """(N, 2, H, W) -> (N, H, W). There is nothing to learn: this is for saliency."""
        return Convolution(SOBEL_X).backward(dy[:, 0]) + Convolution(SOBEL_Y).backward(dy[:, 1])
