"""Keras is the oracle: the first paper's results come from it."""

import os

import numpy as np
import pytest

import numpy_sobel_mlp as ours

os.environ["KERAS_BACKEND"] = "tensorflow"  # on JAX, parts of a float64 step are float32
pytest.importorskip("tensorflow")
keras = pytest.importorskip("keras")
pytestmark = pytest.mark.slow


@pytest.fixture
def float64():
    keras.config.set_floatx("float64")
    keras.config.set_dtype_policy("float64")
    yield
    keras.config.set_dtype_policy("float32")
    keras.config.set_floatx("float32")


def test_twenty_adam_steps_give_kerass_weights_and_statistics(float64, sample, rng):
    x = ours.Encoding("signed")(sample.images[:2560]).astype(np.float64).reshape(20, 128, -1)
    y = sample.labels[:2560].reshape(20, 128)
    model = ours.Sequential(
        [ours.Dense(1568, 32, rng), ours.BatchNorm(32), ours.ReLU()]
        + [ours.Dense(32, 16, rng), ours.BatchNorm(16), ours.ReLU(), ours.Dense(16, 10, rng)]
    )
    for layer in model.layers:
        for store in (layer.params, layer.buffers):
            store.update({name: array.astype(np.float64) for name, array in store.items()})
    k = keras.layers
    peer = keras.Sequential(
        [keras.Input((1568,)), k.Dense(32), k.BatchNormalization(), k.ReLU()]
        + [k.Dense(16), k.BatchNormalization(), k.ReLU(), k.Dense(10)]
    )
    start = model.get_weights()
    peer.set_weights(start)
    peer.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))

    adam = ours.Adam()
    for batch in zip(x, y, strict=True):
        ours.fit(model, *batch, batch_size=128, optimizer=adam, verbose=False)
        peer.train_on_batch(*batch)
    assert np.abs(model.get_weights()[0] - start[0]).max() > 0.01
    for mine, theirs in zip(model.get_weights(), peer.get_weights(), strict=True):
        np.testing.assert_allclose(mine, theirs, rtol=0, atol=1e-5)


def decisions(callback, model, values, rate):
    """The learning rate after each epoch until a stop, and the epoch whose weights are left."""
    model.stop_training = False
    callback.set_model(model)
    callback.on_train_begin()
    rates = []
    for epoch, value in enumerate(values):
        model.set_weights([np.full((1, 1), epoch, "f"), np.zeros(1, "f")])
        callback.on_epoch_begin(epoch)
        callback.on_epoch_end(epoch, {"val_loss": value, "val_accuracy": value})
        rates.append(float(rate()))
        if model.stop_training:
            break
    callback.on_train_end()
    return [*rates, model.get_weights()[0].item()]


@pytest.mark.parametrize("name", ["EarlyStopping", "ReduceLROnPlateau"])
def test_callbacks_decide_as_kerass_do(name, rng):
    model = ours.Sequential([ours.Dense(1, 1, rng)])
    peer = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    peer.compile("adam", "mse", metrics=["accuracy"])
    outcomes = set()
    for _ in range(80):
        values = (
            (0.5 + np.cumsum(rng.choice([-0.01, -3e-5, 0, 0, 3e-5, 0.01], 25))).round(5).tolist()
        )
        options = {"patience": int(rng.integers(0, 5))}
        options["monitor"], options["mode"] = [("val_loss", "min"), ("val_accuracy", "max")][
            rng.integers(2)
        ]
        if name == "EarlyStopping":
            options |= {"restore_best_weights": rng.random() < 0.7}
            options |= {
                "min_delta": rng.choice([0, 0.015]).item(),
                "start_from_epoch": rng.choice([0, 3]),
            }
        else:
            options |= {"factor": 0.5, "min_lr": 1e-4}
        model.optimizer, peer.optimizer.learning_rate = ours.Adam(), 1e-3
        mine = decisions(getattr(ours, name)(**options), model, values, lambda: model.optimizer.lr)
        callback = getattr(keras.callbacks, name)(**options)
        theirs = decisions(callback, peer, values, lambda: peer.optimizer.learning_rate.numpy())
        assert mine == pytest.approx(theirs, rel=1e-5), options
        outcomes.add(tuple(mine))
    assert len(outcomes) > 20
