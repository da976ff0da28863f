"""An exercise of your own, in one file: the class, a private answer, and named mistakes."""

import numpy as np

from numpy_sobel_mlp import Array, Layer
from numpy_sobel_mlp.course import Mistake, layer_exercise, swaps


class Tanh(Layer):
    """Squash every number into (-1, 1) with the hyperbolic tangent."""

    def forward(self, x: Array, training: bool) -> Array:
        """(N, D) -> (N, D)."""
        raise NotImplementedError

    def backward(self, dy: Array) -> Array:
        """(N, D) -> (N, D). The slope can be written with the output alone."""
        raise NotImplementedError


class Answer(Tanh):
    def forward(self, x: Array, training: bool) -> Array:
        self.x, self.y = x, np.tanh(x)
        return self.y

    def backward(self, dy: Array) -> Array:
        return dy * (1 - self.y**2)


class SlopeOfInput(Answer):
    def backward(self, dy: Array) -> Array:
        return dy * (1 - self.x**2)


TANH = layer_exercise(
    "tanh",
    Tanh,
    answer=Answer,
    mistakes=[
        Mistake(
            "tanh/derivative-of-input",
            "Your slope has x where the output y belongs.",
            (
                "tanh always rises. What slope does your formula give at x = 5?",
                "The slope is a function of tanh's own value.",
                "tanh'(x) = 1 - tanh²(x).",
            ),
            [SlopeOfInput],  # a wrong implementation is a class...
        ),
        Mistake(
            "tanh/sigmoid-slope",
            "Your slope is the sigmoid's, y (1 - y).",
            (
                "What slope does your formula give at x = 0?",
                "tanh runs from -1 to 1, and flattens at both ends.",
                "tanh'(x) = 1 - tanh²(x).",
            ),
            swaps("(1 - self.y**2)", "self.y * (1 - self.y)"),  # ...or an edit of the answer
        ),
    ],
)
