"""The catalogue agrees with itself, and with the library's source as it is today."""

import pytest

from numpy_sobel_mlp.course import EXERCISES, check, solution, stub
from numpy_sobel_mlp.course.source import edited_class

PUBLIC = [exercise for exercise in EXERCISES.values() if not exercise.recording]
VARIANTS = [
    pytest.param(exercise, mistake.id, variant, id=f"{exercise.id}:{mistake.id}:{i}")
    for exercise in PUBLIC
    for mistake in exercise.mistakes
    for i, variant in enumerate(mistake.variants)
]


def defined(source, **scope):
    exec(source, scope)
    return scope[next(name for name in reversed(scope) if name.startswith("My"))]


@pytest.mark.parametrize(("exercise", "mistake", "variant"), VARIANTS)
def test_each_variant_gets_its_own_name(exercise, mistake, variant):
    cls = variant if isinstance(variant, type) else edited_class(exercise, variant)
    for seed in (0, 1):
        report = check(cls, seed=seed)
        assert not report.passed
        assert report.mistake == mistake, report


@pytest.mark.parametrize("exercise", PUBLIC, ids=lambda exercise: exercise.id)
def test_the_library_and_its_source_as_a_students_class_pass(exercise):
    assert check(exercise.base).passed
    assert check(defined(solution(exercise))).passed
    assert len(exercise.mistakes) >= 3


@pytest.mark.parametrize("exercise", EXERCISES.values(), ids=lambda exercise: exercise.id)
def test_a_stub_and_a_bare_subclass_are_not_started(exercise):
    from_stub = defined(stub(exercise), **{exercise.base.__name__: exercise.base})
    for cls in (from_stub, type("Bare", (exercise.base,), {})):
        report = check(cls)
        assert report.mistake == "not-started"
        assert set(report.parts.values()) == {"not started"}
