"""Building with a student's classes in place of the library's."""

from collections.abc import Iterable
from typing import TypeVar

from .errors import InputError

T = TypeVar("T")


class Pieces:
    """With `use = Pieces([MyDense])`, `use(Dense)` is MyDense and `use(ReLU)` is ReLU."""

    def __init__(self, classes: Iterable[type] = ()) -> None:
        self.classes = list(classes)
        self.used: list[type] = []
        for cls in self.classes:
            if not isinstance(cls, type):
                name = type(cls).__name__
                raise InputError(f"pieces are classes: pass {name}, not {name}(...).")

    def __call__(self, base: type[T]) -> type[T]:
        for cls in reversed(self.classes):
            if issubclass(cls, base):
                if cls not in self.used:
                    self.used.append(cls)
                return cls
        return base


LIBRARY = Pieces()
