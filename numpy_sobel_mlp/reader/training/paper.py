"""Put ink on made-up paper, and photograph it with a made-up camera."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from ...nn import Array


def photograph(ink: Array, height: int, rng: np.random.Generator, paper: str = "plain") -> Array:
    """Bright ink (H, W), written `height` pixels tall -> a grey picture of dark ink.

    The paper is "plain", "lined", "squared" or "patterned", as a cheque's is.
    """
    darkness = rng.uniform(0.35, 0.95)
    pressure = 1 - rng.uniform(0, 0.55) * clouds(ink.shape, height / 4, rng) ** 2
    written = 1 - darkness * pressure * ink / np.float32(255)
    printed = 1 - darkness * _printing(ink.shape, height, paper, rng)
    light = rng.uniform(140, 250) * (1 - rng.uniform(0, 0.4) * clouds(ink.shape, 8 * height, rng))
    picture = Image.fromarray((written * printed * light).astype(np.uint8))
    blurred = picture.filter(ImageFilter.GaussianBlur(rng.uniform(0, 0.025) * min(height, 60)))
    noise = rng.standard_normal(ink.shape, dtype=np.float32) * rng.uniform(0, 7) * darkness
    return (np.asarray(blurred) + noise).clip(0, 255).astype(np.uint8)


def clouds(shape: tuple[int, ...], size: float, rng: np.random.Generator) -> Array:
    """Smooth random values from about 0 to 1, in patches about `size` pixels across."""
    coarse = rng.random((int(shape[0] / size) + 2, int(shape[1] / size) + 2), dtype=np.float32)
    smooth = Image.fromarray(coarse).resize((shape[1], shape[0]), Image.Resampling.BICUBIC)
    return np.asarray(smooth)


def _printing(shape: tuple[int, ...], height: int, paper: str, rng: np.random.Generator) -> Array:
    """What is printed on the paper, from 0 to 1 where 1 is as dark as the pen."""
    rows, columns = shape
    if paper == "patterned":
        y, x = np.ogrid[:rows, :columns]
        angle, bends = rng.normal(0, 0.6), clouds(shape, 1.5 * height, rng) * 0.5 * height
        across = y * np.cos(angle) + x * np.sin(angle) + bends
        waves = np.sin(across * rng.uniform(25, 50) / height).clip(0)
        return waves * rng.uniform(0.15, 0.45) * (0.5 + clouds(shape, height / 5, rng) / 2)
    canvas = Image.new("L", (columns, rows))
    draw = ImageDraw.Draw(canvas)
    step, tilt = height * rng.uniform(0.9, 2.0), rng.normal(0, 0.012)
    width = max(1, round(height * rng.uniform(0.02, 0.05)))
    if paper != "plain":
        for level in np.arange(rng.uniform(0, step), rows, step):
            draw.line((0, level, columns, level + tilt * columns), fill=255, width=width)
    if paper == "squared":
        for place in np.arange(rng.uniform(0, step), columns, step):
            draw.line((place, 0, place - tilt * rows, rows), fill=255, width=width)
    return np.asarray(canvas) * np.float32(rng.uniform(0.2, 0.8) / 255)
