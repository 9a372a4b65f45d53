"""The Inference and Network views: one row of inputs, followed through the system."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QMouseEvent

from anfis_studio.analysis.trace import Trace
from anfis_studio.core.errors import AnfisError
from anfis_studio.data.prepare.dataset import Dataset
from anfis_studio.gui.figures.inference import InferenceFigure
from anfis_studio.gui.figures.network import NetworkFigure
from anfis_studio.gui.qt.shield import shielded
from anfis_studio.gui.session.document import Document
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.views.probe import ProbeBar
from anfis_studio.gui.views.view import SystemView
from anfis_studio.gui.widgets.controls import ShortLabel, explained, label, spin_box
from anfis_studio.gui.widgets.layouts import MARGIN, column, row, scrolling
from anfis_studio.gui.widgets.notice import Notice
from anfis_studio.gui.widgets.plots import FigureView
from anfis_studio.project.design import Design


def formula_remarks(design: Design, varied: Sequence[int] = ()) -> list[str]:
    """A sentence, if some computed input cannot follow its sources here, or is ``varied`` by itself."""
    recipe = design.unsettled_model.recipe_for()
    alone = recipe.tied_inputs + [
        recipe.inputs[at].quantity for at in varied if recipe.follows(recipe.inputs[at])
    ]
    return (
        [f"Here the formula for {', '.join(alone)} is not applied. Explain > What if applies it."]
        if alone
        else []
    )


class _TraceView(SystemView):
    needs_rules = True

    def __init__(self, workspace: Workspace, canvas: FigureView) -> None:
        super().__init__(workspace)
        self.canvas, self.probe = canvas, ProbeBar(workspace)
        self.answer, self._caption, self.warning = ShortLabel(role="heading"), label(role="muted"), Notice()
        self.data_row = spin_box(0, 0, "Take the inputs from this row of the table.", self._take_row)
        self.data_row.setSpecialValueText("pick")
        self._area = scrolling(canvas)
        self._row_label = label("Data row")
        top = row((self.answer, 1), self._caption, self._row_label, self.data_row)
        self.lay_out(column(top, self.probe, (self._area, 1), self.warning), MARGIN)

    def _figure(self, trace: Trace) -> InferenceFigure | NetworkFigure:
        raise NotImplementedError

    def _dataset(self) -> Dataset | None:
        return self.analyst.assessment.dataset if self.analyst.assessment else None

    def _take_row(self, number: int) -> None:
        if number and (dataset := self._dataset()):
            with self.notice.catching():
                for samples in dataset.sets.values():
                    if samples.table is dataset.training.table and len(
                        found := (samples.rows == number - 1).nonzero()[0]
                    ):
                        self.document.set_inputs(dict(enumerate(samples.x[found[0]])))
                        return
                raise AnfisError(f"Row {number} was left out of the data.")

    def refresh(self) -> None:
        document, dataset = self.document, self._dataset()
        for widget in (self._row_label, self.data_row):
            widget.setVisible(dataset is not None)
        if dataset is not None:
            self.data_row.setMaximum(len(dataset.training.table))
        shown = (
            self.system,
            self.system.support,
            document.probe,
            document.rule,
            self.probe.inputs_shown(),
        )
        if document.part and self.differs("trace", *shown):
            try:
                trace = Trace.of(document.part.unsettled_model, document.probe)
            except AnfisError as error:
                self.canvas.show_figure(None)
                self.answer.setText(str(error))
                self.warning.hide()
                return
            figure = self._figure(trace)
            self.canvas.setMinimumSize(*figure.least_size)
            self.canvas.show_figure(figure)
            self.answer.setText(trace.answer)
            self._caption.setText(trace.caption(len(figure.rules)) + "    ")
            remarks = [*trace.warnings, *formula_remarks(document.part)]
            self.warning.say(remarks, "warning" if trace.warnings else "info")


@shielded
class _RuleCanvas(FigureView):
    """Dragging in an input's column moves that input; a click elsewhere selects the rule."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._held: int | None = None
        explained(self, "Drag in an input's column to move that input. Right-click to save the figure.")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held = None
        if isinstance(self.figure, InferenceFigure) and event.button() == Qt.MouseButton.LeftButton:
            frames = self.figure.frames(QRectF(self.rect()), 0, self.height())[
                : len(self.figure.trace.inputs)
            ]
            self._held = next(
                (i for i, frame in enumerate(frames) if frame.area.contains(event.position())), None
            )
            if self._held is None:
                self._document.select_rule(self.figure.rule_at(event.position().y()))
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if isinstance(self.figure, InferenceFigure) and self._held in range(len(self.figure.trace.inputs)):
            frame = self.figure.frames(QRectF(self.rect()), 0, self.height())[self._held or 0]
            self._document.set_probe({self._held or 0: frame.value_at(event.position().x())})


class InferenceView(_TraceView):
    """Each rule firing, the aggregate and the output."""

    def _figure(self, trace: Trace) -> InferenceFigure:
        return InferenceFigure(trace, self.document.rule)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, _RuleCanvas(workspace.document))
        self.probe.page.activated.connect(self._scroll_to_page)

    def _scroll_to_page(self) -> None:
        if isinstance(figure := self.canvas.figure, InferenceFigure):
            frame = figure.frames(QRectF(self.canvas.rect()), 0, 1)[self.probe.inputs_shown().start]
            self._area.horizontalScrollBar().setValue(round(frame.area.left()) - 40)


class NetworkView(_TraceView):
    """The five layers, with each node's value."""

    def _figure(self, trace: Trace) -> NetworkFigure:
        return NetworkFigure(trace, self.document.rule, self.probe.inputs_shown())

    def lacking(self) -> str:
        if self.document.system is not None and self.system.stage.has_interval:
            return "The five layers are those of a type-1 system. Follow this type-2 system in Inference."
        return super().lacking()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, FigureView())
        self.probe.page.activated.connect(self.invalidate)
        explained(self.canvas, "Each node's value for the inputs above. Right-click to save the figure.")
