"""Training rows in scaled units, laid out as (columns, rows)."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from anfis_studio.core.arrays import Bools, Floats, Indices
from anfis_studio.data.prepare.samples import Samples
from anfis_studio.fis.system import System
from anfis_studio.learn.state import Scaling

SOLVING_ROWS = 150_000  # more would lower the error of 400 coefficients by about 0.1 %

_LEVEL_SAMPLE = 5000
_CLASS_SHARE = 0.1  # of an equal share of a sample: the least that a class gets
_NARROWEST, _WIDEST_FLOOR = 0.01, 0.25  # as shares of an input's range


def is_constant(low: Floats, high: Floats) -> Bools:
    """Which columns vary by no more than round-off."""
    return high - low <= 1e-14 * np.maximum(np.abs(low), np.abs(high)) + 1e-150


def ranges(values: Floats) -> Floats:
    """(columns, 2): the lowest and highest value, moved apart where they are the same."""
    low, high = values.min(axis=0), values.max(axis=0)
    margin = is_constant(low, high) * np.where(np.abs(low) > 1e-100, np.abs(low) / 2, 1.0)
    return np.stack([low - margin, high + margin], axis=1)


def scaling_of(samples: Samples, *, centred: bool = True) -> Scaling:
    """Inputs to a range of 2 about their mean; targets, unless classes, to mean 0 and spread 1.

    A weighted sum cannot shift its output, so its targets are not ``centred``.
    """
    x, y = samples.x, samples.y
    flat = is_constant(x.min(axis=0), x.max(axis=0))
    inputs = np.where(flat, x[0], x.mean(axis=0)), np.diff(ranges(x))[:, 0] / 2
    flat = is_constant(y.min(axis=0), y.max(axis=0))
    outputs = np.where(flat, y[0], y.mean(axis=0)), np.where(flat, np.diff(ranges(y))[:, 0], y.std(axis=0))
    if samples.classes is not None:
        outputs = np.zeros(y.shape[1]), np.ones(y.shape[1])
    return Scaling(*(tuple(part.tolist()) for part in (*inputs, outputs[0] * centred, outputs[1])))


def raw_units(inputs: int, outputs: int) -> Scaling:
    """The scaling that changes nothing."""
    return Scaling((0.0,) * inputs, (1.0,) * inputs, (0.0,) * outputs, (1.0,) * outputs)


@dataclass(frozen=True, eq=False)
class Rows:
    """Scaled inputs and targets."""

    x: Floats  # (inputs + 1, rows): the last is all ones
    y: Floats  # (outputs, rows)
    scaling: Scaling
    classify: bool
    overlap: float = 1.0  # the narrowest term, in gaps between an input's levels
    ordered: bool = False  # new rows will follow these in time

    @classmethod
    def of(cls, samples: Samples, scaling: Scaling) -> Rows:
        """The samples under this scaling."""
        x = np.ones((samples.x.shape[1] + 1, len(samples.x)))
        np.subtract(samples.x.T, np.array(scaling.input_centres)[:, None], out=x[:-1])
        x[:-1] /= np.array(scaling.input_scales)[:, None]
        y = (samples.y - scaling.output_centres) / scaling.output_scales
        return cls(x, np.ascontiguousarray(y.T), scaling, samples.classes is not None)

    def __len__(self) -> int:
        return self.x.shape[1]

    def take(self, chosen: Indices) -> Rows:
        """Only those rows."""
        return replace(self, x=self.x.take(chosen, axis=1), y=self.y.take(chosen, axis=1))

    def extended(self, x: Floats, y: Floats) -> Rows:
        """These rows, followed by more."""
        return replace(self, x=np.hstack([self.x, x]), y=np.hstack([self.y, y]))

    def sample(self, most: int, rng: np.random.Generator) -> Rows:
        """About that many rows at random, with each column's extremes and enough rows of each class."""
        if len(self) <= most:
            return self
        chosen = [*self._extremes, rng.choice(len(self), most, replace=False)]
        if self.classify:
            fewest = int(_CLASS_SHARE * most / len(self.y))
            scarce = self.y[self.y[:, chosen[-1]].sum(axis=1) < fewest]
            chosen += [rng.permutation(members.nonzero()[0])[:fewest] for members in scarce]
        return self.take(np.unique(np.concatenate(chosen)))

    @cached_property
    def _extremes(self) -> list[Indices]:
        return [pick(part, axis=1) for part in (self.x, self.y) for pick in (np.argmin, np.argmax)]

    def blocks(self, size: int) -> list[tuple[Floats, Floats]]:
        """(x, y) in equal runs of at most ``size`` rows."""
        size = -(-len(self) // -(-len(self) // size))
        return [(self.x[:, at : at + size], self.y[:, at : at + size]) for at in range(0, len(self), size)]

    @cached_property
    def levels(self) -> list[Floats]:
        """The distinct values of each input, in a sample of the rows."""
        return [np.unique(column) for column in self.sample(_LEVEL_SAMPLE, np.random.default_rng(0)).x[:-1]]

    @cached_property
    def floors(self) -> Floats:
        """The least width of a term, per input: a narrower one could swing between the levels of the data."""
        gaps = [np.median(np.diff(levels)) if len(levels) > 1 else np.inf for levels in self.levels]
        return np.clip(self.overlap * np.array(gaps), 2 * _NARROWEST, 2 * _WIDEST_FLOOR)

    def real_inputs(self) -> Floats:
        """(rows, inputs) in real units, as a system takes them."""
        return self.x[:-1].T * self.scaling.input_scales + self.scaling.input_centres

    def errors(self, outputs: Floats) -> Floats:
        """(rows, outputs): the scaled errors of a system's outputs, which are in real units."""
        return (outputs - self.scaling.output_centres) / self.scaling.output_scales - self.y.T

    def rmse_of(self, system: System) -> float:
        """The system's error on these rows, in real units."""
        return self.rmse(np.square(self.errors(system.infer(self.real_inputs()).outputs)).sum(axis=0))

    def rmse(self, squares: Floats) -> float:
        """The error in real units over all outputs, given each one's scaled sum of squares."""
        return math.sqrt(squares.dot(self._real_squares) / self.y.size)

    @cached_property
    def _real_squares(self) -> Floats:
        return np.square(self.scaling.output_scales)
