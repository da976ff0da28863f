"""The SVM beside scikit-learn's, and template matching beside OpenCV's."""

import tempfile
import time
from pathlib import Path

import numpy as np

from numpy_sobel_mlp import Encoding
from numpy_sobel_mlp.classifiers.svm import SVM
from numpy_sobel_mlp.classifiers.templates import Templates

from .harness import Row, call, timed
from .inputs import digits

DIGITS = list("0123456789")


def svm(library, n, folder):
    """Fit on the first n of MNIST's training images, and predict its 10,000 test images."""
    images, labels = digits(70_000)
    x = Encoding("pixels")(images[:n])
    if library == "ours":
        model, test = SVM(Encoding("pixels"), DIGITS), images[60_000:]
    else:
        from sklearn.svm import SVC

        model, test = SVC(cache_size=1000), Encoding("pixels")(images[60_000:])
    started = time.perf_counter()
    model.fit(x, labels[:n])
    fitted = time.perf_counter()
    predicted = model.predict(test)
    seconds = time.perf_counter() - started
    np.save(Path(folder, library), predicted)
    return seconds, f"fit {fitted - started:.1f} s, {(predicted == labels[60_000:]).mean():.2%}"


def templates(library, n):
    images, labels = digits(max(n, 1000))
    model = Templates(Encoding("pixels"), DIGITS)
    model.fit(model.encoding(images[:1000]), labels[:1000])
    if library == "ours":
        return timed(lambda: model.predict(images[:n]))
    import cv2

    means = model.templates.reshape(10, 28, 28)

    def match():
        for image in images[:n] / np.float32(255):
            np.argmax([cv2.matchTemplate(image, mean, cv2.TM_CCOEFF_NORMED) for mean in means])

    return timed(match, 1, warm=n <= 1000)


def rows():
    for n in (10_000, 60_000):
        with tempfile.TemporaryDirectory() as folder:
            ours, peer = (call(svm, library, n, folder) for library in ("ours", "peer"))
            same = np.equal(*(np.load(path) for path in Path(folder).iterdir())).mean()
        ours.note += f", {same:.2%} the same answers"
        yield Row("SVM, fit and predict", f"{n:,} + 10,000 images", ours, {"scikit-learn": peer})
    for n in (1000, 10_000):
        peers = {"OpenCV": call(templates, "opencv", n)}
        yield Row("templates, predict", f"{n:,} images", call(templates, "ours", n), peers)
