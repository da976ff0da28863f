"""The Adam exercise."""

import itertools

from ...nn import Adam
from ..exercise import Exercise
from ..general import IGNORES_A_SETTING
from ..layers import AFTER
from ..mistake import Case, Edit, Mistake, swaps
from ..trial import Output, Trial, close

STEPS = {  # kind of trial -> the name of its output
    "ordinary": "change in param",
    "first": "change in param at t = 1",
    "tiny": "change in param when gradients are as small as eps",
}


def observe(cls: type, trial: Trial) -> None:
    """eps is too small to matter, except in the trials that are about it."""
    size, eps = (1e-6, 4e-7) if trial.kind == "tiny" else (1, 1e-10)
    lr, beta1, beta2 = trial.number(0.02, 0.05), trial.number(0.7, 0.8), trial.number(0.92, 0.96)
    adam = trial.build(cls, lr=lr, beta1=beta1, beta2=beta2, eps=eps)
    shape = trial.sizes(2 - trial.probe.repeat)
    param, grad = trial.signed(*shape), size * trial.signed(*shape)
    m, v, t = size * trial.signed(*shape), (size * trial.signed(*shape)) ** 2, 3 + len(shape)
    if trial.kind == "first":
        m, v, t = 0 * m, 0 * v, 1
    moved, given = param.copy(), grad.copy()
    trial.facts.update(m=beta1 * m, v=beta2 * v)
    adam.t = t  # as `step` would have left it
    trial.call(adam, "update", moved, given, m, v, t)
    if trial.kind == "ordinary":
        trial.record("m", "m", m)
        trial.record("v", "v", v)
    trial.record("step", STEPS[trial.kind], moved - param)
    trial.record_untouched("step", f"grad{AFTER}update", given, grad)


FIX_M, FIX_V = " / (1 - self.beta1**t)", " * math.sqrt(1 - self.beta2**t)"
ROOT = "(np.sqrt(v) + self.eps)"
KINGMA_AND_BA = {ROOT: f"(np.sqrt(v) + self.eps{FIX_V})"}
FORMULA = "m̂ = m / (1 - β₁ᵗ) and v̂ = v / (1 - β₂ᵗ); then θ ← θ - lr · m̂ / (√v̂ + ε)."
MOMENTS = "m ← β₁ m + (1 - β₁) g, and v ← β₂ v + (1 - β₂) g²."


def _counts(for_m: str, for_v: str) -> Edit:
    return {"beta1**t": f"beta1 ** {for_m}", "beta2**t": f"beta2 ** {for_v}"}


def _only_decayed(case: Case) -> bool:
    """The step is right, so the new moment was computed. But only its first term was kept."""
    step, trial = Output("step", STEPS["ordinary"]), case.trial
    return (
        case.output.name in trial.facts
        and close(case.got, trial.facts[case.output.name])
        and close(trial.outputs[step], trial.reference.outputs[step])
    )


