"""Choose among a line's candidates: the cheapest way to account for every piece once.

Each way to read a candidate has a cost, which is roughly minus the log of its probability.
So the cheapest path from the first piece to the last is the likeliest reading, and touching
digits are cut where the classifier is surest of both halves.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .cuts import Candidate, find_candidates, find_pieces
from .judge import UNREADABLE, Judge
from .lines import Line
from .marks import Mark

SURE = 0.9  # a mark read this surely is not worth cutting
SHORTEST = 0.33  # no character is shorter than this, in line heights
CUT_COST = 0.8  # for each component that a character takes only a share of
JOIN_COST = 0.5  # for each component beyond the first
UNREADABLE_COST = 5.0
STRAY_COST = 14.0  # for ignoring as much ink as a whole character has
STRAY = ""


@dataclass(frozen=True)
class Found:
    """A mark, and what it was read as."""

    mark: Mark
    character: str
    confidence: float


def read_line(line: Line, judge: Judge) -> list[Found]:
    """The line's characters and punctuation, from left to right."""
    belief = judge.beliefs(line.marks)
    hopeless = len(line.tall) > 8 and np.mean([belief[mark] for mark in line.tall]) < 0.15
    if hopeless and np.median([mark.clarity for mark in line.tall]) < 6:  # the grain of a wall
        return []
    pieces = find_pieces(line, {m for m in line.marks if belief[m] > SURE or not judge.may_cut})
    candidates = find_candidates(pieces, line.height)
    judge.consider([c.mark for c in candidates if c.mark.height >= SHORTEST * line.height])

    # best[n] is the cheapest reading of the first n pieces: its cost, where its
    # last step began, and what that step found.
    best: dict[int, tuple[float, int, Found | None]] = {0: (0.0, 0, None)}
    for candidate in candidates:  # these come in order of their first piece
        end = candidate.first + len(candidate.pieces)
        for cost, character, confidence in _readings(candidate, line, judge):
            total = best[candidate.first][0] + cost
            if end not in best or total < best[end][0]:
                best[end] = total, candidate.first, Found(candidate.mark, character, confidence)

    path, end = [], len(pieces)
    while end:
        _, end, found = best[end]
        if found and found.character != STRAY:
            path.append(found)
    return path[::-1]


def _readings(candidate: Candidate, line: Line, judge: Judge) -> Iterator[tuple[float, str, float]]:
    """Each thing that a candidate might be: its cost, its name, and the confidence in it."""
    mark, parts = candidate.mark, len(candidate.wholes)
    height, width = mark.height / line.height, mark.width / line.height
    handling = CUT_COST * candidate.cuts + JOIN_COST * (parts - 1)
    if height >= SHORTEST:
        verdict = judge.verdict(mark)
        odd_size = 10 * max(0.62 - height, 0) + 3 * max(height - 1.6, 0)
        odd_place = 3 * max(abs(line.level(mark)) - 0.35, 0)
        cost = -math.log(verdict.belief + 1e-9) + odd_size + odd_place + handling
        yield cost, verdict.character, verdict.confidence
        if not candidate.cuts:
            cost = UNREADABLE_COST * max(1, width) ** 0.5 + handling
            yield cost, UNREADABLE, 1 - verdict.belief
    if sign := _punctuation(candidate, line):
        cost, character = sign
        yield cost + 3 * candidate.cuts, character, math.exp(-cost)
    if parts == 1 and (height < 0.6 or len(candidate.pieces) == 1):
        share = mark.area / (2.2 * line.height * line.pen) * min(mark.contrast / line.contrast, 1)
        yield 0.6 + STRAY_COST * share + 2 * candidate.cuts, STRAY, 0


def _punctuation(candidate: Candidate, line: Line) -> tuple[float, str] | None:
    """Dots and dashes have no shape to speak of. Their size and their place name them."""
    if len(candidate.wholes) == 1:
        mark = candidate.mark
        shape, level = _shape(mark, line), line.level(mark)
        if shape == "-" and level > -0.28:  # higher up, it is the flag of a 5
            return (0.2 if level < 0.3 else 1.0), "-"
        if shape == "." and level > -0.1:
            return (0.1 if level > 0.15 else 0.5), "."
        if shape == "," and level > 0.3:
            return 0.3, ","
    if len(candidate.wholes) == 2 and not candidate.cuts:
        upper, lower = sorted(candidate.wholes, key=lambda mark: mark.y)
        stacked = abs(upper.x - lower.x) < max(upper.width, 0.2 * line.height)
        if stacked and lower.y - upper.y > 0.15 * line.height and line.level(upper) > -0.45:
            pair = {"..": ":", "--": "="}.get(_shape(upper, line) + _shape(lower, line))
            return (0.15, pair) if pair else None
    return None


def _shape(mark: Mark, line: Line) -> str:
    height, width = mark.height / line.height, mark.width / line.height
    if width > max(1.7 * height, 0.22) and mark.area < 2 * mark.width * max(line.pen, 2):
        return "-" if height < 0.45 and width < 2.5 else ""
    if max(height, width) < 0.36 and height < max(1.6 * width, 0.2):
        return "."
    return "," if height < 0.62 and width < 0.45 and mark.area < 2 * mark.height * line.pen else ""
