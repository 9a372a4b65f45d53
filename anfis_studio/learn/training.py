"""Training: from rows and settings to a ``Result``."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from anfis_studio.core.errors import AnfisError, CancelledError
from anfis_studio.data.prepare.samples import Samples
from anfis_studio.fis.checks.violations import is_constrained
from anfis_studio.fis.support import Support
from anfis_studio.fis.system import System
from anfis_studio.fis.tree import Tree, members
from anfis_studio.fis.words.term_names import in_reading_order
from anfis_studio.learn.auto.readable.draft import can_resume
from anfis_studio.learn.catalogue import METHODS, SEED, STRUCTURES, choose, refuse_unknown
from anfis_studio.learn.compute import small_matrices
from anfis_studio.learn.constraints.asking import Bounds, Inputs, asked_constraints
from anfis_studio.learn.constraints.enforcing import constrained_start, enforce
from anfis_studio.learn.limits import system_refusal
from anfis_studio.learn.margins import CheckingRows, Margins
from anfis_studio.learn.methods.differences import has_slopes
from anfis_studio.learn.objective.rows import Rows, raw_units, scaling_of
from anfis_studio.learn.own_units import OwnUnitsRecorder
from anfis_studio.learn.recorder import Epoch, FinishedError, Recorder, poll_of
from anfis_studio.learn.request import Job, Request
from anfis_studio.learn.result import Progress, Result
from anfis_studio.learn.samples import checking_samples, gather
from anfis_studio.learn.start.skeleton import Skeleton
from anfis_studio.learn.start.structures import Structure, default_structure
from anfis_studio.learn.state import FitState
from anfis_studio.learn.trainers import RESUMERS, TRAINERS
from anfis_studio.learn.trees.learner import NO_CLASSES
from anfis_studio.learn.words import draft as words
from anfis_studio.learn.words.kinds import method_for_kind
from anfis_studio.model.calibration import calibrated
from anfis_studio.model.coverage import support_like, support_of

_UNLINKED = "The terms are no longer linked: this method moves each one by itself."


def train(
    x: ArrayLike,
    y: ArrayLike,
    *,
    start: System | None = None,
    structure: str | None = None,
    method: str = "auto",
    kind: str | None = None,
    epochs: int | None = None,
    check: tuple[ArrayLike, ArrayLike] | None = None,
    seed: int = 0,
    task: str | None = None,
    input_names: Sequence[str] | None = None,
    output_names: Sequence[str] | None = None,
    increasing: Inputs = None,
    decreasing: Inputs = None,
    bounds: Bounds = None,
    keep_outliers: bool = False,
    state: FitState | None = None,
    progress: Callable[[Progress], object] | None = None,
    should_stop: Callable[[], bool] | None = None,
    **options: Any,
) -> Result:
    """Learn a fuzzy system from ``x``, (rows, inputs), and ``y``, (rows,) or (rows, outputs).

    By default Auto chooses the rules too. Otherwise training begins from ``start``, whose rules, names
    and locks are kept, or from a new ``structure``. ``options`` are the method's and the structure's, as
    listed in ``catalogue``. Text labels, or ``task="classification"``, give one output per class.
    With ``kind="mamdani"`` the rules conclude words in place of equations.
    No output falls as an ``increasing`` input grows, or rises with a ``decreasing`` one; give their positions
    or names. Outputs stay within ``bounds``, such as ``(0, None)``.

    Rows with missing values are left out, and so are those with an absurd value unless ``keep_outliers``.
    ``check`` is reported on, but never steers the run. To continue a run, pass its system and its ``state``.
    ``should_stop`` and Ctrl+C end the run with the best system so far.

    >>> x = np.linspace(0, 6, 200)
    >>> bool(train(x, np.sin(x)).train_rmse[-1] < 0.001)
    True
    """
    if start is not None and not isinstance(start, System):
        raise AnfisError(f"'start' must be a fuzzy system, not a {type(start).__name__}.")
    method = method_for_kind(kind, method, start)
    state = state if start is not None else None
    if task is None and state is not None and state.task == "classification":
        task = state.task
    samples = gather(x, y, system=start, task=task, input_names=input_names, output_names=output_names)
    checking = None if check is None else checking_samples(check, samples)
    options["epochs"] = epochs
    request = Request(samples, checking, method, structure, start, state, seed, keep_outliers, options)
    asked = asked_constraints(samples.input_names, samples.output_names, increasing, decreasing, bounds)
    return learn(replace(request, constraints=asked), progress, should_stop)


def learn(
    request: Request,
    progress: Callable[[Progress], object] | None = None,
    should_stop: Callable[[], bool] | None = None,
) -> Result:
    """Carry out a request: what ``train`` does once it has checked its arrays."""
    began, poll = time.perf_counter(), poll_of(should_stop)
    poll()
    request = _resolved(request)
    method, checking = METHODS[request.method], request.checking
    settings = method.settings(request.options)
    with small_matrices():
        poll()
        start, skeleton = _start(request, poll)
        rows = replace(_scaled_rows(request.samples, start, request.method), ordered=request.ordered)
        margins = Margins(constrained_start(request, start), request.samples, as_matlab=method.as_matlab)
        recorder = partial(OwnUnitsRecorder, request, margins) if request.samples.logged else Recorder
        run = recorder(
            epochs=settings.pop("epochs"),
            goal=settings.pop("error_goal", 0.0) or -1.0,
            seed=SEED.checked(request.seed),
            check=None if checking is None else CheckingRows(checking, rows.scaling, margins).rmse,
            state=request.state,
            finish=lambda system: margins.on(_finished(request, skeleton, system)),
            progress=progress,
            poll=poll,
        )
        if start is not (given := request.start or start):
            run.notes.append(_UNLINKED)
        constrained = is_constrained(margins.start)
        job = Job(margins.start if constrained else start, skeleton, rows, run)
        stopped = _carry_out(request, job, settings)
        if constrained:
            enforce(job, request)
    assert run.best is not None
    chosen = replace(request, method=run.method or request.method)
    result = _result(chosen, run, run.errors, run.best, run.lowest_check)
    result = replace(result, notes=(*result.notes, *run.notes))
    seconds = time.perf_counter() - began
    other = None
    if run.alternative is not None:
        name, epoch = run.alternative
        history, known = [run.errors_of(epoch)], result.system.support
        other = _result(replace(request, method=name), run, history, (1, epoch), None, known)
        other = replace(other, seconds=seconds)
    start_system = request.start if method.chooses_rules else given
    return replace(result, start=start_system, stopped=stopped, seconds=seconds, alternative=other)


def _result(
    request: Request,
    run: Recorder,
    history: Sequence[tuple[float, float | None]],
    best: tuple[int, Epoch],
    lowest: tuple[float, int, Epoch] | None,
    known: Support | None = None,
) -> Result:
    samples, checking, errors = request.samples, request.checking, np.array(history, dtype=float)
    system = run.finish(best[1].system())
    with small_matrices():
        targets = samples.y if samples.classes is None else None
        if known is None:
            support = support_of(system, samples.x, targets, ordered=request.ordered)
        else:
            support = support_like(known, system, samples.x, targets)
        system = replace(system, support=support)
        if targets is not None:
            matlab = METHODS[request.method].as_matlab
            system = calibrated(system, samples.x, targets, ordered=request.ordered, matlab=matlab)
    return Result(
        system=system,
        train_rmse=errors[:, 0],
        check_rmse=errors[:, 1] if checking else np.empty(0),
        best_epoch=best[0],
        check_system=replace(run.finish(lowest[2].system()), support=support) if lowest else None,
        check_epoch=lowest[1] if lowest else None,
        method=request.method,
        structure=request.structure,
        options=_options_used(request),
        state=best[1].state(),
        set_aside=samples.set_aside,
        classes=samples.classes,
        notes=(*samples.notes, *(checking.notes if checking else ())),
    )


def _options_used(request: Request) -> dict[str, Any]:
    """The structure's and the method's, in a form that ``train`` takes and a project file can hold."""
    used = STRUCTURES[request.structure].settings(request.options) if request.structure else {}
    used |= METHODS[request.method].settings(request.options)
    if "polish" in used and request.start and not request.start.is_plain_sugeno:
        used["polish"] = False
    return {
        name: ",".join(map(str, value)) if isinstance(value, tuple) else value
        for name, value in used.items()
        if value is not None
    }


def _resolved(request: Request) -> Request:
    """The request with its samples screened, and with the method and structure that it comes to."""
    method, structure = _method_for(request), request.structure
    samples = request.samples.screened(keep=request.keep_outliers or METHODS[method].as_matlab)
    if request.start is None and structure is None and not METHODS[method].chooses_rules:
        structure = _structure_for(method, samples, request.options)
    choices = [METHODS[method], *([choose(STRUCTURES, structure, "structure")] if structure else [])]
    refuse_unknown(request.options, choices)
    return replace(request, samples=samples, method=method, structure=structure)


def _method_for(request: Request) -> str:
    method, start = choose(METHODS, request.method, "method"), request.start
    if request.structure is not None:
        if method.refuses_structure:
            raise AnfisError(f"{method.refuses_structure} Leave the structure at Auto.")
        if start is not None:
            raise AnfisError("Give either a system to start from or a structure to build, not both.")
        return "lm" if method.chooses_rules else method.name
    if start is None:
        return method.name
    if isinstance(start, Tree) and request.samples.classes is not None:
        raise AnfisError(NO_CLASSES)
    for member in members(start):
        if not member.rules:
            raise AnfisError(f"'{member.name}' has no rules yet, so there is nothing to train.")
    kind = "sugeno" if start.is_plain_sugeno else "smooth" if has_slopes(start) else "stepped"
    if not method.chooses_rules:
        if kind not in method.tunes:
            _refuse(method.name, start, ", ".join(name for name in METHODS if kind in METHODS[name].tunes))
        return method.name
    if "error_goal" not in request.options and not isinstance(start, Tree) and start.is_plain:
        if method.resumes_readable and can_resume(start):
            return "readable"
        if words.can_resume(start):
            return "mamdani"
    return "pso" if kind == "stepped" else "lm"


def _refuse(method: str, start: System, usable: str) -> NoReturn:
    for require in (
        (start.refuse,) if isinstance(start, Tree) else (start.require_type_1, start.require_plain)
    ):
        require(f"'{method}'", f"Tune it with one of {usable}.")
    raise AnfisError(
        f"'{method}' trains only Sugeno systems. Tune a Mamdani system with one of {usable}, "
        "or convert it to Sugeno."
    )


def _structure_for(method: str, samples: Samples, options: Mapping[str, Any]) -> str:
    """The default structure, unless the options given are another's."""
    given = set(options) - {option.name for option in METHODS[method].options}
    default = "grid" if METHODS[method].as_matlab else default_structure(samples)
    takers = (
        name
        for name in (default, "kmeans", *STRUCTURES)
        if given <= {option.name for option in STRUCTURES[name].options}
    )
    return next(takers, default)


