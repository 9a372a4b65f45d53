"""A project and its designs, as immutable values: an edit yields a new one, so undo is a swap."""

import uuid
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from anfis_studio.analysis.metrics import Metrics, figure
from anfis_studio.analysis.rivals.contest import Contest
from anfis_studio.analysis.seek.goal import Goal
from anfis_studio.control.loop import Loop
from anfis_studio.core.arguments import guarded
from anfis_studio.core.errors import AnfisError
from anfis_studio.core.names import distinct
from anfis_studio.core.text import aligned
from anfis_studio.data.prepare.data import Data
from anfis_studio.data.prepare.dataset import Dataset
from anfis_studio.data.prepare.recipe import Recipe
from anfis_studio.fis.system import System, Variable
from anfis_studio.fis.tree import Tree
from anfis_studio.forecasting.judging import Rehearsal
from anfis_studio.learn.state import FitState
from anfis_studio.model.binding import bind, dataset_for
from anfis_studio.model.calibration import calibrated
from anfis_studio.model.clock import Clock
from anfis_studio.model.coverage import support_of
from anfis_studio.model.intervals import has_intervals
from anfis_studio.model.model import Model
from anfis_studio.project.log_terms import named_in_own_units
from anfis_studio.project.settings import Settings, Value


@dataclass(frozen=True, repr=False)
class Run:
    """The record of one training run."""

    settings: Settings
    method: str  # what "auto" came to
    train_rmse: tuple[float, ...]
    check_rmse: tuple[float, ...] = ()
    best_epoch: int = 0
    check_epoch: int | None = None
    start: System | None = None
    start_state: FitState | None = None  # set where the run went on from another
    check_system: System | None = None  # the system at the lowest checking error
    notes: tuple[str, ...] = ()
    seconds: float = 0.0
    stopped: bool = False
    by_checking: bool = False  # the design is the epoch with the lowest checking error
    structure: str = ""  # the one that was built, even where it was chosen by default
    options: dict[str, Value] = field(default_factory=dict)  # every option as used, defaults included
    rehearsal: Rehearsal | None = None  # of a forecast, which then learned from its checking rows too

    def __repr__(self) -> str:
        return (
            f"<Run of {self.method}: "
            f"kept epoch {self.best_epoch} of {len(self.train_rmse)}, {self.seconds:.2g} s>"
        )

    @property
    def checks_better_elsewhere(self) -> bool:
        """Whether ``check_epoch`` has a checking error lower than the kept epoch's by enough to matter.

        The curve's minimum may be an epoch that breaks a constraint, or one of Auto's other method.
        """
        checked = range(1, len(self.check_rmse) + 1)  # a damaged file may name other epochs
        if self.check_epoch is None or self.check_epoch not in checked or self.best_epoch not in checked:
            return False
        return self.check_rmse[self.check_epoch - 1] < 0.995 * self.check_rmse[self.best_epoch - 1]


@dataclass(frozen=True, repr=False)
class Validation:
    """A cross-validation. The measures on each fold's held-out rows: ``folds[fold][output][measure]``."""

    title: str
    table_name: str
    answers: tuple[str, ...]
    folds: tuple[tuple[Metrics, ...], ...]

    def __repr__(self) -> str:
        return f"{self.title}\n{aligned(self.table())}"

    def mean(self, measure: str = "RMSE", output: int = 0) -> float:
        """One measure, averaged over the folds."""
        return float(np.mean([fold[output][measure] for fold in self.folds]))

    def table(self) -> list[list[str]]:
        """Each fold, their mean and their standard deviation as text, the heading first."""
        rows = [["Output", "Fold", *self.folds[0][0]]]
        for output, answer in enumerate(self.answers):
            values = np.array([list(fold[output].values()) for fold in self.folds])
            labelled = [
                *enumerate(values, 1),
                ("mean", values.mean(axis=0)),
                ("std", values.std(axis=0, ddof=1)),
            ]
            rows += [[answer, str(label), *map(figure, figures)] for label, figures in labelled]
        return rows


def _new_identity() -> str:
    return uuid.uuid4().hex[:16]


