"""Copying the lessons into a student's own folder, without ever touching their work."""

import hashlib
import json
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import write_text

Notebook = dict[str, Any]

STAMP = "numpy_sobel_mlp"  # the key, in a copy's metadata, of the digest that it was born with
NO_URL = 'COURSE_URL = ""'  # in each lesson's Colab cell
UPDATES = "updated"  # the subfolder for new editions of lessons that the student has worked on


def lessons_folder() -> Path:
    """Where the originals are: inside an installed package, or beside the package in a clone."""
    package = Path(__file__).resolve().parents[1]
    return package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "lessons"


def read_lessons() -> dict[str, Notebook]:
    """The originals in order, by file name."""
    paths = sorted(lessons_folder().glob("[0-9][0-9]_*.ipynb"))
    if not paths:
        raise InputError(f"there are no lessons in {lessons_folder()}. Install the package again.")
    return {path.name: json.loads(path.read_bytes()) for path in paths}


def write_notebook(path: Path, notebook: Notebook) -> None:
    write_text(path, json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n")


def text_of(cell: dict[str, Any]) -> str:
    return "".join(cell["source"])


def refuse_originals(folder: Path) -> None:
    if folder.resolve() == lessons_folder():
        raise InputError(
            f"{folder} holds the course's originals. Name another, such as my_lessons."
        )


def hand_out(folder: Path, course_url: str = "") -> dict[str, str]:
    """Copy the lessons into `folder`, and say what became of each.

    A lesson is "copied" if it was missing, "replaced" if it was an older edition and was
    never touched, and otherwise "kept". If the kept one is an older edition, the new one
    goes "beside" it, into the subfolder UPDATES.
    """
    refuse_originals(folder)
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder for the lessons.")
    outcomes = {}
    for name, notebook in read_lessons().items():
        edition = _digest(notebook)
        for cell in notebook["cells"] if course_url else []:
            text = text_of(cell).replace(NO_URL, f"COURSE_URL = {course_url!a}")
            cell["source"] = text.splitlines(keepends=True)
        notebook["metadata"][STAMP] = {"edition": edition, "cells": _digest(notebook)}
        outcomes[name] = _place(notebook, folder / name, bool(course_url))
    return outcomes


def _place(notebook: Notebook, path: Path, new_url: bool) -> str:
    """Write `notebook` to `path`, unless that could lose something."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_notebook(path, notebook)
        return "copied"
    try:
        theirs = json.loads(path.read_bytes())
        stamp = theirs["metadata"][STAMP]
        untouched = stamp["cells"] == _digest(theirs)
        current = stamp["edition"] == notebook["metadata"][STAMP]["edition"]
    except (ValueError, LookupError, TypeError, AttributeError):  # damaged, or not our copy
        untouched = current = False
    if untouched and (new_url or not current):
        write_notebook(path, notebook)
        return "replaced"
    if current:
        return "kept"
    _place(notebook, path.parent / UPDATES / path.name, new_url)
    return "beside"


def _digest(notebook: Notebook) -> str:
    """Changes if a cell is edited or gains an output, but not if the file is merely saved."""
    cells = [(c["cell_type"], text_of(c), c.get("outputs", [])) for c in notebook["cells"]]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()
