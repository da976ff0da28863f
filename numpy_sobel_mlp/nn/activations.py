"""The non-linearities. Without one, a stack of Dense layers is just one Dense layer."""

import numpy as np

from .layer import Array, Layer


class ReLU(Layer):
    """Let positive numbers through, and turn the rest to zero."""

    def forward(self, x: Array, training: bool) -> Array:
        """(N, D) -> (N, D)."""
        self.active = x > 0
        return x * self.active

    def backward(self, dy: Array) -> Array:
        """(N, D) -> (N, D). At the kink, x = 0, either side's slope will do."""
        return dy * self.active


class Sigmoid(Layer):
    """Squash every number into (0, 1): y = 1 / (1 + exp(-x))."""

    def forward(self, x: Array, training: bool) -> Array:
        """(N, D) -> (N, D)."""
        self.y = (1 + np.tanh(x / 2)) / 2  # the same curve, and it cannot overflow
        return self.y

    def backward(self, dy: Array) -> Array:
        """(N, D) -> (N, D). The slope can be written with the output alone."""
        return dy * self.y * (1 - self.y)
