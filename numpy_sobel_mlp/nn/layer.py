"""What every layer has in common."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

NOT_NEEDED: Array = np.empty(0)  # stands in for a dx that nobody will read


class Layer:
    """A function, and its derivative.

    `params` holds the arrays that training changes, and `grads` the loss's gradient by
    each, under the same key and in the same shape. `buffers` holds arrays that the layer
    keeps up to date by itself. Whatever `backward` will need, `forward` keeps on `self`.
    """

    needs_dx = True  # `fit` turns this off for the first layer: nothing comes before it

    def __init__(self, **params: Array) -> None:
        self.params = params
        self.grads = {name: np.zeros_like(param) for name, param in params.items()}
        self.buffers: dict[str, Array] = {}

    def forward(self, x: Array, training: bool) -> Array:
        """Return the output y."""
        raise NotImplementedError

    def backward(self, dy: Array) -> Array:
        """From dy, the loss's gradient by y, fill `grads` and return dx, its gradient by x."""
        raise NotImplementedError

    def leaves(self) -> list["Layer"]:
        """The plain layers that this one is made of: usually just itself."""
        return [self]
