"""The SVM's two exercises: the RBF kernel and Max Wins."""

from ...classifiers.svm import MaxWins, RBFKernel
from ..exercise import Exercise
from ..general import IGNORES_A_SETTING
from ..layers import AFTER
from ..mistake import Mistake, swaps
from ..trial import Trial


def observe_kernel(cls: type, trial: Trial) -> None:
    n, m, d = trial.sizes(3)
    a, b = trial.signed(n, d) / 2, trial.signed(m, d) / 2
    given_a, given_b = a.copy(), b.copy()
    kernel = trial.build(cls, trial.number(0.1, 0.3))
    trial.record("matrix", "matrix", trial.call(kernel, "matrix", given_a, given_b))
    trial.record_untouched("matrix", f"a{AFTER}matrix", given_a, a)
    trial.record_untouched("matrix", f"b{AFTER}matrix", given_b, b)


EXPAND = "|a - b|² = |a|² - 2 a · b + |b|², and K = exp(-γ |a - b|²)."

KERNEL_MISTAKES = (
    Mistake(
        "rbf/not-squared",
        "You use the distance itself, where the kernel has its square.",
        (
            "Two rows are 3 apart. What should stand in the exponent?",
            "The bell curve needs no square root: a sum of squares is already what it wants.",
            EXPAND,
        ),
        swaps("* distances)", "* np.sqrt(np.maximum(distances, 0)))"),
    ),
    Mistake(
        "rbf/grows-with-distance",
        "Your kernel grows with distance: the minus sign in the exponent is missing.",
        (
            "Which should be more alike: two near rows, or two far ones?",
            "Likeness is 1 at distance 0, and fades from there.",
            EXPAND,
        ),
        swaps("-self.gamma", "self.gamma"),
    ),
    Mistake(
        "rbf/cross-term",
        "The middle term of your squared distance has the wrong sign, or lacks its 2.",
        (
            "What does your formula give for the distance of a row from itself?",
            "Multiply out (a - b) · (a - b), as you would with plain numbers.",
            EXPAND,
        ),
        swaps("(-2 * a)", "(-a)", "(2 * a)", "a"),
    ),
    Mistake(
        "rbf/lengths-misaligned",
        "The squared lengths are added along the wrong axis of the table.",
        (
            "Entry [i, j] needs the lengths of which two rows?",
            "a's lengths must be a column, (N, 1), and b's a row, (M,).",
            "distance²[i, j] = |a[i]|² - 2 a[i] · b[j] + |b[j]|².",
        ),
        [
            {"[:, None]": ""},
            {"[:, None]": "", "* distances)": "* np.maximum(distances, 0))"},
            {"[:, None]": "", "b, b)": "b, b)[:, None]"},
            {"b, b)": "b, b)[:, None]"},
        ],
    ),
    Mistake(
        "rbf/gamma-as-width",
        "You treat gamma as the bell's width. Here it simply multiplies the squared distance.",
        (
            "With a larger gamma, should likeness fade sooner or later?",
            "Books that write exp(-d² / 2σ²) mean the same kernel, with γ = 1 / 2σ².",
            EXPAND,
        ),
        swaps("-self.gamma *", "-1 / self.gamma *", "-0.5 / self.gamma**2 *", "-self.gamma / 2 *"),
    ),
    IGNORES_A_SETTING.written_as({"self.gamma * ": ""}),
)

RBF_KERNEL = Exercise(
    "rbf-kernel", RBFKernel, {"matrix": "matrix"}, observe_kernel, mistakes=KERNEL_MISTAKES
)


def observe_votes(cls: type, trial: Trial) -> None:
    k = 4 + trial.probe.repeat
    decisions = trial.signed(9, k, k)
    if trial.kind == "ties":
        decisions[::2, 0] = 0
    given = decisions.copy()
    name = "votes when a decision is exactly 0" if trial.kind == "ties" else "votes"
    trial.record("votes", name, trial.call(trial.build(cls), "votes", given))
    trial.record_untouched("votes", f"decisions{AFTER}votes", given, decisions)


DUELS = "np.triu(np.ones(decisions.shape[1:], bool), 1)"
RULE = "For each pair i < j, one vote: to i if decisions[n, i, j] > 0, and otherwise to j."

VOTE_MISTAKES = (
    Mistake(
        "max-wins/loser-gets-the-vote",
        "Each of your duels gives its vote to the loser.",
        (
            "decisions[n, 0, 1] is 2.5. Which class won?",
            "A decision is the first class's lead over the second.",
            RULE,
        ),
        swaps("decisions > 0", "decisions < 0"),
    ),
    Mistake(
        "max-wins/meaningless-duels",
        "You count entries on or below the diagonal, which are no duels.",
        (
            "With 4 classes, how many votes are there in all? How many do you hand out?",
            "Each pair meets once, and no class meets itself.",
            RULE,
        ),
        [
            {"bool), 1)": "bool))"},
            *swaps(DUELS, "True", "~np.eye(decisions.shape[1], dtype=bool)"),
            {DUELS: "True", " + (duels & ~first_wins).sum(axis=1)": ""},
        ],
    ),
    Mistake(
        "max-wins/second-never-wins",
        "Only the first class of a duel ever gets a vote from you.",
        (
            "The last class is never first in a pair. How can it win?",
            "Every duel has a winner.",
            RULE,
        ),
        swaps(" + (duels & ~first_wins).sum(axis=1)", ""),
    ),
    Mistake(
        "max-wins/zero-decision",
        "A decision of exactly 0 should go to the second class, as it does in LIBSVM.",
        (
            "Which branch of your code does a 0 take?",
            "The first class must be strictly ahead, and the duel still has a winner.",
            RULE,
        ),
        [{"decisions > 0": "decisions >= 0"}, {"~first_wins": "(decisions < 0)"}],
    ),
)

MAX_WINS = Exercise(
    "max-wins", MaxWins, {"votes": "votes"}, observe_votes, ("ordinary", "ties"), VOTE_MISTAKES
)
