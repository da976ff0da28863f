"""Times each contender in a fresh process, so that none inherits another's threads or memory.

A contender is a function of one of the benchmark modules. It prepares its input, and returns
`timed(work)`: the seconds that the work took. It may return `(seconds, note)` instead.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).parents[1]


@dataclass
class Result:
    seconds: float
    megabytes: float | None  # the process's peak; unknown on Windows
    note: str = ""


@dataclass
class Row:
    feature: str
    size: str
    ours: Result
    peers: dict[str, Result] = field(default_factory=dict)

    def __str__(self) -> str:
        def show(result: Result) -> str:
            seconds = result.seconds
            took = f"{seconds:.3g} s" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"
            memory = f"{result.megabytes:,.0f} MB" if result.megabytes else ""
            return ", ".join(filter(None, [took, memory, result.note]))

        peers = "; ".join(f"{name}: {show(result)}" for name, result in self.peers.items())
        fastest = min((result.seconds for result in self.peers.values()), default=0)
        ratio = f"{fastest / self.ours.seconds:.2f}" if fastest else ""
        return f"| {self.feature} | {self.size} | {show(self.ours)} | {peers} | {ratio} |"


HEADER = "| feature | input | ours | peers | fastest peer's time / ours |\n" + "| --- " * 5 + "|"


def timed(work: Callable[[], object], repeats: int = 3, warm: bool = True) -> float:
    """The median seconds of `work`, after one run to warm up. Repeats stop after five seconds."""
    seconds = []
    while len(seconds) < repeats + warm and sum(seconds[warm:]) < 5:
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds[warm:])


def python(*arguments: object, env: dict[str, str] | None = None, repeats: int = 1) -> Result:
    """Time a whole Python command, in an empty folder. The note is its last line of output."""
    runs = [_run([sys.executable, *map(str, arguments)], env or {}) for _ in range(repeats)]
    return sorted(runs, key=lambda result: result.seconds)[repeats // 2]


def command(name: str, *arguments: object, repeats: int = 1) -> Result:
    """Time one of our commands, from start to exit."""
    result = python("-m", f"numpy_sobel_mlp.{name}", *arguments, repeats=repeats)
    return Result(result.seconds, result.megabytes)


def call(
    contender: Callable, *arguments: object, env: dict[str, str] | None = None, whole: bool = False
) -> Result:
    """What a contender reports; or, if `whole`, its process's time from start to exit."""
    module, name = contender.__module__, contender.__name__
    code = f"import json, {module}; print(json.dumps({module}.{name}(*{arguments!r})))"
    result = python("-c", code, env=env)
    reported = json.loads(result.note)
    seconds, note = reported if isinstance(reported, list) else (reported, "")
    return Result(result.seconds if whole else seconds, result.megabytes, note)


def _run(arguments: Sequence[str], env: dict[str, str]) -> Result:
    env = os.environ | {"PYTHONPATH": str(ROOT)} | env
    if "NUMPY_SOBEL_MLP_DATA" in env:
        env["NUMPY_SOBEL_MLP_DATA"] = os.path.abspath(env["NUMPY_SOBEL_MLP_DATA"])
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as errors:
        started, megabytes = time.perf_counter(), None
        with subprocess.Popen(
            arguments, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as process:
            output = process.stdout.read()
            if hasattr(os, "wait4"):
                _, status, usage = os.wait4(process.pid, 0)
                process.returncode = os.waitstatus_to_exitcode(status)
                megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        seconds = time.perf_counter() - started
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(f"{arguments} failed:\n{errors.read()[-2000:]}")
    return Result(seconds, megabytes, (output.splitlines() or [""])[-1])
