"""The training loop."""

import itertools
import math
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from .callbacks import Callback, History, Logs
from .layer import Array
from .loss import Loss, SoftmaxCrossEntropy
from .optimizers import Adam, Optimizer
from .progress import Progress
from .sequential import Sequential, same_dtype


class Examples(Protocol):
    """An array with a row per example, or anything that makes those rows on demand."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: Array, /) -> Array: ...


@dataclass
class Trainer:
    """Everything that an epoch needs."""

    model: Sequential
    loss: Loss
    optimizer: Optimizer
    batch_size: int
    rng: np.random.Generator

    def train_epoch(self, x: Examples, y: Array) -> tuple[float, float]:
        """Show the model each example once. Returns the mean loss and accuracy per example.

        Draw a new order from `self.rng`, and take `batch_size` examples at a time; the
        last batch may be short. For each: forward, loss, backward, and then
        `self.optimizer.step(self.model)`.
        """
        order = self.rng.permutation(len(x))
        total_loss, correct = 0.0, 0
        for start in range(0, len(x), self.batch_size):
            rows = order[start : start + self.batch_size]
            logits = self.model.forward(x[rows], training=True)
            total_loss += self.loss.forward(logits, y[rows]) * len(rows)
            correct += int((logits.argmax(axis=1) == y[rows]).sum())
            self.model.backward(same_dtype(self.loss.backward(), logits))
            self.optimizer.step(self.model)
        return total_loss / len(x), correct / len(x)


def fit(
    model: Sequential,
    x: Examples,
    y: Array,
    batch_size: int = 32,
    epochs: int = 1,
    verbose: bool = True,
    callbacks: Iterable[Callback] = (),
    validation_split: float = 0.0,
    validation_data: tuple[Array, Array] | None = None,
    *,
    optimizer: Optimizer | None = None,
    loss: Loss | None = None,
    rng: np.random.Generator | None = None,
    trainer: type[Trainer] = Trainer,
) -> History:
    """Train `model` on the rows of x and their class indices y.

    The defaults are Adam, softmax cross-entropy, and shuffling from seed 0. As in Keras,
    `validation_split` holds out the last rows, so don't use it on rows sorted by class.
    """
    if len(x) != len(y) or not len(x):
        raise ValueError(f"x has {len(x)} rows and y has {len(y)}; each example needs one label")
    if validation_split and validation_data is None:
        kept, held = np.split(np.arange(len(x)), [int(len(x) * (1 - validation_split))])
        x, y, validation_data = x[kept], y[kept], (x[held], y[held])
    model.optimizer, model.stop_training = optimizer or Adam(), False
    loss = loss or SoftmaxCrossEntropy()
    loop = trainer(model, loss, model.optimizer, batch_size, rng or np.random.default_rng(0))
    history = History()
    watchers = [history, *([Progress()] if verbose else []), *callbacks]
    for callback in watchers:
        callback.set_model(model)
        callback.params = {"epochs": epochs, "steps": math.ceil(len(x) / batch_size)}

    def tell(hook: str, *arguments: object) -> None:
        for callback in watchers:
            getattr(callback, hook)(*arguments)

    def run_epoch() -> Logs:
        started, batches = time.perf_counter(), itertools.count()
        model.optimizer.after_step = lambda: tell("on_train_batch_end", next(batches), {})
        logs = {"lr": model.optimizer.lr}
        logs["loss"], logs["accuracy"] = loop.train_epoch(x, y)
        if validation_data is not None:
            tell("on_test_begin", {})
            logits, labels = model.predict(validation_data[0]), validation_data[1]
            logs["val_loss"] = loss.forward(logits, labels)
            logs["val_accuracy"] = (logits.argmax(axis=1) == labels).mean()
        logs["seconds"] = time.perf_counter() - started
        return {name: float(value) for name, value in logs.items()}

    first = model.leaves()[0]
    first.needs_dx = False
    try:
        tell("on_train_begin", {})
        for epoch in range(epochs):
            tell("on_epoch_begin", epoch, {})
            with np.errstate(all="ignore"):  # one clear error below, not pages of warnings
                logs = run_epoch()
            if not all(map(math.isfinite, logs.values())):
                raise FloatingPointError(
                    f"the loss became NaN or infinite in epoch {epoch + 1}. Try a learning rate "
                    f"below {logs['lr']:g}, look for NaN in the inputs, and run check() on any "
                    "class of your own."
                )
            tell("on_epoch_end", epoch, logs)
            if model.stop_training:
                break
        tell("on_train_end", {})
    finally:
        first.needs_dx, model.optimizer.after_step = True, None
    return history
