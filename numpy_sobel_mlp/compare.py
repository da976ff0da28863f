"""Train several classifiers and encodings on the same images, and set them side by side."""

import json

from .command import Parser, at_least, run
from .data import load_dataset
from .data.loading import DATA_HELP
from .data.splits import SPLITS
from .files import output_folder, write_text

RESULTS = ["compare.md", "compare.json", "compare.png"]


def main(argv: list[str] | None = None) -> None:
    parser = Parser("compare", __doc__)
    add = parser.add_argument
    add("entries", nargs="*", metavar="RECIPE[:ENCODING]", help="such as paper pixels svm:binary")
    add("--data", default="sample", help=f"{DATA_HELP} (default: sample)")
    add("--split", default="paper", choices=SPLITS, help="as for train")
    add("--seeds", default=3, type=at_least(1), metavar="N", help="runs of each network (3)")
    parser.add_output()
    args = parser.parse_args(argv)
    from .analysis import comparison, plots  # Matplotlib is slow to import

    with output_folder(args.out, "compare", RESULTS, args.overwrite) as folder:
        entries = args.entries or comparison.ENTRIES
        rows = comparison.compare_recipes(load_dataset(args.data), entries, args.seeds, args.split)
        table = comparison.as_table(rows)
        write_text(folder / "compare.md", table + "\n")
        write_text(folder / "compare.json", json.dumps(rows, indent=2) + "\n")
        plots.save(comparison.as_picture(rows), folder / "compare.png")
    print(table)
    print(f"\nAccuracy is on {rows[0]['test_images']:,} test images; its spread is over seeds.")
    print(f"The picture is {folder / 'compare.png'}")


if __name__ == "__main__":
    run(main)
