"""The pictures of a training run. Each is a Matplotlib figure that needs no display."""

import io
import warnings
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..files import PathLike, atomic_write
from ..nn import Array
from .metrics import confusion_matrix

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PLAIN: dict[str, Any] = {"parse_math": False}  # a class named $x$ is not a formula


class Picture(Figure):
    """A figure that shows itself when it is the last line of a notebook cell."""

    def _repr_png_(self) -> bytes:
        return png(self)


def png(figure: Figure) -> bytes:
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a class name outside the font
        figure.savefig(file, format="png", dpi=100, pil_kwargs={"compress_level": 3})
    return file.getvalue()


def save(figure: Figure, path: PathLike) -> None:
    with atomic_write(path) as file:
        file.write(png(figure))


def curves(history: dict[str, list[float]]) -> Figure:
    """Loss and accuracy at each epoch, on the training and the validation images."""
    figure = Picture((9, 3.4))
    figure.subplots_adjust(left=0.08, right=0.98, bottom=0.15, top=0.95, wspace=0.28)
    epochs = np.arange(1, len(history["loss"]) + 1)
    loss, accuracy = figure.subplots(1, 2)
    for axes, name in ((loss, "loss"), (accuracy, "accuracy")):
        axes.plot(epochs, history[name], "o--", color=ORANGE, markersize=4, label="training")
        if f"val_{name}" in history:
            axes.plot(epochs, history[f"val_{name}"], "s-", color=BLUE, ms=4, label="validation")
        axes.set(xlabel="epoch", ylabel=name)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.locator_params(axis="y", nbins=5)
        axes.grid(alpha=0.3)
    accuracy.yaxis.set_major_formatter(PercentFormatter(1))
    accuracy.legend(loc="lower right")
    return figure


def confusion(labels: Array, predicted: Array, classes: list[str]) -> Figure:
    """What each class was read as. Only mistakes are shaded, or the diagonal would hide them."""
    k = len(classes)
    matrix = confusion_matrix(labels, predicted, k)
    side = float(np.clip(2 + 0.3 * k, 5, 14))
    figure = Picture((side, side))
    axes = figure.add_axes((0.12, 0.1, 0.84, 0.82))
    wrong = matrix - np.diag(matrix.diagonal())
    axes.imshow(wrong, cmap="Oranges", vmin=0, vmax=max(wrong.max(), 1) * 1.6, interpolation="none")
    title = f"{wrong.sum():,} mistakes in {matrix.sum():,} images"
    axes.set(xlabel="read as", ylabel="true class")
    axes.set_title(title, y=1)
    if k <= 70:
        turn = 45 if max(map(len, classes)) > 3 else 0
        axes.set_xticks(range(k), short(classes), rotation=turn, **PLAIN)
        axes.set_yticks(range(k), short(classes), rotation=turn, **PLAIN)
        size = 9 if k <= 12 else 7
        for i, j in np.argwhere(matrix):
            colour = BLUE if i == j else "black"
            axes.text(j, i, matrix[i, j], ha="center", va="center", size=size, color=colour)
    return figure


def worst_mistakes(images: Array, labels: Array, scores: Array, classes: list[str]) -> Figure:
    """The wrong answers that the model was surest of."""
    predicted, names = scores.argmax(axis=1), short(classes)
    lead = scores.max(axis=1) - scores[np.arange(len(labels)), labels]
    wrong = np.flatnonzero(predicted != labels)
    worst = wrong[np.argsort(-lead[wrong], kind="stable")][:24]
    captions = [f"{names[labels[i]]} \N{RIGHTWARDS ARROW} {names[predicted[i]]}" for i in worst]
    title = "The surest mistakes: true class \N{RIGHTWARDS ARROW} read as"
    return gallery(
        images[worst], captions, title if len(worst) else "No mistakes", vmin=0, vmax=255
    )


def gallery(
    images: Array, captions: list[str], title: str, columns: int = 8, **shading: Any
) -> Figure:
    """Small square images in rows, each above its caption. `shading` goes to imshow."""
    rows = max(-(-len(images) // columns), 1)
    height = 1.25 * rows + 0.45
    figure = Picture((columns, height))
    axes = figure.add_axes((0, 0, 1, 1 - 0.45 / height))
    _tile(axes, images, captions, rows, columns, {"cmap": "gray"} | shading)
    figure.suptitle(title, y=1 - 0.12 / height, **PLAIN)
    return figure


def _tile(
    axes: Axes, images: Array, captions: list[str], rows: int, columns: int, shading: dict[str, Any]
) -> None:
    """One mosaic draws many times faster than an Axes for each image."""
    side = images.shape[1]
    wide, high = side + side // 7, side + side // 7 + round(side * 2 / 7)
    mosaic = np.full((rows * high, columns * wide, *images.shape[3:]), np.nan)
    if images.ndim == 4:
        mosaic[...] = 1  # colour images get a white ground
    for index, (image, caption) in enumerate(zip(images, captions, strict=True)):
        top, left = index // columns * high, index % columns * wide + side // 14
        mosaic[top : top + side, left : left + side] = image
        axes.text(
            left + side / 2, top + side * 1.04, caption, ha="center", va="top", size=9, **PLAIN
        )
    axes.imshow(mosaic, interpolation="nearest", **shading)
    axes.set_axis_off()


def short(names: list[str]) -> list[str]:
    return [name if len(name) <= 8 else name[:7] + "\N{HORIZONTAL ELLIPSIS}" for name in names]
