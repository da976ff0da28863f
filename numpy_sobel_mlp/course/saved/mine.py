"""`my_pieces`: the classes that a student has got right, from their saved notebooks."""

import contextlib
import io
import os
from collections.abc import Iterable
from pathlib import Path

from ...errors import InputError
from ...files import PathLike
from ..handout import UPDATES
from ..registry import EXERCISES
from .attempts import Attempt, find_attempts
from .cells import SUFFIXES, read_cells
from .judge import Verdict, exercise_of, judge


class MyPieces(list[type]):
    """The passing classes, for `train_recipe(pieces=...)`. It prints as a table of who wrote what.

    `sources` says where each of them was found, and `missing` why an exercise has none. Both
    are by the name of the library's class. `unread` says why a file could not be read.
    """

    def __init__(self) -> None:
        super().__init__()
        self.sources: dict[str, str] = {}
        self.missing: dict[str, str] = {}
        self.unread: dict[str, str] = {}

    def __repr__(self) -> str:
        lines = [f"{len(self)} of the pieces {'is' if len(self) == 1 else 'are'} yours."]
        lines += [f"  ✓ {name:20} {where}" for name, where in self.sources.items()]
        lines += [f"  ○ {name:20} {why}" for name, why in self.missing.items()]
        lines += [f"Could not read {name}: {why}" for name, why in self.unread.items()]
        if self.missing:
            lines.append("Only saved work is read: save a notebook, then run this again.")
        return "\n".join(lines)


def my_pieces(where: PathLike | Iterable[PathLike] = ".") -> MyPieces:
    """Your classes that pass `check`, from the notebooks and .py files in a folder or a list.

    Only a class, and the imports, helpers and constants that it names, are run.
    """
    pieces, attempts = MyPieces(), []
    for path in _files(where):
        try:
            with open(path, "rb") as file:
                attempts += find_attempts(path.name, read_cells(path.name, file))
        except (InputError, OSError) as error:
            pieces.unread[path.name] = str(error)
    for exercise in EXERCISES.values():
        name = exercise.base.__name__
        tried: list[tuple[Verdict, Attempt]] = []
        for attempt in dict.fromkeys(a for a in attempts if exercise_of(a) is exercise):
            with contextlib.redirect_stdout(io.StringIO()):
                verdict, cls = judge(attempt, exercise)
            if cls and verdict.passed:
                pieces.append(cls)
                pieces.sources[name] = f"{attempt.name}, from {attempt.where}"
                break
            tried.append((verdict, attempt))
        else:
            if tried:
                pieces.missing[name] = _why(*max(tried, key=lambda pair: pair[0].rank))
            elif not exercise.recording:  # nobody need hear of a stretch that they never began
                pieces.missing[name] = "not found"
    return pieces


def _files(where: PathLike | Iterable[PathLike]) -> list[Path]:
    """The newest first, as its attempt is the one to use if two pass."""
    files = []
    for place in [where] if isinstance(where, str | os.PathLike) else where:
        path = Path(place).expanduser()
        if not path.exists():
            raise InputError(f"{path} does not exist. Name the folder that your notebooks are in.")
        inside = [*path.glob("[!.]*"), *path.glob(f"{UPDATES}/[!.]*")] if path.is_dir() else [path]
        files += [file for file in inside if file.suffix.lower() in SUFFIXES and file.is_file()]
    return sorted(files, key=lambda file: (-file.stat().st_mtime, file))


def _why(verdict: Verdict, attempt: Attempt) -> str:
    if verdict.mistake == "not-started":
        return f"not {'finished' if verdict.credit else 'started'} ({attempt.where})"
    return f"does not pass{f': {verdict.mistake}' if verdict.mistake else ''} ({attempt.where})"
