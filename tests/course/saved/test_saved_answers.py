import io
import json
import random

import pytest

from numpy_sobel_mlp import InputError, my_pieces, train_recipe
from numpy_sobel_mlp.course import EXERCISES, find_the_bug, solution, stub
from numpy_sobel_mlp.course.saved.attempts import find_attempts
from numpy_sobel_mlp.course.saved.cells import Cell, read_cells
from numpy_sobel_mlp.course.saved.judge import exercise_of, judge

IMPORTS = "import numpy as np\nfrom numpy_sobel_mlp import Dense, ReLU, Sigmoid, Sobel, check"
RELU = """class Mine(ReLU):
    def forward(self, x, training):
        self.gate = opens(x)
        return np.where(self.gate, x, 0)

    def backward(self, dy):
        return np.where(self.gate, dy, 0)"""
OPENS, SHUTS = "def opens(x):\n    return x > LEVEL", "def opens(x):\n    return x < LEVEL"
CELLS = [IMPORTS, "LEVEL = 0", OPENS, RELU]
SIGMOID = """class S(Sigmoid):
    def forward(self, x, training):
        {}
        return self.y

    def backward(self, dy):
        return self.y * (1 - self.y) * dy"""


def attempts(*cells):
    return find_attempts("a.ipynb", [Cell("code", text) for text in cells])


def best(*cells):
    verdicts = [judge(attempt, exercise_of(attempt))[0] for attempt in attempts(*cells)]
    return max(verdicts, key=lambda verdict: verdict.rank)


def save(path, *cells):
    cells = [{"cell_type": "code", "source": text.splitlines(True)} for text in cells]
    path.write_text(json.dumps({"cells": cells}), encoding="utf-8")


def test_cell_order_and_clutter_change_nothing():
    clutter = [
        "%matplotlib inline\n!ls\nnp.dot?",
        "def broken(:\n    pass",
        "while True:\n    pass",
        "name = input()",
        "import sys\nsys.exit()",
        "run = train_recipe('paper')",
        "%%bash\necho 'hi",
        "(" * 5000,
        "x = " + "1 + " * 20000 + "1",
    ]
    for seed in range(10):
        cells = CELLS + clutter
        random.Random(seed).shuffle(cells)
        assert best(*cells).credit == 1
        [attempt] = attempts(*cells)
        assert sorted(attempt.code.split("\n\n")) == sorted(
            "\n\n".join([*IMPORTS.split("\n"), *CELLS[1:]]).split("\n\n")
        )


@pytest.mark.parametrize(
    "cells",
    [
        [*CELLS, SHUTS],  # the helper is spoilt further down
        [IMPORTS, "LEVEL = 0", SHUTS, RELU, OPENS],  # or mended there
        [*CELLS, RELU.replace("dy, 0", "dy, 1")],  # a worse attempt comes last
        ["%%time\n" + "\n".join(CELLS) + "\ncheck(Mine)"],
        ["\n".join(CELLS) + "\nprint('oops'\n"],
        ["T = [5]", "for i in range(1):\n    T[i] = 0", "LEVEL = T[0]; fit()", OPENS, RELU],
        ["LEVEL = 2", "LEVEL -= 2", OPENS, RELU],
        ["import numpy_sobel_mlp as n\nB = n.ReLU", *CELLS[1:3], RELU.replace("(ReLU)", "(B)")],
        ["from numpy_sobel_mlp.nn import ReLU as B", *CELLS[1:3], RELU.replace("(ReLU)", "(B)")],
        [*CELLS[:3], RELU.replace("Mine", "ReLU")],
        [*CELLS[:3], "if True:\n    " + RELU.replace("\n", "\n    ")],
        [
            *CELLS[:3],
            RELU.split("\n\n")[0],
            "class Mine(Mine):\n" + RELU.split("\n\n")[1],
        ],
        [
            *CELLS[:3],
            RELU.split("\n\n")[0],
            "x = 1\ndef back(self, dy):\n    return dy * self.gate\nMine.backward = back",
        ],
        ["try:\n    import numpy as np\nexcept ImportError:\n    np = None", *CELLS[1:]],
    ],
)
def test_an_answer_is_found_however_it_is_laid_out(cells):
    assert best(*cells).credit == 1


def test_a_repeated_import_makes_no_second_attempt():
    assert len(attempts(*CELLS, IMPORTS, "x = 1")) == 1


def test_a_file_that_would_take_too_long_to_cut_up_is_refused():
    with pytest.raises(InputError, match="too much other code"):
        attempts(f"x = '{'a' * 200_000}'", *["class A(Dense):\n    k = x"] * 20)
    with pytest.raises(InputError, match="over 200 classes"):
        attempts(*[RELU] * 201)


