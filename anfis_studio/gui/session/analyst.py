"""Keeps the figures about the design on show up to date, without ever holding up the window."""

import time
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal

from anfis_studio.analysis.assessment import Assessment, assess
from anfis_studio.analysis.sampling import typical_inputs
from anfis_studio.core.errors import AnfisError
from anfis_studio.data.prepare.data import Data
from anfis_studio.data.prepare.dataset import Subset
from anfis_studio.fis.checks.problems import Problem
from anfis_studio.fis.checks.tree_problems import all_problems
from anfis_studio.fis.tree import Tree
from anfis_studio.gui.qt.jobs import Runner, Worker, give_way
from anfis_studio.gui.session.document import Document, is_light
from anfis_studio.project.constraining import to_be_checked
from anfis_studio.project.design import Design
from anfis_studio.project.trees import rows_reaching

_BATCH_SECONDS = 0.2  # the lists of designs are redrawn after each batch of scores


@dataclass(frozen=True, eq=False)
class Analysis:
    """What is known of one design."""

    asked: Design
    design: Design  # the same, with any refit done
    data: Data | None  # what it was measured against
    assessment: Assessment | None = None
    obstacle: str = ""  # why there is no assessment
    problems: list[Problem] | None = None  # not looked for mid-drag or mid-run
    forecast: tuple[str, ...] = ()  # what follows the last row of a series; likewise


def _analyse(design: Design, data: Data | None, *, thorough: bool, latest: Data | None = None) -> Analysis:
    """Problems include the constraints of the ``latest`` data."""
    settled = design.settled()
    found = all_problems(to_be_checked(settled, latest)) if thorough else None
    try:
        settled = settled.calibrated() if thorough else settled
        assessment = assess(settled.system, settled.dataset(data), simulate=thorough)
        forecast = settled.model.forecast(assessment.dataset.training.table) if thorough else ()
        if thorough:
            assessment.verdicts()  # They are kept, and on a million rows would stall the status bar.
    except AnfisError as error:
        return Analysis(design, settled, design.data or data, obstacle=str(error), problems=found)
    return Analysis(design, settled, design.data or data, assessment, problems=found, forecast=forecast)


def _analyse_batch(job: Worker, designs: list[Design], data: Data | None) -> list[Analysis]:
    """The first of the designs, and as many more as there is time for."""
    analyses, due = [], time.monotonic() + _BATCH_SECONDS
    for design in designs:
        give_way()
        analyses.append(_analyse(design, data, thorough=False))
        if job.should_stop() or time.monotonic() > due:
            break
    return analyses


class Analyst(QObject):
    """Follows the document. Light frames are analysed at once; anything else catches up in the background."""

    changed = Signal()
    failed = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._runner, self._scorer = Runner(self), Runner(self)
        self._latest: Analysis | None = None
        self._asked: tuple[object, ...] = ()
        self._scores: WeakKeyDictionary[Design, tuple[Data | None, dict[str, float]]] = WeakKeyDictionary()
        document.changed.connect(self._follow)

    @property
    def analysis(self) -> Analysis | None:
        """The latest analysis of the design on show, which may be a few frames behind."""
        design, latest = self._document.design, self._latest
        if design is None or latest is None or latest.data is not self._data_of(design):
            return None
        alike = (latest.design.name, latest.design.system.input_names, latest.design.system.output_names)
        return (
            latest if alike == (design.name, design.system.input_names, design.system.output_names) else None
        )

    @property
    def assessment(self) -> Assessment | None:
        """How the design on show fits its data."""
        return self.analysis.assessment if self.analysis else None

    @property
    def part_assessment(self) -> Assessment | None:
        """The same for the editors. One system of a tree has no targets to be measured against."""
        design = self._document.design
        return None if design and isinstance(design.system, Tree) else self.assessment

    @property
    def part_rows(self) -> Subset | None:
        """The training rows, in the variables of the system that the editors show."""
        analysis, system, node = self.analysis, self._document.system, self._document.node
        if analysis is None or analysis.assessment is None or system is None:
            return None
        tree, rows = analysis.design.system, analysis.assessment.dataset.training
        if not isinstance(tree, Tree):
            return rows
        variables = [(each.input_names, each.output_names) for each in (system, *tree.nodes[node : node + 1])]
        return rows_reaching(tree, node, rows) if variables[:1] == variables[1:] else None

    def _data_of(self, design: Design) -> Data | None:
        return design.data or self._document.project.data

    def scores(self, design: Design) -> dict[str, float] | None:
        """Any design's headline figures; None until they are known."""
        data, scores = self._scores.get(design, (None, None))
        return scores if data is self._data_of(design) else None

    def _follow(self) -> None:
        design, thorough = self._document.design, not self._document.in_motion
        data = self._data_of(design) if design else None
        latest = self._document.project.data
        constraints = latest.setup.constraints if latest else ()
        if design is not None and (design, data, thorough, constraints) != self._asked:
            self._asked = (design, data, thorough, constraints)
            if not thorough and is_light(design, data):
                self._runner.cancel()
                self._land(_analyse(design, data, thorough=False))
            else:
                self._runner.follow(
                    lambda job: _analyse(design, data, thorough=thorough, latest=latest),
                    self._land,
                    self.failed.emit,
                )
        self._score_others()

    def _land(self, analysis: Analysis) -> None:
        self._latest = analysis
        document = self._document
        assessment, support = analysis.assessment, analysis.design.system.support
        document.set_typical(typical_inputs(assessment.dataset, support) if assessment else {})
        self._keep_scores([analysis])
        if analysis.problems is not None and analysis.asked is document.design and not document.in_motion:
            # The refit needs no analysis of its own.
            self._asked = (analysis.design, analysis.data, True, *self._asked[3:])
        document.adopt_refit(analysis.asked, analysis.design)

    def _keep_scores(self, analyses: list[Analysis]) -> None:
        for analysis in analyses:
            scores = analysis.assessment.scores() if analysis.assessment else {}
            self._scores[analysis.asked] = self._scores[analysis.design] = (analysis.data, scores)
        self.changed.emit()

    def _score_others(self) -> None:
        if self._scorer.busy:
            return
        project, shown = self._document.project, self._document.design
        if waiting := [d for d in project.designs if d is not shown and self.scores(d) is None]:
            self._scorer.start(
                lambda job: _analyse_batch(job, waiting, project.data), self._on_scored, self.failed.emit
            )

    def _on_scored(self, analyses: list[Analysis]) -> None:
        self._keep_scores(analyses)
        self._score_others()
