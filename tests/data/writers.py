"""Writing the formats that the package reads, without its help."""

import gzip
import struct

import numpy as np


def idx_bytes(array, zipped=False):
    header = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
    content = header + np.asarray(array, np.uint8).tobytes()
    return gzip.compress(content) if zipped else content


def write_idx(folder, stem, images, labels, zipped=False, joint="-"):
    for kind, array in (("images", images), ("labels", labels)):
        name = f"{stem}-{kind}{joint}idx{array.ndim}-ubyte" + ".gz" * zipped
        (folder / name).write_bytes(idx_bytes(array, zipped))
