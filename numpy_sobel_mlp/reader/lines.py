"""Marks -> lines of writing, from the top of the page down."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .marks import Mark, weighted_median

TALL = 0.55  # a mark this tall, beside the usual one, can start a line
HUGE = 3.0  # a mark this tall that reads as nothing is a frame or a page's edge


@dataclass(eq=False)
class Line:
    """The marks of one line. The tall ones say where it runs; dots and dashes follow."""

    tall: list[Mark]
    small: list[Mark] = field(default_factory=list)

    @property
    def marks(self) -> list[Mark]:
        return self.tall + self.small

    @cached_property
    def height(self) -> float:
        return weighted_median([m.height for m in self.tall], [m.area for m in self.tall])

    @cached_property
    def pen(self) -> float:
        return float(np.median([mark.pen for mark in self.tall]))

    @cached_property
    def contrast(self) -> float:
        return weighted_median([m.contrast for m in self.tall], [m.area for m in self.tall])

    @cached_property
    def course(self) -> np.ndarray:
        """The line's middle, as an x and a y at each tall mark from left to right: (2, N)."""
        x, y = np.array(sorted((mark.x, mark.y) for mark in self.tall)).T
        if len(y) > 2:  # one mark out of line does not bend it
            y = np.median([y, [y[2], *y[:-1]], [*y[1:], y[-3]]], axis=0)
        return np.array([x, y])

    def level(self, mark: Mark) -> float:
        """How far below the line's middle a mark is: -0.5 at its top, 0.5 at its foot."""
        return float(mark.y - np.interp(mark.x, *self.course)) / self.height


def find_lines(marks: list[Mark], belief: Mapping[Mark, float]) -> list[Line]:
    """Group marks into lines, given how likely each is to be a character by itself.

    The usual size of writing goes first. What is left over is grouped in further
    rounds, since it may be larger or smaller writing.
    """
    lines: list[Line] = []
    tilt = find_tilt(marks, belief)
    for _ in range(3):
        marks = [mark for mark in marks if belief.get(mark, 0) > 0.5] if lines else marks
        if not marks:
            break
        usual = usual_height(marks, belief)
        marks = _part_lines(marks, belief, usual, tilt)
        tall = [mark for mark in marks if TALL <= mark.height / usual <= HUGE]
        found = _absorb(_chain(tall, tilt), tilt)
        small = [mark for mark in marks if mark.height < TALL * usual]
        marks = [mark for mark in marks if mark.height > HUGE * usual] + _attach(small, found)
        lines += found
    for line in lines:
        _drop_specks(line)
    return sorted(lines, key=lambda line: np.mean(line.course[1] - tilt * line.course[0]))


def usual_height(marks: list[Mark], belief: Mapping[Mark, float]) -> float:
    """The height of the writing. Clear, readable marks have the most say."""
    weights = [
        min(mark.area / mark.pen, 8 * mark.height, 80 * mark.pen)  # the length of its strokes
        * mark.contrast
        * min(max(mark.clarity, 0.1), 15) ** 3
        * (belief[mark] ** 2 + (0.01 if mark.at_border or mark.height < 3 * mark.pen else 0.15))
        for mark in marks
    ]
    return weighted_median([mark.height for mark in marks], weights)


def find_tilt(marks: list[Mark], belief: Mapping[Mark, float]) -> float:
    """The slope of the lines: the usual slope from a character to its next few neighbours."""
    if not marks:
        return 0.0
    usual = usual_height(marks, belief)
    alike = [m for m in marks if 0.7 < m.height / usual < 1.4 and belief[m] > 0.2][:600]
    x, y = np.array([[mark.x for mark in alike], [mark.y for mark in alike]])
    if len(alike) < 3:
        return 0.0
    dx, dy = x - x[:, None], y - y[:, None]
    distance = np.where((dx > 0.3 * usual) & (np.abs(dy) < 0.7 * dx), np.hypot(dx, dy), np.inf)
    pairs = np.flatnonzero(distance.min(axis=1) < 6 * usual)
    if len(pairs) < 2:
        return 0.0
    pair = pairs, distance[pairs].argmin(axis=1)
    rough = np.median(dy[pair] / dx[pair])
    in_line = (distance < 10 * usual) & (np.abs(dy - rough * dx) < 0.6 * usual)
    return weighted_median(dy[in_line] / dx[in_line], dx[in_line]) if in_line.any() else 0.0


