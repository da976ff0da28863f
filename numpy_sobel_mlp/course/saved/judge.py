"""Running one attempt, and deciding which of its parts are the student's own and right."""

import ast
import hashlib
import linecache
import re
from dataclasses import dataclass, field

import numpy as np

from ...nn import Layer
from ..checker import check
from ..evidence import NOT_STARTED, RIGHT
from ..exercise import Exercise
from ..registry import EXERCISES
from ..unwritten import is_inherited
from .attempts import LEFT_OUT, Attempt
from .borrowing import find_borrowing, matches_library

BORROWED = "borrowed"


@dataclass
class Verdict:
    """Plain data, so that it can leave a worker process and be kept as JSON."""

    parts: dict[str, str] = field(default_factory=dict)  # as in a Report, or BORROWED
    mistake: str | None = None
    diagnosis: str = ""
    explanation: str = ""  # of the mistake alone: the same for everybody who makes it
    review: str = ""  # why no mark can be given without a person's look
    matches_library: bool = False

    @property
    def credit(self) -> float:
        """From 0 to 1. Every part counts alike."""
        return list(self.parts.values()).count(RIGHT) / max(len(self.parts), 1)

    @property
    def passed(self) -> bool:
        return self.credit == 1 and not self.review

    @property
    def rank(self) -> tuple[bool, bool, float, bool]:
        """Of several attempts, the highest counts. One under review might beat any that fails."""
        return self.passed, bool(self.review), self.credit, self.mistake != "not-started"


def exercise_of(attempt: Attempt) -> Exercise | None:
    """The exercise whose class the attempt inherits from or, failing that, is named after."""
    by_name = {exercise.base.__name__: exercise for exercise in EXERCISES.values()}
    names = [*attempt.ancestors, attempt.name]
    return next((by_name[name] for name in names if name in by_name), None)


def judge(attempt: Attempt, exercise: Exercise) -> tuple[Verdict, type | None]:
    """The verdict on an attempt, and its class. This runs the student's code, with no limit."""
    if attempt.error:
        why = "Python cannot read the class."
        return Verdict({}, "syntax-error", f"{why} {attempt.error}", why), None
    scope, errors = _run(attempt.code)
    cls = scope.get(attempt.name)
    trouble = "".join(f"\n\nLine {n} raised {type(e).__name__}: {e}" for n, e in errors.items())
    if not isinstance(cls, type) or cls.__module__ != scope["__name__"]:
        review = _may_work_elsewhere(attempt, trouble, trouble)
        return Verdict({}, None, f"The class could not be defined.{trouble}", review=review), None

    report = check(cls, exercise)
    borrowed = find_borrowing(exercise, cls, scope) if RIGHT in report.parts.values() else {}
    report.hints_given = len(report.hints)  # hints are for the notebook, so offer none
    verdict = Verdict(dict(report.parts), report.mistake, str(report), report.explanation)
    if not report.passed:
        verdict.diagnosis += trouble
        verdict.review = _may_work_elsewhere(attempt, report.details, trouble)
    for part, method in exercise.parts.items():
        if method in borrowed:
            verdict.parts[part] = BORROWED
        elif (borrowed or not report.passed) and is_inherited(exercise, cls, method):
            verdict.parts[part] = NOT_STARTED  # an optional method counts once the rest is right
    if borrowed:
        calls = " ".join(f"`{method}` calls {tool}." for method, tool in borrowed.items())
        words = f"{calls} That is the piece to write yourself, so it earns nothing."
        verdict.diagnosis = words if report.passed else f"{words}\n\n{verdict.diagnosis}"
        verdict.mistake = BORROWED
        verdict.explanation = "The answer calls a ready-made version of the piece being taught."
    verdict.matches_library = report.passed and matches_library(exercise, attempt.code)
    return verdict, cls


def _may_work_elsewhere(attempt: Attempt, failure: str, trouble: str) -> str:
    """What the student's own notebook may have had, and this run lacked."""
    lacks_name = "NameError" in failure and "`self" not in failure  # else check saw the real slip
    if module := re.search("No module named .*", failure + trouble * lacks_name):
        return f"it needs a module that is not here ({module[0]})"
    if lacks_name and LEFT_OUT in attempt.code:
        return "it needs a variable from a cell that is not run"
    return ""


def _run(code: str) -> tuple[dict, dict[int, BaseException]]:
    """The variables that `code` leaves, and the error of each line that could not be run."""
    name = f"<answer {hashlib.sha256(code.encode()).hexdigest()[:12]}>"
    linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
    # The cell of imports may have been deleted while the student's kernel still knew them.
    scope: dict = {exercise.base.__name__: exercise.base for exercise in EXERCISES.values()}
    scope |= {"np": np, "Layer": Layer, "__name__": "__main__"}
    waiting = ast.parse(code).body
    errors: dict[int, BaseException] = {}
    for _ in range(3):  # if cells were moved, a statement may need one that comes after it
        for node in waiting:
            errors.pop(node.lineno, None)
            try:
                exec(compile(ast.Module([node], []), name, "exec"), scope)
            except (Exception, SystemExit) as error:
                errors[node.lineno] = error
        waiting = [node for node in waiting if isinstance(errors.get(node.lineno), NameError)]
    return scope, errors
