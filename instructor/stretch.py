"""The answers to the stretch exercises, and their named mistakes. Keep this from students.

The package holds only a recording of what these classes output. After a change here, run
`python instructor/stretch.py` to record them again. A mistake's words are recorded too, so
its hints stop short of the answer.
"""

from dataclasses import replace

import numpy as np

from numpy_sobel_mlp import Array
from numpy_sobel_mlp.course import (
    EXERCISES,
    Conv2D,
    LayerNorm,
    LeakyReLU,
    MaxPool,
    Mistake,
    record,
    swaps,
)
from numpy_sobel_mlp.course.general import IGNORES_A_SETTING


class LeakyReLUAnswer(LeakyReLU):
    def forward(self, x: Array, training: bool) -> Array:
        self.slopes = np.where(x > 0, 1.0, self.slope).astype(x.dtype)
        return x * self.slopes

    def backward(self, dy: Array) -> Array:
        return dy * self.slopes


LEAKY_RELU = replace(
    EXERCISES["leaky-relu"],
    answer=LeakyReLUAnswer,
    mistakes=[
        Mistake(
            "leaky-relu/no-leak",
            "Nothing gets through on the negative side, as in a plain ReLU.",
            (
                "What should happen at x = -2?",
                "The leak is there so that a unit below zero still learns.",
                "The curve is two straight lines that meet at 0, and neither is flat.",
            ),
            [{"dy * self.slopes": "dy * (self.slopes == 1)"}, {"1.0, self.slope": "1.0, 0.0"}],
        ),
        Mistake(
            "leaky-relu/masks-on-upstream",
            "Your backward chooses the slope by the sign of dy. It was x that chose it.",
            (
                "A unit had x = 3, and its dy is -2. Which line was it on?",
                "backward is not the layer applied to dy. It needs to know what forward saw.",
                "Keep something in forward that tells the two sides apart.",
            ),
            swaps("dy * self.slopes", "dy * np.where(dy > 0, 1, self.slope)"),
        ),
        Mistake(
            "leaky-relu/constant-leak",
            "On the negative side you give the slope itself, where it should multiply.",
            (
                "Should -1 and -100 give the same result?",
                "A slope says how much of a change gets through.",
                "Both sides are a product. Only the factor differs.",
            ),
            [
                {"x * self.slopes": "np.where(x > 0, x, self.slope)"},
                {"x * self.slopes": "np.maximum(x, self.slope)"},
                {"dy * self.slopes": "np.where(self.slopes == 1, dy, self.slope)"},
            ],
        ),
        IGNORES_A_SETTING.written_as(
            {"1.0, self.slope": "1.0, 0.01"},
            {"dy * self.slopes": "dy * np.where(self.slopes == 1, 1, 0.01)"},
        ),
    ],
)


class LayerNormAnswer(LayerNorm):
    def forward(self, x: Array, training: bool) -> Array:
        centred = x - x.mean(axis=1, keepdims=True)
        self.std = np.sqrt(x.var(axis=1, keepdims=True) + self.eps)
        self.x_hat = centred / self.std
        return self.params["gamma"] * self.x_hat + self.params["beta"]

    def backward(self, dy: Array) -> Array:
        self.grads["gamma"] = (dy * self.x_hat).sum(axis=0)
        self.grads["beta"] = dy.sum(axis=0)
        dx_hat = dy * self.params["gamma"]
        by_mean = dx_hat.mean(axis=1, keepdims=True)
        by_variance = self.x_hat * (dx_hat * self.x_hat).mean(axis=1, keepdims=True)
        return (dx_hat - by_mean - by_variance) / self.std


