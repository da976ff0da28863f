"""Writing files so that nothing is ever lost or left half written."""

import contextlib
import errno
import itertools
import os
import re
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from .errors import InputError

PathLike = str | os.PathLike[str]
DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EPERM, errno.EROFS)
STALE = 30  # seconds. A draft that has not grown for so long was left by a killed process


@contextlib.contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A binary file that takes the name `path` only once it is whole."""
    path = Path(path)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        with open(draft, "w+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError as error:
        if error.errno in DISK_FAULTS and error.filename in (None, str(draft)):
            error.filename = str(path)  # the name that the user knows
        raise
    finally:
        with contextlib.suppress(OSError):
            draft.unlink(missing_ok=True)
            _clear_dead_drafts(path)


def _clear_dead_drafts(path: Path) -> None:
    start = f".{path.name}."
    for name in os.listdir(path.parent):
        if name.startswith(start) and re.fullmatch(r"[0-9a-f]{8}\.part", name[len(start) :]):
            with contextlib.suppress(OSError):
                if time.time() - path.with_name(name).stat().st_mtime > STALE:
                    path.with_name(name).unlink()


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text, all of it or none."""
    with atomic_write(path) as file:
        file.write(text.encode("utf-8", "replace"))


@contextlib.contextmanager
def output_folder(
    out: PathLike | None, label: str, results: list[str], overwrite: bool = False
) -> Iterator[Path]:
    """A folder that is known to take the files `results`, before the work starts.

    Without `out` it is the first free one of runs/LABEL-1, runs/LABEL-2 and so on.
    If it was made here and the work leaves nothing in it, it is removed again.
    """
    folder = Path("runs" if out is None else out).expanduser()
    made_here = out is None or not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if out is None:
            folder = _numbered_folder(folder, label)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        reason = "it is a file" if folder.is_file() else error.strerror
        raise InputError(
            f"cannot write to the folder {folder} ({reason}). Name another with --out."
        ) from None
    taken = [name for name in results if (folder / name).exists()]
    if taken and not overwrite:
        raise InputError(
            f"{folder} already holds {taken[0]}. Name another folder, or add --overwrite."
        )
    try:
        yield folder
    finally:
        if made_here and not any(folder.iterdir()):
            folder.rmdir()


def _numbered_folder(parent: Path, label: str) -> Path:
    for number in itertools.count(1):
        folder = parent / f"{label}-{number}"
        with contextlib.suppress(FileExistsError):
            folder.mkdir()  # of two runs that start together, only one succeeds
            break
    return folder
