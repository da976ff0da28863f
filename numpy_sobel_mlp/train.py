"""Train a recipe, test it, and save the model with its metrics and pictures."""

import math

from .analysis.experiment import RESULTS, train_recipe
from .classifiers.recipes import RECIPES
from .command import Parser, at_least, run
from .data.loading import DATA_HELP
from .data.splits import SPLITS
from .features.encodings import ENCODINGS
from .files import output_folder


def main(argv: list[str] | None = None) -> int:
    parser = Parser("train", __doc__)
    add = parser.add_argument
    add("--data", default="sample", help=f"{DATA_HELP} (default: sample, which is bundled)")
    add("--recipe", default="paper", choices=RECIPES, metavar="R", help="%(choices)s (paper)")
    add("--split", default="paper", choices=SPLITS, help="test on a fifth, or on the test file")
    add("--seed", default=0, type=at_least(0), metavar="N", help="the same seed gives the same run")
    parser.add_output()
    add = parser.add_argument_group("changes to the recipe").add_argument
    add("--encoding", choices=ENCODINGS, metavar="E", help="%(choices)s")
    add("--epochs", type=at_least(1), metavar="N", help="the most epochs to train for")
    add("--lr", type=float, help="the learning rate")
    add(
        "--no-reestimate",
        dest="reestimate",
        action="store_const",
        const=False,
        help="validate with batch norm's lagging running statistics, as Keras does",
    )
    args = parser.parse_args(argv)
    if args.lr is not None and not 0 < args.lr < math.inf:
        parser.error("--lr must be above zero")
    changes = {name: vars(args)[name] for name in ("encoding", "epochs", "lr", "reestimate")}
    settings = {name: value for name, value in changes.items() if value is not None}

    with output_folder(args.out, args.recipe, RESULTS, args.overwrite) as folder:
        result = train_recipe(args.recipe, args.data, split=args.split, seed=args.seed, **settings)
        result.save(folder)
    metrics = result.metrics
    if metrics["interrupted"]:
        print("\nInterrupted: kept the best epoch so far.")
    print(
        f"Test accuracy {result.test_accuracy:.2%} on {metrics['sizes']['test']:,} images; "
        f"{metrics['parameters']:,} parameters; {metrics['seconds']:.1f} s."
    )
    print(f"Saved {folder / 'model.npz'}, with metrics and pictures beside it.")
    return 130 if metrics["interrupted"] else 0


if __name__ == "__main__":
    run(main)
