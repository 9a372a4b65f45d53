"""The open project, its undo history and what is selected. Every change goes through here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from anfis_studio.core.errors import AnfisError
from anfis_studio.data.prepare.data import Data
from anfis_studio.data.prepare.setup import Setup
from anfis_studio.fis.checks.violations import is_constrained
from anfis_studio.fis.edits.trees import with_member
from anfis_studio.fis.slots import Slot
from anfis_studio.fis.system import System
from anfis_studio.fis.tree import Tree, members, rule_count
from anfis_studio.gui.qt.shield import shielded
from anfis_studio.gui.session.probing import Probe
from anfis_studio.project.design import Design, Project
from anfis_studio.project.drafts import drafts_in, follow_rename, with_drafts
from anfis_studio.project.settings import AUTO, CURRENT
from anfis_studio.project.trees import part_of

_revisions = count(1)


def is_light(design: Design, data: Data | None) -> bool:
    """Whether refitting and assessing it fits within one frame."""
    data = design.data or data
    rows = sum(map(len, data.tables)) if data else 0
    unknowns = rule_count(design.system) * (len(design.system.inputs) + 1)
    if is_constrained(design.system):  # a refit takes many solves
        return False
    return rows <= 10_000 and unknowns <= 400 and rows * unknowns**2 <= 1e8


@shielded
class _Change(QUndoCommand):
    """A project is immutable, so a step is only its value before and after."""

    def __init__(self, document: "Document", label: str, after: Project, merge: object) -> None:
        super().__init__(label)
        self._document, self._merge = document, merge
        self._before, self.after = (document.project, document.revision), (after, next(_revisions))

    def redo(self) -> None:
        self._document.restore(*self.after)

    def undo(self) -> None:
        self._document.restore(*self._before)

    def id(self) -> int:
        return -1 if self._merge is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Change) or other._merge != self._merge:
            return False
        self.after = other.after
        return True


@dataclass(frozen=True)
class Version:
    """One state of the user's work: a step of the history, and the rule text typed on top of it."""

    revision: int
    drafts: dict[str, str]


