"""Connected components by flood fill. On whole photos the reader leaves this job to SciPy."""

import numpy as np

from ..nn import Array


class Components:
    """Find the separate patches of ink in a picture."""

    def label(self, ink: Array) -> Array:
        """bool (H, W) -> int (H, W): 0 on paper, and 1, 2, 3, ... with one number for each patch.

        Two inked pixels are in the same patch if they touch by a side or by a corner.
        """
        height, width = ink.shape
        labels = np.zeros((height, width), dtype=int)
        count = 0
        for start in zip(*np.nonzero(ink), strict=True):
            if labels[start]:
                continue
            count += 1
            labels[start] = count
            waiting = [start]
            while waiting:
                row, column = waiting.pop()
                for r in (row - 1, row, row + 1):
                    for c in (column - 1, column, column + 1):
                        inside = 0 <= r < height and 0 <= c < width
                        if inside and ink[r, c] and not labels[r, c]:
                            labels[r, c] = count
                            waiting.append((r, c))
        return labels
