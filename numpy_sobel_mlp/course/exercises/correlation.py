"""The template-matching exercise."""

from ...classifiers.templates import Correlation
from ..exercise import Exercise
from ..layers import AFTER
from ..mistake import Edit, Mistake, swaps
from ..trial import Trial
from .marks import not_finite

BLANK = " for a blank image and a blank template"


def observe(cls: type, trial: Trial) -> None:
    method, _, shape = trial.kind.partition(" ")
    n, k, d = [4 + trial.probe.repeat] * 3 if shape == "square" else trial.sizes(3)
    x, templates = trial.uniform(0, 3, n, d), trial.uniform(0, 3, k, d)
    if shape == "blank":
        x[0], templates[1] = 0, 0.5
    given_x, given_templates = x.copy(), templates.copy()
    scores = trial.call(trial.build(cls), method, given_x, given_templates)
    trial.record(method, f"{method} correlation{BLANK * (shape == 'blank')}", scores)
    trial.record_untouched(method, f"x{AFTER}{method}", given_x, x)
    trial.record_untouched(method, f"templates{AFTER}{method}", given_templates, templates)


def scaled(centred: str, length: str, only_x: bool = False) -> Edit:
    """The answer with its standardising written out, for rows called `r`."""
    templates = "_standardised" if only_x else "unit"
    return {
        "return _standardised(x) @ _standardised(templates).T": "def unit(r):\n"
        f"    r = {centred}\n"
        f"    return r / {length}\n"
        f"return unit(x) @ {templates}(templates).T"
    }


CENTRED, LENGTH = "r - r.mean(axis=1, keepdims=True)", "np.linalg.norm(r, axis=1, keepdims=True)"
FORMULA = "With a = x - mean(x) and b = t - mean(t), the score is a · b / (|a| |b|)."

MISTAKES = (
    Mistake(
        "correlation/transposed",
        "Your table has a row for each template. It should have one for each image.",
        (
            "What shape is your result for 3 images and 10 templates?",
            "The product must sum over the pixels, and leave the images first.",
            "scores[n, k] = Σ_d x[n, d] · templates[k, d].",
        ),
        [
            {"x @ templates.T": "templates @ x.T"},
            {"(x) @ _standardised(templates)": "(templates) @ _standardised(x)"},
        ],
    ),
    Mistake(
        "correlation/not-centred",
        "You scale the rows without first taking away their means. That cures a change of "
        "contrast, but a grey haze over the image still changes its scores.",
        (
            "Add 10 to every pixel of an image. Should its scores change? Do yours?",
            "Only the pattern should count: where a row is above its own mean, and where below.",
            FORMULA,
        ),
        [
            scaled("r", f"({LENGTH} + 1e-12)"),
            scaled("r", LENGTH, only_x=True),
            {"_standardised(templates).T": "templates.T / np.linalg.norm(templates, axis=1)"},
        ],
    ),
    Mistake(
        "correlation/wrong-mean",
        "You subtract a mean over the batch. Each row should lose its own.",
        (
            "Should one image's scores depend on the other images?",
            "Brightness belongs to one image: it is the mean of that image's pixels.",
            FORMULA,
        ),
        [scaled(f"r - r.mean({axis})", LENGTH) for axis in ("axis=0", "")],
    ),
    Mistake(
        "correlation/wrong-length",
        "Your centred rows do not have length 1, so the scores do not run from -1 to 1.",
        (
            "What does a template score against itself?",
            "A row's length is the root of its sum of squares: √D times its standard deviation.",
            FORMULA,
        ),
        [
            scaled(CENTRED, "r.std(axis=1, keepdims=True)"),
            scaled(CENTRED, "1"),
            scaled(CENTRED, "1", only_x=True),
            scaled(CENTRED, f"{LENGTH} ** 2"),
            scaled(CENTRED, "np.linalg.norm(r)"),
            *swaps("@ _standardised(templates)", "@ templates"),
        ],
    ),
    Mistake(
        "correlation/blank-row",
        "A blank row has length 0, and you divide by that.",
        (
            "What is left of an all-grey image once its mean is gone?",
            "0 / 0 is NaN, and one NaN spoils every comparison that it is in.",
            "A tiny number added to the length gives a blank row 0, and changes nothing else.",
        ),
        [scaled(CENTRED, LENGTH)],
        lambda case: case.output.name.endswith(BLANK) and not_finite(case),
    ),
)

CORRELATION = Exercise(
    "correlation",
    Correlation,
    {"plain": "plain", "normalised": "normalised"},
    observe,
    kinds=("plain", "plain square", "normalised", "normalised square", "normalised blank"),
    mistakes=MISTAKES,
)
