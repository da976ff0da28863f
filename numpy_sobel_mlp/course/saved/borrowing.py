"""Telling a student's own work from a call to the ready-made piece, or a copy of the library's."""

import ast
import functools
import inspect
import sys
from traceback import walk_stack
from types import FrameType

import numpy as np

from ..evidence import Evidence
from ..exercise import Exercise
from ..source import solution
from ..trial import Trial

FRAMEWORKS = {"torch", "keras", "tensorflow", "jax", "cv2", "sklearn", "skimage", "autograd"}
_FILTERS = """convolve convolve1d convolve2d correlate correlate1d correlate2d fftconvolve
    oaconvolve sepfir2d sobel"""
# What SciPy, or this library, already has for the very thing that an exercise teaches.
READY_MADE = {
    "convolution": _FILTERS,
    "sobel": _FILTERS,
    "conv2d": _FILTERS,
    "correlation": _FILTERS,
    "components": "label connected_components",
    "finite-differences": "approx_fprime approx_derivative derivative jacobian",
    "sigmoid": "expit logistic",
    "loss": "softmax log_softmax logsumexp",
    "batchnorm": "zscore",
    "layernorm": "zscore",
    "maxpool": "maximum_filter",
}


def find_borrowing(exercise: Exercise, cls: type, scope: dict) -> dict[str, str]:
    """Each method of the student's that borrows -> what it borrows.

    `scope` is the globals of their code. Watching the calls, and not reading the source,
    sees through helpers and other names, and ignores code that never runs.
    """
    borrowed: dict[str, str] = {}
    methods, answer = exercise.methods, exercise.answer or exercise.base
    taught = {id(getattr(getattr(answer, method), "__code__", None)) for method in methods}
    ready_made = set(READY_MADE.get(exercise.id, "").split())
    tool_in = functools.cache(lambda names: _tool(names, scope, ready_made))

    def on_call(frame: FrameType, event: str, argument: object) -> None:
        code = frame.f_code
        if id(code) in taught:
            tool = f"the library's {answer.__name__}.{code.co_name}"
        elif frame.f_globals is not scope or not (tool := tool_in(code.co_names)):
            return
        theirs = [f.f_code.co_name for f, _ in walk_stack(frame) if f.f_globals is scope]
        if theirs:  # and not the checker, calling a method that is only inherited
            outermost = [name for name in theirs if name in methods][-1:]
            borrowed.update(dict.fromkeys(outermost or methods, tool))

    before = sys.gettrace()
    for reference in _one_trial_of_each_kind(exercise):
        sys.settrace(on_call)
        try:
            exercise.run(cls, reference.probe, reference)
        finally:
            sys.settrace(before)
    return borrowed


@functools.cache
def _one_trial_of_each_kind(exercise: Exercise) -> list[Trial]:
    """Watched code is slow, so it is not put through the whole check."""
    trials = Evidence(exercise, exercise.base, seed=0).expected.values()
    return [trial for trial in trials if trial.probe.repeat == 0]


def _tool(names: tuple[str, ...], scope: dict, ready_made: set[str]) -> str:
    """The first ready-made thing that a function which uses these names can reach, if any."""
    for name in names:
        thing = scope.get(name)
        if thing is None or inspect.ismodule(thing):  # a function may import for itself
            home, inner = getattr(thing, "__name__", name), set(names)
        else:
            home = "scipy" if isinstance(thing, np.ufunc) else getattr(thing, "__module__", "")
            inner = {getattr(thing, "__name__", name)}
        package = str(home).partition(".")[0]
        if package in FRAMEWORKS:
            return package
        if package in ("scipy", "numpy_sobel_mlp") and inner & ready_made:
            return f"{package}'s {min(inner & ready_made)}"
    return ""


def matches_library(exercise: Exercise, code: str) -> bool:
    """Whether each method is the library's, but for comments, layout and the names of variables."""
    if exercise.recording or exercise.answer:  # no student has these answers
        return False
    return _library_shapes(exercise) <= _shapes(code, exercise)


@functools.cache
def _library_shapes(exercise: Exercise) -> set[str]:
    return _shapes(solution(exercise), exercise)


def _shapes(code: str, exercise: Exercise) -> set[str]:
    classes = [node for node in ast.parse(code).body if isinstance(node, ast.ClassDef)]
    shapes = set()
    for method in (node for cls in classes for node in cls.body):
        if isinstance(method, ast.FunctionDef) and method.name in exercise.methods:
            body = ast.Module(method.body[ast.get_docstring(method) is not None :], [])
            numbers: dict[str, int] = {}
            for node in ast.walk(body):
                if isinstance(node, ast.Name):
                    node.id = str(numbers.setdefault(node.id, len(numbers)))
            shapes.add(method.name + ast.dump(body))
    return shapes
