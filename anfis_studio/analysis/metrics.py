"""Measures of fit, and the linear regression that any model should beat."""

from dataclasses import dataclass

import numpy as np

from anfis_studio.core.arrays import Floats, Indices
from anfis_studio.core.text import number
from anfis_studio.data.prepare.dataset import Subset

Metrics = dict[str, float]  # by name; a measure that is not defined for the data is NaN


def figure(value: float) -> str:
    """A measure for reading; a dash where it is not defined."""
    return "–" if np.isnan(value) else number(value, 7 if 0.9999 < value < 1 else 4)


def in_a_sentence(measure: str) -> str:
    """A measure's name after another word."""
    return measure if measure.isupper() else measure.lower()


def without_lone_output(rows: list[list[str]]) -> list[list[str]]:
    """A table of measures less its first column, if that only repeats one name, which may be long."""
    return [row[1:] for row in rows] if len({row[0] for row in rows[1:]}) == 1 else rows


def rmse(actual: Floats, predicted: Floats) -> float:
    """The root mean squared error over every value."""
    return float(np.sqrt(np.mean(np.square(predicted - actual))))


def regression_metrics(actual: Floats, predicted: Floats) -> Metrics:
    """RMSE, MAE, MAPE, R² and NDEI (RMSE over the target's standard deviation) of one output."""
    misses, error = np.abs(predicted - actual), rmse(actual, predicted)
    ndei = error / float(actual.std()) if actual.min() < actual.max() else np.nan
    sizes = np.abs(actual)
    mape = (
        100 * float(np.mean(misses / sizes)) if sizes.min() > 1e-13 * sizes.max() else np.nan
    )  # 0, but for rounding
    return {"RMSE": error, "MAE": float(misses.mean()), "MAPE %": mape, "R²": 1 - ndei * ndei, "NDEI": ndei}


def hits(actual: Floats, predicted: Floats) -> Floats:
    """1 for each row whose likeliest class is the right one, else 0."""
    return actual[np.arange(len(actual)), predicted.argmax(axis=1)]


def class_metrics(actual: Floats, predicted: Floats) -> list[Metrics]:
    """Per class: its rows, the share of them found (recall), and the share of its calls that are right."""
    chosen, right = predicted.argmax(axis=1), hits(actual, predicted)
    counts = zip(
        actual.sum(axis=0).tolist(),
        np.bincount(chosen, minlength=actual.shape[1]).tolist(),
        np.bincount(chosen, right, actual.shape[1]).tolist(),
        strict=True,
    )
    return [
        {
            "Rows": int(rows),
            "Recall": found / rows if rows else np.nan,
            "Precision": found / calls if calls else np.nan,
        }
        for rows, calls, found in counts
    ]


def all_metrics(actual: Floats, predicted: Floats, *, classes: bool) -> list[Metrics]:
    """The measures per output; for classes, one set of them on the probabilities."""
    if classes:
        recalls = [each["Recall"] for each in class_metrics(actual, predicted) if each["Rows"]]
        return [
            {
                "Accuracy": float(hits(actual, predicted).mean()),
                "Balanced accuracy": float(np.mean(recalls)) if recalls else 0.0,
                "RMSE": rmse(actual, predicted),
            }
        ]
    return [regression_metrics(a, p) for a, p in zip(actual.T, predicted.T, strict=True)]


def confusion(actual: Floats, predicted: Floats) -> Indices:
    """Counts of rows, with the actual class down and the predicted one across."""
    return (actual.T @ np.eye(actual.shape[1])[predicted.argmax(axis=1)]).astype(np.intp)


@dataclass(frozen=True, eq=False)
class SetScore:
    """One set's predictions (probabilities, for classes) and their measures, one entry per output."""

    samples: Subset
    predicted: Floats
    metrics: list[Metrics]
    baseline: list[Metrics]  # of linear regression
    trivial: list[Metrics]  # of always answering the training rows' mean, or their commonest class
    rmse: float  # over all outputs
    no_rule: Indices  # positions in the set
    drawn: Indices  # few enough rows to plot: evenly spread, with the worst among them
    free_run: Floats | None = None

    def per_class(self) -> list[Metrics]:
        """Each class's rows, recall and precision."""
        return class_metrics(self.samples.y, self.predicted)


@dataclass(frozen=True, eq=False)
class LinearBaseline:
    """Ordinary least squares."""

    slopes: Floats
    centre: Floats
    level: Floats

    @classmethod
    def fit(cls, x: Floats, y: Floats) -> "LinearBaseline":
        """Solve on standardised inputs, so that their units do not matter."""
        centre, level = x.mean(axis=0), y.mean(axis=0)
        spread = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
        z = (x - centre) / spread
        return cls(
            np.linalg.lstsq(z.T @ z, z.T @ (y - level), rcond=1e-12)[0] / spread[:, None], centre, level
        )

    def predict(self, x: Floats) -> Floats:
        """(rows, outputs)."""
        return (x - self.centre) @ self.slopes + self.level
