"""Make every one-place change to the exercises' answers, and see what `check` says of each.

python tests/course/mutation.py        the counts
python tests/course/mutation.py --all  and each mutant that passed or got a name
"""

import ast
import copy
import re
import sys
from collections import Counter
from typing import NamedTuple

import numpy as np

from numpy_sobel_mlp.course import EXERCISES, check, solution

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.And: [ast.Or],
    ast.Gt: [ast.Lt, ast.GtE],
    ast.GtE: [ast.Lt, ast.Gt],
    ast.Lt: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.IsNot: [ast.Is],
}
NAMES = [
    ("sum", "mean"),
    ("min", "max"),
    ("minimum", "maximum"),
    ("argmax", "argmin"),
    ("beta1", "beta2"),
    ("momentum", "eps"),
    ("factor", "min_lr"),
    ("x_hat", "std"),
    ("exp", "log"),
]
KEYS = {"mean": "var", "var": "mean", "gamma": "beta", "beta": "gamma", "W": "b", "b": "W"}
KEYS["reflect"] = "edge"


class Mutant(NamedTuple):
    exercise: str
    change: str
    source: str


def altered(node, **fields):
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def alternatives(node, variables):
    """Swap an operator, an axis, a constant or a variable, or drop a term."""
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        yield from (altered(node, op=op()) for op in OPERATORS.get(type(node.op), []))
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right)
    elif isinstance(node, ast.BoolOp):
        yield from node.values
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.Compare):
        yield from (altered(node, ops=[op()]) for op in OPERATORS.get(type(node.ops[0]), []))
    elif isinstance(node, ast.Constant):
        if isinstance(node.value, bool):
            yield ast.Constant(not node.value)
        elif isinstance(node.value, int | float):
            yield from (ast.Constant(node.value + 1), ast.Constant(node.value - 1))
        elif node.value in KEYS:
            yield ast.Constant(KEYS[node.value])
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in variables:
        yield from (altered(node, id=name) for name in sorted(variables - {node.id}))
    elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
        if node.attr == "T":
            yield node.value
        for pair in NAMES:
            if node.attr in pair:
                yield altered(node, attr=pair[1 - pair.index(node.attr)])
    elif isinstance(node, ast.Call) and len(node.args) == 1:
        yield from (only for only in node.args if not isinstance(only, ast.Starred))
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr):
        yield ast.Pass()
    if isinstance(node, ast.AugAssign):
        yield ast.Assign([node.target], node.value, lineno=0)


def places(node):
    """Each node below `node`, with a function that puts another in its place."""
    for field, value in ast.iter_fields(node):
        children = value if isinstance(value, list) else [value]
        for i, child in enumerate(children):
            if isinstance(child, ast.AST) and not isinstance(child, ast.arguments):
                store, key = (value, i) if isinstance(value, list) else (vars(node), field)
                yield child, lambda new, store=store, key=key: store.__setitem__(key, new)
                yield from places(child)


def mutants(exercise):
    tree = ast.parse(solution(exercise, "Mutant"))
    original = ast.unparse(tree)
    seen = {original}
    for method in tree.body[-1].body:
        defined = {argument.arg: 0 for argument in method.args.args[1:]}
        for node in ast.walk(method):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                defined[node.id] = min(node.lineno, defined.get(node.id, node.lineno))
        for node, put in list(places(method)):
            variables = {name for name, at in defined.items() if at < getattr(node, "lineno", 0)}
            for other in alternatives(node, variables):
                put(other)
                source = ast.unparse(tree)
                put(node)
                if source not in seen:
                    seen.add(source)
                    lines = zip(original.splitlines(), source.splitlines(), strict=True)
                    old, new = next((a.strip(), b.strip()) for a, b in lines if a != b)
                    yield Mutant(exercise.id, f"no {old}" if new == "pass" else new, source)


def verdicts(exercise):
    """Each mutant, with "passed", "endless", a mistake's id, or "unnamed"."""
    for mutant in mutants(exercise):
        if np.__version__ < "2" and re.match(r"(\w+)\[\1\b", mutant.change):
            continue  # there, `a[a] = 1` writes outside the array
        turns = iter(range(50_000))  # when these run out, a `while` raises StopIteration
        scope = {"turns": turns}
        exec(mutant.source.replace("while ", "while next(turns) >= 0 and "), scope)
        report = check(scope["Mutant"], exercise)
        verdict = "passed" if report.passed else report.mistake or "unnamed"
        yield mutant, "endless" if next(turns, None) is None else verdict


if __name__ == "__main__":
    counts = Counter()
    chosen = [word for word in sys.argv[1:] if word != "--all"]
    for exercise in EXERCISES.values():
        if not exercise.recording and exercise.id in (chosen or EXERCISES):
            for mutant, verdict in verdicts(exercise):
                counts[verdict if verdict in ("passed", "endless", "unnamed") else "named"] += 1
                if "--all" in sys.argv and verdict not in ("unnamed", "endless"):
                    print(mutant.exercise, verdict, mutant.change, sep="\t", flush=True)
    print(f"{counts.total()} mutants: {dict(counts)}", file=sys.stderr)