LAYERNORM = replace(
    EXERCISES["layernorm"],
    answer=LayerNormAnswer,
    mistakes=[
        Mistake(
            "layernorm/wrong-axis",
            "One of your means or sums runs along the wrong axis.",
            (
                "Should one example's output depend on the rest of the batch?",
                "The statistics belong to an example. gamma and beta belong to a unit.",
                "Write the shape under every mean and sum: is it one per row, or one per column?",
            ),
            [
                {"axis=1": "axis=0"},
                {
                    "dx_hat.mean(axis=1": "dx_hat.mean(axis=0",
                    "hat).mean(axis=1": "hat).mean(axis=0",
                },
                {"sum(axis=0)": "sum(axis=1)"},
                {"dy.sum(axis=0)": "dy.sum(axis=1)"},
            ],
        ),
        Mistake(
            "layernorm/missing-path",
            "Your dx leaves out the path through the mean, through the variance, or both.",
            (
                "If you add 1 to a whole row of x, how does y change? What does your dx say?",
                "Each entry of a row moves that row's mean and its variance.",
                "Follow batch norm's derivation, stage by stage, along the other axis.",
            ),
            [{" - by_mean - by_variance": ""}, {" - by_mean": ""}, {" - by_variance": ""}],
        ),
        Mistake(
            "layernorm/gamma-factored-out",
            "Your dx has gamma outside the means, as batch norm's short form does, or not at all.",
            (
                "Is gamma the same for all the entries that one of your means runs over?",
                "Only a constant can be taken out of a sum.",
                "Go back through the scaling first, and through the normalising after that.",
            ),
            [
                {'dx_hat = dy * self.params["gamma"]': "dx_hat = dy"} | outside
                for outside in ({"return (dx": 'return self.params["gamma"] * (dx'}, {})
            ],
        ),
        Mistake(
            "layernorm/wrong-spread",
            "You divide by a slightly wrong standard deviation.",
            (
                "What do you divide the sum of squares by, and where does your eps stand?",
                "The conventions are batch norm's.",
                "The docstring of forward states both.",
            ),
            [
                {"x.var(axis=1": "x.var(ddof=1, axis=1"},
                *swaps(" + self.eps)", ") + self.eps", ")"),
            ],
        ),
    ],
)


