import numpy as np
import pytest
from scipy import ndimage

from numpy_sobel_mlp import Distortion, Encoding
from numpy_sobel_mlp.classifiers.network_recipe import Distorted
from numpy_sobel_mlp.features.distortions import thicken
from numpy_sobel_mlp.features.moments import Straighten
from numpy_sobel_mlp.features.warp import GRID, Warp


def test_warp_is_scipys_bilinear_interpolation(rng):
    images, points = rng.random((3, 28, 28)), rng.uniform(-17, 17, (3, 2, 784))
    for image, (x, y), result in zip(images, points, Warp(points).forward(images), strict=True):
        expected = ndimage.map_coordinates(
            image, [y + 13.5, x + 13.5], order=1, mode="grid-constant"
        )
        np.testing.assert_allclose(result.ravel(), expected, atol=1e-12)


def test_warps_backward_is_its_transpose(rng):
    warp = Warp(rng.uniform(-17, 17, (3, 2, 784)))
    x, dy = rng.random((2, 3, 28, 28))
    assert (warp.forward(x) * dy).sum() == pytest.approx((x * warp.backward(dy)).sum())


def test_straightened_ink_is_centred_upright_and_of_one_size(rng):
    x, y = GRID
    for _ in range(20):
        (cx, cy), slant, size = rng.uniform(-2, 2, 2), rng.uniform(-0.5, 0.5), rng.uniform(2.5, 3)
        blob = np.exp(-((x - cx - slant * (y - cy)) ** 2 + (y - cy) ** 2) / (2 * size**2))
        ink = Straighten(spread=4).forward(blob.reshape(1, 28, 28)).ravel()
        np.testing.assert_allclose(np.average(GRID, 1, ink), 0, atol=0.05)
        np.testing.assert_allclose(np.cov(GRID, aweights=ink, ddof=0), 16 * np.eye(2), atol=0.8)


def test_thickening_by_a_pixel_is_grey_morphology(rng):
    x, cross = rng.random((2, 28, 28)), ndimage.generate_binary_structure(2, 1)
    grown, shrunk = thicken(x, np.array([1.0, -1.0]))
    np.testing.assert_allclose(grown, ndimage.grey_dilation(x[0], footprint=cross), atol=1e-12)
    np.testing.assert_allclose(shrunk, ndimage.grey_erosion(x[1], footprint=cross), atol=1e-12)


@pytest.mark.parametrize("kind", ["shift", "elastic"])
def test_pixels_move_as_far_as_asked(kind, rng):
    assert (Distortion(**{kind: 0.7}).grid(2000, rng) - GRID).std() == pytest.approx(0.7, rel=0.05)


@pytest.mark.parametrize("name", ["signed", "directions"])
def test_distortion_varies_features_and_leaves_no_trace(name, sample, rng):
    encoding, images = Encoding(name), sample.images[:5]
    plain = encoding(images)
    np.testing.assert_allclose(encoding(images, Distortion(), rng), plain, atol=1e-4)
    assert np.abs(encoding(images, Distortion(rotation=10, thickness=0.3), rng) - plain).max() > 0.1
    np.testing.assert_array_equal(encoding(images), plain)


def test_each_epoch_sees_new_distortions(sample, rng):
    examples = Distorted(sample.images[:6], Encoding("two-views"), Distortion(shift=1), rng)
    first, second = (
        np.concatenate([examples[rows] for rows in ([0, 1, 2, 3], [4, 5])]) for _ in "ab"
    )
    assert (np.abs(first - second).max(axis=1) > 0.1).all()
