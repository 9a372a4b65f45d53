"""Levenberg-Marquardt on the transitions, which stay in order, inside the range and wide enough."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.learn.auto.readable import equations, fitting
from anfis_studio.learn.auto.readable.fitting import LayoutFit
from anfis_studio.learn.auto.readable.layout import Layout
from anfis_studio.learn.objective.algebra import solve

_TRIES = 3
_FIRST_DAMPING = 0.03
_PENALTY_WEIGHT = 1e7  # how much stiffer than the loss a constraint is once it binds


def curvature(fit: LayoutFit) -> tuple[Floats, Floats]:
    """Half the Gauss-Newton Hessian in the knots, with the lines following; and minus half the gradient."""
    (along, values, _), knots, own = fit.firing, fit.layout.knots, equations.OWN_ERROR
    count, bounds, widths = len(knots), fit.layout.boxes.bounds, knots[:, 1] - knots[:, 0]
    steepness = np.minimum(along, 1 - along) * (4 / widths[:, None])
    rates = steepness / np.maximum(values[:-1].reshape(2, count, -1), 1e-14)

    def by_knot(by_rule: Floats) -> Floats:
        """The derivative of each row's sum over the rules, of terms proportional to their strengths."""
        sums = (bounds @ by_rule).reshape(len(by_rule), 2, count, -1) * rates
        shift = sums[:, 1] - sums[:, 0]
        result = np.empty((len(by_rule), count, 2, shift.shape[-1]))
        np.multiply(shift, along, out=result[:, :, 1])
        np.subtract(shift, result[:, :, 1], out=result[:, :, 0])
        return result.reshape(len(by_rule), 2 * count, -1)

    weights = np.broadcast_to(1 / fit.prior.noise, len(fit.lines))
    jacobian = by_knot(fit.weighted_misses)  # of the residuals
    alone = (fit.weighted_misses * fit.misses * weights[:, None, None]).sum(axis=0, keepdims=True)
    downhill = -(1 - own) * weights @ (jacobian @ fit.residuals[..., None])[..., 0]
    downhill -= own / 2 * by_knot(alone)[0].sum(axis=1)
    absorbed = fit.root @ (fit.design() @ jacobian.mT)
    hessian = (1 - own) * (jacobian @ jacobian.mT - (1 - own) * absorbed.mT @ absorbed)
    hessian = (hessian * weights[:, None, None]).sum(axis=0)
    downhill += np.outer((fitting.WIDENING + fit.abruptness) / 2 / widths, (-1, 1)).ravel()
    stiffness = (fitting.WIDENING / 2 + fit.abruptness) / widths**2
    own_blocks = np.einsum("titj->tij", hessian.reshape(count, 2, count, 2))
    own_blocks += stiffness[:, None, None] * np.array([[1, -1], [-1, 1]])
    return hessian, downhill + fit.resistance()


def constraints(layout: Layout, limits: Floats) -> tuple[Floats, Floats]:
    """C and h, such that legal knots have C·knots ≥ h."""
    boxes, size = layout.boxes, layout.knots.size
    low, high, least = limits[boxes.columns].T
    opens, closes = (
        (boxes.places == 0).nonzero()[0],
        (boxes.places == boxes.counts[boxes.columns] - 1).nonzero()[0],
    )
    matrix, bound = np.eye(size) - np.eye(size, k=-1), np.zeros(size)
    matrix[2 * opens[1:], 2 * opens[1:] - 1] = 0
    bound[1::2], bound[2 * opens] = least, low[opens]
    return np.vstack([matrix, -np.eye(size)[2 * closes + 1]]), np.append(bound, -high[closes])


def legal(layout: Layout, knots: Floats, limits: Floats) -> Layout:
    """The layout with these knots, each pushed as far as its constraints need."""
    values, columns, bounds = knots.tolist(), layout.boxes.columns.tolist(), limits.tolist()
    floors, ceilings = [low for low, _, _ in bounds], [high for _, high, _ in bounds]
    for pair, column in zip(values, columns, strict=True):
        pair[0] = max(pair[0], floors[column])
        floors[column] = pair[1] = max(pair[1], pair[0] + bounds[column][2])
    for pair, column in zip(values[::-1], columns[::-1], strict=True):
        pair[1] = min(pair[1], ceilings[column])
        ceilings[column] = pair[0] = min(pair[0], pair[1] - bounds[column][2])
    return replace(layout, knots=np.array(values).reshape(-1, 2))


def _step(hessian: Floats, downhill: Floats, matrix: Floats, slack: Floats) -> Floats:
    """The Newton step, with each constraint that it would break held as an equation."""
    step, held, stiff = solve(hessian, downhill), np.zeros(len(slack), bool), _PENALTY_WEIGHT * hessian.max()
    for _ in range(4):
        broken = (matrix @ step + slack < -1e-9) & ~held
        if not broken.any():
            break
        held |= broken
        rows = matrix[held]
        step = solve(hessian + stiff * rows.T @ rows, downhill - stiff * slack[held] @ rows)
    return step


def tuned(fit: LayoutFit, steps: int, enough: float = 0.002) -> LayoutFit:
    """The fit after up to that many steps. One that gains under ``enough`` of the cost is the last."""
    if not steps or not len(fit.layout.knots):
        return fit
    limits, damping = fit.task.limits, _FIRST_DAMPING
    matrix, bound = constraints(fit.layout, limits)
    for _ in range(steps):
        (hessian, downhill), knots = curvature(fit), fit.layout.knots
        slack, widths = matrix @ knots.ravel() - bound, (knots[:, 1] - knots[:, 0]).repeat(2)
        # Damping each knot by its ramp's width keeps a step within the reach of the linear model.
        scale = np.diag((np.abs(hessian.diagonal() * widths**2).mean()) / widths**2)
        for _ in range(_TRIES):
            step = _step(hessian + damping * scale, downhill, matrix, slack)
            if (
                step @ (2 * downhill - hessian @ step) < enough * fit.task.y.size / 4
                and damping > _FIRST_DAMPING
            ):
                return fit
            trial = fit.at(legal(fit.layout, knots + step.reshape(-1, 2), limits))
            if trial.cost < fit.cost:
                break
            damping *= 8
        else:
            return fit
        gain, fit, damping = fit.cost - trial.cost, trial, damping / 4
        if gain < enough * fit.task.y.size:
            break
    return fit
