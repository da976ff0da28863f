import json
import re
import shutil

import numpy as np
import pytest

from numpy_sobel_mlp import Dataset, InputError, load_model, save_model, train_recipe
from numpy_sobel_mlp.analysis.evaluation import evaluate_model, fair_images
from numpy_sobel_mlp.analysis.report import report


@pytest.fixture
def run(few_file, tmp_path):
    shutil.copy(few_file, tmp_path / "data.npz")
    return train_recipe("templates", tmp_path / "data.npz", verbose=False)


@pytest.mark.parametrize("int8", [False, True])
def test_only_unseen_images_are_scored(run, sample, tmp_path, int8):
    save_model(run.model, tmp_path / "m.npz", int8)
    model = load_model(tmp_path / "m.npz")
    np.testing.assert_array_equal(fair_images(model, None)[0], run.data.images[run.split.test])
    images, _, origin = fair_images(
        model, Dataset(sample.images[::-1], sample.labels, sample.classes)
    )
    assert (len(images), origin["left_out"]) == (6000 - 480, 480)


def test_changed_or_missing_data_is_noticed_and_other_data_still_works(run, few, tmp_path):
    np.savez(tmp_path / "data.npz", images=few.images[::-1], labels=few.labels[::-1])
    with pytest.raises(InputError, match="has changed"):
        fair_images(run.model, None)
    (tmp_path / "data.npz").unlink()
    with pytest.raises(InputError, match="--data"):
        fair_images(run.model, None)
    assert fair_images(run.model, few)[2]["left_out"] == 480


def test_classes_are_matched_by_name(run, sample):
    rows = np.isin(sample.labels, (3, 7))
    images, is_three = sample.images[rows], (sample.labels[rows] == 3).astype(int)
    metrics = evaluate_model(run.model, Dataset(images, is_three, ["7", "3"])).metrics
    assert metrics["test_accuracy"] > 0.7 and metrics["per_class"]["0"]["images"] == 0
    with pytest.raises(InputError, match=r"does not know \(A\)"):
        evaluate_model(run.model, Dataset(images, is_three, ["7", "A"]))


def test_data_that_was_all_trained_on_is_refused(run):
    rows = run.split.train
    with pytest.raises(InputError, match="trained on all 432"):
        evaluate_model(
            run.model, Dataset(run.data.images[rows], run.data.labels[rows], run.data.classes)
        )


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["svm", "templates"])
def test_class_names_stay_text_in_the_report(few, recipe):
    data = Dataset(few.images, few.labels % 3, ["<script>", r"$\x$", "字"])
    page = report(evaluate_model(train_recipe(recipe, data, verbose=False).model, data))
    assert "<script>" not in page and "&lt;script&gt;" in page


@pytest.mark.slow
def test_the_command_repeats_the_runs_accuracy_in_one_page(command, few_file, tmp_path):
    run = train_recipe("directions", few_file, epochs=3, verbose=False, out=tmp_path / "run")
    done = command("evaluate", "run/model.npz")
    assert done.returncode == 0, done.stderr
    folder = tmp_path / "runs" / "report-1"
    metrics = json.loads((folder / "metrics.json").read_text())
    assert (metrics["test_accuracy"], metrics["images"]) == (run.test_accuracy, 120)
    assert metrics["bytes"] > 3.5 * metrics["int8"]["bytes"]
    sources = re.findall(r'(?:src|href)="(.{10})', (folder / "report.html").read_text("utf-8"))
    assert sources == ["data:image"] * 7

    before = (tmp_path / "run" / "metrics.json").read_bytes()
    assert command("evaluate", "run", "--out", "run", "--overwrite").returncode == 2
    assert (tmp_path / "run" / "metrics.json").read_bytes() == before


@pytest.mark.slow
def test_compare_agrees_with_single_runs(command, few_file, tmp_path):
    done = command(
        "compare", "small:pixels", "templates", "--data", few_file, "--seeds", 2, "--out", "c"
    )
    assert done.returncode == 0, done.stderr
    network, templates = json.loads((tmp_path / "c" / "compare.json").read_text())
    alone = train_recipe("small", few_file, seed=1, encoding="pixels", verbose=False)
    assert network["accuracies"][1] == alone.test_accuracy and templates["spread"] is None
    assert f"{network['test_accuracy']:.2%}" in done.stdout
    assert (tmp_path / "c" / "compare.png").read_bytes().startswith(b"\x89PNG")
