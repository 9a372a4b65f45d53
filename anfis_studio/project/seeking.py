"""Goal seek on a design, a model or a system."""

from collections.abc import Mapping, Sequence

from anfis_studio.analysis.explain.effects import Advance
from anfis_studio.analysis.explain.subject import over_ranges
from anfis_studio.analysis.seek.goal import Goal
from anfis_studio.analysis.seek.solution import Solution, solve
from anfis_studio.core.formula import quoted
from anfis_studio.fis.system import System
from anfis_studio.model.model import Model
from anfis_studio.project.design import Design
from anfis_studio.project.explaining import subject_of


def _texts(given: str | Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given))


def seek(
    work: Design | Model | System,
    goal: str | Sequence[str] = (),
    *,
    minimise: str | Sequence[str] = (),
    maximise: str | Sequence[str] = (),
    fix: Mapping[str, float | str] | None = None,
    interval: float | None = None,
    progress: Advance = float,
) -> Solution:
    """The inputs that meet conditions such as ``"strength >= 50"``, among those that the data supports.

    With the level of an ``interval``, its worse end must meet them.
    With no goal, a design's saved one is used.

    >>> from anfis_studio import example
    >>> found = seek(example("tipping").system, "tip >= 20", minimise="service", fix={"food": 8})
    >>> found.met, round(found.outputs["tip"])
    (True, 20)
    """
    fixed = tuple(f"{quoted(name)} = {value}" for name, value in (fix or {}).items())
    asked = Goal(_texts(goal) + fixed, _texts(minimise), _texts(maximise), interval)
    if isinstance(work, Design):
        return solve(subject_of(work), work.goal if work.goal and asked == Goal() else asked, progress)
    return solve(over_ranges(work if isinstance(work, Model) else Model(work)), asked, progress)
