"""The Dense exercise."""

from ...nn import Array, Dense, Layer
from ..general import GRADIENTS_ACCUMULATE, IGNORES_UPSTREAM
from ..layers import layer_exercise
from ..mistake import Mistake, swaps
from ..trial import Trial


def setup(cls: type, trial: Trial) -> tuple[Layer, Array]:
    n, n_in, n_out = trial.sizes(3)
    return trial.build(cls, n_in, n_out, trial.generator()), trial.signed(n, n_in)


W = 'self.params["W"]'
Y, DW, DB, DX = f"x @ {W}", "self.x.T @ dy", "dy.sum(axis=0)", f"dy @ {W}.T"

MISTAKES = (
    Mistake(
        "dense/no-bias",
        "Your y is the weighted sum alone: the bias is missing.",
        (
            "What does your layer give for an input of all zeros? Can training change that?",
            "Each output has a bias of its own, the same for every example in the batch.",
            "y = x W + b, where the one row b is added to every row.",
        ),
        swaps(' + self.params["b"]', ""),
    ),
    Mistake(
        "dense/divides-by-batch",
        "You average a gradient over the batch, so it is N times too small. The loss is "
        "already a mean: its 1/N arrives inside dy.",
        (
            "Where, between the loss and this layer, has 1/N been applied already?",
            "Every example used the same W and b, so their gradients add up.",
            "dW = xᵀ dy and db = Σₙ dy[n], with no 1/N in either.",
        ),
        [
            {DW: f"{DW} / len(dy)"},
            {DB: "dy.mean(axis=0)"},
            *({DW: f"{DW} / {usual}"} for usual in (32, 64, 128)),
        ],
    ),
    Mistake(
        "dense/transposed",
        "One of your matrix products has a transpose too many or too few. With square "
        "matrices it even runs, and gives the wrong numbers.",
        (
            "Write the shape under each array in the product. Which sides must meet?",
            "A gradient has the shape of what it is the gradient by: dW is (n_in, n_out) and "
            "dx is (N, n_in). With three different sizes, only one product gives each.",
            "y = x W + b, so dW = xᵀ dy and dx = dy Wᵀ.",
        ),
        [
            *swaps(DX, f"dy @ {W}", f"{W} @ dy.T", f"dy.T @ {W}", f"dy.T @ {W}.T"),
            *swaps(DW, "dy.T @ self.x", "self.x @ dy", "self.x @ dy.T", "self.x.T @ dy.T"),
            *swaps(DW, f"(dy.T @ self.x).reshape({W}.shape)", "dy.T @ self.x / len(dy)"),
            *swaps(Y, f"x @ {W}.T", f"x.T @ {W}", f"{W}.T @ x.T"),
        ],
    ),
    Mistake(
        "dense/wrong-order",
        "The two sides of one of your matrix products are the wrong way round. Many books "
        "put each example in a column; here each is a row.",
        (
            "Which axis of x counts the examples, and which axis of the result should?",
            "A B is not B A. With examples in rows, the batch stands on the left of W.",
            "y = x W + b, dW = xᵀ dy and dx = dy Wᵀ.",
        ),
        [
            *swaps(Y, f"{W} @ x", f"{W}.T @ x", f"{W} @ x.T"),
            *swaps(DW, "dy @ self.x.T", "dy @ self.x"),
            *swaps(DX, f"{W}.T @ dy", f"{W} @ dy", f"{W}.T @ dy.T"),
        ],
    ),
    Mistake(
        "dense/bias-axis",
        "Your db is summed over the wrong axis, or over both. There is one bias for each "
        "output, so the sum should run over the examples alone.",
        (
            "What shape is b? What shape is your db?",
            "The axis that you sum over is the one that disappears. dy is (N, n_out).",
            "db[j] = Σₙ dy[n, j].",
        ),
        swaps(DB, "dy.sum(axis=1)", "dy.sum()", "dy.mean(axis=1)", "dy.mean()"),
    ),
    Mistake(
        "dense/bias-not-summed",
        "Your db is not added up over the batch. All the examples share one b, and each "
        "has its say in how b should move.",
        (
            "How many entries of y change when b[0] does?",
            "What forward copies to every row, backward adds up over the rows.",
            "db[j] = Σₙ dy[n, j].",
        ),
        swaps(DB, "dy", "dy[0]", "dy[-1]"),
    ),
    Mistake(
        "elementwise-product",
        "You multiply entry by entry, with `*`, where a matrix product is needed.",
        (
            "How many of an example's inputs should each output depend on?",
            "`*` pairs up entries and adds nothing. `@` multiplies rows by columns and sums.",
            "y[n, j] = Σᵢ x[n, i] W[i, j] + b[j]. dW and dx are sums of products too.",
        ),
        [
            *swaps(Y, f"x * {W}", f"x * {W}.T", f"x.T * {W}"),
            *swaps(DW, "self.x.T * dy", "self.x * dy", "self.x * dy.T"),
            *swaps(DW, "(self.x * dy).sum(axis=0)"),
            *swaps(DX, f"dy * {W}.T", f"dy * {W}"),
        ],
    ),
    GRADIENTS_ACCUMULATE.written_as({'self.grads["W"] =': 'self.grads["W"] +='}),
    IGNORES_UPSTREAM.written_as({DX: f"np.ones_like(dy) @ {W}.T"}),
)

DENSE = layer_exercise(
    "dense",
    Dense,
    setup,
    params=("W", "b"),
    mistakes=MISTAKES,
    spelt_out={" if self.needs_dx else NOT_NEEDED": ""},
)