def _curves(variables: tuple[Variable, ...]) -> object:
    return [
        [(term.shape, term.params, term.lower, term.formula) for term in variable.mfs]
        for variable in variables
    ]


def _firing(system: System) -> object:
    rules = [(rule.premise or rule.antecedent, rule.weight, rule.connective) for rule in system.rules]
    return rules, system.and_method, system.or_method, system.defuzzification


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    """A named system. A trained one keeps the data and split it learned from, so its figures stay honest."""

    name: str
    system: System
    recipe: Recipe | None = None
    data: Data | None = None
    set_aside: tuple[int, ...] = ()  # training rows of the table that looked mistyped
    state: FitState | None = None  # present while the consequents are those that training solved
    run: Run | None = None
    edited: bool = False  # changed by hand since it was trained
    stale: bool = False  # the premises have moved and ``settled`` has yet to refit
    typed_rules: str | None = None  # rule text that the user has typed but not yet applied
    identity: str = field(default_factory=_new_identity)  # the same through edits, renames and saves
    loop: Loop | None = None  # what it controls
    goal: Goal | None = None  # the last one that was sought
    typed_tree_rules: dict[str, str] = field(default_factory=dict)  # typed_rules of a tree's systems, by name

    def __repr__(self) -> str:
        return f"Design '{self.name}': {self.system!r}"

    @property
    def model(self) -> Model:
        """What it takes to predict from a raw table."""
        if self.data is None:
            return Model(self.settled().system, self.recipe)
        split = self.data.setup.split
        group = self.data.setup.name_as_read(split.group) if split.mode == "group" and split.group else None
        return Model(
            self.calibrated().system, self.recipe, self.data.tables[0].names, group, Clock.of(self.data)
        )

    @cached_property
    def unsettled_model(self) -> Model:
        """The system as it stands, with its recipe. Unlike ``model``, this never waits for a refit."""
        return Model(self.system, self.recipe)

    @property
    def notes(self) -> list[str]:
        """What the user should know of how it was trained."""
        return list(self.run.notes) if self.run else []

    @property
    def refittable(self) -> bool:
        """Whether moving a curve can solve the consequents again."""
        from anfis_studio.learn.refit import can_refit  # predicting does without the learners

        return self.state is not None and self.data is not None and can_refit(self.system)

    def bound(self, fallback: Data | None = None) -> tuple[Data, Recipe]:
        """Its own data, or else ``fallback`` matched to its variables; and the recipe between the two."""
        model = self.unsettled_model
        if self.data is not None:
            return self.data, model.recipe_for(self.data.table.names)
        if fallback is None:
            raise AnfisError("There is no data yet. Import a table first.")
        return bind(model, fallback)

    def dataset(self, fallback: Data | None = None) -> Dataset:
        """The training, checking and test rows, in this system's variables."""
        return dataset_for(*self.bound(fallback), self.set_aside)

    @guarded
    def with_system(self, system: System, *, refitting: bool = True) -> "Design":
        """The design after an edit by hand. Call ``settled`` on the result to refit."""
        old, recipe, state = self.system, self.recipe, self.state
        before, after = old.input_names + old.output_names, system.input_names + system.output_names
        renamed = [pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]]
        if len(before) == len(after) and len(renamed) == 1:
            recipe = recipe and recipe.renamed(*renamed[0])
        elif before != after:
            state = None
        if system.outputs is not old.outputs and _curves(system.outputs) != _curves(old.outputs):
            state = None  # typed consequents are the user's; a refit would overwrite them
        if isinstance(system, Tree) or isinstance(old, Tree):  # nothing is refitted
            return replace(self, system=system, recipe=recipe, state=None, edited=self.data is not None)
        moved = _curves(system.inputs) != _curves(old.inputs) or _firing(system) != _firing(old)
        changed = self.data is not None and (moved or state != self.state or system.rules != old.rules)
        system = named_in_own_units(system, recipe)
        design = replace(self, system=system, recipe=recipe, state=state, edited=self.edited or changed)
        return replace(design, stale=design.refittable and (self.stale or (moved and refitting)))

    def settled(self) -> "Design":
        """The design with any refit that it is owed, and with the summary of its data."""
        return self._refitted()._summarised()

    def calibrated(self) -> "Design":
        """The settled design, with its intervals measured again if it has changed. Too slow for a drag."""
        design = self.settled()
        system, matlab = design.system, self.state is not None and self.state.matlab
        if self.data is None or system.support is None or has_intervals(system):
            return design
        with suppress(AnfisError):  # no rules, or an input that the data does not have
            if not (dataset := self.dataset()).recipe.classes:
                x, y, ordered = dataset.training.x, dataset.training.y, self.data.decision.mode == "order"
                return replace(design, system=calibrated(system, x, y, ordered=ordered, matlab=matlab))
        return design

    def _summarised(self) -> "Design":
        """A design lacks the summary if it was saved before there was one, or has since lost an input."""
        if self.system.support is not None or self.data is None or (self.run or self.state) is None:
            return self
        try:
            dataset, ordered = self.dataset(), self.data.decision.mode == "order"
            targets = None if dataset.recipe.classes else dataset.training.y
            support = support_of(self.system, dataset.training.x, targets, ordered=ordered)
        except AnfisError:  # no rules, or an input that the data does not have
            return self
        return replace(self, system=replace(self.system, support=support))

    def _refitted(self) -> "Design":
        if not self.stale or self.state is None:
            return self
        from anfis_studio.learn.refit import refit

        try:
            training = self.dataset().training
            return replace(self, system=refit(self.system, training.x, training.y, self.state), stale=False)
        except AnfisError:  # an edit that cannot be refitted must still be kept, and saved
            return replace(self, stale=False)


