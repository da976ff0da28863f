"""The connected-components exercise."""

import numpy as np

from ...features.components import Components
from ...nn import Array
from ..exercise import Exercise
from ..layers import AFTER
from ..mistake import Case, Mistake, swaps
from ..trial import Trial

# Each picture has strokes that turn back, diagonals both ways, and ink on all four edges.
SHAPES = """
    #.#..#....##
    #.#...#..#..
    ###....##...
    ............
    #..###.....#
    ...#.#..#...
    .###.#...#..
    #.......#..#
"""


def observe(cls: type, trial: Trial) -> None:
    ink = np.array([[pixel == "#" for pixel in row] for row in SHAPES.split()])
    if trial.kind == "scatter":
        ink = np.concatenate([ink, trial.uniform(0, 1, 6, ink.shape[1]) < 0.3])
    if trial.kind == "one long stroke":  # longer than Python lets a function call itself
        ink = np.ones((1, 3500), dtype=bool)
    ink = ink.T.copy() if trial.probe.repeat else ink
    given = ink.copy()
    labels = trial.call(trial.build(cls), "label", given)
    trial.record("patches", f"labels of {trial.kind}, renumbered in reading order", _tidy(labels))
    if isinstance(labels, np.ndarray):
        numbers = np.unique(labels[labels != 0])
        in_order = np.array_equal(numbers, np.arange(1, len(numbers) + 1))
        trial.record("numbers", "the numbers used", "1, 2, 3, ..." if in_order else "with gaps")
    trial.record_untouched("patches", f"ink{AFTER}label", given.astype(float), ink.astype(float))


def _tidy(labels: Array) -> Array:
    """Any order of numbering is right, so put the patches in the order of their first pixels."""
    if not isinstance(labels, np.ndarray):
        return labels
    numbers = {label: n for n, label in enumerate(dict.fromkeys([0, *labels.ravel().tolist()]))}
    return np.array([numbers[label] for label in labels.ravel().tolist()]).reshape(labels.shape)


def _ran_too_deep(case: Case) -> bool:
    return isinstance(getattr(case.got, "error", None), RecursionError)


INSIDE = "0 <= r < height and 0 <= c < width"
METHOD = (
    "For each inked pixel with no label: take a new number and put the pixel on a list. While "
    "the list has a pixel, take it off, and label and add each of its 8 neighbours that is "
    "inside the picture, inked and not yet labelled."
)

MISTAKES = (
    Mistake(
        "components/four-neighbours",
        "Pixels that touch only by a corner end up in different patches, so a thin slanting "
        "stroke falls to pieces.",
        (
            "How many neighbours does a pixel have?",
            "The diagonal of a 7 may be a chain of pixels that share only corners.",
            METHOD,
        ),
        swaps(INSIDE, f"{INSIDE} and (r == row or c == column)"),
    ),
    Mistake(
        "components/wraps-around",
        "Ink on one edge of the picture is joined to ink on the opposite edge.",
        (
            "Which pixel is ink[-1, 0]?",
            "NumPy does not refuse an index of -1: it counts from the far end.",
            METHOD,
        ),
        swaps(INSIDE, "-height <= r < height and -width <= c < width"),
    ),
    Mistake(
        "components/does-not-spread",
        "A label reaches the first pixel's neighbours and stops there, so one stroke gets "
        "many numbers.",
        (
            "Once you have labelled a neighbour, who looks at its neighbours?",
            "Every newly labelled pixel must wait for its own turn.",
            METHOD,
        ),
        swaps("waiting.append((r, c))", "pass"),
    ),
    Mistake(
        "components/one-way",
        "A label spreads downwards but never up, so the two arms of a U get different numbers.",
        (
            "Start at the top left of a U. Which way must the label go to reach the top right?",
            "A stroke can turn in any direction, so look at all the neighbours.",
            METHOD,
        ),
        swaps("(row - 1, row, row + 1)", "(row, row + 1)"),
    ),
    Mistake(
        "components/one-label",
        "Every patch gets the same number.",
        (
            "When does your counter change?",
            "An inked pixel that no flood has reached is the start of a new patch.",
            METHOD,
        ),
        swaps("count += 1", "count = 1"),
    ),
    Mistake(
        "components/counts-pixels",
        "Your patches are right, but their numbers have gaps.",
        (
            "Does your counter go up for a pixel that already has a label?",
            "Take a new number only when a new patch starts.",
            METHOD,
        ),
        swaps("continue", "count += 1\ncontinue"),
    ),
    Mistake(
        "components/recursion",
        "Your flood calls itself once for each pixel. Python allows only a few thousand such "
        "calls, and a digit in a photo has more pixels than that.",
        (
            "How deep do the calls go along a stroke 3,000 pixels long?",
            "Keep the pixels that are still to be visited on a list of your own.",
            METHOD,
        ),
        sign=_ran_too_deep,
    ),
)

COMPONENTS = Exercise(
    "components",
    Components,
    {"patches": "label", "numbers": "label"},
    observe,
    kinds=("shapes", "scatter", "one long stroke"),
    mistakes=MISTAKES,
    given="`np.argwhere(ink)` lists the row and column of every inked pixel.",
)
