import json
import os

import numpy as np
import pytest

from numpy_sobel_mlp import RECIPES, Adam, Callback, Dataset, InputError, ReLU, train_recipe
from numpy_sobel_mlp.pieces import LIBRARY


@pytest.mark.parametrize(("classes", "count"), [(10, 2_268_938), (26, 2_273_050)])
def test_the_papers_parameter_counts(classes, count, rng):
    assert RECIPES["paper"].build(1568, classes, rng, LIBRARY).count_params() == count


def test_the_same_seed_gives_the_same_file(few, tmp_path):
    from numpy_sobel_mlp.classifiers.modelfile import to_bytes

    a, b, c = (
        to_bytes(train_recipe("best", few, seed=s, epochs=1, hidden=(16,), verbose=False).model)
        for s in (1, 1, 2)
    )
    assert a == b != c


@pytest.mark.slow
@pytest.mark.parametrize(
    ("recipe", "least"), [("paper", 0.92), ("directions", 0.985), ("svm", 0.93), ("sigmoid", 0.9)]
)
def test_recipes_learn_the_sample(recipe, least, sample):
    assert train_recipe(recipe, sample, verbose=False).test_accuracy >= least


@pytest.mark.parametrize(
    ("classes", "settings", "epochs"),
    [(10, {}, 3), (11, {}, 8), (11, {"epochs": 3}, 3), (10, {"min_steps": 21}, 11)],
)
def test_how_long_directions_trains(few, classes, settings, epochs):
    data = Dataset(few.images, np.arange(600) % classes, list("abcdefghijk")[:classes])
    run = train_recipe("directions", data, verbose=False, **{"min_steps": 0} | settings)
    assert len(run.history["loss"]) == epochs


@pytest.mark.parametrize(("recipe", "beta1"), [("directions", 0.7), ("small", 0.5)])
def test_a_recipe_changes_a_students_adam_only_if_it_says_so(few, recipe, beta1):
    class Forgetful(Adam):
        def __init__(self, lr):
            super().__init__(lr, beta1=0.5)

    run = train_recipe(recipe, few, pieces=[Forgetful], epochs=1, verbose=False)
    assert run.model.net.optimizer.beta1 == beta1


@pytest.mark.parametrize("recipe", ["sigmoid", "directions", "templates"])
def test_validation_accuracy_is_the_final_models(few, recipe):
    run = train_recipe(recipe, few, verbose=False)
    rows = run.split.validation
    right = run.model.predict(few.images[rows]) == few.labels[rows]
    assert run.metrics["validation_accuracy"] == right.mean()


def test_an_interruption_keeps_the_best_epoch(few):
    class Spoil(Callback):
        def on_epoch_begin(self, epoch, logs=None):
            if epoch == 3:
                self.model.layers[0].params["W"][...] = 0
                raise KeyboardInterrupt

    run = train_recipe("paper", few, hidden=(32,), callbacks=[Spoil()], verbose=False)
    assert run.metrics["interrupted"] and len(run.history["loss"]) == 3
    assert run.metrics["validation_accuracy"] == max(run.history["val_accuracy"]) > 0.2


def test_reestimation_is_what_steadies_validation(few):
    on, off = (
        train_recipe("paper", few, hidden=(256,), epochs=4, reestimate=flag, verbose=False).history
        for flag in (True, False)
    )
    assert on["loss"] == off["loss"]
    assert on["val_accuracy"][-1] > off["val_accuracy"][-1] + 0.2


def test_mistakes_in_a_notebook_call_are_named(few):
    with pytest.raises(InputError, match="no setting 'epoch'"):
        train_recipe("paper", few, epoch=1)
    with pytest.raises(InputError, match=r"pass ReLU, not ReLU\(...\)"):
        train_recipe("paper", few, pieces=[ReLU()])


@pytest.mark.slow
def test_a_run_writes_everything_and_never_overwrites(command, few_file, tmp_path):
    done = command("train", "--data", few_file, "--epochs", 2, "--out", "my run é")
    assert done.returncode == 0, done.stderr
    folder = tmp_path / "my run é"
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert set(files) == {
        "model.npz",
        "metrics.json",
        "curves.png",
        "confusion.png",
        "mistakes.png",
    }
    metrics = json.loads(files["metrics.json"])
    assert metrics["sizes"] == {"train": 432, "validation": 48, "test": 120}
    assert set(metrics["history"]) == {
        "loss",
        "accuracy",
        "val_loss",
        "val_accuracy",
        "lr",
        "seconds",
    }
    assert f"{metrics['test_accuracy']:.2%}" in done.stdout and "epoch  2/2" in done.stderr

    again = command("train", "--data", few_file, "--out", "my run é")
    assert again.returncode == 2 and "--overwrite" in again.stderr
    assert files == {path.name: path.read_bytes() for path in folder.iterdir()}
    for _ in range(2):
        command("train", "--data", few_file, "--recipe", "templates")
    assert sorted(os.listdir(tmp_path / "runs")) == ["templates-1", "templates-2"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--out", "file/run"], "cannot write"),
        (["--out", "file"], "it is a file"),
        (["--data", "nowhere", "--out", "new"], "no data set"),
        (["--epochs", "0"], "from 1 up"),
        (["--recipe", "svm", "--epochs", "3", "--out", "new"], "no setting 'epochs'"),
        (["--split", "official", "--out", "new"], "no official test set"),
    ],
)
def test_a_mistake_is_one_line_before_any_training(command, tmp_path, arguments, words):
    (tmp_path / "file").write_text("mine")
    done = command("train", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert done.stderr.startswith("error: ") and words in done.stderr
    assert os.listdir(tmp_path) == ["file"]


def test_nan_ends_the_command_with_advice(command, few_file):
    done = command("train", "--data", few_file, "--lr", "1e30")
    assert done.returncode == 2 and "Try a learning rate" in done.stderr.splitlines()[-1]
