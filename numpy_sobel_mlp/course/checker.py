"""`check`: is this class right, and if not, which mistake is in it?"""

import inspect

import numpy as np

from . import general
from .diagnosis import diagnose
from .evidence import BLOCKED, NOT_STARTED, RIGHT, WRONG, Evidence
from .exercise import Exercise
from .localise import localise
from .mistake import Case, Mistake
from .registry import exercise_for
from .report import Report
from .unwritten import is_empty, is_inherited, is_stub, misplaced


def check(cls: type, exercise: Exercise | str | None = None, *, seed: int = 0) -> Report:
    """Put a student's subclass through its exercise. A bug in it never raises here.

    The exercise is the one whose class `cls` inherits from, unless it is given. `seed`
    picks the random numbers.
    """
    if not isinstance(cls, type):
        name = type(cls).__name__
        if inspect.isroutine(cls) or exercise_for(type(cls)) is None:
            return Report(name, details="check takes a class, as in check(MyDense).")
        return Report(name, details=f"Pass the class itself, with no brackets: check({name}).")
    found = exercise_for(cls if exercise is None else exercise)
    if found is None:
        advice = (
            "It is not a subclass of any exercise's class: begin as in `class MyDense(Dense):`. "
            "For a layer of your own design, use gradcheck(layer, x)."
        )
        missing = f"There is no exercise called {exercise!r}."
        return Report(cls.__name__, details=advice if exercise is None else missing)
    with np.errstate(all="ignore"):
        return _report(Evidence(found, cls, seed))


def assert_passes(cls: type, exercise: Exercise | str | None = None, *, seed: int = 0) -> None:
    """For pytest: fail with the words of the report."""
    __tracebackhide__ = True
    report = check(cls, exercise, seed=seed)
    if not report.passed:
        raise AssertionError(str(report))


def _report(evidence: Evidence) -> Report:
    exercise, cls = evidence.exercise, evidence.cls
    unwritten = _unwritten(evidence)
    parts = {
        part: NOT_STARTED if method in unwritten else evidence.verdict(part)
        for part, method in exercise.parts.items()
    }
    report = Report(cls.__name__, exercise.id, parts, dict(exercise.parts))
    report.notes = list(dict.fromkeys(n for t in evidence.trials.values() for n in t.notes))
    failed = [out for out in evidence.failures if parts[out.part] not in (RIGHT, NOT_STARTED)]
    stray = [t.crash for t in evidence.trials.values() if t.crash]
    stray = [crash for crash in stray if crash.method not in unwritten]
    astray = [where for method in unwritten if (where := misplaced(exercise, cls, method))]
    found = diagnose(evidence, failed)
    if not found and "forward" in unwritten:
        failed, stray = [], []  # backward needs what their own forward will keep for it
        report.parts = {part: BLOCKED if v == WRONG else v for part, v in parts.items()}
    if failed:
        output, mistakes = found or (failed[0], [])
        _explain(report, mistakes)
        _show(report, evidence.failures[output], evidence)
    if astray and not report.mistake:
        _explain(report, [general.MISPLACED_METHOD])
        report.details, report.arrays = astray[0], None
    elif stray and not failed:  # in __init__, or in another method that is no exercise
        report.parts = {part: BLOCKED if v == RIGHT else v for part, v in parts.items()}
        report.details = stray[0].describe(cls)
    elif unwritten and not failed:
        _explain(report, [general.NOT_STARTED])
        report.explanation = f"Next is `{unwritten[0]}`. {report.explanation}"
    return report


def _unwritten(evidence: Evidence) -> list[str]:
    exercise, cls = evidence.exercise, evidence.cls
    inherited = [method for method in exercise.methods if is_inherited(exercise, cls, method)]
    if inherited != exercise.methods:
        inherited = [
            method
            for method in inherited
            if method not in exercise.optional or misplaced(exercise, cls, method)
        ]
    raising = [
        trial.crash.method
        for trial in evidence.trials.values()
        if trial.crash and isinstance(trial.crash.error, NotImplementedError)
    ]
    # A method that raises in only some trials has been begun, and keeps the credit for that.
    begun = {exercise.parts[out.part] for t in evidence.trials.values() for out in t.outputs}
    return [
        method
        for method in exercise.methods
        if method in inherited
        or is_stub(cls, method)
        or (method in raising and method not in begun)
        or (is_empty(cls, method) and method not in exercise.optional)
    ]


def _explain(report: Report, mistakes: list[Mistake]) -> None:
    if mistakes:
        report.mistake, report.hints = mistakes[0].id, mistakes[0].hints
        report.explanation = " There is a second mistake too. ".join(
            mistake.explanation for mistake in mistakes
        )


def _show(report: Report, cases: list[Case], evidence: Evidence) -> None:
    case = cases[0]
    report.details = localise(case, evidence.cls, evidence.exercise.tolerance)
    got, expected = case.got, case.expected
    if isinstance(got, np.ndarray) and isinstance(expected, np.ndarray):
        report.arrays = (
            (case.output.name, expected.copy(), got) if expected.size > 1 and got.size else None
        )
