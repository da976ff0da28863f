"""What a student reads in a report, above all when the mistake has no name."""

import runpy
import subprocess
import sys

import numpy as np
import pytest

from numpy_sobel_mlp import BatchNorm, Dense, Layer, ReLU, SoftmaxCrossEntropy, check
from numpy_sobel_mlp.course import assert_passes, solution


def student(exercise, *edits):
    scope = {"np": np}
    exec(solution(exercise, "Mine", *edits), scope)
    return scope["Mine"]


def said(cls):
    return " ".join(str(check(cls)).split())


CONSTANT_STATISTICS = {" - dbeta / n - self.x_hat * (dgamma / n)": ""}


def test_the_report_says_what_is_right_and_gives_hints_in_turn():
    report = check(student(BatchNorm, CONSTANT_STATISTICS))
    assert report.headline == (
        "Mine: forward is right. backward: dgamma and dbeta are right, dx is not."
    )
    assert str(report).endswith("Next hint (1 of 3): report.hint()")
    hints = [report.hint() for _ in range(4)]
    assert [hint[:11] for hint in hints] == [f"Hint {n} of 3" for n in (1, 2, 3, 3)]
    assert repr(hints[0]) == hints[0]


def test_pytest_users_get_the_same_words():
    wrong = student(BatchNorm, CONSTANT_STATISTICS)
    with pytest.raises(AssertionError) as failure:
        assert_passes(wrong)
    assert str(failure.value) == str(check(wrong))
    assert_passes(student(BatchNorm))


def test_forward_alone_is_judged():
    class Half(Dense):
        def forward(self, x, training):
            return x.dot(self.params["W"]) + self.params["b"]

    report = check(Half)
    assert report.headline == "Half: forward is right. backward is not started."
    assert (report.passed, report.mistake) == (False, "not-started")


@pytest.mark.parametrize("body", ["pass", "...", '"""Later."""', '"""Later."""; pass', "return"])
def test_an_empty_body_is_not_started(body):
    assert check(student("sgd", {"param -= self.lr * grad": body})).mistake == "not-started"


def test_each_part_earns_its_credit_apart():
    assert check(student(Dense, {'["W"].T': '["W"]'})).parts == {
        "y": "right",
        "dW": "right",
        "db": "right",
        "dx": "wrong",
    }
    parts = check(student(BatchNorm, {"x - self.buffers": "x + self.buffers"})).parts
    assert [part for part in parts if parts[part] != "right"] == ["test-time y"]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"self.x.T @ dy": "3 * self.x.T @ dy"}, "dW is the expected one times 3"),
        ({"self.x.T @ dy": "-self.x.T @ dy"}, "the wrong sign"),
        ({"axis=0": "axis=0, keepdims=True"}, "shape (1, 5), and should have (5,). The numbers"),
        ({'+ self.params["b"]': '+ self.params["b"] + 2'}, "plus 2, in every entry"),
        ({"return dy @": "dy = dy * (np.arange(len(dy)) != 2)[:, None]\nreturn dy @"}, "in row 2."),
        ({"dy.sum(axis=0)": "dy.sum(axis=0) / 0"}, "NaN or infinity"),
        ({'self.grads["b"] = dy.sum(axis=0)': ""}, "never set"),
        ({"self.x = x": "", "self.x.T": "x.T"}, "`self.` is missing"),
        ({'self.params["b"]': "self.b"}, 'write `self.params["b"]`'),
        ({"x, training": "x"}, "same arguments as the stub"),
        ({"self.x = x": "raise SystemExit(3)"}, "raised SystemExit"),
        ({"self.x = x": "return self.forward(x, training)"}, "raised RecursionError"),
        ({"return x @": "return {}, x @"}, "a tuple, not an array"),
    ],
)
def test_a_mistake_with_no_name_is_still_localised(edit, words):
    cls = student(Dense, edit)
    assert check(cls).mistake is None and not check(cls).passed
    assert words in said(cls)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("max(0, x)", "`np.maximum`"),
        ("x if x > 0 else 0", "`np.where("),
        ("(x + (x ^ 2) ** 0.5) / 2", "a power is `x**2`"),
        ("(x + math.fabs(x)) / 2", "one number at a time"),
    ],
)
def test_python_where_numpy_is_needed(line, words, tmp_path):
    source = "import math\nfrom numpy_sobel_mlp import ReLU\nclass Mine(ReLU):\n"
    (tmp_path / "mine.py").write_text(f"{source} def forward(self, x, training): return {line}")
    assert words in said(runpy.run_path(str(tmp_path / "mine.py"))["Mine"])


