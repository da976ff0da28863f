"""Ask the classifiers what marks are, a batch at a time, and remember their answers."""

import functools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..classifiers.classifier import Classifier
from ..classifiers.modelfile import load_model
from ..errors import InputError
from ..files import PathLike
from ..nn import Array
from .marks import Mark

UNREADABLE = "?"  # the bundled models' class for "not a character"
ALPHABETS = {"digits": "0123456789", "letters": "ABCDEFGHIJKLMNOPQRSTUVWXYZ"}
MODELS = Path(__file__).parent / "models"
SMALLEST = 7  # pixels of height
# Half of what the models learnt from was "not a character". On a page it is rarer.
REFUSAL_WEIGHT = 0.3


class Verdict(NamedTuple):
    character: str  # the likeliest, if it is a character at all
    confidence: float  # the probability of that character
    belief: float  # that it is one whole character: doubt between 4 and 9 counts only by half


class Judge:
    """Gives a verdict on any mark: that of whichever model believes in it most."""

    def __init__(self, models: Sequence[Classifier]) -> None:
        self.models = models
        # A model that cannot say "not a character" would believe in any slice.
        self.may_cut = all(UNREADABLE in model.classes for model in models)
        self._verdicts: dict[Mark, Verdict] = {}

    def consider(self, marks: Sequence[Mark]) -> None:
        """Classify together all of these marks that have no verdict yet."""
        new = [mark for mark in dict.fromkeys(marks) if mark not in self._verdicts]
        self._verdicts.update(dict.fromkeys(new, Verdict(UNREADABLE, 0.0, 0.0)))
        new = [mark for mark in new if mark.height >= SMALLEST]
        for model in self.models if new else ():
            shares = confidences(model, np.stack([mark.glyph for mark in new]))
            refusal = np.array(model.classes) == UNREADABLE
            shares /= 1 - (1 - REFUSAL_WEIGHT) * shares[:, refusal].sum(axis=1, keepdims=True)
            shares[:, refusal] = 0
            beliefs = np.sqrt(shares.max(axis=1) * shares.sum(axis=1)).tolist()
            for mark, row, belief in zip(new, shares, beliefs, strict=True):
                if belief > self._verdicts[mark].belief:
                    name = model.classes[row.argmax()]
                    self._verdicts[mark] = Verdict(name, float(row.max()), belief)

    def verdict(self, mark: Mark) -> Verdict:
        if mark not in self._verdicts:
            self.consider([mark])
        return self._verdicts[mark]

    def beliefs(self, marks: Sequence[Mark]) -> dict[Mark, float]:
        self.consider(marks)
        return {mark: self._verdicts[mark].belief for mark in marks}


def confidences(model: Classifier, glyphs: Array) -> Array:
    """Scores from 0 to 1: a probability, an SVM's share of duels won, or a correlation."""
    scores = model.scores(glyphs).clip(0)
    return scores / np.maximum(scores.max(axis=1, keepdims=True), 1)


@functools.cache
def bundled_model(name: str) -> Classifier:
    """A model that comes with the package."""
    return load_model(MODELS / f"{name}.npz")


def choose_models(
    model: Classifier | PathLike | None, alphabet: str
) -> tuple[Classifier | None, list[Classifier]]:
    """The user's model, if any, and the models that will find its kind of glyph."""
    if alphabet not in ALPHABETS:
        raise InputError(f"the alphabet is 'digits' or 'letters', not {alphabet!r}.")
    if model is None:
        return None, [bundled_model(alphabet)]
    if isinstance(model, str | os.PathLike):
        model = load_model(model)
    names = {name.upper() for name in model.classes} - {UNREADABLE}
    if not names <= set("".join(ALPHABETS.values())):  # symbols that only it knows
        return model, [model]
    return model, [bundled_model(name) for name, known in ALPHABETS.items() if names & set(known)]
