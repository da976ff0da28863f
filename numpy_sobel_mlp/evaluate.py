"""Score a model on images that it never saw, and write a report with pictures."""

import json
from pathlib import Path

from .analysis.evaluation import evaluate_model
from .classifiers.modelfile import load_model, save_model
from .command import Parser, run
from .data.loading import DATA_HELP
from .errors import InputError
from .files import output_folder, write_text

RESULTS = ["report.html", "metrics.json", "model-int8.npz"]


def main(argv: list[str] | None = None) -> None:
    parser = Parser("evaluate", __doc__)
    add = parser.add_argument
    add("model", metavar="MODEL", help="a model file, or the folder of a run")
    add("--data", help=f"{DATA_HELP} (default: the model's own test set)")
    parser.add_output()
    args = parser.parse_args(argv)
    model = load_model(args.model)
    with output_folder(args.out, "report", RESULTS, args.overwrite) as folder:
        page, metrics, small = (folder / name for name in RESULTS)
        if (folder / "model.npz").exists() and metrics.exists():
            raise InputError(f"{folder} holds a training run's metrics.json. Name another folder.")
        if small.exists() and small.samefile(Path(args.model).expanduser()):
            raise InputError(f"{small} is the model being evaluated. Name another folder.")
        evaluation = evaluate_model(model, args.data)
        from .analysis.report import headline, report  # Matplotlib is slow to import

        write_text(metrics, json.dumps(evaluation.metrics, indent=2) + "\n")
        write_text(page, report(evaluation))
        save_model(model, small, int8=True)
    print(*headline(evaluation.metrics), f"The report is {page}", sep="\n")


if __name__ == "__main__":
    run(main)
