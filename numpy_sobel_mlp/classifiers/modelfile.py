"""The model file: one .npz with the encoding, the classifier and the class names."""

import io
import json
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ..errors import InputError
from ..features.distortions import Distortion
from ..features.encodings import Encoding
from ..files import PathLike, atomic_write
from ..nn import Array
from ..npz import read_npz, write_npz
from .classifier import Classifier, Record
from .int8 import Int8
from .network import Network
from .svm import SVM
from .templates import Templates

FORMAT = "numpy_sobel_mlp model"
VERSION = 1
KINDS: dict[str, type[Classifier]] = {cls.kind: cls for cls in (Network, SVM, Templates)}
INT8_FROM = 1000  # a smaller array saves too little to be worth rounding


def save_model(model: Classifier, path: PathLike, int8: bool = False) -> None:
    """Write `model` to `path`, whole or not at all.

    A student's classes are saved as their library bases, so the two must give the same
    scores. An `int8` file is a quarter of the size, and for that leaves out the
    fingerprints of the training images.
    """
    content = to_bytes(model)
    probe = _probe()
    if not np.allclose(from_bytes(content).scores(probe), model.scores(probe), 1e-3, 1e-3):
        raise InputError(
            "this model cannot be saved: with the library's classes in place of yours, it "
            "gives other scores. Run check() on each of your classes."
        )
    with atomic_write(path) as file:
        file.write(to_bytes(model, int8=True) if int8 else content)


def load_model(path: PathLike) -> Classifier:
    """Read a model file, or the model.npz in a run's folder."""
    path = Path(path).expanduser()
    if path.is_dir():
        path /= "model.npz"
    if not path.is_file():
        raise InputError(f"there is no model file {path}. The train command makes one.")
    with open(path, "rb") as file:
        return _read(file, str(path))


def to_bytes(model: Classifier, int8: bool = False, record: bool = True) -> bytes:
    settings, learnt = model.state()
    header = {
        "format": FORMAT,
        "version": VERSION,
        "kind": model.kind,
        "encoding": model.encoding.name,
        "classes": model.classes,
        "settings": settings,
    }
    arrays = {"mean": model.encoding.mean}
    for name, array in learnt.items():
        if int8 and array.ndim == 2 and array.size >= INT8_FROM:
            array, arrays[f"scales/{name}"] = Int8().quantise(array)
        arrays[f"learnt/{name}"] = array
    if record and model.record:
        facts = dict(vars(model.record))
        arrays["tested"], seen = np.packbits(facts.pop("tested")), facts.pop("seen")
        if seen is not None and not int8:
            arrays["seen"] = seen
        header["record"] = facts
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    file = io.BytesIO()
    write_npz(file, arrays, compress=int8)  # float32 weights hardly compress
    return file.getvalue()


def from_bytes(content: bytes) -> Classifier:
    return _read(io.BytesIO(content), "the model")


def _read(file: BinaryIO, name: str) -> Classifier:
    arrays = read_npz(file, name)
    try:
        header = json.loads(arrays["header"].tobytes())
        ours = header["format"] == FORMAT and header["version"] >= 1
    except (KeyError, ValueError, TypeError, RecursionError):
        ours = False
    if not ours:
        raise InputError(f"{name} is not a numpy_sobel_mlp model. The train command makes one.")
    if header["version"] > VERSION:
        raise InputError(f"{name} comes from a newer numpy_sobel_mlp. Upgrade the package.")
    try:
        with np.errstate(all="ignore"):
            return _build(header, arrays)
    except InputError as error:
        raise InputError(f"{name}: {error} A newer numpy_sobel_mlp may read it.") from None
    except (LookupError, ValueError, TypeError, AttributeError, ArithmeticError) as error:
        raise InputError(f"{name} is damaged: its parts do not fit. Train it again.") from error


def _build(header: dict, arrays: dict[str, Array]) -> Classifier:
    classes = header["classes"]
    if not isinstance(classes, list) or not all(isinstance(name, str) for name in classes):
        raise TypeError(classes)
    model = KINDS[header["kind"]](Encoding(header["encoding"]), classes)
    model.encoding.mean = arrays["mean"].astype(np.float32, casting="same_kind")
    learnt = {}
    for key, array in arrays.items():
        folder, _, name = key.partition("/")
        if folder == "learnt":
            learnt[name] = array * arrays[f"scales/{name}"] if array.dtype == np.int8 else array
    model.restore(header["settings"], learnt)
    if "record" in header:
        tested = np.unpackbits(arrays["tested"]).astype(bool)
        model.record = Record(**header["record"], tested=tested, seen=arrays.get("seen"))
    trial = model.score_features(model.encoding(_probe()[:2]))
    whole = all(np.isfinite(array).all() for array in (trial, *learnt.values()))
    if not whole or trial.shape != (2, len(classes)) or trial.dtype.kind != "f":
        raise ValueError(trial)
    return model


def _probe() -> Array:
    """Sixteen scribbles on which to try a model."""
    ring = np.abs(np.hypot(*np.ogrid[-14:14, -14:14]) - 7) < 1.5
    scribbles = Distortion(stretch=0.3, elastic=2)(np.stack([ring] * 16), np.random.default_rng(0))
    return (scribbles * 255).astype(np.uint8)
