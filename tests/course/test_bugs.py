"""Find-the-bug exercises, and what a bug costs."""

import pytest

from numpy_sobel_mlp import Dense, InputError, Int8, check
from numpy_sobel_mlp.course import EXERCISES, bug_cost, find_the_bug, solution


def defined(source, name="Suspect"):
    scope = {}
    exec(source, scope)
    return scope[name]


def test_a_name_always_gets_the_same_bug():
    assert find_the_bug("Ada Lovelace") == find_the_bug("  ada   LOVELACE ")
    planted = [check(defined(find_the_bug(who))).mistake for who in ("Ada", "Émile", 7)]
    assert planted == ["ignores-upstream", "relu/wrong-side", "gradients-accumulate"]


@pytest.mark.parametrize("exercise", [e for e in EXERCISES.values() if not e.recording], ids=repr)
def test_each_planted_bug_runs_alone_is_named_and_is_not_given_away(exercise):
    sources = {find_the_bug(seed, exercise) for seed in range(12)}
    assert len(sources) > 1
    for source in sources:
        mistake = check(defined(source)).mistake
        assert mistake in [m.id for m in exercise.mistakes]
        assert "#" not in source and '"""' not in source and mistake not in source


def test_a_private_answer_cannot_be_had_as_a_bug():
    with pytest.raises(InputError, match="no mistakes to plant"):
        find_the_bug("Ada", "layernorm")


@pytest.mark.slow
def test_a_bug_costs_accuracy_and_right_code_does_not():
    def cost(*edits):
        return bug_cost(defined(solution("relu", "Suspect", *edits)), epochs=2)

    right, wrong = cost(), cost({"dy * self.active": "dy * (dy > 0)"})
    assert right.yours["val_accuracy"] == right.right["val_accuracy"]
    assert wrong.yours["val_accuracy"][-1] < wrong.right["val_accuracy"][-1] - 0.2
    assert "<img" in wrong._repr_html_()


@pytest.mark.slow
def test_a_crash_or_an_unused_class_is_reported():
    broken = defined(solution(Dense, "Suspect", {"self.x.T": "self.x"}))
    assert "training stopped: ValueError" in str(bug_cost(broken, epochs=1))
    with pytest.raises(InputError, match="has no Int8"):
        bug_cost(Int8, epochs=1)
