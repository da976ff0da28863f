"""Every exercise by its id: the course's, and those that an instructor loads."""

import importlib.util
import sys
from pathlib import Path

from ..errors import InputError
from .exercise import Exercise
from .exercises import COURSE

EXERCISES: dict[str, Exercise] = {exercise.id: exercise for exercise in COURSE}


def exercise_for(what: type | str | Exercise) -> Exercise | None:
    """The exercise with this id, or the one that this class answers."""
    if isinstance(what, Exercise):
        return what
    if isinstance(what, str):
        return EXERCISES.get(what)
    by_base = {exercise.base: exercise for exercise in EXERCISES.values()}
    # Students don't have the instructor's file, so its classes are known by name as well.
    ours = {exercise.base for exercise in COURSE}
    by_name = {base.__name__: e for base, e in by_base.items() if base not in ours}
    for ancestor in what.__mro__:
        if found := by_base.get(ancestor) or by_name.get(ancestor.__name__):
            return found
    return None


def require(what: type | str | Exercise) -> Exercise:
    found = exercise_for(what)
    if found is None:
        raise InputError(f"{what!r} is no exercise. Choose from {', '.join(EXERCISES)}.")
    return found


def load_exercises(path: str | Path) -> list[Exercise]:
    """Run an instructor's Python file, and register each Exercise that it names.

    One with the id of an exercise that is already there takes its place.
    """
    path = Path(path)
    spec = importlib.util.spec_from_file_location(f"_exercises_{path.stem}", path)
    if not (path.is_file() and spec and spec.loader):
        raise InputError(f"{path} is not a Python file. Give the path of the exercise's .py file.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    found = {value.id: value for value in vars(module).values() if isinstance(value, Exercise)}
    if not found:
        raise InputError(f"{path} names no exercise. Add one, as in TANH = layer_exercise(...).")
    EXERCISES.update(found)
    return list(found.values())