def _part_lines(
    marks: list[Mark], belief: Mapping[Mark, float], usual: float, tilt: float
) -> list[Mark]:
    """Where a tail runs into the line below, part the mark at its thinnest between the two."""
    bridges = [mark for mark in marks if 1.6 < mark.height / usual < 4.5]
    if not bridges:
        return marks
    ordinary = [m for m in marks if 0.7 < m.height / usual < 1.4 and belief[m] > 0.5]
    lines = [line for line in _absorb(_chain(ordinary, tilt), tilt) if len(line.tall) > 1]
    parted = [mark for mark in marks if mark not in bridges]
    for mark in bridges:
        near = [line for line in lines if np.abs(line.course[0] - mark.x).min() < 3 * usual]
        middles = sorted(np.interp(mark.x, *line.course) - mark.top for line in near)
        middles = [middle for middle in middles if 0.2 * usual < middle < mark.height - 0.2 * usual]
        if len(middles) < 2:
            parted.append(mark)
            continue
        rows, crossed = np.arange(mark.height), np.count_nonzero(mark.ink, axis=1)
        ends = [0, mark.height]
        for upper, lower in itertools.pairwise(middles):
            cost = crossed + 8 * mark.pen * np.abs(rows - (upper + lower) / 2) / usual
            ends.append(int(cost.argmin()))
        bands = itertools.pairwise(sorted(set(ends)))
        parted += [mark.part(((top <= rows) & (rows < end))[:, None]) for top, end in bands]
    return parted


def _chain(marks: list[Mark], tilt: float) -> list[Line]:
    """From left to right, add each mark to the line whose latest marks are most level with it."""
    chains: list[list[Mark]] = []
    ends = np.empty((len(marks), 3))  # each chain's latest x, level and height
    for mark in sorted(marks, key=lambda mark: mark.x):
        here = np.array([mark.x, mark.y - tilt * mark.x, mark.height])
        x, level, height = ends[: len(chains)].T
        miss = np.abs(level - here[1]) / ((height + mark.height) / 2)
        cost = np.where(miss < 0.7, miss + 0.02 * (mark.x - x) / height, np.inf)
        if np.isfinite(cost).any():
            best = int(cost.argmin())
            chains[best].append(mark)
            ends[best] = mark.x, *(0.4 * ends[best, 1:] + 0.6 * here[1:])
        else:
            ends[len(chains)] = here
            chains.append([mark])
    return [Line(chain) for chain in chains]


def _absorb(lines: list[Line], tilt: float) -> list[Line]:
    """Mend lines that an odd mark has split: put each into a longer one that it lies along."""
    kept: list[Line] = []
    for line in sorted(lines, key=lambda line: -len(line.tall)):
        for number, longer in enumerate(kept):
            x, y = longer.course
            levels = line.course[1] - tilt * line.course[0]
            apart = np.median(levels - np.interp(line.course[0], x, y - tilt * x))
            if abs(apart) < 0.62 * max(longer.height, line.height):
                kept[number] = Line(longer.tall + line.tall)
                break
        else:
            kept.append(line)
    return kept


def _attach(small: list[Mark], lines: list[Line]) -> list[Mark]:
    """Give each small mark to the line that it lies in, and return those that lie in none."""
    if not small:
        return []
    x, y = np.array([[mark.x for mark in small], [mark.y for mark in small]])
    distances = np.empty((len(lines), len(small)))
    for distance, line in zip(distances, lines, strict=True):
        distance[:] = np.abs(y - np.interp(x, *line.course)) / line.height
        left, right = min(m.left for m in line.tall), max(m.right for m in line.tall)
        distance[(x < left - 2 * line.height) | (x > right + 2 * line.height)] = np.inf
    for mark, distance in zip(small, distances.T, strict=True):
        if distance.min() < 0.85:
            lines[distance.argmin()].small.append(mark)
    return [mark for mark, least in zip(small, distances.min(axis=0), strict=True) if least >= 0.85]


def _drop_specks(line: Line) -> None:
    """Forget marks that this line's pen cannot have made: too fine, or too faint."""
    line.small = [
        mark
        for mark in line.small
        if mark.area > 0.4 * line.pen**2 and mark.contrast > 0.4 * line.contrast
    ]
