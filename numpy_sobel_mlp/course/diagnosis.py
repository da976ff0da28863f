"""From outputs that differ to the name of a mistake. A wrong name is worse than none."""

import itertools

import numpy as np

from .evidence import Evidence, Runner
from .general import GENERAL
from .mistake import Case, Mistake
from .trial import Output, Probe, Value, close

WITNESSES = 2  # independent trials that must show a mistake before it is named
MOST_PAIRS = 40  # of mistakes that are tried together: enough, and still quick


def diagnose(evidence: Evidence, outputs: list[Output]) -> tuple[Output, list[Mistake]] | None:
    """The first of the failed `outputs` that can be explained, and the mistakes that do so."""
    suspects = evidence.suspects()
    parts: set[str] = set()
    for output in outputs:
        cases = evidence.failures[output]
        # Once a part has gone wrong, its later values prove nothing. The exercise's first
        # part feeds all the others, so once that has gone wrong, theirs prove nothing either.
        first_of_part = not parts & {output.part, evidence.outputs[0].part}
        parts.add(output.part)
        for mistake, variants in suspects if first_of_part else []:
            if any(_matches(evidence, run, output) for run in variants) or _shows(mistake, cases):
                return output, [mistake]
        for mistake in GENERAL:
            if _shows(mistake, cases):
                return output, [mistake]
        if output == outputs[0] and (pair := _two_at_once(evidence, suspects, output)):
            return output, pair
    return None


def _shows(mistake: Mistake, cases: list[Case]) -> bool:
    sign = mistake.sign
    if sign is None:
        return False
    # A second slip may crash some trials, so a crash that lacks the sign is no objection.
    marked = 0
    for case in cases:
        if sign(case):
            marked += 1
        elif case.output in case.trial.outputs:
            return False
    return marked >= WITNESSES


def _failed_probes(evidence: Evidence, output: Output) -> list[Probe]:
    """Those where the student gave a wrong value. The last kinds are the quickest to run."""
    cases = reversed(evidence.failures[output])
    return [case.trial.probe for case in cases if output in case.trial.outputs]


def _matches(evidence: Evidence, run: Runner, output: Output) -> bool:
    """Whether a wrong implementation gives the student's `output`, wherever there is one."""
    failed = _failed_probes(evidence, output)
    if len(failed) < WITNESSES:
        return False
    witnesses = 0
    for probe in dict.fromkeys([*failed, *evidence.probes]):
        got = evidence.trials[probe].outputs.get(output)
        if got is None:  # the student's crashed, perhaps only because the result did not fit
            continue
        theirs = run(probe).outputs.get(output)
        if theirs is None:
            return False
        if _alike(got, theirs, evidence.exercise.tolerance):
            witnesses += probe in failed and not evidence.is_right(run(probe), output)
        elif probe in failed or not evidence.is_right(run(probe), output):
            return False
    return witnesses >= WITNESSES and _right_until(evidence, run, output, evidence.probes)


def _right_until(evidence: Evidence, run: Runner, output: Output, probes: list[Probe]) -> bool:
    """A suspect is cleared if it goes wrong at a point where the student was still right."""
    earlier = evidence.outputs[: evidence.outputs.index(output)]
    return all(
        evidence.is_right(run(probe), before)
        for before in earlier
        if before not in evidence.failures
        for probe in [p for p in probes if before in evidence.expected[p].outputs][:WITNESSES]
        if before in run(probe).outputs
    )


def _alike(got: Value, theirs: Value, tolerance: float) -> bool:
    """Like `close`, but blind to axes of length 1, and to one number spread over an array."""
    if isinstance(got, str) or isinstance(theirs, str):
        return close(got, theirs)
    if theirs.size == 1:
        return close(got, np.full(got.shape, theirs.item()), tolerance)
    return close(got.squeeze(), theirs.squeeze(), tolerance)


def _two_at_once(
    evidence: Evidence, suspects: list[tuple[Mistake, list[Runner]]], output: Output
) -> list[Mistake]:
    """Try the edits of two mistakes together, the commonest variants first."""
    seen = _failed_probes(evidence, output)
    if len(seen) < WITNESSES:
        return []
    probe = seen[0]
    relevant = []
    for mistake, runs in suspects:
        edits = [
            edit
            for edit, run in zip(mistake.variants, runs, strict=False)
            if isinstance(edit, dict)
            and output in run(probe).outputs
            and not evidence.is_right(run(probe), output)
            and _right_until(evidence, run, output, [probe])
        ]
        relevant += [(rank, mistake, edit) for rank, edit in enumerate(edits)]
    pairs = [
        (a, b)
        for a, b in itertools.combinations(relevant, 2)
        if a[1] is not b[1] and not a[2].keys() & b[2].keys()
    ]
    pairs.sort(key=lambda pair: pair[0][0] + pair[1][0])
    for (_, first, edit), (_, second, other) in pairs[:MOST_PAIRS]:
        for both in ((edit, other), (other, edit)):
            try:
                if _matches(evidence, evidence.runner(*both), output):
                    return [first, second]
                break
            except LookupError:  # one edit removed the text that the other needs
                continue
    return []
