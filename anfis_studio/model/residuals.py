"""The errors that a system would have made on its training rows, had each been held out of training.

The system is linearised in its parameters and read as a ridge regression, whose held-out errors have a closed
form. So nothing is trained again, and it does not matter which method trained it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anfis_studio.core.arrays import Floats, Indices
from anfis_studio.fis.engine.inference import Layers
from anfis_studio.fis.system import Condition, System
from anfis_studio.fis.tree import Tree

MATLAB_RIDGE = 1e-6

_MOST_COLUMNS = 1500
_RIDGES = np.logspace(-11, 1, 73)  # as shares of the largest eigenvalue
_STRETCHES, _MOST_REPLICATES = 4, 6
_LEVEL_SHARE = 0.04  # of all rows
_DAMPING = 1e-3  # a rule that lives in one stretch would otherwise have no bound without it
_WIDE = 4  # rows per input
_TINY = 1e-300


def used_inputs(system: System) -> list[int]:
    """The inputs that a rule names or a line has a slope for."""
    lines = [term.params[:-1] for output in system.outputs for term in output.mfs if term.shape == "linear"]
    named = {column for rule in system.rules for column, _ in rule.clauses}
    return sorted(named.union(np.array(lines).nonzero()[-1].tolist()))


def _spectrum(jacobian: Floats) -> tuple[Floats, Floats]:
    """The squared singular values that are not rounding, and their left vectors."""
    wide = jacobian.shape[1] > len(jacobian)
    values, vectors = np.linalg.eigh(jacobian @ jacobian.T if wide else jacobian.T @ jacobian)
    kept = values > 1e-13 * values[-1]
    values, vectors = values[kept], vectors[:, kept]
    return values, vectors if wide else jacobian @ (vectors / np.sqrt(values))


@dataclass(frozen=True, eq=False)
class Residuals:
    """One output's errors on a ``share`` of the training rows."""

    system: System
    x: Floats
    y: Floats
    output: int
    share: float = 1.0

    @cached_property
    def groups(self) -> Indices:
        """Each row's group. Replicates share their error, so they are held out together.

        Inputs that a large part of all rows share are a level at which new rows fall too; those stay apart.
        """
        _, firsts, which, sizes = np.unique(
            self.x, axis=0, return_index=True, return_inverse=True, return_counts=True
        )
        replicated = sizes[which] <= max(_MOST_REPLICATES, _LEVEL_SHARE * len(which))
        return np.where(replicated, firsts[which], np.arange(len(which)))

    @cached_property
    def _layers(self) -> Layers:
        return self.system.layers(self.x)

    @cached_property
    def _strengths(self) -> Floats:
        return np.nan_to_num(self._layers.normalised)

    @cached_property
    def _errors(self) -> Floats:
        return self.y - self.system.infer(self.x).outputs[:, self.output]

    def _basis(self, x: Floats) -> Floats:
        has_slopes = any(term.shape == "linear" for term in self.system.outputs[self.output].mfs)
        return np.column_stack([np.ones(len(x)), x]) if has_slopes else np.ones((len(x), 1))

    def _conclusion_columns(self, basis: Floats) -> Floats:
        busiest = np.argsort(-self._strengths.sum(axis=0))[: _MOST_COLUMNS // basis.shape[1] + 1]
        return (self._strengths[:, busiest, None] * basis[:, None, :]).reshape(len(basis), -1)

    def _premise_columns(self, z: Floats) -> list[Floats]:
        """How the output moves with each condition's place and width, as it would for a Gaussian."""
        strengths, fitted = self._strengths, self._layers.outputs[:, self.output]
        if self._layers.rule_outputs is None:
            conclusions = fitted @ strengths / np.maximum(strengths.sum(axis=0), _TINY)
        else:
            conclusions = np.nan_to_num(self._layers.rule_outputs[:, :, self.output])
        pulls = strengths * (conclusions - fitted[:, None]) / (self.y.std() or 1.0)
        users: dict[tuple[int, Condition], list[int]] = {}
        for at, rule in enumerate(self.system.rules):
            for key in dict.fromkeys(rule.clauses):
                users.setdefault(key, []).append(at)
        columns = []
        for (position, _), rules in list(users.items())[: _MOST_COLUMNS // 2]:
            weights, pull = strengths[:, rules].sum(axis=1), pulls[:, rules].sum(axis=1)
            offset = z[:, position] - z[:, position] @ weights / max(weights.sum(), _TINY)
            columns += [pull * offset, pull * offset**2]
        return columns

    def _slope_scales(self, z: Floats) -> Floats | float:
        """Where a system picked a few of a wide table's inputs, 1 for those too telling to be chance.

        They would be picked without any one row. The rest stay in, faintly, and stand for the picking.
        """
        (rows, inputs), picked = z.shape, used_inputs(self.system)
        if not 0 < 3 * len(picked) < min(rows, inputs) or rows > _WIDE * inputs:
            return 1.0
        inverse, centred = np.linalg.pinv(z[:, picked]), self.y - self.y.mean()
        slopes = inverse @ centred
        noise = np.sum((centred - z[:, picked] @ slopes) ** 2) / (rows - len(picked) - 1)
        sure = slopes**2 > 4 * np.log(inputs) * noise * np.square(inverse).sum(axis=1)
        return np.where(np.isin(np.arange(inputs), np.compress(sure, picked)), 1, 1 / np.sqrt(inputs))

    def _jacobian(self) -> Floats:
        """Of a tree, that of each system on the values which reach it."""
        x = self.x
        if isinstance(self.system, Tree):
            pairs = zip(self.system.nodes, self.system.flow(x), strict=True)
            return np.hstack([Residuals(n, at.rows, at.outputs[:, 0], 0)._jacobian() for n, at in pairs])
        z = (x - x.mean(axis=0)) / np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
        basis = self._basis(z * self._slope_scales(z))
        return np.column_stack([basis, self._conclusion_columns(basis), *self._premise_columns(z)])

    def _hat_root(self) -> Floats:
        """R, where R·Rᵀ is the hat matrix of the ridge regression that stands for the system."""
        x, centred = self.x, self.y - self.y.mean()
        values, vectors = _spectrum(self._jacobian())
        smoothing, scores = values / (values + _RIDGES[:, None] * values[-1]), vectors.T @ centred
        squares = max(centred @ centred - scores @ scores, 0) + np.square((1 - smoothing) * scores).sum(
            axis=1
        )
        if self.share < 1:  # a sample can be fitted more closely than the whole, so cross-validation chooses
            chosen = int(np.argmin(squares / np.maximum(len(x) - smoothing.sum(axis=1), 1) ** 2))
        else:  # the discrepancy principle: the strongest ridge that fits as closely as the system does
            chosen = max(int(np.searchsorted(squares, self._errors @ self._errors)) - 1, 0)
        return np.asarray(vectors * np.sqrt(smoothing[chosen]))

    def _matlab_hat_root(self) -> Floats:
        """The same for MATLAB's own least squares, which has too little ridge for normal equations."""
        vectors, singular, _ = np.linalg.svd(self._conclusion_columns(self._basis(self.x)), False)
        return np.asarray(vectors * singular / np.sqrt(singular**2 + MATLAB_RIDGE))

    def _one_out(self, root: Floats) -> Floats:
        sizes, totals = np.bincount(self.groups), np.bincount(self.groups, self._errors)
        leverage = self.share * np.square(root).sum(axis=1)
        rest = np.maximum(1 - sizes[self.groups] * leverage, 1e-12)
        return np.asarray(self._errors + leverage * totals[self.groups] / rest)

    def _stretch_out(self, root: Floats) -> Floats:
        errors = self._errors.copy()
        for rows in np.array_split(np.arange(len(root)), min(_STRETCHES, len(root))):
            rest = (1 + _DAMPING) * np.eye(root.shape[1]) - root[rows].T @ root[rows]
            errors[rows] += root[rows] @ np.linalg.solve(rest, root[rows].T @ errors[rows])
        return np.minimum(np.abs(errors), np.abs(self._errors) + self.y.std())

    def _refitted(self, root: Floats, groups: Indices) -> Floats:
        """The ridge regression's own errors on each group, when fitted to the others."""
        rest = np.eye(len(root)) - root @ root.T
        errors = rest @ (self.y - self.y.mean())
        for rows in (groups == group for group in np.unique(groups)):
            errors[rows] = np.linalg.solve(rest[np.ix_(rows, rows)], errors[rows])
        return np.asarray(errors)

    def held_out(self, *, ordered: bool = False, matlab: bool = False) -> Floats:
        """The errors' sizes. Neighbours in a log are alike, so ``ordered`` rows are held out in stretches."""
        roots, rows = [self._hat_root(), *([self._matlab_hat_root()] if matlab else [])], len(self.x)
        errors = list(map(self._stretch_out if ordered else self._one_out, roots))
        if roots[0].shape[1] >= len(np.unique(self.groups)):  # a close fit then proves nothing
            groups = np.arange(rows) * _STRETCHES // rows if ordered else self.groups
            errors.append(self._refitted(roots[0], groups))
        return np.asarray(np.abs(errors).max(axis=0))
