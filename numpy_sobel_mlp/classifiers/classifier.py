"""What every classifier offers."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from ..errors import InputError
from ..features.encodings import Encoding, checked_images, on_white
from ..nn import Array

# So many images are encoded and scored at once: memory does not grow with their number.
ENCODED, SCORED = 8192, 512

Settings = dict[str, Any]  # plain values, as JSON holds them
Arrays = dict[str, Array]


@dataclass
class Record:
    """How a model was trained, so that it is never scored on images that it has seen."""

    recipe: str
    source: str  # the data's name or path
    split: str
    seed: int
    digest: str  # of the data, to notice if it changes
    history: dict[str, list[float]]
    tested: Array = field(repr=False)  # one bit for each image of the data: in the test set?
    seen: Array | None = field(default=None, repr=False)  # fingerprints of all the others

    def __post_init__(self) -> None:
        """A record may come from a damaged file."""
        texts = all(isinstance(text, str) for text in (self.recipe, self.source, self.digest))
        epochs = {len([float(value) for value in values]) for values in self.history.values()}
        curves = not self.history or (len(epochs) == 1 and {"loss", "accuracy"} <= {*self.history})
        if not texts or not curves or (self.seen is not None and self.seen.dtype != np.uint64):
            raise ValueError("the record of training is damaged")


class Classifier:
    """Images in, a score for each class out. It carries its own encoding and class names."""

    kind: ClassVar[str]
    record: Record | None = None

    def __init__(self, encoding: Encoding, classes: list[str]) -> None:
        self.encoding = encoding
        self.classes = list(classes)

    def scores(self, images: Array) -> Array:
        """uint8 (N, 28, 28), bright ink on black -> (N, classes). Higher is likelier."""
        images = checked_images(images)
        if on_white(images):
            raise InputError(
                "these images have a bright background, and the model reads bright ink on "
                "black. Pass 255 - images, or use read_text for a photo."
            )
        scores = np.empty((len(images), len(self.classes)), np.float32)
        for start in range(0, len(images), ENCODED):
            x, out = self.encoding(images[start : start + ENCODED]), scores[start:]
            for i in range(0, len(x), SCORED):
                out[i : i + SCORED] = self.score_features(x[i : i + SCORED])
        return scores

    def predict(self, images: Array) -> Array:
        """(N,) indices into `classes`. A tie goes to the smaller index."""
        return self.scores(images).argmax(axis=1)

    def __repr__(self) -> str:
        return (
            f"<{self.kind} on {self.encoding.name}: {len(self.classes)} classes, "
            f"{self.count_params():,} parameters>"
        )

    # Each kind of classifier fills in the rest.

    def score_features(self, x: Array) -> Array:
        """(N, D) encoded images -> (N, classes)."""
        raise NotImplementedError

    def evidence_gradient(self, x: Array, targets: Array) -> Array:
        """(N, D): how the evidence for each row's target class changes with each feature."""
        raise NotImplementedError

    def count_params(self) -> int:
        """How many numbers were learnt."""
        return sum(array.size for array in self.state()[1].values())

    def state(self) -> tuple[Settings, Arrays]:
        """Everything that a model file must keep."""
        raise NotImplementedError

    def restore(self, settings: Settings, arrays: Arrays) -> None:
        """Take on what `state` gave."""
        raise NotImplementedError
