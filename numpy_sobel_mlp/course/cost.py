"""What does this bug cost? The same small network, trained with a class and without it."""

import contextlib
import html
import io
import warnings
from dataclasses import dataclass
from typing import Any

from .. import nn
from ..errors import InputError
from .registry import require

Curves = dict[str, list[float]]


@dataclass(repr=False)
class Cost:
    """Two training histories, from the same seed."""

    name: str
    yours: Curves
    right: Curves
    failure: str = ""  # why your run ended early

    def __repr__(self) -> str:
        right = f"{self.right['val_accuracy'][-1]:.1%} with the library's class"
        if self.failure:
            return f"Validation accuracy is {right}. With {self.name}, {self.failure}"
        yours = self.yours["val_accuracy"][-1]
        text = f"Validation accuracy: {yours:.1%} with {self.name}, {right}."
        if abs(yours - self.right["val_accuracy"][-1]) < 0.015:
            text += " A gap that small can be luck: training alone cannot show that code is right."
        return text

    def figure(self) -> Any:
        from .pictures import training_curves  # Matplotlib is slow to load

        return training_curves(self.name, self.yours, self.right)

    def _repr_html_(self) -> str:
        from .pictures import as_html

        words = f'<div style="white-space:pre-wrap">{html.escape(repr(self))}</div>'
        return words + as_html(self.figure(), "training loss and validation accuracy by epoch")


def bug_cost(cls: type, *, epochs: int = 6, seed: int = 0) -> Cost:
    """Train a small network on the bundled sample twice: with `cls`, and with the library's.

    The optimiser is SGD, unless `cls` is an Adam: Adam would hide a gradient of the wrong size.
    """
    from ..analysis.experiment import train_recipe
    from ..classifiers.network_recipe import NetworkRecipe

    exercise = require(cls)
    adam, sobel = exercise.id == "adam", exercise.id in ("sobel", "minmax")
    recipe = NetworkRecipe(
        encoding="signed" if sobel else "pixels",
        centre=sobel,
        hidden=(64, 32),
        dropout=(0.3,),
        activation=nn.Sigmoid if exercise.id == "sigmoid" else nn.ReLU,
        momentum=0.9,
        reestimate=False,  # it would repair a mistake in the running statistics
        optimizer=nn.Adam if adam else nn.SGD,
        lr=0.003 if adam else 0.2,
        batch_size=64,
        epochs=epochs,
    )
    right = train_recipe(recipe, seed=seed, pieces=[exercise.base], verbose=False)
    if not right.metrics["pieces"]:
        raise InputError(f"the small network has no {exercise.base.__name__}, so it costs nothing.")
    yours, failure = nn.History(), ""
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        try:
            train_recipe(recipe, seed=seed, pieces=[cls], callbacks=[yours], verbose=False)
        except FloatingPointError:
            failure = "the loss became NaN or infinite."
        except Exception as error:
            failure = f"training stopped: {type(error).__name__}: {error}"
    return Cost(cls.__name__, yours.history, right.history, failure)
