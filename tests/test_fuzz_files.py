"""Damaged files give an InputError or a usable result, and nothing else.

For a long run: python tests/test_fuzz_files.py idx|csv|model SECONDS
"""

import gzip
import io
import itertools
import json
import random
import struct
import sys
import tempfile
import time
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pytest

from numpy_sobel_mlp import Dataset, InputError, load_dataset, load_model, train_recipe
from numpy_sobel_mlp.analysis.evaluation import fair_images
from numpy_sobel_mlp.classifiers.modelfile import to_bytes

SAMPLE = load_dataset("sample")
TOKENS = [
    b"\0",
    b"\xff" * 4,
    b"9" * 12,
    b"-1",
    b"nan",
    b",",
    b";",
    b'"',
    b"\n",
    b"\x7f\xff\xff\xff",
]
VALUES = [None, True, -1, 0, 0.5, 1e300, 10**30, "", "svm", "Dense", [], [[]], {}, {"type": 1}]


def scramble(content, r):
    content = bytearray(content)
    for _ in range(r.randint(1, 3)):
        at = r.randrange(min(len(content), r.choice([16, 128, 10**9])) + 1)
        new = r.choice([r.randbytes(1), r.choice(TOKENS), b""])
        content[at : at + r.choice([len(new), len(new), 0, 1, 10**9])] = new
    return bytes(content)


def scramble_json(value, r):
    if isinstance(value, dict | list) and value and r.random() < 0.85:
        key = r.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if r.random() < 0.15:
            del value[key]
        else:
            value[key] = scramble_json(value[key], r)
        return value
    return r.choice(VALUES)


def idx(folder, r):
    files = {
        "train-images-idx3-ubyte": struct.pack(">4I", 2051, 3, 28, 28)
        + SAMPLE.images[:3].tobytes(),
        "train-labels-idx1-ubyte": struct.pack(">2I", 2049, 3) + bytes([1, 2, 3]),
    }
    name = r.choice(list(files))
    before, after = r.choice([(bytes, bytes), (gzip.compress, bytes), (bytes, gzip.compress)])
    files[name] = after(scramble(before(files[name]), r))
    for name, content in files.items():
        (folder / name).write_bytes(content)
    data = load_dataset(folder)
    assert data.images.shape == (len(data.labels), 28, 28)


def csv(folder, r):
    rows = np.c_[SAMPLE.labels[:3], SAMPLE.images[:3].reshape(3, -1)].tolist()
    rows = [["label", *(f"p{i}" for i in range(784))]] * r.randint(0, 1) + rows
    content = "\n".join(",".join(map(str, row)) for row in rows).encode()
    (folder / "d.csv").write_bytes(scramble(content, r))
    data = load_dataset(folder / "d.csv")
    assert data.images.shape == (len(data.labels), 28, 28)


TINY = Dataset(SAMPLE.images[:40], np.arange(40) % 3, list("abc"))
RECIPES = {
    "directions": {"epochs": 1, "hidden": (4,), "dropout": (0.1,)},
    "svm": {},
    "templates": {},
}
MODELS = [
    to_bytes(train_recipe(name, TINY, verbose=False, **settings).model, int8)
    for name, settings in RECIPES.items()
    for int8 in (False, True)
]


def model(folder, r):
    """Most changes are made inside the archive, so that its checksums don't catch them."""
    content, level = r.choice(MODELS), r.randrange(4)
    if level == 0:
        content = scramble(content, r)
    elif level == 1:
        source, packed = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
        victim = r.choice(source.namelist())
        with zipfile.ZipFile(packed, "w") as archive:
            for name in source.namelist():
                member = source.read(name)
                archive.writestr(name, scramble(member, r) if name == victim else member)
        content = packed.getvalue()
    else:
        arrays, packed = dict(np.load(io.BytesIO(content))), io.BytesIO()
        if level == 2:
            header = scramble_json(json.loads(arrays["header"].tobytes()), r)
            arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
        else:
            name = r.choice(list(arrays))
            old = np.atleast_1d(arrays[name])
            kind = r.choice(["i1", "f8", "U2", "c8", "?"])
            shapes = [old[:0], old[:1], old[:2], old.T, old[None], old.ravel(), old.flat[0]]
            arrays[name] = r.choice([*shapes, old.astype(kind)])
        np.savez(packed, **arrays)
        content = packed.getvalue()
    (folder / "m.npz").write_bytes(content)
    loaded = load_model(folder / "m.npz")
    assert loaded.scores(SAMPLE.images[:3]).shape == (3, len(loaded.classes))
    fair_images(loaded, Dataset(SAMPLE.images[:50], np.zeros(50, int), loaded.classes[:1]))


def fuzz(target, seeds):
    """How many inputs were read, and how many refused."""
    outcomes = [0, 0]
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for seed in seeds:
            try:
                target(Path(folder), random.Random(seed))
                outcomes[0] += 1
            except InputError:
                outcomes[1] += 1
            except Exception as error:
                raise AssertionError(f"seed {seed}") from error
    return outcomes


@pytest.mark.parametrize("target", [idx, csv, model])
def test_only_clear_errors_come_out(target):
    read, refused = fuzz(target, range(300))
    assert read > 5 and refused > 100


def test_an_array_that_claims_to_be_huge_is_refused_unread(tmp_path):
    header = {"descr": "<f4", "fortran_order": False, "shape": (10**9,)}
    with zipfile.ZipFile(tmp_path / "m.npz", "w") as archive, archive.open("a.npy", "w") as file:
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(InputError, match="claims more data than it holds"):
        load_model(tmp_path / "m.npz")


if __name__ == "__main__":
    end = time.monotonic() + float(sys.argv[2])
    seeds = itertools.takewhile(lambda _: time.monotonic() < end, itertools.count())
    print("{:,} read, {:,} refused".format(*fuzz(globals()[sys.argv[1]], seeds)))
