"""Made-up training runs, for the two callbacks that watch a number."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...nn import SGD, BatchNorm, Sequential
from ..trial import Trial

# A run, epoch by epoch: + is a new best, - is worse than the best, = ties with it, and
# ~ beats it by less than min_delta. Every run begins with a first value.
RUNS = {
    "": ("++------", "+-+--+-------", "--+--+-+------", "+++-+", "+-++--", "-------------"),
    " for a loss": ("++------", "+-+--+-------", "+++-+"),
    " with ties": ("+=======", "+-=+==-=-----"),
    " with min_delta": ("+~~~~~~~", "+~-+~~-~-----"),
}
GIVEN = (
    "`self.improves(value)` says whether a value beats `self.best`: it knows which way is "
    "better, that a tie is not, and about `self.min_delta`."
)


def runs(cls: type, trial: Trial, **settings: Any) -> Iterator[tuple[Any, Sequential, list[dict]]]:
    """For each run of the trial's kind: a callback that has begun, its model, and the logs."""
    monitor = "val_loss" if trial.kind == " for a loss" else "val_accuracy"
    min_delta = 1 / 128 if trial.kind == " with min_delta" else 0.0
    for run in RUNS[trial.kind]:
        patience = 3 + trial.probe.repeat
        callback = trial.build(
            cls, monitor=monitor, min_delta=min_delta, patience=patience, **settings
        )
        model = Sequential([BatchNorm(1), BatchNorm(1)])
        model.optimizer = SGD(1.0)
        callback.params = {"epochs": len(run) + 1, "steps": 1}
        trial.call(callback, "set_model", model)
        trial.call(callback, "on_train_begin", {})
        yield callback, model, [_logs(monitor, value) for value in _values(trial, run)]


def _values(trial: Trial, run: str) -> list[float]:
    """Accuracies. Bad epochs rise as well as fall, so beating the last is not beating the best."""
    values = [best := trial.number(0.4, 0.5)]
    for epoch, event in enumerate(run):
        best += trial.number(0.02, 0.05) if event == "+" else 0
        dip = (0.1, 0.15, 0.2, 0.25, 0.3, 0.05, 0.12)[epoch % 7] + epoch / 1000
        values.append(best + {"-": -dip, "~": (epoch + 1) / 4096}.get(event, 0))
    return values


def _logs(monitor: str, accuracy: float) -> dict[str, float]:
    """The numbers that are not watched stand still."""
    logs = dict.fromkeys(["loss", "accuracy", "val_loss", "val_accuracy", "lr", "seconds"], 0.5)
    return logs | {monitor: accuracy if monitor == "val_accuracy" else 2 - accuracy}


def stamp(model: Sequential, epoch: int) -> None:
    """Train in make-believe: every weight becomes the number of the epoch, in place."""
    for layer in model.layers:
        for array in (*layer.params.values(), *layer.buffers.values()):
            array[...] = epoch


def stamp_on(model: Sequential, store: str) -> float:
    """The epoch that the model's "params" or "buffers" come from."""
    return float(np.mean([a for layer in model.layers for a in getattr(layer, store).values()]))


IMPROVES, RESET = "self.improves(value)", "self.best, self.wait = value, 0"
WRONG_WAY = [
    {IMPROVES: "value < abs(self.best)"},
    {IMPROVES: "value < self.best"},
    {IMPROVES: "value > self.best or self.best == math.inf"},
    {IMPROVES: "value > self.best"},
]
TIES = [{IMPROVES: f"{IMPROVES} or value == self.best"}]
NO_MIN_DELTA = {IMPROVES: 'value > self.best if self.mode == "max" else value < self.best'}
OFF_BY_ONE = [
    {"self.wait >= self.patience": "self.wait > self.patience"},
    {"self.wait >= self.patience": "self.wait + 1 >= self.patience"},
]
NEVER_RESET = [{RESET: "self.best = value"}]
BEST_IS_LAST = {"self.wait += 1": "self.best, self.wait = value, self.wait + 1"}
