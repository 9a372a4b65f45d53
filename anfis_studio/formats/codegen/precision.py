"""What changes between 64-bit and 32-bit arithmetic."""

import numpy as np

from anfis_studio.fis.arrays import Floats
from anfis_studio.fis.system import System
from anfis_studio.formats.probes import output_spans, probe_rows, ranges

FLOAT_TOLERANCE = 1e-4  # of an output's range
_FLOAT_STEP = float(np.finfo(np.float32).eps)


def limits(single: bool) -> dict[str, float]:
    """The constants that the templates need. ``never`` stands for the logarithm of 0."""
    return {
        "single": single,
        "largest": 3.4e38 if single else 1.79e308,
        "largest_exponent": 88.0 if single else 709.0,
        "never": -1e36 if single else -1e300,
        "series_below": 0.03 if single else 0.001,
    }


def to_float(values: Floats | float) -> Floats:
    """The nearest 32-bit values, as doubles."""
    return np.asarray(np.clip(values, -3.4e38, 3.4e38), dtype=np.float32).astype(float)


def origins(system: System) -> Floats:
    """What to subtract from each input so that floats spend their digits on its range, not on its offset."""
    low, high = ranges(system.inputs)
    middle = (low + high) / 2
    return np.where(np.abs(middle) > 2 * (high - low), to_float(middle), 0.0)


def rounded_in_order(heights: Floats) -> Floats:
    """Memberships as floats that compare as the doubles do, so that rounding makes no new maxima."""
    values, places = np.unique(heights, return_inverse=True)
    nearest = values.astype(np.float32)
    # A height that misses a round strength, such as 0.5, by a hair must still miss it.
    hair = np.sign(values - nearest) * (np.abs(values - nearest) < 1e-12 * values)
    steps = nearest.view(np.int32) + hair.astype(int) - 2 * np.arange(len(values))
    steps = np.minimum.accumulate(steps[::-1])[::-1] + 2 * np.arange(len(values))
    return steps.clip(0).astype(np.int32).view(np.float32).astype(float)[places]


def _cancellation(system: System) -> float:
    """The rounding error, as a share of the range, to expect from rules whose values nearly cancel."""
    rows = probe_rows(system, 100)
    weighted = system.layers(rows).weighted
    return (
        0.0
        if weighted is None
        else 4 * _FLOAT_STEP * (np.abs(weighted).sum(axis=1) / output_spans(system)).max()
    )


def resolution_notes(system: System) -> list[str]:
    """The variables whose range a float cannot resolve."""
    variables = system.inputs + system.outputs
    ends = ranges(variables)
    steps = np.spacing(to_float(np.abs(ends).max(axis=0)).astype(np.float32))
    return [
        f"A float holds '{variable.name}' only in steps of {step:.2g}, which is coarse for its range. Prefer double."
        for variable, step, span in zip(variables, steps, ends[1] - ends[0], strict=True)
        if 0 < FLOAT_TOLERANCE * span < step
    ]


def float_notes(system: System) -> list[str]:
    """Why 32-bit code may stray further than usual from this system."""
    notes = resolution_notes(system)
    if system.defuzzification in ("bisector", "mom", "som", "lom"):
        notes.append(
            f"{system.defuzzification} picks among sample points. Where two tie to seven digits, "
            "float can pick another than double does."
        )
    if not notes and (error := _cancellation(system)) > FLOAT_TOLERANCE:
        notes.append(
            f"The rules' values are large beside the output's range, so float may be off by {error:.0e} "
            "of that range. Prefer double."
        )
    return notes
