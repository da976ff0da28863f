"""One experiment: split the data, train a recipe, test the result."""

import dataclasses
import json
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .. import __version__
from ..classifiers.classifier import Classifier, Record
from ..classifiers.modelfile import save_model
from ..classifiers.network_recipe import Job
from ..classifiers.recipes import RECIPES, Recipe
from ..data import Dataset, Split, load_dataset, split_dataset
from ..data.splits import digest, fingerprints
from ..errors import InputError
from ..files import PathLike, atomic_write, output_folder
from ..nn import Array, Callback
from ..pieces import Pieces

PICTURES = ["curves.png", "confusion.png", "mistakes.png"]
RESULTS = ["model.npz", "metrics.json", *PICTURES]


@dataclass
class Run:
    """A trained model, and how it did on images that it never saw."""

    model: Classifier
    test_accuracy: float
    metrics: dict[str, Any] = field(repr=False)  # what metrics.json holds
    data: Dataset = field(repr=False)
    split: Split = field(repr=False)
    test_scores: Array = field(repr=False)

    @property
    def history(self) -> dict[str, list[float]]:
        return self.metrics.get("history", {})

    def save(self, folder: Path) -> None:
        """Write the model, its metrics and its pictures into `folder`.

        An earlier run there stays whole until both the model and its metrics are on the disk.
        """
        with atomic_write(folder / "metrics.json") as file:
            file.write(json.dumps(self.metrics, indent=2).encode() + b"\n")
            file.flush()
            save_model(self.model, folder / "model.npz")
        for name in PICTURES:
            (folder / name).unlink(missing_ok=True)
        from . import plots  # Matplotlib is slow to import

        images, labels = self.data.images[self.split.test], self.data.labels[self.split.test]
        classes, scores = self.model.classes, self.test_scores
        plots.save(plots.confusion(labels, scores.argmax(1), classes), folder / "confusion.png")
        plots.save(plots.worst_mistakes(images, labels, scores, classes), folder / "mistakes.png")
        if self.history:
            plots.save(plots.curves(self.history), folder / "curves.png")


def train_recipe(
    recipe: str | Recipe = "paper",
    data: PathLike | Dataset = "sample",
    *,
    split: str = "paper",
    seed: int = 0,
    pieces: Iterable[type] = (),
    callbacks: Iterable[Callback] = (),
    out: PathLike | None = None,
    verbose: bool = True,
    **settings: Any,
) -> Run:
    """Do what the train command does. Files are written only if `out` names a folder.

    `pieces` are your own classes, such as MyDense, to use in place of the library's.
    `settings` replace the recipe's: epochs=3, encoding="pixels", hidden=(64,) and so on.
    Ctrl-C ends a network's training early and keeps its best epoch.
    """
    name, use = recipe if isinstance(recipe, str) else "custom", Pieces(pieces)
    recipe = choose_recipe(recipe, settings)
    if out is not None:
        with output_folder(out, name, RESULTS):
            pass  # only to learn now, and not after training, if it cannot be used
    started = time.perf_counter()
    data = data if isinstance(data, Dataset) else load_dataset(data)
    rows = split_dataset(data, split)
    sizes = {part: len(indices) for part, indices in rows._asdict().items()}
    if verbose:
        counts = ", ".join(f"{size:,} {part}" for part, size in sizes.items())
        print(f"{name}: {len(data.classes)} classes; {counts} images", file=sys.stderr)

    train, validation, test = ((data.images[part], data.labels[part]) for part in rows)
    rng = np.random.default_rng(seed)
    job = Job(train, validation, data.classes, rng, use, verbose, tuple(callbacks))
    training_started = time.perf_counter()
    model = recipe.train(job)
    training_seconds = time.perf_counter() - training_started

    scores, held = model.scores(test[0]), job.validation_scores
    held = model.scores(validation[0]) if held is None else held
    model.record = _record(name, data, split, seed, rows, job)
    metrics: dict[str, Any] = {
        "test_accuracy": float((scores.argmax(axis=1) == test[1]).mean()),
        "validation_accuracy": float((held.argmax(axis=1) == validation[1]).mean()),
        "parameters": model.count_params(),
        "seconds": time.perf_counter() - started,
        "training_seconds": training_seconds,
        "sizes": sizes,
        "recipe": name,
        "settings": {key: _plain(value) for key, value in dataclasses.asdict(recipe).items()},
        "data": data.source,
        "split": split,
        "seed": seed,
        "classes": data.classes,
        "pieces": [cls.__name__ for cls in use.used],
        "interrupted": job.interrupted,
        "version": __version__,
    } | ({"history": job.history} if job.history else {})
    run = Run(model, metrics["test_accuracy"], metrics, data, rows, scores)
    if out is not None:
        with output_folder(out, name, RESULTS) as folder:
            run.save(folder)
    return run


def choose_recipe(recipe: str | Recipe, settings: dict[str, Any]) -> Recipe:
    """A recipe with some of its settings replaced."""
    if isinstance(recipe, str) and recipe not in RECIPES:
        raise InputError(f"there is no recipe {recipe!r}. Choose from {', '.join(RECIPES)}.")
    chosen = RECIPES[recipe] if isinstance(recipe, str) else recipe
    known = [entry.name for entry in dataclasses.fields(chosen)]
    for key in settings:
        if key not in known:
            raise InputError(f"this recipe has no setting {key!r}, only {', '.join(known)}.")
    if "epochs" in settings:
        settings = {"min_steps": 0, "extra_epochs": 0} | settings  # exactly that many
    return dataclasses.replace(chosen, **settings)


def _record(name: str, data: Dataset, split: str, seed: int, rows: Split, job: Job) -> Record:
    prints, tested = fingerprints(data.images), np.zeros(len(data), bool)
    tested[rows.test] = True
    history = {key: values for key, values in (job.history or {}).items() if key != "seconds"}
    whole = digest(prints, data.labels)
    return Record(name, data.source, split, int(seed), whole, history, tested, prints[~tested])


def _plain(setting: Any) -> Any:
    return setting.__name__ if isinstance(setting, type) else setting
