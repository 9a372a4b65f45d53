"""Gaussian process regression with a Matérn 5/2 kernel and a length scale for each input.

Rasmussen and Williams, "Gaussian Processes for Machine Learning" (2006), sections 4.2 and 5.4.
"""

import math
from collections.abc import Iterator

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.learn.objective.algebra import Poll, factorise
from anfis_studio.learn.objective.rows import Rows
from anfis_studio.learn.start.clustering import squared_distances

_TUNING_ROWS, _TUNING_STEPS = 250, 10
_FIRST_LOG_NOISE = -3.0
_SKEWED = 0.5
_SHIFTS = np.array([1, 0.3, 0.1, 0.03, 0.01, 0.003])  # of the range, added before a logarithm is taken
_ROOT_5 = math.sqrt(5)
_BLOCK = 64  # rows of a kernel matrix, which then stay in the cache


class GaussianProcess:
    """One kernel for all the outputs. An input with a long upper tail is put on a log scale."""

    def __init__(self, rows: Rows, rng: np.random.Generator, poll: Poll) -> None:
        self._poll, x = poll, rows.x[:-1]
        self._lows = x.min(axis=1, keepdims=True)
        self._shifts = _unskewing_shifts(x - self._lows)
        unskewed = self._unskewed(x)
        self._centres, spreads = unskewed.mean(axis=0), np.maximum(unskewed.std(axis=0), 1e-9)
        points = (unskewed - self._centres) / spreads
        some = rng.permutation(len(rows))[:_TUNING_ROWS]
        relevances, noise = _hyperparameters(points[some], rows.y[:, some], poll)
        self.standardised, self._points = points, points * relevances
        self._factors = relevances / spreads
        covariances = np.vstack([_matern(block, self._points)[0] for block in self._blocks(self._points)])
        np.einsum("ii->i", covariances)[:] += noise
        root = factorise(covariances, poll).root()
        self._weights = root.T @ (root @ rows.y.T)
        residuals = self._weights / np.einsum("mi,mi->i", root, root)[:, None]
        self.left_out: Floats = np.square(residuals).mean(axis=0)  # each output's leave-one-out squared error

    def outputs(self, x: Floats) -> Floats:
        """(outputs, rows), for (inputs, rows) within the training ranges."""
        points = (self._unskewed(x) - self._centres) * self._factors
        return np.vstack(
            [_matern(block, self._points)[0] @ self._weights for block in self._blocks(points)]
        ).T

    def _unskewed(self, x: Floats) -> Floats:
        above = x - self._lows
        return np.log(above + self._shifts, out=above, where=self._shifts > 0).T

    def _blocks(self, points: Floats) -> Iterator[Floats]:
        for at in range(0, len(points), _BLOCK):
            self._poll()
            yield points[at : at + _BLOCK]


def _unskewing_shifts(x: Floats) -> Floats:
    """(inputs, 1): the largest s that makes log(x + s) about symmetric, or 0 if x is so already."""
    shifts = np.zeros((len(x), 1))
    for shift, values in zip(shifts, x, strict=True):
        least = _skewness(values)
        for trial in _SHIFTS * values.max():
            if least > _SKEWED and (skewness := _skewness(np.log(values + trial))) < least - 0.05:
                shift[0], least = trial, skewness
    return shifts


def _skewness(values: Floats) -> float:
    centred = values - values.mean()
    squares = centred * centred
    return float(abs(squares @ centred) / len(values) / (squares.mean() ** 1.5 + 1e-30))


def _matern(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The kernel, plus 1 for the unknown mean; and -6/5 times its derivative in the squared distance."""
    squares = squared_distances(_ROOT_5 * first, _ROOT_5 * second)
    slopes = np.sqrt(squares)
    decay = np.exp(-slopes)
    slopes += 1
    slopes *= decay
    squares *= decay
    squares *= 1 / 3
    squares += slopes
    squares += 1
    return squares, slopes


def _hyperparameters(x: Floats, y: Floats, poll: Poll) -> tuple[Floats, float]:
    """The inverse length scales, and the noise variance over the signal's, by Rprop on the evidence."""
    inputs = x.shape[1]
    start = np.append(np.full(inputs, math.log(0.5 / math.sqrt(inputs))), _FIRST_LOG_NOISE)
    logs, steps, before = start, np.append(np.full(inputs, 0.37), 1.0), np.zeros(inputs + 1)
    for _ in range(_TUNING_STEPS):
        points, noise = x * np.exp(logs[:-1]), math.exp(logs[-1])
        covariances, slopes = _matern(points, points)
        np.einsum("ii->i", covariances)[:] += noise
        root = factorise(covariances, poll).root()
        inverse = root.T @ root
        weights = y @ inverse
        # Twice the derivative of the log evidence in the covariances, with each signal variance at its best.
        by_covariance = (weights.T * (len(x) / len(y) / (np.vecdot(weights, y) + 1e-300))) @ weights - inverse
        pull = by_covariance * slopes
        by_length = 5 / 3 * (np.vecdot(points.T, points.T @ pull) - pull.sum(axis=1) @ points**2)
        uphill = np.append(by_length - (logs - start)[:-1] / 2, by_covariance.trace())
        steps *= np.where(uphill * before < 0, 0.5, 1.2)
        logs, before = np.clip(logs + steps * np.sign(uphill), -18, 4), uphill
    return np.exp(logs[:-1]), math.exp(logs[-1])
