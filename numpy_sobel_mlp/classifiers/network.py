"""A trained network as a classifier."""

from typing import Any

import numpy as np

from ..errors import InputError
from ..features.encodings import Encoding
from ..nn import Array, BatchNorm, Dense, Dropout, Layer, ReLU, Sequential, Sigmoid
from ..nn.loss import log_softmax
from .classifier import Arrays, Classifier, Settings

# The layers that a model file can hold, each with the attributes that it must remember.
LAYERS: dict[type[Layer], tuple[str, ...]] = {
    Dense: (),
    BatchNorm: ("momentum", "eps"),
    ReLU: (),
    Sigmoid: (),
    Dropout: ("rate",),
}


class Network(Classifier):
    """Its scores are probabilities. `net` is the Sequential that gives their logits."""

    kind = "network"

    def __init__(
        self, encoding: Encoding, classes: list[str], net: Sequential | None = None
    ) -> None:
        super().__init__(encoding, classes)
        self.net = net or Sequential([])

    def score_features(self, x: Array) -> Array:
        return np.exp(log_softmax(self.net.forward(x, False)))

    def evidence_gradient(self, x: Array, targets: Array) -> Array:
        """The evidence is the target's logit, less the mean logit."""
        net = self.net
        if any(type(layer) not in LAYERS for layer in net.leaves()):
            net = _rebuild(*self.state())  # a student's `backward` need only work in training
        k = net.forward(x, False).shape[1]
        return net.backward(np.eye(k, dtype=x.dtype)[targets] - 1 / k)

    def count_params(self) -> int:
        return self.net.count_params()

    def state(self) -> tuple[Settings, Arrays]:
        layers, arrays = [], {}
        for index, layer in enumerate(self.net.leaves()):
            base = next((base for base in LAYERS if isinstance(layer, base)), None)
            if base is None:
                raise InputError(
                    f"a model file cannot hold a {type(layer).__name__}, only "
                    f"{', '.join(base.__name__ for base in LAYERS)} and their subclasses."
                )
            attributes = {name: float(getattr(layer, name)) for name in LAYERS[base]}
            layers.append({"type": base.__name__, **attributes})
            for name, array in (layer.params | layer.buffers).items():
                arrays[f"{index}.{name}"] = np.asarray(array, np.float32)
        return {"layers": layers}, arrays

    def restore(self, settings: Settings, arrays: Arrays) -> None:
        self.net = _rebuild(settings, arrays)


def _rebuild(settings: Settings, arrays: Arrays) -> Sequential:
    """The library's own layers, holding the given arrays."""
    bases = {base.__name__: base for base in LAYERS}
    layers = []
    for index, entry in enumerate(settings["layers"]):
        base: Any = bases[entry["type"]]
        options: dict[str, Any] = {name: float(entry[name]) for name in LAYERS[base]}
        if base in (Dense, Dropout):
            options["rng"] = np.random.default_rng(0)
        sized_by = {Dense: "W", BatchNorm: "gamma"}.get(base)
        layer = base(*(arrays[f"{index}.{sized_by}"].shape if sized_by else ()), **options)
        for name, array in (layer.params | layer.buffers).items():
            array[...] = arrays[f"{index}.{name}"].reshape(array.shape)
        layers.append(layer)
    return Sequential(layers)
