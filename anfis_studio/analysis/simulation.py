"""Free-run simulation: a model with lags, fed its own predictions in place of the measured past."""

import numpy as np

from anfis_studio.core.arrays import Floats
from anfis_studio.core.pacing import paced
from anfis_studio.data.prepare.dataset import Subset
from anfis_studio.data.prepare.recipe import Recipe, encode
from anfis_studio.model.answers import decode
from anfis_studio.model.predictor import Predictor

MAX_STEPS = 2000  # each step needs the one before, so they cannot be done in bulk


def feedback(recipe: Recipe) -> list[tuple[int, int, int]]:
    """(input, output, rows back) wherever an input is an earlier value of an output."""
    return [
        (position, index, output.shift - feature.shift)
        for position, feature in enumerate(recipe.inputs)
        for index, output in enumerate(recipe.outputs)
        if feature.column == output.column and output.category is None and output.shift > feature.shift
    ]


def free_run(system: Predictor, recipe: Recipe, samples: Subset) -> Floats:
    """Answers for the set's first rows, given only what was measured before its first target."""
    first = samples.rows[0]
    offsets = samples.rows[samples.rows < first + MAX_STEPS] - first
    x = encode(recipe.inputs, samples.table)[0][first : first + offsets[-1] + 1].copy()
    predicted, loops = np.empty((len(x), len(recipe.outputs))), feedback(recipe)
    for step in paced(range(len(x))):
        row = x[step]
        for position, output, back in loops:
            # After a gap in the other inputs, the run picks up again from the measurements.
            if step >= back and not np.isnan(predicted[step - back, output]):
                row[position] = recipe.inputs[position].encoded(predicted[step - back, output])
        predicted[step] = decode(recipe, system.infer(row[None]).outputs)[0].clip(-1e100, 1e100)
    return predicted[offsets]
