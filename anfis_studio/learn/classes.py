"""Classes: a system has one output per class, and the softmax of those scores is the probabilities."""

from collections.abc import Sequence
from os.path import commonprefix

import numpy as np
from numpy.typing import ArrayLike

from anfis_studio.fis.arrays import Floats


def probabilities(scores: ArrayLike, axis: int = -1) -> Floats:
    """The probability of each class, for scores of shape (rows, classes). Missing scores stay missing."""
    values = np.asarray(scores, dtype=float)
    odds = np.exp(values - values.max(axis=axis, keepdims=True))
    return odds / odds.sum(axis=axis, keepdims=True)


def class_labels(output_names: Sequence[str]) -> tuple[str, ...]:
    """The labels in outputs named ``target=label``."""
    start = commonprefix(list(output_names)).find("=") + 1  # noqa: RUF071 - these are not paths
    return tuple(name[start:] for name in output_names)
