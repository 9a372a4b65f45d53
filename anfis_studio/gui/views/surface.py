"""The Surface view: an output over one or two inputs."""

from dataclasses import replace

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from anfis_studio.analysis.plots.charts import curve_chart
from anfis_studio.analysis.sampling import SURFACE_POINTS, Surface, best_axes, rows_over, surface
from anfis_studio.core.arrays import Floats
from anfis_studio.gui.figures.surface import HeatMap, Solid
from anfis_studio.gui.qt.jobs import Runner
from anfis_studio.gui.qt.shield import shielded
from anfis_studio.gui.session.workspace import Workspace
from anfis_studio.gui.views.probe import ProbeBar
from anfis_studio.gui.views.tracing import formula_remarks
from anfis_studio.gui.views.view import SystemView
from anfis_studio.gui.widgets.chart_view import ChartView
from anfis_studio.gui.widgets.controls import Dropdown, explained, tick_box
from anfis_studio.gui.widgets.layouts import MARGIN, column, row
from anfis_studio.gui.widgets.notice import Notice
from anfis_studio.gui.widgets.plots import FigureView

_PARTS = ("low end", "high end", "width")
_QUICK = 2_000_000  # conditions to evaluate that still fit in a frame
_TURNS = {
    Qt.Key.Key_Left: (10, 0),
    Qt.Key.Key_Right: (-10, 0),
    Qt.Key.Key_Up: (0, -5),
    Qt.Key.Key_Down: (0, 5),
}


@shielded
class _Turntable(FigureView):
    def __init__(self) -> None:
        super().__init__()
        self.azimuth, self.elevation, self._last = Solid.azimuth, Solid.elevation, QPointF()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        explained(
            self, "Drag, or use the arrow keys, to turn the 3-D surface. Right-click to save the figure."
        )

    def _turn(self, around: float, up: float) -> None:
        if isinstance(self.figure, Solid):
            self.azimuth, self.elevation = self.azimuth + around, min(max(self.elevation + up, 5), 80)
            self.show_figure(replace(self.figure, azimuth=self.azimuth, elevation=self.elevation))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._last = event.position() - self._last, event.position()
        self._turn(-0.4 * moved.x(), 0.3 * moved.y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if turn := next((turn for key, turn in _TURNS.items() if key == event.key()), None):
            self._turn(*turn)
        else:
            super().keyPressEvent(event)


class SurfaceView(SystemView):
    """A solid or a heat map over two inputs, or a curve over one; sliders hold the rest."""

    needs_rules = True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._runner = Runner(self)
        self._axes: tuple[int, int | None] | None = None  # once the user has chosen
        self.first = Dropdown("The input along the first axis.", self._choose_axes)
        self.second = Dropdown(
            "The input along the second axis; with none, the output is a curve.", self._choose_axes
        )
        self.output = Dropdown("The output to show.", self._on_choice)
        self.form = Dropdown("Show the surface in perspective, or from above.", self._on_choice)
        self.form.offer([("solid", "3-D"), ("map", "Heat map")], "solid")
        self.part = Dropdown("Show the output, or the type-2 interval around it.", self._on_choice)
        self.part.offer([("", "Middle"), *((part, part.capitalize()) for part in _PARTS)], "")
        self.with_data = tick_box(
            "Data", "Lay the training rows on top, whatever their other inputs are.", self._on_choice
        )
        self.with_data.setChecked(True)
        self.canvas, self.curve, self.probe, self.warning = (
            _Turntable(),
            ChartView(),
            ProbeBar(workspace),
            Notice(),
        )
        self.curve.hide()
        self.document.replaced.connect(self._forget_choices)
        top = row(
            "X",
            (self.first, 1),
            " Y",
            (self.second, 1),
            " Output",
            (self.output, 1),
            self.part,
            self.form,
            self.with_data,
        )
        self.lay_out(column(top, (self.canvas, 1), (self.curve, 1), self.probe, self.warning), MARGIN)

    def _forget_choices(self) -> None:
        self._axes = None
        self.output.setCurrentIndex(0)

    def _on_choice(self, _: object) -> None:
        self.invalidate()

    def _choose_axes(self, _: object) -> None:
        self._axes = self.first.value, self.second.value
        self.invalidate()

    def _data(self, inputs: list[int], output: int) -> Floats:
        assessment = self.analyst.part_assessment
        self.with_data.setEnabled(assessment is not None and not assessment.dataset.recipe.classes)
        return rows_over(assessment if self.with_data.isChecked() else None, inputs, output)

    def refresh(self) -> None:
        assert self.document.part is not None
        system, held, model = self.system, self.document.probe, self.document.part.unsettled_model
        recipe = model.recipe_for()
        names = list(enumerate(feature.quantity for feature in recipe.inputs))
        first, second, *_ = self._axes or (*best_axes(model), None)
        self.first.offer(names, first)
        self.second.offer(
            [*(pair for pair in names if pair[0] != self.first.value), (None, "(none)")], second
        )
        self.output.offer(enumerate(output.name for output in model.outputs), self.output.value)
        inputs = [index for index in (self.first.value, self.second.value) if index is not None]
        output, form = self.output.value, self.form.value if len(inputs) == 2 else "curve"
        self.form.setEnabled(len(inputs) == 2)
        self.part.setVisible(len(inputs) == 2 and system.stage.has_interval)
        self.probe.skip([*inputs, *(at for at, each in enumerate(recipe.inputs) if recipe.follows(each))])
        points, count = self._data(inputs, output), SURFACE_POINTS[form]
        if not self.differs(
            "surface",
            system,
            system.support,
            held,
            inputs,
            output,
            form,
            self.part.value,
            points.tobytes(),
        ):
            return
        if (
            count ** len(inputs) * len(system.rules) * len(system.inputs) <= _QUICK
            and system.sample_points <= 201
        ):
            self._runner.cancel()
            self._show(surface(model, inputs, output, held, count), points, form, inputs)
        else:
            self._runner.follow(
                lambda job: surface(model, inputs, output, held, count),
                lambda result: self._show(result, points, form, inputs),
                self.notice.fail,
            )

    def _show(self, result: Surface, points: Floats, form: str, inputs: list[int]) -> None:
        self.canvas.setVisible(form != "curve")
        self.curve.setVisible(form == "curve")
        if form == "curve":
            self.curve.show_chart(curve_chart(result, points))
        else:
            if result.bounds and self.part.value:
                result, points = (
                    result.of_interval(self.part.value),
                    points[:0] if self.part.value == "width" else points,
                )
            turned = Solid(result, points, self.canvas.azimuth, self.canvas.elevation)
            self.canvas.show_figure(turned if form == "solid" else HeatMap(result, points))
        design = self.document.part
        remarks = formula_remarks(design, inputs) if design else []
        if result.no_rule.any():
            also = (
                " or a formula is undefined" if design and design.recipe and design.recipe.following else ""
            )
            remarks.append(
                f"Grey marks where no rule fires{also}; the output there is only {self.system.fallback_name}."
            )
        if result.off_data.any():
            part = "The dotted part" if form == "curve" else "The pale part"
            others = (
                ", with the other inputs as they are set"
                if len(self.system.inputs) > len(result.axes)
                else ""
            )
            remarks.append(f"{part} is a guess: it is unlike the training rows{others}.")
        self.warning.say(remarks, "warning" if result.no_rule.any() else "info")
