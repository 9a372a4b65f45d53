"""SciPy's L-BFGS-B on the terms alone, with least squares inside each evaluation."""

from typing import Any

from anfis_studio.fis.arrays import Floats
from anfis_studio.learn.model.evidence import first_fit, settled
from anfis_studio.learn.model.objective import Fit, Objective
from anfis_studio.learn.run import Run

_STAGE = "Quasi-Newton"


def train(objective: Objective, run: Run) -> None:
    """One epoch an iteration. The regularisation is refreshed between rounds, which grow longer."""
    fit, length = first_fit(objective, run.state), 10
    run.record(fit, _STAGE)
    while len(fit.theta):
        reached = _round(fit, length, run)
        if fit.cost - reached.cost < 1e-4 * fit.cost:
            return
        fit, length = settled(reached, 2), min(2 * length, 50)


def _round(start: Fit, length: int, run: Run) -> Fit:
    from scipy.optimize import Bounds, minimize

    objective, latest, reached = start.objective, start, start
    unit = 0.1  # the first step has length 1, which would be half an input's range

    def evaluate(point: Floats) -> tuple[float, Floats]:
        nonlocal latest
        latest = objective.fit(objective.coding.clip(point * unit), start.prior, latest.lines)
        return latest.cost, -2 * unit * objective.downhill(latest)

    def record(_: Any) -> None:
        nonlocal reached
        reached = latest
        run.record(reached, _STAGE)

    bounds = Bounds(objective.coding.lower / unit, objective.coding.upper / unit)
    options: Any = {"maxiter": length, "maxcor": 30}
    minimize(
        evaluate,
        start.theta / unit,
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        callback=record,
        options=options,
    )
    return reached
