"""Expected, yours and the difference, side by side."""

import base64
import html
import io

import numpy as np
from matplotlib.figure import Figure

from ..nn import Array


def comparison(name: str, expected: Array, got: Array) -> str:
    """An <img> tag. Of a stack of maps, it shows the one that differs most."""
    panels = {"expected": expected, "yours": got}
    with np.errstate(all="ignore"):
        if got.shape == expected.shape:
            panels["yours − expected"] = got - expected
            if got.ndim > 2:
                error = np.nan_to_num(np.abs(got - expected)).max(axis=(-2, -1))
                worst = tuple(map(int, np.unravel_index(error.argmax(), error.shape)))
                panels = {title: values[worst] for title, values in panels.items()}
                name += str(list(worst))
    tables = {
        title: np.atleast_2d(values[(0,) * max(values.ndim - 2, 0)])
        for title, values in panels.items()
    }
    figure = Figure((2.9 * len(tables), 2.6), layout="constrained")
    figure.suptitle(name, fontsize=10)
    shared = max(_largest(tables["expected"]), _largest(tables["yours"]))
    for i, (title, table) in enumerate(tables.items()):
        axes = figure.add_subplot(1, len(tables), i + 1)
        limit = shared if i < 2 else _largest(table)
        image = axes.imshow(table, cmap="RdBu_r", vmin=-limit, vmax=limit)
        axes.set_facecolor("black")  # shows through at NaN and infinity
        axes.set_title(title, fontsize=10)
        axes.set(xticks=range(table.shape[1])[:12], yticks=range(table.shape[0])[:12])
        axes.tick_params(labelsize=8, length=0)
        figure.colorbar(image, shrink=0.8).ax.tick_params(labelsize=8)
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=90, facecolor="white")
    data = base64.b64encode(png.getvalue()).decode()
    about = html.escape(f"{name}: {', '.join(tables)}")
    return f'<img alt="{about}" style="max-width:100%" src="data:image/png;base64,{data}">'


def _largest(table: Array) -> float:
    return float(np.abs(table[np.isfinite(table)]).max(initial=0)) or 1.0