def _start(request: Request, poll: Callable[[], None]) -> tuple[System, Skeleton]:
    """The system that the method begins with, and the variables of the samples."""
    if request.structure is not None:
        own = STRUCTURES[request.structure].settings(request.options)
        structure = Structure(request.structure, request.samples, own, poll)
        return structure.system(request.seed), structure.skeleton
    skeleton = Skeleton(request.samples)
    if request.start is None:
        return skeleton.system({}, [], "linear"), skeleton
    return request.start if request.method in RESUMERS else request.start.expanded, skeleton


def _finished(request: Request, skeleton: Skeleton, system: System) -> System:
    """A system that was built here gets its terms named. One that was given keeps its names."""
    if isinstance(system, Tree):
        return system
    if request.method == "mamdani" or any(each.linked or not each.mfs for each in system.inputs):
        return system  # readable rules come named and sorted
    if request.start is None:
        system = skeleton.named(system)
    return in_reading_order(system) if METHODS[request.method].chooses_rules else system


def _scaled_rows(samples: Samples, start: System, method: str) -> Rows:
    tunes_lines = start.stage.has_lines and not METHODS[method].chooses_rules
    if tunes_lines and (refusal := system_refusal(start, samples.classes is not None)):
        raise AnfisError(refusal)
    if METHODS[method].as_matlab:
        return Rows.of(samples, raw_units(samples.x.shape[1], samples.y.shape[1]))
    return Rows.of(samples, scaling_of(samples, centred=not tunes_lines or start.defuzzification != "wtsum"))


def _carry_out(request: Request, job: Job, settings: dict[str, Any]) -> bool:
    """Run the method to its end, and say whether it was stopped."""
    trainer = (TRAINERS | RESUMERS if request.start else TRAINERS)[request.method]
    try:
        trainer(job, **settings)
    except FinishedError:
        pass
    except (CancelledError, KeyboardInterrupt) as stop:
        if job.run.best is None:
            raise CancelledError("Training was stopped before its first epoch.") from stop
        return True
    return False
