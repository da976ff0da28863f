"""Punctuation. It has little shape for a classifier to go by: its size and its place name it."""

import numpy as np

from .lines import Line
from .marks import Mark

PUNCTUATION = frozenset(".,-:=+()/")


def sign_of(marks: list[Mark], line: Line) -> tuple[float, str] | None:
    """The sign that one mark or two might make, and the cost of reading them so."""
    if len(marks) == 1:
        (mark,) = marks
        shape, level = _shape(mark, line), line.level(mark)
        if shape == "-" and level > -0.28:  # higher up, it is the flag of a 5
            return (0.2 if level < 0.3 else 1.0), "-"
        if shape in (".", ",") and not any(_belongs(mark, tall) for tall in line.tall):
            between = line.course[0, 0] < mark.x < line.course[0, -1]  # or it may be a screw
            if shape == "." and level > (-0.1 if between else 0.15):
                return (0.1 if level > 0.15 else 0.5), "."
            return (0.3, ",") if level > 0.3 else None
        if mark.x <= line.course[0, 0] and _is_cross(mark, line):
            return 0.2, "+"
    if len(marks) == 2:
        upper, lower = sorted(marks, key=lambda mark: mark.y)
        stacked = abs(upper.x - lower.x) < max(upper.width, 0.2 * line.height)
        if stacked and lower.y - upper.y > 0.15 * line.height and line.level(upper) > -0.45:
            pair = {"..": ":", "--": "="}.get(_shape(upper, line) + _shape(lower, line))
            return (0.15, pair) if pair else None
    return None


def bracket_of(mark: Mark, line: Line) -> str:
    """Which bracket a tall, bowed stroke is, if either. Only a pair is to be believed."""
    if mark.height < 1.05 * line.height or mark.area > 1.7 * mark.height * mark.pen:
        return ""
    rows, columns = np.nonzero(mark.ink)
    bow, *_ = curve = np.polyfit(rows / mark.height, columns / mark.height, 2)
    smooth = np.std(np.polyval(curve, rows / mark.height) * mark.height - columns) < 0.5 * mark.pen
    return "" if abs(bow) < 0.45 or not smooth else "(" if bow > 0 else ")"


def is_slash(mark: Mark, line: Line) -> bool:
    """Is it a tall, straight stroke that leans much further than its line? A 1 may be so too."""
    slant, thickness = _lean(mark)
    if mark.height < 1.05 * line.height or thickness > 0.6 * mark.pen:
        return False
    return bool(slant > 0.2 + max(np.median([_lean(tall)[0] for tall in line.tall]), 0))


def _lean(mark: Mark) -> tuple[float, float]:
    """How far the ink leans to the right for each pixel up, and its spread about that line."""
    rows, columns = np.nonzero(mark.ink)
    rows, columns = rows - rows.mean(), columns - columns.mean()
    slant = -(rows @ columns) / (rows @ rows + 1)
    return float(slant), float(np.std(columns + slant * rows))


def _shape(mark: Mark, line: Line) -> str:
    height, width = mark.height / line.height, mark.width / line.height
    if width > max(1.7 * height, 0.22) and mark.area < 2 * mark.width * max(line.pen, 2):
        return "-" if height < 0.45 and width < 2.5 else ""
    if max(height, width) < 0.36 and height < max(1.6 * width, 0.2):
        return "."
    return "," if height < 0.62 and width < 0.45 and mark.area < 2 * mark.height * line.pen else ""


def _belongs(dot: Mark, tall: Mark) -> bool:
    """Is the dot part of that character: inside a printed zero, or broken off a foot?"""
    if not tall.left < dot.x < tall.right or tall.width > 1.2 * tall.height:
        return False
    foot = tall.left + np.flatnonzero(tall.ink[2 * tall.height // 3 :].any(axis=0))
    return tall.surrounds(dot) or bool(foot[0] - tall.pen < dot.right and dot.right < foot[-1])


def _is_cross(mark: Mark, line: Line) -> bool:
    """Shorter than a digit, about square, and with bare corners."""
    if not (0.4 < mark.height / line.height < 0.9 and 0.7 < mark.width / mark.height < 1.5):
        return False
    rows, columns = np.nonzero(mark.ink)
    off_axis = np.minimum(np.abs(rows / mark.height - 0.5), np.abs(columns / mark.width - 0.5))
    return bool(np.mean(off_axis < 0.17) > 0.95)
