"""Finding Sugeno rules that are right only in sum: one answers far too high and another far too low."""

from typing import NamedTuple

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.fis.system import System

_PROBES, _FEWEST_PROBES = 200, 30
_MOST_CONDITIONS = 20_000_000  # held at once
_EXCESS = 0.05  # of the output's span: how far the rules' weighted answers must pass it at both ends
_OFTEN = 0.1  # of the probes


class Cancelling(NamedTuple):
    """The clearest case for one output."""

    output: int
    rules: tuple[int, int]
    answers: tuple[float, float]
    result: float
    point: tuple[float, ...]


def cancelling(system: System) -> list[Cancelling]:
    """Judged where the training data lay, or over the inputs' ranges if that is not known."""
    if system.defuzzification != "wtaver" or len(system.rules) < 2:
        return []
    rows, found = _typical_rows(system), []
    rows = rows[: max(_MOST_CONDITIONS // (len(system.inputs) * len(system.rules)), _FEWEST_PROBES)]
    layers = system.layers(rows)
    assert layers.rule_outputs is not None
    for at, variable in enumerate(system.outputs):
        answers, results = (
            np.nan_to_num(layers.rule_outputs[..., at], nan=variable.middle),
            layers.outputs[:, at],
        )
        # A Sugeno output's range is only a label, which its results may pass.
        low, high = min(variable.range[0], results.min()), max(variable.range[1], results.max())
        above, below = (layers.normalised * np.maximum(past, 0) for past in (answers - high, low - answers))
        excess = np.minimum(above.sum(axis=1), below.sum(axis=1))
        if np.mean(excess > _EXCESS * (high - low)) >= _OFTEN:
            row = excess.argmax()
            first, second = sorted((int(above[row].argmax()), int(below[row].argmax())))
            pair = float(answers[row, first]), float(answers[row, second])
            found.append(
                Cancelling(at, (first, second), pair, float(results[row]), tuple(rows[row].tolist()))
            )
    return found


def _typical_rows(system: System) -> Floats:
    low, high = np.array([variable.range for variable in system.inputs]).T
    if (support := system.support) is None:
        return np.random.default_rng(0).uniform(low, high, (_PROBES, len(low)))
    scores = (np.array(support.centres[:_PROBES]) * support.spreads)[:, :-1]
    rows = np.column_stack([each.mean + each.scale * (scores @ each.loadings) for each in support.inputs])
    return np.asarray(rows.clip(low, high))
