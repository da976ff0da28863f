"""Train one of the reader's bundled models from a data set of real glyphs."""

from pathlib import Path

import numpy as np

from ...classifiers.modelfile import save_model
from ...command import Parser, at_least, run
from ...data import load_dataset
from ...files import output_folder
from .models import LINES, RECIPES, make_examples, samples_of, train


def main(argv: list[str] | None = None) -> None:
    parser = Parser("reader.training", __doc__)
    parser.add_argument("model", choices=RECIPES)
    parser.add_argument("--data", nargs="+", required=True, help="as for train; one or several")
    parser.add_argument("--lines", type=at_least(10), help="how many lines to write and learn from")
    parser.add_argument("--seed", type=at_least(0), default=0)
    parser.add_argument("--out", type=Path, help="the folder for MODEL.npz (default: under runs/)")
    parser.add_argument("--overwrite", action="store_true")
    args = parser.parse_args(argv)

    name = f"{args.model}.npz"
    with output_folder(args.out, args.model, [name], args.overwrite) as folder:
        rng = np.random.default_rng(args.seed)
        samples = samples_of(args.model, [load_dataset(source) for source in args.data])
        examples = make_examples(args.model, samples, args.lines or LINES[args.model], rng)
        save_model(train(args.model, *examples, rng), folder / name, int8=True)
        print(folder / name)


if __name__ == "__main__":
    run(main)
