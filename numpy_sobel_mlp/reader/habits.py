"""A second look at doubtful glyphs, now that we have seen how this writer writes.

One person's hooked 1 is another's 7. But if a glyph closely resembles a sure 7 on the
same page, it is very likely a 7 too.
"""

import numpy as np

from ..classifiers.classifier import Classifier
from .judge import UNREADABLE
from .lattice import Found

SURE = 0.9
RESEMBLANCE = 0.5  # a cosine between two glyphs' features that is no mere chance
WEIGHT = 10.0  # in log probability, for each unit of cosine above that


def second_look(lines: list[list[Found]], model: Classifier) -> list[list[Found]]:
    """The same lines, with doubtful characters drawn towards the sure ones that they resemble."""
    names = [name for name in model.classes if name != UNREADABLE]
    characters = [found for line in lines for found in line if found.character in names]
    sure = np.array([found.confidence > SURE for found in characters])
    if sure.all() or not sure.any():
        return lines
    features = model.encoding(np.stack([found.mark.glyph for found in characters]))
    shares = model.score_features(features[~sure])[:, np.array(model.classes) != UNREADABLE]
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    cosines = features[~sure] @ features[sure].T  # (doubtful, sure)
    sure_names = np.array([found.character for found in characters])[sure]
    for column, name in enumerate(names):
        closest = cosines[:, sure_names == name].max(axis=1, initial=RESEMBLANCE)
        shares[:, column] *= np.exp(WEIGHT * (closest - RESEMBLANCE))

    changes = {}
    for number, row in zip(np.flatnonzero(~sure), shares, strict=True):
        found, name = characters[number], names[row.argmax()]
        # The comparison is fair only if the page has a sure example of the first reading too.
        if name != found.character and found.character in sure_names:
            confidence = min(found.confidence, float(row.max() / row.sum()))
            changes[found] = Found(found.mark, name, confidence)
    return [[changes.get(found, found) for found in line] for line in lines]