def test_training_is_never_run_even_if_the_class_names_its_result():
    cells = ["def go():\n    return fit(1)", "LEVEL = go()", OPENS, RELU]
    assert "def go" not in attempts(*cells)[0].code
    assert best(*cells).review == "it needs a variable from a cell that is not run"
    forgets_self = RELU.replace("self.gate", "gate")
    assert best(*CELLS[:3], "gate = fit()", forgets_self).rank == (False, False, 0.5, True)
    assert "ReLU.forward" not in attempts(*CELLS, "ReLU.forward = None")[0].code


@pytest.mark.parametrize(
    "imports, line, credit",
    [
        ("", "self.y = 1 / (1 + np.exp(-x))", 1),
        ("import scipy.special", "self.y = 1 / (1 + np.exp(-x))", 1),
        ("from scipy.special import exp2", "self.y = 1 / (1 + exp2(-x / np.log(2)))", 1),
        ("def expit(x):\n    return 1 / (1 + np.exp(-x))", "self.y = expit(x)", 1),
        ("", "self.y = super().forward(x, training)", 0.5),
        ("def f(x):\n    return Sigmoid().forward(x, True)", "self.y = f(x)", 0.5),
        ("from scipy.special import expit as f", "self.y = f(x)", 0.5),
        ("import scipy.special\nimport scipy.linalg", "self.y = scipy.special.expit(x)", 0.5),
        ("from scipy.stats import logistic", "self.y = logistic.cdf(x)", 0.5),
        ("", "from scipy.special import expit; self.y = expit(x)", 0.5),
    ],
)
def test_a_borrowed_method_earns_nothing(imports, line, credit):
    verdict = best(imports, SIGMOID.format(line))
    assert verdict.credit == credit
    assert verdict.parts["dx"] == "right"
    assert verdict.mistake == (None if credit == 1 else "borrowed")


@pytest.mark.parametrize("id", [e.id for e in EXERCISES.values() if not e.recording])
def test_stubs_and_delegation_earn_nothing_and_a_copy_is_flagged(id):
    exercise = EXERCISES[id]
    header = f"class Mine({exercise.base.__name__}):\n"
    handing_on = [
        f"    def {name}(self, *a):\n        return super().{name}(*a)\n"
        for name in exercise.methods
    ]
    for code in (stub(exercise), header + "    pass", header + "".join(handing_on)):
        assert best(code).credit == 0
    assert best(header + handing_on[-1]).credit == 0
    copy = best(solution(exercise))
    assert copy.matches_library
    assert copy.credit == (0.5 if id == "loss" else 1)  # its forward imports our log_softmax


def test_own_wording_is_not_flagged_and_renaming_is():
    assert not best(*CELLS).matches_library
    assert best(solution(EXERCISES["batchnorm"]).replace("centred", "c")).matches_library


def test_what_cannot_run_says_why():
    assert best(RELU.replace("(self, dy):", "(self, dy)")).mistake == "syntax-error"
    assert "no_such_module" in best("from no_such_module import opens", RELU).review
    outdented = RELU.replace("    def backward", "def backward")
    assert best(*CELLS[:3], outdented).mistake == "misplaced-method"


def test_my_pieces_trains_and_says_whose_they_are(tmp_path):
    save(tmp_path / "04_relu.ipynb", *CELLS, stub(EXERCISES["sigmoid"]), "train_recipe()")
    save(tmp_path / "03_dense.ipynb", solution(EXERCISES["dense"], "Suspect"), find_the_bug("a"))
    (tmp_path / "adam.py").write_text(solution(EXERCISES["adam"]))
    (tmp_path / "cut.ipynb").write_text('{"cells": [')
    mine = my_pieces(tmp_path)
    assert mine.sources == {
        "ReLU": "Mine, from 04_relu.ipynb, cell 4",
        "Adam": "MyAdam, from adam.py",
    }
    assert mine.missing["Sigmoid"] == "not started (04_relu.ipynb, cell 5)"
    assert mine.missing["Dense"] == "not found"
    assert "Could not read cut.ipynb" in str(mine)
    assert len(my_pieces([tmp_path / "adam.py"])) == 1
    run = train_recipe("pixels", pieces=mine, epochs=1, hidden=(16,), verbose=False)
    assert sorted(run.metrics["pieces"]) == ["Mine", "MyAdam"]


@pytest.mark.parametrize(
    "data", [b"", b"[]", b'{"cells": 3}', b'{"cells": [{}]}', b"[" * 10**5, "x".encode("utf-16")]
)
def test_what_is_no_notebook_is_refused(data):
    with pytest.raises(InputError):
        read_cells("a.ipynb", io.BytesIO(data))


def test_windows_text_reads_the_same():
    data = b"\xef\xbb\xbf" + "\n".join(CELLS).replace("\n", "\r\n").encode() + b" # caf\xe9"
    [cell] = read_cells("a.py", io.BytesIO(data))
    assert best(cell.text).credit == 1
