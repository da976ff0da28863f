"""Reading an .npz file that may be damaged or foreign. Nothing is ever unpickled."""

import math
import zipfile
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

from .errors import InputError
from .files import PathLike
from .nn import Array

MAX_BYTES = 8 << 30  # all the arrays together, unpacked
MAX_PACKING = 1040  # deflate cannot shrink anything by more than this factor


def read_npz(file: BinaryIO, name: PathLike) -> dict[str, Array]:
    """Every array in the file. A header that claims more than the file holds allocates nothing."""
    room = min(MAX_BYTES, file.seek(0, 2) * MAX_PACKING)
    arrays = {}
    try:
        with zipfile.ZipFile(file) as archive:
            for member in archive.infolist():
                with archive.open(member) as stream:
                    old = npy.read_magic(stream) == (1, 0)
                    read_header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
                    shape, _, dtype = read_header(stream)
                    if dtype.hasobject:
                        raise InputError(
                            f"{name} holds pickled Python objects, which are unsafe to open. "
                            "Save plain arrays of numbers or text instead."
                        )
                    size = math.prod(shape) * max(dtype.itemsize, 1)
                    room -= size
                    if not 0 <= size <= member.file_size or room < 0:
                        raise InputError(
                            f"{name} claims more data than it holds, or more than the limit of "
                            f"{MAX_BYTES >> 30} GB. Was the download cut short?"
                        )
                    stream.seek(0)
                    arrays[member.filename.removesuffix(".npy")] = npy.read_array(stream)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib and NumPy's header parser each have several kinds
        raise InputError(
            f"{name} is damaged, or is not an .npz file. Copy or download it again."
        ) from error
    return arrays


def write_npz(file: BinaryIO, arrays: dict[str, Array], compress: bool) -> None:
    save = np.savez_compressed if compress else np.savez
    save(file, **arrays)  # type: ignore[arg-type]
