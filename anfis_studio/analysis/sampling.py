"""A system's outputs over its input space: surfaces to look at, and rows to train on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from anfis_studio.analysis.assessment import Assessment, thinned
from anfis_studio.core.arrays import Bools, Floats, lattice
from anfis_studio.core.errors import AnfisError
from anfis_studio.data.conversion import table_of
from anfis_studio.data.prepare.dataset import TRAINING, Dataset
from anfis_studio.data.prepare.recipe import Feature
from anfis_studio.data.table import Table
from anfis_studio.fis.edits.terms import extent
from anfis_studio.fis.support import Support
from anfis_studio.model.model import Model
from anfis_studio.model.predictor import Predictor

MAX_SAMPLES = 1_000_000
SURFACE_POINTS = {"curve": 200, "solid": 33, "map": 81}  # along each input


@dataclass(frozen=True, eq=False)
class Surface:
    """One output over one or two inputs. The values and their marks have an axis per input."""

    names: tuple[str, ...]  # the inputs, then the output
    axes: tuple[Floats, ...]
    values: Floats
    no_rule: Bools
    off_data: Bools  # unlike the training rows, or of a sign that the target never had
    features: tuple[Feature, ...] = ()  # of the inputs, whose axes may be logarithms
    bounds: tuple[Floats, Floats] | None = None  # of a type-2 system's interval

    def of_interval(self, part: str) -> "Surface":
        """The same with the ``low end``, the ``high end`` or the ``width`` of the interval as its values."""
        assert self.bounds is not None
        low, high = self.bounds
        values = {"low end": low, "high end": high, "width": high - low}[part]
        return replace(
            self, names=(*self.names[:-1], f"{self.names[-1]} ({part})"), values=values, bounds=None
        )

    def is_log(self, axis: int) -> bool:
        """Whether that axis holds logarithms."""
        return axis < len(self.features) and self.features[axis].log

    @property
    def own_axes(self) -> tuple[Floats, ...]:
        """The axes in the table's own units."""
        return tuple(self.features[at].decoded(x) if self.is_log(at) else x for at, x in enumerate(self.axes))

    def numbers(self) -> Table:
        """A row for each point."""
        grids = (self.values, self.no_rule, self.off_data)
        columns = (*lattice(self.own_axes).T, *(grid.ravel() for grid in grids))
        return table_of("Surface", (*self.names, "no rule fired", "off the data"), columns)


def surface(
    system: Predictor, inputs: Sequence[int], output: int, held: Sequence[float], points: int
) -> Surface:
    """MATLAB's ``gensurf``: vary ``inputs`` over their ranges, with the others as in ``held``.

    A model's formula columns follow their sources. Where one is undefined, no rule fires.
    """
    axes = tuple(np.linspace(*extent(system.inputs[index]), points) for index in inputs)
    rows = np.tile(np.array(held, dtype=float), (points ** len(axes), 1))
    rows[:, inputs] = lattice(axes)
    if isinstance(system, Model):
        rows = system.recipe_for().recomputed(rows, inputs)
    inference, shape = system.infer(rows), (points,) * len(axes)
    names = (*(system.inputs[index].name for index in inputs), system.outputs[output].name)
    undefined = np.isnan(rows).any(axis=1)

    def filled(answers: Floats) -> Floats:
        return np.where(undefined, system.outputs[output].middle, answers[:, output]).reshape(shape)

    no_rule = inference.no_rule[:, output] | undefined
    off_data = inference.unfamiliar | inference.extrapolated.any(axis=1) | inference.unseen_sign[:, output]
    features: tuple[Feature, ...] = ()
    if isinstance(system, Model):
        recipe = system.recipe_for()
        features = tuple(recipe.inputs[index] for index in inputs)
        names = (*(f.label for f in features), names[-1] if recipe.classes else recipe.outputs[output].label)
    ends = inference.bounds
    bounds = ends and (filled(ends[0]), filled(ends[1]))
    return Surface(
        names,
        axes,
        filled(inference.outputs),
        no_rule.reshape(shape),
        off_data.reshape(shape),
        features,
        bounds,
    )


def best_axes(model: Model) -> list[int]:
    """Every input: first those with several terms, and last categories and those computed from others."""
    recipe = model.recipe_for()
    ranks = [
        (feature.category is not None or recipe.follows(feature), len(variable.mfs) < 2)
        for feature, variable in zip(recipe.inputs, model.inputs, strict=True)
    ]
    return sorted(range(len(ranks)), key=ranks.__getitem__)


def inputs_in_use(system: Predictor, output: int, count: int) -> list[int]:
    """The first ``count`` inputs that move the output, or as many as there are."""
    low, high = np.array([extent(each) for each in system.inputs]).T
    rows = np.random.default_rng(0).uniform(low, high, (64, len(low)))
    before = system.infer(rows).outputs[:, output]

    def moves(column: int) -> bool:
        changed = rows.copy()
        changed[:, column] = rows[::-1, column]
        return bool(np.abs(system.infer(changed).outputs[:, output] - before).max() > 1e-9 * np.ptp(before))

    return list(islice(filter(moves, range(len(system.inputs))), count))


def rows_over(assessment: Assessment | None, inputs: Sequence[int], output: int) -> Floats:
    """Training rows to lay over a surface, as its inputs and its target. Classes have none."""
    if assessment is None or assessment.dataset.recipe.classes:
        return np.empty((0, len(inputs) + 1))
    training = assessment.fits[TRAINING].samples
    shown = training.take(thinned(len(training), 600))
    return np.column_stack([shown.x[:, inputs], shown.y[:, output]])


def typical_inputs(dataset: Dataset, support: Support | None) -> dict[str, float]:
    """Where to look first: the medians or, if no row is like them, the ordinary row nearest to them."""
    medians = np.array([list(dataset.medians.values())])
    if support is None or not support.distance(medians)[0] > 1:
        return dataset.medians
    rows = dataset.training.x[:: max(len(dataset.training) // 1000, 1)]
    gaps = (np.abs(rows - medians) / [each.scale for each in support.inputs]).sum(axis=1)
    nearest = np.lexsort((gaps, support.distance(rows) > 1))[0]
    return dict(zip(dataset.medians, rows[nearest].tolist(), strict=True))


def sample(system: Predictor, count: int = 2000, seed: int = 0) -> tuple[Floats, Floats]:
    """About ``count`` rows of inputs and outputs, leaving out those where no rule fires.

    Up to three inputs the rows form an even lattice; past that they are random.

    >>> from anfis_studio import example
    >>> x, y = sample(example("tipping").system, 100)
    >>> x.shape, y.shape
    ((100, 2), (100, 1))
    """
    if not 10 <= count <= MAX_SAMPLES:
        raise AnfisError(f"Sample between 10 and {MAX_SAMPLES:,} rows, not {count:,}.")
    ranges = np.array([variable.range for variable in system.inputs])
    if len(ranges) <= 3:
        rows = lattice([np.linspace(low, high, round(count ** (1 / len(ranges)))) for low, high in ranges])
    else:
        rows = np.random.default_rng(seed).uniform(ranges[:, 0], ranges[:, 1], (count, len(ranges)))
    inference = system.infer(rows)
    fired = inference.no_rule.sum(axis=1) == 0
    if not fired.any():
        raise AnfisError("No rule fires anywhere in the input ranges, so there is nothing to sample.")
    return rows[fired], inference.outputs[fired]
