"""The catalogue agrees with itself, and with the library's source as it is today."""

import itertools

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


@pytest.mark.slow
@pytest.mark.parametrize("id", ["dense", "loss", "batchnorm", "dropout", "adam", "sobel"])
def test_of_two_mistakes_at_once_no_third_is_named(id):
    exercise, named = EXERCISES[id], []
    for pair in itertools.combinations([m for m in exercise.mistakes if m.variants], 2):
        first, second = (mistake.variants[0] for mistake in pair)
        try:
            cls = edited_class(exercise, first, second)
        except LookupError:  # both rewrite the same text
            continue
        mistake = check(cls).mistake
        ids = {pair[0].id, pair[1].id}
        if ids == {"batchnorm/no-mean-path", "batchnorm/no-variance-path"}:
            ids = {"batchnorm/constant-statistics"}
        assert mistake in {None, *ids}, ids
        named.append(mistake is not None)
    assert sum(named) >= 0.95 * len(named)
