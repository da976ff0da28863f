"""Storing a weight in one byte in place of four."""

import numpy as np

from ..nn import Array


class Int8:
    """Round each weight to one of 255 evenly spaced levels."""

    def quantise(self, weights: Array) -> tuple[Array, Array]:
        """(n_in, n_out) -> int8 levels of that shape, and (n_out,) scales.

        levels * scales is as near to the weights as it can be. Each column has its own
        scale, which takes its weight of largest size to 127 or -127. A column of zeros
        gets levels of zero.
        """
        scales = np.abs(weights).max(axis=0) / 127
        levels = np.round(weights / np.where(scales > 0, scales, 1))
        return levels.astype(np.int8), scales
