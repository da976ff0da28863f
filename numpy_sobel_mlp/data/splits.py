"""Dividing a data set into images to learn from, to tune on, and to test on."""

import hashlib
import math
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..nn import Array
from .dataset import Dataset

SPLITS = ("paper", "official")


class Split(NamedTuple):
    """Three arrays of row numbers."""

    train: Array
    validation: Array
    test: Array


def split_dataset(data: Dataset, kind: str = "paper") -> Split:
    """Hold out a test set, then a tenth of the rest for validation, each class in proportion.

    The "paper" test set is a fifth of all the images. The "official" one is the data's own
    test file. A split depends on no run's seed, so runs are compared on the same images.
    """
    if kind not in SPLITS:
        raise InputError(f"there is no split {kind!r}. Choose from {', '.join(SPLITS)}.")
    if len(data.classes) < 2:
        raise InputError(
            f"the data has one class only ({data.classes[0]!r}). Training needs at least two."
        )
    if kind == "official" and not data.official_test:
        raise InputError("this data has no official test set. Use --split paper.")
    rows, test = np.split(np.arange(len(data)), [len(data) - data.official_test])
    if kind == "paper":
        rows = np.arange(len(data))
    counts = np.bincount(data.labels[rows], minlength=len(data.classes))
    if counts.min() < 3:
        raise InputError(
            f"class {data.classes[counts.argmin()]!r} has only {counts.min()} of the 3 images "
            "that it takes to train, validate and test. Add some, or remove the class."
        )
    rng = np.random.default_rng(42)
    if kind == "paper":
        rows, test = _hold_out(rows, data.labels, math.ceil(len(rows) / 5), 2, rng)
    train, validation = _hold_out(rows, data.labels, math.ceil(len(rows) / 10), 1, rng)
    return Split(train, validation, test)


def _hold_out(
    rows: Array, labels: Array, size: int, keep: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Take `size` rows: at least one of each class, and leaving it at least `keep`."""
    counts = np.bincount(labels[rows])
    fair = counts * size / len(rows)
    taken = np.clip(fair.astype(int), 1, counts - keep)
    shortest = [c for c in np.argsort(taken - fair, kind="stable") if taken[c] < counts[c] - keep]
    taken[shortest[: max(size - taken.sum(), 0)]] += 1
    shuffled = rng.permutation(rows)
    of = labels[shuffled]
    held = np.sort(np.concatenate([shuffled[of == c][:n] for c, n in enumerate(taken)]))
    return rows[np.isin(rows, held, invert=True)], held


def fingerprints(images: Array) -> Array:
    """A 64-bit number for each image, to know it again in any file and any order."""
    words = np.ascontiguousarray(images).reshape(len(images), -1).view("<u4")
    keys = np.frombuffer(hashlib.shake_128(b"glyph").digest(8 * words.shape[1]), "<u8")
    return np.einsum("nw,w->n", words, keys)  # wraps round at 2**64


def digest(prints: Array, labels: Array) -> str:
    """Changes if any image or label of a data set does, or their order."""
    return hashlib.sha256(
        prints.astype("<u8").tobytes() + labels.astype("<i8").tobytes()
    ).hexdigest()