class MaxPoolAnswer(MaxPool):
    def forward(self, x: Array, training: bool) -> Array:
        n, c, height, width = self.shape = x.shape
        tiles = x.reshape(n, c, height // self.size, self.size, width // self.size, self.size)
        y = tiles.max(axis=(3, 5), keepdims=True)
        winners = (tiles == y).astype(x.dtype)
        self.shares = winners / winners.sum(axis=(3, 5), keepdims=True)
        return y[:, :, :, 0, :, 0]

    def backward(self, dy: Array) -> Array:
        return (self.shares * dy[:, :, :, None, :, None]).reshape(self.shape)


MAXPOOL = replace(
    EXERCISES["maxpool"],
    answer=MaxPoolAnswer,
    mistakes=[
        Mistake(
            "maxpool/spreads-gradient",
            "Your backward gives gradient to every pixel of a tile.",
            (
                "If you nudge a pixel that is not its tile's largest, does y change?",
                "Only the winner reached the output.",
                "forward must remember where each maximum came from.",
            ),
            swaps("(self.shares *", "(self.shares**0 *", "(self.shares**0 / self.size**2 *"),
        ),
        Mistake(
            "maxpool/averages",
            "You take each tile's mean, and not its largest value.",
            (
                "What should the tile 0, 0, 0, 8 give?",
                "Pooling by the maximum asks whether a feature is anywhere in the tile.",
                "Every output is one of the inputs.",
            ),
            swaps("tiles.max(", "tiles.mean("),
        ),
        Mistake(
            "maxpool/wrong-tiles",
            "The pixels that you pool together are not the squares of neighbours.",
            (
                "In a 4 by 4 image numbered 0 to 15, which numbers make the first tile?",
                "A reshape reads the numbers in order, row after row.",
                "Try your forward on that image, and print the groups.",
            ),
            [
                {"y[:, :, :, 0, :, 0]": f"x.reshape(n, c, {groups}).max(axis={axes})"}
                for groups, axes in [
                    ("height // self.size, width // self.size, -1", 4),
                    ("self.size, height // self.size, self.size, -1", (2, 4)),
                ]
            ]
            + swaps(  # the tiles move one pixel at a time
                "y[:, :, :, 0, :, 0]",
                "np.lib.stride_tricks.sliding_window_view(x, (self.size,) * 2, (2, 3))"
                ".max(axis=(4, 5))[:, :, : y.shape[2], : y.shape[4]]",
            ),
        ),
        Mistake(
            "maxpool/starts-from-zero",
            "A tile of negative numbers gives 0, which is not in it.",
            (
                "What is the largest of -3, -1, -4 and -2?",
                "A running maximum that starts at 0 can never go below it.",
                "Every output is one of the inputs.",
            ),
            swaps("tiles.max(", "tiles.max(initial=0, "),
        ),
    ],
)


class Conv2DAnswer(Conv2D):
    def forward(self, x: Array, training: bool) -> Array:
        self.shape = x.shape
        self.windows = np.lib.stride_tricks.sliding_window_view(x, (self.size,) * 2, (2, 3))
        y = np.einsum("nchwij,ocij->nohw", self.windows, self.params["W"])
        return y + self.params["b"][:, None, None]

    def backward(self, dy: Array) -> Array:
        self.grads["W"] = np.einsum("nchwij,nohw->ocij", self.windows, dy)
        self.grads["b"] = dy.sum(axis=(0, 2, 3))
        dx = np.zeros(self.shape, dy.dtype)
        height, width = dy.shape[2:]
        for i, j in np.ndindex(self.size, self.size):
            weights = self.params["W"][:, :, i, j]
            dx[:, :, i : i + height, j : j + width] += np.einsum("nohw,oc->nchw", dy, weights)
        return dx


CONV2D = replace(
    EXERCISES["conv2d"],
    answer=Conv2DAnswer,
    mistakes=[
        Mistake(
            "conv2d/no-bias",
            "Your y is the weighted sum alone: the bias is missing.",
            (
                "What does your layer give for a black image?",
                "Each output channel has one bias, the same at every pixel.",
                "Give b a shape that broadcasts along the channels.",
            ),
            swaps(' + self.params["b"][:, None, None]', ""),
        ),
        Mistake(
            "conv2d/flipped-kernel",
            "A kernel is turned the wrong way round.",
            (
                "Which input pixel does W[o, c, 0, 0] multiply, for the first output pixel?",
                "A gradient goes back along the very connections that forward used.",
                "Work an example with one channel and a 2 by 2 kernel on paper.",
            ),
            [
                {'self.params["W"])': 'self.params["W"][..., ::-1, ::-1])'},
                {"[:, :, i, j]": "[:, :, -1 - i, -1 - j]"},
                {"self.windows, dy)": "self.windows, dy)[..., ::-1, ::-1]"},
            ],
        ),
        Mistake(
            "conv2d/overwrites-dx",
            "Where windows overlap, one window's gradient replaces another's.",
            (
                "How many windows does a pixel in the middle of the image belong to?",
                "Something that is used many times gets gradient from each use.",
                "dx is built up from zeros.",
            ),
            [
                {"] += ": "] = "},
                {
                    "] += ": "] = ",
                    "np.ndindex(self.size, self.size)": "[*np.ndindex((self.size,) * 2)][::-1]",
                },
            ],
        ),
        Mistake(
            "conv2d/averages",
            "You average dW or db, where every use of a weight should add to its gradient.",
            (
                "Where has 1/N been applied already?",
                "A weight is shared by all examples and all positions.",
                "As in Dense, the gradient of something shared is a sum.",
            ),
            [
                {"self.windows, dy)": "self.windows, dy) / len(dy)"},
                *swaps("sum(axis=(0, 2, 3))", "mean(axis=(0, 2, 3))", "sum(axis=(2, 3)).mean(0)"),
            ],
        ),
    ],
)

if __name__ == "__main__":
    for exercise in (LEAKY_RELU, LAYERNORM, MAXPOOL, CONV2D):
        assert exercise.recording
        record(exercise, exercise.recording)
