"""The fully connected layer."""

import math

import numpy as np

from .layer import NOT_NEEDED, Array, Layer


class Dense(Layer):
    """Every output is a weighted sum of all the inputs, plus a bias.

    params["W"] is (n_in, n_out) and params["b"] is (n_out,). The weights start in
    Glorot's range, which keeps signals about the same size from layer to layer.
    """

    def __init__(self, n_in: int, n_out: int, rng: np.random.Generator) -> None:
        limit = math.sqrt(6 / (n_in + n_out))
        weights = rng.uniform(-limit, limit, (n_in, n_out)).astype(np.float32)
        super().__init__(W=weights, b=np.zeros(n_out, np.float32))

    def forward(self, x: Array, training: bool) -> Array:
        """(N, n_in) -> (N, n_out). Each row of x is one example."""
        self.x = x
        return x @ self.params["W"] + self.params["b"]

    def backward(self, dy: Array) -> Array:
        """(N, n_out) -> (N, n_in). Sets grads["W"] and grads["b"], and returns dx.

        Every example used the same W and b, so their gradients add up over the batch.
        The loss has already divided by N.
        """
        self.grads["W"] = self.x.T @ dy
        self.grads["b"] = dy.sum(axis=0)
        return dy @ self.params["W"].T if self.needs_dx else NOT_NEEDED
