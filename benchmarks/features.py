"""Sobel and the encodings, beside OpenCV."""

import numpy as np

from numpy_sobel_mlp import Encoding, Sobel

from .harness import Row, call, timed
from .inputs import digits


def ours(name, n):
    images = digits(n)[0]
    encode = Sobel().forward if name == "Sobel" else Encoding(name)
    return timed(lambda: encode(images), 15, warm=n < 100_000)


def opencv(name, n):
    """OpenCV takes one image at a time."""
    import cv2

    def edges(image):
        return cv2.Sobel(image, cv2.CV_32F, 1, 0), cv2.Sobel(image, cv2.CV_32F, 0, 1)

    def stretched(maps):
        return [cv2.normalize(plane, None, 0, 1, cv2.NORM_MINMAX) for plane in maps]

    one = {
        "Sobel": edges,
        "signed": lambda image: stretched(edges(image)),
        "magnitude": lambda image: stretched([cv2.magnitude(*edges(image))]),
        "orientation": lambda image: stretched(cv2.cartToPolar(*edges(image))),
    }[name]
    images = digits(n)[0]

    def encode():
        result = np.empty((n, *np.shape(one(images[0]))), np.float32)
        for row, image in zip(result, images, strict=True):
            for plane, values in zip(row, one(image), strict=True):
                plane[...] = values

    return timed(encode, 15, warm=n < 100_000)


def rows():
    for name in ("Sobel", "signed", "magnitude", "orientation", "directions"):
        for n in (1000, 700_000) if name in ("signed", "directions") else (1000, 70_000):
            peers = {} if name == "directions" else {"OpenCV": call(opencv, name, n)}
            title = "Sobel layer" if name == "Sobel" else f"{name} encoding"
            yield Row(title, f"{n:,} images", call(ours, name, n), peers)
