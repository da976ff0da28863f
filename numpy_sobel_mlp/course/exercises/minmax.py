"""The min-max encoding exercise."""

from ...features.minmax import MinMax
from ..exercise import Exercise
from ..layers import watch_forward
from ..mistake import Mistake, swaps
from ..trial import Trial
from .marks import not_finite

BLANK = "y for a nearly blank map"


def observe(cls: type, trial: Trial) -> None:
    """eps is too small to matter, except in the trials that are about it."""
    n, channels, height, width = trial.sizes(4)
    x = trial.signed(n, channels, height, width) * trial.uniform(1, 9, n, channels, 1, 1)
    if trial.kind == BLANK:
        x[0, 0], x[0, 1] = 3, x[0, 1] / 1000
        watch_forward(trial, trial.build(cls, eps=0.01), x, BLANK, BLANK, training=False)
    else:
        watch_forward(trial, trial.build(cls), x, training=False)


AXES = "axis=(2, 3)"
FORMULA = "y = (x - min) / (max - min + ε), with the min and max of that one map."

MISTAKES = (
    Mistake(
        "minmax/wrong-axes",
        "Your minimum and maximum are not those of one map. Each channel of each image should "
        "be stretched by itself, whatever else is in the batch.",
        (
            "How many minima should there be for an (N, C, H, W) array?",
            "Reduce over the rows and the columns, and keep the other two axes.",
            FORMULA,
        ),
        [
            {AXES: f"axis={axes}"}
            for axes in ("(1, 2, 3)", None, "(0, 2, 3)", "(1, 2)", 0, 1, 2, 3, "(0, 1)")
        ],
    ),
    Mistake(
        "minmax/no-keepdims",
        "Your minima have the shape (N, C), and NumPy lines that up with the rows and columns.",
        (
            "What shape is your minimum, and what shape is it subtracted from?",
            "Broadcasting matches axes from the right.",
            "(N, C, H, W) with (N, C, 1, 1) goes map by map. `keepdims` keeps those two axes.",
        ),
        swaps(", keepdims=True", ""),
    ),
    Mistake(
        "minmax/divides-by-max",
        "You divide by the maximum, and not by the distance from the minimum to the maximum.",
        (
            "A map runs from -4 to 2. What does your code turn the 2 into?",
            "Once the minimum is subtracted, the largest value is no longer the old maximum.",
            FORMULA,
        ),
        swaps(" - low + ", " + "),
    ),
    Mistake(
        "minmax/not-shifted",
        "You scale each map but do not move its minimum to 0.",
        (
            "A map runs from -4 to 2. What does your code turn the -4 into?",
            "Shift first, and then scale.",
            FORMULA,
        ),
        swaps("(x - low)", "x"),
    ),
    Mistake(
        "minmax/no-eps",
        "Your denominator lacks `self.eps`, so a blank map gives 0 / 0.",
        (
            "What are the minimum and the maximum of a blank map?",
            "A tiny number added to the denominator changes nothing else, and gives 0 there.",
            FORMULA,
        ),
        swaps(" + self.eps", ""),
        lambda case: case.output.name == BLANK and not_finite(case),
    ),
)

MINMAX = Exercise(
    "minmax",
    MinMax,
    {"y": "forward", BLANK: "forward"},
    observe,
    kinds=("ordinary", "square", BLANK),
    mistakes=MISTAKES,
)
