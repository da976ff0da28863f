"""The report that `evaluate` writes."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from . import inspection, plots
from .evaluation import ROBUSTNESS_IMAGES, Evaluation
from .page import image, page, table, tag


def headline(metrics: dict[str, Any]) -> list[str]:
    """The accuracy, and exactly which images it was measured on."""
    low, high = metrics["interval"]
    if metrics["own_test_set"]:
        images = f"They are the test set that was held out of {metrics['data']} for this model."
    elif metrics["left_out"] is None:
        images = "This model does not record what it trained on, so none could be left out."
    else:
        images = (
            f"Left out {metrics['left_out']:,} images of {metrics['data']} that the model "
            "trained or was validated on."
        )
    return [
        f"Accuracy {metrics['test_accuracy']:.2%} (95% interval {low:.2%} to {high:.2%}) "
        f"on {metrics['images']:,} images.",
        images,
        "Balanced accuracy {balanced_accuracy:.2%}; macro-F1 {macro_f1:.4f}.".format(**metrics),
    ]


def report(evaluation: Evaluation) -> str:
    model, metrics = evaluation.model, evaluation.metrics
    images, labels, scores = evaluation.images, evaluation.labels, evaluation.scores
    predicted, classes = scores.argmax(axis=1), model.classes
    one_of_each = np.unique(labels, return_index=True)[1][:16]
    blocks = [
        *(tag("p", line) for line in headline(metrics)),
        tag("h2", "Each class"),
        tag("p", "Precision is the share of readings that were right. Recall is the share found."),
        _classes(metrics),
        tag("h2", "Mistakes"),
        _show(plots.confusion(labels, predicted, classes), "Confusion matrix"),
        _show(inspection.confused_examples(images, labels, predicted, classes), "Confused pairs"),
        tag("h2", "ROC curves"),
        tag("p", "Each class against the rest, as the score that it needs falls. The four with "
            "least area are in colour."),
        _show(inspection.roc(labels, scores, classes), "ROC curves"),
    ]  # fmt: skip
    if model.record and model.record.history:
        blocks += [tag("h2", "Training"), _show(plots.curves(model.record.history), "Curves")]
    blocks += [
        tag("h2", "Inside the model"),
        tag("p", f"Each tile holds the maps of the {model.encoding.name} encoding, in order."),
        _show(inspection.weights(model), "What the model learnt"),
        _show(inspection.saliency_maps(model, images[one_of_each]), "Saliency"),
        tag("h2", "Robustness"),
        tag("p", f"Accuracy on {min(len(images), ROBUSTNESS_IMAGES):,} of the images, damaged."),
        _show(inspection.robustness_curves(metrics["robustness"]), "Robustness curves"),
        tag("h2", "Size and speed"),
        *_costs(metrics),
    ]
    name = f"{model.record.recipe}: " if model.record else ""
    return page(f"{name}{model.kind} on the {model.encoding.name} encoding", blocks)


def _show(figure: Figure, description: str) -> str:
    return image(plots.png(figure), description)


def _classes(metrics: dict[str, Any]) -> str:
    return table(
        ["class", "images", "precision", "recall", "F1"],
        [
            [
                name,
                f"{c['images']:,}",
                f"{c['precision']:.2%}",
                f"{c['recall']:.2%}",
                f"{c['f1']:.4f}",
            ]
            for name, c in metrics["per_class"].items()
        ],
    )


def _costs(metrics: dict[str, Any]) -> list[str]:
    one, batch = metrics["latency_ms"]["one"], metrics["latency_ms"]["batch"]
    sizes = [
        [name, f"{entry['bytes'] / 1000:,.0f} kB", f"{entry['test_accuracy']:.2%}"]
        for name, entry in (("as saved", metrics), ("int8", metrics["int8"]))
    ]
    return [
        table(["weights", "size", "accuracy"], sizes),
        tag("p", f"{metrics['parameters']:,} parameters. Sizes leave out the record of training."),
        tag("p", f"One image takes {one:.2f} ms, and a batch of 256 takes {batch:.1f} ms."),
    ]
