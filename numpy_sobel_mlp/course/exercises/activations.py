"""The ReLU and Sigmoid exercises."""

import numpy as np

from ...nn import Array, Layer, ReLU, Sigmoid
from ..general import CHANGES_ITS_INPUT, IGNORES_UPSTREAM, MATRIX_PRODUCT
from ..layers import layer_exercise
from ..mistake import Case, Mistake, swaps
from ..trial import Trial, close


def small_and_large(cls: type, trial: Trial) -> tuple[Layer, Array]:
    """Inputs of every size from 0.01 to 10, and none on ReLU's kink."""
    signs = np.sign(trial.signed(*trial.sizes(2)))
    sizes = np.geomspace(0.01, 10, signs.size)[trial.shuffled(signs.size)]
    return trial.build(cls), signs * sizes.reshape(signs.shape)


GATED = "dy * self.active"


def _needs_no_forward(case: Case) -> bool:
    """dx is dy, and backward says so even with no forward pass to go by."""
    try:
        dy = case.trial.facts["dy"]
        return close(case.got, dy) and close(case.trial.facts["cls"]().backward(dy.copy()), dy)
    except Exception:
        return False


RELU_MISTAKES = (
    Mistake(
        "relu/no-gate",
        "Your backward hands all of dy on, without looking at what forward saw.",
        (
            "A unit had x = -3. Does nudging that x change the loss?",
            "Where the output was held at 0 the slope is 0, and forward must remember where.",
            "dx = dy where x > 0, and 0 elsewhere.",
        ),
        sign=_needs_no_forward,
    ),
    Mistake(
        "relu/masks-on-upstream",
        "Your backward lets the gradient through where dy is positive. But it was the sign "
        "of x that opened or closed each gate, and a negative dy is as real as a positive one.",
        (
            "A unit had x = 3, and its dy is -2. Does nudging that x change the loss?",
            "backward is not ReLU applied to dy. It needs to know what forward saw.",
            "dx = dy where x > 0, and 0 elsewhere.",
        ),
        swaps(GATED, "dy * (dy > 0)", "dy * (dy > 0) * self.active", "1.0 * (dy > 0)"),
    ),
    Mistake(
        "relu/mask-always-open",
        "Your dx is all of dy: no gate ever closes. That happens if the test is y >= 0, "
        "which is true of every output of a ReLU.",
        (
            "For which inputs is the output negative?",
            "A closed gate gives y = 0 exactly, so only a strict test on y tells it apart.",
            "dx = dy where x > 0, which is also where y > 0, and 0 elsewhere.",
        ),
        [
            {
                "self.active = x > 0": "self.y = np.maximum(x, 0)",
                "x * self.active": "self.y",
                GATED: "dy * (self.y >= 0)",
            }
        ],
    ),
    Mistake(
        "relu/scales-by-input",
        "Your backward multiplies dy by the layer's values, where it should use its slope.",
        (
            "How steep is ReLU at x = 1? And at x = 100?",
            "The chain rule multiplies by the slope, and ReLU has only two slopes.",
            "dx = dy · 1 where x > 0, and dy · 0 elsewhere.",
        ),
        [
            {"self.active = x > 0": "self.x, self.active = x, x > 0", GATED: wrong}
            for wrong in ("dy * np.maximum(self.x, 0)", "dy * self.x")
        ],
    ),
    Mistake(
        "relu/wrong-side",
        "Your gate is open for negative inputs and closed for positive ones.",
        (
            "What should come out for x = 2, and for x = -2?",
            "Positive numbers pass, in both directions. The others are blocked.",
            "y = max(x, 0), and dx = dy where x > 0.",
        ),
        [{"x > 0": "x < 0"}, {GATED: "dy * ~self.active"}],
    ),
    IGNORES_UPSTREAM.written_as({GATED: "self.active.astype(dy.dtype)"}),
    CHANGES_ITS_INPUT.written_as({f"return {GATED}": "dy *= self.active\nreturn dy"}),
    MATRIX_PRODUCT.written_as(
        *swaps(GATED, "dy @ self.active", "dy @ self.active.T", "self.active.T @ dy")
    ),
)

CURVE, SLOPE = "(1 + np.tanh(x / 2)) / 2", "dy * self.y * (1 - self.y)"
LOCAL = "(self.y * (1 - self.y))"
KEEP_X = {"return self.y": "self.x = x\nreturn self.y"}

SIGMOID_MISTAKES = (
    Mistake(
        "sigmoid/derivative-of-input",
        "Your slope is x (1 - x). The formula has that form, but in the output y, not in "
        "the input x.",
        (
            "The sigmoid always rises. What slope does your formula give at x = 5?",
            "The slope is a function of the sigmoid's own value, so forward should keep that.",
            "σ'(x) = σ(x) (1 - σ(x)), so dx = dy · y (1 - y).",
        ),
        [
            KEEP_X | {SLOPE: wrong}
            for wrong in (
                "dy * self.x * (1 - self.x)",
                "dy * self.y * (1 - self.x)",
                "dy * self.x * (1 - self.y)",
            )
        ],
    ),
    Mistake(
        "sigmoid/applied-twice",
        "Your backward puts the output through the sigmoid again before taking the slope.",
        (
            "Did forward keep x, or σ(x)?",
            "What forward kept has been through the sigmoid already.",
            "With y = σ(x), the slope is y (1 - y), and not σ(y) (1 - σ(y)).",
        ),
        [{f"return {SLOPE}": "s = 1 / (1 + np.exp(-self.y))\nreturn dy * s * (1 - s)"}],
    ),
    Mistake(
        "sigmoid/slope-of-upstream",
        "Your backward takes the sigmoid's slope at dy. The slope belongs at the point that "
        "forward saw, and dy only multiplies it.",
        (
            "At which point on the curve did forward stand?",
            "backward needs two things: the slope there, and the gradient from above.",
            "dx = dy · y (1 - y), with the y that forward gave.",
        ),
        swaps(
            SLOPE, "dy * (1 - dy)", "0.25 / np.cosh(dy / 2) ** 2", "dy / np.cosh(dy / 2) ** 2 / 4"
        ),
    ),
    Mistake(
        "sigmoid/mirrored",
        "Your curve falls from 1 to 0, where the sigmoid rises: a sign in the exponent is wrong.",
        (
            "What should a very large x give?",
            "For large x the exponential must vanish, which leaves 1 / 1.",
            "σ(x) = 1 / (1 + e⁻ˣ).",
        ),
        swaps(CURVE, "1 / (1 + np.exp(x))"),
    ),
    IGNORES_UPSTREAM.written_as({SLOPE: "self.y * (1 - self.y)"}),
    MATRIX_PRODUCT.written_as(*swaps(SLOPE, f"dy @ {LOCAL}", f"dy @ {LOCAL}.T", f"{LOCAL}.T @ dy")),
)

RELU = layer_exercise("relu", ReLU, small_and_large, mistakes=RELU_MISTAKES)
SIGMOID = layer_exercise("sigmoid", Sigmoid, small_and_large, mistakes=SIGMOID_MISTAKES)
