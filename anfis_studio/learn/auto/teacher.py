"""Distillation: synthetic rows near the real ones, labelled by a model that predicts better than one system.

A system that was sought on few rows follows their noise, and swings where it has none. A Gaussian process
or an average of systems does neither. It is no fuzzy system, but one can be trained to follow it.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.learn.auto.gaussian_process import GaussianProcess, LogProcess, has_long_tail
from anfis_studio.learn.auto.line import stacked
from anfis_studio.learn.auto.readable.task import on_columns
from anfis_studio.learn.objective.algebra import Poll
from anfis_studio.learn.objective.rows import Rows
from anfis_studio.learn.recorder import Recorder
from anfis_studio.learn.start.clustering import squared_distances

MOST_ROWS = 2500  # with more, distillation gains too little for its time
_NEIGHBOURS = 30
_FEWEST_SYNTHETIC, _SYNTHETIC = 1000, 1500
_BLOCK = 256
_DECISIVENESS = 4  # the weights are in the inverse ratio of the squared errors, to this power


class Teacher:
    """A Gaussian process on some rows, and synthetic inputs ``x`` for it to label.

    The rows must not be a log: a process would follow its drift, which leaving one row out does not show.
    """

    def __init__(self, rows: Rows, rng: np.random.Generator, poll: Poll) -> None:
        self._rows, plain = rows, GaussianProcess(rows, rng, poll)
        self.x = synthetic_inputs(rows, plain.standardised, rng, poll, _FEWEST_SYNTHETIC)
        self._processes: list[tuple[Floats, GaussianProcess | LogProcess]] = [(np.ones((1, 1)), plain)]
        if any(map(has_long_tail, rows.y)):
            logged = LogProcess(rows, rng, poll)
            share = stacked(logged.misses, plain.misses)[:, None]
            self._processes = [(1 - share, plain), (share, logged)]
        misses = np.sum([share * process.misses for share, process in self._processes], axis=0)
        self.left_out: Floats = np.square(misses).mean(axis=1)  # each output's squared error on new rows

    def x_on_levels(self) -> Floats:
        """``x``, with each value moved to the nearest that its input has taken."""
        x = self.x.copy()
        for values, levels in zip(x[:-1], self._rows.levels, strict=True):
            values[:] = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, values)]
        return x

    def labels(self, x: Floats, outputs: Floats, errors: Floats) -> Floats:
        """A mix of the process's outputs and some systems', whose squared errors on new rows are given."""
        own = np.sum([share * process.outputs(x[:-1]) for share, process in self._processes], axis=0)
        return np.asarray(outputs + self.weights(errors)[:, None] * (own - outputs))

    def weights(self, errors: Floats) -> Floats:
        """(outputs,): the process's share of the labels, beside systems with those squared errors."""
        return np.asarray(1 / (1 + ((self.left_out + 1e-30) / (errors + 1e-30)) ** _DECISIVENESS))


def can_distil(rows: Rows) -> bool:
    """Whether the targets are numbers, on rows few enough for distillation to be worth its time."""
    return len(rows) <= MOST_ROWS and not rows.classify


Teachers = Callable[[tuple[int, ...]], Teacher]  # for a choice of inputs


def teachers_of(rows: Rows, run: Recorder) -> Teachers:
    """Each is made once, from the run's seed: Auto's two searches share the one that each would make."""

    @cache
    def teacher(columns: tuple[int, ...]) -> Teacher:
        rng = np.random.default_rng(run.rng.bit_generator.seed_seq)  # type: ignore[arg-type]
        return Teacher(on_columns(rows, np.array(columns, np.intp)), rng, run.poll)

    return teacher


def synthetic_inputs(
    rows: Rows, points: Floats, rng: np.random.Generator, poll: Poll, fewest: int = 0
) -> Floats:
    """Real rows, each moved by half the difference of two near it. Distances are those of ``points``."""
    reach, nearest = min(_NEIGHBOURS, len(rows)), []
    for at in range(0, len(rows), _BLOCK):
        poll()
        nearest.append(squared_distances(points[at : at + _BLOCK], points).argpartition(reach - 1)[:, :reach])
    count = max(min(2 * len(rows), _SYNTHETIC), len(rows), fewest)
    origins = np.resize(rng.permutation(len(rows)), count)
    first, second = np.vstack(nearest)[origins, rng.integers(reach, size=(2, count))]
    x = rows.x[:, origins] + 0.5 * (rows.x[:, first] - rows.x[:, second])
    return np.clip(x, rows.x.min(axis=1, keepdims=True), rows.x.max(axis=1, keepdims=True))
