"""Choose among a line's candidates: the cheapest way to account for every piece once.

Each way to read a candidate has a cost, which is roughly minus the log of its probability.
So the cheapest path from the first piece to the last is the likeliest reading, and touching
digits are cut where the classifier is surest of both halves.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .cuts import Candidate, find_candidates, find_pieces
from .judge import UNREADABLE, Judge
from .lines import Line
from .marks import Mark
from .signs import bracket_of, is_slash, sign_of

SURE = 0.95  # a mark read this surely is not worth cutting
SURE_IF_NARROW = 0.8  # there is seldom room for two characters in such a mark
GUESS = 0.05  # a reading less sure than this gives way to a question mark
SHORTEST = 0.33  # no character is shorter than this, in line heights
CUT_COST = 0.8  # for each component that a character takes only a share of
JOIN_COST = 0.5  # for each component beyond the first
SWALLOW_COST = 2.5  # for taking in what looks like a point or a comma beside it
UNREADABLE_COST = 4.5  # for each line height of its width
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
    if _is_texture(line, belief):
        return []
    sure = {
        mark
        for mark in line.marks
        if not judge.may_cut
        or belief[mark] > (SURE if mark.width > mark.height else SURE_IF_NARROW)
    }
    pieces = find_pieces(line, sure)
    candidates = find_candidates(pieces, line.height)
    candidates = [c for c in candidates if not _is_two_characters(c, sure, line)]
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
    return _with_pairs(path[::-1], line)


def _is_texture(line: Line, belief: dict[Mark, float]) -> bool:
    """The grain of a wall makes lines too, and cutting them up would only waste time."""
    cells = sum(mark.width for mark in line.tall) / line.height + len(line.tall)
    if len(line.small) > 4 * cells + 12:
        return True
    readable = np.average([belief[m] for m in line.tall], weights=[m.area for m in line.tall])
    clarity = np.median([mark.clarity for mark in line.tall])
    return bool(len(line.tall) > 8 and readable < np.interp(clarity, [3, 7], [0.55, 0]))


def _is_two_characters(candidate: Candidate, sure: set[Mark], line: Line) -> bool:
    """Two sure marks may yet be the halves of a 4, but not if they are this wide together."""
    both = [p for p in candidate.pieces if p.whole in sure and p.whole.height > 0.7 * line.height]
    return len(both) > 1 and both[-1].stop - both[0].start > 1.05 * line.height


def _readings(candidate: Candidate, line: Line, judge: Judge) -> Iterator[tuple[float, str, float]]:
    """Each thing that a candidate might be: its cost, its name, and the confidence in it."""
    mark, parts = candidate.mark, len(candidate.wholes)
    height, width = mark.height / line.height, mark.width / line.height
    handling = CUT_COST * candidate.cuts + JOIN_COST * (parts - 1)
    if height >= SHORTEST:
        handling += SWALLOW_COST * _swallows_a_sign(candidate, line)
        verdict = judge.verdict(mark)
        odd_size = 10 * max(0.62 - height, 0) + 3 * max(height - 1.6, 0)
        odd_place = 3 * max(abs(line.level(mark)) - 0.35, 0)
        cost = -math.log(verdict.belief + 1e-9) + odd_size + odd_place + handling
        if verdict.confidence > GUESS:
            yield cost, verdict.character, verdict.confidence
        yield UNREADABLE_COST * max(1, width) + odd_size + handling, UNREADABLE, 1 - verdict.belief
    if sign := sign_of([mark] if parts == 1 or candidate.cuts else candidate.wholes, line):
        cost, character = sign
        yield cost + 3 * candidate.cuts, character, math.exp(-cost)
    if parts == 1 and (height < 0.6 or len(candidate.pieces) == 1):
        share = mark.area / (2.2 * line.height * line.pen) * min(mark.contrast / line.contrast, 1)
        yield 0.6 + STRAY_COST * share + 2 * candidate.cuts, STRAY, 0


def _swallows_a_sign(candidate: Candidate, line: Line) -> bool:
    """The classifier hardly minds a dot beside a 3, but 3.14 must not become 314."""
    ends = (candidate.pieces[0], candidate.pieces[-1]) if len(candidate.wholes) > 1 else ()
    signs = [sign_of([end.whole], line) for end in ends if end.whole in line.small]
    return any(sign and sign[0] <= 0.3 and sign[1] != "-" for sign in signs)


def _with_pairs(path: list[Found], line: Line) -> list[Found]:
    """Rename the signs that only a pair tells from a 1: those of (020) and of 3/12/27."""

    def stroke(found: Found) -> str:
        slash = found.character in ("1", "I", UNREADABLE) and is_slash(found.mark, line)
        return bracket_of(found.mark, line) or ("/" if slash else "x")

    strokes = "".join(map(stroke, path))
    for pair in re.finditer(r"\(x{2,5}\)|(?<=x)/x{1,2}/(?=xx)", strokes):
        for place in (pair.start(), pair.end() - 1):
            path[place] = Found(path[place].mark, strokes[place], 0.9)
    return path
