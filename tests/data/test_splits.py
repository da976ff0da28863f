import numpy as np
import pytest

from numpy_sobel_mlp import Dataset, InputError
from numpy_sobel_mlp.data import split_dataset
from numpy_sobel_mlp.data.splits import fingerprints

MNIST_COUNTS = [6903, 7877, 6990, 7141, 6824, 6313, 6876, 7293, 6825, 6958]


def sorted_by_class(counts, **options):
    labels = np.repeat(np.arange(len(counts)), counts)
    return Dataset(np.empty((0, 28, 28)), labels, list(map(str, range(len(counts)))), **options)


@pytest.mark.parametrize(
    ("counts", "sizes"),
    [(MNIST_COUNTS, [50_400, 5_600, 14_000]), ([5600] * 26, [104_832, 11_648, 29_120])],
)
def test_sizes_are_the_papers_table_2_and_stratified(counts, sizes):
    data = sorted_by_class(counts)
    split = split_dataset(data)
    assert list(map(len, split)) == sizes
    for rows in split:
        fair = np.array(counts) * len(rows) / len(data)
        assert np.abs(np.bincount(data.labels[rows]) - fair).max() < 1.5


def test_every_image_is_in_one_part_and_every_class_in_all(rng):
    for _ in range(100):
        data = sorted_by_class(rng.choice([3, 4, 7, 50, 400], rng.integers(2, 9)))
        split = split_dataset(data)
        assert sorted(np.concatenate(split)) == list(range(len(data)))
        assert all(len(set(data.labels[rows])) == len(data.classes) for rows in split)


def test_the_official_test_set_is_the_test_file(sample):
    data = Dataset(sample.images, sample.labels, sample.classes, official_test=1000)
    split = split_dataset(data, "official")
    assert (len(split.train), len(split.validation)) == (4500, 500)
    assert split.test.tolist() == list(range(5000, 6000))


@pytest.mark.parametrize(
    ("counts", "kind", "words"),
    [
        ([9], "paper", "one class"),
        ([9, 2], "paper", "'1' has only 2"),
        ([9, 9], "official", "no off"),
    ],
)
def test_data_that_cannot_be_split(counts, kind, words):
    with pytest.raises(InputError, match=words):
        split_dataset(sorted_by_class(counts), kind)


def test_a_fingerprint_changes_with_any_pixel(sample):
    images = np.repeat(sample.images[:1], 785, axis=0)
    images.reshape(785, 784)[np.arange(784), np.arange(784)] ^= 128
    prints = fingerprints(images)
    assert len(set(prints)) == 785
    assert prints[-1] == fingerprints(sample.images[:5])[0]
