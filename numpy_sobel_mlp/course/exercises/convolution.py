"""The 2-D convolution exercise."""

import numpy as np

from ...features.convolution import Convolution
from ..exercise import Exercise
from ..layers import watch_forward
from ..mistake import Mistake, swaps
from ..trial import Trial
from . import images

LARGE = "y for a 7 by 7 kernel"


def observe(cls: type, trial: Trial) -> None:
    if trial.kind == LARGE:
        layer = trial.build(cls, trial.signed(7, 7))
        watch_forward(trial, layer, trial.signed(2, 4, 5), "y", LARGE, training=False)
        return
    shape = (3, 3) if trial.kind == "square" else ((3, 5), (5, 3))[trial.probe.repeat]
    kernel = trial.signed(*shape)
    whole = trial.kind != images.FRACTIONS
    images.watch_filter(trial, trial.build(cls, np.round(3 * kernel) if whole else kernel), shape)


KERNEL = "np.ndenumerate(self.kernel)"
FORMULA = (
    "y[r, c] = Σᵢ Σⱼ kernel[i, j] · padded[r + i, c + j], with kh // 2 and kw // 2 of padding."
)

MISTAKES = (
    Mistake(
        "convolution/flipped-kernel",
        "You turn the kernel round before sliding it. That is convolution as mathematicians "
        "define it, but here, as in OpenCV and deep learning, the kernel is used as it stands.",
        (
            "Which neighbour does the kernel's top left weight multiply?",
            "Lay the kernel on the image as it is written: top left goes with top left.",
            FORMULA,
        ),
        [
            {KERNEL: f"np.ndenumerate(self.kernel[{flip}])"}
            for flip in ("::-1, ::-1", "::-1", ":, ::-1")
        ],
    ),
    Mistake(
        "convolution/transposed-kernel",
        "Your kernel's rows run along the image's columns.",
        (
            "Which of the kernel's two indices moves down the image?",
            "In both arrays the first index is the row and the second the column.",
            FORMULA,
        ),
        [{"for (i, j), weight": "for (j, i), weight"}, {"self.kernel": "self.kernel.T"}],
    ),
    Mistake(
        "convolution/overwrites",
        "Each term replaces the one before, so only the kernel's last weight counts.",
        (
            "How many of the neighbours end up in one output pixel?",
            "The output is a sum, built up from zero.",
            FORMULA,
        ),
        swaps("y += ", "y = "),
    ),
    Mistake(
        "convolution/averages",
        "You divide by the number of weights. The result is their plain sum.",
        (
            "What should a kernel with one 1 in the middle, and 0 elsewhere, do to an image?",
            "If an average is wanted, the weights themselves say so.",
            FORMULA,
        ),
        swaps("return y", "return y / self.kernel.size"),
    ),
    Mistake(
        "convolution/integer-overflow",
        "You compute in uint8, which has no negative numbers and wraps round at 256.",
        (
            "What is the dtype of your result for a uint8 image?",
            "An array made like x has x's dtype, and so does arithmetic on x alone.",
            "Turn the image into floats before anything else.",
        ),
        sign=images.overflows,
    ),
    Mistake(
        "convolution/padding",
        "The inside of your result is right, and its border is not.",
        (
            "What lies to the left of a row that starts a, b, c?",
            "Zeros would draw a false edge round the image. A mirror does not, and this one "
            "stands on the edge pixel.",
            "The row goes on as c, b | a, b, c, which np.pad calls reflect. y is as large as x.",
        ),
        swaps('"reflect"', *images.BORDERS),
        images.only_border_differs,
    ),
)

CONVOLUTION = Exercise(
    "convolution",
    Convolution,
    images.PARTS,
    observe,
    (*images.KINDS, LARGE),
    MISTAKES,
    spelt_out=images.PLAIN_FLOAT,
)
