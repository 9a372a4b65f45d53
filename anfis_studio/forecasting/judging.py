"""The errors of forecasts from many origins, beside those of simple forecasts."""

from dataclasses import dataclass

import numpy as np

from anfis_studio.analysis.metrics import figure
from anfis_studio.core.arrays import Floats
from anfis_studio.core.text import counted
from anfis_studio.data.prepare.recipe import Recipe
from anfis_studio.data.prepare.setup import Setup
from anfis_studio.fis.system import System

MODEL = "this model"

_TIE = 0.02


def rms(errors: Floats) -> Floats:
    """The root mean square at each step; NaN where there is no error."""
    counts = (~np.isnan(errors)).sum(axis=0)
    return np.asarray(np.sqrt(np.nansum(np.square(errors), axis=0) / np.where(counts, counts, np.nan)))


def _gain(lower: float, higher: float) -> str:
    share = 1 - lower / higher
    return f"{'over 99%' if share > 0.99 else f'{share:.0%}'} less error"


@dataclass(frozen=True)
class Rehearsal:
    """What a forecast's procedure gave without the checking rows, by which it is judged."""

    system: System
    recipe: Recipe
    setup: Setup


@dataclass(frozen=True, eq=False)
class Backtest:
    """Forecasts from many origins among the held-out rows, against what followed."""

    errors: dict[str, Floats]  # (origins, steps) for the model and each rival; NaN past the last row
    inside: Floats  # likewise: 1 where the band held the value, else 0
    level: float

    def by_step(self, name: str = MODEL) -> Floats:
        """The RMSE at each step ahead."""
        return rms(self.errors[name])

    @property
    def rmse(self) -> dict[str, float]:
        """Over every origin and step, for the model and each rival."""
        return {name: float(rms(errors.reshape(-1, 1))[0]) for name, errors in self.errors.items()}

    @property
    def coverage(self) -> float:
        """The share of the held-out values that lay in the band."""
        return float(np.nanmean(self.inside))

    @property
    def is_beaten(self) -> bool:
        """Whether a simple forecast does better."""
        rmse = self.rmse
        return min(rmse.values()) < (1 - _TIE) * rmse[MODEL]

    def verdict(self) -> str:
        """How the model compares with the best rival, and how often the band held."""
        rmse = self.rmse
        own = rmse.pop(MODEL)
        rival, (origins, steps) = min(rmse, key=rmse.__getitem__), self.inside.shape
        if self.is_beaten:
            outcome = f"The {rival} forecasts better than this model: {_gain(rmse[rival], own)}"
        elif own < (1 - _TIE) * rmse[rival]:
            outcome = f"This model has {_gain(own, rmse[rival])} than the best rival, the {rival}"
        else:
            outcome = f"The {rival} forecasts as well as this model"
        return (
            f"{outcome}, from {counted(origins, 'held-out origin')} up to {counted(steps, 'step')} ahead. "
            f"The {100 * self.level:g}% band held {self.coverage:.0%} of those values."
        )

    def table(self, most: int = 6) -> list[list[str]]:
        """The RMSE and the band's coverage at some steps and over all, the heading first."""
        steps = self.inside.shape[1]
        shown = range(steps) if steps <= most else np.unique(np.geomspace(1, steps, most).round()) - 1
        curves, held = [self.by_step(name) for name in self.errors], rms(self.inside) ** 2
        rows = [
            [f"step {at + 1}", *(figure(curve[at]) for curve in curves), f"{held[at]:.0%}"]
            for at in map(int, shown)
        ]
        names = [name.capitalize().replace("autoregression", "AR") for name in self.errors]
        overall = ["all steps", *map(figure, self.rmse.values()), f"{self.coverage:.0%}"]
        return [["RMSE", *names, "In band"], *rows, overall]
