"""Tell the writing from the rest of the scene: a page's edge, a stain, the bricks of a wall.

No one sign is proof. So find the most convincing stretch of writing, and drop whatever
differs from it in several ways at once.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .judge import UNREADABLE
from .lattice import Found
from .marks import Mark

PUNCTUATION = frozenset(".,-:=")
STEMS = frozenset("1IL")  # any scratch looks like one of these
LEAST_CLARITY = 3.0
MOST_DOUBTS = 2


@dataclass(frozen=True)
class _Style:
    """What a stretch of writing looks like."""

    height: float
    pen: float
    contrast: float
    clarity: float

    @classmethod
    def of(cls, marks: list[Mark]) -> "_Style":
        return cls(*np.median([(m.height, m.pen, m.contrast, m.clarity) for m in marks], axis=0))

    def fits(self, mark: Mark) -> bool:
        """Is the mark of this size, and in this ink?"""
        sized = 0.6 < mark.height / self.height < 2 and 0.5 < mark.pen / self.pen < 1.8
        plain = mark.clarity > min(0.4 * self.clarity, 5) or not mark.at_border
        return sized and plain and mark.contrast > 0.55 * self.contrast


def evidence(stretch: list[Found]) -> float:
    """About how many clear, certain characters there are."""
    return sum(
        found.confidence
        * (0.3 if found.character in STEMS else 1)
        * (0.5 if found.mark.at_border else 1)
        * min(max(found.mark.clarity - 1.5, 0) / 4, 1)
        * min(found.mark.height / 14, 1) ** 2
        for found in _characters(stretch)
        if found.character != UNREADABLE
    )


def without_texture(marks: list[Mark], belief: Mapping[Mark, float]) -> list[Mark]:
    """Drop what reads as nothing, stands out far less than the writing, and is unlike it."""
    readable = [mark for mark in marks if belief[mark] > 0.8]
    if not readable:
        return marks
    style = _Style.of(sorted(readable, key=lambda mark: mark.clarity * mark.height**0.5)[-3:])
    least = min(0.3 * style.clarity, 4.5)
    return [m for m in marks if m.clarity > least or belief[m] > 0.8 or style.fits(m)]


def keep_writing(lines: list[list[Found]]) -> list[list[Found]]:
    """The lines without their clutter. Of a blank or noisy page, nothing is left."""
    stretches = [_stretches(line) for line in lines]
    possible = [stretch for line in stretches for stretch in line if _could_be_writing(stretch)]
    if not possible:
        return []
    best = max(possible, key=_prominence)
    usual = _style(best)
    kept = []
    for line in stretches:
        convincing = [part for part in line if part is best or _convincing(part, usual)]
        writing = []
        for stretch in line:
            if stretch in convincing:
                left = _weeded(stretch)
            else:
                left = [f for f in stretch if _doubts(f, usual) <= MOST_DOUBTS - (not convincing)]
            writing += left if _characters(left) else []
        kept += [writing] if writing else []
    return kept


def _weeded(stretch: list[Found]) -> list[Found]:
    """A stretch of writing without its odd marks. Clutter mostly creeps in at the ends."""
    style, characters = _style(stretch), _characters(stretch)
    return [
        found
        for found in stretch
        if _doubts(found, style) <= MOST_DOUBTS
        or (
            style.fits(found.mark)
            and (found in characters[1:-1] or found.mark.clarity > 0.35 * style.clarity)
        )
    ]


def _style(stretch: list[Found]) -> _Style:
    return _Style.of([found.mark for found in _characters(stretch)])


def _characters(stretch: list[Found]) -> list[Found]:
    return [found for found in stretch if found.character not in PUNCTUATION]


def _stretches(line: list[Found]) -> list[list[Found]]:
    """A line, parted at its very wide gaps."""
    if not _characters(line):
        return []
    widest = 2.5 * _style(line).height
    stretches = [line[:1]]
    for before, found in zip(line, line[1:], strict=False):
        if found.mark.left - before.mark.right > widest:
            stretches.append([])
        stretches[-1].append(found)
    return [stretch for stretch in stretches if _characters(stretch)]


def _could_be_writing(stretch: list[Found]) -> bool:
    """The less of it can be read, the more clearly it must stand out."""
    style = _style(stretch)
    clear = style.clarity > LEAST_CLARITY * np.interp(evidence(stretch), [0.2, 1.5], [2.5, 0.7])
    return bool(clear) and style.height >= max(8, 2.3 * style.pen)


def _readable_share(stretch: list[Found]) -> float:
    characters = _characters(stretch)
    return sum(f.confidence for f in characters if f.character != UNREADABLE) / len(characters)


def _prominence(stretch: list[Found]) -> float:
    style = _style(stretch)
    readable = min(evidence(stretch), 6) * _readable_share(stretch) + 0.01
    return readable * style.contrast * min(style.clarity, 20) * style.height**0.5


def _convincing(stretch: list[Found], usual: _Style) -> bool:
    """Is it more of the usual writing, or clearly writing in another pen or size?"""
    style, readable = _style(stretch), _readable_share(stretch)
    alike = [usual.fits(found.mark) for found in _characters(stretch)]
    if sum(alike) >= max(2, 0.6 * len(alike)) and readable > 0.45:
        return True
    clear = style.contrast > 0.35 * usual.contrast and style.clarity > min(usual.clarity / 2, 6)
    return clear and evidence(stretch) > 1.4 and readable > 0.55


def _doubts(found: Found, style: _Style) -> int:
    """In how many ways a mark is unlike writing of that style."""
    mark = found.mark
    if found.character in PUNCTUATION:
        return 3 * (mark.contrast < 0.5 * style.contrast)
    size, pen = mark.height / style.height, mark.pen / style.pen
    return sum(
        [
            found.character == UNREADABLE or found.character in STEMS or found.confidence < 0.5,
            mark.at_border,
            mark.contrast < 0.6 * style.contrast,
            mark.contrast < 0.4 * style.contrast,
            mark.clarity < min(0.5 * style.clarity, 5),
            mark.clarity < min(0.3 * style.clarity, LEAST_CLARITY),
            not 0.55 < size < 1.7,
            not 0.35 < size < 2.4,
            not 0.5 < pen < 1.9,
            not 0.3 < pen < 3,
        ]
    )