MISTAKES = (
    Mistake(
        "adam/not-in-place",
        "One of `m`, `v` and `param` does not hold its new value when `update` returns. If you "
        "compute it as a new array, the caller still holds the old one, and your result is lost.",
        (
            "After `a = a + 1` inside a function, has the caller's array changed?",
            "`=` points a name at a new array. `+=`, `*=` and `a[...] =` write into the old one.",
            "All three of m, v and θ must hold their new values when the method ends.",
        ),
        [
            {"m *= self.beta1": "m = self.beta1 * m"},
            {"v *= self.beta2": "v = self.beta2 * v"},
            {"param -= ": "param = param - "},
        ],
        _only_decayed,
    ),
    Mistake(
        "adam/no-bias-correction",
        "A moment is not corrected for having started at zero. With the usual betas, the first "
        "step is 3.162 times lr if neither is, 0.1 if only v is, and 31.62 if only m is. It "
        "should be lr.",
        (
            "After one step with gradient g, what are m and v? What should they estimate?",
            "After t steps the weights in each running mean add up to 1 - βᵗ, not to 1.",
            FORMULA,
        ),
        [{FIX_M: "", FIX_V: ""}, {FIX_M: ""}, {FIX_V: ""}],
    ),
    Mistake(
        "adam/step-count",
        "Your bias correction uses another step number than the `t` that you were given.",
        (
            "What is t on the very first call, and what power do you raise beta to then?",
            "t counts from 1 already, and grows with each step, so that the correction fades.",
            FORMULA,
        ),
        [
            *(_counts(t, t) for t in ("(t + 1)", "1", "(t - 1)", "2", "10")),
            *(
                _counts(*pair)
                for wrong in ("(t + 1)", "1")
                for pair in itertools.permutations([wrong, "t"])
            ),
        ],
    ),
    Mistake(
        "adam/ascends",
        "You add the step, which goes uphill: the loss will grow.",
        (
            "If the gradient has been positive for a while, which way should the parameter go?",
            "m points the way in which the loss rises, like the gradient that it averages.",
            FORMULA,
        ),
        swaps("param -= ", "param += "),
    ),
    Mistake(
        "adam/eps-inside-root",
        "You add eps under the square root. There, 1e-7 acts like 3e-4, and stalls every "
        "parameter whose gradient is smaller than that.",
        (
            "v is a squared gradient. Is eps meant as a small gradient, or a small square?",
            "Batch norm puts its eps inside the root. Adam puts it outside.",
            "The denominator is √v̂ + ε.",
        ),
        swaps(ROOT, "np.sqrt(v + self.eps)", "np.sqrt(v + self.eps * (1 - self.beta2**t))"),
    ),
    Mistake(
        "adam/no-eps",
        "Your denominator has no eps, so a gradient that has always been 0 gives 0 / 0.",
        (
            "What is your step for a weight on a pixel that is always black?",
            "A tiny number in the denominator changes nothing else, and makes that step 0.",
            "The denominator is √v̂ + ε.",
        ),
        swaps(ROOT, "np.sqrt(v)"),
    ),
    Mistake(
        "adam/no-root",
        "You divide by v, a squared size, where its square root is needed.",
        (
            "If all gradients were ten times larger, should Adam's step change?",
            "The step is a ratio of two things in the same units, so their scale cancels.",
            FORMULA,
        ),
        [{"np.sqrt(v)": "v", "math.sqrt(": "("}, {"np.sqrt(v)": "v"}],
    ),
    Mistake(
        "adam/not-squared",
        "Your v averages the gradient itself, and not its square.",
        (
            "Can your v become negative? What is its square root then?",
            "v measures how large the gradients are, whatever their sign.",
            MOMENTS,
        ),
        swaps("grad**2", "grad", "grad * 2"),
    ),
    Mistake(
        "adam/wrong-shares",
        "One of your running means mixes the old value and the new gradient in the wrong shares.",
        (
            "If the gradient were always g, what would your m and v settle at?",
            "The two shares add up to 1, and the old value gets the large one. m uses beta1, "
            "and v uses beta2.",
            MOMENTS,
        ),
        [
            {f"*= self.beta{i}": f"*= {old}", f"(1 - self.beta{i}) * grad": f"{new} * grad"}
            for i in (1, 2)
            for old, new in [
                (f"1 - self.beta{i}", f"self.beta{i}"),
                (f"self.beta{i}", "1"),
                (f"self.beta{3 - i}", f"(1 - self.beta{3 - i})"),
            ]
        ],
    ),
    Mistake(
        "adam/correction-kept",
        "You store the corrected moments in `m` or `v`, so the next step corrects them again.",
        (
            "Which m should the next step start from: the running mean, or the corrected one?",
            "The correction is for this step's use only.",
            "m̂ = m / (1 - β₁ᵗ) is a new array, and m stays as it is. The same goes for v.",
        ),
        [
            {FIX_M: "", "param -= ": "m /= 1 - self.beta1**t\nparam -= "},
            {FIX_V: "", "param -= ": "v /= 1 - self.beta2**t\nparam -= "},
        ],
    ),
    IGNORES_A_SETTING.written_as(
        {"self.beta1": "0.9"},
        {"self.beta2": "0.999"},
        {"self.lr": "0.001"},
        *({"self.eps": eps + fix} for eps in ("1e-7", "1e-8") for fix in ("", FIX_V)),
    ),
)

ADAM = Exercise(
    "adam",
    Adam,
    dict.fromkeys(["m", "v", "step"], "update"),
    observe,
    kinds=tuple(STEPS),
    mistakes=MISTAKES,
    also_right=[KINGMA_AND_BA],
)
