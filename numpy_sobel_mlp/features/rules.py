"""Erase the lines of ruled and squared paper, underlines and frames, but not what crosses them."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from .morphology import Pixels, brightest, darkest, runs
from .picture import Grey

SLENDERNESS = 16  # a rule is at least this many times longer than it is thick
ACROSS, DOWN = (2.7, 1.35), 1.7  # and this many times longer than the writing is tall


@dataclass(frozen=True)
class _Line:
    """A long, thin, nearly level line: one entry for each column that it passes."""

    columns: Pixels
    middle: Pixels
    thickness: float
    contrast: float


def erase_rules(contrast: Grey, faintest: float) -> Grey:
    """The picture without its rules.

    Only its length tells a rule from the stem of a 1 or the bar of a 7. So erase every
    straight line on trial, measure the writing that is left, and erase the long ones for good.
    """
    inked = contrast > faintest
    across, down = _lines(contrast, inked), _lines(contrast.T, inked.T)
    if not across and not down:
        return contrast
    height = _writing_height(_erase(contrast, across, down), faintest)
    across = [line for line in across if _is_rule(line, height, contrast.shape[1])]
    if height == 0 and not across:  # nothing but upright strokes: they are ones
        return contrast
    down = [line for line in down if len(line.columns) > DOWN * height]
    if len(across) < 2 and len(down) < 3:  # not squared paper, so a margin at most
        down = [line for line in down if len(line.columns) > 0.85 * len(contrast)]
    return _erase(contrast, across, down)


def _is_rule(line: _Line, height: float, width: int) -> bool:
    """The more of the page a line crosses, the less it need outdo the writing."""
    times = float(np.interp(len(line.columns) / width, [0.3, 0.5], ACROSS))
    return len(line.columns) > times * height


def _lines(contrast: Grey, inked: Pixels) -> list[_Line]:
    """The level lines: what survives when all that is short from left to right is taken away."""
    step = max(13, max(inked.shape) // 70) | 1
    level = brightest(darkest(brightest(inked, 3, 1), 1, step), 1, step)
    labels, _ = ndimage.label(brightest(level, 1, step))  # bridge small breaks
    lines = []
    for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        if columns.stop - columns.start < max(5 * step, inked.shape[1] // 8):
            continue
        mine = (labels[rows, columns] == label) & level[rows, columns] & inked[rows, columns]
        x, start, stop = runs(mine)
        if len(x) < 3 * step:
            continue
        thickness = float(np.median(stop - start))
        y = (start + stop - 1) / 2
        near = stop - start <= 1.5 * thickness + 1
        for tolerance in (4, 2, 1):  # fit a gentle curve, each time to the points near the last
            if len(np.unique(x[near])) < 2 * step:
                break
            curve = np.poly1d(np.polyfit(x[near], y[near], 2))
            near = np.abs(curve(x) - y) <= tolerance * (1 + thickness / 4)
        else:
            if near.sum() < max(SLENDERNESS * thickness, 0.55 * np.ptp(x)):
                continue
            along = np.arange(x[near].min(), x[near].max() + 1)
            shade = contrast[rows, columns][y[near].astype(int), x[near]]
            middle = curve(along) + rows.start
            lines.append(_Line(along + columns.start, middle, thickness, float(np.median(shade))))
    return lines


def _erase(contrast: Grey, across: list[_Line], down: list[_Line]) -> Grey:
    contrast = contrast.copy()
    for picture, lines in ((contrast, across), (contrast.T, down)):
        for line in lines:
            reach = int(line.thickness / 2 + 2.5)
            rows = np.rint(line.middle).astype(int) + np.arange(-reach, reach + 1)[:, None]
            where = rows.clip(0, len(picture) - 1), line.columns
            band = picture[where]
            # Keep ink that is darker than the rule, and strokes that go into it or through it.
            entering = np.maximum(band[0], band[-1])
            darker = band > 1.5 * line.contrast
            picture[where] = np.where(darker, band, np.minimum(band, entering))
    return contrast


def _writing_height(contrast: Grey, faintest: float) -> float:
    """The height of the mark that a typical drop of ink belongs to, or 0 if there is none."""
    inked = contrast > 1.5 * faintest
    labels, count = ndimage.label(inked, np.ones((3, 3)))
    if count == 0:
        return 0
    heights = np.array([rows.stop - rows.start for rows, _ in ndimage.find_objects(labels)])
    return float(np.percentile(heights[labels[inked] - 1], 60))
