"""The `directions` recipe, beside the usual small convolutional network in Keras."""

import time

import numpy as np

from numpy_sobel_mlp import load_dataset, train_recipe
from numpy_sobel_mlp.data import split_dataset

from .harness import Row, call, command, timed
from .inputs import digits


def keras_convnet():
    """32 and 64 filters, 15 epochs of batches of 128: the settings of Keras's MNIST example."""
    import keras
    from keras import layers

    data = load_dataset("mnist")
    x, y = data.images[..., None] / np.float32(255), data.labels
    rows = split_dataset(data, "official")
    started = time.perf_counter()
    stack = [keras.Input((28, 28, 1))]
    for filters in (32, 64):
        stack += [layers.Conv2D(filters, 3, activation="relu"), layers.MaxPooling2D()]
    stack += [layers.Flatten(), layers.Dropout(0.5), layers.Dense(10, "softmax")]
    model = keras.Sequential(stack)
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(x[rows.train], y[rows.train], 128, 15, verbose=0)
    seconds = time.perf_counter() - started
    accuracy = (model.predict(x[rows.test], 512, verbose=0).argmax(1) == y[rows.test]).mean()
    return seconds, f"{accuracy:.2%}"


def directions():
    run = train_recipe("directions", "mnist", split="official", verbose=False)
    return run.metrics["training_seconds"], f"{run.test_accuracy:.2%}"


def predict(n):
    model, images = train_recipe("directions", verbose=False).model, digits(n)[0]
    return timed(lambda: model.predict(images), 1000 if n == 1 else 3)


def rows():
    # On a CPU, Keras trains this network faster on PyTorch than on TensorFlow or JAX.
    peers = {"Keras convnet (PyTorch)": call(keras_convnet, env={"KERAS_BACKEND": "torch"})}
    yield Row("directions, encode and train", "MNIST", call(directions), peers)
    for n in (1, 10_000):
        yield Row("directions, predict", f"{n:,} from pixels", call(predict, n))
    for recipe, repeats in (("directions", 7), ("best", 1)):
        arguments = "--data", "mnist", "--split", "official", "--recipe", recipe
        yield Row(
            f"`train --recipe {recipe}`", "MNIST", command("train", *arguments, repeats=repeats)
        )
    yield Row("`compare`", "the sample", command("compare"))
