"""Levenberg-Marquardt by finite differences, for systems whose outputs have no simple gradient."""

from dataclasses import replace

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.fis.edits.footprints import to_type1
from anfis_studio.fis.system import System
from anfis_studio.learn.methods.lm import damped_step
from anfis_studio.learn.objective.evidence import first_fit
from anfis_studio.learn.objective.losses import objective_for
from anfis_studio.learn.objective.mamdani import MamdaniFit, MamdaniObjective
from anfis_studio.learn.objective.prior import LEAST_NOISE, STIFFNESS
from anfis_studio.learn.objective.rows import Rows
from anfis_studio.learn.request import Job

_STAGE = "Levenberg-Marquardt"
_SLOPE_ROWS = 3000  # the slopes take an evaluation per parameter, so they come from a sample
_NUDGE = 1e-4
_TRIES = 10
_LEAST_GAIN = 1e-3  # in the objective, per row and output


def has_slopes(system: System) -> bool:
    """Whether its outputs move smoothly with its terms. A bisector or a maximum jumps between points."""
    return not system.stage.has_curves or system.defuzzification == "centroid"


def with_first_lines(job: Job) -> System:
    """The start. If its consequents are all 0, as in a new grid, they begin as its type-1 form's best."""
    start = job.start
    if (
        not start.stage.has_lines
        or start.extras
        or any(any(term.params) for v in start.outputs for term in v.mfs)
    ):
        return start
    fitted = first_fit(objective_for(to_type1(start), job.rows, job.run.poll)).system()
    return replace(start, outputs=fitted.outputs)


def train(job: Job) -> None:
    """One epoch a step, until three in a row gain next to nothing."""
    run, objective = job.run, MamdaniObjective(with_first_lines(job), job.rows, job.run.poll)
    coding, damping, slow = objective.coding, 0.1, 0
    run.record(fit := objective.fit(coding.start), _STAGE)
    while slow < 3 and len(fit.theta):
        hessian, downhill = _curvature(fit, job.rows.sample(_SLOPE_ROWS, run.rng), job)
        free = np.where(downhill > 0, fit.theta < coding.upper, fit.theta > coding.lower)
        trial, damping = damped_step(fit, hessian, downhill, free, damping, _TRIES)
        if trial is None:
            return
        slow = slow + 1 if fit.cost - trial.cost < _LEAST_GAIN * job.rows.y.size else 0
        run.record(fit := trial, _STAGE)


def _curvature(fit: MamdaniFit, rows: Rows, job: Job) -> tuple[Floats, Floats]:
    """Half the objective's Gauss-Newton matrix, and half its descent direction."""
    coding, x = fit.objective.coding, rows.real_inputs()

    def errors(theta: Floats) -> Floats:
        job.run.poll()
        return rows.errors(coding.system(theta).engine.outputs(x)[0])

    here = errors(fit.theta)
    weights = np.sqrt(len(job.rows) / len(rows) / (np.square(here).mean(axis=0) + LEAST_NOISE))
    nudges = np.where(fit.theta + _NUDGE > coding.upper, -_NUDGE, _NUDGE)
    changes = [(errors(fit.theta + nudge) - here) * weights for nudge in np.diag(nudges)]
    slopes = np.reshape(changes, (len(nudges), -1)) / nudges[:, None]
    hessian = slopes @ slopes.T + STIFFNESS * np.eye(len(nudges))
    return hessian, -slopes @ (here * weights).ravel() - STIFFNESS * fit.theta