@dataclass(frozen=True, eq=False, repr=False)
class FileVisit:
    """A project as it was last read from a file or saved to it, by which a save tells what others changed."""

    project: "Project"
    checksum: object  # of the file, if it held just that project; None if it held others' work too
    fork: str = field(default_factory=_new_identity)  # marks this side's copy of a design that both edited


@dataclass(frozen=True, eq=False, repr=False)
class Project:
    """Everything in one window, or one ``.anfis`` file."""

    data: Data | None = None
    designs: tuple[Design, ...] = ()
    active: int | None = None
    settings: Settings = field(default_factory=Settings)
    validations: tuple[Validation, ...] = ()
    visits: dict[str, FileVisit] = field(default_factory=dict)  # by path; shared with its edited copies
    contest: Contest | None = None  # the latest comparison with other kinds of model

    def __repr__(self) -> str:
        source = self.data.table.name if self.data else "no data"
        return f"Project ({source}) with designs: {', '.join(d.name for d in self.designs) or 'none'}"

    @property
    def current(self) -> Design | None:
        """The design in view."""
        return None if self.active is None else self.designs[self.active]

    @property
    def system(self) -> System:
        """The system of the design in view."""
        return self.design().model.system

    def design(self, name: str | None = None) -> Design:
        """The design of that name; by default the one in view, or else the latest."""
        if not self.designs:
            raise AnfisError("The project has no design yet. Train or build one first.")
        if name is None:
            return self.current or self.designs[-1]
        for design in self.designs:
            if design.name == name:
                return design
        raise AnfisError(
            f"There is no design '{name}'. The designs are: {', '.join(d.name for d in self.designs)}."
        )

    def with_design(self, design: Design, index: int | None = None) -> "Project":
        """The project with that design in place of the one at ``index``, by default the one in view."""
        index = self.active if index is None else index
        return replace(self, designs=tuple(design if i == index else d for i, d in enumerate(self.designs)))

    @guarded
    def adding(self, design: Design, *, select: bool = True) -> "Project":
        """The project with one more design, under a name of its own."""
        name = distinct([*(d.name for d in self.designs), design.name], " ")[-1]
        designs = (*self.designs, replace(design, name=name, identity=_new_identity()))
        return replace(self, designs=designs, active=len(self.designs) if select else self.active)

    def removing(self, index: int) -> "Project":
        """The project without that design."""
        designs = self.designs[:index] + self.designs[index + 1 :]
        if not designs or self.active is None:
            return replace(self, designs=designs, active=None)
        return replace(
            self, designs=designs, active=min(self.active - (self.active > index), len(designs) - 1)
        )
