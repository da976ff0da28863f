"""Optimisers move each parameter against its gradient."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from .layer import Array, Layer

BLOCK = 32_768  # numbers updated at once: few enough to stay in the processor's cache


class Optimizer:
    """Walks over a model's parameters. A subclass says what to do with each."""

    def __init__(self, lr: float) -> None:
        self.lr = lr
        self.t = 0  # steps taken
        self.after_step: Callable[[], None] | None = None  # how `fit` hears of each batch

    def step(self, model: Layer) -> None:
        """Update every parameter of `model` from the gradients that `backward` left."""
        self.t += 1
        for index, layer in enumerate(model.leaves()):
            for name, param in layer.params.items():
                grad = np.asarray(layer.grads.get(name, ()), param.dtype)
                if grad.shape != param.shape:
                    raise ValueError(
                        f"{type(layer).__name__}: grads[{name!r}] is {grad.shape}, but "
                        f"params[{name!r}] is {param.shape}. Each parameter needs its gradient."
                        " Keep anything else on self, not in params."
                    )
                self.apply(f"{index}.{name}", param, grad)
        if self.after_step:
            self.after_step()

    def apply(self, key: str, param: Array, grad: Array) -> None:
        """Update one parameter. `key` tells it from the model's others."""
        raise NotImplementedError


class SGD(Optimizer):
    """Stochastic gradient descent. Keras's name for `lr`, `learning_rate`, works too."""

    def __init__(self, lr: float = 0.01, *, learning_rate: float | None = None) -> None:
        super().__init__(lr if learning_rate is None else learning_rate)

    def update(self, param: Array, grad: Array) -> None:
        """Move `param` downhill, in place, by `self.lr` times the slope."""
        param -= self.lr * grad

    def apply(self, key: str, param: Array, grad: Array) -> None:
        self.update(param, grad)


class Adam(Optimizer):
    """Step along the gradient's recent mean, in units of its recent size (Kingma and Ba, 2015)."""

    def __init__(
        self, lr: float = 1e-3, beta1: float = 0.9, beta2: float = 0.999, eps: float = 1e-7
    ) -> None:
        super().__init__(lr)
        self.beta1 = beta1
        self.beta2 = beta2
        self.eps = eps
        self._moments: dict[str, tuple[Array, Array]] = {}

    def update(self, param: Array, grad: Array, m: Array, v: Array, t: int) -> None:
        """Step number t, counted from 1. Changes `m`, `v` and `param` in place.

        m is the running mean of grad, and keeps the share `beta1` of its old value;
        v is that of grad squared, and keeps `beta2`. Both start at zero, so both need
        correcting for that start. `eps` is added after taking the square root.
        """
        m *= self.beta1
        m += (1 - self.beta1) * grad
        v *= self.beta2
        v += (1 - self.beta2) * grad**2
        rate = self.lr * math.sqrt(1 - self.beta2**t) / (1 - self.beta1**t)
        param -= rate * m / (np.sqrt(v) + self.eps)

    def apply(self, key: str, param: Array, grad: Array) -> None:
        if key not in self._moments:
            self._moments[key] = np.zeros_like(param), np.zeros_like(param)
        for p, g, m, v in _blocks(param, grad, *self._moments[key]):
            self.update(p, g, m, v, self.t)
            if self.t % 100 == 0:
                # A silent unit's m decays into denormal numbers, which many processors
                # handle a hundred times more slowly.
                m[np.abs(m) < 1e-30] = 0


def _blocks(*arrays: Array) -> Iterator[list[Array]]:
    """The same rows of each array, about BLOCK numbers at a time, as views."""
    views = [np.atleast_1d(array) for array in arrays]
    rows = max(1, BLOCK // views[0][0].size)
    for start in range(0, len(views[0]), rows):
        yield [view[start : start + rows] for view in views]
