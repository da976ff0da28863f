"""How long before anything happens."""

from numpy_sobel_mlp.__main__ import COMMANDS

from .harness import Row, command, python


def rows():
    ours = python("-c", "from numpy_sobel_mlp import Dense, fit, train_recipe", repeats=5)
    peers = {name: python("-c", f"import {name}", repeats=3) for name in ("keras", "torch")}
    yield Row("import, ready to train", "", ours, peers)
    for name in COMMANDS:
        yield Row(f"`{name} --help`", "", command(name, "--help", repeats=3))
    yield Row("`lessons --no-open`", "", command("lessons", "--no-open", repeats=3))
