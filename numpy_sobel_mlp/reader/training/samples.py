"""Make the sample pictures of the last lesson, from pen strokes on made-up paper."""

from pathlib import Path

import numpy as np
from PIL import Image

from ...command import Parser, run
from ...files import atomic_write, output_folder
from ...nn import Array
from .paper import photograph
from .writing import Hand, write_line

# Each picture's lines, how tall they are written, the pen's width, the paper and a seed.
SAMPLES = {
    "three.jpg": (["3"], 150, 5.0, "plain", 1),
    "zip.jpg": (["90417"], 70, 4.5, "plain", 34),
    "note.jpg": (["020 7946-0358", "3.14 2718"], 60, 4.0, "squared", 1),
}


def make_sample(name: str) -> Array:
    """One of SAMPLES: written at a slight tilt, with a shadow across one side."""
    texts, height, pen, paper, seed = SAMPLES[name]
    rng = np.random.default_rng(seed)
    hand = Hand(height, pen, real=0, slant=0.1, gap=0.22, wobble=0.5)
    lines = [Image.fromarray(write_line(text, hand, {}, rng)[0]) for text in texts]
    width = max(line.width for line in lines) + 2 * height
    page = Image.new("L", (width, height * (2 * len(lines) + 1)))
    for number, line in enumerate(lines):
        page.paste(line, (height, height // 2 + 2 * height * number))
    grey = photograph(np.asarray(page.rotate(2, Image.Resampling.BILINEAR)), height, rng, paper)
    across = np.linspace(0, 1, width) + np.linspace(0, 0.2, page.height)[:, None]
    shadow = 1 - 0.55 / (1 + np.exp(-12 * (across - 0.8)))
    return (grey * (235 / grey.max()) * shadow).astype(np.uint8)


def main(argv: list[str] | None = None) -> None:
    parser = Parser("reader.training.samples", __doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--overwrite", action="store_true")
    args = parser.parse_args(argv)
    with output_folder(args.out, "samples", list(SAMPLES), args.overwrite) as folder:
        for name in SAMPLES:
            with atomic_write(folder / name) as file:
                Image.fromarray(make_sample(name)).save(file, "JPEG", quality=75)


if __name__ == "__main__":
    run(main)
