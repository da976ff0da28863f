"""How a layer is watched: forward, backward, both again on a new batch, and at test time."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..nn import Array, Layer
from .exercise import Exercise
from .trial import Output, Trial

AFTER, AGAIN, PARAMS, UNSET = " after ", " for a second batch", "params[", "never set"

Setup = Callable[[type, Trial], tuple[Layer, Array]]  # makes the layer and its input


def elementwise(cls: type, trial: Trial) -> tuple[Layer, Array]:
    """The set-up for a layer that takes no arguments and any (N, D) input."""
    return trial.build(cls), trial.signed(*trial.sizes(2))


def layer_exercise(
    id: str, base: type, setup: Setup = elementwise, params: Sequence[str] = (), **more: Any
) -> Exercise:
    """An exercise in `forward` and `backward`. `more` is for the other fields of Exercise."""

    def observe(cls: type, trial: Trial) -> None:
        layer, x = setup(cls, trial)
        randomise(trial, layer, params)
        if trial.kind == "test":
            watch_forward(trial, layer, x, "y", "y at test time", training=False)
        else:
            watch_training(trial, layer, x, params)

    parts = {"y": "forward", **{f"d{name}": "backward" for name in [*params, "x"]}}
    return Exercise(id, base, parts, observe, **{"kinds": ("ordinary", "square", "test"), **more})


def randomise(trial: Trial, layer: Layer, params: Sequence[str]) -> None:
    """A scale of 1 or a bias of 0 would hide the term that it is in."""
    for name in params:
        layer.params[name][...] = trial.signed(*layer.params[name].shape)


def watch_forward(
    trial: Trial, layer: Layer, x: Array, part: str = "y", name: str = "y", training: bool = True
) -> Array:
    """Returns the copy of x that the layer was given."""
    given = x.copy()
    trial.facts.update(x=x, cls=type(layer))
    y = trial.facts["y"] = trial.call(layer, "forward", given, training)
    trial.record(part, name, y)
    trial.record_untouched(part, f"x{AFTER}forward", given, x)
    return given


def watch_training(
    trial: Trial,
    layer: Layer,
    x: Array,
    params: Sequence[str],
    after_forward: Callable[[], None] = lambda: None,
) -> None:
    given = watch_forward(trial, layer, x)
    after_forward()
    kept, dy = given.copy(), trial.upstream(Output("y", "y"))
    before = {name: layer.params[name].copy() for name in params}
    trial.facts.update(dy=dy, params=params)
    given_dy = dy.copy()
    _watch_backward(trial, layer, given_dy, params)
    trial.record_untouched("dx", f"dy{AFTER}backward", given_dy, dy)
    trial.record_untouched("dx", f"x{AFTER}backward", given, kept)
    for name, value in before.items():
        trial.record_untouched(f"d{name}", f'{PARAMS}"{name}"]', layer.params[name], value)
        layer.params[name][...] = value
    if trial.kind == "ordinary":
        trial.record("y", f"y{AGAIN}", trial.call(layer, "forward", -0.8 * x[:0:-1], True))
        _watch_backward(trial, layer, trial.upstream(Output("y", f"y{AGAIN}")), params, AGAIN)


def _watch_backward(
    trial: Trial, layer: Layer, dy: Array, params: Sequence[str], suffix: str = ""
) -> None:
    before = {place: np.copy(array) for place, array in _arrays(layer).items()}
    try:
        trial.record("dx", f"dx{suffix}", trial.call(layer, "backward", dy))
    finally:  # gradients that were set before an exception still earn their credit
        for name in params:
            grad = layer.grads.get(name)
            if grad is not None and (not isinstance(grad, np.ndarray) or grad.any()):
                trial.record(f"d{name}", f"d{name}{suffix}", grad)
    for name in params:
        output = Output(f"d{name}", f"d{name}{suffix}")
        if output not in trial.outputs:
            elsewhere = [
                place
                for place, array in _arrays(layer).items()
                if array.size == layer.params[name].size
                and not np.array_equal(array, before.get(place, 0 * array))
                and not any(place.endswith(f'["{key}"]') and "self." not in place for key in params)
            ]
            found = [place for place in elsewhere if name.lower() in place.lower()] or elsewhere
            trial.record(*output, f"{UNSET}, but {found[0]} is" if found else f"{UNSET}, or zero")


def _arrays(layer: Layer) -> dict[str, Array]:
    """Every array on a layer or in one of its dicts, by where it is."""
    found = {}
    for name, value in vars(layer).items():
        found[f"self.{name}"] = value
        if isinstance(value, dict):
            store = name if name in ("params", "grads") else f"self.{name}"
            found |= {f'{store}["{key}"]': entry for key, entry in value.items()}
    return {place: array for place, array in found.items() if isinstance(array, np.ndarray)}
