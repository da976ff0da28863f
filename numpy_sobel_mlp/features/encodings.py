"""Encodings: the ways of turning a 28 x 28 image into a row of numbers."""

import functools
import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ..errors import InputError
from ..nn import Array, Layer, Sequential
from ..pieces import LIBRARY, Pieces
from .directions import Directions
from .distortions import Distortion
from .maps import Binarise, Magnitude, Polar, Pool, SideBySide, SquareRoot
from .minmax import MinMax
from .moments import Straighten
from .sobel import Sobel
from .warp import SIDE, Resample

CHUNK = 128  # images encoded at once: few enough to stay in the processor's cache
PART = 16 * CHUNK  # images given to one thread. NumPy lets threads compute side by side


def _pooled_directions(use: Pieces, first: Resample, size: int) -> list[Layer]:
    """Eight planes of edges, each pooled to size x size."""
    pool = Pool(first.side, size, sigma=0.45 * first.side / size)
    return [first, use(Sobel)(), use(Directions)(8), pool, SquareRoot()]


def _two_views(use: Pieces) -> list[Layer]:
    """The glyph straightened, and as it was written: slant and size are clues too."""
    views = Straighten(7.0, 20), Resample(20, zoom=0.85)
    return [SideBySide(*(Sequential(_pooled_directions(use, view, 7)) for view in views))]


# Model files refer to these by name. Never change what a name computes: add another.
ENCODINGS: dict[str, Callable[[Pieces], list[Layer]]] = {
    "pixels": lambda use: [],
    "signed": lambda use: [use(Sobel)(), use(MinMax)()],  # the first paper's
    "magnitude": lambda use: [use(Sobel)(), Magnitude(), use(MinMax)()],
    "orientation": lambda use: [use(Sobel)(), Polar(), use(MinMax)()],
    "binary": lambda use: [Pool(SIDE, 25, sigma=0.5), Binarise()],  # the second paper's
    "upright": lambda use: [Straighten()],
    "directions": lambda use: _pooled_directions(use, Straighten(7.0, 20), 7),
    "two-views": _two_views,
}


def checked_images(images: Array) -> Array:
    """Refuse any array that is not uint8 (N, 28, 28): its meaning would be a guess."""
    images = np.asarray(images)
    if images.shape[1:] != (SIDE, SIDE):
        raise InputError(
            f"images must have the shape (N, 28, 28), not {images.shape}. "
            "For one image, pass image[None]; for a photo, use read_text."
        )
    if images.dtype != np.uint8:
        raise InputError(
            f"images must be uint8, from 0 to 255, not {images.dtype}. "
            "From floats between 0 and 1, use (images * 255).round().astype('uint8')."
        )
    return images


def on_white(images: Array) -> bool:
    """Whether the ground is bright, as the images' top and bottom rows show it."""
    edges = images[:, :: SIDE - 1]
    return int(edges.sum(dtype=np.int64)) > 127 * edges.size


class Encoding:
    """`Encoding("signed")(images)` maps uint8 (N, 28, 28) to float32 (N, size).

    `steps` are the layers that do it. `mean` is then subtracted from each row.
    """

    def __init__(self, name: str, use: Pieces = LIBRARY) -> None:
        if name not in ENCODINGS:
            raise InputError(f"there is no encoding {name!r}. Choose from {', '.join(ENCODINGS)}.")
        self.name = name
        self.use = use
        self.steps = self._new_steps()
        self.mean: Array = np.zeros((), np.float32)

    def _new_steps(self) -> Sequential:
        return Sequential(ENCODINGS[self.name](self.use))

    @functools.cached_property
    def shape(self) -> tuple[int, ...]:
        """The shape of one image's maps, before they are flattened."""
        return self.steps.forward(np.zeros((1, SIDE, SIDE), np.float32), False).shape[1:]

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __call__(
        self,
        images: Array,
        distortion: Distortion | None = None,
        rng: np.random.Generator | None = None,
    ) -> Array:
        """Encode the images, each freshly distorted if `distortion` and `rng` are given."""
        images = checked_images(images)
        features = np.empty((len(images), self.size), np.float32)
        starts = range(0, len(images), PART)
        rngs = rng.spawn(len(starts)) if rng else [None] * len(starts)

        def encode_part(first: int, rng: np.random.Generator | None) -> None:
            # Layers keep things on `self`, so threads cannot share them.
            steps = self._new_steps() if first or distortion else self.steps
            for start in range(first, min(first + PART, len(images)), CHUNK):
                x = images[start : start + CHUNK] / np.float32(255)
                if distortion and rng:
                    x = _distort(x, steps, distortion, rng)
                maps = steps.forward(x, False).reshape(len(x), -1)
                np.subtract(maps, self.mean, out=features[start : start + CHUNK])

        if len(starts) == 1:
            encode_part(0, rngs[0])
        else:
            with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as threads:
                list(threads.map(encode_part, starts, rngs))
        return features

    def backward(self, images: Array, dfeatures: Array) -> Array:
        """Carry a gradient by the features back to the pixels: (N, size) -> (N, 28, 28)."""
        steps = Encoding(self.name).steps  # the library's own: a student writes only `forward`
        maps = steps.forward(images / np.float32(255), False)
        return steps.backward(dfeatures.reshape(maps.shape))


def _distort(x: Array, steps: Sequential, how: Distortion, rng: np.random.Generator) -> Array:
    """Distort x. If `steps` resample it anyway, let that one warp do both jobs."""
    samplers = [step for step in steps.leaves() if isinstance(step, Resample)]
    for sampler in samplers:
        sampler.grid = how.grid(len(x), rng, sampler.side)
    return how.pen(x, rng) if samplers else how(x, rng)
