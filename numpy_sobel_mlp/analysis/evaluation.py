"""Everything that can be measured about a model, on images that it never saw."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..classifiers.classifier import Classifier, Record
from ..classifiers.modelfile import from_bytes, to_bytes
from ..data import Dataset, load_dataset
from ..data.splits import digest, fingerprints
from ..errors import InputError
from ..files import PathLike
from ..nn import Array
from .metrics import area_under, confused_pairs, confusion_matrix, roc_curve, summarise
from .robustness import robustness

ROBUSTNESS_IMAGES = 1000  # each is scored twenty times over


@dataclass
class Evaluation:
    model: Classifier
    images: Array
    labels: Array  # indices into model.classes
    scores: Array
    metrics: dict[str, Any]


def evaluate_model(model: Classifier, data: PathLike | Dataset | None = None) -> Evaluation:
    """Score `model` on its own test set, or on the images of `data` that it has not seen."""
    images, labels, origin = fair_images(model, data)
    classes, scores = model.classes, model.scores(images)
    matrix = confusion_matrix(labels, scores.argmax(axis=1), len(classes))
    rng = np.random.default_rng(0)
    some = rng.permutation(len(images))[:ROBUSTNESS_IMAGES]
    metrics = summarise(matrix, classes) | origin
    for index, roc in roc_curves(labels, scores).items():
        metrics["per_class"][classes[index]]["auc"] = area_under(*roc)
    metrics |= {
        "images": len(images),
        "parameters": model.count_params(),
        "confusion": matrix.tolist(),
        "confused": [[classes[i], classes[j], n] for i, j, n in confused_pairs(matrix)],
        "robustness": robustness(model, images[some], labels[some], rng),
        "latency_ms": latency(model, images),
        "bytes": len(to_bytes(model, record=False)),
        "int8": _with_int8(model, images, labels),
    }
    return Evaluation(model, images, labels, scores, metrics)


def fair_images(
    model: Classifier, data: PathLike | Dataset | None
) -> tuple[Array, Array, dict[str, Any]]:
    """The images that it is fair to score, their labels, and where they came from."""
    record = model.record
    if data is None:
        if record is None:
            raise InputError("this model does not say what it was tested on. Add --data.")
        data, tested = _training_data(record)
        origin = {"data": data.source, "own_test_set": True, "left_out": 0}
        return data.images[tested], data.labels[tested], origin

    data = data if isinstance(data, Dataset) else load_dataset(data)
    unknown = [name for name in data.classes if name not in model.classes]
    if unknown:
        raise InputError(
            f"the data has classes that the model does not know ({_some(unknown)}). "
            f"The model's are {_some(model.classes)}. Classes are matched by name."
        )
    labels = np.array([model.classes.index(name) for name in data.classes])[data.labels]
    fresh = np.ones(len(data), bool)
    if record:
        fresh = ~np.isin(fingerprints(data.images), _seen(record))
    if not fresh.any():
        raise InputError(f"the model trained on all {len(data):,} of these images. Use others.")
    left_out = int((~fresh).sum()) if record else None  # None: there is no way to tell
    origin = {"data": data.source, "own_test_set": False, "left_out": left_out}
    return data.images[fresh], labels[fresh], origin


def _training_data(record: Record) -> tuple[Dataset, Array]:
    """The data that a model came from, and which of its images were kept for testing."""
    way_out = "Name data to score with --data" + " and the full model.npz" * (record.seen is None)
    try:
        data = load_dataset(record.source) if record.source else None
    except InputError as error:
        raise InputError(f"cannot load the model's own data: {error} {way_out}.") from None
    if data is None or digest(fingerprints(data.images), data.labels) != record.digest:
        fault = f"{record.source} has changed since" if data else "was not read from a file"
        raise InputError(f"the data that the model trained on {fault}. {way_out}.")
    return data, record.tested[: len(data)]


def _seen(record: Record) -> Array:
    if record.seen is not None:
        return record.seen
    data, tested = _training_data(record)  # an int8 file has no room for fingerprints
    return fingerprints(data.images[~tested])


def _some(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 10 else f"{', '.join(names[:5])} ... {names[-1]}"


def roc_curves(labels: Array, scores: Array) -> dict[int, tuple[Array, Array]]:
    """Each class against all the others, where the images include both."""
    present = np.unique(labels).tolist()
    return {c: roc_curve(labels == c, scores[:, c]) for c in present if len(present) > 1}


def latency(model: Classifier, images: Array) -> dict[str, float]:
    """Warm median milliseconds, from pixels to scores, for one image and a batch of 256."""

    def median(batch: Array, repeats: int) -> float:
        times = []
        for _ in range(repeats + 1):
            started = time.perf_counter()
            model.scores(batch)
            times.append(time.perf_counter() - started)
        return 1000 * float(np.median(times[1:]))

    return {"one": median(images[:1], 51), "batch": median(np.resize(images, (256, 28, 28)), 3)}


def _with_int8(model: Classifier, images: Array, labels: Array) -> dict[str, float]:
    content = to_bytes(model, int8=True, record=False)
    accuracy = (from_bytes(content).predict(images) == labels).mean()
    return {"bytes": len(content), "test_accuracy": float(accuracy)}
