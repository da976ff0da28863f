"""No mutant passes, or gets a name, unless that has been read and found true.

After changing an answer or a mistake, read the difference that this makes, and keep it:

    python tests/course/mutation.py --all > tests/course/mutants.tsv
"""

import runpy
import sys
from pathlib import Path

import pytest

from numpy_sobel_mlp.course import EXERCISES

HERE = Path(__file__).parent


@pytest.mark.slow
@pytest.mark.parametrize("exercise", [e for e in EXERCISES.values() if not e.recording], ids=repr)
def test_every_mutant_that_passes_or_is_named_is_on_the_list(exercise):
    verdicts = list(runpy.run_path(str(HERE / "mutation.py"))["verdicts"](exercise))
    accepted = set((HERE / "mutants.tsv").read_text(encoding="utf-8").splitlines())
    found = {
        f"{exercise.id}\t{verdict}\t{mutant.change}"
        for mutant, verdict in verdicts
        if verdict not in ("unnamed", "endless")
    }
    brackets = "()" if sys.version_info < (3, 11) else ""  # 3.10 writes tuples with more of them
    bare = str.maketrans("", "", brackets)
    accepted = {line.translate(bare) for line in accepted}
    assert verdicts and {line for line in found if line.translate(bare) not in accepted} == set()