def test_an_exception_shows_the_line_and_its_shapes():
    class Clumsy(Dense):
        def forward(self, x, training):
            return np.hstack([x, self.params["W"]])

    assert 'return np.hstack([x, self.params["W"]])' in said(Clumsy)
    assert 'x is (4, 6), self.params["W"] is (6, 5)' in said(Clumsy)


def test_slips_in_setting_up_get_a_plain_sentence():
    class NoSuper(student(ReLU)):
        def __init__(self):
            self.active = None

    class Unknown(Layer):
        pass

    assert "super().__init__" in said(NoSuper) and not check(NoSuper).passed
    assert "no brackets: check(Mine)" in said(student(ReLU)())
    assert "gradcheck" in said(Unknown) and not check(Unknown).passed
    assert "takes a class" in said(None)


class Unindented(ReLU):
    def forward(self, x, training):
        return np.maximum(x, 0)


def backward(self, dy):
    return dy


class MerelyUnfinished(ReLU):
    def forward(self, x, training):
        return np.maximum(x, 0)


def test_a_stray_function_is_blamed_only_on_the_class_that_it_follows():
    assert check(Unindented).mistake == "misplaced-method"
    assert check(MerelyUnfinished).mistake == "not-started"


def test_two_mistakes_in_one_output_are_both_explained():
    cls = student(SoftmaxCrossEntropy, {"float(-": "float(", ".mean())": ".sum())"})
    assert check(cls).mistake == "loss/sum-not-mean"
    assert "wrong sign" in said(cls)


def test_a_clipped_log_passes_with_a_note():
    edit = {"log_softmax(logits)": "np.log(np.exp(log_softmax(logits)) + 1e-12)"}
    report = check(student(SoftmaxCrossEntropy, edit))
    assert report.passed and "caps the loss" in report.notes[0]


def test_an_alias_of_a_parameter_stays_live():
    class Aliased(Dense):
        def __init__(self, n_in, n_out, rng):
            super().__init__(n_in, n_out, rng)
            self.W, self.b, self.dW = self.params["W"], self.params["b"], self.grads["W"]

        def forward(self, x, training):
            self.seen = x
            return x @ self.W + self.b

        def backward(self, dy):
            self.dW[...], self.grads["b"] = self.seen.T @ dy, dy.sum(0)
            return (dy @ self.W.T).tolist()

    assert check(Aliased).passed


def test_a_students_print_is_heard_once(capsys):
    check(student(ReLU, {"return dy": "print('hello')\nreturn dy"}))
    assert capsys.readouterr().out.count("hello") == 2  # the first trial's two batches


def test_the_notebook_form_has_a_picture_and_keeps_text_as_text():
    assert "<img" in check(student(BatchNorm, CONSTANT_STATISTICS))._repr_html_()
    page = check(student(ReLU, {"self.active = x > 0": "raise ValueError('<b>x')"}))._repr_html_()
    assert "&lt;b&gt;x" in page and "<img" not in page


def test_checking_loads_neither_matplotlib_nor_scipy():
    code = (
        "import sys, numpy_sobel_mlp as n; str(n.check(n.Dense));"
        "assert not {'matplotlib', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
