"""Gradient descent on terms and consequents together, in mini-batches."""

import math
from dataclasses import replace
from itertools import count

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.learn.methods.hybrid import refresh_due
from anfis_studio.learn.objective.evidence import settled, starting_fit
from anfis_studio.learn.objective.objective import Fit, Objective
from anfis_studio.learn.objective.prior import Prior
from anfis_studio.learn.request import Job

_BATCHES = 16  # per epoch, unless they would be smaller or larger than:
_BATCH_SIZES = (32, 512)
_SCORE_SPAN = 5.0


class Momentum:
    """Backpropagation: the gradient, limited in length, plus most of the previous step."""

    stage = "Backpropagation"

    def __init__(self, like: Floats) -> None:
        self._velocity = np.zeros_like(like)

    def step(self, downhill: Floats) -> Floats:
        """The move, for a learning rate of 1."""
        self._velocity = 0.9 * self._velocity + downhill / max(1.0, math.sqrt(downhill.dot(downhill)))
        return self._velocity


class Adam:
    """Kingma and Ba's rule: the mean gradient over its root mean square."""

    stage = "Adam"

    def __init__(self, like: Floats) -> None:
        self._mean, self._square, self._steps = np.zeros_like(like), np.zeros_like(like), 0

    def step(self, downhill: Floats) -> Floats:
        """The move, for a learning rate of 1."""
        self._steps += 1
        self._mean += 0.1 * (downhill - self._mean)
        self._square += 0.01 * (downhill * downhill - self._square)
        spread = np.sqrt(self._square / (1 - 0.99**self._steps))
        return self._mean / (1 - 0.9**self._steps) / (spread + 1e-10)


def own_lines(objective: Objective) -> Floats:
    """The system's consequents; if it has none yet, the targets' mean wherever they are free."""
    lines = objective.network.lines
    return lines.unknowns(slice(None)).fixed.reshape(lines.start.shape) if lines.blank else lines.start


def _batch_downhill(fit: Fit, theta: Floats, lines: Floats, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """One batch's estimate of minus half the gradient in θ and in the lines, per row and at unit noise."""
    objective, prior = fit.objective, fit.prior
    network, params = objective.network, objective.coding.decode(theta)
    firing = network.fire(params, x)
    outputs = network.outputs(lines, firing, x)
    by_params, residuals = objective.descent(params, lines, prior.noise, x, y, firing, outputs)
    share, unit = x.shape[1] / len(objective.rows), prior.noise.min() / x.shape[1]
    by_theta = objective.coding.pull_back(by_params, params) - share * prior.stiffness * (
        theta - objective.anchor
    )
    by_lines = firing.shares @ (residuals[:, None] * network.basis(x)).mT * prior.noise[:, None, None]
    return unit * by_theta, (by_lines - share * prior.pull(lines)) / x.shape[1]


def _updated_prior(fit: Fit) -> Prior:
    """The evidence update for these terms, at the least-squares consequents rather than the present ones."""
    return settled(fit.objective.refitted(fit, fit.prior), 1).prior


def train(
    rule: type[Momentum | Adam], job: Job, premise_rate: float, consequent_rate: float, batch_size: int | None
) -> None:
    """Epoch 1 reports the system as it came. The rates fade to nothing over the run, so that it settles."""
    objective, run = job.objective(), job.run
    coding, rows, network = objective.coding, objective.rows, objective.network
    theta, lines, unknowns = coding.start, own_lines(objective), network.lines.unknowns(slice(None))
    prior = starting_fit(objective, run.state).prior
    fit = objective.measure(theta, network.terms.params, lines, prior, solved=False)
    premises, consequents = rule(theta), rule(unknowns.gather(lines.ravel()))
    if rows.classify:  # scores span several units, where a scaled target spans one
        consequent_rate *= _SCORE_SPAN
    size = batch_size or min(max(len(rows) // _BATCHES, _BATCH_SIZES[0]), _BATCH_SIZES[1])
    for epoch in count(1):
        run.record(fit, rule.stage)
        if refresh_due(epoch):
            fit = replace(fit, prior=_updated_prior(fit))
        fade = min(1.0, 2 * run.left / run.epochs)
        for x, y in rows.take(run.rng.permutation(len(rows))).blocks(size):
            run.poll()
            by_theta, by_lines = _batch_downhill(fit, theta, lines, x, y)
            theta = coding.clip(theta + fade * premise_rate * premises.step(by_theta))
            move = unknowns.spread(consequents.step(unknowns.gather(by_lines.ravel())))
            lines = lines + fade * consequent_rate * move.reshape(lines.shape)
        fit = objective.measure(theta, coding.decode(theta), lines, fit.prior, solved=False)
