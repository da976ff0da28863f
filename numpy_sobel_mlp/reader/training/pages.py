"""Whole made-up pages with known text, for measuring the reader. No model trains on these."""

from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from ...nn import Array
from .paper import clouds, photograph
from .writing import FONTS, Hand, Samples, write_line

KINDS = (
    *("plain", "lined", "squared", "patterned", "touching", "tilted", "shadow", "specks"),
    *("desk", "plate", "chalk", "single", "punctuated"),
)


def make_page(kind: str, samples: Samples, rng: np.random.Generator) -> tuple[Array, str]:
    """A grey picture with one kind of difficulty, and its text."""
    height = int(rng.integers(110, 260) if kind == "single" else rng.integers(26, 80))
    hand = Hand(
        height,
        pen=max(1.6, height * rng.uniform(0.03, 0.12)),
        real=rng.choice([0.0, 1.0], p=[0.25, 0.75]),
        slant=rng.normal(0.08, 0.12),
        gap=0.0 if kind == "touching" else rng.uniform(0.15, 0.7),
        wobble=0.6,
    )
    if kind == "plate":
        hand = replace(hand, font=FONTS[rng.integers(len(FONTS))], slant=0, gap=0.15, wobble=0)
    count = 1 if kind in ("single", "plate", "touching", "patterned") else rng.integers(1, 4)
    texts = [_text(kind, sorted(samples), rng) for _ in range(count)]
    lines = [write_line(text, hand, samples, rng)[0] for text in texts]

    margin = int(height * (rng.uniform(0, 0.3) if kind == "single" else rng.uniform(0.7, 2.5)))
    pitch = int(height * rng.uniform(1.5, 2.2))
    width = max(line.shape[1] for line in lines) + 2 * margin + height
    ink = np.zeros((pitch * (count - 1) + 2 * height + 2 * margin, width), dtype=np.uint8)
    for number, line in enumerate(lines):
        top, left = margin + number * pitch, margin + rng.integers(height)
        ink[top : top + len(line), left : left + line.shape[1]] |= line
    ink = _mark_up(ink, kind, hand, rng)
    paper = kind if kind in ("lined", "squared", "patterned") else "plain"
    grey = photograph(ink, height, rng, paper)
    return _surround(grey, kind, height, rng), "\n".join(texts)


def _text(kind: str, names: list[str], rng: np.random.Generator) -> str:
    length = {"single": 1, "plate": 3, "touching": 4}.get(kind, rng.integers(4, 9))
    text = "".join(rng.choice(names, length))
    if kind == "punctuated":
        place = rng.integers(1, length)
        text = text[:place] + rng.choice(list(".-")) + text[place:]
    return text


def _mark_up(ink: Array, kind: str, hand: Hand, rng: np.random.Generator) -> Array:
    """What happens to the ink before the photograph is taken."""
    page = Image.fromarray(ink.copy())
    draw = ImageDraw.Draw(page)
    if kind == "tilted":
        page = page.rotate(rng.uniform(-20, 20), Image.Resampling.BILINEAR, expand=True)
    if kind == "specks":
        for x, y in rng.random((40, 2)) * page.size:
            size = rng.uniform(0.3, 0.9) * hand.pen
            draw.ellipse((x, y, x + size, y + size), fill=int(rng.integers(80, 255)))
    if kind == "plate":
        edge, middle = hand.height // 5, page.height / 2
        frame = edge, edge, page.width - edge, page.height - edge
        draw.rounded_rectangle(frame, edge, outline=255, width=max(2, hand.height // 15))
        for x in (2 * edge, page.width - 3 * edge):  # two screws
            draw.ellipse((x, middle - edge / 2, x + edge, middle + edge / 2), fill=200)
    return np.asarray(page)


def _surround(grey: Array, kind: str, height: int, rng: np.random.Generator) -> Array:
    """What else is in the scene."""
    if kind == "chalk" or (kind in ("plate", "single") and rng.random() < 0.5):
        grey = 255 - grey
    if kind == "shadow":
        cover = ((clouds(grey.shape, 5 * height, rng) - 0.5) * rng.uniform(4, 30)).clip(0, 1)
        grey = (grey * (1 - rng.uniform(0.3, 0.65) * cover)).astype(np.uint8)
    if kind in ("desk", "plate"):
        shape = tuple(int(side + height * rng.uniform(1, 6)) for side in grey.shape)
        grain = clouds(shape, rng.uniform(3, 20), rng) + clouds(shape, height, rng) - 1
        ground = rng.uniform(40, 170) + rng.uniform(5, 50) * grain
        scene = Image.fromarray(ground.clip(0, 255).astype(np.uint8))
        sheet = Image.fromarray(grey).convert("LA")
        sheet = sheet.rotate(rng.normal(0, 3), Image.Resampling.BILINEAR, expand=True)
        place = (scene.width - sheet.width) // 2, (scene.height - sheet.height) // 2
        scene.paste(sheet, place, sheet)
        grey = np.asarray(scene)
    return grey