class Document(QObject):
    """State that the views draw. They listen to ``changed`` and compare values by identity."""

    changed = Signal()
    drafted = Signal()  # rule text was typed, which changes no view but its own
    replaced = Signal()  # another project took this one's place
    navigated = Signal(str)  # a view, by name, should come to the front

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = QUndoStack(self)
        self.refitting = True
        self.reset(Project())

    def reset(self, project: Project, path: Path | None = None, *, saved: bool = True) -> None:
        """Start again with another project and no history."""
        self.project, self.path, self.revision = project, path, next(_revisions)
        self.origin = self.revision
        # Typed rules that are not yet applied, by the design's identity. Typing is not a step of the history.
        self._drafts = drafts_in(project)
        self._saved = self.version if saved else None
        self.live: Design | None = None  # what a run has reached so far
        self.watching = False  # whether the views follow the run
        self._dragged: Design | None = None
        self._slot, self._term = Slot("input", 0), 0
        self._rule: int | None = None
        self._node, self._probe = 0, Probe()
        self.history.clear()
        self.replaced.emit()
        self.changed.emit()

    @property
    def version(self) -> Version:
        """Equal for as long as there is nothing new to save."""
        return Version(self.revision, drafts_in(self.work) if self._drafts else {})

    @property
    def work(self) -> Project:
        """The project to save: with the rule text that is typed but not yet applied."""
        return with_drafts(self.project, self._drafts)

    @property
    def modified(self) -> bool:
        """Whether closing now would lose work."""
        return self.version != self._saved

    @property
    def design(self) -> Design | None:
        """The design on show: mid-drag, mid-run, or as it stands."""
        return self._dragged or (self.live if self.watching else None) or self.project.current

    @property
    def system(self) -> System | None:
        """The system that the editors show. Of a tree it is only a part, so predict with ``design``."""
        return members(self.design.system)[self.node] if self.design else None

    @property
    def part(self) -> Design | None:
        """That system as a design."""
        return part_of(self.design, self.node) if self.design else None

    @property
    def in_motion(self) -> bool:
        """Whether what is on show is a passing frame of a drag or a run."""
        return self.design is not self.project.current

    @property
    def editable(self) -> bool:
        """Whether there is a system on show that is the user's to change."""
        return self.project.current is not None and not self.watching

    # Changes

    def apply(self, label: str, project: Project, merge: object = None, *, from_file: bool = False) -> None:
        """Make one undo step. Steps in a row with an equal ``merge`` become one."""
        untouched = not self.modified and self.path is None
        self.history.push(_Change(self, label, project, merge))
        if from_file and untouched:  # the files still hold all there is, so closing loses nothing
            self._saved = self.version
        self.changed.emit()

    def travel(self, steps: int) -> None:
        """Undo (negative) or redo (positive) that many steps."""
        self.history.setIndex(self.history.index() + steps)
        self.changed.emit()

    def mark_saved(self, version: Version, path: Path, merged: Project | None = None) -> None:
        """Note which state is safe on disk, and take in the work of others that the save met there.

        If the user has gone on meanwhile, that work waits in the file for the next save.
        """
        if merged is not None and version == self.version:
            self._drafts = drafts_in(merged)
            self.history.push(_Change(self, "Take in changes from the file", merged, None))
            version = self.version
        self._saved, self.path = version, path
        self.changed.emit()

    def draft(self, identity: str) -> str | None:
        """The rule text that was typed for that design and is not yet applied."""
        return self._drafts.get(identity)

    def set_draft(self, identity: str, text: str | None) -> None:
        """Keep typed rule text, or with None drop it."""
        if text is None:
            self._drafts.pop(identity, None)
        else:
            self._drafts[identity] = text
        self.drafted.emit()

    def restore(self, project: Project, revision: int) -> None:
        """Put a value from the history in place."""
        if project.current is not self.project.current:  # a run that lands beside a drag leaves it be
            self._dragged = None
        follow_rename(self._drafts, self.project.current, project.current)
        self.project, self.revision = project, revision

    def _edited(self, system: System, *, whole: bool = False) -> Design:
        if self.watching or self.project.current is None:
            raise AnfisError("Training is moving this system. Stop it, or pick another design, to edit.")
        system = system if whole else with_member(self.project.current.system, self.node, system)
        design = self.project.current.with_system(system, refitting=self.refitting)
        return design.settled() if is_light(design, None) else design

    def edit(self, label: str, change: Callable[[System], System], merge: object = None) -> None:
        """Change the system in view."""
        if self.system is not None and (system := change(self.system)) != self.system:
            self.apply(
                label,
                self.project.with_design(self._edited(system)),
                merge and (merge, self.project.active, self.node),
            )

    def edit_whole(self, label: str, tree: System) -> None:
        """Change a tree's systems or connections."""
        if self.design is not None and tree != self.design.system:
            self.apply(label, self.project.with_design(self._edited(tree, whole=True)))

    def drag(self, system: System) -> None:
        """Show a system that is not yet a step of the history."""
        self._dragged = self._edited(system)
        self.changed.emit()

    def drop(self, label: str | None) -> None:
        """End a drag as one step or, with no label, abandon it."""
        dragged, self._dragged = self._dragged, None
        if dragged is not None and label is not None:
            self.apply(label, self.project.with_design(dragged))
        else:
            self.changed.emit()

    def adopt_refit(self, stale: Design, settled: Design) -> None:
        """Take in a refit that was done in the background, unless the design has changed since."""
        if stale is self.project.current and settled is not stale:
            self.project = self.project.with_design(settled)
            self.changed.emit()

    def set_setup(self, label: str, setup: Setup, merge: object = None) -> None:
        """Change the roles, lags or split."""
        data = self.project.data
        if data is not None and setup != data.setup:
            self.apply(label, replace(self.project, data=replace(data, setup=setup)), merge)

    def add_design(self, label: str, design: Design, *, from_file: bool = False) -> None:
        """Add a design and bring it into view."""
        self.watching = False
        self.apply(label, _train_follows(self.project.adding(design)), from_file=from_file)

    def remove_design(self, index: int) -> None:
        """Delete a design."""
        self.apply("Delete design", _train_follows(self.project.removing(index)))

    # A training run

    def show_run(self, reached: Design | None) -> None:
        """Show what a run has reached so far."""
        self.live = reached
        self.changed.emit()

    def add_trained(self, *designs: Design) -> None:
        """Add a run's designs as one step. If the views follow the run, the first comes into view."""
        project = self.project.adding(designs[0], select=self.watching)
        for design in designs[1:]:
            project = project.adding(design, select=False)
        self.apply("Train", project)
        inputs, slot = designs[0].system.inputs, self.slot
        if self.watching and isinstance(designs[0].system, Tree):
            self.navigated.emit("Tree")
        elif self.watching and slot.role == "input" and len(slot.variable(designs[0].system).mfs) < 2:
            # An input that no rule mentions has nothing to show.
            self.select(Slot("input", next((i for i, each in enumerate(inputs) if len(each.mfs) > 1), 0)))

    def end_run(self) -> None:
        """Go back to showing the project's own designs."""
        self.watching = False
        self.show_run(None)

    # Selection, which is not a step of the history

    def activate(self, index: int | None) -> None:
        """Bring a design into view; None goes back to the run in progress."""
        if index is not None and index >= len(self.project.designs):  # picked in a list not yet redrawn
            return
        self.watching, self._dragged, self._rule = index is None, None, None
        if index is not None:
            self.project = _train_follows(replace(self.project, active=index))
        self.changed.emit()

    @property
    def node(self) -> int:
        """The selected system of a tree."""
        return min(self._node, len(members(self.design.system)) - 1) if self.design else 0

    def select_node(self, node: int) -> None:
        """Open one of a tree's systems in the editors."""
        self._node, self._rule, self._dragged = node, None, None
        self._probe.release()
        self.changed.emit()

    @property
    def slot(self) -> Slot:
        """The selected variable."""
        last = len(self._slot.siblings(self.system)) - 1 if self.system else 0
        return replace(self._slot, index=max(min(self._slot.index, last), 0))

    @property
    def term(self) -> int | None:
        """The selected term of that variable."""
        terms = self.slot.variable(self.system).mfs if self.system else ()
        return min(self._term, len(terms) - 1) if terms else None

    def select(self, slot: Slot, term: int | None = None) -> None:
        """Select a variable and a term: by default the one that the selected rule uses."""
        if term is None and self.system and self.rule is not None:
            condition = slot.condition(self.system.rules[self.rule])
            term = condition.term if condition else None
        self._slot, self._term = slot, max(term or 0, 0)
        self.changed.emit()

    @property
    def rule(self) -> int | None:
        """The rule whose terms are lit."""
        return self._rule if self.system and self._rule in range(len(self.system.rules)) else None

    def select_rule(self, rule: int | None) -> None:
        """Light up a rule's terms."""
        self._rule = rule
        self.changed.emit()

    @property
    def probe(self) -> tuple[float, ...]:
        """The inputs at which the inference, surface and network views look."""
        return self._probe.reaching(self.design, self.node) if self.design else ()

    @property
    def inputs(self) -> tuple[float, ...]:
        """The same for a whole tree."""
        return self._probe.inputs(self.design) if self.design else ()

    def set_typical(self, values: dict[str, float]) -> None:
        """Say where to look, by input name, until the user says otherwise."""
        self._probe.typical = values

    def set_probe(self, values: dict[int, float]) -> None:
        """Move some of the inputs of ``system``, by position."""
        if self.design is not None:
            self._probe.set_reaching(self.design.system, self.node, values)
        self.changed.emit()

    def set_inputs(self, values: dict[int, float]) -> None:
        """Move some of the whole design's inputs, by position."""
        if self.design is not None:
            self._probe.set_inputs(self.design.system, values)
        self.changed.emit()


def _train_follows(project: Project) -> Project:
    """Train tunes a hand-made design, and otherwise builds a new one."""
    settings, design = project.settings, project.current
    if design is not None and design.data is None:
        return replace(project, settings=settings.choosing(CURRENT, settings.method))
    if settings.structure == CURRENT:
        return replace(project, settings=settings.choosing(AUTO, settings.method))
    return project
